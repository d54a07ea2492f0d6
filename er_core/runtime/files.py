"""Atomic writes of files and folders."""

import ctypes
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path


def write_file(path: Path, text: str) -> None:
    """Write the text atomically, and sync it to disk. A file that already holds it is left alone."""
    content, path = text.encode(), path.resolve()
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def replace_folder(folder: Path, fill: Callable[[Path], object], scratch: Path) -> None:
    """Fill a new folder under `scratch`, and only then put it in the place of `folder`."""
    new, old = scratch / f".{folder.name}.new", scratch / f".{folder.name}.old"
    shutil.rmtree(new, ignore_errors=True)
    new.mkdir(parents=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        fill(new)
        if _exchanged(new, folder):
            return
        if folder.exists():
            shutil.rmtree(old, ignore_errors=True)
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(new, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


def _exchanged(one: Path, other: Path) -> bool:
    """Swap two folders atomically, where the system can. Two renames would leave a moment with no folder."""
    here, exchange = -100, 2  # AT_FDCWD and RENAME_EXCHANGE
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return rename is not None and rename(here, bytes(one), here, bytes(other), exchange) == 0
