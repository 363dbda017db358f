"""The findings behind each figure of a comparison."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from evaluation.cases import Case, CaseKey, case
from evaluation.comparing.comparison import Comparison, shortened
from evaluation.comparing.review import confidence
from evaluation.comparing.standings import is_printed
from evaluation.findings import Finding, Pointer
from evaluation.outcomes import FAILURES, DocumentKey
from evaluation.scores import Scores
from schema.sheet import Slot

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

    @property
    def title(self) -> str:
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


def findings(comparison: Comparison, wanted: Wanted) -> list[Finding]:
    """Failures first."""
    if not {wanted.run, wanted.before or wanted.run} <= comparison.scores.keys():
        return []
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
    return sorted(found, key=lambda each: not each.failed)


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
        elif document.complete is None:
            continue
        elif kind == "complete":
            names = [None]
        elif (sure := confidence(standing.schema, document)) is not None and sure >= wanted.confidence:
            names = [name for name in outcomes if outcomes[name] in FAILURES]
            names = names or [None]
        yield from (CaseKey(key, name) for name in names)


def _finding(key: CaseKey, found: Case, run: str) -> Finding:
    slot, answer = Slot(found.field) if found.field else None, found.answer
    pointers = (Pointer(f"{run}: {shortened(answer.value)}", answer.places, found.failed),) if answer.value else ()
    words = (found.true_text, found.answer_text, found.why)
    return Finding(int(key.document), found.document, slot, found.verdict, found.failed, *words, pointers, run)


def _changed(key: CaseKey, earlier: Scores, later: Scores, wanted: Wanted) -> Finding:
    """With both runs' boxes. A whole document is shown at the field that kept one of them from completing it."""
    before, after = case(earlier, key), case(later, key)
    at = CaseKey(key.document, before.field or after.field or None)
    old, new = _finding(at, case(earlier, at), wanted.before), _finding(at, case(later, at), wanted.run)
    if key.field is None:
        why = f"{wanted.before}: {before.why}" if before.failed else f"{wanted.run}: {after.why}"
    else:
        read = f" ({shortened(before.answer.value)})" if before.answer.value else ""
        why = f"{wanted.before} was {before.standing.replace('_', ' ')}{read}. {after.why}"
    return new._replace(verdict=after.verdict, failed=after.failed, why=why, pointers=old.pointers + new.pointers)
