"""Rewrites the published recogniser into a quicker one that has the same weights."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

LARGEST_WEIGHT = 63
"""Seven bits: with eight, sums of products overflow on processors that lack VNNI."""
SMALLEST_MATRIX = 30_000
"""Smaller layers gain less from integers than converting their input costs."""


def quick_recogniser(published: Path, *, integers: bool, taps: tuple[str, ...]) -> bytes:
    """Returns a model that takes lines of any height and, with `integers`, does its large matrix products in 8 bits.

    The inner tensors named in `taps` follow its scores as outputs.
    """
    model = _folded(published)
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type == "AveragePool":
            nodes += _pool_of_any_height(node)
        elif integers:
            nodes += _in_integers(graph, node, weights)
        else:
            nodes.append(node)
    _rebuild(graph, nodes, taps)
    return model.SerializeToString()


def _in_integers(graph: onnx.GraphProto, node: onnx.NodeProto, weights: dict[str, np.ndarray]) -> list[onnx.NodeProto]:
    """Returns the nodes that do a large matrix product in 8 bits, or any other node as it is."""
    kernel = weights.get(node.input[1]) if len(node.input) > 1 else None
    if kernel is None or kernel.size < SMALLEST_MATRIX:
        return [node]
    if node.op_type == "MatMul" and kernel.shape[1] > 10_000:  # the scores of the alphabet
        return [_integer_product(graph, node.input[0], kernel, [], node.output[0])]
    if node.op_type == "Conv" and _is_feed_forward(kernel):
        before, after = f"{node.output[0]}.before", f"{node.output[0]}.after"
        return [
            helper.make_node("Transpose", node.input[:1], [before], perm=[0, 2, 3, 1]),
            _integer_product(graph, before, kernel[:, :, 0, 0].T, node.input[2:], after),
            helper.make_node("Transpose", [after], node.output, perm=[0, 3, 1, 2]),
        ]
    return [node]


def _rebuild(graph: onnx.GraphProto, nodes: list[onnx.NodeProto], taps: tuple[str, ...]) -> None:
    """Gives the graph these nodes, only the weights that they use, an input of any size, and the taps as outputs."""
    used = {name for node in nodes for name in node.input}
    tensors = [tensor for tensor in graph.initializer if tensor.name in used]
    lines = helper.make_tensor_value_info(graph.input[0].name, onnx.TensorProto.FLOAT, [1, 3, "height", "length"])
    graph.output.extend(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in taps)
    graph.CopyFrom(helper.make_graph(nodes, graph.name, [lines], graph.output, tensors))


def _folded(published: Path) -> onnx.ModelProto:
    """Loads the model with its biases and normalisation folded into the convolutions."""
    with TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(Path(folder) / "folded.onnx")
        onnxruntime.InferenceSession(published, options, providers=["CPUExecutionProvider"])
        return onnx.load(options.optimized_model_filepath)


def _is_feed_forward(kernel: np.ndarray) -> bool:
    """Whether a convolution doubles or halves a block's channels, which is most of the network's work."""
    return kernel.shape[2:] == (1, 1) and max(kernel.shape[:2]) == 2 * min(kernel.shape[:2])


def _pool_of_any_height(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """Replaces the published pool, which needs exactly the three rows left of a line 48 pixels high."""
    row = f"{node.output[0]}.row"
    return [
        helper.make_node("ReduceMean", node.input, [row], axes=[2]),
        helper.make_node("AveragePool", [row], node.output, kernel_shape=[1, 2], strides=[1, 2]),
    ]


def _integer_product(
    graph: onnx.GraphProto, source: str, matrix: np.ndarray, bias: list[str], result: str
) -> onnx.NodeProto:
    scales = (np.maximum(np.abs(matrix).max(axis=0), 1e-9) / LARGEST_WEIGHT).astype(np.float32)
    graph.initializer.append(numpy_helper.from_array(np.round(matrix / scales).astype(np.int8), f"{result}.weights"))
    graph.initializer.append(numpy_helper.from_array(scales, f"{result}.scales"))
    inputs = [source, f"{result}.weights", f"{result}.scales", "", *bias]
    return helper.make_node("DynamicQuantizeMatMul", inputs, [result], domain="com.microsoft")
