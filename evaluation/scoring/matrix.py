"""The matrix as the terminal and the window both show it. Every figure knows the cases that it counts."""

import unicodedata
from typing import NamedTuple

from evaluation.scoring.cases import WORDS, Selection
from evaluation.scoring.intervals import SMALL, Share, percent
from evaluation.scoring.outcomes import ADDED_TESTS, PRINTED
from evaluation.scoring.scores import Scores
from schema.text import clean
from schema.values.verdicts import Outcome
from schema.wording import plural

MARKS: dict[Outcome, str] = {"missing": "-", "wrong": "x", "invented": "+", "error": "!"}
ALL_FIELDS, ALL_TYPES = "all fields", "all types"
SMALL_MARK = "*"
SMALL_LEGEND = f"{SMALL_MARK} under {SMALL} documents"
_ACROSS: tuple[Outcome, ...] = ("correct", "missing", "wrong", "correct_absent", "invented", "error")


class Figure(NamedTuple):
    text: str
    caption: str
    """What the text counts."""
    selection: Selection
    title: str
    """Names its list of cases."""
    outcome: Outcome | None = None
    """Set where it counts one outcome, at least once."""
    share: float | None = None
    """How much of it went well, from 0 to 1."""
    interval: Share | None = None
    """The ratio in `text` as a share, with its 95% interval."""

    @property
    def small_mark(self) -> str:
        return SMALL_MARK if self.interval and self.interval.small else ""

    @property
    def in_full(self) -> str:
        """For a tooltip or a screen reader."""
        if self.interval is None:
            return f"{self.text} {self.caption}"
        small = f"; under {SMALL} documents" if self.interval.small else ""
        share = f"{percent(self.interval.value or 0)}, 95% interval {self.interval.interval_text}{small}"
        return f"{self.text} {self.caption} ({share})"


class MatrixRow(NamedTuple):
    title: str
    cells: list[tuple[Figure, ...]]
    """In each, the main figure and then a mark for each kind of failure. Empty where there is nothing to count."""
    summary: bool = False


class Matrix(NamedTuple):
    columns: list[str]
    rows: list[MatrixRow]


def headline(scores: Scores) -> list[Figure]:
    counts, documents = scores.counts(), scores.document_counts()
    correct = _ratio(counts.correct, counts.printed, "printed values correct", Selection(), scores.correct_share())
    failures = [_count(getattr(counts, each), each) for each in MARKS if each != "error"]
    return [correct, *failures, _errors(documents.errors), _complete(scores)]


def left_out(scores: Scores) -> list[Figure]:
    counts, unread = scores.counts(), scores.document_counts().unread
    kinds = (
        (counts.undecided, "undecided value", "", Selection(outcomes=("undecided",))),
        (counts.unchecked, "unchecked label", "", Selection(outcomes=("unchecked",))),
        (counts.unlabelled, "unlabelled field", "", Selection(outcomes=("unlabelled",))),
        (unread, "checked document", " not read", Selection(documents="unread")),
        (scores.counts(ADDED_TESTS).unread, "added test", " not asked", Selection(ADDED_TESTS, outcomes=("unread",))),
        *(
            (number, "value", f" of {name} not asked", Selection(name, outcomes=("unread",)))
            for name, number in scores.unasked.items()
            if name != ADDED_TESTS
        ),
    )
    return [
        Figure(f"{number:,}", plural(number, noun).partition(" ")[2] + rest, selection, f"{noun}s{rest}")
        for number, noun, rest, selection in kinds
        if number
    ]


def by_type(scores: Scores) -> Matrix:
    """Fields down and document types across, then all types and exact. Complete documents are the last row."""
    slices = [*scores.slices, None]
    rows = []
    for field in [*scores.rows, None]:
        cells = [_cell(scores, field, slice) for slice in slices]
        counts = scores.counts(field)
        exact = _ratio(
            counts.exact,
            counts.printed,
            "exact",
            Selection(field, None, PRINTED),
            scores.correct_share(field, exact=True),
        )
        # No share: a value that is written another way is no failure.
        cells.append((exact._replace(share=None),) if counts.printed else ())
        rows.append(MatrixRow(field or ALL_FIELDS, cells, summary=field is None))
    complete = [(_complete(scores, slice),) if scores.document_counts(slice).judged else () for slice in slices]
    return Matrix([*scores.slices, ALL_TYPES, "exact"], [*rows, MatrixRow("complete", [*complete, ()], summary=True)])


