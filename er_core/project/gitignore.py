"""The project's `.gitignore`, which keeps every file that holds records out of git."""

import re
from collections.abc import Iterable
from pathlib import Path

from charset_normalizer import from_bytes

from er_core.errors import UserError
from er_core.project.folder import Project
from er_core.runtime.files import write_file

HEADING = "# er: these hold your records, or can be made again."
ALWAYS = """
/data/tables/ /data/truth/ /data/model/ /data/sources/ /data/vectors/ /data/questions*.csv
/work/ /cache/ /tracking/ /state/ /results/* !/results/metrics.json !/results/plots/
""".split()


def ignore(project: Project, files: Iterable[Path] = ()) -> None:
    """Add the lines that are missing: those of every project, and one for each of `files` that is in its folder.

    A line stays when its file is no longer used, since last month's table may still lie there.
    """
    file = project.root / ".gitignore"
    text = _text_of(file)
    # `.*.new` covers the drafts that a kill can leave. Projects of 0.1.0 have the heading, but not these two lines.
    wanted = [
        *([] if HEADING in text else ["", HEADING, *ALWAYS]),
        "/data/synonyms/",
        ".*.new",
        *_patterns(project, files),
    ]
    lines = text.splitlines()
    lines += [line for line in dict.fromkeys(wanted) if not line or line not in lines]
    ending = "\r\n" if "\r\n" in text else "\n"
    write_file(file, ending.join(lines).lstrip(ending) + ending)


def _text_of(file: Path) -> str:
    """It is written back as UTF-8, which git and DVC need. PowerShell and Notepad save other encodings."""
    if not file.exists():
        return ""
    readings = from_bytes(file.read_bytes(), cp_isolation=["utf8", "utf16", "cp1252"], threshold=1)
    if (best := min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)) is None:
        raise UserError(f"{file} cannot be read as text. Save it as UTF-8.")
    return str(best)


def _patterns(project: Project, files: Iterable[Path]) -> list[str]:
    """A path that exists is taken literally. Any other may be a pattern, such as `exports/*.csv`."""
    root, patterns = project.root.resolve(), []
    for file in files:
        for path in {file.parent.resolve() / file.name, file.resolve()}:
            if path.is_relative_to(root) and path != root:
                special = r"[\\*?[]| $" if path.exists() else r"\\| $"
                name = re.sub(special, r"\\\g<0>", path.relative_to(root).as_posix())
                patterns.append("/" + re.sub(r"[\r\n]", "?", name))
    return sorted(patterns)
