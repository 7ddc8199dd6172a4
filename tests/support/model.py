"""A scripted model on loopback, which answers each client in that client's own wire format."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from . import wire_formats

PROMPT_KEYS = ("system", "systemInstruction", "instructions", "messages", "contents", "input", "tools")
# A step that answers 429. It stays first in the script, for the client's retries, until the test removes it.
RATE_LIMIT = object()
# Steps that close the connection in the middle of an answer, and that begin an answer which never ends.
DROP, STALL = object(), object()


class Refusal(NamedTuple):
    """A step that answers with an HTTP error."""

    status: int
    type: str
    message: str


OVERLOADED = Refusal(529, "overloaded_error", "Overloaded")
SERVER_ERROR = Refusal(500, "api_error", "Internal server error")
SIGNED_OUT = Refusal(401, "authentication_error", "Invalid API key")
TOO_LONG = Refusal(400, "context_length_exceeded", "prompt is too long: 1200000 tokens > 1000000 maximum")


class Tokens(NamedTuple):
    """A step that sets the counts which every later answer reports. `input` leaves out `cached`."""

    input: int
    cached: int
    output: int

    @property
    def prompt(self):
        return self.input + self.cached


def tool(name, /, **arguments):
    return {"name": name, "input": arguments}


def bash(command):
    return tool("Bash", command=command)


class ScriptedModel(ThreadingHTTPServer):
    """Each request that offers tools takes the next step; after the last, "ok".

    A step is a tool call, text, or a list of steps.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.steps, self.requests = [], []
        self.tokens, self.is_closed = Tokens(10, 0, 5), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self):
        self.is_closed.set()
        super().server_close()

    def saw(self, index=-1):
        """Everything that one request put before the model."""
        return text_of(self.requests[index])

    def answer(self, request):
        """A test with several agents on one model replaces this."""
        return self.next_step()

    def next_step(self):
        while self.steps and isinstance(self.steps[0], (list, Tokens)):
            if isinstance(self.steps[0], Tokens):
                self.tokens = self.steps.pop(0)
            else:
                self.steps[:1] = self.steps[0]
        if self.steps[:1] == [RATE_LIMIT]:
            return RATE_LIMIT
        return self.steps.pop(0) if self.steps else "ok"


def text_of(request):
    return "\n".join(_texts([request.get(key) for key in PROMPT_KEYS]))


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = "ok"
        # Codex's UI asks for a title beside the first turn, with the tools and a format for the answer.
        is_aside = "count_tokens" in self.path or (request.get("text") or {}).get("format")
        if request.get("tools") and not is_aside:
            self.server.requests.append(request)
            step = self.server.answer(request)
        headers = {"Content-Type": "application/json", "X-Should-Retry": "false", "Retry-After": "0"}
        if step is RATE_LIMIT:
            self._answer(429, headers, wire_formats.rate_limit(self.path))
            return
        if isinstance(step, Refusal):
            self._answer(step.status, headers, wire_formats.refusal(self.path, *step))
            return
        if step is DROP or step is STALL:
            self._answer(200, {"Content-Type": "text/event-stream", "Content-Length": "9999"}, ": wait\n\n")
            self.server.is_closed.wait(600 if step is STALL else 0)
            return
        stream = wire_formats.for_path(self.path)
        events = stream(step, request.get("model"), len(self.server.requests), self.server.tokens)
        if ":generateContent" in self.path:  # How Gemini asks for a summary.
            self._answer(200, {"Content-Type": "application/json"}, next(events).removeprefix("data: "))
            return
        self._answer(200, {"Content-Type": "text/event-stream"}, "".join(events))

    def _answer(self, status, headers, body):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
