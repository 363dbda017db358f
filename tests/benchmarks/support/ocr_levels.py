"""Measures the levels of the OCR networks' inner channels on generated pages, and writes them to `resources/`.

    python -m tests.benchmarks.support.ocr_levels

Run it when a model changes. Then train the spotter again, and raise `OCR_VERSION`.
"""

from collections import defaultdict
from itertools import cycle, product
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import pymupdf

from projects.ocr import lines
from projects.ocr.networks.integers import FEED_FORWARD, STEM
from projects.ocr.networks.rewriting import opened
from projects.ocr.networks.sessions import outputs
from projects.ocr.reading import as_bgr
from tests.benchmarks.support.big_set import invoices, pdf
from tests.till_photos import random_receipt

RESOURCES = Path(__file__).resolve().parents[3] / "resources"
TINTS = np.array([(1, 0.2, 0.2), (0.2, 1, 0.2), (0.2, 0.2, 1), (1, 1, 0.2), (1, 0.2, 1), (0.2, 1, 1)])


def pages():
    """Yields each picture with its words' boxes in 0..1."""
    for seed in range(24):
        image, words = random_receipt(seed)
        yield as_bgr(image), [word.box for word in words]
    for invoice in invoices(8):
        page = pymupdf.open(stream=pdf(invoice))[0]
        size = [page.rect.width, page.rect.height] * 2
        yield (
            as_bgr(page.get_pixmap(dpi=150).pil_image()),
            [np.divide(word[:4], size) for word in page.get_text("words")],
        )


def in_colours(pictures):
    """Most stay dark on light. The rest make the highest levels hold for coloured ink and paper, and white on black."""
    colourings = cycle(product(TINTS, ("paper", "ink", "inverted")))
    for number, pixels in enumerate(pictures):
        yield pixels
        if number % 4 == 0:
            tint, way = next(colourings)
            ways = {"paper": pixels * tint, "ink": 255 - (255 - pixels) * tint, "inverted": 255 - pixels}
            yield ways[way].astype(np.uint8)


def whole_pages():
    for pixels, _ in pages():
        scale = min(1, 960 / max(pixels.shape))
        size = [round(side * scale / 32) * 32 for side in pixels.shape[1::-1]]
        yield cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def strips():
    for pixels, boxes in pages():
        height, width = pixels.shape[:2]
        for number, box in enumerate(boxes[:: len(boxes) // 10]):
            edges = np.multiply(box, [width, height] * 2)
            margins = np.array([-1, -1, 2 + 20 * (number % 3), 1])  # some take in the next words
            left, top, right, bottom = edges + margins * (edges[3] - edges[1]) / 5
            corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)
            crop, strip, _ = lines.cut_out(pixels, corners)
            yield lines.shown(crop, strip.shape[1], lines.QUICK if number % 4 else lines.CAREFUL)


def levels(role, pictures):
    graph = opened(role)
    convolutions = [node for node in next(graph.runs_of(*STEM)) if node.op_type == "Conv"]
    convolutions += [block[0] for block in graph.runs_of(*FEED_FORWARD)]
    names = [name for node in convolutions for name in (node.input[0], node.output[0])]
    graph.outputs.clear()
    for name in names:
        graph.tap(name)
    session, seen = onnxruntime.InferenceSession(graph.serialised()), defaultdict(list)
    for pixels in in_colours(pictures):
        for name, tensor in zip(names, outputs(session, pixels), strict=True):
            channels = tensor.reshape(tensor.shape[1], -1)
            seen[name].append([channels.mean(axis=1), (channels**2).mean(axis=1), channels.max(axis=1)])
    return {name: _summary(np.array(each)) for name, each in seen.items()}


def _summary(seen):
    mean, square, most = seen[:, 0].mean(axis=0), seen[:, 1].mean(axis=0), seen[:, 2].max(axis=0)
    return np.array([mean, np.sqrt(np.maximum(square - mean**2, 0)), most], np.float16)


if __name__ == "__main__":
    for role, pictures in (("detector", whole_pages()), ("recogniser", strips())):
        np.savez_compressed(RESOURCES / f"ocr_{role}_levels.npz", **levels(role, pictures))
