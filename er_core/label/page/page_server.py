"""Serve one session on loopback. Every URL starts with a secret token, which is printed only in the terminal."""

import json
import secrets
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock
from typing import Any

from er_core.errors import UserError
from er_core.label.page.views import act
from er_core.label.session import Session

HOST = "127.0.0.1"
_FILES = {
    "": ("index.html", "text/html"),
    "page.css": ("page.css", "text/css"),
    "page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_LONGEST_REQUEST = 4096


class Page(ThreadingHTTPServer):
    """`serve_forever` returns when the last person at the page says that they have finished."""

    def __init__(self, session: Session, port: int = 0) -> None:
        try:
            super().__init__((HOST, port), _Request)
        except (OSError, OverflowError) as error:
            raise UserError(f"Port {port} cannot be used ({error}). Choose another.") from None
        self.session, self.token, self.lock = session, secrets.token_urlsafe(24), Lock()

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}/{self.token}/"


class _Request(BaseHTTPRequestHandler):
    server: Page
    timeout = 30
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if (name := self._authorised_path()) in _FILES:
            file, kind = _FILES[name]
            self._send(HTTPStatus.OK, Path(__file__).with_name(file).read_bytes(), kind)
        elif name is not None:
            self._reply(HTTPStatus.NOT_FOUND, {"error": "There is no such page."})

    def do_POST(self) -> None:
        if (action := self._authorised_path()) is not None:
            status, view = self._outcome_of(action)
            self._reply(status, view)
            if view.get("closing"):
                self.server.shutdown()

    def _outcome_of(self, action: str) -> tuple[HTTPStatus, dict[str, Any]]:
        try:
            if not 0 < (length := int(self.headers.get("Content-Length", 0))) <= _LONGEST_REQUEST:
                raise ValueError(length)
            request = json.loads(self.rfile.read(length))
        except ValueError:
            return HTTPStatus.BAD_REQUEST, {"error": "The request should be short, and JSON."}
        try:
            with self.server.lock:
                return HTTPStatus.OK, act(self.server.session, action, request)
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

    def _reply(self, status: HTTPStatus, content: dict[str, Any]) -> None:
        self._send(status, json.dumps(content).encode(), "application/json")

    def _send(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        with suppress(ConnectionError):  # the tab was closed
            self.send_response(status)
            own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
            for name, value in (_HEADERS | own).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since each line would hold the token."""
