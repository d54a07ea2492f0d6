"""Progress bars with a time estimate. They are drawn only where standard error is a terminal."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, Task

T = TypeVar("T")

_INHERITED = "ER_PROGRESS_BARS"
_open = 0  # bars of this process


@contextmanager
def bar(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a bar while the block runs, and yield the function that advances it. With no `total`, it only pulses.

    Work in other threads shows none: it may go on behind a prompt. Inside the block, log and do not print.
    """
    global _open
    if threading.current_thread() is not threading.main_thread() or not (sys.stderr and sys.stderr.isatty()):
        yield lambda steps: None
        return
    display = _display()
    task = display.add_task("  " * len(display.tasks) + description, total=total)
    _open += 1
    try:
        display.start()
        yield lambda steps: display.advance(task, steps)
    finally:
        display.remove_task(task)
        _open -= 1
        if not _open:
            display.stop()
            _display.cache_clear()


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """The items, with a bar that counts them."""
    with bar(description, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)


@contextmanager
def handed_to_child() -> Iterator[dict[str, str]]:
    """Stop drawing while a child process has the terminal. Yield the variables with which it draws our bars too."""
    if not _open:
        yield {}
        return
    display = _display()
    display.stop()
    try:
        bars = [(task.description, task.completed, task.total, task.start_time) for task in display.tasks]
        yield {_INHERITED: json.dumps(bars)}
    finally:
        display.start()


def time_left(task: "Task") -> str:
    """By the mean pace so far. rich's own estimate looks back 30 seconds, so it has none for slower steps."""
    if not (task.completed and task.remaining and task.elapsed):
        return ""
    return f"about {timedelta(seconds=round(task.elapsed / task.completed * max(task.remaining, 0)))} left"


@cache
def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, ProgressColumn, TextColumn, TimeElapsedColumn
    from rich.text import Text

    class TimeLeftColumn(ProgressColumn):
        max_refresh = 1

        def render(self, task: "Task") -> Text:
            return Text(time_left(task), "progress.remaining")

    display = Progress(
        *(TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn(), TimeLeftColumn()),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,  # the commands' own wrapper, which escapes users' text, must stay in place
        get_time=time.time,  # a clock that means the same in a child process
    )
    for description, completed, total, start in json.loads(os.environ.get(_INHERITED, "[]")):
        display.add_task(description, completed=completed, total=total)
        display.tasks[-1].start_time = start
    return display
