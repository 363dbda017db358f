"""Page F1 by ROUGE-L, and numeric recall."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import not_
from statistics import fmean
from typing import Any, NamedTuple

import regex
from rapidfuzz.distance import LCSseq

from evaluation.metrics.ledger import Finding, Ledger
from evaluation.metrics.text.markup import bare
from evaluation.metrics.text.printed import WHOLE, PrintedValue, ReadDocument, ReadDocuments
from evaluation.scoring.cases import Case, CasesOnDemand
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.geometry import Box
from schema.labels import printings
from schema.model import Model, Shape
from schema.runs import Run
from schema.text import UNSPACED_SCRIPTS, fold
from schema.wording import plural

CAVEAT = "Diagnostics, not accuracy: labels are not a full transcription, so text that nobody labelled lowers page F1."

_TOKEN = regex.compile(rf"[{UNSPACED_SCRIPTS}]|(?:(?![{UNSPACED_SCRIPTS}])[\p{{L}}\p{{M}}\p{{N}}]|(?<=\d)[.,](?=\d))+")
_NUMBER = regex.compile(
    r"(?:(?<![\w-])([-+−])(?:\p{Sc} ?)?)?((?:(?<![\w.])\.)?\d+(?:[-.,'’/:٫٬]\d+)*)((?<=[.,]\d+)-(?![\w-]))?"
)
_QUOTED = 300


class Options(Model):
    pass


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(fold(bare(text)))


def numbers(text: str) -> Counter[str]:
    return Counter("".join(parts).replace("−", "-") for parts in _NUMBER.findall(bare(text)))


def rouge_l(reference: Sequence[str], reading: Sequence[str]) -> float:
    if not reference or not reading:
        return 0.0
    ids = {token: number for number, token in enumerate({*reference, *reading})}  # the library would compare hashes
    common = LCSseq.similarity([ids[token] for token in reference], [ids[token] for token in reading])
    return 2 * common / (len(reference) + len(reading))


class NumbersMatchedJson(Shape):
    matched: int
    labelled: int


class PageScoreJson(Shape):
    document: str
    page: int | None
    """None for all of a document's pages together."""
    f1: float
    matched: int
    labelled: int
    error: str = ""
    raw: str = ""
    """Like `error`, it is given only where the request failed."""


class DiagnosticsJson(Shape):
    diagnostic: bool
    note: str
    page_f1: float | None
    numeric_recall: float | None
    numbers: NumbersMatchedJson
    pages: int
    failed_pages: int
    unplaced: int
    per_page: list[PageScoreJson]


class PageScore(NamedTuple):
    document: str
    page: int
    f1: float
    matched: int
    labelled: int
    error: str | None
    raw: str
    case: Case

    def shape(self) -> PageScoreJson:
        failure = {} if self.error is None else {"error": self.error, "raw": self.raw}
        page = None if self.page == WHOLE else self.page
        return PageScoreJson(
            document=self.document, page=page, f1=self.f1, matched=self.matched, labelled=self.labelled, **failure
        )


@dataclass(frozen=True)
class Diagnostics:
    pages: list[PageScore]
    number_cases: CasesOnDemand
    unplaced: int
    """Values left out, as nothing says which page prints them."""

    @property
    def page_f1(self) -> float | None:
        return fmean(page.f1 for page in self.pages) if self.pages else None

    @property
    def matched(self) -> int:
        return sum(page.matched for page in self.pages)

    @property
    def labelled(self) -> int:
        return sum(page.labelled for page in self.pages)

    @property
    def numeric_recall(self) -> float | None:
        return self.matched / self.labelled if self.labelled else None

    @property
    def failed_pages(self) -> int:
        return sum(page.error is not None for page in self.pages)

    @property
    def cases(self) -> list[Case]:
        """A page each, the lowest F1 first."""
        return [page.case for page in sorted(self.pages, key=lambda page: page.f1)]

    def to_json(self) -> dict[str, Any]:
        return DiagnosticsJson(
            diagnostic=True,
            note=CAVEAT,
            page_f1=self.page_f1,
            numeric_recall=self.numeric_recall,
            numbers=NumbersMatchedJson(matched=self.matched, labelled=self.labelled),
            pages=len(self.pages),
            failed_pages=self.failed_pages,
            unplaced=self.unplaced,
            per_page=[page.shape() for page in self.pages],
        ).as_json()

    def text(self) -> str:
        f1 = "none" if self.page_f1 is None else f"{self.page_f1:.3f}"
        recall = "none" if self.numeric_recall is None else f"{self.numeric_recall:.3f}"
        lines = [
            f"Page F1 (diagnostic): {f1} over {plural(len(self.pages), 'page')} with checked values",
            f"Numeric recall (diagnostic): {recall}, {self.matched:,} of {plural(self.labelled, 'number')}",
        ]
        if self.failed_pages:
            lines.append(f"Scored as empty, as the request failed: {plural(self.failed_pages, 'page')}.")
        if self.unplaced:
            lines.append(f"Left out, with no place in a document of several pages: {plural(self.unplaced, 'value')}.")
        return "\n".join([*lines, CAVEAT])


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> Diagnostics:
    documents = ReadDocuments(project, run)
    ledger: Ledger[bool] = Ledger(lambda key: _number_findings(documents.get(key)))
    pages = []
    unplaced = 0
    for read in documents.each(monitor):
        unplaced += sum(read.pages_of(value)[0] not in read.texts for value in read.values)
        failures = []
        for page in read.texts:
            if values := _in_reading_order(read, page):
                matches = list(_match_numbers(read, page, values))
                pages.append(_page_score(read, page, values, matches))
                failures += [bool(each.lost) for each in matches]
        ledger.add(read.document.id, failures)
    return Diagnostics(pages, ledger.select([bool, not_]), unplaced)


