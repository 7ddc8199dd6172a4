"""ms-marco-MiniLM-L6-v2 in int8 on onnxruntime."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime

MAX_QUESTION_TOKENS, MAX_TEXT_TOKENS = 64, 256


class Reranker:
    def __init__(self, path: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def scores(self, question: list[int], texts: list[list[int]]) -> list[float]:
        """From about -11 for a text on another subject to 10 for the answer. All are lists of tokens."""
        question, end = question[:-1][:MAX_QUESTION_TOKENS], question[-1]

        def score(text: list[int]) -> float:
            ids = np.array([[*question, end, *text[1:-1][:MAX_TEXT_TOKENS], end]], dtype=np.int64)
            positions = np.arange(ids.size, dtype=np.int64)[None]
            inputs = {
                "ids": ids,
                "positions": positions,
                "sides": (positions > len(question)).astype(np.int64),
            }
            return float(self.session.run(None, inputs)[0].item())

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            return list(pool.map(score, texts))
