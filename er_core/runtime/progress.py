"""Progress bars with a time estimate. They are drawn only where standard error is a terminal."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")


@contextmanager
def bar(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a bar while the block runs, and yield the function that advances it. With no `total`, it only pulses.

    Work in other threads shows none: it may go on behind a prompt.
    """
    if threading.current_thread() is not threading.main_thread() or not (sys.stderr and sys.stderr.isatty()):
        yield lambda steps: None
        return
    display = _display()
    task = display.add_task("  " * len(display.tasks) + description, total=total)
    display.start()
    try:
        yield lambda steps: display.advance(task, steps)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()
            _display.cache_clear()


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """The items, with a bar that counts them."""
    with bar(description, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)


@cache
def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty())
