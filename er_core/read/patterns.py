"""One table from all the files that a pattern such as `exports/*.csv` matches."""

import glob
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from er_core.errors import UserError
from er_core.read.grid import Sheet


def matching_files(path: Path) -> list[Path] | None:
    """The matching files, sorted by name, or None if the path is not a pattern or a file has exactly that name."""
    try:
        root = next(place for place in (path, *path.parents) if place.exists())
    except OSError:
        return None
    pattern = path.relative_to(root).as_posix()
    if not set("*?[") & set(pattern):
        return None
    # Unlike pathlib, this skips hidden files and folders. `~$` starts the lock of a workbook that is open.
    found = (root / name for name in glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
    files = sorted(file for file in found if file.is_file() and not file.name.startswith("~$"))
    if not files:
        raise UserError(f"No file matches {path}. Check the pattern.")
    return files


def stacked(name: str, sheets: Sequence[Sheet]) -> Sheet:
    """The sheets one under another. They need the same columns, in any order."""
    first = sheets[0]
    for sheet in sheets:
        if odd := set(sheet.cells.columns) ^ set(first.cells.columns):
            raise UserError(
                f"{sheet.name} and {first.name} differ in the columns {', '.join(map(repr, sorted(odd)))}. "
                f"Give every file that matches {name} the same columns."
            )
    rows = pl.concat(sheet.rows.cast(pl.String) + f" of {Path(sheet.name).name}" for sheet in sheets)
    notes = tuple(note for sheet in sheets for note in sheet.notes)
    return Sheet(name, pl.concat([sheet.cells for sheet in sheets], how="diagonal"), rows, notes, first.repeated)
