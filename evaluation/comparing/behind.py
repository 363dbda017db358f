"""The findings behind each figure of a comparison."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from evaluation.comparing.cells import CELLS, ItemChange, TableItem, Tables, TableScope
from evaluation.comparing.comparison import Comparison
from evaluation.comparing.counted import is_judged, is_printed
from evaluation.comparing.review import FAULTS, confidence
from evaluation.scoring.cases import Case, CaseKey, Pointer, shortened
from evaluation.scoring.field_cases import case
from evaluation.scoring.scores import Scores
from projects.answer_locales import DocumentKey
from schema.labels import Slot

Kind = Literal["complete", "invented", "printed", "errors", "field", "passed", "document", "fixed", "broke"]
DOCUMENTS = ""
"""In place of a field: whole documents."""
_TITLES: dict[Kind, str] = {
    "complete": "documents",
    "invented": "invented",
    "printed": "printed values",
    "errors": "errors",
}


class Wanted(NamedTuple):
    """Names a figure, whatever becomes of its count."""

    kind: Kind
    run: str
    field: str | None = None
    """None is every field."""
    before: str = ""
    """The run that `run` fixed or broke things against."""
    confidence: float = 0
    document: DocumentKey = 0
    part: TableScope | None = None
    """Cells or rows in place of fields: `printed` is then the true ones, and `invented` the extra ones."""

    @property
    def title(self) -> str:
        if self.part:
            runs = f"{self.before} → {self.run}" if self.before else self.run
            what = {"printed": "", "invented": "extra", "document": "this document"}.get(self.kind, self.kind)
            return " · ".join(filter(None, (runs, what, self.part.title)))
        if self.kind in ("fixed", "broke"):
            what = "documents" if self.field == DOCUMENTS else self.field or "all fields"
            return f"{self.before} → {self.run} · {self.kind} · {what}"
        if self.kind == "passed":
            return f"{self.run} · passing at confidence {self.confidence:g}"
        if self.kind == "document":
            return f"{self.field or 'the document'} · by every run"
        if self.kind == "invented" and self.field:
            return f"{self.run} · invented · {self.field}"
        return f"{self.run} · {_TITLES.get(self.kind, self.field)}"


def case_of(comparison: Comparison, run: str, key: CaseKey) -> Case:
    return case(_scores(comparison, run, key.document), key)


def _scores(comparison: Comparison, run: str, *only: DocumentKey) -> Scores:
    """Enough to word cases with: nothing is counted."""
    scores, documents = Scores(comparison.standing(run).schema), comparison.scores[run]
    scores.documents = {key: documents[key] for key in only if key in documents} if only else dict(documents)
    return scores


def findings(comparison: Comparison, wanted: Wanted) -> list[Case]:
    """Failures first."""
    if not {wanted.run, wanted.before or wanted.run} <= comparison.scores.keys():
        return []
    if wanted.part:
        return sorted(_table_findings(comparison, wanted, wanted.part), key=lambda each: not each.failed)
    if wanted.kind == "document":
        key = CaseKey(wanted.document, wanted.field)
        runs = dict.fromkeys([wanted.run, *(each.name for each in comparison.standings)])
        return [_finding(key, case_of(comparison, run, key), run) for run in runs]
    scores = _scores(comparison, wanted.run)
    if wanted.kind in ("fixed", "broke"):
        pair, earlier = comparison.pair(wanted.before, wanted.run), _scores(comparison, wanted.before)
        changes = pair.fixed if wanted.kind == "fixed" else pair.broke
        values = (each for each in changes.values if wanted.field in (None, each.after.row(each.field or "")))
        chosen = changes.documents if wanted.field == DOCUMENTS else values
        return [_changed(CaseKey(each.after.subject.key, each.field), earlier, scores, wanted) for each in chosen]
    found = [_finding(key, case(scores, key), wanted.run) for key in _keys(comparison, wanted)]
    if wanted.kind == "errors":  # to the fields, a document with only a table checked is left out
        found = [each._replace(verdict="error", failed=True) for each in found]
    if wanted.kind == "passed":
        found += _passing_cells(comparison, wanted)
    return sorted(found, key=lambda each: not each.failed)


def tables_of(comparison: Comparison, run: str, key: DocumentKey) -> Tables:
    """Of any document, shared or not."""
    return Tables.of(comparison.standing(run).schema, comparison.scores[run][key])


def _table_findings(comparison: Comparison, wanted: Wanted, part: TableScope) -> list[Case]:
    if wanted.kind in ("fixed", "broke"):
        pair = comparison.pair(wanted.before, wanted.run)
        changes = pair.fixed if wanted.kind == "fixed" else pair.broke
        return [_changed_item(each, wanted) for each in changes.within(part)]
    if wanted.kind == "document":
        is_there = wanted.document in comparison.scores[wanted.run]
        items = tables_of(comparison, wanted.run, wanted.document).within(part) if is_there else []
    else:
        every = comparison.standing(wanted.run).tables.within(part)
        items = [each for each in every if each.is_true == (wanted.kind == "printed")]
    return [_item_finding(each, wanted.run)._replace(failed=not part.is_right(each.verdict)) for each in items]


def _item_finding(item: TableItem, run: str) -> Case:
    found = item.finding
    pointers = tuple(each._replace(text=f"{run}: {shortened(found.read)}") for each in found.pointers)
    return found._replace(pointers=pointers, run=run)


def _changed_item(change: ItemChange, wanted: Wanted) -> Case:
    """With both runs' boxes."""
    old = _item_finding(change.before, wanted.before) if change.before else None
    if change.after is None:
        assert old
        why = f"{wanted.before} had an extra one ({shortened(old.read)}), and {wanted.run} has not."
        return old._replace(verdict="fixed", failed=False, read="", why=why, run=wanted.run)
    new = _item_finding(change.after, wanted.run)._replace(failed=wanted.kind == "broke")
    if old is None:
        return new._replace(why=f"{new.why} {wanted.before} had fewer extra ones here.")
    read = f" ({shortened(old.read)})" if old.read else ""
    return new._replace(why=f"{new.why} {wanted.before}: {old.verdict}{read}.", pointers=old.pointers + new.pointers)


