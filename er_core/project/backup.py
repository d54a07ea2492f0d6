"""A second copy of what cannot be made again, inside `.git`, where `git clean` and `git checkout` do not reach.

Git never sends it anywhere. It holds ids and hashes, and no cell's value.
"""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path

from er_core.project.folder import Project
from er_core.runtime.digests import digest_text
from er_core.runtime.files import link_or_copy, replace_folder

log = logging.getLogger(__name__)

FOLDER = "er"
BACKED_UP = ("history", "label_copies")


def back_up(project: Project, name: str) -> None:
    """Copy one of `BACKED_UP`, by hard links where it can. A failure loses nothing yet, so it is only reported."""
    if not project[name].is_dir():
        return
    target = _backups(project) / name
    try:
        replace_folder(target, _copier(project[name]), target.parent)
    except OSError as error:
        log.warning("The second copy of %s, in %s, is not up to date: %s", project[name], target, error)


def restore(project: Project) -> None:
    """Bring back each of `BACKED_UP` that has been deleted."""
    for name in BACKED_UP:
        backup = _backups(project) / name
        if backup.is_dir() and not any(project[name].glob("*")) and project.is_writable():
            replace_folder(project[name], _copier(backup), project["state"])
            log.info("%s was missing, and is restored from %s.", project[name], backup)


def git_folder(project: Project) -> tuple[Path, Path] | None:
    """The top of the work tree that the project is in, and git's own folder for it."""
    root = project.root.resolve()
    for top in (root, *root.parents):
        if (git := top / ".git").is_file():  # a linked work tree, or a submodule
            return top, top / git.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        if (git / "HEAD").exists():
            return top, git
    return None


def _backups(project: Project) -> Path:
    """Outside a repository, that is in the empty `.git` that `git init` would complete."""
    root, found = project.root.resolve(), git_folder(project)
    if found is None or found[1] == root / ".git" or (root / ".git" / FOLDER).is_dir():
        return root / ".git" / FOLDER
    # A copy of a linked work tree has the same folder of git's, so there the full path tells them apart.
    name = root.relative_to(found[0]) if found[1].parent == found[0] else root
    return found[1] / f"{FOLDER}-{digest_text(name.as_posix())[:16]}"


def _copier(source: Path) -> Callable[[Path], object]:
    with_values = shutil.ignore_patterns("profiles")
    return lambda target: shutil.copytree(
        source, target, ignore=with_values, copy_function=link_or_copy, dirs_exist_ok=True
    )