def by_outcome(scores: Scores) -> Matrix:
    """Fields down and the five outcomes across, with errors beside them."""
    rows = []
    for field in [*scores.rows, None]:
        counts = scores.counts(field)
        figures = [_count(getattr(counts, outcome), outcome, field) for outcome in _ACROSS]
        if field is None:
            figures[-1] = _errors(scores.document_counts().errors)
        rows.append(MatrixRow(field or ALL_FIELDS, [(figure,) for figure in figures], summary=field is None))
    return Matrix([*(WORDS[outcome] for outcome in _ACROSS[:-1]), "errors"], rows)


def _cell(scores: Scores, field: str | None, slice: str | None) -> tuple[Figure, ...]:
    counts = scores.counts(field, slice)
    answered = counts.printed + counts.correct_absent + counts.invented
    if not answered + counts.error:
        return ()
    main = _ratio(
        counts.correct,
        counts.printed,
        "printed values correct",
        Selection(field, slice),
        scores.correct_share(field, slice),
    )
    # An invented value cools the colour too, or 16/16 with five invented would look perfect.
    tried = counts.printed + counts.invented
    marks = [
        _errors(scores.document_counts(slice).errors, slice)
        if outcome == "error" and field is None
        else _count(getattr(counts, outcome), outcome, field, slice)
        for outcome in MARKS
        if getattr(counts, outcome)
    ]
    main = main._replace(text=main.text if counts.printed else "-", share=counts.correct / tried if tried else None)
    return (main, *marks)


def _ratio(part: int, whole: int, caption: str, selection: Selection, share: Share) -> Figure:
    return Figure(f"{part}/{whole}", caption, selection, _title(selection), None, share.value, share if whole else None)


def _count(number: int, outcome: Outcome, field: str | None = None, slice: str | None = None) -> Figure:
    selection = Selection(field, slice, (outcome,))
    title = f"{_title(selection)} · {WORDS[outcome]}"
    return Figure(str(number), WORDS[outcome], selection, title, outcome if number else None)


def _errors(number: int, slice: str | None = None) -> Figure:
    selection, title = Selection(slice=slice, documents="errors"), f"errors · {slice or ALL_TYPES}"
    return Figure(str(number), "error" if number == 1 else "errors", selection, title, "error" if number else None)


def _complete(scores: Scores, slice: str | None = None) -> Figure:
    counts = scores.document_counts(slice)
    selection = Selection(slice=slice, documents="judged")
    figure = _ratio(counts.complete, counts.judged, "documents complete", selection, scores.complete_share(slice))
    return figure._replace(title=f"documents · {slice or ALL_TYPES}")


def _title(selection: Selection) -> str:
    return f"{selection.field or ALL_FIELDS} · {selection.slice or ALL_TYPES}"


def matrix_text(scores: Scores) -> str:
    """The headline, both views, what was left out, and the warnings."""
    if scores.document_counts().scored:
        figures = headline(scores)
        legend = "correct/printed, " + ", ".join(f"{mark} {outcome}" for outcome, mark in MARKS.items())
        parts = [
            f"{_sentence(figures)}\n{_shares(figures)}",
            f"{table_text(by_type(scores))}\n({legend}; 95% intervals in brackets; {SMALL_LEGEND})",
            table_text(by_outcome(scores)),
        ]
    else:
        parts = ["Nothing to score: no document has both a checked label and an answer."]
    if tables := scores.tables():
        parts.append(f"Tables: {_sentence(tables.headline())}\n{table_text(tables.matrix())}")
    omitted = left_out(scores) + (tables.gap_figures() if tables else [])
    notes = [f"Left out: {_sentence(omitted) or 'nothing'}."]
    notes += [f"Warning: {clean(warning)}" for warning in (*scores.warnings, *(tables.warnings if tables else ()))]
    return "\n\n".join([*parts, "\n".join(notes)])


def _sentence(figures: list[Figure]) -> str:
    return ", ".join(f"{figure.text.replace('/', ' of ')} {figure.caption}" for figure in figures)


def _shares(figures: list[Figure]) -> str:
    shares = [f"{each.interval.text}{each.small_mark} of {each.caption}" for each in figures if each.interval]
    return ", ".join(shares)


def table_text(matrix: Matrix) -> str:
    lines = [["", *map(clean, matrix.columns)]]
    lines += [[clean(row.title), *(cell_text(cell, interval=True) for cell in row.cells)] for row in matrix.rows]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(text + " " * (width - _width(text)) for text, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )


def cell_text(cell: tuple[Figure, ...], *, interval: bool = False) -> str:
    if not cell:
        return ""
    main = cell[0]
    marks = [MARKS[mark.outcome] + mark.text for mark in cell[1:] if mark.outcome]
    bounds = [f"({main.interval.interval_text}){main.small_mark}"] if interval and main.interval else []
    return " ".join([main.text, *marks, *bounds])


def _width(text: str) -> int:
    """In a terminal's columns."""
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else not unicodedata.combining(each) for each in text)
