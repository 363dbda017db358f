"""The share of right words in each script, and what noticing scripts does to ordinary pages.

python -m tests.benchmarks.scripts generated [LANGUAGE...]
python -m tests.benchmarks.scripts hebrew
python -m tests.benchmarks.scripts ordinary
"""

import os
import time
import unicodedata
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
import numpy as np
import pymupdf
import regex
from PIL import Image, ImageOps

from projects.ocr.finding import page_lines
from projects.ocr.lines import read_line, words_of
from projects.ocr.models.scripts import writing_of
from projects.ocr.reading import AMPLE_SHORT_SIDE, read_lines
from projects.ocr.recogniser import recogniser
from projects.pages.ocr_words import DEFAULT_DPI, warm_up
from tests.projects.ocr.script_pages import receipt

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
LANGUAGES = ("ru", "el", "vi", "ar", "he", "th", "hi", "ko", "ta", "de", "pl", "tr", "zh", "ja")
ORDINARY = ("sroie/img/*", "cord/image/*", "scans/*.pdf", "funsd/*/images/*", "deepform/*.pdf")
HEBREW = ("nESapyAA.pdf", "qoSTXgNE.pdf")
WAYS = ("bundled model alone", "no packs", "no packs, locale", "packs", "packs, locale")


@click.group()
def main():
    warm_up()


def _pixels(image):
    image = image.convert("RGB").reduce(max(1, min(image.size) // AMPLE_SHORT_SIDE))
    return np.ascontiguousarray(np.asarray(image)[:, :, ::-1])


def _by_bundled_model(pixels, lines):
    return [text for corners in lines for text, _, _ in words_of(read_line(recogniser(), pixels, corners))]


def _read(way, pixels, lines, language):
    """The words, and whether a notice names what to install."""
    if way == WAYS[0]:
        return _by_bundled_model(pixels, lines), False
    with TemporaryDirectory() as empty:
        surroundings = {"TESSDATA_PREFIX": empty} if way.startswith("no packs") else {}
        with patch.dict(os.environ, surroundings):
            found = read_lines(pixels, lines, writing_of(language if way.endswith("locale") else None))
    return [word.text for word in found.words], "install" in found.notice


def _bag(words):
    """Punctuation at a word's ends doesn't count, and nor does how a letter is composed."""
    bare = (regex.sub(r"^\W+|\W+$", "", unicodedata.normalize("NFKC", word)) for word in words)
    return Counter(filter(None, bare))


def _report(name, language, pages, ways, show):
    """`pages` holds each one's picture, words and codes."""
    counts = {way: Counter() for way in ways}
    for image, words, codes in pages:
        lines = page_lines(pixels := _pixels(image))
        words, codes = _bag(words), _bag(codes)
        for way, count in counts.items():
            texts, has_notice = _read(way, pixels, lines, language)
            if language in ("ja", "zh"):  # written without spaces, so a word is right wherever it stands
                known = "|".join(map(regex.escape, sorted(words + codes, key=len, reverse=True)))
                texts = regex.findall(rf"{known}|\S", "".join(texts))
            read = _bag(texts)
            false = read - words - codes
            count.update(pages=1, words=words.total(), codes=codes.total(), offered=read.total(), notices=has_notice)
            count.update(right=(read & words).total(), right_codes=(read & codes).total(), false=false.total())
            if show:
                print("   ", way, "| missed:", *(words + codes - read), "| false:", *false)
    for way, count in counts.items():
        print(
            f"{name:<10}{way:<21}words {count['right'] / count['words']:4.0%} of {count['words']}, "
            f"codes {count['right_codes'] / count['codes']:4.0%} of {count['codes']}, "
            f"false {count['false']:3} of {count['offered']:3} offered, notices {count['notices']}/{count['pages']}",
            flush=True,
        )


_ways = click.option("--way", "ways", type=click.Choice(WAYS), multiple=True, default=WAYS)
_show = click.option("--show", is_flag=True, help="Print the words that were missed, and the false ones.")


@main.command()
@click.argument("languages", nargs=-1)
@click.option("--pages", default=10)
@_ways
@_show
def generated(languages, pages, ways, show):
    """Generated receipts, half of them blurred."""
    for language in languages or LANGUAGES:
        _report(language, language, [receipt(language, seed) for seed in range(pages)], ways, show)


@main.command()
@_ways
@_show
def hebrew(ways, show):
    """Pictures of DocuBench's two digital Hebrew documents, against their own text layers."""
    pages = []
    for name in HEBREW:
        for page in pymupdf.open(DATA / "docubench" / "documents" / name):
            text = page.get_text()
            words = regex.findall(r'\p{Hebrew}+(?:["/.]\p{Hebrew}+)*', text)
            codes = regex.findall(r"[A-Za-z\d][A-Za-z\d.,/@-]*", text)
            pages.append((page.get_pixmap(dpi=DEFAULT_DPI).pil_image(), words, codes))
    _report("Hebrew", "he", pages, ways, show)


@main.command()
@click.option("--every", default=1, help="Take only every so-manieth file.")
def ordinary(every):
    """Real receipts and forms, read with and without looking for other scripts. Names each page that differs."""
    for pattern in ORDINARY:
        paths, seconds = sorted(DATA.glob(pattern))[::every], Counter()
        for path in paths:
            if path.suffix == ".pdf":
                pixels = _pixels(pymupdf.open(path)[0].get_pixmap(dpi=DEFAULT_DPI).pil_image())
            else:
                pixels = _pixels(ImageOps.exif_transpose(Image.open(path)))
            lines = _timed(seconds, "finding", page_lines, pixels)
            plain = _timed(seconds, "plain", _by_bundled_model, pixels, lines)
            found = _timed(seconds, "looking", read_lines, pixels, lines)
            if (lost := Counter(plain) - Counter(word.text for word in found.words)) or found.notice:
                print(f"  {path.name}: {found.recogniser} | {found.notice} | no longer offered:", *lost)
        plain, looking = ((seconds["finding"] + seconds[way]) / len(paths) for way in ("plain", "looking"))
        print(f"{pattern}: {len(paths)} pages, {plain:.3f} and {looking:.3f} CPU seconds a page", flush=True)


def _timed(seconds, name, work, *arguments):
    before = time.process_time() + sum(os.times()[2:4])
    result = work(*arguments)
    seconds[name] += time.process_time() + sum(os.times()[2:4]) - before
    return result


if __name__ == "__main__":
    main()
