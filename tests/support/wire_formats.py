"""One step of a scripted model as server-sent events, in each vendor's format."""

import json


def for_path(path):
    formats = {"/responses": responses, "/chat/completions": chat_completions, "/models/": generate_content}
    return next((stream for part, stream in formats.items() if part in path), messages)


def messages(step, model, number, tokens):
    usage = {"input_tokens": tokens.input, "output_tokens": tokens.output}
    usage["cache_read_input_tokens"] = tokens.cached
    if isinstance(step, str):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step["name"], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}, "tool_use"
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield _event("message_start", message={**message, "usage": usage})
    yield _event("content_block_start", index=0, content_block=block)
    yield _event("content_block_delta", index=0, delta=delta)
    yield _event("content_block_stop", index=0)
    yield _event("message_delta", delta={"stop_reason": reason}, usage=usage)
    yield _event("message_stop")


def responses(step, model, number, tokens):
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif isinstance(step["input"], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", **step}
    else:
        item = {"type": "function_call", "call_id": f"call_{number}", **step}
        item["arguments"] = json.dumps(item.pop("input"))
    response = {"id": f"resp_{number}", "model": model}
    usage = {"input_tokens": tokens.prompt, "output_tokens": tokens.output, "total_tokens": sum(tokens)}
    usage["input_tokens_details"] = {"cached_tokens": tokens.cached}
    yield _event("response.created", response=response)
    yield _event("response.output_item.done", item=item)
    yield _event("response.completed", response={**response, "usage": usage})


def chat_completions(step, model, number, tokens):
    if isinstance(step, str):
        delta, reason = {"content": step}, "stop"
    else:
        function = {"name": step["name"], "arguments": json.dumps(step["input"])}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": reason}
    usage = {"prompt_tokens": tokens.prompt, "completion_tokens": tokens.output, "total_tokens": sum(tokens)}
    usage["prompt_tokens_details"] = {"cached_tokens": tokens.cached}
    yield _data(
        id=f"chat_{number}", object="chat.completion.chunk", model=model, choices=[choice], usage=usage
    )
    yield "data: [DONE]\n\n"


def generate_content(step, model, number, tokens):
    if isinstance(step, str):
        part = {"text": step}
    else:
        part = {"functionCall": {"name": step["name"], "args": step["input"]}}
    usage = {"promptTokenCount": tokens.prompt, "cachedContentTokenCount": tokens.cached}
    usage |= {"candidatesTokenCount": tokens.output, "totalTokenCount": sum(tokens)}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield _data(candidates=[candidate], usageMetadata=usage)


def rate_limit(path):
    """The body of a 429 that the client does not retry for long."""
    stream = for_path(path)
    error = {"type": "rate_limit_error", "message": "Rate limit reached"}
    if stream is responses:
        error["type"] = "usage_limit_reached"
    elif stream is generate_content:
        violation = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
        failure = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}
        error |= {"code": 429, "status": "RESOURCE_EXHAUSTED", "details": [failure]}
    return json.dumps({"type": "error", "error": error})


def refusal(path, status, kind, message):
    code = status if for_path(path) is generate_content else kind
    return json.dumps({"type": "error", "error": {"type": kind, "code": code, "message": message}})


def _event(name, **fields):
    return f"event: {name}\n{_data(type=name, **fields)}"


def _data(**fields):
    return f"data: {json.dumps(fields)}\n\n"
