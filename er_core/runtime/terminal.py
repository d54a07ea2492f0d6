"""Print users' text safely on a terminal."""

import shutil
from collections.abc import Sequence

_LONGEST = 600


def printable(text: str) -> str:
    """The text with its control characters blanked, so that a record cannot send escape codes to the terminal."""
    shown = "".join(c if c.isprintable() else " " for c in text[:_LONGEST])
    return shown + "..." * (len(text) > _LONGEST)


def table_of_text(rows: Sequence[Sequence[str]], one_line: bool = False) -> str:
    """A table that fits the terminal. Long cells wrap or, with `one_line`, are cut."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for _ in rows[0]:
        table.add_column(overflow="fold")
    for row in rows:
        table.add_row(
            *(Text(printable(cell), no_wrap=one_line, overflow="ellipsis" if one_line else None) for cell in row)
        )
    console = Console(width=shutil.get_terminal_size().columns - 1, color_system=None, force_jupyter=False)
    with console.capture() as capture:
        console.print(table)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())
