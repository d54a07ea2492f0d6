"""A Prefect worker that stops, with its runs, when `er serve` ends."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil

from er_core.runtime.servers import SECONDS_TO_STOP, wait_for_parent
from er_core.runtime.startup import collect_garbage_seldom


def _stop_with_parent() -> None:
    wait_for_parent()
    deadline = time.monotonic() + SECONDS_TO_STOP
    for run in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            run.terminate()
    while psutil.Process().children() and time.monotonic() < deadline:
        time.sleep(0.1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    collect_garbage_seldom()
    threading.Thread(target=_stop_with_parent, daemon=True).start()

    import asyncio

    from prefect.workers.process import ProcessWorker

    asyncio.run(ProcessWorker(sys.argv[1], name=f"er-{sys.argv[1]}", limit=1, prefetch_seconds=0).start())
