"""Reading stretches of a script that the bundled model lacks, by RapidOCR's model or Tesseract."""

import unicodedata
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
import regex
from PIL import Image, ImageOps

from projects.ocr.lines import Character, LineReading, cut_out, read_line
from projects.ocr.models import rapid, tesseract
from projects.ocr.models.installed import InstalledRecogniser
from projects.ocr.models.scripts import Script
from projects.ocr.recogniser import PublishedRecogniser
from schema.words import Word

HEADROOM = 0.08
"""The detector's box cuts off marks above and below the letters, so it grows by this share at both."""
MARGIN = 12
_LEFT_TO_RIGHT = regex.compile(r"[\d\p{Latin}]+(?:[.,:/\u066b\u066c-][\d\p{Latin}]+)*|.")
_OLD_GREEK = regex.compile(r"(?=\p{L})\p{Block=Greek_Extended}")


def read_stretches(
    choice: InstalledRecogniser, script: Script, pixels: np.ndarray, outlines: list[np.ndarray]
) -> list[LineReading]:
    """Reads each outline. Words run from left to right, and a word's letters are in logical order."""
    outlines = [(corners + HEADROOM * (corners - corners[::-1])).astype(np.float32) for corners in outlines]
    if choice.engine == "Tesseract":
        blanks = [LineReading([], *cut_out(pixels, corners)[1:]) for corners in outlines]
        pictures = [_dark_on_light(each.strip) for each in blanks]
        found = tesseract.recognise_lines(pictures, choice.name, right_to_left=script.right_to_left)
        return [_with_words(blank, words) for blank, words in zip(blanks, found, strict=True)]
    model = _model(rapid.model_file(choice.name), choice.version)
    readings = [read_line(model, pixels, corners) for corners in outlines]
    return [in_logical_order(each) for each in readings] if script.right_to_left else readings


def corners_of(reading: LineReading) -> np.ndarray:
    """Returns a reading's corners on the page, clockwise from the top left."""
    height, length = reading.strip.shape[:2]
    corners = np.array([[[0, 0], [length, 0], [length, height], [0, height]]], np.float32)
    return cv2.perspectiveTransform(corners, reading.to_page)[0]


def in_logical_order(reading: LineReading) -> LineReading:
    """Reverses the letters of right-to-left words, which a network names from the left. Numbers and Latin stay."""
    characters: list[Character] = []
    for _, run in groupby(reading.characters, key=lambda character: character.text.isspace()):
        word = list(run)
        runs = _LEFT_TO_RIGHT.finditer("".join(character.text[0] for character in word))
        logical = [character for found in reversed(list(runs)) for character in word[found.start() : found.end()]]
        characters += [character._replace(x=place.x) for character, place in zip(logical, word, strict=True)]
    return reading._replace(characters=characters)


@lru_cache(maxsize=3)
def _model(path: Path, version: str) -> PublishedRecogniser:
    return PublishedRecogniser(path)


def _dark_on_light(strip: np.ndarray) -> Image.Image:
    grey = cv2.cvtColor(strip, cv2.COLOR_BGR2GRAY)
    if np.median(grey) < grey.mean():  # paper is the commoner, and ink draws the mean its way
        grey = 255 - grey
    return ImageOps.expand(Image.fromarray(grey), MARGIN, int(np.percentile(grey, 70)))


def with_modern_accents(text: str) -> str:
    """Tesseract takes Greek's one accent for any of the old ones, which left print in 1982."""

    def modern(letter: regex.Match[str]) -> str:
        return unicodedata.normalize("NFC", unicodedata.normalize("NFD", letter[0])[0] + "\u0301")[0]

    return _OLD_GREEK.sub(modern, text)


def _with_words(stretch: LineReading, words: list[Word]) -> LineReading:
    """Spreads the letters of Tesseract's words over its rough boxes, so that the ink can give better ones."""
    length = stretch.strip.shape[1]
    words = sorted(words, key=lambda word: word.box.centre[0])
    places: list[float] = []
    for word in words:
        left, right = (side * (length + 2 * MARGIN) - MARGIN for side in (word.box.left, word.box.right))
        places += np.linspace(left, right, 2 * len(word.text) + 1)[1::2].tolist()
    rising = iter(np.sort(places).clip(0, length - 1).tolist())
    characters: list[Character] = []
    for word in words:
        characters += [Character(letter, next(rising), word.confidence) for letter in with_modern_accents(word.text)]
        characters.append(characters[-1]._replace(text=" "))
    return stretch._replace(characters=characters)
