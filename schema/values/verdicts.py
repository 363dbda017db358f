"""What becomes of one answer against its label."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from schema.answers import Answer
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.normalise import Value
from schema.values.compare import Comparator, LocaleSource, no_locale
from schema.values.loose import LooseRule, loose_rule
from schema.values.slim import AnyAnswer, AnyLabel
from schema.wording import plural, some

Outcome = Literal[
    "correct",
    "wrong",
    "missing",
    "correct_absent",
    "invented",
    "error",
    "undecided",
    "unchecked",
    "unlabelled",
    "unread",
]
"""The five outcomes, an error in their place, or the reason why a field is left out."""

BareLabel = tuple[str | None, str | None, bool, Sequence[str]]
"""A label's `value`, `printed`, `two_ways` and `also`."""
BareAnswer = tuple[str | None, bool, bool]
"""An answer's `value`, `number` and `wrong_shape`."""

NO_ANSWER = Answer.model_construct()
UNDECIDED = "Left out: it is right by one reading and wrong by another, and nothing tells which is meant."
WRONG_SHAPE = "It came as a list or an object where that can't stand, or in place of one, so it matches nothing."


class Verdict(NamedTuple):
    outcome: Outcome
    exact: bool = False
    misfit: bool = False
    """The true value doesn't fit its field, so it was compared as text."""
    by_context: bool = False
    """It also follows from how the page or the reader writes values, so it can't be cached by label and answer."""
    loose: LooseRule | None = None
    """It is correct only by this rule."""


_INVENTED, _CORRECT_ABSENT, _WRONG = Verdict("invented"), Verdict("correct_absent"), Verdict("wrong")
_EXACT, _CORRECT = Verdict("correct", exact=True), Verdict("correct")
_OUTCOMES: dict[str, Outcome] = {"same": "correct", "different": "wrong", "undecided": "undecided"}


def bare_label(label: AnyLabel | None) -> BareLabel:
    """Returns all that a verdict takes from a label. No label stands for a table's empty cell."""
    return (label.value, label.printed, label.two_ways, label.also) if label else (None, None, False, ())


def bare_answer(answer: AnyAnswer | None) -> BareAnswer:
    return (answer.value, answer.number, answer.wrong_shape) if answer else (None, False, False)


class FieldScorer:
    """Gives the verdicts on one field's answers."""

    def __init__(self, schema: Schema, field: FieldDef, habit: LocaleSource = no_locale) -> None:
        self.field = field
        self.comparator = Comparator(schema, field, habit)

    def of_label(self, label: AnyLabel | None, given: AnyAnswer | None, shown: LocaleSource = no_locale) -> Verdict:
        """Returns the verdict on an answer. No label stands for a table's empty cell.

        `shown` is asked for the document's locale if need be.
        """
        value, printed, two_ways, _ = bare = bare_label(label)
        answer, number, wrong_shape = bare_answer(given)
        if wrong_shape:
            return _INVENTED if value is None else _WRONG
        comparator = self.comparator
        if value is None:
            return _CORRECT_ABSENT if comparator.means_absent(answer, number) else _INVENTED
        if answer and not two_ways and comparator.is_plainly_same(value, answer):
            return _EXACT if answer == value or _is_exact(value, printed, answer) else _CORRECT
        return self._in_full(value, bare, answer or "", number, shown)

    def _in_full(self, value: str, label: BareLabel, answer: str, number: bool, shown: LocaleSource) -> Verdict:
        """Returns the verdict after reading both the label and the answer."""
        _, printed, two_ways, also = label
        comparator = self.comparator
        true = comparator.true(value, None if answer == printed else printed, two_ways)
        if not answer.strip():
            return Verdict("missing", misfit=not true.fits)
        match, by_context = comparator.compare(true, printed, answer, number, shown)
        if match == "same":
            return Verdict("correct", _is_exact(value, printed, answer), not true.fits, by_context)
        outcome = "missing" if comparator.is_no_answer(answer) else _OUTCOMES[match]
        strict = Verdict(outcome, False, not true.fits, by_context)
        if not (also or comparator.is_loose):
            return strict
        return _best(strict, self._loosely(true, printed, also, answer, number, shown))

    def _loosely(
        self, true: Value, printed: str | None, also: Sequence[str], answer: str, number: bool, shown: LocaleSource
    ) -> Iterator[Verdict]:
        """Yields what each accepted value makes of an answer, and then what the field's settings do."""
        comparator = self.comparator
        accepted = [comparator.accepted(text, true) for text in also]

        def meaning(value: Value, rule: LooseRule | None) -> Verdict:
            match, by_context = comparator.compare(value, printed, answer, number, shown, own=true)
            return Verdict(_OUTCOMES[match], by_context=by_context, loose=rule)

        yield from (meaning(each, "also") for each in accepted)
        if not comparator.is_loose or comparator.is_no_answer(answer):
            return
        readings = comparator.readings(answer, number)
        for wanted in (true, *accepted):
            yield from self._by_settings(wanted, readings, meaning)

    def _by_settings(
        self, wanted: Value, readings: list[Value], meaning: Callable[[Value, LooseRule | None], Verdict]
    ) -> Iterator[Verdict]:
        """Yields a verdict for each of the answer's readings that is near enough. The label may have two as well."""
        rules = [[loose_rule(self.field, own, each) for own in wanted.readings or (wanted,)] for each in readings]
        if all(map(all, rules)):  # however it is read
            yield Verdict("correct", loose=rules[0][0])
        for reading, its_rules in zip(readings, rules, strict=True):
            if all(its_rules):
                yield meaning(reading, its_rules[0])
            elif any(its_rules):
                yield Verdict("undecided")


def _best(strict: Verdict, others: Iterator[Verdict]) -> Verdict:
    """Returns the first of the others that is correct. Without one, an undecided one leaves the answer undecided."""
    best = strict
    for other in others:
        best = best._replace(by_context=best.by_context or other.by_context)
        if other.outcome == "correct":
            return best._replace(outcome="correct", loose=other.loose)
        if other.outcome == "undecided":
            best = best._replace(outcome="undecided")
    return best


def _is_exact(value: str, printed: str | None, answer: str) -> bool:
    return answer.strip() in (value.strip(), (printed or "").strip())


def score_answer(schema: Schema, field: FieldDef, label: Label, answer: Answer) -> Verdict:
    return FieldScorer(schema, field).of_label(label, answer)


def undecided_warning(noun: str, cases: list[str]) -> str:
    """Names the values that were left out as undecided, and says what settles them."""
    return (
        f"{plural(len(cases), noun)} left out, as the outcome turns on a date order, decimal mark or currency that "
        f"nothing settles: {some(cases, 10)}. Set the documents' locale, or the schema's date_order or decimal_mark; "
        "where the label itself reads two ways, choose its reading."
    )
