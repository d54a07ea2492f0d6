"""Files that the user put in `results/`. They are carried over when the folder is replaced."""

import json
import logging
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from er_core.project.folder import Project
from er_core.runtime.files import link_or_copy, write_file

log = logging.getLogger(__name__)

# What only some runs write. These count as ours where there is no list of what the last run wrote.
_OPTIONAL = ("review.csv", "baselines.csv", "EXPERIMENT.txt", "model/*")


def carry_over(project: Project, draft: Path) -> list[str]:
    """Link every file of `results/` that er did not write into the draft. Return the names that er wrote there."""
    results, written = project["publish"].resolve(), _names_in(draft)
    there = [name for name in _names_in(results) if not (results / name).is_relative_to(draft)]
    if project["published"].exists():
        ours = set(json.loads(project["published"].read_bytes()))
    else:
        ours = {name for name in there if name in written or any(fnmatchcase(name, each) for each in _OPTIONAL)}
    # Both lists are noted, since a kill may leave either folder in place.
    note_written(project, [*ours, *written])
    for name in there:
        source, target = results / name, draft / name
        if name in ours or (source.is_dir() and target.is_dir()):
            continue
        while os.path.lexists(target) or (name != (kept := target.relative_to(draft).as_posix()) and kept in there):
            target = target.with_stem(f"{target.stem}-yours")
        if target != draft / name:
            log.warning("er now writes %s, so your file of that name is %s.", source, target.name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.mkdir() if source.is_dir() and not source.is_symlink() else link_or_copy(source, target)
    return written


def note_written(project: Project, names: list[str]) -> None:
    write_file(project["published"], json.dumps(sorted(set(names))))


def _names_in(folder: Path) -> list[str]:
    """Every file, symbolic link and empty folder."""
    return sorted(path.relative_to(folder).as_posix() for path in _leaves(folder)) if folder.is_dir() else []


def _leaves(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink() and any(path.iterdir()):
            yield from _leaves(path)
        else:
            yield path
