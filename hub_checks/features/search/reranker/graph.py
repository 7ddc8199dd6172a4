"""Writing an ONNX file. The onnx package would add 20 MB and protobuf to every hub for these few fields."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# Field and type numbers are those of onnx.proto.
TYPES = {"float32": 1, "int8": 3, "int64": 7}
IR_VERSION, OPERATOR_SET = 9, 17
# onnxruntime's own operators, each of which does the work of several standard ones.
FUSED = ("DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention", "SkipLayerNormalization")
FUSED_DOMAIN = "com.microsoft"


class Graph:
    """Steps over named values. Its inputs are rows of whole numbers, and its last step is its output."""

    def __init__(self, *inputs: str) -> None:
        self.fields = [_field(2, "graph"), *(_field(11, _value(name, "int64")) for name in inputs)]

    def step(self, operator: str, *inputs: str | Array, **attributes: float) -> str:
        """Add a step, and return the name of its result. An array is stored as a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.last = f"value{len(self.fields)}"
        node = [*(_field(1, name) for name in names), _field(2, self.last), _field(4, operator)]
        node += [_field(5, _attribute(name, value)) for name, value in attributes.items()]
        self.fields.append(_field(1, b"".join(node) + _field(7, FUSED_DOMAIN if operator in FUSED else "")))
        return self.last

    def as_file(self) -> bytes:
        graph = b"".join([*self.fields, _field(12, _value(self.last, "float32"))])
        sets = (_field(2, OPERATOR_SET), _field(1, FUSED_DOMAIN) + _field(2, 1))
        return b"".join([_field(1, IR_VERSION), _field(7, graph), *(_field(8, used) for used in sets)])

    def _constant(self, array: Array) -> str:
        name = f"value{len(self.fields)}"
        tensor = [_field(1, size) for size in array.shape]
        tensor += [_field(2, TYPES[array.dtype.name]), _field(8, name), _field(9, array.tobytes())]
        self.fields.append(_field(5, b"".join(tensor)))
        return name


def as_bytes(matrix: Array, axis: int, most: int) -> tuple[Array, Array]:
    """A matrix as whole numbers up to `most`, and the scales along `axis` that give it back."""
    scales = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-9) / most
    return np.round(matrix / scales).astype(np.int8), scales.astype(np.float32)


def _value(name: str, kind: str) -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, TYPES[kind])))


def _attribute(name: str, value: float) -> bytes:
    place, kind = (2, 1) if isinstance(value, float) else (3, 2)
    return _field(1, name) + _field(place, value) + _field(20, kind)


def _field(number: int, value: float | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
