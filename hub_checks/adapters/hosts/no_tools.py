"""The tool server outside any hub. It has no tools, but the client reports no failed server.

The router runs a copy of this file, with whichever python3 is on PATH.
"""

import json
import sys

NO_HUB = "No hub is connected to this directory. In a hub, run: bin/hub connect --checkout DIR"
RESULTS = {
    "ping": {},
    "tools/list": {"tools": []},
    # Offered with --prompt, for a client that takes an empty server for a broken one. It costs no context.
    "prompts/list": {"prompts": [{"name": "hub-status", "description": NO_HUB}]},
    "prompts/get": {"messages": [{"role": "user", "content": {"type": "text", "text": NO_HUB}}]},
}


def serve() -> None:
    for request in map(json.loads, filter(bytes.strip, sys.stdin.buffer)):
        params = request.get("params") or {}
        result: object = RESULTS.get(request.get("method"))
        if request.get("method") == "initialize":
            offers = ["tools", "prompts"] if "--prompt" in sys.argv else ["tools"]
            result = {
                "protocolVersion": params.get("protocolVersion"),
                "capabilities": {name: {} for name in offers},
                "serverInfo": {"name": "hub", "version": "1"},
            }
        refusal = {"error": {"code": -32601, "message": NO_HUB}}
        if "id" in request:
            reply = refusal if result is None else {"result": result}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    serve()
