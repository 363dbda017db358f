"""Reading one detected line, and finding where each of its words has its ink."""

import re
from collections.abc import Callable
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np
from rapidfuzz.distance import LCSseq

from projects.ocr.networks.alphabet import is_wide
from projects.ocr.recogniser import Step

Recognise = Callable[[np.ndarray], list[Step]]

LINE_HEIGHT = 48
"""What the recogniser was trained on."""
STEP = 8
"""The recogniser names one character for so many pixels, and needs an empty step between two that are alike."""
SHORT_LINE = 5 * LINE_HEIGHT
SURE = 0.9
SURE_CHARACTER = 0.8
"""A line with less confidence than this, on average or in one character, is read again at full size."""
FAINT_SPACE = 0.03
"""The recogniser learnt mostly from text without spaces, and underrates them: this likely is likely enough."""
LOWEST_CONFIDENCE = 0.5
OWN_ROWS = 11, 38
"""Ink at a strip's edge that doesn't reach in as far as these rows is a neighbouring line's."""
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
"""The recogniser takes a widely set colon or bracket for the full-width one of East Asian text."""
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_AMOUNT = re.compile(r"\d[.,]\d\d|^\D{0,3}\d{2,8}\D{0,2}$")
"""With a mark, or by itself: a currency may have no decimals, and the mark may be what was lost."""


class LineView(NamedTuple):
    """How a line is shown to the recogniser."""

    height: int
    width: float
    """Against that of the line at `LINE_HEIGHT`."""
    trim: float
    """The share of margin that is left off above and below."""


QUICK = LineView(32, 0.85, 0.08)
"""For 0.6 of the work."""
QUICK_SHORT = LineView(32, 1.1, 0.08)
"""Most amounts stand alone, where room for narrow digits costs little."""
CAREFUL = LineView(LINE_HEIGHT, 1, 0)
WIDE = LineView(LINE_HEIGHT, 1.5, 0.08)


class Character(NamedTuple):
    text: str
    x: float
    confidence: float
    is_crowded: bool = False
    """It follows a digit at once, or fills several steps. One of two like digits is then lost with full confidence."""


class LineReading(NamedTuple):
    characters: list[Character]
    strip: np.ndarray
    to_page: np.ndarray
    witnesses: tuple[str, ...] = ()
    """The text of every reading that was made of the line."""

    @property
    def confidence(self) -> float:
        return _confidence(self.characters)


def read_line(recogniser: Recognise, pixels: np.ndarray, corners: np.ndarray) -> LineReading:
    """Reads the characters of a line, however doubtful. `corners` run clockwise from the top left."""
    reading = _recognised(recogniser, pixels, corners)
    if np.linalg.norm(corners[3] - corners[0]) >= 1.5 * np.linalg.norm(corners[1] - corners[0]):
        # A tall box is a lone digit, or text that runs down the page.
        downwards = _recognised(recogniser, pixels, np.roll(corners, -1, axis=0))
        if len(downwards.characters) > 1 and downwards.confidence > min(reading.confidence, 0.9):
            return downwards
    return reading


def words_of(reading: LineReading) -> list[tuple[str, np.ndarray, float]]:
    """Returns each word's text, four corners on the page, and confidence."""
    runs = groupby(reading.characters, key=lambda character: character.text.isspace())
    words = [list(run) for is_space, run in runs if not is_space]
    if not words or reading.confidence < LOWEST_CONFIDENCE:
        return []

    ink = ink_of(reading.strip)
    columns = ink.sum(axis=0)
    cuts = [0, *(gap_between(columns, before[-1].x, after[0].x) for before, after in pairwise(words)), len(columns)]
    found = []
    for word, (start, end) in zip(words, pairwise(cuts), strict=True):
        start, end = max(start, int(word[0].x - 0.7 * LINE_HEIGHT)), min(end, int(word[-1].x + 0.7 * LINE_HEIGHT))
        outline = cv2.perspectiveTransform(_outline(ink, start, max(end, start + 1))[None], reading.to_page)[0]
        found.append((_text(word), outline, _word_confidence(word, reading.witnesses)))
    return found


def _text(characters: list[Character]) -> str:
    return "".join(character.text for character in characters)


