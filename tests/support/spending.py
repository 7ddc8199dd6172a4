"""Answers with token counts, as Claude Code writes them."""

import json
import time
from datetime import UTC, datetime

# With these, `spend` takes whole dollars.
PRICES = {"metered": {"input": 0, "output": 1000}}


def answer(key, model, at=None, **usage):
    moment = datetime.fromtimestamp(at or time.time(), UTC).isoformat()
    message = {"id": key, "role": "assistant", "model": model, "content": [], "usage": usage}
    return {"type": "assistant", "uuid": key, "timestamp": moment, "message": message}


def spend(transcript, dollars, model="metered"):
    record = answer(f"{transcript.stem}-{time.time_ns()}", model, output_tokens=round(1000 * dollars))
    with transcript.open("a") as file:
        file.write(f"{json.dumps(record)}\n")
