"""A report's answer: the verdict, the ranking and where the runs differ, with the cases behind their figures."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from evaluation.comparing import Comparison, Standing, matrices
from evaluation.comparing import cases as compared
from evaluation.comparing.cells import CELLS, ROWS
from evaluation.comparing.changes import Changes
from evaluation.comparing.counted import counted_names, is_judged, is_printed
from evaluation.comparing.differences import Differences, differences, where
from evaluation.comparing.pairs import RunPair
from evaluation.reports.casebook import Casebook
from evaluation.reports.run_part import RunPart
from evaluation.scoring.cases import CaseKey, Selection
from evaluation.scoring.figures import Figure, Matrix
from schema.wording import listed, plural

MOST_DIFFERENCES = 8
"""Of each kind. Finding a figure's cases takes a pass over the documents."""


class Paired(NamedTuple):
    pair: RunPair
    fixed: list[Figure]
    broke: list[Figure]


class Place(NamedTuple):
    matrix: Matrix
    rest: str
    """What the matrix leaves out."""


class Opening(NamedTuple):
    verdict: str
    margin: str
    ranking: Matrix
    rule: str
    places: list[Place]


def opening(comparison: Comparison, parts: Mapping[str, RunPart], book: Casebook) -> Opening:
    link = _Linker(comparison, parts, book).link
    found = differences(comparison) if comparison.verdict else []
    ranking = matrices.overview(comparison).map(link)
    places = [Place(each.matrix(each.differing[:MOST_DIFFERENCES]).map(link), _rest(each)) for each in found]
    if not comparison.verdict:
        return Opening(_alone(comparison), "", ranking, f"On {plural(comparison.shared, 'document')}.", [])
    margin = f"{comparison.margin} {where(found)}".strip()
    return Opening(comparison.verdict, margin, ranking, matrices.ranking_rule(comparison), places)


def _alone(comparison: Comparison) -> str:
    """Returns how the only run did, or why there is no answer."""
    standing, *others = comparison.standings
    if not comparison.shared:
        return "These runs share no scored document." if others else f"Nothing of {standing.name} is scored yet."
    counts, cells = standing.counts, standing.tables.count(CELLS)
    facts = {
        f"reads {counts.correct:,} of {plural(counts.printed, 'value')} correctly": counts.printed,
        f"invents {plural(counts.invented, 'value')}": counts.invented or not (counts.printed or cells.true),
        f"matches {cells.right:,} of {plural(cells.true, 'cell')}": cells.true,
        f"completes {counts.complete:,} of {plural(counts.judged, 'document')}": counts.judged,
    }
    return f"{standing.name} {listed([fact for fact, applies in facts.items() if applies])}."


def _rest(found: Differences) -> str:
    smaller = len(found.differing[MOST_DIFFERENCES:])
    counts = {plural(smaller, "more difference"): smaller, f"{len(found.same):,} with no difference": len(found.same)}
    return listed([words for words, number in counts.items() if number])


class _Linker:
    """A run's own values and documents are listed as in its section, with their causes."""

    def __init__(self, comparison: Comparison, parts: Mapping[str, RunPart], book: Casebook) -> None:
        self._comparison, self._parts, self._book = comparison, parts, book
        self._keys = {each.name: _keys_of(each, parts[each.name]) for each in comparison.standings}

    def link(self, figure: Figure) -> Figure:
        selection = figure.selection
        if selection is None:
            return figure
        run = selection.run
        figure = figure._replace(title=compared.list_title(selection).removeprefix(f"{run} · "))
        if selection.what in ("values", "documents") and not selection.before:
            return self._parts[run].link_keys(figure, self._keys[run][selection])
        topic = "tables" if selection.what in ("cells", "rows", "whole rows") else selection.what
        return self._book.link(figure, run, topic, compared.select(self._comparison, selection))


def _keys_of(standing: Standing, part: RunPart) -> Mapping[Selection, list[CaseKey]]:
    """Returns the shared documents, and the printed and invented values of all fields and of each, failures first."""
    found: defaultdict[tuple[str, str | None, tuple[str, ...]], list[CaseKey]] = defaultdict(list)
    for document in standing.documents:
        key = document.subject.key
        if is_judged(document):
            found["documents", None, ()].append(CaseKey(key, None))
        for name in counted_names(document):
            verdicts: tuple[str, ...] = ("invented",) if document.verdicts[name].outcome == "invented" else ()
            if verdicts or is_printed(document, name):
                for field in (None, document.row(name)):
                    found["values", field, verdicts].append(CaseKey(key, name))
    in_order = [*part.index.select(Selection()), *part.index.select(Selection("documents"))]
    places = {key: place for place, key in enumerate(in_order)}
    keys: defaultdict[Selection, list[CaseKey]] = defaultdict(list)
    for (what, field, verdicts), own in found.items():
        keys[Selection(what, field, verdicts, run=standing.name)] = sorted(own, key=lambda key: places.get(key, -1))
    return keys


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
