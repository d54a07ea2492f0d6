"""What makes a short-lived process of ours quick."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """Our libraries make many objects as they load, and looking those over for cycles is a fourth of a small run.

    This is for our own processes. The Python API leaves its caller's alone.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
