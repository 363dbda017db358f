"""The older RapidOCR package, with the PP-OCRv4 models and its own settings."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

from schema.geometry import Box
from schema.words import Word

if TYPE_CHECKING:
    from PIL import Image

MODULE = "rapidocr_onnxruntime"
Corners = Sequence[Sequence[float]]


@cache
def engine() -> Any:
    import cv2
    from rapidocr_onnxruntime import RapidOCR

    cv2.setNumThreads(1)  # there is a worker for each core
    return RapidOCR(intra_op_num_threads=1, inter_op_num_threads=1)


def recognise(image: "Image.Image") -> list[Word]:
    """Returns the words of an upright RGB picture, with boxes in 0..1 of it."""
    import numpy as np

    lines, _ = engine()(np.ascontiguousarray(np.asarray(image)[:, :, ::-1]), return_word_box=True)
    return words_of(lines or (), image.size)


def words_of(lines: Iterable[Sequence[Any]], size: tuple[int, int]) -> list[Word]:
    """Joins the engine's boxed characters into words. Words whose space it lost stay joined, as the rules allow for."""

    def around(outlines: Iterable[Corners]) -> Box:
        return Box.around((x / size[0], y / size[1]) for outline in outlines for x, y in outline).clamped()

    words = []
    for number, (outline, text, confidence, boxes, characters, *_) in enumerate(lines):
        if len(boxes or ()) != len(characters or ()) or not characters:
            boxes, characters = [outline], [text.strip()]
        for is_space, run in groupby(zip(characters, boxes, strict=True), key=lambda pair: not pair[0].strip()):
            if not is_space:
                letters, outlines = zip(*run, strict=True)
                words.append(Word("".join(letters), around(outlines), number, round(float(confidence), 4)))
    return words
