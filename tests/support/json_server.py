"""A JSON API on loopback that can be made to fail."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Faults, besides (status, headers, body): done with no reply, and never done.
LOST, SILENT = "lost", "silent"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, sent = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((self.command, self.path, self.headers["Authorization"]))
        fault = server.trouble(self.command, self.path)
        if fault == SILENT:
            server.ending.wait(60)
            return
        if fault in (None, LOST):
            answer = server.answer(self.command, self.path, self.headers, json.loads(sent or "null"))
        if fault == LOST:
            return
        status, headers, body = fault or answer
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(content)}
        for name, value in (usual | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextlib.contextmanager
def serving(answer):
    """`answer(method, path, headers, body)` replies, unless its `trouble(method, path)` gives a fault."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.answer, server.trouble, server.requests = answer, lambda *_: None, []
        server.url, server.ending = f"http://127.0.0.1:{server.server_port}", threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.ending.set()
            server.shutdown()
