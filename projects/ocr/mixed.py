"""Giving each stretch of a page's lines to the recogniser that reads it, or to none."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import regex

from projects.ocr.lines import LineReading, read_line, words_of
from projects.ocr.models import notices, tesseract
from projects.ocr.models.installed import Installed, InstalledRecogniser
from projects.ocr.models.scripts import Script, Writing, scripts
from projects.ocr.other_scripts import corners_of, read_stretches
from projects.ocr.recogniser import recogniser
from projects.ocr.spotter import IDEOGRAPHS, LATIN, OWN
from projects.ocr.spotting import SpottedLine, look_at, word_by_word
from projects.ocr.stretches import ScriptStretch, page_scripts, stretches
from schema.errors import Refusal

LEGIBLE = 0.5
"""The confidence that it takes for another recogniser's words."""
BELIEVABLE = 0.75
"""What it takes for the bundled model's words, where they may be its guess at another script."""
SURE = 0.85
"""What it takes for a number that was cut from such letters, or is among them."""
_IDEOGRAPH = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")

FoundWord = tuple[str, np.ndarray, float]
"""A word's text, four corners on the page, and confidence."""


@dataclass
class LineStretch:
    """A line, or a stretch of it in one script."""

    line: int
    script: str
    reading: LineReading
    words: list[FoundWord] = field(default_factory=list)
    unread: list[np.ndarray] = field(default_factory=list)


class Mixed(NamedTuple):
    parts: list[LineStretch]
    """Line by line, from left to right."""
    recognisers: list[InstalledRecogniser]
    notice: str


def read_mixed(pixels: np.ndarray, outlines: list[np.ndarray], writing: Writing) -> Mixed:
    """Reads each line with the bundled model, and what is in another script with that script's recogniser."""
    lines = look_at(pixels, outlines)
    present = page_scripts(lines, writing.script)
    if set(present) <= set(OWN):
        return Mixed([_as_bundled_read_it(number, line) for number, line in enumerate(lines)], [], "")
    parts = [part for number, line in enumerate(lines) for part in _parts(pixels, number, line, present)]
    return _read_other_scripts(pixels, parts, [scripts()[name] for name in present if name in scripts()], writing)


def _read_other_scripts(pixels: np.ndarray, parts: list[LineStretch], others: list[Script], writing: Writing) -> Mixed:
    installed = Installed.now()
    used = {}
    failures = []
    for script in others:
        choice = installed.choice(script, writing.language)
        if choice is None:
            continue
        try:
            _read_script(pixels, _parts_for(script, parts, writing), script, choice)
        except tesseract.TesseractTimeout:
            raise  # it may pass, so it must not be kept as the page's words
        except Refusal as failure:
            failures.append(str(failure))
            continue
        if any(part.script == script.name for part in parts):
            used[script.name] = choice
    unread = {part.script for part in parts if part.unread}
    return Mixed(parts, list(used.values()), " ".join([*failures, *notices.about(unread, used, installed, writing)]))


def _parts_for(script: Script, parts: list[LineStretch], writing: Writing) -> list[LineStretch]:
    """Returns the parts in a script and, if it is the locale's, those that the bundled model stumbles on.

    The spotter can miss an odd typeface.
    """
    own = [part for part in parts if part.script == script.name]
    return own + list(filter(_is_doubted, parts)) if script.name == writing.script else own


def _read_script(pixels: np.ndarray, parts: list[LineStretch], script: Script, choice: InstalledRecogniser) -> None:
    if not parts:
        return
    readings = read_stretches(choice, script, pixels, [corners_of(part.reading) for part in parts])
    for part, reading in zip(parts, readings, strict=True):
        _take(part, reading, script)


def _as_bundled_read_it(number: int, line: SpottedLine) -> LineStretch:
    return LineStretch(number, "", line.reading, words_of(line.reading))


