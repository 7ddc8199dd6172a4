"""all-MiniLM-L6-v2 in int8 on onnxruntime: a vector for a text, and one for each of its tokens."""

import contextlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

# Read when onnxruntime is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from hub_checks.model.index.terms import STOP_WORDS

from . import models
from .embedding import Embedded, Question, Vectors, unit
from .reranker.scoring import Reranker

MAX_TOKENS, MAX_PARTS = 254, 3


class MiniLM:
    batch_size = 32
    least_similarity = 0.15

    def __init__(self, model_path: str, tokenizer_path: str, reranker_path: str | None, cache: str) -> None:
        self.reranker_path = reranker_path
        self.reranker: Reranker | None = None
        try:
            self.session = _open(model_path, cache)
            tokenizer = Tokenizer.from_file(tokenizer_path)
        except Exception as error:  # onnxruntime's errors share no base class.
            reason = f"the search model in {os.path.dirname(tokenizer_path)} cannot be loaded"
            raise models.Unavailable(
                f"{reason} ({type(error).__name__})", next_step="delete it and run bin/setup"
            ) from None
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()

    def understands(self, text: str) -> bool:
        """Whether most of the text is in Latin letters.

        The model knows English, and in other scripts would only add noise to the keywords.
        """
        letters = [letter for letter in text if letter.isalpha()]
        return sum(letter < "\u0250" for letter in letters) * 2 > len(letters)

    def embed(self, texts: list[str]) -> list[Embedded]:
        # One text per run: a batch shares its int8 scales, so a vector would depend on its neighbours.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(self._embed, texts))

    def ask(self, text: str, weight_of: Callable[[str], float]) -> Question:
        words, states = self._run(text)
        weights = np.array([weight_of(word) if _is_telling(word) else 0 for word in words], dtype=np.float32)
        tokens = (unit(states) * weights[:, None])[weights > 0]
        return Question(unit(states.mean(axis=0)), tokens if len(tokens) else None)

    def rerank(self, question: str, texts: list[str]) -> list[float]:
        if self.reranker is None and self.reranker_path:
            try:
                self.reranker = Reranker(self.reranker_path)
            except Exception:  # onnxruntime's errors share no base class.
                # The doctor then finds it missing, and setup makes it again.
                with contextlib.suppress(OSError):
                    os.unlink(self.reranker_path)
                self.reranker_path = None
        if self.reranker is None:
            return []
        # Both models have BERT's vocabulary.
        asked, *read = (self.tokenizer.encode(text).ids for text in (question, *texts))
        return self.reranker.scores(asked, read)

    def _embed(self, text: str) -> Embedded:
        words, states = self._run(text)
        kept = [at for at, word in enumerate(words) if at == 0 or _is_telling(word)]
        return Embedded(unit(states.mean(axis=0)), np.packbits(states[kept] > 0).tobytes())

    def _run(self, text: str) -> tuple[list[str], Vectors]:
        """Each token's whole word, and its vector."""
        first, *ids, last = self.tokenizer.encode(text).ids
        # The model was trained on short texts, so a long one is read in equal parts.
        parts = np.array_split(np.array(ids, dtype=np.int64), min(len(ids) // MAX_TOKENS + 1, MAX_PARTS))
        rows = [np.concatenate([[first], part[:MAX_TOKENS], [last]])[None] for part in parts]
        states = [
            self.session.run(
                None, {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
            )[0][0]
            for row in rows
        ]
        ids = np.concatenate(rows, axis=1)[0].tolist()
        pieces = (
            " ".join(self.tokenizer.id_to_token(number) or "?" for number in ids)
            .replace(" ##", "\0")
            .split(" ")
        )
        words = [piece.replace("\0", "") for piece in pieces for _ in range(piece.count("\0") + 1)]
        return words, np.concatenate(states)


def _is_telling(word: str) -> bool:
    return word.isalnum() and word not in STOP_WORDS


def _open(model_path: str, cache: str) -> onnxruntime.InferenceSession:
    """Load the model. Optimising the graph takes longer than a whole search, so its result is kept."""
    options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    ready = os.path.join(cache, f"model-{models.REVISION[:7]}-{onnxruntime.__version__}.ort")
    if not os.path.exists(ready):
        os.makedirs(cache, exist_ok=True)
        options.graph_optimization_level = levels.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = partial = f"{ready}.{os.getpid()}.ort"
        onnxruntime.InferenceSession(model_path, options, providers=["CPUExecutionProvider"])
        os.replace(partial, ready)
        options.optimized_model_filepath = ""
    options.graph_optimization_level = levels.ORT_DISABLE_ALL
    try:
        return onnxruntime.InferenceSession(ready, options, providers=["CPUExecutionProvider"])
    except Exception:
        os.unlink(ready)
        raise
