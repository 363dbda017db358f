"""Generated lines of print, as the detector would cut them from poor scans, with the script of every column.

The words are those of Babel's locale data, and random ones. No real document goes into them.
"""

import io
import string
from collections import defaultdict
from functools import cache, lru_cache

import cv2
import numpy as np
import pymupdf
import regex
from babel import localedata
from PIL import Image, ImageDraw, ImageFont

from projects.ocr.models.scripts import UNKNOWN, scripts
from projects.ocr.spotter import BLANK, DIGITS, IDEOGRAPHS, LATIN, OWN

KINDS = [*OWN, *scripts(), UNKNOWN]
SIZE = 40
LATIN_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "pl", "cs", "tr", "hu", "ro", "sv", "id", "ms", "nl", "lt", "hr"]
UNKNOWN_SCRIPTS = ["Thaana", "Syriac", "Tifinagh", "Nko", "Javanese", "Ol_Chiki", "Meetei_Mayek", "Canadian_Aboriginal"]
COMMON = {"Cyrillic": 9, "Greek": 5, "Vietnamese": 9, "Arabic": 5, "Hebrew": 5, "Hangul": 5, "Thai": 4, "Devanagari": 3}
SHARES = dict.fromkeys(scripts(), 0.8) | COMMON | {UNKNOWN: 2, LATIN: 34, IDEOGRAPHS: 10, DIGITS: 5, BLANK: 4}
NOT_LETTERS = regex.compile("Symbol|D050000L|Math|Music|Emoji|_upper|_csur|_sample|KacstQurn|KacstArt|Rashi")
NUMBERS = (
    "#|##|#.##|##,##|###.##|#,###|##.###|# ###,##|##/##/####|##.##.##|##:##|##%|"
    "#########|###-####|(###)|$#.##|€##|£#.##|¥#,###|-#.##|*##*|#x|@#|₪##|₩#"
)
ADDRESSES = ["{}@{}.com", "www.{}.net", "{}.{:.2}", "{0:.3}-{2}", "{0:.2}{2}", "{:.4}/{:.3}", "{2}{0:.2}"]
RULES = ["-", "=", "*", ".", "_", "- ", "* ", "#", "~", "|", "x", "■", "□ "]
VIETNAMESE = regex.compile("[\u1ea0-\u1ef9]")


class Fonts:
    def __init__(self, folders):
        """A folder counts as one family, so that a family of many weights doesn't crowd out the rest."""
        self.letters = {}
        for path in sorted(path for folder in folders for path in folder.rglob("*.[ot]t[fc]")):
            if path.is_file() and not NOT_LETTERS.search(path.name):
                self.letters[path] = set(pymupdf.Font(fontfile=str(path)).valid_codepoints())

    def choose(self, text, chance):
        needed, families = set(map(ord, text)), defaultdict(list)
        for path, letters in self.letters.items():
            if needed <= letters:
                families[path.parent].append(path)
        weights = [len(paths) ** 0.5 for paths in families.values()]
        return chance.choice(chance.choices(list(families.values()), weights)[0]) if families else None

    def has(self, path, text):
        return path is not None and set(map(ord, text)) <= self.letters[path]


@lru_cache(maxsize=500)
def _font(path):
    return ImageFont.truetype(path, SIZE)


def _strings(data):
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        for value in data.values():
            yield from _strings(value)


@cache
def _words(language, letters):
    if not localedata.exists(language):
        return []
    text = " ".join(_strings(localedata.load(language)))
    return sorted(set(regex.findall(rf"(?<![\p{{L}}\p{{M}}])[{letters}]{{1,13}}(?![\p{{L}}\p{{M}}])", text)))


@cache
def _alphabet(script):
    return regex.findall(rf"(?=\p{{L}})\p{{{script}}}", "".join(map(chr, range(0x700, 0xAC00))))[:60]


def _from_code_page(chance, encoding, first, last):
    pairs = (bytes([chance.randint(first, last), chance.randint(0xA1, 0xFE)]) for _ in range(chance.randint(1, 5)))
    return "".join(pair.decode(encoding, "ignore") for pair in pairs)


