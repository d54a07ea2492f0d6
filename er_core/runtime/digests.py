"""Content hashes of files, folders and this package's code."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import xxhash

PACKAGE = Path(__file__).resolve().parents[1]


def digest(path: Path) -> str:
    """Hash a file, or a folder's files and their names. `__pycache__` is left out."""
    hasher = xxhash.xxh3_128()
    for name, file in _files_in(path) if path.is_dir() else [(".", str(path))] if path.is_file() else []:
        hasher.update(name.encode() + xxhash.xxh3_128_digest(Path(file).read_bytes()))
    return hasher.hexdigest()


def _files_in(folder: str | Path, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each file's name within the folder, and its path. `Path.rglob` is slow enough to show in every stage's start."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_file():
            yield prefix + entry.name, entry.path
        elif entry.is_dir(follow_symlinks=False) and entry.name != "__pycache__":
            yield from _files_in(entry.path, f"{prefix}{entry.name}/")


def digest_text(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode())


@cache
def code_version() -> str:
    """A hash of every file of the package, including the shipped prior. The install path does not affect it."""
    return digest(PACKAGE)
