"""What a page draws: its spans of text, and where its pictures lie. Positions are in points, as a viewer shows them."""

import ctypes
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from pymupdf import mupdf

Matrix = tuple[float, float, float, float, float, float]

ITEM = np.dtype([("x", "f4"), ("y", "f4"), ("adv", "f4"), ("gid", "i4"), ("ucs", "i4"), ("cid", "i4")])
"""MuPDF's `fz_text_item`: a glyph's position, advance and number, and the character that it stands for."""


class GlyphSpan(NamedTuple):
    """Glyphs of one font and size."""

    items: bytes
    font: int
    """Into `Contents.fonts`."""
    shape: tuple[float, float, float, float]
    """Scales and turns a glyph."""
    to_page: Matrix
    vertical: bool
    stroke: int
    """Tells the drawing operation from every other on the page."""
    invisible: bool


class Contents(NamedTuple):
    spans: list[GlyphSpan]
    fonts: list[Any]
    pictures: list[tuple[float, float, float, float]]
    replacements: list[tuple[int, int, str]]
    """From a first span up to a last, the text that the file says they stand for (`/ActualText`)."""


def read_contents(drawing: Any) -> Contents:
    recorder = _Recorder()
    mupdf.fz_run_display_list(
        drawing, recorder, mupdf.FzMatrix(), mupdf.FzRect(mupdf.fz_infinite_rect), mupdf.FzCookie()
    )
    mupdf.fz_close_device(recorder)
    return recorder.contents


def address(pointer: Any) -> int:
    return int(pointer.this)


class _Recorder(mupdf.FzDevice2):
    def __init__(self) -> None:
        super().__init__()
        self.contents = Contents([], [], [], [])
        self._fonts: dict[int, int] = {}
        self._strokes: set[int] = set()
        self._replacing: list[tuple[int, str]] = []
        for kind in ("fill_text", "stroke_text", "clip_text", "clip_stroke_text", "ignore_text"):
            getattr(self, f"use_virtual_{kind}")()
        for kind in ("fill_image", "fill_image_mask", "clip_image_mask", "begin_metatext", "end_metatext"):
            getattr(self, f"use_virtual_{kind}")()

    def fill_text(self, _context: Any, text: Any, to_page: Any, *_: Any) -> None:
        self._record(text, to_page)

    def stroke_text(self, _context: Any, text: Any, _pen: Any, to_page: Any, *_: Any) -> None:
        self._record(text, to_page)

    def ignore_text(self, _context: Any, text: Any, to_page: Any) -> None:
        self._record(text, to_page, invisible=True)

    def fill_image(self, _context: Any, _image: Any, to_page: Any, *_: Any) -> None:
        box = mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, to_page)
        self.contents.pictures.append((box.x0, box.y0, box.x1, box.y1))

    clip_text = fill_text
    clip_stroke_text = stroke_text
    fill_image_mask = clip_image_mask = fill_image

    def begin_metatext(self, _context: Any, kind: int, text: str | None) -> None:
        replacement = text if text and kind == mupdf.FZ_METATEXT_ACTUALTEXT else ""
        self._replacing.append((len(self.contents.spans), replacement))

    def end_metatext(self, _context: Any) -> None:
        first, text = self._replacing.pop() if self._replacing else (0, "")
        if text and first < len(self.contents.spans):
            self.contents.replacements.append((first, len(self.contents.spans), text))

    def _record(self, text: Any, ctm: Any, invisible: bool = False) -> None:
        stroke = address(text)
        if stroke in self._strokes:  # filled, and now outlined
            return
        self._strokes.add(stroke)
        to_page = (ctm.a, ctm.b, ctm.c, ctm.d, ctm.e, ctm.f)
        read_items = _copied_items if _items_can_be_copied() else _listed_items
        span = text.head
        while span:
            if span.len:
                trm = span.trm
                shape = (trm.a, trm.b, trm.c, trm.d)
                font = self._font_number(span.font)
                self.contents.spans.append(
                    GlyphSpan(read_items(span), font, shape, to_page, span.wmode, stroke, invisible)
                )
            span = span.next

    def _font_number(self, font: Any) -> int:
        key = address(font)
        if key not in self._fonts:
            self._fonts[key] = len(self.contents.fonts)
            self.contents.fonts.append(mupdf.FzFont(mupdf.ll_fz_keep_font(font)))
        return self._fonts[key]


def _copied_items(span: Any) -> bytes:
    return ctypes.string_at(address(span.items), span.len * ITEM.itemsize)


def _listed_items(span: Any) -> bytes:
    items = map(mupdf.FzTextSpan(span).items, range(span.len))
    return np.array([(item.x, item.y, item.adv, item.gid, item.ucs, item.cid) for item in items], ITEM).tobytes()


@cache
def _items_can_be_copied() -> bool:
    """Whether MuPDF lays its items out as `ITEM` says. Copying them is many times faster than listing them."""
    text, font = mupdf.FzText(), mupdf.fz_new_base14_font("Helvetica")
    for number in (1, 2):
        mupdf.fz_show_glyph(text, font, mupdf.FzMatrix(1, 0, 0, 1, number, 7), 40 + number, 70 + number, 0, 0, 0, 0)
    span = text.m_internal.head
    return _copied_items(span) == _listed_items(span)