def _number(chance):
    shape = chance.choice(NUMBERS.split("|"))
    return "".join(chance.choice(string.digits) if mark == "#" else mark for mark in shape)


def _word(kind, language, chance):
    luck = chance.random()
    if kind == DIGITS:
        return _number(chance)
    if kind == BLANK:
        return chance.choice(RULES) * chance.randint(1, 9)
    if kind == UNKNOWN:
        return "".join(chance.choices(_alphabet(language), k=chance.randint(2, 6)))
    if kind == IDEOGRAPHS:
        pages = [("gb2312", 0xB0, 0xD7), ("big5", 0xA4, 0xC5), ("euc_jp", 0xB0, 0xCF), ("euc_jp", 0xA4, 0xA5)]
        if luck < 0.08:
            return "".join(chr(chance.randint(0xFF66, 0xFF9F)) for _ in range(chance.randint(2, 8)))
        if luck < 0.6:
            return _from_code_page(chance, *chance.choice(pages))
        return chance.choice(_words(language, r"\p{Han}\p{Hiragana}\p{Katakana}ー"))[:6]
    if kind == "Hangul" and luck < 0.4:
        return _from_code_page(chance, "euc_kr", 0xB0, 0xC8)
    if kind == "Arabic" and luck < 0.12:
        return _number(chance).strip("$€£¥₪₩@x*").translate(str.maketrans(string.digits, "٠١٢٣٤٥٦٧٨٩"))
    if kind == LATIN and luck < 0.1:
        names = chance.choices(_words("en", "A-Za-z"), k=2)
        return chance.choice(ADDRESSES).format(*names, chance.randint(1, 99999))
    if kind == LATIN and luck < 0.3:
        letters = chance.choice([string.ascii_uppercase + string.digits, string.ascii_lowercase, string.ascii_letters])
        return "".join(chance.choices(letters, k=chance.randint(1, 8)))
    letters = r"\p{Latin}" if kind in (LATIN, "Vietnamese") else rf"\p{{{kind}}}"
    return chance.choice(_words(language, letters) or _words(next(iter(scripts()[kind].packs)), letters))


def _language(kind, chance):
    if kind in scripts():
        languages = list(scripts()[kind].packs)
        return chance.choice([languages[0], chance.choice(languages)])
    known = {IDEOGRAPHS: ["zh", "zh_Hant", "ja"], UNKNOWN: UNKNOWN_SCRIPTS}
    return chance.choice(known.get(kind) or ["en", chance.choice(LATIN_LANGUAGES)])


