"""Vectors from the user's own Ollama."""

import http.client
import json
import urllib.error
import urllib.request
from collections.abc import Callable

import numpy as np

from hub_checks.adapters.system import tls

from .embedding import Embedded, Question, Vectors, unit
from .models import Unavailable

QUESTION_SECONDS, BATCH_SECONDS = 15, 300


class Ollama:
    batch_size = 32
    # Models differ too much for any floor to be right.
    least_similarity = -1.0

    def __init__(self, url: str, model: str) -> None:
        self.url, self.model = url.rstrip("/"), model
        # Nomic's models are trained to be told which side of a search a text is on.
        self.prefixes = ("search_document: ", "search_query: ") if "nomic" in model else ("", "")

    def understands(self, text: str) -> bool:
        return True

    def rerank(self, question: str, texts: list[str]) -> list[float]:
        return []

    def embed(self, texts: list[str]) -> list[Embedded]:
        return [
            Embedded(vector)
            for vector in self._request([self.prefixes[0] + text for text in texts], BATCH_SECONDS)
        ]

    def ask(self, text: str, weight_of: Callable[[str], float]) -> Question:
        return Question(self._request([self.prefixes[1] + text], QUESTION_SECONDS)[0])

    def _request(self, texts: list[str], seconds: int) -> Vectors:
        body = json.dumps({"model": self.model, "input": texts}).encode()
        request = urllib.request.Request(f"{self.url}/api/embed", body, {"Content-Type": "application/json"})
        # A proxy from the environment would carry the notes off this machine.
        handlers: list[urllib.request.BaseHandler] = [urllib.request.ProxyHandler({})]
        if request.type == "https":
            handlers.append(urllib.request.HTTPSHandler(context=tls.system_trust()))
        opener = urllib.request.build_opener(*handlers)
        try:
            with opener.open(request, timeout=seconds) as response:
                return unit(
                    np.array(json.load(response)["embeddings"], dtype=np.float32).reshape(len(texts), -1)
                )
        except urllib.error.HTTPError as error:
            raise Unavailable(
                f"Ollama answered {error.code}", next_step=f"run: ollama pull {self.model}"
            ) from None
        except (OSError, http.client.HTTPException):
            raise Unavailable(f"Ollama does not answer at {self.url}", next_step="start it") from None
        except (ValueError, KeyError, TypeError):
            raise Unavailable(
                f"{self.url} gave no embeddings", next_step="check brain.ollama_url in hub.yml"
            ) from None
