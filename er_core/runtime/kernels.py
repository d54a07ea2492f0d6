"""Loops compiled by numba, and their cache on disk."""

import logging
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self, TypeVar, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic
from platformdirs import user_cache_path
from threadpoolctl import ThreadpoolController

from er_core.runtime.digests import digest_text

log = logging.getLogger(__name__)
_WARNED = "ER_UNWRITABLE_CACHE"  # so that child processes, such as the stages of `er run`, do not each warn again
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop that allocates nothing.

    It runs without numba's runtime, whose reference counts slow down threads that share an array.
    """
    return compiled(function, forceinline=True, _nrt=False)


def compiled(function: Function, **options: Any) -> Function:
    """Compile a function with these numba options, and cache the result for later runs."""
    config: Any = numba.config
    theirs, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, f"{__name__}.{CacheLocator.__name__}"
    try:
        return cast(
            Function, numba.njit(function, cache=_cache_root() is not None, nogil=True, error_model="numpy", **options)
        )
    finally:
        config.CACHE_LOCATOR_CLASSES = theirs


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
        return f"{_cache_root()}/{self.version}"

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
def _cache_root() -> Path | None:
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


@intrinsic
def _prefetch(typing_context: Any, array: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view, word = context.make_array(array)(context, builder, arguments[0]), ir.IntType(32)
        offset = builder.mul(
            context.cast(builder, arguments[1], row, numba.intp), builder.extract_value(view.strides, 0)
        )
        address = builder.gep(builder.bitcast(view.data, ir.IntType(8).as_pointer()), [offset])
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, word(0), word(3), word(1)])  # to read, to keep, and data

    return numba.void(array, row), generate


prefetch = cast(Callable[[Any, Any], None], _prefetch)
"""In a kernel, start to fetch `array[row]` from memory. It is only a hint, so the row need not exist."""


def one_blas_thread() -> Callable[[Function], Function]:
    """A decorator that limits BLAS to one thread. On small matrices more gain nothing, and change the order of sums.

    It limits only the libraries that were already loaded when this function was called.
    """
    return cast(Callable[[Function], Function], ThreadpoolController().wrap(limits=1, user_api="blas"))
