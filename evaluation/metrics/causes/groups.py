"""A run's failures by cause, and its correct but not exact answers by pattern."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluation.metrics.causes.cause import TITLES, Cause, Diagnosis
from evaluation.metrics.causes.diagnosis import Pages, diagnose, failure_of
from evaluation.metrics.causes.difference import TextDifference, difference
from evaluation.metrics.causes.patterns import SpellingPattern, pattern_of
from evaluation.scoring.cases import Case, CaseKey
from evaluation.scoring.field_cases import case
from evaluation.scoring.outcomes import FAILURES, DocumentScore
from evaluation.scoring.scores import Scores
from projects.answer_locales import DocumentKey
from projects.system.progress import Monitor
from schema.fields import Schema
from schema.labels import Slot
from schema.normalise import normalise, units
from schema.text import clean, letters
from schema.values.stored import value_of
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
    """One document's part."""

    document: DocumentScore
    diagnoses: dict[str, Diagnosis]
    patterns: dict[str, SpellingPattern]
    lacks_words: bool


@dataclass(frozen=True)
class Causes:
    schema: Schema
    documents: Mapping[DocumentKey, Explained]
    run: str = ""

    @property
    def by_cause(self) -> list[Group]:
        """The largest first, and those without evidence last."""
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
    def without_words(self) -> list[DocumentKey]:
        """Documents with a failure whose pages' words are not known."""
        return [key for key, each in self.documents.items() if each.lacks_words]

    @property
    def findings(self) -> list[Case]:
        """Every failure, cause by cause. Its verdict is the cause."""
        return [self.finding(key) for group in self.by_cause for key in group.cases]

    def finding(self, key: CaseKey) -> Case:
        document, diagnoses, *_ = self.documents[key.document]
        shown = case(Scores(self.schema, [document]), key)
        diagnosis = diagnoses[shown.field]
        return Case(
            key.document if isinstance(key.document, int) else 0,
            shown.document,
            Slot(shown.field),
            diagnosis.title,
            True,
            shown.true,
            shown.read,
            diagnosis.why,
            diagnosis.pointers(self.run, shown.answer.value),
        )

    def to_json(self) -> dict[str, Any]:
        causes = self.by_cause
        return {
            "failures": sum(len(group.cases) for group in causes),
            "documents_without_words": len(self.without_words),
            "causes": [
                {"cause": each.id, "title": each.title, "count": len(each.cases), "fields": dict(each.fields)}
                for each in causes
            ],
            "patterns": [
                {
                    "field": next(iter(each.fields)),
                    "title": each.title,
                    "count": len(each.cases),
                    "documents": [self.documents[key].document.subject.name for key, _ in each.cases],
                }
                for each in self.by_pattern
            ],
            "cases": [self._case_json(key, name or "") for group in causes for key, name in group.cases],
        }

    def _case_json(self, key: DocumentKey, name: str) -> dict[str, Any]:
        document, diagnoses, *_ = self.documents[key]
        diagnosis, answer, marked = diagnoses[name], document.answers.get(name), marks(self.schema, document, name)
        return {
            "document": document.subject.name,
            "field": name,
            "outcome": document.verdicts[name].outcome,
            "true": document.truth.fields[name].value,
            "read": answer.value if answer else None,
            "cause": diagnosis.cause,
            "why": diagnosis.why,
            "places": [{"page": place.page, "box": list(place.box)} for place in diagnosis.places],
            "places_are_ours": diagnosis.ours and bool(diagnosis.places),
            "difference": marked
            and {side: [each._asdict() for each in runs] for side, runs in marked._asdict().items()},
        }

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
    words: Callable[[DocumentKey], Pages | None] = lambda _: None,
    run: str = "",
    earlier: Causes | None = None,
    monitor: Monitor | None = None,
) -> Causes:
    """Without `words`, by the values and boxes alone. What still holds of `earlier` is not worked out again."""
    known = earlier.documents if earlier and earlier.schema == schema else {}
    explained, listed = {}, list(documents)
    for done, document in enumerate(listed):
        key = document.subject.key
        if (before := known.get(key)) and before.document == document and not before.lacks_words:
            explained[key] = before
            continue
        if monitor:
            monitor.report(done, len(listed), "Finding causes")
        failures = {name: each for name in document.verdicts if (each := failure_of(schema, document, name))}
        pages = words(key) if failures else None
        diagnoses = {name: diagnose(failure, pages) for name, failure in failures.items()}
        explained[key] = Explained(document, diagnoses, _patterns(schema, document), bool(failures) and pages is None)
    return Causes(schema, explained, run)


def has_failure(document: DocumentScore) -> bool:
    return any(verdict.outcome in FAILURES for verdict in document.verdicts.values())


def marks(schema: Schema, document: DocumentScore, name: str) -> TextDifference | None:
    """The characters that make an answer wrong, or that keep a correct one from being exact."""
    field, verdict = schema.field(name) or document.extra_fields.get(name), document.verdicts.get(name)
    if field is None or verdict is None or verdict.exact or verdict.outcome not in ("wrong", "correct"):
        return None
    true, answer = document.truth.fields[name].value or "", document.answers[name]
    if verdict.outcome == "correct":
        return difference(true, answer.value or "")
    if field.kind in ("text", "choice"):
        return difference(true, answer.value or "", letters_only=letters(true) != letters(answer.value or ""))
    given = normalise(document.answers_schema(schema, name), field, answer.value or "", number=answer.number)
    values = value_of(field, document.truth.fields[name]), given
    if not units.agree(values[0].unit, given.unit):
        return difference(*(each.text if each.ambiguous else f"{each.text} {each.unit}" for each in values))
    # Two spellings of a date differ all over, so typed values are compared as they are taken.
    return difference(*(each.text for each in values)) if values[1].fits else difference(true, answer.value or "")


def _patterns(schema: Schema, document: DocumentScore) -> dict[str, SpellingPattern]:
    return {
        name: pattern_of(field, document.truth.fields[name], document.answers[name].value or "", document.row(name))
        for name, verdict in document.verdicts.items()
        if verdict.outcome == "correct"
        and not verdict.exact
        and (field := schema.field(name) or document.extra_fields[name])
    }
