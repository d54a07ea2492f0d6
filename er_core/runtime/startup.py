"""Faster start and exit for er's own processes."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def collect_garbage_seldom() -> None:
    """Raise the garbage collector's threshold. Scanning the objects that imports create took a quarter of a small run.

    Only er's own processes call this. The Python API leaves its caller's settings alone.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def deferring(*names: str) -> Iterator[None]:
    """Within the block, an import of one of these modules gives a stand-in, which imports it on first use."""
    stand_ins = [_StandIn(spec) for name in names if name not in sys.modules and (spec := find_spec(name))]
    sys.modules.update({module.__name__: module for module in stand_ins})
    try:
        yield
    finally:
        for module in stand_ins:
            module.step_aside()


class _StandIn(ModuleType):
    def __init__(self, spec: ModuleSpec) -> None:
        super().__init__(spec.name)
        self.__spec__ = spec

    def step_aside(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]

    def __getattr__(self, name: str) -> Any:
        if name == "__file__":  # `inspect` asks every module for this
            raise AttributeError(name)
        self.step_aside()
        return getattr(import_module(self.__name__), name)
