"""Text as tokens, spelled one way."""

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

import polars as pl

from er_core.prepare.lexicon import legal_forms

_ENTITY = r"&#?[0-9A-Za-z]+;"
_TAG = r"(?i-u:</?(?:[biup]|br|em|strong|span|div|li|ul|su[bp]) ?/?>)"
_DIGITS = {chr(code): str(unicodedata.decimal(chr(code))) for code in range(0x660, 0x1900) if chr(code).isdecimal()}
# What Unicode does not decompose into a letter and an accent.
_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"} | dict(zip("øłđðħıŧ", "olddhit", strict=True))
# Accents, the optional vowel points of Hebrew and Arabic, and invisible characters. Other marks are part of a word.
_DROPPED = r"[\p{Mn}&&[\u0300-\u036f\u0591-\u05c7\u0610-\u0670\ufe00-\ufe0f]]|[\p{Cf}\u0640]"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]\p{M}*"
_TOKEN = r"(?:[0-9]+(?:\.[0-9]+)+|[\p{L}\p{N}\p{M}])+(?:[+#]+(?-u:\B))?"
_ALPHABET = r"[\p{Cyrillic}\p{Greek}]"
_OTHER_SCRIPT = r"[\p{L}\p{M}&&[^\p{Latin}\p{Cyrillic}\p{Greek}\u0300-\u036f\u00b5\u02b0-\u02ff]]"
_DOTTED = r" (?:[a-z]\. ?){1,4}[a-z]\.?$"
_UNITS = {"g": ("kg", 1000), "ml": ("l", 1000), "mm": ("cm", 10), "gb": ("tb", 1000)}
_LEAST_UNIT = {unit: (unit, 1) for unit in _UNITS} | {larger: (unit, n) for unit, (larger, n) in _UNITS.items()}
_QUANTITY = rf"(^| )([0-9]{{1,6}}(?:\.[0-9]+)?) ?({'|'.join(_LEAST_UNIT)})($| )"


def tokenise(values: pl.Series, latin: bool = False) -> pl.Series:
    """Each value's tokens, joined by single spaces, or null where it has none.

    Cyrillic and Greek are transliterated, which loses next to nothing. With `latin`, every script is.
    """
    values = rewrite(values, _ENTITY, _unescape).str.replace_all(_TAG, " ")
    values = rewrite(values, r"[^\x00-\x7f]", partial(_fold, latin=latin)).str.to_lowercase()
    values = rewrite(values, _DOTTED, _undotted)
    values = rewrite(values, r"[^a-z0-9 ]|  |^ | $|^$", _split)
    return rewrite(values, _QUANTITY, _in_least_units)


def rewrite(values: pl.Series, pattern: str, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Change only the values in which the pattern is found. Most values need no costly step, and so skip it."""
    if not (found := values.str.contains(pattern)).any():
        return values
    return values.clone().scatter(places := found.arg_true(), change(values.gather(places)))


def _unescape(values: pl.Series) -> pl.Series:
    return pl.Series([re.sub(_ENTITY, lambda entity: html.unescape(entity[0]), value) for value in values])


def _in_least_units(values: pl.Series) -> pl.Series:
    """`0.5 kg` and `500g` become the same token."""

    def convert(found: re.Match[str]) -> str:
        unit, factor = _LEAST_UNIT[found[3]]
        return f"{found[1]}{float(found[2]) * factor:.10g}{unit}"

    quantity = re.compile(_QUANTITY.removesuffix("($| )") + "(?=$| )")
    return pl.Series([quantity.sub(convert, value) for value in values])


def mixes_scripts(samples: Sequence[pl.Series]) -> bool:
    """Whether some values are in another script, and enough are in Latin letters that the two may have to match."""
    other = [sample.str.contains(_OTHER_SCRIPT) for sample in samples]
    return any(each.any() for each in other) and any(10 * (~each).sum() > len(each) for each in other)


def _undotted(values: pl.Series) -> pl.Series:
    """`S.A.R.L.` at the end of a name becomes `sarl`. A person's initials stay apart."""
    parts = values.str.extract_groups(f"(?s)^(?<name>.*?)(?<form>{_DOTTED})").struct.unnest()
    form = parts["form"].str.replace_all("[. ]", "")
    is_legal = form.is_in(legal_forms()) & ((form.str.len_chars() > 2) | ~parts["name"].str.ends_with(","))
    return (parts["name"] + " " + form).zip_with(is_legal, values)


def _transliterated(values: pl.Series, letters: str = _OTHER_SCRIPT) -> pl.Series:
    from anyascii import anyascii

    found = values.str.extract_all(letters).explode().drop_nulls().unique()
    return values.str.replace_many({letter: re.sub("['`]", "", anyascii(letter)) for letter in found})


def _fold(values: pl.Series, latin: bool) -> pl.Series:
    # These would decompose into letters or digits that stick to their neighbours: "Acme™", "1½".
    values = values.str.replace_all("[‘’ʼʻ´]", "'").str.replace_all("[™℠\u200b]", " ")
    if latin:  # a Chinese character is a word, or half of one
        values = rewrite(values.str.replace_all(r"\p{Han}", " $0 "), _OTHER_SCRIPT, _transliterated)
    values = rewrite(values, _ALPHABET, partial(_transliterated, letters=_ALPHABET))
    values = values.str.replace_all("[¼-¾⅐-⅞]", " $0").str.normalize("NFKD").str.to_lowercase()
    values = values.str.replace_all(_DROPPED, "").str.replace_many(_LETTERS | _DIGITS).str.normalize("NFC")
    return values.str.replace_all(_UNSPACED, " $0 ")


def _split(values: pl.Series) -> pl.Series:
    values = rewrite(values, "'", lambda v: v.str.replace_all(r"(\p{L})'(\p{L})", "$1$2"))
    values = values.str.extract_all(_TOKEN).list.join(" ")
    values = rewrite(values, r"\.0", lambda v: v.str.replace_all(r"\.00?($|[^0-9.])", "$1"))
    return values.replace("", None)