def _numbers(text: str) -> list[str]:
    """Returns the numbers in a text, with points for commas: blur makes them alike."""
    return [number.replace(",", ".") for number in _NUMBER.findall(text)]


def _word_confidence(word: list[Character], witnesses: tuple[str, ...]) -> float:
    """Returns a word's confidence. An amount's is its weakest digit's, less for each reading that gave another."""
    if not _AMOUNT.search(_text(word)):
        return _confidence(word)
    weakest = min(character.confidence for character in word if character.text.isdecimal())
    own = set(_numbers(_text(word)))
    dissent = sum(not own.issubset(_numbers(witness)) for witness in witnesses)
    return min(weakest, _confidence(word)) * (1 - dissent / max(1, len(witnesses)))


def _confidence(characters: list[Character]) -> float:
    printed = [character.confidence for character in characters if not character.text.isspace()]
    return sum(printed) / max(1, len(printed))


def _rectangle(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def cut_out(pixels: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns a line at its own size, the same as a strip of `LINE_HEIGHT`, and the matrix from that to the page."""
    width, height = (max(1, round(float(np.linalg.norm(corners[end] - corners[0])))) for end in (1, 3))
    to_crop = cv2.getPerspectiveTransform(corners, _rectangle(0, 0, width, height))
    crop = cv2.warpPerspective(pixels, to_crop, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    length = max(4, round(width * LINE_HEIGHT / height))
    smoothing = cv2.INTER_AREA if height > LINE_HEIGHT else cv2.INTER_LINEAR
    strip = cv2.resize(crop, (length, LINE_HEIGHT), interpolation=smoothing)
    return crop, strip, cv2.getPerspectiveTransform(_rectangle(0, 0, length, LINE_HEIGHT), corners)


def _recognised(recogniser: Recognise, pixels: np.ndarray, corners: np.ndarray) -> LineReading:
    crop, strip, to_page = cut_out(pixels, corners)
    readings = _readings(recogniser, crop, strip.shape[1])
    characters = _best(readings)
    if not any(is_wide(character.text) for character in characters):
        characters = [character._replace(text=character.text.translate(NARROW)) for character in characters]
    return LineReading(characters, strip, to_page, tuple(_text(each).translate(NARROW) for each in readings))


def _readings(recogniser: Recognise, crop: np.ndarray, length: int) -> list[list[Character]]:
    """Reads a line quickly, and again if that leaves a doubt. A third reading settles a dispute about an amount."""
    quick = _characters(recogniser, crop, length, QUICK_SHORT if length <= SHORT_LINE else QUICK)
    is_crowded = _has_amount(quick) and _has_crowded_digit(quick)
    if not is_crowded and not _is_doubtful(quick):
        return [quick]
    views = (WIDE, CAREFUL) if is_crowded else (CAREFUL, WIDE)
    second = _characters(recogniser, crop, length, views[0])
    if _numbers(_text(quick)) == _numbers(_text(second)) or not (_has_amount(quick) or _has_amount(second)):
        return [quick, second]
    return [quick, second, _characters(recogniser, crop, length, views[1])]


def _has_amount(characters: list[Character]) -> bool:
    return bool(_AMOUNT.search(_text(characters)))


def _has_crowded_digit(characters: list[Character]) -> bool:
    return any(each.is_crowded for each in characters if each.text.isdecimal())


def _best(readings: list[list[Character]]) -> list[Character]:
    """Returns, of the readings at full size, the one whose numbers were read most often, or else the surer."""

    def merit(reading: list[Character]) -> tuple[int, float]:
        return sum(_bears_out(other, reading) for other in readings), _confidence(reading)

    return max(readings[1:] or readings, key=merit)


def _bears_out(witness: list[Character], reading: list[Character]) -> bool:
    """Whether another reading has the same numbers. A crowded one may have lost characters, but invented none."""
    seen, claimed = (" ".join(_numbers(_text(each))) for each in (witness, reading))
    if _has_crowded_digit(witness):
        return LCSseq.similarity(seen, claimed) == len(seen)
    return seen == claimed


def _is_doubtful(characters: list[Character]) -> bool:
    """Whether a quick reading is unsure, or has ideographs, whose strokes are too many for it."""
    printed = [character for character in characters if not character.text.isspace()]
    return _confidence(printed) < SURE or any(one.confidence < SURE_CHARACTER or is_wide(one.text) for one in printed)


def shown(crop: np.ndarray, length: float, view: LineView) -> np.ndarray:
    """Trims and scales a line for the recogniser."""
    trim = round(len(crop) * view.trim)
    crop = crop[trim : len(crop) - trim]
    size = max(2, round(length * view.width / STEP)) * STEP, view.height
    return cv2.resize(crop, size, interpolation=cv2.INTER_AREA if len(crop) > view.height else cv2.INTER_LINEAR)


def _characters(recogniser: Recognise, crop: np.ndarray, length: int, view: LineView) -> list[Character]:
    """Reads the characters, each with its place along a strip of that length."""
    steps = recogniser(shown(crop, length, view))
    stride = length / len(steps)
    characters: list[Character] = []
    space = None
    end = 0
    for letter, group in groupby(steps, key=lambda step: step.letter):
        run = list(group)
        start, end = end, end + len(run)
        x = min(length - 1, (start + end) / 2 * stride)
        if not letter:
            space = x if any(step.space_chance >= FAINT_SPACE for step in run) else None
            continue
        is_crowded = len(run) > 1 or (start > 0 and steps[start - 1].letter.isdecimal())
        characters.append(Character(letter, x, max(step.chance for step in run), is_crowded))
        if space is not None and len(characters) > 1 and _may_part(characters[-2].text, characters[-1].text):
            characters.insert(-1, Character(" ", space, characters[-1].confidence))
        space = None
    return _parted_at_gaps(characters)


def _parted_at_gaps(characters: list[Character]) -> list[Character]:
    """Puts a space into each wide gap between digits: the recogniser may give none between a count and a price."""
    distances = [after.x - before.x for before, after in pairwise(characters)]
    parted = characters[:1]
    for (before, after), distance in zip(pairwise(characters), distances, strict=True):
        is_gap = distance > LINE_HEIGHT and distance > 2 * median(distances)
        if is_gap and (before.text + after.text).isdecimal():
            parted.append(Character(" ", before.x + distance / 2, after.confidence))
        parted.append(after)
    return parted


def _may_part(before: str, after: str) -> bool:
    """Whether a faint space may stand here. It never splits a number, a date or a run of ideographs."""
    in_number = (before + after).strip(".,/-'").isdigit()
    return not (in_number or is_wide(before) or is_wide(after))


def ink_of(strip: np.ndarray) -> np.ndarray:
    """Marks the line's own ink, dark or light, without ruled lines and the edges of its neighbours."""
    _, dark = cv2.threshold(cv2.cvtColor(strip, cv2.COLOR_BGR2GRAY), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    ink = 1 - dark if dark.mean() > 0.5 and dark[[0, -1]].mean() > 0.5 else dark
    ink = ink - cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, 2 * LINE_HEIGHT + 1), np.uint8), borderValue=0)
    parts = np.asarray(cv2.connectedComponents(ink)[1], np.int32)
    stray = np.zeros(parts.max() + 1, bool)
    stray[parts[[0, -1]]] = True
    stray[parts[list(OWN_ROWS)]] = False
    stray[0] = True  # the paper
    return np.take(~stray, parts)


def gap_between(columns: np.ndarray, start: float, end: float) -> int:
    """Returns the middle of the widest emptiest stretch between two characters."""
    between = columns[int(start) : int(end) + 1].tolist()
    least = min(between)
    runs = groupby(range(len(between)), key=between.__getitem__)
    widest = max((list(run) for ink, run in runs if ink == least), key=len)
    return int(start) + widest[len(widest) // 2]


def _outline(ink: np.ndarray, start: int, end: int) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(ink[:, start:end].view(np.uint8))
    if not width:  # too faint beside its neighbours
        return _rectangle(start, 0.15 * LINE_HEIGHT, end, 0.85 * LINE_HEIGHT)
    # A dash or a dot stays tall enough to click.
    upper, lower = min(top - 1, 0.35 * LINE_HEIGHT), max(top + height + 1, 0.65 * LINE_HEIGHT)
    return _rectangle(start + left - 1, upper, start + left + width + 1, lower)
