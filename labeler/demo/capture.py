"""Turns a clean page into a scan or a photo. One mapping moves both the pixels and the boxes."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from labeler.demo.sheet import Point

UNIT_SQUARE = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))
TABLES = (("#5b3a21", "#a87a4c"), ("#2f3438", "#5d666d"), ("#7d5f3f", "#c4a276"))
"""The darkest and lightest colour of what a photographed receipt lies on."""


class Perspective:
    """The projective mapping that takes four points to four others."""

    def __init__(self, sources: Sequence[Point], targets: Sequence[Point]) -> None:
        rows = []
        for (x, y), (u, v) in zip(sources, targets, strict=True):
            rows += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
        # Rounded, so that the last digits of one machine's arithmetic move no pixel.
        self.coefficients = [round(float(c), 12) for c in np.linalg.solve(np.array(rows), np.ravel(targets))]

    def __call__(self, point: Point) -> Point:
        a, b, c, d, e, f, g, h = self.coefficients
        x, y = point
        depth = g * x + h * y + 1
        return (a * x + b * y + c) / depth, (d * x + e * y + f) / depth


class Capture(NamedTuple):
    picture: Image.Image
    move: Perspective
    """From 0..1 of the clean page to 0..1 of the picture."""


def scan(page: Image.Image, angle: float, random: Random) -> Capture:
    """Makes a grey flatbed scan of paper that lies `angle` degrees askew."""
    corners = _turned(page.size, angle)
    reach = [max(abs(corner[axis]) for corner in corners) + 8 for axis in (0, 1)]
    size = (round(2 * reach[0]), round(2 * reach[1]))
    corners = [(x + reach[0], y + reach[1]) for x, y in corners]
    paper = page.convert("L").point(lambda shade: 22 + shade * 226 // 255)
    picture = _lay(paper, corners, size, 214).filter(ImageFilter.GaussianBlur(0.55))
    dust = ImageDraw.Draw(picture)
    for _ in range(30):
        dust.circle((random.randrange(size[0]), random.randrange(size[1])), random.uniform(0.4, 1.2), fill=150)
    return Capture(_grainy(picture, random), _moving(corners, size))


def photo(page: Image.Image, angle: float, random: Random, shown: float = 1) -> Capture:
    """Makes a photo of the paper on a table, at a slant in uneven light.

    The frame ends `shown` of the way down the paper.
    """
    page = page.crop((0, 0, page.width, round(page.height * shown)))
    size = (round(page.width * 1.55), round(page.height * 1.2))
    lean = random.uniform(0.1, 0.17) / page.height
    corners = [
        (size[0] / 2 + x / (1 - lean * y), size[1] / 2 + y / (1 - lean * y)) for x, y in _turned(page.size, angle)
    ]
    if shown < 1:
        corners[2:] = [(x, size[1]) for x, _ in corners[2:]]
    picture = ImageOps.colorize(_clouds((70, 4), size, random), *random.choice(TABLES))
    outline = _lay(Image.new("L", page.size, 255), corners, size, 0, Image.Resampling.NEAREST)
    shadow = outline.reduce(8).filter(ImageFilter.GaussianBlur(1.5)).point(lambda shade: shade * 2 // 3)
    picture.paste("black", (7, 10), shadow.resize(size, Image.Resampling.BILINEAR))
    creases = ImageOps.colorize(_clouds((2, 9), page.size, random), "#e9e4d8", "#fffdf6")
    paper = ImageChops.multiply(page.point(lambda shade: 40 + shade * 215 // 255), creases)
    picture.paste(_lay(paper, corners, size, "#b9b2a4"), mask=outline.filter(ImageFilter.BoxBlur(1)))
    light = ImageOps.colorize(_clouds((3, 3), size, random), "#c4c2c8", "#fffdf8")
    picture = ImageChops.multiply(picture, light).filter(ImageFilter.GaussianBlur(0.7))
    return Capture(_grainy(picture, random), _moving(corners, size, shown))


def smudge(page: Image.Image, corners: Sequence[Point], random: Random) -> None:
    """Wipes out what is printed there, leaving a blot."""
    (left, top), _, (right, bottom), _ = ((round(x * page.width), round(y * page.height)) for x, y in corners)
    height = bottom - top
    blot = Image.new("L", page.size)
    draw = ImageDraw.Draw(blot)
    for x in range(left, right, height // 3):
        centre = (x, (top + bottom) / 2 + random.uniform(-0.15, 0.15) * height)
        draw.circle(centre, height * random.uniform(0.45, 0.75), fill=random.randrange(130, 220))
    page.paste("white", (left, top, right, bottom))
    page.paste("#303030", mask=blot.filter(ImageFilter.GaussianBlur(height / 6)))


def _turned(size: tuple[int, int], angle: float) -> list[Point]:
    """Returns the corners of a page turned clockwise about its centre, measured from there."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    upright = (((x - 0.5) * size[0], (y - 0.5) * size[1]) for x, y in UNIT_SQUARE)
    return [(round(x * cos - y * sin, 2), round(x * sin + y * cos, 2)) for x, y in upright]


def _lay(
    paper: Image.Image,
    corners: Sequence[Point],
    size: tuple[int, int],
    around: int | str,
    resample: Image.Resampling = Image.Resampling.BILINEAR,
) -> Image.Image:
    back = Perspective(corners, [(x * paper.width, y * paper.height) for x, y in UNIT_SQUARE])
    return paper.transform(size, Image.Transform.PERSPECTIVE, back.coefficients, resample, fillcolor=around)


def _moving(corners: Sequence[Point], size: tuple[int, int], shown: float = 1) -> Perspective:
    return Perspective([(x, y * shown) for x, y in UNIT_SQUARE], [(x / size[0], y / size[1]) for x, y in corners])


def _clouds(cells: tuple[int, int], size: tuple[int, int], random: Random) -> Image.Image:
    """Makes smooth random shades, with about this many patches across and down."""
    return Image.frombytes("L", cells, random.randbytes(cells[0] * cells[1])).resize(size, Image.Resampling.BICUBIC)


def _grainy(picture: Image.Image, random: Random) -> Image.Image:
    grain = Image.frombytes("L", picture.size, random.randbytes(picture.width * picture.height))
    return ImageChops.subtract(picture, grain.point(lambda shade: shade // 32).convert(picture.mode))
