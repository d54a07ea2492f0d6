"""Atomic writes of files and folders."""

import ctypes
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def write_file(path: Path, text: str) -> None:
    """Write the text atomically, and sync it to disk. A file that already holds it is left alone."""
    content = text.encode()
    if not (path.is_file() and path.read_bytes() == content):
        with replacing(path) as file:
            file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a draft that takes the file's place when the block ends. After an error, the file is as it was."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(path)
    try:
        if path.exists():  # the draft is private until it has the file's own permissions
            draft.touch(mode=0o600)
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def replace_folder(
    folder: Path, fill: Callable[[Path], object], scratch: Path, finish: Callable[[Path], object] = lambda draft: None
) -> None:
    """Fill a new folder under `scratch`, and only then put it in the place of `folder`.

    If `folder` is a symbolic link, its target is replaced. `scratch` may be on another disk. `finish` is called on
    the draft once that is on the same disk as `folder`.
    """
    draft = scratch / _draft_of(folder).name
    folder = folder.resolve()
    # A folder can be renamed only if it is no mount point, and its parent can be written.
    fixed = folder.is_dir() and (_is_mount(folder) or not os.access(folder.parent, os.W_OK))
    near = folder / ".draft.new" if fixed else _draft_of(folder)
    try:
        for each in (draft, near):
            shutil.rmtree(each, ignore_errors=True)
        draft.mkdir(parents=True)
        fill(draft)
        near.parent.mkdir(parents=True, exist_ok=True)
        if draft.resolve() != near:
            shutil.move(draft, near)
        finish(near)
        if not fixed:
            _swap(near, folder)
            return
        for name in {entry.name for entry in (*folder.iterdir(), *near.iterdir())} - {near.name}:
            _swap(near / name, folder / name)
    finally:
        for each in (draft, near):
            shutil.rmtree(each, ignore_errors=True)


def link_or_copy(source: str | Path, target: str | Path) -> None:
    """Make a hard link, which takes no time or space, or a copy where the file system allows no link."""
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:
        shutil.copy2(source, target, follow_symlinks=False)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.new")


def _is_mount(folder: Path) -> bool:
    from psutil import disk_partitions

    # `ismount` misses a folder that is mounted from elsewhere on the same disk, as a container's volume may be.
    return os.path.ismount(folder) or any(each.mountpoint == str(folder) for each in disk_partitions(all=True))


def _swap(one: Path, other: Path) -> None:
    """Exchange two paths, of which one may be missing. On Linux, there is no moment at which `other` is missing."""
    if not (os.path.lexists(one) and os.path.lexists(other)):
        one.rename(other) if os.path.lexists(one) else other.rename(one)
        return
    if one.is_dir() and other.is_dir():
        with suppress(PermissionError):
            shutil.copymode(other, one)
    here, exchange = -100, 2  # AT_FDCWD and RENAME_EXCHANGE
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if rename is not None and rename(here, bytes(one), here, bytes(other), exchange) == 0:
        return
    aside = one.with_name(f"{one.name}.old")
    shutil.rmtree(aside, ignore_errors=True)
    other.rename(aside)
    try:
        one.rename(other)
    except BaseException:
        aside.rename(other)
        raise
    aside.rename(one)
