"""`UserError`, and the version check that all stored formats share."""


class UserError(Exception):
    """A mistake in what the user gave. The message names the file, the place and the remedy."""


def check_format(where: object, found: object, ours: int) -> None:
    """Refuse a format from a later release. The caller deals with any other version."""
    if str(found).isdecimal() and int(str(found)) > ours:
        raise UserError(f"{where} is in format {found}, from a later release of er. This one reads {ours}. Upgrade er.")
