"""A server on loopback in front of Gitea, which sees each request of the hub's and can spoil it."""

import contextlib
import http.client
import re
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

PUSH, PULL, COMMENT, OTHER = "push", "pull request", "comment", "other"
NOT_PASSED_ON = ("connection", "transfer-encoding", "content-length")


class Write(NamedTuple):
    """`subject` is a branch, or for a comment the number of its issue."""

    kind: str
    subject: str


class Relay(ThreadingHTTPServer):
    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port, self.url = port, f"http://127.0.0.1:{self.server_port}"
        self.is_limiting = False
        # Called once the forge has a request of the hub's, and before the hub has the answer.
        self.on_request: Callable[[Write | None], None] = lambda write: None
        threading.Thread(target=self.serve_forever, daemon=True).start()


def write_of(method: str, path: str, body: bytes) -> Write | None:
    """What a request changes, if anything."""
    if method == "GET" or path.endswith("/git-upload-pack"):
        return None
    text = body.decode(errors="replace")
    if path.endswith("/git-receive-pack"):
        branch = re.search(r" refs/heads/([^\0\s]+)", text)
        return Write(PUSH, branch[1]) if branch else None
    if path.endswith("/pulls") and (branch := re.search(r'"head": ?"([^"]+)"', text)):
        return Write(PULL, branch[1])
    if number := re.search(r"/issues/(\d+)/comments$", path):
        return Write(COMMENT, number[1])
    return Write(OTHER, f"{method} {path}")


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def pass_on(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        # The people log in with passwords, and only the hub has a token.
        is_hubs = not self.headers.get("Authorization", "Basic").startswith("Basic")
        # Either side may have been killed.
        with contextlib.suppress(OSError, http.client.HTTPException):
            if is_hubs and self.server.is_limiting:
                self._answer(429, [("Retry-After", "1")], b"")
                return
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.port, 300)) as forge:
                forge.request(self.command, self.path, body, dict(self.headers))
                answer = forge.getresponse()
                content = answer.read()
            if is_hubs:
                self.server.on_request(write_of(self.command, self.path, body))
            self._answer(answer.status, answer.getheaders(), content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = pass_on

    def _answer(self, status: int, headers: list[tuple[str, str]], content: bytes) -> None:
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in NOT_PASSED_ON:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        pass
