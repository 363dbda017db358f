"""A run's failures by cause, and its correct but not exact answers by pattern."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluation.metrics.causes.cause import TITLES, Cause, Diagnosis
from evaluation.metrics.causes.diagnosis import Pages, diagnose, failure_of
from evaluation.metrics.causes.difference import TextDifference, difference
from evaluation.metrics.causes.patterns import SpellingPattern, pattern_of
from evaluation.metrics.causes.shapes import (
    CauseJson,
    CausePlaceJson,
    CausesJson,
    FailureJson,
    SpellingPatternJson,
    StretchJson,
    TextDifferenceJson,
)
from evaluation.scoring.cases import CaseKey
from evaluation.scoring.outcomes import FAILURES, DocumentScore
from projects.system.progress import Monitor
from schema.fields import Schema
from schema.normalise import Value, normalise, units
from schema.text import clean, letters
from schema.values.loose import why_loose
from schema.values.stored import value_of
from schema.values.verdicts import NO_ANSWER
from schema.wording import plural

_PATTERNS_PRINTED = 20


class Group(NamedTuple):
    id: str
    title: str
    cases: list[CaseKey]
    fields: Counter[str]

    @property
    def where(self) -> str:
        return ", ".join(f"{name} {number:,}" for name, number in self.fields.most_common())


class Explained(NamedTuple):
    """One document's causes and patterns, by field."""

    document: DocumentScore
    diagnoses: dict[str, Diagnosis]
    patterns: dict[str, SpellingPattern]
    lacks_words: bool


@dataclass(frozen=True)
class Causes:
    schema: Schema
    documents: Mapping[int, Explained]
    run: str = ""

    @property
    def by_cause(self) -> list[Group]:
        """The failures by cause: the largest group first, and those without evidence last."""
        cases: defaultdict[Cause, list[CaseKey]] = defaultdict(list)
        for key, each in self.documents.items():
            for name, diagnosis in each.diagnoses.items():
                cases[diagnosis.cause].append(CaseKey(key, name))
        groups = [self._group(cause, title, cases[cause]) for cause, title in TITLES.items() if cases[cause]]
        return sorted(groups, key=lambda group: (group.id == "unknown", -len(group.cases)))

    @property
    def by_pattern(self) -> list[Group]:
        cases: defaultdict[SpellingPattern, list[CaseKey]] = defaultdict(list)
        for key, each in self.documents.items():
            for name, pattern in each.patterns.items():
                cases[pattern].append(CaseKey(key, name))
        groups = [self._group(pattern.title, pattern.title, keys) for pattern, keys in cases.items()]
        return sorted(groups, key=lambda group: (-len(group.cases), group.title))

    def _group(self, id: str, title: str, cases: list[CaseKey]) -> Group:
        rows = Counter(self.documents[key].document.row(name or "") for key, name in cases)
        return Group(id, title, cases, rows)

    @property
    def without_words(self) -> list[int]:
        """Documents with a failure whose pages' words are not known."""
        return [key for key, each in self.documents.items() if each.lacks_words]

    def to_json(self) -> dict[str, Any]:
        causes = self.by_cause
        cases = [self._failure_json(key, name or "") for group in causes for key, name in group.cases]
        return CausesJson(
            failures=len(cases),
            documents_without_words=len(self.without_words),
            causes=[
                CauseJson(cause=each.id, title=each.title, count=len(each.cases), fields=each.fields) for each in causes
            ],
            patterns=[self._pattern_json(each) for each in self.by_pattern],
            cases=cases,
        ).as_json()

    def _pattern_json(self, group: Group) -> SpellingPatternJson:
        names = [self.documents[key].document.subject.name for key, _ in group.cases]
        return SpellingPatternJson(field=next(iter(group.fields)), title=group.title, count=len(names), documents=names)

    def _failure_json(self, key: int, name: str) -> FailureJson:
        document = self.documents[key].document
        diagnosis = self.documents[key].diagnoses[name]
        marked = marks(self.schema, document, name)
        return FailureJson(
            document=document.subject.name,
            field=name,
            outcome=document.verdicts[name].outcome,
            true=document.truth.fields[name].value,
            read=document.answers.get(name, NO_ANSWER).value,
            cause=diagnosis.cause,
            why=diagnosis.why,
            places=[CausePlaceJson(page=place.page, box=list(place.box)) for place in diagnosis.places],
            places_are_ours=diagnosis.ours and bool(diagnosis.places),
            difference=_difference_json(marked) if marked else None,
        )

    def text(self) -> str:
        causes, patterns = self.by_cause, self.by_pattern
        lines = [f"{plural(sum(len(each.cases) for each in causes), 'failure')} by cause"]
        lines += [f"{len(each.cases):>7,} x {each.title} ({clean(each.where)})" for each in causes]
        if unknown := self.without_words:
            lines.append(f"For {plural(len(unknown), 'document')}, the causes rest on values and boxes alone.")
        if patterns:
            lines += ["", f"{sum(len(each.cases) for each in patterns):,} correct but not exact, by pattern"]
            lines += [f"{len(each.cases):>7,} x {clean(each.title)}" for each in patterns[:_PATTERNS_PRINTED]]
            if rest := patterns[_PATTERNS_PRINTED:]:
                lines.append(f"and {plural(len(rest), 'more pattern')}, which --json lists")
        return "\n".join(lines)


