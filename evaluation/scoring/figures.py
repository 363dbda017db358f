"""A figure is a number that knows the cases behind it, and a matrix is a grid of figures. Both have a text form."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from typing import NamedTuple, Protocol

from evaluation.scoring.cases import Case, CaseOutcome, Selection, shortened
from evaluation.scoring.intervals import SMALL, Share, percent
from projects.system.text_table import text_table
from schema.text import clean
from schema.values.verdicts import Outcome
from schema.wording import plural

MARKS: dict[CaseOutcome, str] = {"missing": "-", "wrong": "x", "invented": "+", "error": "!"}
SMALL_MARK = "*"
SMALL_LEGEND = f"{SMALL_MARK} under {SMALL} documents"
MOST_LOOSE_LISTED = 20


class Figure(NamedTuple):
    text: str
    caption: str = ""
    """What the text counts, or a remark on it."""
    selection: Selection | None = None
    """None where no result has to be asked for its cases."""
    title: str = ""
    """Names its list of cases."""
    outcome: CaseOutcome | None = None
    """Whose sign and colour it takes. Set where it counts one outcome, at least once."""
    share: float | None = None
    """How much of it went well, from 0 to 1."""
    interval: Share | None = None
    """The ratio in `text` as a share, with its 95% interval."""
    strong: bool = False
    """It is shown in bold, as the best of its row."""
    link: int | None = None
    """In a report, the number of its list of cases, if it has any."""

    @property
    def small_mark(self) -> str:
        return SMALL_MARK if self.interval and self.interval.small else ""

    @property
    def in_full(self) -> str:
        """The figure in words, for a tooltip or a screen reader."""
        if self.interval is None:
            return f"{self.text} {self.caption}"
        small = f"; under {SMALL} documents" if self.interval.small else ""
        share = f"{percent(self.interval.value or 0)}, 95% interval {self.interval.interval_text}{small}"
        return f"{self.text} {self.caption} ({share})"


MatrixCell = tuple[Figure, ...]
"""The main figure, and then a mark for each kind of failure. Empty where there is nothing to count."""


class MatrixRow(NamedTuple):
    title: str
    cells: list[MatrixCell]
    summary: bool = False
    """It is shown in bold."""
    note: str = ""
    """A remark on the title."""

    @classmethod
    def of(cls, title: str, figures: Iterable[Figure], *, summary: bool = False, note: str = "") -> "MatrixRow":
        """Returns a row with one figure in each cell."""
        return cls(title, [(figure,) for figure in figures], summary, note)


class Matrix(NamedTuple):
    columns: list[str]
    rows: list[MatrixRow]
    corner: str = ""
    """The heading over the rows' titles."""

    def map(self, change: Callable[[Figure], Figure]) -> "Matrix":
        """Returns a copy with every figure changed."""
        rows = []
        for row in self.rows:
            cells = [tuple(map(change, cell)) for cell in row.cells]
            rows.append(row._replace(cells=cells))
        return self._replace(rows=rows)


class Counted(Protocol):
    """A metric's result as the terminal, the window and the report all show it."""

    @property
    def why_empty(self) -> str: ...

    @property
    def warnings(self) -> list[str]: ...

    def headline(self) -> list[Figure]: ...

    def matrix(self) -> Matrix: ...

    def left_out_figures(self) -> list[Figure]: ...

    def select(self, selection: Selection) -> Sequence[Case]: ...


def failure_shade(share: float) -> float:
    """Returns how strong the red behind a share that went well is. It starts with a step, so that one failure shows."""
    return 0.0 if share >= 1 else 0.07 + 0.33 * (1 - share)


def count_figure(number: int, caption: str, selection: Selection, outcome: Outcome | None = None) -> Figure:
    title = f"{selection.field} · {caption}" if selection.field else caption
    return Figure(f"{number:,}", caption, selection, title, outcome if number else None)