class _Start(NamedTuple):
    """Where a printing of a text begins, on the upright page."""

    page: int
    box: Box
    text: str

    def is_level_with(self, upper: "_Start") -> bool:
        return self.page == upper.page and self.box.top - upper.box.top < min(self.box.height, upper.box.height) / 2


def _in_reading_order(read: ReadDocument, page: int) -> list[PrintedValue]:
    """Returns a page's values once for each printing, top down and left to right. Those with no place come last."""
    here = [value for value in read.values if page in read.pages_of(value)]
    by_start: dict[_Start, PrintedValue] = {}  # two labels of one printing count once
    for value in here:
        for start in _starts(read, value, page):
            by_start.setdefault(start, value)
    placed = [by_start[start] for start in _line_by_line(by_start)]
    return placed + [value for value in here if not value.label.places]


def _starts(read: ReadDocument, value: PrintedValue, page: int) -> Iterator[_Start]:
    pages = read.document.pages
    for printing in printings(reversed(value.places(page))):
        first = printing[-1]
        turn = pages[min(first.page, len(pages)) - 1].turn
        yield _Start(first.page, first.box.turned(turn), value.text)


def _line_by_line(starts: Iterable[_Start]) -> list[_Start]:
    lines: list[list[_Start]] = []
    for start in sorted(starts, key=lambda start: (start.page, start.box.top)):
        if lines and start.is_level_with(lines[-1][0]):
            lines[-1].append(start)
        else:
            lines.append([start])
    return [start for line in lines for start in sorted(line, key=lambda start: start.box.left)]


class _Numbers(NamedTuple):
    """Those of one value."""

    value: PrintedValue
    found: Counter[str]
    lost: Counter[str]


def _match_numbers(read: ReadDocument, page: int, values: list[PrintedValue]) -> Iterator[_Numbers]:
    """Yields for each value that has numbers which of them the text has."""
    left = numbers(read.text(page))
    for value in values:
        if wanted := numbers(value.text):
            found = wanted & left
            left.subtract(found)
            yield _Numbers(value, found, wanted - found)


def _number_findings(read: ReadDocument | None) -> Iterator[Finding[bool]]:
    """Yields each value that has numbers, by whether any of them is lost."""
    if read is None:
        return
    for page in read.texts:
        for match in _match_numbers(read, page, _in_reading_order(read, page)):
            yield bool(match.lost), partial(_number_case, read, match)


def _number_case(read: ReadDocument, match: _Numbers) -> Case:
    value, found, lost = match
    why = f"Not in the text as printed: {', '.join(lost)}." if lost else "Its numbers are in the text."
    why = why if read.error is None else f"Scored as empty: {read.error}"
    verdict = "missing" if lost else "correct"
    return read.case(value, verdict, ", ".join(found), f"{why} Numeric recall is a diagnostic.")


def _page_score(read: ReadDocument, page: int, values: list[PrintedValue], matches: list[_Numbers]) -> PageScore:
    matched = sum(each.found.total() for each in matches)
    labelled = matched + sum(each.lost.total() for each in matches)
    document = read.document
    true = " ".join(value.text for value in values)
    text = read.text(page)
    reference = [token for value in values for token in tokens(value.text)]
    given = tokens(text)
    f1 = rouge_l(reference, given)
    where = "All pages" if page == WHOLE else f"Page {page}"
    why = f"{where}: {plural(len(reference), 'token')} labelled, {len(given):,} read. Page F1 is a diagnostic."
    why = why if read.error is None else f"{where}: scored as empty. {read.error}"
    shown = (bare(text) or read.raw)[:_QUOTED]
    case = Case(document.id, document.name, values[0].slot, f"F1 {f1:.2f}", f1 < 1, true[:_QUOTED], shown, why)
    return PageScore(document.name, page, f1, matched, labelled, read.error, read.raw, case)
