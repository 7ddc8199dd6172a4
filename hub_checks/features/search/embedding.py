"""What a model gives for a passage and for a question."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedded(NamedTuple):
    vector: Vectors
    # The sign bits of each telling token's vector, packed; empty if the model gives none.
    token_bits: bytes = b""


class Question(NamedTuple):
    vector: Vectors
    # One row for each telling token, scaled by how much its word tells.
    tokens: Vectors | None = None


class Embedder(Protocol):
    batch_size: int
    # Below this cosine a passage is unrelated, unless it has a keyword.
    least_similarity: float

    def understands(self, text: str) -> bool: ...

    def embed(self, texts: list[str]) -> list[Embedded]: ...

    def ask(self, text: str, weight_of: Callable[[str], float]) -> Question: ...

    def rerank(self, question: str, texts: list[str]) -> list[float]:
        """How well each text answers the question. Empty with no model for that."""


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled
