"""Paper to print on, which remembers where each value went."""

from typing import Any, Literal, NamedTuple

from labeler.demo.catalogue import Colour

Point = tuple[float, float]
Key = str | tuple[int, str]
"""A field's name, or an item's row and column."""

A4 = (595, 842)
BLACK = (0.08, 0.08, 0.08)
_INK_ZOOM = 3
_MARGIN = 0.7
"""Points between a value's ink and its box."""


class DemoValue(NamedTuple):
    """A piece of printed text that is, or is evidence for, a true value."""

    key: Key
    text: str
    value: str
    inferred: bool = False
    continues: bool = False
    """It belongs with the piece before, rather than printing the value again."""


class DrawnValue(NamedTuple):
    value: DemoValue
    page: int
    corners: tuple[Point, ...]
    """Clockwise from the top left, in 0..1 of the page."""


class DemoPaper:
    """Positions are in points, and `y` is a baseline. Fonts are PyMuPDF's built-in ones."""

    def __init__(self) -> None:
        import pymupdf

        self._pymupdf: Any = pymupdf
        self.pdf = self._pymupdf.open()
        self._fonts: dict[str, Any] = {}
        self._written: list[tuple[DemoValue, int, tuple[float, float, float, float]]] = []

    def new_page(self, width: float, height: float) -> None:
        self._page = self.pdf.new_page(width=width, height=height)

    def tear_off(self, y: float) -> None:
        """Ends a till roll here."""
        width, height = self._page.rect.br
        self._page.set_mediabox((0, height - round(y), width, height))

    def has(self, key: Key) -> bool:
        return any(value.key == key for value, _, _ in self._written)

    def width(self, text: str, font: str, size: float) -> float:
        if font not in self._fonts:
            self._fonts[font] = self._pymupdf.Font(font)
        return self._fonts[font].text_length(text, size)

    def write(
        self,
        x: float,
        y: float,
        *parts: str | DemoValue,
        font: str = "helv",
        size: float = 10,
        align: Literal["left", "centre", "right"] = "left",
        colour: Colour = BLACK,
    ) -> None:
        texts = [part if isinstance(part, str) else part.text for part in parts]
        x -= self.width("".join(texts), font, size) * {"left": 0, "centre": 0.5, "right": 1}[align]
        writer = self._pymupdf.TextWriter(self._page.rect)
        writer.append((x, y), "".join(texts), font=self._fonts[font], fontsize=size)
        writer.write_text(self._page, color=colour)
        for part, text in zip(parts, texts, strict=True):
            end = x + self.width(text, font, size)
            if isinstance(part, DemoValue):
                self._written.append((part, len(self.pdf), (x, y - size, end, y + 0.25 * size)))
            x = end

    def rule(self, left: float, right: float, y: float, colour: Colour = BLACK, *, dashed: bool = False) -> None:
        self._page.draw_line((left, y), (right, y), color=colour, width=0.6, dashes="[3 2] 0" if dashed else None)

    def fill(self, left: float, top: float, right: float, bottom: float, colour: Colour) -> None:
        self._page.draw_rect((left, top, right, bottom), color=None, fill=colour)

    def shape(self, points: list[Point], colour: Colour) -> None:
        self._page.draw_polyline(points, color=None, fill=colour, closePath=True)

    def picture(self, page: int, zoom: float) -> Any:
        from PIL import Image

        pixels = self.pdf[page - 1].get_pixmap(matrix=self._pymupdf.Matrix(zoom, zoom))
        return Image.frombytes("RGB", (pixels.width, pixels.height), pixels.samples)

    def marks(self) -> list[DrawnValue]:
        """Returns every value written, with its box drawn in to the ink."""
        pictures = [self.picture(page + 1, _INK_ZOOM).convert("L") for page in range(len(self.pdf))]
        return [DrawnValue(value, page, _inked(pictures[page - 1], room)) for value, page, room in self._written]


def _inked(picture: Any, room: tuple[float, ...]) -> tuple[Point, ...]:
    x, y, *far = (round(edge * _INK_ZOOM) for edge in room)
    crop = picture.crop((x, y, *far))
    paper = crop.getpixel((0, 0))
    left, top, right, bottom = crop.point(lambda shade: 255 * (abs(shade - paper) > 60)).getbbox()
    pad = _MARGIN * _INK_ZOOM
    left, right = (x + left - pad) / picture.width, (x + right + pad) / picture.width
    top, bottom = (y + top - pad) / picture.height, (y + bottom + pad) / picture.height
    return (left, top), (right, top), (right, bottom), (left, bottom)
