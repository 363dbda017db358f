"""A document's running text: read across line and page breaks, and cut into sentences."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise
from statistics import median
from typing import NamedTuple

import regex

from schema.locales import language_data
from schema.normalise.prose_words import stem
from schema.page.layout import per_page
from schema.page.lines import Line, LinePart, lines_of
from schema.text import fold, letters
from schema.words import PageWords

LEGAL_FORM = rf"(?i:{'|'.join(language_data('firms')['legal_forms'])})(?![\w-])"

_FEWEST_WORDS = 7
"""Of a running line."""
_LOWER_CASE = 0.4
"""The least share of a running line's words that begin with a small letter. German has few."""
_FULL_LINE = 0.7
"""A line that is shorter than this share of the usual one ends its paragraph."""
_MARGIN_LINES = 2
_HEADING_WORDS = 7
_TOKEN = regex.compile(r"[\p{L}\p{M}]+|\d+|[^\w\s]")
_QUOTES = str.maketrans("“”„«»", '"""""')
_QUOTED = regex.compile(r"[“\"„«] ?(\p{Lu}[^“”\"«»\n]{1,60})[”\"“»]")
_STOP = regex.compile(r"[.!?][”\")]*[ \t]+(?=[(“\"]?[\p{Lu}\d])|\n")
_SHORTENED = regex.compile(rf"(?r)(?<![\p{{L}}\d])(?:\p{{L}}|\p{{Lu}}\p{{Ll}}|Mrs|{LEGAL_FORM})$")
_PAGE_NUMBER = regex.compile(r"\W*\d{1,3}\W*")


class Sentence(NamedTuple):
    start: int
    end: int
    tokens: range
    heading: range
    """The tokens of the last few words that stood by themselves before it."""


class Prose:
    """All pages as one text. A line break is a space unless it ends a paragraph, and a wide gap is a tab."""

    def __init__(self, pages: Sequence[PageWords]) -> None:
        self._lines = list(_body(pages))
        self._starts = list(accumulate((len(line.text) + 1 for line in self._lines), initial=0))
        self._start_of = dict(zip(self._lines, self._starts, strict=False))
        self.text = _joined(self._lines)
        found = list(_TOKEN.finditer(self.text.translate(_QUOTES)))
        self._token_starts = [token.start() for token in found]
        self._printed = [token[0] for token in found]
        stems = {word: stem(fold(word)) for word in set(self._printed)}
        self.stems = [stems[word] for word in self._printed]
        self.sentences = list(self._sentences())
        self._sentence_starts = [sentence.start for sentence in self.sentences]

    @cached_property
    def common_words(self) -> frozenset[str]:
        """Those that are printed in small letters somewhere, and so are no names."""
        return frozenset(word for word in self._printed if word.islower())

    @cached_property
    def defined_terms(self) -> frozenset[str]:
        """The letters of what is printed in quotation marks, such as the “Tenant”."""
        return frozenset(letters(term) for term in _QUOTED.findall(self.text))

    @cached_property
    def printings(self) -> dict[str, list[int]]:
        """The tokens that have each stem."""
        printings = defaultdict(list)
        for at, each in enumerate(self.stems):
            printings[each].append(at)
        return dict(printings)

    def tokens(self, start: int, end: int) -> range:
        return range(bisect_left(self._token_starts, start), bisect_left(self._token_starts, end))

    def stems_of(self, start: int, stop: int) -> list[str]:
        return self.stems[max(0, start) : max(0, stop)]

    def sentence_at(self, offset: int) -> Sentence:
        return self.sentences[max(0, bisect_right(self._sentence_starts, offset) - 1)]

    def parts(self, start: int, end: int) -> tuple[LinePart, ...]:
        """Returns a stretch of the text, line by line."""
        numbers = range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end))
        lines = ((self._lines[number], self._starts[number]) for number in numbers)
        return tuple(LinePart(line, max(0, start - at), min(len(line.text), end - at)) for line, at in lines)

    def stretch(self, parts: Sequence[LinePart]) -> tuple[int, int] | None:
        """Returns where the parts start and end in the text, unless they are in a header or a footer."""
        first, last = parts[0], parts[-1]
        if first.line in self._start_of and last.line in self._start_of:
            return self._start_of[first.line] + first.start, self._start_of[last.line] + last.end
        return None

    def _sentences(self) -> Iterator[Sentence]:
        ends = [stop.end() for stop in _STOP.finditer(self.text) if not self._is_shortened(stop)]
        heading = range(0)
        for start, end in pairwise([0, *ends, len(self.text)]):
            text = self.text[start:end].rstrip()
            if tokens := self.tokens(start, end):
                yield Sentence(start, start + len(text), tokens, heading)
            if text.count(" ") < _HEADING_WORDS and any(map(str.islower, text[1:].lower())):
                heading = tokens

    def _is_shortened(self, stop: regex.Match[str]) -> bool:
        """Returns whether a full stop belongs to an initial, a title or a legal form."""
        return stop[0] == ". " and bool(_SHORTENED.search(self.text[max(0, stop.start() - 5) : stop.start()]))


def is_running(line: Line) -> bool:
    """Returns whether a line is part of a paragraph, and not of a form, a table or a heading."""
    return line in _running_lines(line.page)


def is_prose(pages: Sequence[PageWords]) -> bool:
    """Returns whether most of these pages are mostly paragraphs. The first breaks a tie, as for a bill with terms."""
    worded = [page for page in pages if page.words]
    running = [2 * sum(len(line.indices) for line in _running_lines(page)) > len(page.words) for page in worded]
    return 2 * sum(running) + sum(running[:1]) > len(running)


@per_page
def _running_lines(page: PageWords) -> frozenset[Line]:
    return frozenset(line for line in lines_of(page) if _reads_as_sentence(line))


def _reads_as_sentence(line: Line) -> bool:
    words = line.text.split()
    if len(words) < _FEWEST_WORDS * max(1, len(line.row.segments) - 1):
        return False
    return sum(word[0].islower() for word in words) >= _LOWER_CASE * len(words)


def _body(pages: Sequence[PageWords]) -> Iterator[Line]:
    """Yields the lines without page numbers, and without the headers and footers that several pages repeat."""
    all_lines = [lines_of(page) for page in pages]
    edges = (line for lines in all_lines for line in lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:])
    margins = {line: regex.sub(r"\d", "", line.text) for line in edges}
    repeats = Counter(margins.values())
    for line in chain.from_iterable(all_lines):
        if line not in margins or not (repeats[margins[line]] > 2 or _PAGE_NUMBER.fullmatch(line.text)):
            yield line


def _joined(lines: Sequence[Line]) -> str:
    usual = median([len(line.text) for line in lines if is_running(line)] or [0])
    pieces = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        goes_on = len(line.text) >= _FULL_LINE * usual or (following and following.text[:1].islower())
        pieces.append((line.text if is_running(line) else line.in_columns) + (" " if goes_on else "\n"))
    return "".join(pieces)
