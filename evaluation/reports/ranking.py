"""The ranking and the paired verdicts, with the cases behind their figures."""

from collections.abc import Mapping
from typing import NamedTuple

from evaluation.comparing import Comparison, Standing
from evaluation.comparing import cases as compared
from evaluation.comparing.cells import CELLS, ROWS
from evaluation.comparing.changes import Changes
from evaluation.comparing.counted import counted_names, is_judged, is_printed
from evaluation.comparing.pairs import RunPair
from evaluation.reports.casebook import Casebook
from evaluation.reports.run_part import RunPart
from evaluation.scoring.cases import CaseKey, Selection
from evaluation.scoring.figures import Figure
from evaluation.scoring.intervals import Share
from schema.wording import plural


class Rank(NamedTuple):
    standing: Standing
    figures: list[Figure]
    """Complete documents, invented and correct values; matching cells, found rows and extra cells; errors."""


class Paired(NamedTuple):
    pair: RunPair
    fixed: list[Figure]
    broke: list[Figure]


def ranks(comparison: Comparison, parts: Mapping[str, RunPart], book: Casebook) -> list[Rank]:
    return [_rank(comparison, each, parts[each.name], book) for each in comparison.standings]


def pairs(comparison: Comparison, parts: Mapping[str, RunPart], book: Casebook) -> list[Paired]:
    """Returns what each later run fixed and broke. Each lists the side that failed, for its cause and crop."""

    def figures(failing: str, other: str, changes: Changes, caption: str) -> list[Figure]:
        linked = _field_changes(parts[failing], changes, caption) if comparison.has_fields else []
        if comparison.has_tables:
            for scope, noun in ((CELLS, "cell"), (ROWS, "row")):
                lost = compared.select(comparison, scope.selection(failing, "broke", before=other))
                linked.append(book.link(_change_figure(len(lost), noun, caption), failing, "tables", lost))
        return linked

    found = []
    for pair in comparison.pairs:
        before, after = pair.before.name, pair.after.name
        fixed = figures(before, after, pair.fixed, f"that {after} fixed")
        broke = figures(after, before, pair.broke, f"that {before} had right")
        found.append(Paired(pair, fixed, broke))
    return found


def _field_changes(failing: RunPart, changes: Changes, caption: str) -> list[Figure]:
    values = [CaseKey(change.after.subject.key, change.field) for change in changes.values]
    documents = [CaseKey(document.subject.key, None) for document in changes.documents]
    return [
        failing.link_keys(_change_figure(len(values), "value", caption), values),
        failing.link_keys(_change_figure(len(documents), "document", caption), documents),
    ]


def _change_figure(number: int, noun: str, caption: str) -> Figure:
    return Figure(plural(number, noun), caption, title=f"{noun}s {caption}")


def _rank(comparison: Comparison, standing: Standing, part: RunPart, book: Casebook) -> Rank:
    run = standing.name

    def link(figure: Figure, topic: str, selection: Selection) -> Figure:
        return book.link(figure, run, topic, compared.select(comparison, selection))

    figures = _field_figures(standing, part) if comparison.has_fields else []
    if comparison.has_tables:
        for scope in (CELLS, ROWS):
            counts = standing.tables.count(scope)
            right = _figure(f"{counts.right:,}/{counts.true:,}", scope.title, standing.share_of(scope))
            figures.append(link(right, "tables", scope.selection(run)))
        extra = _figure(f"{standing.tables.count(CELLS).extra:,}", "extra cells")
        figures.append(link(extra, "tables", CELLS.selection(run, "extra")))
    figures.append(link(_figure(f"{standing.counts.errors:,}", "errors"), "errors", Selection("errors", run=run)))
    return Rank(standing, figures)


def _field_figures(standing: Standing, part: RunPart) -> list[Figure]:
    """Returns the complete documents, invented values and correct values, each linked to all that it is a share of."""
    judged, absent, printed = [], [], []
    for document in standing.documents:
        key = document.subject.key
        if is_judged(document):
            judged.append(CaseKey(key, None))
        for name in counted_names(document):
            if is_printed(document, name):
                printed.append(CaseKey(key, name))
            else:
                absent.append(CaseKey(key, name))
    in_order = [*part.index.select(Selection()), *part.index.select(Selection("documents"))]
    places = {key: place for place, key in enumerate(in_order)}

    def ratio(hits: int, keys: list[CaseKey], caption: str, interval: Share) -> Figure:
        failures_first = sorted(keys, key=lambda key: places.get(key, -1))
        return part.link_keys(_figure(f"{hits:,}/{len(keys):,}", caption, interval), failures_first)

    return [
        ratio(standing.counts.complete, judged, "documents", standing.complete),
        ratio(standing.counts.invented, absent, "absent values", standing.invented),
        ratio(standing.counts.correct, printed, "printed values", standing.correct),
    ]


def _figure(text: str, caption: str, interval: Share | None = None) -> Figure:
    return Figure(text, caption, title=f"{caption} · in the ranking", interval=interval)