def _parts(pixels: np.ndarray, number: int, line: SpottedLine, present: dict[str, float]) -> list[LineStretch]:
    """Cuts a line into stretches of one script.

    Those in another script stay unread until a recogniser has read them.
    """
    usual = next((name for name, steps in present.items() if steps > sum(present.values()) / 2), LATIN)
    line = word_by_word(line, usual)
    found = stretches(line.likelihoods, present, line.reading.strip)
    if not any(stretch.script for stretch in found):
        if usual in OWN:  # a foreign name on an ordinary page casts no doubt on its other lines
            return [_as_bundled_read_it(number, line)]
        return [_own_part(number, line.reading, present, BELIEVABLE)]
    parts = []
    for stretch in found:
        reading = _cut(line.reading, stretch)
        if stretch.script:
            parts.append(LineStretch(number, stretch.script, reading, unread=[corners_of(reading)]))
        else:
            parts.append(_own_part(number, _read_alone(pixels, reading), present, SURE))
    return parts


def _read_alone(pixels: np.ndarray, stretch: LineReading) -> LineReading:
    """Reads a stretch again by itself.

    Beside letters that it doesn't know, the bundled model drops and invents digits.
    """
    reading = read_line(recogniser(), pixels, corners_of(stretch))
    if reading.characters and reading.characters[0].text == ":":  # the end of the caption that was cut away
        return reading._replace(characters=reading.characters[1:])
    return reading


def _own_part(number: int, reading: LineReading, present: dict[str, float], least_confidence: float) -> LineStretch:
    """Keeps what can be believed of the bundled model's reading, on a page that has another script."""
    if IDEOGRAPHS not in present:
        reading = _without_stray_ideographs(reading)
    part = LineStretch(number, "", reading)
    words = words_of(reading)
    if not words and any(each.text.isalnum() for each in reading.characters):
        part.unread.append(corners_of(reading))
    for text, outline, confidence in words:
        if reading.confidence >= (least_confidence if _is_number(text) else BELIEVABLE):
            part.words.append((text, outline, confidence))
        elif regex.search(r"\w", text):
            part.unread.append(outline)
    return part


def _without_stray_ideographs(reading: LineReading) -> LineReading:
    """Blanks out ideographs that are alone or unsure, which are another script's signs."""
    count = sum(bool(_IDEOGRAPH.match(each.text)) for each in reading.characters)
    if count != 1 and reading.confidence >= SURE:
        return reading
    spaced = [each._replace(text=_IDEOGRAPH.sub(" ", each.text)) for each in reading.characters]
    return reading._replace(characters=spaced)


def _is_number(text: str) -> bool:
    return bool(regex.search(r"\d", text)) and not regex.search(r"\p{L}", text)


def _cut(reading: LineReading, stretch: ScriptStretch) -> LineReading:
    start, end = stretch.start, stretch.end
    characters = [each._replace(x=each.x - start) for each in reading.characters if start <= each.x < end]
    shift = np.array([[1, 0, start], [0, 1, 0], [0, 0, 1]])
    return LineReading(characters, reading.strip[:, start:end], reading.to_page @ shift)


def _is_doubted(part: LineStretch) -> bool:
    """Whether the bundled model read a part unsurely, and found no digit in it."""
    has_digits = any(regex.search(r"\d", text) for text, _, _ in part.words)
    return not (part.script or has_digits) and part.reading.confidence < SURE


def _take(part: LineStretch, reading: LineReading, script: Script) -> None:
    """Keeps the words of the other recogniser's reading that can be believed."""
    words = words_of(reading)
    if not part.script:
        if reading.confidence < SURE or not any(script.letters_in(text) > 2 for text, _, _ in words):
            return
        part.script = script.name
    if not words:
        return
    bundled = {text for text, _, _ in words_of(part.reading)}
    part.words, part.unread = [], []
    for text, outline, confidence in words:
        if _is_believed(text, confidence, script, bundled):
            part.words.append((text, outline, confidence))
        elif regex.search(r"\w", text):
            part.unread.append(outline)


def _is_believed(text: str, confidence: float, script: Script, bundled: set[str]) -> bool:
    """Whether another recogniser's word is sure enough.

    Tesseract turns Arabic digits into other Western ones, so a bare number needs the bundled model's word too.
    """
    if not script.letters_in(text) and regex.search(r"\d", text):
        return text in bundled
    return confidence >= (SURE if regex.search(r"\d", text) else LEGIBLE)
