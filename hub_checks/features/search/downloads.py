"""Fetching the built-in models into Hugging Face's cache, once per machine. Search makes no other request."""

import os

# Read when huggingface_hub is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_VERBOSITY", "error")

import huggingface_hub

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.records.search import MODEL_FILES

from . import models
from .reranker import conversion


def get_embedder(hub: Hub) -> None:
    paths = {role: _fetch(models.REPO, models.REVISION, file) for role, file in models.FILES.items()}
    _note(hub, models.REVISION, paths)


def get_reranker(hub: Hub) -> None:
    name = f"reranker-{models.RERANKER_REVISION[:7]}-{conversion.VERSION}.onnx"
    try:
        path = str(huggingface_hub.cached_assets_path("agent-hub") / name)
        if not os.path.isfile(path):
            weights = _fetch(models.RERANKER, models.RERANKER_REVISION, "model.safetensors")
            files.write_atomic(path, conversion.convert(weights))
    except (OSError, ValueError, KeyError) as error:
        problem = f"{models.RERANKER} could not be converted ({type(error).__name__})"
        raise models.Unavailable(problem, next_step="rerun bin/setup") from None
    _note(hub, models.RERANKER_REVISION, {"model": path})


def _fetch(repo: str, revision: str, file: str) -> str:
    try:
        return huggingface_hub.hf_hub_download(repo, file, revision=revision, token=False)
    except Exception as error:  # Its network errors share no base class.
        problem = f"{repo} could not be fetched ({type(error).__name__})"
        raise models.Unavailable(problem, next_step="rerun bin/setup") from None


def _note(hub: Hub, revision: str, paths: dict[str, str]) -> None:
    known = MODEL_FILES.at_path(hub.local("model.json"))
    known.write(known.read_or_empty() | {revision: paths})