def _pieces(main, chance):
    language, case = _language(main, chance), chance.choice([str.upper, str.upper, str.title, str.lower, str])
    others = [DIGITS, LATIN] if main not in (DIGITS, BLANK) else [main]
    for _ in range(chance.choice([1, 1, 2, 2, 3, 3, 4])):
        kind = main if chance.random() < 0.65 else chance.choice(others)
        text = _word(kind, language if kind == main else "en", chance)
        text = text if kind == "Georgian" else case(text)
        if kind == "Greek" and text.isupper():  # capitals are printed without accents
            text = text.translate(str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ"))
        if kind == "Vietnamese" and not VIETNAMESE.search(text):
            kind = LATIN
        if kind == "Hebrew" and len(text) > 2 and chance.random() < 0.1:
            text = f'{text[:-1]}"{text[-1]}'
        if text and chance.random() < 0.2:
            text = chance.choice(["{}:", "{}.", "{},", "({})", "{}-", "{}/", '"{}"']).format(text)
        if text:
            yield kind, text


def _scribble(chance, generator):
    """What else the detector takes for text: bar codes, signatures, and the dots of a code or a picture."""
    ink = np.zeros((2 * SIZE, chance.randint(50, 300)), np.uint8)
    luck = chance.random()
    if luck < 0.25:
        ink[20:60] = 255 * np.repeat(generator.random(ink.shape[1]) < 0.5, 2)[: ink.shape[1]]
    elif luck < 0.45:
        cells = generator.random((chance.randint(4, 14), chance.randint(8, 40))) < 0.5
        ink[20:60] = cv2.resize(255 * cells.astype(np.uint8), (ink.shape[1], 40), interpolation=cv2.INTER_NEAREST)
    else:
        turns = chance.randint(6, 30)
        knots = np.c_[np.linspace(5, ink.shape[1] - 5, turns), np.full(turns, 40)] + generator.normal(0, 11, (turns, 2))
        path = cv2.resize(knots, (2, 12 * turns), interpolation=cv2.INTER_CUBIC).astype(np.int32)
        cv2.polylines(ink, [path], False, 255, chance.randint(1, 3), cv2.LINE_AA)
    return ink, np.zeros(ink.shape[1], np.uint8)


def _set(main, fonts, chance):
    """White ink on black, and each column's kind."""
    image = Image.new("L", (30 * SIZE, 3 * SIZE))
    pen, kinds, x = ImageDraw.Draw(image), np.zeros(image.width, np.uint8), SIZE
    is_spaced = chance.random() < 0.15 and main in (LATIN, DIGITS, IDEOGRAPHS, "Cyrillic", "Greek", "Hangul")
    spacing, path = chance.uniform(0, 0.5) * SIZE, None
    for kind, text in _pieces(main, chance):
        path = path if fonts.has(path, text) else fonts.choose(text, chance)
        if path is None or x > 9 * SIZE:
            continue
        start = x
        for part in text if is_spaced else [text]:
            pen.text((x, 2 * SIZE), part, 255, _font(path), "ls")
            x += _font(path).getlength(part) + spacing * is_spaced
        kinds[round(start) : round(x - spacing * is_spaced)] = KINDS.index(kind)
        x += SIZE * chance.choice([0.03, 0.25, 0.3, 0.3, 0.4, 0.6, 0.6, 1.0])
    return np.array(image), kinds


def _printed(ink, chance, generator):
    """By a worn thermal head, by needles, too fat or too thin."""
    if (luck := chance.random()) < 0.2:
        shrink = chance.uniform(0.3, 0.55)
        coarse = cv2.resize(ink, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA) > chance.randint(60, 130)
        ink = cv2.resize(255 * coarse.astype(np.uint8), ink.shape[::-1], interpolation=cv2.INTER_NEAREST)
    elif luck < 0.3:
        ink = cv2.dilate(ink, np.ones((2, chance.randint(2, 3)), np.uint8))
    elif luck < 0.36:
        ink = cv2.erode(ink, np.ones((2, 2), np.uint8))
    shade = ink.astype(np.float32) / 255
    if chance.random() < 0.1:
        pitch = chance.randint(3, 5)
        shade[::pitch] *= 0.2
        shade[:, ::pitch] *= chance.random()
    if chance.random() < 0.15:
        shade[:, np.repeat(generator.random(shade.shape[1]) < 0.1, 2)[: shade.shape[1]]] *= 0.15
    if chance.random() < 0.25:
        patches = generator.normal(0.8, 0.4, (chance.randint(3, 30), shade.shape[1] // chance.randint(3, 20) + 1))
        shade *= cv2.resize(patches.astype(np.float32), shade.shape[::-1]).clip(0, 1)
    return shade


def _cut(ink, kinds, chance, generator):
    left, top, width, height = cv2.boundingRect(ink)
    height, middle = max(height, SIZE // 2), top + height / 2
    if chance.random() < 0.2:  # the lines above and below
        ink = np.maximum(ink, np.roll(ink[:, ::1], (round(chance.choice([-1, 1]) * 1.2 * height), 9), (0, 1)))
    if chance.random() < 0.12:
        row = round(middle + chance.choice([-0.6, 0.55, 0.6]) * height)
        cv2.line(ink, (0, row), (ink.shape[1], row), 255, chance.randint(1, 3))
    if chance.random() < 0.06:  # a pen's stroke
        ends = generator.uniform((left, top - 10), (left + width, top + height + 10), (3, 2)).astype(np.int32)
        cv2.polylines(ink, [ends], False, 200, 2, cv2.LINE_AA)
    shade = _printed(ink, chance, generator)
    above, below, before, after = generator.uniform((0.03, 0.03, 0.05, 0.05), (0.36, 0.36, 0.45, 0.45)) * height
    first, last = left - before, left + width + after
    upper, lower = middle - height / 2 - above, middle + height / 2 + below
    corners = np.array([[first, upper], [last, upper], [first, lower]]) + generator.normal(0, 0.025 * height, (3, 2))
    size = round(last - first), round(lower - upper)
    matrix = cv2.getAffineTransform(corners.astype(np.float32), np.float32([[0, 0], [size[0], 0], [0, size[1]]]))
    columns = np.linspace(first, last, size[0]).astype(int).clip(0, len(kinds) - 1)
    return cv2.warpAffine(shade, matrix, size), kinds[columns]


def _scanned(shade, chance, generator, *, may_be_illegible):
    height = chance.choice([14, 17, 20, 24, 28, 34, 42, 56])
    stretch = chance.choice([1, 1, chance.uniform(0.55, 1.1), chance.uniform(0.6, 1.6)])
    width = max(8, round(shade.shape[1] * height / shade.shape[0] * stretch))
    blur = chance.choice([0.1, 0.1, 0.7, 1.2, 1.8, 2.2, *([3, 4] if may_be_illegible else [])]) * chance.uniform(0.6, 1)
    shade = cv2.GaussianBlur(shade, (0, 0), blur, sigmaY=blur * chance.uniform(0.6, 1.3))
    shade = cv2.resize(shade, (width, height), interpolation=cv2.INTER_AREA)
    if height > 22 and chance.random() < 0.12:
        shade = (shade + generator.normal(0, 0.06, shade.shape) > chance.uniform(0.3, 0.55) * shade.max()) * 1.0
    paper = chance.choice([255, chance.uniform(130, 255)])
    dark = chance.choice([0, chance.uniform(0, 0.65) * paper])
    paper, dark = (dark, paper) if chance.random() < 0.05 else (paper, dark)
    grey = paper + (dark - paper) * shade + generator.normal(0, chance.choice([0, 0, 2, 4, 8]), shade.shape)
    tint = generator.uniform(0.85, 1, 3) if chance.random() < 0.3 else np.ones(3)
    saved = io.BytesIO()
    picture = Image.fromarray((grey[..., None] * tint).clip(0, 255).astype(np.uint8))
    picture.save(saved, "JPEG", quality=chance.choice([30, 50, 75, 95, 100]))
    return np.asarray(Image.open(saved))


def line(fonts, chance):
    """A picture, the kind of each of some evenly spaced columns, and whether it is upside down. Now and then None."""
    generator = np.random.default_rng(chance.getrandbits(32))
    main = chance.choices(list(SHARES), list(SHARES.values()))[0]
    is_scribble = main == BLANK and chance.random() < 0.7
    ink, kinds = _scribble(chance, generator) if is_scribble else _set(main, fonts, chance)
    if not ink.any():
        return None
    shade, kinds = _cut(ink, kinds, chance, generator)
    if is_turned := chance.random() < 0.1:
        shade, kinds = shade[::-1, ::-1], kinds[::-1]
    elif main in (LATIN, DIGITS) and chance.random() < 0.04:  # a letter or two of a line that runs down the page
        shade = shade[:, : round(len(shade) * chance.uniform(0.6, 1.5))].T[:: chance.choice([1, -1]), ::-1]
        kinds = np.full(1, KINDS.index(main), np.uint8)
    elif main == LATIN and chance.random() < 0.03:  # showing through from the back
        shade, kinds = 0.5 * shade[:, ::-1], kinds[::-1]
    # What can't be made out is no evidence of another script.
    return _scanned(np.ascontiguousarray(shade), chance, generator, may_be_illegible=main in OWN), kinds, is_turned