def _passing_cells(comparison: Comparison, wanted: Wanted) -> Iterator[Case]:
    """The failing cells of the documents that pass without review."""
    standing = comparison.standing(wanted.run)
    for document, tables in zip(standing.documents, standing.document_tables, strict=True):
        sure = (
            confidence(standing.schema, document) if tables.documents and is_judged(standing.schema, document) else None
        )
        if sure is not None and sure >= wanted.confidence:
            failing = (each for each in tables.within(CELLS) if not CELLS.is_right(each.verdict))
            yield from (_item_finding(each, wanted.run) for each in failing)


def _keys(comparison: Comparison, wanted: Wanted) -> Iterator[CaseKey]:
    standing, kind = comparison.standing(wanted.run), wanted.kind
    for document in standing.documents:
        key, outcomes = document.subject.key, {name: each.outcome for name, each in document.verdicts.items()}
        names: list[str | None] = []
        if kind == "printed":
            names = [name for name in outcomes if is_printed(document, name)]
        elif kind == "invented":
            names = [
                name for name in outcomes if outcomes[name] == "invented" and wanted.field in (None, document.row(name))
            ]
        elif kind == "field":
            names = [name for name in outcomes if document.row(name) == wanted.field and is_printed(document, name)]
        elif kind == "errors":
            names = [] if document.error is None else [None]
        elif not is_judged(standing.schema, document):
            continue
        elif kind == "complete":
            names = [None]
        elif (sure := confidence(standing.schema, document)) is not None and sure >= wanted.confidence:
            names = [name for name in outcomes if outcomes[name] in FAULTS]
            names = names or [None]
        yield from (CaseKey(key, name) for name in names)


def _finding(key: CaseKey, found: Case, run: str) -> Case:
    slot, answer = Slot(found.field) if found.field else None, found.answer
    pointers = (Pointer(f"{run}: {shortened(answer.value)}", answer.places, found.failed),) if answer.value else ()
    words = (found.true, found.read, found.why)
    return Case(int(key.document), found.document, slot, found.verdict, found.failed, *words, pointers, run)


def _changed(key: CaseKey, earlier: Scores, later: Scores, wanted: Wanted) -> Case:
    """With both runs' boxes. A whole document is shown at the field that kept one of them from completing it."""
    before, after = case(earlier, key), case(later, key)
    at = CaseKey(key.document, before.field or after.field or None)
    old, new = _finding(at, case(earlier, at), wanted.before), _finding(at, case(later, at), wanted.run)
    if key.field is None:
        why = f"{wanted.before}: {before.why}" if before.failed else f"{wanted.run}: {after.why}"
    else:
        read = f" ({shortened(before.answer.value)})" if before.answer.value else ""
        why = f"{wanted.before} was {(before.outcome or '').replace('_', ' ')}{read}. {after.why}"
    return new._replace(verdict=after.verdict, failed=after.failed, why=why, pointers=old.pointers + new.pointers)
