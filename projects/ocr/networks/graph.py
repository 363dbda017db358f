"""A published network, open for changes."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime

from projects.ocr.networks.onnx_file import declared, floats_of, make_node, make_tensor, proto

Node = proto.NodeProto


class Graph:
    """Has its biases and normalisation folded into the convolutions."""

    def __init__(self, published: Path) -> None:
        with TemporaryDirectory() as folder:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
            options.add_session_config_entry("session.disable_prepacking", "1")  # it is never run
            options.optimized_model_filepath = str(Path(folder) / "folded.onnx")
            onnxruntime.InferenceSession(published, options, providers=["CPUExecutionProvider"])
            self._model = proto.ModelProto.FromString(Path(options.optimized_model_filepath).read_bytes())
        self._model.opset_import[0].version = 12  # the first that pools bytes; all else is as in the published 11
        self._tensors = {tensor.name: tensor for tensor in self._model.graph.initializer}
        self._numbers = count()
        self._added: list[Node] = []
        self.metadata = {each.key: each.value for each in self._model.metadata_props}
        self.nodes = list(self._model.graph.node)
        self.outputs = list(self._model.graph.output)

    def runs_of(self, *operators: str) -> Iterator[list[Node]]:
        """Yields each run of nodes that have these operators."""
        nodes = list(self.nodes)
        for start in range(len(nodes)):
            run = nodes[start : start + len(operators)]
            if tuple(node.op_type for node in run) == operators:
                yield run

    def weights(self, node: Node) -> list[np.ndarray]:
        return [floats_of(self._tensors[name]) for name in node.input if name in self._tensors]

    def add(self, operator: str, *inputs: str | np.ndarray | np.generic, domain: str = "", **attributes: Any) -> str:
        """Makes a node for the next `replace`, and returns the name of its output. An array is a constant."""
        names = [each if isinstance(each, str) else self._constant(np.asarray(each)) for each in inputs]
        output = f"added.{next(self._numbers)}"
        self._added.append(make_node(operator, names, output, domain, **attributes))
        return output

    def add_like(self, node: Node, operator: str, *inputs: str | np.ndarray | np.generic) -> str:
        """Makes a node with another's attributes."""
        output = self.add(operator, *inputs)
        self._added[-1].attribute.extend(node.attribute)
        return output

    def replace(self, run: Sequence[Node]) -> None:
        """Puts the nodes that were added in the place of a run. The last one gives the run's result."""
        self._added[-1].output[0] = run[-1].output[0]
        start = self.nodes.index(run[0])
        self.nodes[start : start + len(run)] = self._added
        self._added = []

    def tap(self, name: str, element: str = "float32") -> None:
        """Makes an inner tensor the next output."""
        self.outputs.append(declared(name, element))

    def serialised(self) -> bytes:
        used = {name for node in self.nodes for name in node.input}
        tensors = [tensor for name, tensor in self._tensors.items() if name in used]
        pixels = self._model.graph.input[0]
        pixels.type.tensor_type.shape.dim[2].dim_param = "height"
        graph = proto.GraphProto(name="ocr", node=self.nodes, initializer=tensors, input=[pixels], output=self.outputs)
        self._model.graph.CopyFrom(graph)
        return self._model.SerializeToString()

    def _constant(self, values: np.ndarray) -> str:
        name = f"constant.{next(self._numbers)}"
        self._tensors[name] = make_tensor(name, values.astype(np.float32) if values.dtype == np.float64 else values)
        return name
