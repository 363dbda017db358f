"""The fields' matrix, as the terminal, the window and the report all show it."""

from collections.abc import Mapping
from dataclasses import replace

from evaluation.scoring.cases import Selection
from evaluation.scoring.field_cases import WORDS, case, select
from evaluation.scoring.figures import (
    MARKS,
    MOST_LOOSE_LISTED,
    SMALL_LEGEND,
    Figure,
    Matrix,
    MatrixCell,
    MatrixRow,
    loose_figure,
    loose_text,
    notes_text,
    noun_for,
    sentence,
    table_text,
    with_loose_column,
)
from evaluation.scoring.intervals import Share
from evaluation.scoring.outcomes import EXTRA_FIELDS, PRINTED
from evaluation.scoring.precision import F1_COLUMNS
from evaluation.scoring.scores import Scores
from evaluation.scoring.tables import ALL_CELLS, LOOKS, TableScores
from schema.values.verdicts import Outcome

ALL_FIELDS = "all fields"
ALL_TYPES = "all types"
COMPLETE = "complete"
_ACROSS: tuple[Outcome, ...] = ("correct", "missing", "wrong", "correct_absent", "invented", "error")
_MARKED: tuple[Outcome, ...] = ("missing", "wrong", "invented")


def headline(scores: Scores) -> list[Figure]:
    """Returns the figures for the whole run: correct values, each kind of failure, errors and complete documents."""
    counts = scores.counts()
    correct = _ratio(counts.correct, counts.printed, "printed values correct", Selection(), scores.correct_share())
    failures = [_count(getattr(counts, outcome), outcome) for outcome in _MARKED]
    loose = [loose_figure(counts.loose)] if counts.loose else []
    return [correct, *loose, *failures, _errors(scores.document_counts().errors), _complete(scores)]


def left_out(scores: Scores) -> list[Figure]:
    """Returns a figure for each reason that left labels or documents out."""
    counts = scores.counts()
    kinds = [
        (counts.undecided, "undecided value", "", Selection(verdicts=("undecided",))),
        (counts.unchecked, "unchecked label", "", Selection(verdicts=("unchecked",))),
        (counts.unlabelled, "unlabelled field", "", Selection(verdicts=("unlabelled",))),
        (scores.document_counts().unread, "checked document", " not read", Selection("unread")),
        (scores.counts(EXTRA_FIELDS).unread, "extra field", " not asked", _unread(EXTRA_FIELDS)),
    ]
    for name, number in scores.unasked.items():
        if name != EXTRA_FIELDS:
            kinds.append((number, "value", f" of {name} not asked", _unread(name)))
    return [
        Figure(f"{number:,}", noun_for(number, noun) + rest, selection, f"{noun}s{rest}")
        for number, noun, rest, selection in kinds
        if number
    ]


def _unread(field: str) -> Selection:
    return Selection(field=field, verdicts=("unread",))


def by_type(scores: Scores) -> Matrix:
    """Returns `plain_by_type`, with a column for the loose matches if there are any."""
    return with_loose(scores, plain_by_type(scores))


def plain_by_type(scores: Scores) -> Matrix:
    """Returns fields down and document types across, then all types and exact. Complete documents are the last row."""
    slices = [*scores.slices, None]
    rows = []
    for field in [*scores.rows, None]:
        cells = [_cell(scores, field, slice) for slice in slices]
        rows.append(MatrixRow(field or ALL_FIELDS, [*cells, _exact_cell(scores, field)], summary=field is None))
    complete = [(_complete(scores, slice),) if scores.document_counts(slice).judged else () for slice in slices]
    rows.append(MatrixRow(COMPLETE, [*complete, ()], summary=True))
    return Matrix([*scores.slices, ALL_TYPES, "exact"], rows)


def with_loose(scores: Scores, matrix: Matrix) -> Matrix:
    """Adds a column for the loose matches, if there are any."""
    return with_loose_column(matrix, {field: scores.counts(field).loose for field in [*scores.rows, None]})


def by_outcome(scores: Scores) -> Matrix:
    """Returns fields down and the five outcomes across, and then errors, precision, recall and F1."""
    rows = []
    for field in [*scores.rows, None]:
        counts = scores.counts(field)
        figures = [_count(getattr(counts, outcome), outcome, field) for outcome in _ACROSS]
        if field is None:
            figures[-1] = _errors(scores.document_counts().errors)
        shares = counts.hits.cells(Selection(field=field), field or ALL_FIELDS)
        rows.append(MatrixRow(field or ALL_FIELDS, [*((each,) for each in figures), *shares], summary=field is None))
    return Matrix([*(WORDS[outcome] for outcome in _ACROSS[:-1]), "errors", *F1_COLUMNS], rows)


def by_class(parts: Mapping[str, Scores], tables: TableScores | None = None) -> Matrix:
    """Returns classes down and their totals across, which stays readable however many classes and fields there are."""
    rows = []
    for name, part in parts.items():
        cells = [narrowed(cell, name, part) for cell in totals(part)]
        rows.append(MatrixRow(name, [*cells, _table_cell(tables.cells_in(part.documents))] if tables else cells))
    return Matrix([ALL_FIELDS, "exact", COMPLETE, *([ALL_CELLS] if tables else [])], rows)


def totals(scores: Scores) -> list[MatrixCell]:
    """Returns the cells for all fields, for the exact among them, and for complete documents."""
    complete = (_complete(scores),) if scores.document_counts().judged else ()
    return [_cell(scores, None, None), _exact_cell(scores, None), complete]


