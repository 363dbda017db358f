"""Generated photos of till receipts, with every word's place: narrow, faint, dotted or blurred print."""

import io
import random
from typing import NamedTuple

import numpy as np
import pymupdf
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from schema.geometry import Box
from schema.words import Word

SIZE = 48
"""Of the type, before the photo is shrunk."""
COLUMNS = 34
FONTS = ("cour", "cobo", "helv", "hebo")
GOODS = ("Green tea", "NOODLE SOUP", "Rye bread", "ICED COFFEE", "Apple pie", "FRIED RICE", "Still water", "BAG")


class Look(NamedTuple):
    font: str = "helv"
    height: float = 24
    """Of the type, in the photo's pixels."""
    width: float = 1.0
    """Under 1, the print is narrow."""
    blur: float = 0.0
    """As a share of the type's height."""
    ink: int = 30
    paper: int = 230
    dotted: bool = False
    noise: float = 0.0
    spacing: float = 1.3


def photo(rows, look, seed=0):
    """The picture and its words. Each row is set in columns of one character; `-`, `|` or `'` alone is clutter."""
    rng = np.random.default_rng(seed)
    font = ImageFont.truetype(io.BytesIO(pymupdf.Font(look.font).buffer), SIZE)
    pitch, margin = font.getlength("0"), 3 * SIZE
    sheet = Image.new("L", (round(COLUMNS * pitch + 2 * margin), round(len(rows) * look.spacing * SIZE + 2 * margin)))
    draw, words = ImageDraw.Draw(sheet), []
    for number, row in enumerate(rows):
        top = margin + number * look.spacing * SIZE
        if row in ("-", "|", "'"):
            _clutter(draw, row, Box(margin, top, sheet.width - margin, top + SIZE), rng)
            continue
        column = right = 0
        for text in row.split(" "):
            if text:
                corner = max(margin + column * pitch, right + pitch / 2), top
                draw.text(corner, text, 255, font)
                left, upper, right, lower = draw.textbbox(corner, text, font)
                box = Box(left / sheet.width, upper / sheet.height, right / sheet.width, lower / sheet.height)
                words.append(Word(text, box, number))
            column += len(text) + 1
    return _photographed(sheet, look, rng), words


def _clutter(draw, kind, box, rng):
    if kind == "-":
        for left in np.arange(box.left, box.right, SIZE / 2):
            draw.line((left, box.centre[1], left + SIZE / 3, box.centre[1]), 255, 3)
    elif kind == "|":
        for left in np.arange(box.left + 3 * SIZE, box.right - 3 * SIZE, 14):
            draw.rectangle((left, box.top, left + rng.integers(2, 10), box.bottom), 255)
    else:
        for left in rng.uniform(box.left, box.right, 4):
            draw.ellipse((left, box.centre[1], left + rng.integers(3, 10), box.centre[1] + rng.integers(3, 14)), 255)


def _photographed(sheet, look, rng):
    if look.dotted:
        inked = np.array(sheet.filter(ImageFilter.MaxFilter(3)))
        inked[np.arange(sheet.height) % 5 < 2] = 0
        sheet = Image.fromarray(inked)
    scale = look.height / SIZE
    sheet = sheet.resize((round(sheet.width * scale * look.width), round(sheet.height * scale)), Image.Resampling.BOX)
    inked = np.asarray(sheet.filter(ImageFilter.GaussianBlur(look.blur * look.height))) / 255
    grey = look.paper - inked * (look.paper - look.ink) + rng.normal(0, look.noise, inked.shape)
    saved = io.BytesIO()
    Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(saved, "JPEG", quality=75)
    return Image.open(saved).convert("RGB")


def random_receipt(seed):
    rng = random.Random(seed)
    thousands, mark, count_first = rng.random() < 0.6, rng.choice(".,"), rng.random() < 0.5

    def row(start, amount):
        text = (f"{amount * 100:,}" if thousands else f"{amount / 20:.2f}").replace(",", ".").replace(".", mark)
        return start + text.rjust(COLUMNS - len(start))

    rows, total = ["CORNER SHOP".center(COLUMNS), "-"], 0
    for name in rng.sample(GOODS, rng.randint(2, 6)):
        count, price = rng.choice((1, 1, 1, 1, 2, 3, 4, 7)), rng.choice((1, 5, 10, 10)) * rng.randint(10, 99)
        rows.append(row(f"{count}    {name}" if count_first else f"{name:<19}{count}", count * price))
        total += count * price
    cash = (total // 1000 + 1) * 1000
    rows += ["-", row("TOTAL", total), row("CASH", cash), row("CHANGE", cash - total), "'", "|", "'"]
    paper = rng.randint(130, 250)
    look = Look(
        font=rng.choice(FONTS),
        height=rng.uniform(16, 44),
        width=rng.uniform(0.5, 1.1),
        blur=rng.uniform(0.01, 0.05),
        ink=round(paper * rng.uniform(0.1, 0.8)),
        paper=paper,
        dotted=rng.random() < 0.3,
        noise=rng.uniform(1, 5),
        spacing=rng.uniform(1.05, 1.5),
    )
    return photo(rows, look, seed)
