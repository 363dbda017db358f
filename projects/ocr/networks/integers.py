"""Doing most of a network's products in 8 bits, which takes a processor half the time.

Rounding is corrected by the levels that each channel usually has. `tests/benchmarks/support/ocr_levels.py` measures
those on generated pages.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from projects.ocr.networks.graph import Graph, Node

STEM = ("Conv", "Relu", "MaxPool", "Conv", "Relu", "Conv", "Relu", "Concat", "Conv", "Relu")
"""A network's first layers, which work on the most pixels."""
FEED_FORWARD = ("Conv", "Div", "Erf", "Add", "Mul", "Mul", "Conv")
"""Widening, GELU, and narrowing again."""
LARGEST_WEIGHT = 63
"""Seven bits: with eight, sums of products overflow on processors that lack VNNI."""
SMALLEST_MATRIX = 10_000
"""Smaller layers gain less from integers than converting their input costs."""
SILU_SCALE = 1.702
"""SiLU at this scale is close to GELU, and takes a fifth of its time."""
_RUNTIME = "com.microsoft"
_CHANNELS_LAST, _CHANNELS_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]
_ONE, _ZERO, _MIDDLE = np.float32(1), np.uint8(0), np.uint8(128)


class Levels(NamedTuple):
    """Of each channel of a tensor."""

    mean: np.ndarray
    deviation: np.ndarray
    most: np.ndarray


class _Bytes(NamedTuple):
    """A tensor of bytes, with what one step is worth in each channel."""

    name: str
    step: np.ndarray
    zero: np.uint8 = _ZERO


def in_integers(graph: Graph, levels: Mapping[str, Levels]) -> None:
    _stem(graph, next(graph.runs_of(*STEM)), levels)
    for block in graph.runs_of(*FEED_FORWARD):
        _feed_forward(graph, block, levels)


def product(graph: Graph, source: str, matrix: np.ndarray, bias: np.ndarray, mean: np.ndarray | None = None) -> str:
    """Multiplies the last axis by a matrix. With the source's `mean`, the bias makes up for the matrix's rounding."""
    weights, scales = _rounded(matrix.T)
    if mean is not None:
        bias = bias + (matrix.T - weights * scales[:, None]) @ mean
    return graph.add("DynamicQuantizeMatMul", source, weights.T, scales, "", bias, domain=_RUNTIME)


def _rounded(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns weights in whole numbers, and for each row what one is worth there."""
    scales = np.maximum(np.abs(weights).reshape(len(weights), -1).max(axis=1), 1e-9) / LARGEST_WEIGHT
    return np.round(weights.T / scales).T.astype(np.int8), scales


def _feed_forward(graph: Graph, block: list[Node], levels: Mapping[str, Levels]) -> None:
    widen, narrow, source = block[0], block[-1], block[0].input[0]
    (first, first_bias), (second, second_bias) = graph.weights(widen), graph.weights(narrow)
    slope, offset, mean = _silu_as_gelu(levels[widen.output[0]])
    first, first_bias = first * SILU_SCALE, first_bias * SILU_SCALE
    second, second_bias = second * slope[:, None, None], second_bias + second[:, :, 0, 0] @ offset
    if first.size < SMALLEST_MATRIX:
        graph.add("Conv", _silu(graph, graph.add("Conv", source, first, first_bias)), second, second_bias)
    else:
        turned = graph.add("Transpose", source, perm=_CHANNELS_LAST)
        wide = product(graph, turned, first[:, :, 0, 0].T, first_bias, levels[source].mean)
        result = product(graph, _silu(graph, wide), second[:, :, 0, 0].T, second_bias, mean)
        after = graph.nodes[graph.nodes.index(narrow) + 1]
        if after.op_type == "Add" and source in after.input:  # done here, it lets the runtime drop both transposes
            result, block = graph.add("Add", turned, result), [*block, after]
        graph.add("Transpose", result, perm=_CHANNELS_FIRST)
    graph.replace(block)


def _silu(graph: Graph, source: str) -> str:
    return graph.add("QuickGelu", source, domain=_RUNTIME, alpha=1.0)


def _silu_as_gelu(levels: Levels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns each channel's slope and offset that best turn SiLU into GELU at its usual levels, and SiLU's mean."""
    points, weights = np.polynomial.hermite_e.hermegauss(7)
    weights = weights / weights.sum()
    usual = levels.mean[:, None] + (levels.deviation[:, None] + 0.1) * points
    gelu = usual * (1 + np.vectorize(math.erf)(usual / math.sqrt(2))) / 2
    silu = SILU_SCALE * usual * (1 + np.tanh(SILU_SCALE * usual / 2)) / 2
    mean = silu @ weights
    centred = silu - mean[:, None]
    slope = (centred * gelu) @ weights / (centred**2 @ weights)
    return slope, gelu @ weights - slope * mean, mean


def _stem(graph: Graph, stem: list[Node], levels: Mapping[str, Levels]) -> None:
    first, _, pool, second, _, third, _, concat, last, _ = stem
    step = np.full(3, 1 / 127)
    pixels = _Bytes(graph.add("QuantizeLinear", first.input[0], step[0], _MIDDLE), step, _MIDDLE)
    edges = _convolved(graph, first, pixels, levels)
    strokes = _convolved(graph, third, _convolved(graph, second, edges, levels), levels)
    both = graph.add_like(concat, "Concat", graph.add_like(pool, "MaxPool", edges.name), strokes.name)
    result = _convolved(graph, last, _Bytes(both, np.concatenate([edges.step, strokes.step])), levels)
    graph.add("Mul", graph.add("DequantizeLinear", result.name, _ONE, _ZERO), result.step[:, None, None])
    graph.replace(stem)


def _convolved(graph: Graph, node: Node, source: _Bytes, levels: Mapping[str, Levels]) -> _Bytes:
    """Does a convolution from bytes to bytes. They hold nothing under zero, so that is its ReLU too."""
    kernel, bias = graph.weights(node)
    kernel = kernel * source.step[:, None, None]
    weights, scales = _rounded(kernel)
    lost = (kernel - weights * scales[:, None, None, None]).sum(axis=(2, 3))
    bias = np.round((bias + lost @ (levels[node.input[0]].mean / source.step)) / scales).astype(np.int32)
    step = np.maximum(levels[node.output[0]].most, 1e-3) / 255
    weighting = _padded(_padded(weights, axis=1)), _padded(scales / step), _padded(np.zeros_like(bias, np.int8))
    inputs = source.name, _ONE, source.zero, *weighting, _ONE, _ZERO, _padded(bias)
    return _Bytes(graph.add_like(node, "QLinearConv", *inputs), step)


def _padded(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """Adds empty channels up to a multiple of 8, without which a layer takes eight times as long. Colours stay 3."""
    widths = [(0, 0)] * values.ndim
    widths[axis] = (0, -values.shape[axis] % 8 if values.shape[axis] > 3 else 0)
    return np.pad(values, widths)
