"""What becomes of one answer against its label."""

from typing import Literal, NamedTuple

from schema.answers import Answer
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.values.compare import Comparator, LocaleSource, no_locale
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

LooseRule = Literal["also", "tolerance", "tolerance_percent", "likeness"]
"""What lets an answer pass that isn't the label's value: one of its accepted values, or a setting of its field."""

NO_ANSWER = Answer.model_construct()
UNDECIDED = "Left out: it is right by one reading and wrong by another, and nothing tells which is meant."


class Verdict(NamedTuple):
    outcome: Outcome
    exact: bool = False
    misfit: bool = False
    """The true value doesn't fit its field, so it was compared as text."""
    by_context: bool = False
    """It also follows from how the page or the reader writes values, so it can't be cached by label and answer."""
    loose: LooseRule | None = None
    """It is correct only by this rule."""


_INVENTED, _CORRECT_ABSENT = Verdict("invented"), Verdict("correct_absent")
_EXACT, _CORRECT = Verdict("correct", exact=True), Verdict("correct")
_OUTCOMES: dict[str, Outcome] = {"same": "correct", "different": "wrong", "undecided": "undecided"}


class FieldScorer:
    """Gives the verdicts on one field's answers."""

    def __init__(self, schema: Schema, field: FieldDef, habit: LocaleSource = no_locale) -> None:
        self.comparator = Comparator(schema, field, habit)

    def of_label(self, label: Label | None, answer: Answer, shown: LocaleSource = no_locale) -> Verdict:
        """Returns the verdict on an answer. No label stands for a table's empty cell."""
        true = (label.value, label.printed, label.two_ways) if label else (None, None, False)
        return self.verdict(*true, answer.value, answer.number, shown)

    def verdict(
        self,
        value: str | None,
        printed: str | None,
        two_ways: bool,
        answer: str | None,
        number: bool,
        shown: LocaleSource,
    ) -> Verdict:
        """Returns the verdict from the bare members of a label and an answer.

        `shown` is asked for the document's locale if need be.
        """
        comparator = self.comparator
        if value is None:
            return _CORRECT_ABSENT if comparator.means_absent(answer, number) else _INVENTED
        if answer and not two_ways and comparator.is_plainly_same(value, answer):
            return _EXACT if _is_exact(value, printed, answer) else _CORRECT
        return self._in_full(value, printed, two_ways, answer, number, shown)

    def _in_full(
        self, value: str, printed: str | None, two_ways: bool, answer: str | None, number: bool, shown: LocaleSource
    ) -> Verdict:
        """Returns the verdict after reading both the label and the answer."""
        comparator = self.comparator
        true = comparator.true(value, None if answer == printed else printed, two_ways)
        if answer is None or not answer.strip():
            return Verdict("missing", misfit=not true.fits)
        match, by_context = comparator.compare(true, printed, answer, number, shown)
        if match != "same" and comparator.is_no_answer(answer):
            return Verdict("missing", misfit=not true.fits)
        exact = match == "same" and _is_exact(value, printed, answer)
        return Verdict(_OUTCOMES[match], exact, not true.fits, by_context)


def _is_exact(value: str, printed: str | None, answer: str) -> bool:
    return answer.strip() in (value.strip(), (printed or "").strip())


def score_answer(schema: Schema, field: FieldDef, label: Label, answer: Answer) -> Verdict:
    return FieldScorer(schema, field).of_label(label, answer)


def undecided_warning(noun: str, cases: list[str]) -> str:
    """Names the values that were left out as undecided, and says what settles them."""
    return (
        f"{plural(len(cases), noun)} left out, as the outcome turns on a date order or decimal mark that nothing "
        f"settles: {some(cases, 10)}. Set the documents' locale, or the schema's date_order or decimal_mark; where "
        "the label itself reads two ways, choose its reading."
    )
