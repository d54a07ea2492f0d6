"""Servers on loopback, and other child processes that stop when their parent ends, even if it is killed."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from er_core.errors import UserError
from er_core.runtime.files import write_file
from er_core.runtime.startup import collect_garbage_seldom

HOST = "127.0.0.1"
SECONDS_TO_START = 180
SECONDS_TO_STOP = 10


@dataclass(frozen=True)
class Server:
    process: "subprocess.Popen[bytes]"
    port: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def wait_until_up(self, health: str) -> None:
        """Return once the server answers at the path `health`."""
        deadline = time.monotonic() + SECONDS_TO_START
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                connection = HTTPConnection(HOST, self.port, timeout=5)
                connection.request("GET", health)
                with connection.getresponse() as response:
                    if response.status == 200:
                        return
            time.sleep(0.05)
        raise OSError(f"The server did not start. Its log is {self.log}.")


def login(file: Path) -> str:
    """The `user:password` in a file that only its owner can read."""
    return secret(file, "er:")


def secret(file: Path, start: str = "") -> str:
    """The text of a private file, which is made up if there is none. Other users of the machine can reach loopback."""
    file.touch(mode=0o600)
    file.chmod(0o600)
    if not file.read_text(encoding="utf-8").strip():
        write_file(file, start + secrets.token_hex(16))
    return file.read_text(encoding="utf-8").strip()


def listening(port: int | None) -> socket.socket:
    """A socket on loopback, at this port or at any that is free."""
    try:
        listener = socket.create_server((HOST, port or 0))
    except (OSError, OverflowError) as error:
        raise UserError(f"Port {port} cannot be used ({error}). Choose another.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits 40 ms for an ACK
    return listener


@contextmanager
def serving(app: str, log: Path, variables: Mapping[str, str], port: int | None = None) -> Iterator[Server]:
    """Start an ASGI app or app factory, `module:name`, in the log's folder. Call `wait_until_up` before using it."""
    with (
        listening(port) as listener,
        child_process([__name__, app, str(listener.fileno())], log, variables, [listener.fileno()]) as process,
    ):
        server = Server(process, listener.getsockname()[1], log)
        listener.close()
        yield server


@contextmanager
def child_process(
    module: Sequence[str], log: Path, variables: Mapping[str, str], files: Sequence[int] = ()
) -> Iterator["subprocess.Popen[bytes]"]:
    """Run a module with its arguments, in the log's folder. The module must stop once `wait_for_parent` returns."""
    log.parent.mkdir(parents=True, exist_ok=True)
    if log.exists():
        log.replace(log.with_suffix(".earlier.log"))
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", *module],
            cwd=log.parent,
            env={**os.environ, **variables},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=files,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.communicate()
        with suppress(ProcessLookupError, PermissionError):  # its own children, which remain if it was killed
            os.killpg(process.pid, signal.SIGKILL)


def wait_for_parent() -> None:
    """Return when the process that started this one closes the pipe between them, or dies."""
    while os.read(0, 1):
        pass


def _stop_with_parent() -> None:
    wait_for_parent()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SECONDS_TO_STOP)
    os._exit(1)


if __name__ == "__main__":
    collect_garbage_seldom()
    import uvicorn

    threading.Thread(target=_stop_with_parent, daemon=True).start()
    uvicorn.Server(uvicorn.Config(sys.argv[1], access_log=False)).run([socket.socket(fileno=int(sys.argv[2]))])
