"""The OCR engine: a picture in, words out. For workers only, as it loads OpenCV."""

import cv2
import numpy as np
from PIL import Image, ImageOps

from projects.ocr.finding import detect, in_reading_order, is_blank, page_lines
from projects.ocr.lines import read_line, words_of
from projects.ocr.recogniser import recogniser
from schema.geometry import Box
from schema.words import Word

AMPLE_SHORT_SIDE = 2400
"""A4 at about 300 dpi. A finer scan costs time and memory and reads no better."""


def recognise(image: Image.Image) -> list[Word]:
    """The words of an upright picture, in reading order, with boxes in 0..1 of it."""
    shrink = min(image.size) // AMPLE_SHORT_SIDE
    pixels = _bgr(image.reduce(shrink) if shrink > 1 and image.mode in ("L", "RGB") else image)
    return read_lines(pixels, page_lines(pixels))


def recognise_region(image: Image.Image) -> list[Word]:
    """Like `recognise`, for a crop that may be tight around a single word or digit."""
    margin = max(16, min(image.size) // 2)
    paper = tuple(int(level) for level in np.median(np.asarray(image).reshape(-1, 3), axis=0))
    pixels = _bgr(ImageOps.expand(image, margin, paper))
    height, width = pixels.shape[:2]
    outline = np.array([[0, 0], [image.width, 0], image.size, [0, image.height]], np.float32) + margin
    words = read_lines(pixels, in_reading_order(detect(pixels)))
    if not words and not is_blank(pixels):
        words = read_lines(pixels, [outline])

    def on_crop(x: float, y: float) -> tuple[float, float]:
        return (x * width - margin) / image.width, (y * height - margin) / image.height

    return [word._replace(box=Box(*on_crop(*word.box[:2]), *on_crop(*word.box[2:])).clamped()) for word in words]


def _bgr(image: Image.Image) -> np.ndarray:
    return cv2.cvtColor(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), cv2.COLOR_RGB2BGR)


def read_lines(pixels: np.ndarray, lines: list[np.ndarray]) -> list[Word]:
    height, width = pixels.shape[:2]
    words = []
    for number, corners in enumerate(lines):
        for text, outline, confidence in words_of(read_line(recogniser(), pixels, corners)):
            box = Box.around(outline / (width, height)).clamped()
            if box.area > 0:
                words.append(Word(text, box, number, round(confidence, 4)))
    return words
