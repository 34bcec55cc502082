"""The server of both pages. It listens on loopback, under a path that cannot be guessed."""

import json
import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from inspect import signature
from typing import Any

Action = Callable[..., Any]
"""Takes the fields of a request's JSON object as keywords, and refuses with ValueError.

It returns anything that JSON can hold, or a `WithPicture`.
"""

MAX_REQUEST_BYTES = 16_384

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_MEDIA = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class WithPicture:
    """An action's answer, and a JPEG that belongs to it."""

    def __init__(self, answer: Any, jpeg: bytes) -> None:
        self.answer, self.jpeg = answer, jpeg


class PageServer(ThreadingHTTPServer):
    """Holds its port from the start, and answers while `serving`.

    Attributes:
        url: The page's address, with its secret.
    """

    request_queue_size = 64

    def __init__(self, port: int = 0) -> None:
        """Port 0 is any free one. ValueError if it is taken."""
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise ValueError(f"cannot listen on port {port}: {error.strerror}") from None
        self.secret = secrets.token_urlsafe(16)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.secret}/"
        self.page = ""
        self.actions: dict[str, Action] = {}
        self._answering = 0
        self._answered = threading.Condition()

    @contextmanager
    def serving(self, page: str, actions: Iterable[Action]) -> Iterator[None]:
        """Serve `static/<page>.html`, and take a POST to each action's name, in threads."""
        self.page, self.actions = page, {action.__name__: action for action in actions}
        threading.Thread(target=self.serve_forever, args=(0.25,), daemon=True).start()
        try:
            yield
        finally:
            self.actions = {}
            self.shutdown()
            with self._answered:
                self._answered.wait_for(lambda: not self._answering, timeout=2)

    @contextmanager
    def answering(self) -> Iterator[None]:
        """`serving` ends only after this block, so that the page gets its last answer."""
        with self._answered:
            self._answering += 1
        try:
            yield
        finally:
            with self._answered:
                self._answering -= 1
                self._answered.notify_all()

    def open_in_browser(self, url: str = "") -> None:
        """Only on a desktop: elsewhere `webbrowser` would start a text browser in the terminal."""
        if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
            threading.Thread(target=webbrowser.open, args=(url or self.url,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    """An action's answer is one line of JSON, and then the JPEG if there is one."""

    server: PageServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def handle(self) -> None:
        with suppress(ConnectionError):  # A page may close at any moment.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """A line for each frame would bury the page's address."""

    def do_GET(self) -> None:
        if (name := self._admitted()) is None:
            return
        served = {file.name: file for file in files(f"{__package__}.static").iterdir()}
        name = name or f"{self.server.page}.html"
        if name in served and (media := _MEDIA.get(name.rpartition(".")[2])):
            self._send(HTTPStatus.OK, f"{media}; charset=utf-8", served[name].read_bytes())
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "No such page.")

    def do_POST(self) -> None:
        if (name := self._admitted()) is None:
            return
        with self.server.answering():
            if (action := self.server.actions.get(name)) is None:
                self._refuse(HTTPStatus.NOT_FOUND, "No such action, or the program is ending.")
                return
            try:
                result = action(**self._fields(action))
            except (ValueError, RecursionError) as error:
                self._refuse(HTTPStatus.BAD_REQUEST, str(error))
                return
            both = result if isinstance(result, WithPicture) else WithPicture(result, b"")
            line = json.dumps(both.answer).encode() + b"\n"
            self._send(HTTPStatus.OK, "application/octet-stream", line, both.jpeg)

    def _admitted(self) -> str | None:
        """What follows the secret in the path; None once the request has been refused.

        The port may differ from ours, as it does behind SSH.
        """
        host = self.headers.get("Host", "")
        secret, slash, name = self.path.partition("?")[0].removeprefix("/").partition("/")
        if (
            host.partition(":")[0] in _LOOPBACK_NAMES
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(secret.encode(), self.server.secret.encode())
            and slash
        ):
            return name
        self._refuse(HTTPStatus.FORBIDDEN, "Use the whole address that the program printed.")
        return None

    def _fields(self, action: Action) -> dict[str, Any]:
        """The request's JSON object, if it fits the action's parameters and their plain types."""
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_REQUEST_BYTES:
            raise ValueError(f"the request is past the limit of {MAX_REQUEST_BYTES} bytes")
        fields: dict[str, Any] = json.loads(self.rfile.read(length))
        wanted = signature(action)
        try:
            wanted.bind(**fields)
        except TypeError as error:
            raise ValueError(f"bad request: {error}") from None
        for name, value in fields.items():
            kind = wanted.parameters[name].annotation
            if kind in (bool, int, str) and type(value) is not kind:
                raise ValueError(f"bad request: {name} must be of the type {kind.__name__}")
        return fields

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self.close_connection = True  # The request's body may be unread.
        self._send(status, "text/plain; charset=utf-8", reason.encode(errors="replace"))

    def _send(self, status: HTTPStatus, media: str, *parts: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", media)
        self.send_header("Content-Length", str(sum(map(len, parts))))
        if self.close_connection:
            self.send_header("Connection", "close")
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        for part in parts:
            self.wfile.write(part)