def ratio_figure(part: int, whole: int, caption: str, selection: Selection, title: str) -> Figure:
    return Figure(
        f"{part}/{whole}", caption, selection, selection.field or title, share=part / whole if whole else None
    )


def error_figure(errors: Sequence[Case]) -> Figure:
    return count_figure(len(errors), noun_for(len(errors), "error"), Selection("errors"), "error")


def loose_figure(number: int, field: str | None = None) -> Figure:
    """Returns the figure for the matches that only a looser rule allowed."""
    figure = count_figure(number, "loose matches", Selection(field=field, loose=True))
    return figure._replace(caption="loose match") if number == 1 else figure


def with_loose_column(matrix: Matrix, counts: Mapping[str | None, int]) -> Matrix:
    """Adds a column for the loose matches if there are any. `counts` has those of its first rows, by field."""
    if not any(counts.values()):
        return matrix
    cells = iter([(loose_figure(number, field),) if number else () for field, number in counts.items()])
    rows = [row._replace(cells=[*row.cells, next(cells, ())]) for row in matrix.rows]
    return matrix._replace(columns=[*matrix.columns, "loose"], rows=rows)


def loose_text(cases: Sequence[Case], total: int) -> str:
    """Returns a table of the first loose matches, for the terminal."""
    listed = cases[:MOST_LOOSE_LISTED]
    lines = [["document", "field", "true", "read", "rule"]]
    lines += [[*map(shortened, (each.document, each.field, each.true, each.read)), each.loose or ""] for each in listed]
    rest = f"\nand {total - len(listed):,} more, which --json lists" if total > len(listed) else ""
    return f"Counted as correct only by a looser rule:\n{text_table(lines)}{rest}"


def left_out_counts(left_out: Mapping[str, Sized], words: Mapping[str, tuple[str, str]]) -> list[Figure]:
    """Returns a figure for each reason that left something out. `words` has a noun and what follows it for each."""
    figures = []
    for reason, (noun, rest) in words.items():
        if number := len(left_out.get(reason, ())):
            figures.append(count_figure(number, f"{noun_for(number, noun)} {rest}".strip(), Selection(reason)))
    return figures


def noun_for(number: int, noun: str) -> str:
    """Returns the noun in the singular or the plural, without the number."""
    return plural(number, noun).partition(" ")[2]


def counted_text(counted: Counted, *more: str) -> str:
    """Returns the headline, the matrix, any `more`, what was left out and the warnings, for the terminal."""
    notes = notes_text(counted.left_out_figures(), counted.warnings)
    if counted.why_empty:
        return f"{counted.why_empty}\n\n{notes}"
    return "\n\n".join([sentence(counted.headline()), table_text(counted.matrix()), *more, notes])


def notes_text(left_out: Sequence[Figure], warnings: Iterable[str]) -> str:
    """Returns a line on what was left out, and one for each warning."""
    lines = [f"Left out: {sentence(left_out) or 'nothing'}."]
    lines += [f"Warning: {clean(warning)}" for warning in warnings]
    return "\n".join(lines)


def sentence(figures: Iterable[Figure]) -> str:
    """Returns the figures with their captions, as in "3 of 4 correct, 1 wrong"."""
    return ", ".join(f"{figure.text.replace('/', ' of ')} {figure.caption}" for figure in figures)


def table_text(matrix: Matrix) -> str:
    """Returns the matrix in aligned columns, for the terminal."""
    lines = [[clean(title) for title in (matrix.corner, *matrix.columns)]]
    lines += [[clean(row.title), *map(cell_text, row.cells)] for row in matrix.rows]
    return text_table(lines)


def cell_text(cell: MatrixCell) -> str:
    """Returns the main figure, its marks and its interval."""
    if not cell:
        return ""
    main, *marks = cell
    parts = [main.text]
    parts += [MARKS[mark.outcome] + mark.text for mark in marks if mark.outcome in MARKS]
    if main.interval:
        parts.append(f"({main.interval.interval_text}){main.small_mark}")
    return " ".join(parts)
