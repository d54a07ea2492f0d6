"""Short names for the content of files, folders and our own code."""

from functools import cache
from pathlib import Path

import xxhash


def digest(path: Path) -> str:
    """Of a file, or of a folder's files and their names. What Python and numba compile does not count."""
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
    """Changes with any file of the package, the shipped prior among them, wherever it is installed."""
    return digest(Path(__file__).parents[1])
