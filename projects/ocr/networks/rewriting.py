"""The published networks, rewritten to be quicker with the same weights."""

from importlib.resources import files

import numpy as np

from projects.ocr.models.record import model_path
from projects.ocr.networks.alphabet import alphabet_of, narrow_letters
from projects.ocr.networks.graph import Graph
from projects.ocr.networks.integers import Levels, in_integers, product

TAPS = ("Add.123", "p2o.pd_op.pool2d.1.0", "p2o.pd_op.transpose.8.0")
"""The recogniser's tensors that hold strokes, letters, and letters in their context. The spotter goes by them."""
CLEAR_SCORE = 20
"""Where a narrow letter or the blank scores this much, no wide letter comes near it."""


def opened(role: str) -> Graph:
    """Returns a network that computes what the published one does, for pictures of any height."""
    graph = Graph(model_path(role))
    for run in graph.runs_of("AveragePool"):  # it needs exactly the three rows left of a line 48 pixels high
        row = graph.add("ReduceMean", run[0].input[0], axes=[2])
        graph.add("AveragePool", row, kernel_shape=[1, 2], strides=[1, 2])
        graph.replace(run)
    return graph


def rewritten(role: str, *, integers: bool) -> bytes:
    graph = opened(role)
    if integers:
        in_integers(graph, _levels(role))
    if role == "recogniser":
        _score_wide_letters_in_doubt(graph, integers=integers)
        for name in TAPS:
            graph.tap(name)
    return graph.serialised()


def _levels(role: str) -> dict[str, Levels]:
    with files("resources").joinpath(f"ocr_{role}_levels.npz").open("rb") as file:
        return {name: Levels(*rows.astype(np.float32)) for name, rows in np.load(file).items()}


def _score_wide_letters_in_doubt(graph: Graph, *, integers: bool) -> None:
    """Has the network give each step's narrow letters, the steps that those leave in doubt, and all letters for those.

    Nine in ten letters are East Asian, and scoring them at every step was a fifth of the work.
    """
    (head,) = graph.runs_of("MatMul", "Add", "Softmax")
    (matrix,), (bias,) = graph.weights(head[0]), graph.weights(head[1])

    def scored(source: str, letters: np.ndarray | slice) -> str:
        if integers:
            return product(graph, source, matrix[:, letters], bias[letters])
        return graph.add("Gemm", source, matrix[:, letters], bias[letters])

    steps = graph.add("Squeeze", head[0].input[0], axes=[0])
    narrow = scored(steps, narrow_letters(alphabet_of(graph.metadata)))
    is_in_doubt = graph.add("Less", graph.add("ReduceMax", narrow, axes=[1], keepdims=0), np.float32(CLEAR_SCORE))
    in_doubt = graph.add("Squeeze", graph.add("NonZero", is_in_doubt), axes=[0])
    every = scored(graph.add("Gather", steps, in_doubt), slice(None))
    graph.outputs.clear()
    graph.tap(graph.add("Softmax", narrow))
    graph.tap(in_doubt, "int64")
    graph.add("Softmax", every)
    graph.tap(head[-1].output[0])
    graph.replace(head)
