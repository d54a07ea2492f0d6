"""Run batches on a Dask cluster. Arrays travel through shared storage, and only their URLs through the scheduler."""

import logging
import pickle
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

import fsspec
import numpy as np

from er_core.errors import UserError
from er_core.runtime.digests import code_version
from er_core.runtime.kernels import one_blas_thread
from er_core.runtime.parallel import dask_executor, slices
from er_core.runtime.progress import track

log = logging.getLogger(__name__)

_MOST_BATCHES = 64  # in a partition
_REMEDY = "Start it, correct --scheduler, or give --scheduler none to work on this machine."
_FEWEST_PARTITIONS = 4  # for each thread of the cluster
_WORKER_TIMEOUT = 60  # seconds without any worker


@dataclass(frozen=True)
class RemoteValue:
    """A value for another machine. Its arrays are raw bytes at `url`. The rest, `pickled`, travels with the task."""

    url: str
    pickled: bytes
    sizes: tuple[int, ...]

    @classmethod
    def of(cls, value: Any, folder: str) -> "RemoteValue":
        buffers: list[pickle.PickleBuffer] = []
        pickled, url = pickle.dumps(value, 5, buffer_callback=buffers.append), f"{folder}/{uuid.uuid4().hex}"
        storage, path = fsspec.url_to_fs(url)
        with storage.open(path, "wb") as file:
            for buffer in buffers:
                file.write(buffer.raw())
        return cls(url, pickled, tuple(buffer.raw().nbytes for buffer in buffers))

    def open(self) -> Any:
        storage, path = fsspec.url_to_fs(self.url)
        with storage.open(path, "rb") as file:
            buffers = [np.frombuffer(file.read(size), np.uint8).copy() for size in self.sizes]
        return pickle.loads(self.pickled, buffers=buffers)


@contextmanager
def on_cluster(address: str, storage: str | None, cache: Path | None) -> Iterator[None]:
    """Inside this block, `distribute` runs on the scheduler's workers. It connects on first use."""
    with ExitStack() as stack:
        clients: list[Any] = []
        base = storage or str((cache or Path(tempfile.gettempdir())).resolve())

        def execute(
            work: Callable[[Any, Any], Any], shared: Any, batches: Sequence[Any], description: str
        ) -> list[Any]:
            if not clients:
                clients.append(stack.enter_context(_connect(address)))
            with _folder_in(base) as folder, _reporting_loss(clients[0], address):
                return _by_partitions(clients[0], folder, work, shared, batches, description)

        stack.callback(dask_executor.reset, dask_executor.set(execute))
        yield


def _connect(address: str) -> Any:
    from distributed import Client

    # It logs a traceback for each failed attempt to reconnect.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        return Client(address, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address} ({error}). {_REMEDY}") from None


@contextmanager
def _reporting_loss(client: Any, address: str) -> Iterator[None]:
    """Dask raises errors of several types when it loses its scheduler. All leave the client in a state that says so."""
    try:
        yield
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError):
            raise
        raise OSError(f"The Dask scheduler at {address} was lost. {_REMEDY} Finished stages are kept.") from None


@contextmanager
def _folder_in(base: str) -> Iterator[str]:
    """A temporary folder in the storage. It holds the user's records, so it is always removed."""
    folder = f"{base.rstrip('/')}/er-{uuid.uuid4().hex}"
    try:
        storage, path = fsspec.url_to_fs(folder)
        storage.makedirs(path, exist_ok=True)
    except (OSError, ValueError, ImportError) as error:
        raise UserError(f"The storage {base} cannot be written ({error}). Correct --storage.") from None
    try:
        yield folder
    finally:
        with suppress(FileNotFoundError):
            storage.rm(path, recursive=True)


def _by_partitions(
    client: Any, folder: str, work: Callable[[Any, Any], Any], shared: Any, batches: Sequence[Any], description: str
) -> list[Any]:
    from distributed import KilledWorker

    _await_a_worker(client)
    size = np.clip(len(batches) // (_FEWEST_PARTITIONS * sum(client.nthreads().values()) or 1), 1, _MOST_BATCHES)
    task = partial(_work_on, code_version(), work, RemoteValue.of(shared, folder), folder)
    futures = [
        client.submit(task, RemoteValue.of(batches[part], folder), pure=False) for part in slices(len(batches), size)
    ]
    log.info("  %d partitions on the cluster", len(futures))
    results = []
    for future in track(futures, description):
        while True:
            try:
                results += future.result(timeout=5).open()
                break
            except TimeoutError:
                _await_a_worker(client)
            except KilledWorker:
                raise OSError("Workers keep dying on one partition. See their logs: they may lack memory.") from None
    client.run(_forget, on_error="ignore")
    return results


def _await_a_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_TIMEOUT)
    except TimeoutError:
        raise OSError(f"The Dask scheduler has had no worker for {_WORKER_TIMEOUT} seconds. Start one.") from None


_opened: dict[str, Any] = {}  # on a worker: the shared value of the current job, loaded once for all its partitions
_opening = Lock()


def _forget() -> None:
    _opened.clear()


@one_blas_thread()
def _work_on(
    version: str, work: Callable[[Any, Any], Any], shared: RemoteValue, folder: str, partition: RemoteValue
) -> RemoteValue:
    if version != code_version():
        raise UserError("A Dask worker has another version of er than this machine. Install the same on all.")
    try:
        with _opening:
            if shared.url not in _opened:
                _opened.clear()
                _opened[shared.url] = shared.open()
            common = _opened[shared.url]
        batches = partition.open()
    except FileNotFoundError:
        raise UserError(f"A Dask worker cannot see {folder}. Give --storage a URL that all can reach.") from None
    return RemoteValue.of([work(common, batch) for batch in batches], folder)
