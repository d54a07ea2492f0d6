"""Loops compiled by numba. numba is imported at the first call, since several stages make none."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

from threadpoolctl import ThreadpoolController

from er_core.runtime.kernel_cache import cache_root

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop that allocates nothing.

    It runs without numba's runtime, whose reference counts slow down threads that share an array.
    """
    cache_root()  # any warning comes before the work starts
    lazy = _Lazy(lambda jit: jit.compiled(function, forceinline=True, _nrt=False))
    return cast(Function, update_wrapper(lazy, function))


class _Lazy:
    """Stands for the numba function that `make` returns, in Python and in other kernels. `make` is given `jit`."""

    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    @cached_property
    def dispatcher(self) -> Any:
        from er_core.runtime import jit

        return self._make(jit)

    @property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target

        return cpu_target.typing_context.resolve_value_type(self.dispatcher)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.dispatcher(*arguments, **named)

    def __reduce__(self) -> str:
        """Dask sends a kernel by its name, as it does any function."""
        return self.__dict__["__qualname__"]


prefetch = cast(Callable[[Any, Any], None], _Lazy(lambda jit: jit.prefetch))
"""In a kernel, start to fetch `array[row]` from memory. It is only a hint, so the row need not exist."""


def one_blas_thread() -> Callable[[Function], Function]:
    """A decorator that limits BLAS to one thread. On small matrices more gain nothing, and change the order of sums.

    It limits only the libraries that were already loaded when this function was called.
    """
    return cast(Callable[[Function], Function], ThreadpoolController().wrap(limits=1, user_api="blas"))
