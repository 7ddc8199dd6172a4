"""A scripted model on loopback that speaks the Messages API's stream."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def tool(name, **arguments):
    return {"name": name, "input": arguments}


def bash(command):
    return tool("Bash", command=command)


class ScriptedModel(ThreadingHTTPServer):
    """Each request that offers tools takes the next step, a tool call or text; after the last, "ok"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.steps, self.requests = [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def saw(self, index=-1):
        """Everything that one request put before the model."""
        request = self.requests[index]
        return "\n".join(_texts([request.get("system"), request["messages"], request["tools"]]))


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
        if request.get("tools") and "count_tokens" not in self.path:
            self.server.requests.append(request)
            step = self.server.steps.pop(0) if self.server.steps else step
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, data in _events(step, request.get("model"), len(self.server.requests)):
            self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n".encode())

    def log_message(self, *_):
        pass


def _events(step, model, number):
    usage = {"input_tokens": 10, "output_tokens": 5}
    if isinstance(step, str):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step["name"], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}, "tool_use"
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield "message_start", {"message": {**message, "usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}
