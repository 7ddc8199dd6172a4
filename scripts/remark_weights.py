"""Learn the word weights by which the documents for the client know an unmarked remark.

A logistic regression over the search model's vectors of single words, so that a word which no example has
gets the weight of its meaning. It learns from remark_examples.txt, and from the docs as harmless prose.
"""

import json
import os
import re
from collections import defaultdict
from pathlib import Path

# Read when onnxruntime is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

from hub_checks.features.search.embedding import Vectors, unit
from hub_checks.features.search.models import REPO, REVISION
from hub_checks.flows.reports import remark_weights, remarks

HERE = Path(__file__).parent
HEADER = f"# Written by scripts/remark_weights.py, from the vocabulary and vectors of {REPO} (Apache-2.0)."
# What a sentence of the docs counts for, beside an example.
PROSE_SHARE = 0.3
PENALTY, STEPS, BATCH = 0.1, 12, 256
# The table holds whole numbers: tenths of a logit.
UNITS = 10


def word_vectors() -> dict[str, Vectors]:
    model, tokenizer = (
        hf_hub_download(REPO, name, revision=REVISION)
        for name in ("onnx/model_quantized.onnx", "tokenizer.json")
    )
    ids = json.loads(Path(tokenizer).read_text())["model"]["vocab"]
    words, session = (
        [word for word in ids if re.fullmatch("[a-z]+", word)],
        onnxruntime.InferenceSession(model),
    )
    batches = []
    for at in range(0, len(words), BATCH):
        batch = np.array([[ids["[CLS]"], ids[word], ids["[SEP]"]] for word in words[at : at + BATCH]])
        inputs = {"input_ids": batch, "attention_mask": np.ones_like(batch), "token_type_ids": 0 * batch}
        batches.append(unit(session.run(None, inputs)[0].mean(axis=1)))
    vectors = np.vstack(batches)
    return dict(zip(words, unit(vectors - vectors.mean(axis=0)), strict=True))


def examples() -> list[tuple[str, bool, float]]:
    """Each sentence, whether it is a remark, and what it counts for."""
    lines = (HERE / "remark_examples.txt").read_text().splitlines()[1:]
    pages = (page.read_text() for page in sorted(HERE.parent.glob("docs/*.md")) if page.stem != "report")
    prose = {
        text for page in pages for text in remarks.SENTENCE_END.split(page) if 4 < len(text.split()) < 40
    }
    return [(line[2:], line[0] == "+", 1.0) for line in lines] + [
        (text, False, PROSE_SHARE) for text in sorted(prose)
    ]


def learn(vectors: dict[str, Vectors]) -> dict[str, float]:
    texts, labels, shares = zip(*examples(), strict=True)
    rows, zero = [], 0 * vectors["the"]
    for words in map(remark_weights.words_of, texts):
        total = sum((vectors.get(word, zero) for word in sorted(words)), zero)
        rows.append([*(total * remark_weights.scale(len(words))), 1])
    inputs, fit = np.array(rows), np.zeros(len(rows[0]))
    for _ in range(STEPS):  # Newton's method
        chance = 1 / (1 + np.exp(-inputs @ fit))
        slope = inputs.T @ ((chance - labels) * shares) + PENALTY * fit
        curve = (inputs.T * chance * (1 - chance) * shares) @ inputs + PENALTY * np.eye(len(fit))
        fit -= np.linalg.solve(curve, slope)
    return {word: float(vector @ fit[:-1]) for word, vector in vectors.items()} | {
        remark_weights.START: fit[-1]
    }


def main() -> None:
    by_weight = defaultdict(list)
    for word, weight in sorted(learn(word_vectors()).items()):
        by_weight[round(UNITS * weight)].append(word)
    lines = (f"{weight} {' '.join(words)}" for weight, words in sorted(by_weight.items()) if weight)
    Path(remark_weights.TABLE).write_text("\n".join([HEADER, *lines, ""]))


if __name__ == "__main__":
    main()
