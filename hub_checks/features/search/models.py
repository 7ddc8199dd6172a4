"""Which model gives search its meaning. Importing this loads none."""

from __future__ import annotations

import os

from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.search import MODEL_FILES

LOCAL, OLLAMA, OFF = "local", "ollama", "off"
REPO, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = {"model": "onnx/model_quantized.onnx", "tokenizer": "tokenizer.json"}
RERANKER, RERANKER_REVISION = (
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
)
NO_RUNTIME = (
    "the built-in model does not run on this machine or Python; set brain.embed_model to use Ollama, "
    "or brain.meaning to off"
)


class Unavailable(HubError):
    """Search goes on by keyword, and says this."""


def kind(hub: Hub) -> str:
    values = config.load(hub).values
    if values is None:
        return OFF
    if values.brain.meaning in ("", "auto"):
        return OLLAMA if values.brain.embed_model else LOCAL
    return values.brain.meaning


def name(hub: Hub) -> str:
    """The model's name and version. Vectors are kept only while this stays the same."""
    values = config.load(hub).values
    if values and kind(hub) == OLLAMA:
        return f"{OLLAMA}:{values.brain.embed_model or 'nomic-embed-text'}"
    return f"{REPO}@{REVISION[:7]}" if kind(hub) == LOCAL else OFF


def local_files(hub: Hub) -> dict[str, str]:
    paths = MODEL_FILES.at_path(hub.local("model.json")).read_or_empty().get(REVISION)
    if not paths or not all(map(os.path.isfile, paths.values())):
        require_runtime()
        raise Unavailable("the search model is not on this machine", next_step="run bin/setup")
    return paths


def reranker_file(hub: Hub) -> str | None:
    path = (
        MODEL_FILES.at_path(hub.local("model.json")).read_or_empty().get(RERANKER_REVISION, {}).get("model")
    )
    return path if path and os.path.isfile(path) else None


def require_runtime() -> None:
    from importlib.util import find_spec

    if not find_spec("onnxruntime"):
        raise Unavailable(NO_RUNTIME)
