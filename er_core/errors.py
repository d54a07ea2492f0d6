"""`UserError`, and the version check that all stored formats share."""

import re

# Control characters but tabs and line ends, those that reverse the order of text, and bytes that were not text.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)")


def escaped(message: str) -> str:
    r"""The message with control characters spelled out, as in `\x1b`, so that no name or value drives a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], message)


class UserError(Exception):
    """A mistake in what the user gave. The message names the file, the place and the remedy."""

    def __str__(self) -> str:
        return escaped(super().__str__())


def check_format(where: object, found: object, ours: int) -> None:
    """Refuse a format from a later release. The caller deals with any other version."""
    if str(found).isdecimal() and int(str(found)) > ours:
        raise UserError(f"{where} is in format {found}, from a later release of er. This one reads {ours}. Upgrade er.")
