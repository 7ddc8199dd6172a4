"""A git server on loopback, with git's own http-backend behind it. It is also a proxy for forge.test."""

import base64
import contextlib
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

LOGIN = "robin:" + "open-sesame"
AUTHORIZATION = f"Basic {base64.b64encode(LOGIN.encode()).decode()}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, status = urlsplit(self.path), self.server.anonymous_status
        if address.path.startswith("/old/"):
            self.answer(301, {"Location": self.path.replace("/old/", "/robin/")})
        elif self.headers["Authorization"] == AUTHORIZATION or status is None:
            self.serve_git(address)
        else:
            self.server.strangers.append(self.path)
            self.answer(status, {"WWW-Authenticate": "Basic", "Content-Type": "text/html"}, b"<p>Sign in</p>")

    def do_POST(self):
        self.do_GET()

    def serve_git(self, address):
        variables = {
            "GIT_PROJECT_ROOT": self.server.root,
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "robin",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": self.headers["Content-Type"] or "",
            "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
        }
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        result = subprocess.run(
            ["git", "http-backend"], env=os.environ | variables, input=sent, capture_output=True, timeout=60
        )
        head, _, body = result.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.answer(int(headers.pop("Status", "200")[:3]), headers, body)

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(root):
    """Serves the repos under `root`. A stranger gets `anonymous_status`; None makes them public."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.root, server.anonymous_status, server.strangers = str(root), 401, []
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
