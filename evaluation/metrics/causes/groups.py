"""A run's failures by cause, and its correct but not exact answers by pattern."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from evaluation.metrics.causes.cause import TITLES, Cause, Failure, quoted
from evaluation.metrics.causes.diagnosis import Pages, cause_of, failure_of
from evaluation.metrics.causes.difference import TextDifference, difference
from evaluation.metrics.causes.patterns import SpellingPattern, pattern_of
from evaluation.scoring.cases import CaseKey
from evaluation.scoring.field_cases import case_in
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
    words: str = ""
    """How a pattern's answers are written, with no mask in it."""

    @property
    def where(self) -> str:
        return ", ".join(f"{name} {number:,}" for name, number in self.fields.most_common())


class Explained(NamedTuple):
    """One document's causes and patterns, by field. The evidence is not kept: `diagnose` finds it for one case."""

    document: DocumentScore
    causes: dict[str, Cause]
    patterns: dict[str, SpellingPattern]
    lacks_words: bool


@dataclass(frozen=True)
class Causes:
    schema: Schema
    documents: Mapping[int, Explained]

    @cached_property
    def by_cause(self) -> list[Group]:
        """The failures by cause: the largest group first, and those without evidence last."""
        cases: defaultdict[Cause, list[CaseKey]] = defaultdict(list)
        for key, each in self.documents.items():
            for name, cause in each.causes.items():
                cases[cause].append(CaseKey(key, name))
        groups = [self._group(cause, title, cases[cause]) for cause, title in TITLES.items() if cases[cause]]
        return sorted(groups, key=lambda group: (group.id == "unknown", -len(group.cases)))

    @cached_property
    def by_pattern(self) -> list[Group]:
        cases: defaultdict[SpellingPattern, list[CaseKey]] = defaultdict(list)
        for key, each in self.documents.items():
            for name, pattern in each.patterns.items():
                cases[pattern].append(CaseKey(key, name))
        groups = [
            self._group(pattern.title, pattern.title, keys)._replace(words=pattern.words or pattern.how)
            for pattern, keys in cases.items()
        ]
        return sorted(groups, key=lambda group: (-len(group.cases), group.title))

    def example(self, group: Group) -> str:
        """Returns the group's first case in words. It fetches that document's labels and answers."""
        key, name = group.cases[0]
        found = case_in(self.schema, self.documents[key].document, name)
        return f"e.g. {quoted(found.read)} for {quoted(found.true)}"

    def _group(self, id: str, title: str, cases: list[CaseKey]) -> Group:
        rows = Counter(self.documents[key].document.row(name or "") for key, name in cases)
        return Group(id, title, cases, rows)

    @property
    def without_words(self) -> list[int]:
        """Documents with a failure whose pages' words are not known."""
        return [key for key, each in self.documents.items() if each.lacks_words]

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


Words = Callable[[int], Pages | None]
"""Gives the words of a document's pages by its id, if they are known."""


def explain(
    schema: Schema, documents: Sequence[DocumentScore], words: Words, earlier: Causes | None, monitor: Monitor
) -> Causes:
    """Finds the cause of every failure. What still holds of `earlier` is not worked out again."""
    known = earlier.documents if earlier and earlier.schema == schema else {}
    explained = {}
    for done, document in enumerate(documents):
        key = document.subject.key
        before = known.get(key)
        if before and before.document is document and not (before.lacks_words and words(key)):
            monitor.stop_if_cancelled()
            explained[key] = before
        else:
            monitor.report(done, len(documents), "Finding causes")
            explained[key] = explain_document(schema, document, words)
    return Causes(schema, explained)


def explain_document(
    schema: Schema,
    document: DocumentScore,
    words: Words,
    find_cause: Callable[[Failure, Pages | None], Cause] = cause_of,
) -> Explained:
    failing = [name for name, verdict in document.verdicts.items() if verdict.outcome in FAILURES]
    pages = words(document.subject.key) if failing else None
    causes = {name: find_cause(failure, pages) for name in failing if (failure := failure_of(schema, document, name))}
    return Explained(document, causes, _patterns(schema, document), lacks_words=bool(failing) and pages is None)


def has_failure(document: DocumentScore) -> bool:
    return any(verdict.outcome in FAILURES for verdict in document.verdicts.values())


def marks(schema: Schema, document: DocumentScore, name: str) -> TextDifference | None:
    """Marks the characters that make an answer wrong, or that keep a correct one from being exact."""
    field, verdict = schema.field(name) or document.extra_fields.get(name), document.verdicts.get(name)
    if field is None or verdict is None or verdict.exact or verdict.outcome not in ("wrong", "correct"):
        return None
    label, answer = document.truth.fields.get(name), document.answers.get(name)
    if label is None or answer is None:  # it has gone since it was scored
        return None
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


def _patterns(schema: Schema, document: DocumentScore) -> dict[str, SpellingPattern]:
    inexact = [
        name for name, verdict in document.verdicts.items() if verdict.outcome == "correct" and not verdict.exact
    ]
    if not inexact:
        return {}
    patterns = {}
    labels, answers = document.truth.fields, document.answers
    for name in inexact:
        field, row = schema.field(name) or document.extra_fields[name], document.row(name)
        if rule := document.verdicts[name].loose:
            patterns[name] = _shared(SpellingPattern(row, why_loose(field, rule)))
        elif name in labels:
            patterns[name] = _shared(pattern_of(field, labels[name], answers.get(name, NO_ANSWER).value or "", row))
    return patterns


@lru_cache(1000)
def _shared(pattern: SpellingPattern) -> SpellingPattern:
    """Returns an equal pattern that other documents hold too, which saves 150 bytes a case."""
    return pattern
