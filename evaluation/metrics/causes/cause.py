"""The causes of a failure, and what is said of one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from evaluation.scoring.cases import Pointer, shortened
from schema.answers import Answer
from schema.fields import FieldDef, Schema
from schema.labels import Label, Place, Truth
from schema.normalise import Value, normalise
from schema.values.compare import is_no_answer
from schema.values.stored import NO_VALUE, value_of

Cause = Literal[
    "misread",
    "elsewhere",
    "swapped",
    "decimal_or_sign",
    "unit",
    "cut_or_run_on",
    "nowhere",
    "overlooked",
    "illegible",
    "not_inferred",
    "doubtful_label",
    "wrong_shape",
    "unknown",
]

TITLES: dict[Cause, str] = {
    "misread": "misread in the right place",
    "elsewhere": "taken from elsewhere",
    "swapped": "day and month swapped",
    "decimal_or_sign": "decimal mark or sign",
    "unit": "another unit or currency",
    "cut_or_run_on": "cut short or run on",
    "nowhere": "nowhere on the page",
    "overlooked": "missed, though legible",
    "illegible": "missed, and by our OCR too",
    "not_inferred": "missed, as it must be inferred",
    "doubtful_label": "the PDF's text agrees with the reader",
    "wrong_shape": "in the wrong shape",
    "unknown": "no evidence",
}


class Diagnosis(NamedTuple):
    cause: Cause
    why: str
    """The evidence, in a sentence or two."""
    places: tuple[Place, ...] = ()
    """Where the answer is printed. For a missing one, where the true value is, if the label doesn't say."""
    ours: bool = False
    """The places were found among the page's words, and are not the reader's."""
    given: Value | None = None
    """The answer as its document reads it."""

    @property
    def title(self) -> str:
        return TITLES[self.cause]

    def pointers(self, run: str, answer: str | None) -> tuple[Pointer, ...]:
        if not self.places:
            return ()
        text = f"{run}: {shortened(answer)}" if answer else "the true value"
        return (Pointer(f"{text} (our box)" if self.ours else text, self.places, bool(answer), self.ours),)


@dataclass(frozen=True)
class Failure:
    """A wrong, missing or invented answer, with its document's other labels."""

    schema: Schema
    field: FieldDef
    label: Label
    answer: Answer
    truth: Truth
    locale: str | None = None
    """The tag that a person set for the document."""

    @cached_property
    def given(self) -> Value:
        if self.answer.wrong_shape or is_no_answer(self.schema, self.field, self.answer.value):
            return NO_VALUE
        return normalise(self.schema, self.field, self.answer.value or "", number=self.answer.number)

    @cached_property
    def true(self) -> Value:
        return value_of(self.field, self.label)


def quoted(text: str) -> str:
    return f"“{shortened(text)}”"