def explain(
    schema: Schema,
    documents: Iterable[DocumentScore],
    words: Callable[[int], Pages | None] = lambda _: None,
    run: str = "",
    earlier: Causes | None = None,
    monitor: Monitor | None = None,
) -> Causes:
    """Finds the cause of every failure. Without `words`, it goes by the values and boxes alone.

    What still holds of `earlier` is not worked out again.
    """
    known = earlier.documents if earlier and earlier.schema == schema else {}
    explained = {}
    listed = list(documents)
    for done, document in enumerate(listed):
        key = document.subject.key
        before = known.get(key)
        if before and before.document == document and not before.lacks_words:
            explained[key] = before
            continue
        if monitor:
            monitor.report(done, len(listed), "Finding causes")
        explained[key] = _explained(schema, document, words)
    return Causes(schema, explained, run)


def _explained(schema: Schema, document: DocumentScore, words: Callable[[int], Pages | None]) -> Explained:
    is_failing = has_failure(document)
    pages = words(document.subject.key) if is_failing else None
    diagnoses = {}
    for name in document.verdicts:
        if failure := failure_of(schema, document, name):
            diagnoses[name] = diagnose(failure, pages)
    return Explained(document, diagnoses, _patterns(schema, document), lacks_words=is_failing and pages is None)


def has_failure(document: DocumentScore) -> bool:
    return any(verdict.outcome in FAILURES for verdict in document.verdicts.values())


def marks(schema: Schema, document: DocumentScore, name: str) -> TextDifference | None:
    """Marks the characters that make an answer wrong, or that keep a correct one from being exact."""
    field, verdict = schema.field(name) or document.extra_fields.get(name), document.verdicts.get(name)
    if field is None or verdict is None or verdict.exact or verdict.outcome not in ("wrong", "correct"):
        return None
    label, answer = document.truth.fields[name], document.answers[name]
    true, read = label.value or "", answer.value or ""
    if verdict.outcome == "correct":
        return difference(true, read)
    if field.kind in ("text", "choice"):
        return difference(true, read, letters_only=letters(true) != letters(read))
    given = normalise(document.answers_schema(schema, name), field, read, number=answer.number)
    return _as_taken(value_of(field, label), given) or difference(true, read)


def _as_taken(true: Value, given: Value) -> TextDifference | None:
    """Compares typed values as they are taken, as two spellings of a date differ all over. None for a misfit."""
    if not units.agree(true.unit, given.unit):
        return difference(*(each.text if each.ambiguous else f"{each.text} {each.unit}" for each in (true, given)))
    return difference(true.text, given.text) if given.fits else None


def _difference_json(marked: TextDifference) -> TextDifferenceJson:
    true, read = ([StretchJson(**stretch._asdict()) for stretch in side] for side in marked)
    return TextDifferenceJson(true=true, read=read)


def _patterns(schema: Schema, document: DocumentScore) -> dict[str, SpellingPattern]:
    patterns = {}
    for name, verdict in document.verdicts.items():
        if verdict.outcome == "correct" and not verdict.exact:
            field = schema.field(name) or document.extra_fields[name]
            answer = document.answers[name].value or ""
            if verdict.loose:
                patterns[name] = SpellingPattern(document.row(name), why_loose(field, verdict.loose))
            else:
                patterns[name] = pattern_of(field, document.truth.fields[name], answer, document.row(name))
    return patterns
