"""Content hashes of files, folders and this package's code."""

from functools import cache
from pathlib import Path

import xxhash

PACKAGE = Path(__file__).resolve().parents[1]


def digest(path: Path) -> str:
    """Hash a file, or a folder's files and their names. `__pycache__` is left out."""
    hasher = xxhash.xxh3_128()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        name = file.relative_to(path)
        if "__pycache__" not in name.parts and file.is_file():
            hasher.update(name.as_posix().encode() + xxhash.xxh3_128_digest(file.read_bytes()))
    return hasher.hexdigest()


def digest_text(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode())


@cache
def code_version() -> str:
    """A hash of every file of the package, including the shipped prior. The install path does not affect it."""
    return digest(PACKAGE)
