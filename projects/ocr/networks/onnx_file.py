"""Reading and writing the parts of an ONNX model.

It loads only the file format's classes from the package `onnx`: importing all of that takes 1.2 s, and they take 0.1 s.
"""

from importlib import util
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np


def _format_classes() -> ModuleType:
    package = util.find_spec("onnx")
    assert package and package.origin
    module = ModuleType("onnx_ml_pb2")
    SourceFileLoader(module.__name__, str(Path(package.origin).with_name("onnx_ml_pb2.py"))).exec_module(module)
    return module


if TYPE_CHECKING:
    from onnx import onnx_ml_pb2 as proto
else:
    proto = _format_classes()


_ELEMENTS = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
"""ONNX's number for each type."""


def make_node(operator: str, inputs: list[str], output: str, domain: str = "", **attributes: Any) -> proto.NodeProto:
    """An attribute is a float, a whole number or a list of whole numbers."""
    node = proto.NodeProto(op_type=operator, input=inputs, output=[output], domain=domain)
    for name, value in attributes.items():
        if isinstance(value, float):
            node.attribute.add(name=name, type=proto.AttributeProto.FLOAT, f=value)
        elif isinstance(value, int):
            node.attribute.add(name=name, type=proto.AttributeProto.INT, i=value)
        else:
            node.attribute.add(name=name, type=proto.AttributeProto.INTS, ints=value)
    return node


def make_tensor(name: str, values: np.ndarray) -> proto.TensorProto:
    kind = _ELEMENTS[values.dtype.name]
    return proto.TensorProto(name=name, dims=values.shape, data_type=kind, raw_data=values.tobytes())


def floats_of(tensor: proto.TensorProto) -> np.ndarray:
    values = np.frombuffer(tensor.raw_data, "<f4") if tensor.raw_data else np.array(tensor.float_data, np.float32)
    return values.reshape(tensor.dims)


def declared(name: str, element: str = "float32") -> proto.ValueInfoProto:
    """Declares an input or output of any shape."""
    info = proto.ValueInfoProto(name=name)
    info.type.tensor_type.elem_type = _ELEMENTS[element]
    return info
