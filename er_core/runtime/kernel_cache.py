"""Where compiled kernels are kept between runs."""

import logging
import os
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self

from platformdirs import user_cache_path

from er_core.runtime.digests import digest_text

log = logging.getLogger(__name__)
_WARNED = "ER_UNWRITABLE_CACHE"  # so that child processes, such as the stages of `er run`, do not each warn again


@dataclass(frozen=True)
class CacheLocator:
    """Keeps a module's kernels in a folder named by a hash of its source, and of the modules that it imports.

    numba's own locators watch one file, and would miss a change in a constant or a kernel that comes from another.
    """

    version: str
    line: int

    @classmethod
    def from_function(cls, function: Any, file: str) -> Self:
        return cls(_source_hash(function.__module__), function.__code__.co_firstlineno)

    def get_cache_path(self) -> str:
        return f"{cache_root()}/{self.version}"

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(exist_ok=True)

    def get_source_stamp(self) -> str:
        return self.version

    def get_disambiguator(self) -> str:
        return str(self.line)


@cache
def _source_hash(module: str) -> str:
    source = Path(str(sys.modules[module].__file__)).read_text(encoding="utf-8")
    imported = re.findall(r"^from (er_core[\w.]+) import", source, re.MULTILINE)
    return digest_text(source + "".join(map(_source_hash, imported)))


@cache
def cache_root() -> Path | None:
    """The cache folder, or None if it is not writable. Never /tmp: numba runs what it loads, so it must be private."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("er")) / "kernels"
    try:
        root.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=root).close()
    except OSError:
        if os.environ.get(_WARNED) != str(root):
            remedy = "Set NUMBA_CACHE_DIR to a folder that can."
            log.warning("%s cannot be written, so each run compiles anew. %s", root, remedy)
            os.environ[_WARNED] = str(root)
        return None
    return root