def narrowed(cell: MatrixCell, name: str, part: Scores) -> MatrixCell:
    """Returns a cell of a part's own scores, with figures that select only its documents among all."""
    among = part.documents.keys()
    return tuple(
        figure._replace(
            selection=figure.selection and replace(figure.selection, slice=name, among=among),
            title=figure.title.replace(ALL_TYPES, name),
        )
        for figure in cell
    )


def _table_cell(counts: Mapping[str, int]) -> MatrixCell:
    tried = counts["true"] + counts["extra"]
    if not tried:
        return ()
    main = Figure(f"{counts['match']}/{counts['true']}", "cells match", share=counts["match"] / tried)
    failures = (verdict for verdict in LOOKS if verdict != "match" and counts[verdict])
    return (main, *(Figure(str(counts[each]), f"{each} cells", outcome=LOOKS[each]) for each in failures))


def _cell(scores: Scores, field: str | None, slice: str | None) -> MatrixCell:
    counts = scores.counts(field, slice)
    if not counts.printed + counts.correct_absent + counts.invented + counts.error:
        return ()
    selection = Selection(field=field, slice=slice)
    main = _ratio(
        counts.correct, counts.printed, "printed values correct", selection, scores.correct_share(field, slice)
    )
    # An invented value cools the colour too, or 16/16 with five invented would look perfect.
    tried = counts.printed + counts.invented
    main = main._replace(text=main.text if counts.printed else "-", share=counts.correct / tried if tried else None)
    marks = [_count(getattr(counts, each), each, field, slice) for each in _MARKED if getattr(counts, each)]
    if counts.error and field is None:
        marks.append(_errors(scores.document_counts(slice).errors, slice))
    elif counts.error:
        marks.append(_count(counts.error, "error", field, slice))
    return (main, *marks)


def _exact_cell(scores: Scores, field: str | None) -> MatrixCell:
    counts = scores.counts(field)
    if not counts.printed:
        return ()
    selection = Selection(field=field, verdicts=PRINTED)
    exact = _ratio(counts.exact, counts.printed, "exact", selection, scores.correct_share(field, exact=True))
    return (exact._replace(share=None),)  # no colour, as a value that is written another way is no failure


def _ratio(part: int, whole: int, caption: str, selection: Selection, share: Share) -> Figure:
    interval = share if whole else None
    return Figure(f"{part}/{whole}", caption, selection, _title(selection), share=share.value, interval=interval)


def _count(number: int, outcome: Outcome, field: str | None = None, slice: str | None = None) -> Figure:
    selection = Selection(field=field, slice=slice, verdicts=(outcome,))
    title = f"{_title(selection)} · {WORDS[outcome]}"
    return Figure(str(number), WORDS[outcome], selection, title, outcome if number else None)


def _errors(number: int, slice: str | None = None) -> Figure:
    selection = Selection("errors", slice=slice)
    title = f"errors · {slice or ALL_TYPES}"
    return Figure(str(number), noun_for(number, "error"), selection, title, "error" if number else None)


def _complete(scores: Scores, slice: str | None = None) -> Figure:
    counts = scores.document_counts(slice)
    selection = Selection("documents", slice=slice)
    figure = _ratio(counts.complete, counts.judged, "documents complete", selection, scores.complete_share(slice))
    return figure._replace(title=f"documents · {slice or ALL_TYPES}")


def _title(selection: Selection) -> str:
    return f"{selection.field or ALL_FIELDS} · {selection.slice or ALL_TYPES}"


def matrix_text(scores: Scores) -> str:
    """Returns the headline, both matrices, what was left out and the warnings, for the terminal."""
    if scores.document_counts().scored:
        figures = headline(scores)
        legend = "correct/printed, " + ", ".join(f"{mark} {outcome}" for outcome, mark in MARKS.items())
        parts = [
            f"{sentence(figures)}\n{_shares(figures)}",
            f"{table_text(by_type(scores))}\n({legend}; 95% intervals in brackets; {SMALL_LEGEND})",
            table_text(by_outcome(scores)),
            *_loose_texts(scores),
        ]
    else:
        parts = ["Nothing to score: no document has both a checked label and an answer."]
        if scores.counts().unchecked:
            parts[0] += " Imported labels count if the import says who checked them (--checked-by)."
    omitted = left_out(scores)
    warnings = list(scores.warnings)
    if tables := scores.tables():
        parts.append(f"Tables: {sentence(tables.headline())}\n{table_text(tables.matrix())}")
        parts += tables.loose_texts()
        parts.append(f"Values and cells together: {scores.counts().hits.plus(tables.hits()).text()}")
        omitted += tables.gap_figures()
        warnings += tables.warnings
    if classes := scores.by_class():
        parts.append(f"By class (--by type --set class=NAME shows one):\n{table_text(by_class(classes, tables))}")
    return "\n\n".join([*parts, notes_text(omitted, warnings)])


def _loose_texts(scores: Scores) -> list[str]:
    keys = select(scores, Selection(loose=True)) if scores.counts().loose else []
    return [loose_text([case(scores, key) for key in keys[:MOST_LOOSE_LISTED]], len(keys))] if keys else []


def _shares(figures: list[Figure]) -> str:
    shares = [f"{each.interval.text}{each.small_mark} of {each.caption}" for each in figures if each.interval]
    return ", ".join(shares)
