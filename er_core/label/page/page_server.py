"""Serve one session on loopback. Every URL starts with a secret token, which is printed only in the terminal."""

import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock, Thread
from typing import Any, Self

from er_core.errors import UserError
from er_core.label.conclusion import Conclusion
from er_core.label.page.attendance import Attendance, Ending
from er_core.label.page.views import act, status
from er_core.label.session import Session

HOST = "127.0.0.1"
_KINDS = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_FILES = {file.name.removesuffix("index.html"): file for file in Path(__file__).with_name("static").iterdir()}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_LONGEST_REQUEST = 1 << 18  # bytes, enough for the ids of a few thousand records
_PAUSE = 0.05  # seconds


class Page(ThreadingHTTPServer):
    """It serves in the background, for as long as its `with` block lasts."""

    def __init__(self, session: Session, port: int = 0) -> None:
        try:
            super().__init__((HOST, port), _Request)
        except (OSError, OverflowError) as error:
            raise UserError(f"Port {port} cannot be used ({error}). Choose another.") from None
        self.session, self.token = session, secrets.token_urlsafe(24)
        self._attendance, self._lock = Attendance(), Lock()

    def __enter__(self) -> Self:
        Thread(target=self.serve_forever, args=[_PAUSE], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}/{self.token}/"

    def wait(self) -> None:
        """Return when everyone has finished. From then on, or from an interrupt, the session is left alone."""
        try:
            _until(self._attendance.all_finished)
        finally:
            with self._lock:
                self._attendance.ending = Ending("updating")

    def show_update(self, update: Callable[[], Conclusion]) -> None:
        """Update the results, and return once the open pages know how that went."""
        try:
            self._attendance.end(Ending("done", str(self.session.project["publish"]), update()))
        except BaseException as error:
            self._attendance.end(Ending("failed", str(error) or "It was stopped in the terminal."))
            raise
        finally:
            _until(self._attendance.all_told)

    def respond(self, action: str, request: dict[str, Any], person: str) -> dict[str, Any]:
        """Every reply has the session's status. A person who has finished comes back by asking for anything else."""
        attendance, reply = self._attendance, {}
        attendance.note(person)
        if action == "finish":
            attendance.finished.add(person)
        elif action != "status":
            with self._lock:
                if attendance.ending:
                    raise UserError("The session has ended, so that was not saved. Run the command again to go on.")
                attendance.finished.discard(person)
                reply = act(self.session, action, request)
        ending = attendance.tell(person)
        return reply | {"status": status(self.session, person) | {"ending": ending and asdict(ending)}}


def _until(condition: Callable[[], bool]) -> None:
    while not condition():
        time.sleep(_PAUSE)


class _Request(BaseHTTPRequestHandler):
    server: Page
    timeout = 30
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if (name := self._authorised_path()) in _FILES:
            self._send(HTTPStatus.OK, _FILES[name].read_bytes(), _KINDS[_FILES[name].suffix])
        elif name is not None:
            self._reply(HTTPStatus.NOT_FOUND, {"error": "There is no such page."})

    def do_POST(self) -> None:
        if (action := self._authorised_path()) is not None:
            self._reply(*self._outcome_of(action))

    def _outcome_of(self, action: str) -> tuple[HTTPStatus, dict[str, Any]]:
        try:
            if not 0 < (length := int(self.headers.get("Content-Length", 0))) <= _LONGEST_REQUEST:
                raise ValueError(length)
            request = json.loads(self.rfile.read(length))
            if not isinstance(request, dict) or not isinstance(person := request.get("person"), str):
                raise ValueError(request)
        except ValueError:
            return HTTPStatus.BAD_REQUEST, {"error": "The request should be short JSON that names a person."}
        try:
            return HTTPStatus.OK, self.server.respond(action, request, person)
        except UserError as error:
            return HTTPStatus.BAD_REQUEST, {"error": str(error)}
        except OSError as error:
            return HTTPStatus.INTERNAL_SERVER_ERROR, {"error": f"That was not saved: {error}"}

    def _authorised_path(self) -> str | None:
        """Check the token and the Host header. Return the rest of the path, or reply 403 and return None.

        Any port is accepted, since a tunnel may change it. Any other host name is refused, against DNS rebinding.
        """
        token, slash, name = self.path.removeprefix("/").partition("/")
        host = self.headers.get("Host", "").partition(":")[0]
        if slash and host in (HOST, "localhost") and secrets.compare_digest(token.encode(), self.server.token.encode()):
            return name
        self._reply(HTTPStatus.FORBIDDEN, {"error": "Open the whole address that er printed in the terminal."})
        return None

    def _reply(self, code: HTTPStatus, content: dict[str, Any]) -> None:
        self._send(code, json.dumps(content).encode(), "application/json")

    def _send(self, code: HTTPStatus, body: bytes, kind: str) -> None:
        with suppress(ConnectionError):  # the tab was closed
            self.send_response(code)
            own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
            for name, value in (_HEADERS | own).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since each line would hold the token."""
