"""Generated receipts in many scripts, whose words come from Babel's names of countries, languages and months."""

import io
import random
import subprocess
from functools import cache
from typing import NamedTuple

import babel
import pymupdf
import pytest
import regex
from PIL import Image, ImageDraw, ImageFilter, ImageFont, features

_EUROPEAN = ("Noto Sans", "Noto Serif", "DejaVu Sans Mono", "Liberation Serif", "Liberation Sans")
_EAST_ASIAN = "PyMuPDF's own"
FONTS = {
    "ru": _EUROPEAN,
    "el": _EUROPEAN,
    "vi": ("Noto Sans", "Noto Serif", "DejaVu Sans", "DejaVu Serif"),
    "ar": ("Noto Sans Arabic", "Noto Naskh Arabic", "DejaVu Sans"),
    "he": ("Noto Sans Hebrew", "Noto Serif Hebrew", "DejaVu Sans"),
    "th": ("Noto Sans Thai", "Noto Serif Thai", "Noto Looped Thai"),
    "hi": ("Noto Sans Devanagari", "Noto Serif Devanagari"),
    "ko": (_EAST_ASIAN,),
    "ja": (_EAST_ASIAN,),
    "zh": (_EAST_ASIAN,),
    "de": _EUROPEAN,
    "pl": _EUROPEAN,
    "tr": _EUROPEAN,
    "ta": ("Noto Sans Tamil",),
    "dv": ("Noto Sans Thaana",),
    "zgh": ("Noto Sans Tifinagh",),
}


class Printed(NamedTuple):
    image: Image.Image
    words: list[str]
    """Of the language."""
    codes: list[str]
    """Amounts, dates and Latin codes."""


@cache
def font_file(family):
    """The font's bytes, or None if it isn't installed."""
    if family == _EAST_ASIAN:
        return pymupdf.Font("cjk").buffer
    try:
        said = subprocess.run(["fc-match", "-f", "%{family}\n%{file}", family], capture_output=True, text=True).stdout
    except FileNotFoundError:
        return None
    names, _, path = said.partition("\n")
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read() if family in names else None


@cache
def vocabulary(language):
    locale = babel.Locale.parse(language)
    names = [*locale.territories.values(), *locale.languages.values(), *locale.currencies.values()]
    names += locale.months["format"]["wide"].values()
    words = {word for name in names for word in name.split() if regex.fullmatch(r"[\p{L}\p{M}]{2,12}", word)}
    if language == "vi":  # most of its names are foreign ones, spelt in plain Latin
        return sorted(word for word in words if not word.isascii())
    return sorted(word for word in words if language in ("de", "pl", "tr") or not regex.search("[A-Za-z]", word))


def drawn(rows, family, size=28, *, right_to_left=False):
    """A row is a list of pieces. An ASCII piece is set in a Latin font, and None leaves room up to the far margin."""
    own, latin = (ImageFont.truetype(io.BytesIO(font_file(name)), size) for name in (family, "DejaVu Sans"))
    latin = own if family in _EUROPEAN else latin
    width = 38 * size
    image = Image.new("RGB", (width, round((len(rows) + 1) * size * 1.9)), "white")
    pen = ImageDraw.Draw(image)
    for number, row in enumerate(rows):
        x = size
        for piece in row:
            if piece is None:
                x = max(x + size, 26 * size)
                continue
            font = latin if piece.isascii() else own
            place = (width - x if right_to_left else x, (number + 1.2) * size * 1.9)
            pen.text(place, piece, "black", font, "rs" if right_to_left else "ls")
            x += font.getlength(piece) + 0.4 * size
    return image


def receipt(language, seed, rows=12):
    """Every other one is blurred and saved as a poor JPEG."""
    chance = random.Random(f"{language}{seed}")
    lines, words, codes = [], [], []
    for number in range(rows):
        own = chance.sample(vocabulary(language), chance.randint(1, 3))
        own = [word.upper() for word in own] if chance.random() < 0.2 and language != "el" else own
        code = _code(chance, number)
        lines.append([*own, *([None] if chance.random() < 0.5 else []), code])
        words += own
        codes.append(code)
    families = [family for family in FONTS[language] if font_file(family)]
    size = chance.choice([18, 22, 28, 36])
    image = drawn(lines, families[seed % len(families)], size, right_to_left=language in ("ar", "he"))
    if seed % 2:
        poor = io.BytesIO()
        image.filter(ImageFilter.GaussianBlur(size / 36)).save(poor, "JPEG", quality=50)
        image = Image.open(poor).convert("RGB")
    return Printed(image, words, codes)


def _code(chance, row):
    if row % 6 == 0:
        return f"{chance.randint(1, 28):02}.{chance.randint(1, 12):02}.{chance.randint(2019, 2026)}"
    if row % 6 == 1:
        return chance.choice([f"INV-{chance.randint(1000, 99999)}", "VISA", "USD", "info@example.com", "Samsung"])
    return f"{chance.randint(1, 2500)}{chance.choice('.,')}{chance.randint(0, 99):02}"


def drawn_or_skip(rows, language, size=28):
    if not (family := next(filter(font_file, FONTS[language]), None)) or not font_file("DejaVu Sans"):
        pytest.skip(f"DejaVu Sans or {FONTS[language][0]} is not installed")
    if not features.check("raqm"):
        pytest.skip("Pillow can't shape text without FriBiDi")
    return drawn(rows, family, size, right_to_left=language in ("ar", "he"))
