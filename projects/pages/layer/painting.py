"""Pictures of a page with all, some or none of its text."""

import math
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
from pymupdf import mupdf

from projects.pages.layer.contents import address
from schema.geometry import Box

_TEXT = ("fill_text", "stroke_text", "clip_text", "clip_stroke_text")
_ALL_ELSE = (
    *("fill_path", "stroke_path", "fill_shade", "fill_image", "fill_image_mask"),
    *("clip_path", "clip_stroke_path", "clip_image_mask", "pop_clip"),
    *("begin_mask", "end_mask", "begin_group", "end_group", "begin_tile", "end_tile"),
)
_FUNCTIONS = {"end_mask": "end_mask_tr", "begin_tile": "begin_tile_tid"}
_NO_LIGHT = mupdf.new_floats(1)
mupdf.floats_setitem(_NO_LIGHT, 0, 0.0)


class PageRegion(NamedTuple):
    """A part of a page, in points, at so many pixels a point."""

    drawing: Any
    part: Box
    scale: float

    @classmethod
    def of(cls, drawing: Any, part: Box, scale: float, most_pixels: float) -> "PageRegion":
        longest = max(part.width, part.height, 1e-3)
        return cls(drawing, part, min(scale, math.sqrt(most_pixels / max(part.area, 1e-3)), 30_000 / longest))

    def in_pixels(self, boxes: np.ndarray) -> np.ndarray:
        return (boxes - self.part[:2] * 2) * self.scale

    def in_points(self, boxes: np.ndarray) -> np.ndarray:
        return boxes / self.scale + self.part[:2] * 2

    def with_text(self) -> np.ndarray:
        return self._painted(lambda canvas: canvas, coloured=False)

    def without_text(self) -> np.ndarray:
        """Draws all but the text. Text that is a stencil for other paint stays."""
        return self._painted(_skipping_text, coloured=False)

    def with_only(self, strokes: Collection[int]) -> np.ndarray:
        """Draws in colour, with no text but these strokes."""
        return self._painted(lambda canvas: _SomeText(canvas, strokes), coloured=True)

    def alone(self, strokes: Collection[int]) -> np.ndarray:
        """Draws these strokes in black, with nothing to cover or clip them."""
        return self._painted(lambda canvas: _TextAlone(canvas, strokes), coloured=False)

    def _painted(self, through: Callable[[Any], Any], *, coloured: bool) -> np.ndarray:
        width, height = (max(1, math.ceil(side * self.scale)) for side in (self.part.width, self.part.height))
        colours = mupdf.fz_device_rgb() if coloured else mupdf.fz_device_gray()
        pixmap = mupdf.fz_new_pixmap(colours, width, height, mupdf.FzSeparations(), 0)
        mupdf.fz_clear_pixmap_with_value(pixmap, 255)
        canvas = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
        device = through(canvas)
        matrix = mupdf.FzMatrix(self.scale, 0, 0, self.scale, -self.part.left * self.scale, -self.part.top * self.scale)
        mupdf.fz_run_display_list(self.drawing, device, matrix, mupdf.FzRect(0, 0, width, height), mupdf.FzCookie())
        mupdf.fz_close_device(device)
        mupdf.fz_close_device(canvas)
        pixels = np.array(mupdf.fz_pixmap_samples_memoryview(pixmap), np.uint8)
        return pixels.reshape((height, width, 3) if coloured else (height, width))


def _skipping_text(canvas: Any) -> Any:
    canvas.m_internal.fill_text = canvas.m_internal.stroke_text = None
    return canvas


def _passed_on(kind: str) -> Callable[..., Any]:
    """Returns a device's method that hands one kind of drawing on to the canvas, but for unwanted text."""
    # Not the wrapper of the same name, which wants colours as Python numbers.
    paint = getattr(mupdf._mupdf, f"ll_fz_{_FUNCTIONS.get(kind, kind)}")

    def method(device: "_SomeText", _context: Any, *arguments: Any) -> Any:
        if kind in _TEXT and address(arguments[0]) not in device.strokes:
            arguments = (device.no_text.m_internal, *arguments[1:])  # a clip must still be opened
        return paint(device.canvas.m_internal, *arguments)

    return method


class _SomeText(mupdf.FzDevice2):
    def __init__(self, canvas: Any, strokes: Collection[int]) -> None:
        super().__init__()
        self.canvas = canvas
        self.strokes = strokes
        self.no_text = mupdf.FzText()
        for kind in _TEXT + _ALL_ELSE:
            getattr(self, f"use_virtual_{kind}")()


for _kind in _TEXT + _ALL_ELSE:
    setattr(_SomeText, _kind, _passed_on(_kind))


class _TextAlone(mupdf.FzDevice2):
    def __init__(self, canvas: Any, strokes: Collection[int]) -> None:
        super().__init__()
        self._canvas, self._strokes = canvas, strokes
        self._grey, self._rendering = mupdf.fz_device_gray(), mupdf.FzColorParams()
        self._black = (self._grey.m_internal, _NO_LIGHT, 1.0, self._rendering.internal())
        for kind in _TEXT:
            getattr(self, f"use_virtual_{kind}")()

    def fill_text(self, _context: Any, text: Any, to_page: Any, *_: Any) -> None:
        if address(text) in self._strokes:
            mupdf._mupdf.ll_fz_fill_text(self._canvas.m_internal, text, to_page, *self._black)

    def stroke_text(self, _context: Any, text: Any, pen: Any, to_page: Any, *_: Any) -> None:
        if address(text) in self._strokes:
            mupdf._mupdf.ll_fz_stroke_text(self._canvas.m_internal, text, pen, to_page, *self._black)

    clip_text = fill_text
    clip_stroke_text = stroke_text
