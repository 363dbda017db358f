"""Pictures of pages. Images may be rendered in any thread, PDFs only in a worker."""

import math
from typing import NamedTuple

from PIL import Image

from projects.limits import MAX_PAGE_PIXELS, check_pixels
from projects.pages import images
from projects.pages.source import Source
from schema.errors import Refusal
from schema.geometry import WHOLE_PAGE, Box

POINTS_PER_INCH = 72


class Pixels(NamedTuple):
    width: int
    height: int
    data: bytes
    """RGB888, with no padding between rows."""


def render(source: Source, page: int, size: tuple[int, int], clip: Box = WHOLE_PAGE) -> Pixels:
    """Draws that part of the page as a viewer shows it, at exactly that size. `Page.turn` is not applied."""
    return Pixels(*size, clip_image(source, page, size, clip).tobytes())


def clip_image(source: Source, page: int, size: tuple[int, int], clip: Box = WHOLE_PAGE) -> Image.Image:
    """Draws what `render` does, as an RGB image. What lies outside the page is white."""
    shape = source.page(page)
    source.require_file()
    if min(size) < 1 or clip.width <= 0 or clip.height <= 0:
        raise Refusal("That part of the page is empty. Choose a larger one.")
    check_pixels(*size)
    if not (WHOLE_PAGE.contains(*clip[:2]) and WHOLE_PAGE.contains(*clip[2:])):
        return _overhanging(source, page, size, clip)
    if source.is_pdf:
        from projects.pages import pdf

        return pdf.draw(source, page, size, clip)
    spare = min(shape.width * clip.width / size[0], shape.height * clip.height / size[1])
    image = images.shared_page(source.path, page, round(shape.width), 2 ** int(math.log2(max(1, spare))))
    box = (clip.left * image.width, clip.top * image.height, clip.right * image.width, clip.bottom * image.height)
    return image.resize(size, Image.Resampling.BICUBIC, box).convert("RGB")


def _overhanging(source: Source, page: int, size: tuple[int, int], clip: Box) -> Image.Image:
    paper = Image.new("RGB", size, "white")
    inside = clip.clamped()
    left, right = (round((x - clip.left) / clip.width * size[0]) for x in (inside.left, inside.right))
    top, bottom = (round((y - clip.top) / clip.height * size[1]) for y in (inside.top, inside.bottom))
    if right > left and bottom > top:
        paper.paste(clip_image(source, page, (right - left, bottom - top), inside), (left, top))
    return paper


def page_image(source: Source, page: int, dpi: int = 150, *, upright: bool = True) -> Image.Image:
    """Draws a whole page in RGB: a PDF's at `dpi`, an image's at its own size. `upright` applies `Page.turn`."""
    shape = source.page(page)
    source.require_file()
    if source.is_pdf:
        scale = min(dpi / POINTS_PER_INCH, math.sqrt(MAX_PAGE_PIXELS / 2 / (shape.width * shape.height)))
        image = clip_image(source, page, (max(1, round(shape.width * scale)), max(1, round(shape.height * scale))))
    else:
        image = images.load_page(source.path, page).convert("RGB")
    return turned(image, shape.turn) if upright else image


def turned(image: Image.Image, degrees: int) -> Image.Image:
    """Turns an image clockwise by a multiple of 90 degrees."""
    return image.rotate(-degrees, expand=True) if degrees % 360 else image
