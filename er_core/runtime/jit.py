"""All that needs numba itself. `kernels` imports this when a kernel is first called."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from er_core.runtime.kernel_cache import CacheLocator, cache_root

Function = TypeVar("Function", bound=Callable[..., Any])


@global_compiler_lock
def compiled(function: Function, **options: Any) -> Function:
    """Compile a function with these numba options, and cache the result for later runs."""
    config: Any = numba.config
    locator = f"{CacheLocator.__module__}.{CacheLocator.__name__}"
    theirs, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, locator
    try:
        return cast(
            Function, numba.njit(function, cache=cache_root() is not None, nogil=True, error_model="numpy", **options)
        )
    finally:
        config.CACHE_LOCATOR_CLASSES = theirs


@intrinsic
def prefetch(typing_context: Any, array: Any, row: Any) -> Any:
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
