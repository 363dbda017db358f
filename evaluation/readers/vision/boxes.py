"""The ways in which models write a box."""

import math
import re
from typing import Any, NamedTuple

from evaluation.readers.vision.options import Convention
from schema.geometry import Box

SCALE = 1000
PATCH = 28
LEAST_PIXELS, MOST_PIXELS = 8 * PATCH**2, 1280 * PATCH**2
"""A Qwen2.5 server resizes an image that is outside its limits. These are inside the usual servers' defaults."""
_SLACK = 0.05
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class BoxNotation(NamedTuple):
    key: str
    wording: str
    is_text: bool = False


STYLES: dict[Convention, BoxNotation] = {
    "gemini": BoxNotation("box_2d", "[ymin, xmin, ymax, xmax], each scaled to 0-1000"),
    "qwen3": BoxNotation("bbox_2d", "[x1, y1, x2, y2], each scaled to 0-1000"),
    "qwen2.5": BoxNotation("bbox_2d", "[x1, y1, x2, y2], in pixels of the image"),
    "qwen2": BoxNotation("box", 'the text "(x1,y1),(x2,y2)", each scaled to 0-1000', is_text=True),
}


def box_of(given: Any, convention: Convention, size: tuple[int, int]) -> Box | None:
    """Reads a model's box into 0..1 of the image that was sent. None if it is no box, or lies off the image."""
    numbers = [float(number) for number in _NUMBER.findall(str(given))]
    if len(numbers) != 4:
        return None
    if convention == "gemini":
        top, left, bottom, right = numbers
    else:
        left, top, right, bottom = numbers
    width, height = size if convention == "qwen2.5" else (SCALE, SCALE)
    box = Box(left / width, top / height, right / width, bottom / height)
    if not all(-_SLACK <= edge <= 1 + _SLACK for edge in box) or max(numbers) <= 1:
        return None
    box = box.clamped()
    return box if box.width > 0 and box.height > 0 else None


def sent_size(size: tuple[int, int], longest_side: int, convention: Convention) -> tuple[int, int]:
    """Returns the size at which to send a page.

    Qwen2.5 answers in pixels of the image as its server resized it, so it gets one that needs no resizing.
    """
    scale = min(1.0, longest_side / max(size))
    if convention != "qwen2.5":
        return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
    scale = min(scale, math.sqrt(MOST_PIXELS / (size[0] * size[1])))
    across, down = (max(1, int(side * scale / PATCH)) for side in size)
    grow = math.ceil(math.sqrt(LEAST_PIXELS / (across * down * PATCH**2)))
    return across * grow * PATCH, down * grow * PATCH
