"""A file's bytes as text."""

import math
import re

from charset_normalizer import from_bytes

from er_core.errors import UserError

_GIBBERISH = 0.3  # on charset-normalizer's scale, where ordinary text is near 0
_REMEDY = "Save it as UTF-8, or give its --encoding, such as cp1252, cp1251 or shift_jis."


def decode(name: str, data: bytes, stated: str | None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding was a guess."""
    readings = from_bytes(data, cp_isolation=["utf8", "utf16", *["cp1252"] * (not stated)], threshold=math.inf)
    # Not `readings.best()`: it takes short, valid UTF-8 such as "café €9" for Windows-1252.
    best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    guessed = best is not None and best.encoding == "cp1252"
    text = None if best is None or (guessed and best.chaos > _GIBBERISH) else str(best)
    if stated:
        text = _as_stated(name, data, stated, text)
    if text and 0 < text.count("\0") <= text.count("\n"):  # another encoding would have them all along each line
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{name}, line {line}: there is a NUL character, which is not text. Remove it.")
    if text is None or "\0" in text:
        raise UserError(f"{name} is not plain text in {stated or 'UTF-8, UTF-16 or Windows-1252'}. {_REMEDY}")
    # Files that were joined end to end have a byte-order mark each, and DOS ends a file with Ctrl-Z.
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    if "\ufeff" in text:
        text = text.replace("\n\ufeff", "\n")
    if not (guessed and (accent := re.search(r"[^\x00-\x7f]", text))):
        return text, []
    line = text.count("\n", 0, accent.start()) + 1
    return text, [
        f"{name} is not UTF-8, so it was read as Windows-1252 (cp1252). If its accented letters come out wrong, "
        f"as may those of line {line}, give its --encoding, such as cp1250 or mac_roman, or save all of it as UTF-8."
    ]


def _as_stated(name: str, data: bytes, stated: str, as_unicode: str | None) -> str:
    try:
        text = data.decode(stated)
    except (UnicodeError, LookupError) as error:
        raise UserError(f"{name} cannot be read as {stated} ({error}). {_REMEDY}") from None
    if as_unicode and not data.isascii() and text.removeprefix("\ufeff") != as_unicode.removeprefix("\ufeff"):
        raise UserError(f"{name} is in UTF-8 or UTF-16, and {stated} would garble it. Remove its --encoding.")
    return text
