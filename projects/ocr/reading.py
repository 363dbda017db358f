"""The OCR engine: a picture in, words out."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image, ImageOps

from projects.ocr.finding import is_blank, page_lines
from projects.ocr.mixed import read_mixed
from projects.ocr.models.scripts import ANY_WRITING, Writing
from schema.geometry import Box
from schema.words import PageWords, Word

AMPLE_SHORT_SIDE = 2400
"""A4 at about 300 dpi. A finer scan costs time and memory and reads no better."""


def read_picture(image: Image.Image, writing: Writing = ANY_WRITING) -> PageWords:
    """Returns the words of an upright picture, in reading order, with boxes in 0..1 of it."""
    shrink = min(image.size) // AMPLE_SHORT_SIDE
    pixels = as_bgr(image.reduce(shrink) if shrink > 1 and image.mode in ("L", "RGB") else image)
    return read_lines(pixels, page_lines(pixels), writing)


def read_region(image: Image.Image, writing: Writing = ANY_WRITING) -> PageWords:
    """Reads like `read_picture`, but a crop that may be tight around a single word or digit."""
    margin = max(16, min(image.size) // 2)
    paper = tuple(int(level) for level in np.median(np.asarray(image).reshape(-1, 3), axis=0))
    pixels = as_bgr(ImageOps.expand(image, margin, paper))
    height, width = pixels.shape[:2]
    outline = np.array([[0, 0], [image.width, 0], image.size, [0, image.height]], np.float32) + margin
    found = read_lines(pixels, page_lines(pixels), writing)
    if not (found.words or found.unread or is_blank(pixels)):
        found = read_lines(pixels, [outline], writing)

    def on_crop(x: float, y: float) -> tuple[float, float]:
        return (x * width - margin) / image.width, (y * height - margin) / image.height

    return found.moved(lambda box: Box(*on_crop(*box[:2]), *on_crop(*box[2:])).clamped())


def as_bgr(image: Image.Image) -> np.ndarray:
    return cv2.cvtColor(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), cv2.COLOR_RGB2BGR)


def read_lines(pixels: np.ndarray, lines: list[np.ndarray], writing: Writing = ANY_WRITING) -> PageWords:
    """Reads lines that have been found already, each given by its corners."""
    height, width = pixels.shape[:2]
    mixed = read_mixed(pixels, lines, writing)
    words = []
    unread = []
    for part in mixed.parts:
        unread += [Box.around((outline / (width, height)).tolist()).clamped() for outline in part.unread]
        for text, outline, confidence in part.words:
            box = Box.around((outline / (width, height)).tolist()).clamped()
            if box.area > 0:
                words.append(Word(text, box, part.line, round(confidence, 4)))
    found = PageWords(1, tuple(words), width / height, source="ocr", unread=tuple(unread))
    return replace(found, recogniser=", ".join(map(str, mixed.recognisers)), notice=mixed.notice)
