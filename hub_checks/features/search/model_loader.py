"""Loading the model that the settings name. Only that model's libraries are imported."""

from __future__ import annotations

from hub_checks.base import config
from hub_checks.base.hub import Hub

from . import models

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .embedding import Embedder


def load(hub: Hub) -> Embedder:
    values = config.load(hub).values
    if values and models.kind(hub) == models.OLLAMA:
        from .ollama import Ollama

        return Ollama(values.brain.ollama_url, models.name(hub).partition(":")[2])
    paths = models.local_files(hub)
    try:
        from .minilm import MiniLM
    except ImportError:
        raise models.Unavailable(models.NO_RUNTIME) from None
    return MiniLM(paths["model"], paths["tokenizer"], models.reranker_file(hub), hub.local("cache"))


def download(hub: Hub) -> str:
    """Get the built-in models. Raises Unavailable for the embedder; returns what to add of the reranker."""
    from . import downloads

    downloads.get_embedder(hub)
    try:
        downloads.get_reranker(hub)
    except models.Unavailable as error:
        return f"; no reranker: {error}"
    return ""
