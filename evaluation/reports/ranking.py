"""The ranking and the paired verdicts, with the cases behind their figures."""

from collections.abc import Mapping
from typing import NamedTuple

from evaluation.comparing import Comparison, Standing
from evaluation.comparing.behind import Wanted, findings
from evaluation.comparing.cells import CELLS, ROWS, TableScope
from evaluation.comparing.counted import counted_names, is_judged, is_printed
from evaluation.comparing.pairs import OutcomeChange, RunPair
from evaluation.reports.casebook import Casebook, ReportFigure
from evaluation.reports.run_part import RunPart
from evaluation.scoring.cases import CaseKey, Selection
from evaluation.scoring.field_cases import select
from evaluation.scoring.figures import Figure
from evaluation.scoring.intervals import Share
from schema.wording import plural


class Rank(NamedTuple):
    standing: Standing
    shares: list[tuple[ReportFigure, Share]]
    """Complete documents, invented values and correct ones; then matching cells and found rows."""
    counts: list[ReportFigure]
    """Extra cells, and errors."""


class Paired(NamedTuple):
    pair: RunPair
    fixed: list[ReportFigure]
    broke: list[ReportFigure]


def ranks(comparison: Comparison, parts: Mapping[str, RunPart], book: Casebook) -> list[Rank]:
    return [_rank(comparison, each, parts[each.name], book) for each in comparison.standings]


def pairs(comparison: Comparison, parts: Mapping[str, RunPart], book: Casebook) -> list[Paired]:
    """A change lists the side that failed, as that is the one with a cause and a crop."""

    def show(failing: Standing, changes: list[OutcomeChange], noun: str, what: str) -> ReportFigure:
        keys = [CaseKey(each.after.subject.key, each.field) for each in changes]
        return parts[failing.name].show(Figure(plural(len(keys), noun), what, Selection(), f"{noun}s {what}"), keys)

    def show_items(failing: Standing, other: Standing, part: TableScope, what: str) -> ReportFigure:
        lost = findings(comparison, Wanted("broke", failing.name, before=other.name, part=part))
        figure = Figure(plural(len(lost), part.unit.removesuffix("s")), what, Selection(), f"{part.unit} {what}")
        return book.show_findings(figure, failing.name, "tables", lost)

    found = []
    for pair in comparison.pairs:
        sides = (
            (pair.before, pair.after, pair.fixed, f"that {pair.after.name} fixed"),
            (pair.after, pair.before, pair.broke, f"that {pair.before.name} had right"),
        )
        both = []
        for side, other, changes, what in sides:
            shown = []
            if comparison.has_fields:
                shown += [show(side, changes.values, "value", what), show(side, changes.documents, "document", what)]
            if comparison.has_tables:
                shown += [show_items(side, other, part, what) for part in (CELLS, ROWS)]
            both.append(shown)
        found.append(Paired(pair, *both))
    return found


def _rank(comparison: Comparison, standing: Standing, part: RunPart, book: Casebook) -> Rank:
    name = standing.name

    def show(text: str, what: str, wanted: Wanted) -> ReportFigure:
        figure = Figure(text, what, Selection(), f"{what} · in the ranking")
        return book.show_findings(figure, name, "tables" if wanted.part else "errors", findings(comparison, wanted))

    shares, counts = _field_shares(standing, part) if comparison.has_fields else [], []
    if comparison.has_tables:
        for unit, share in ((CELLS, standing.cells), (ROWS, standing.rows)):
            count, true = standing.tables.count(unit), Wanted("printed", name, part=unit)
            shares.append((show(f"{count.right:,}/{count.true:,}", unit.title, true), share))
        extra = standing.tables.count(CELLS).extra
        counts.append(show(f"{extra:,}", "extra cells", Wanted("invented", name, part=CELLS)))
    return Rank(standing, shares, [*counts, show(f"{standing.tally.errors:,}", "errors", Wanted("errors", name))])


def _field_shares(standing: Standing, part: RunPart) -> list[tuple[ReportFigure, Share]]:
    judged, absent, printed = [], list[CaseKey](), list[CaseKey]()
    for document in standing.documents:
        key = document.subject.key
        if is_judged(standing.schema, document):
            judged.append(CaseKey(key, None))
        for name in counted_names(document):
            (printed if is_printed(document, name) else absent).append(CaseKey(key, name))
    in_order = [*select(part.scores, Selection()), *select(part.scores, Selection("documents"))]
    places = {key: place for place, key in enumerate(in_order)}

    def ratio(hits: int, keys: list[CaseKey], what: str) -> ReportFigure:
        failures_first = sorted(keys, key=lambda key: places.get(key, -1))
        figure = Figure(f"{hits:,}/{len(keys):,}", what, Selection(), f"{what} · in the ranking")
        return part.show(figure, failures_first)

    return [
        (ratio(standing.tally.complete, judged, "documents"), standing.complete),
        (ratio(standing.tally.invented, absent, "absent values"), standing.invented),
        (ratio(standing.tally.correct, printed, "printed values"), standing.correct),
    ]
