"""From the published weights of a BERT cross-encoder to an int8 ONNX model, once per machine."""

import json

import numpy as np

from .graph import TYPES, Array, Graph, as_bytes

# Raise it when the result changes, or machines keep the old one.
VERSION = 1
LAYERS, HEADS = 6, 12
# Processors without VNNI add two products in 16 bits, which weights of a full byte would overflow.
LARGEST_WEIGHT = 63


def convert(path: str) -> bytes:
    """The model takes `ids`, `positions` and `sides`, and gives one score."""
    weights, graph = _read(path), Graph("ids", "positions", "sides")

    def looked_up(table: str, index: str) -> str:
        rows, scales = as_bytes(weights[f"bert.embeddings.{table}_embeddings.weight"], axis=1, most=127)
        row = graph.step("Cast", graph.step("Gather", rows, index), to=TYPES["float32"])
        return graph.step("Mul", row, graph.step("Gather", scales, index))

    def dense(name: str, values: str) -> str:
        matrix, scales = as_bytes(weights[f"{name}.weight"].T, axis=0, most=LARGEST_WEIGHT)
        return graph.step("DynamicQuantizeMatMul", values, matrix, scales[0], "", weights[f"{name}.bias"])

    def normalised_sum(name: str, one: str, other: str) -> str:
        scale, shift = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        return graph.step("SkipLayerNormalization", one, other, scale, shift, epsilon=1e-12)

    placed = graph.step("Add", looked_up("word", "ids"), looked_up("position", "positions"))
    states = normalised_sum("bert.embeddings", placed, looked_up("token_type", "sides"))
    for number in range(LAYERS):
        layer = f"bert.encoder.layer.{number}"
        keys, values = (dense(f"{layer}.attention.self.{name}", states) for name in ("key", "value"))
        if number == LAYERS - 1:
            # The score is read from the first token alone.
            states = graph.step("Gather", states, np.zeros(1, np.int64), axis=1)
        queries = dense(f"{layer}.attention.self.query", states)
        seen = graph.step("MultiHeadAttention", queries, keys, values, num_heads=HEADS)
        name = f"{layer}.attention.output"
        states = normalised_sum(name, dense(f"{name}.dense", seen), states)
        widened = graph.step("Gelu", dense(f"{layer}.intermediate.dense", states))
        states = normalised_sum(f"{layer}.output", dense(f"{layer}.output.dense", widened), states)
    dense("classifier", graph.step("Tanh", dense("bert.pooler.dense", states)))
    return graph.as_file()


def _read(path: str) -> dict[str, Array]:
    """The arrays of a safetensors file: the length of a JSON index, that index, and then the numbers."""
    data = np.memmap(path, dtype=np.uint8, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }
