"""Faster start and exit for er's own processes."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """Raise the garbage collector's threshold. Scanning the objects that imports create took a quarter of a small run.

    Only er's own processes call this. The Python API leaves its caller's settings alone.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
