"""The labelling page's server. It listens on loopback, under a path that cannot be guessed."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

from boost_tracker.cli.labelling.drafts import Drafts

MAX_REQUEST_BYTES = 4096

_FILES = {"": ("page.html", "text/html"), "page.js": ("page.js", "text/javascript")}
_POLICY = (
    "default-src 'self'; style-src 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
)


class LabelServer(ThreadingHTTPServer):
    """`view` gives the page its state for a frame; `finish` is called when the person is done."""

    def __init__(
        self,
        port: int,
        drafts: Drafts,
        view: Callable[[int], dict[str, Any]],
        finish: Callable[[], None],
    ) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise ValueError(f"cannot listen on --port {port}: {error.strerror}") from None
        self.drafts, self.view, self.finish = drafts, view, finish
        self.prefix = f"/{secrets.token_urlsafe(12)}/"
        self.url = f"http://127.0.0.1:{self.server_port}{self.prefix}"


class _Handler(BaseHTTPRequestHandler):
    server: LabelServer
    timeout = 30

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)

    def log_message(self, format: str, *args: Any) -> None:
        """A line for each frame would bury the page's address."""

    def _get(self, route: str) -> tuple[bytes, str]:
        kind, _, number = route.partition("/")
        if kind == "frames":
            return self.server.drafts.film.jpeg(int(number)), "image/jpeg"
        if kind == "state":
            return self._state(int(number))
        name, media = _FILES[route]
        return files(__package__).joinpath(name).read_bytes(), f"{media}; charset=utf-8"

    def _post(self, route: str) -> tuple[bytes, str]:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_REQUEST_BYTES:
            raise ValueError(f"the request is past the limit of {MAX_REQUEST_BYTES} bytes")
        body, drafts = self.rfile.read(length), self.server.drafts
        action, _, number = route.partition("/")
        index = int(number)
        if action == "correct":
            drafts.correct(index, json.loads(body))
        elif action != "finish":
            {"confirm": drafts.confirm, "withdraw": drafts.withdraw}[action](index)
        drafts.save()
        if action == "finish":
            self.server.finish()
        return self._state(index)

    def _state(self, index: int) -> tuple[bytes, str]:
        return json.dumps(self.server.view(index)).encode(), "application/json"

    def _answer(self, respond: Callable[[str], tuple[bytes, str]]) -> None:
        status, media = HTTPStatus.OK, "text/plain; charset=utf-8"
        try:
            local = self.headers.get("Host", "").partition(":")[0] in ("127.0.0.1", "localhost")
            if local and self.path.startswith(self.server.prefix):
                body, media = respond(self.path.removeprefix(self.server.prefix))
            else:
                status, body = HTTPStatus.FORBIDDEN, b"Use the address that the command printed."
        except KeyError:
            status, body = HTTPStatus.NOT_FOUND, b"No such page."
        except (ValueError, RecursionError) as error:
            status, body = HTTPStatus.BAD_REQUEST, str(error).encode()
        except OSError as error:
            status, body = HTTPStatus.INTERNAL_SERVER_ERROR, f"Not saved: {error}".encode()
        # The browser drops requests for frames that were stepped past.
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", media)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Content-Security-Policy", _POLICY)
            self.send_header("X-Content-Type-Options", "nosniff")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(body)
