"""What to do about a failure where the label or the schema is at fault, not the reader."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from evaluation.metrics.causes.cause import Diagnosis, Failure, quoted
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.scores import Scores
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.locales import UNKNOWN
from schema.page.at_place import touch
from schema.text import clean
from schema.values.compare import labels_match
from schema.values.stored import label_of
from schema.values.verdicts import NO_ANSWER, Outcome, score_answer
from schema.wording import plural

_LONGEST_ALIAS = 300


class Alias(NamedTuple):
    schema: Schema
    """With the alias."""
    done: str
    side_effects: str
    """What else it would change, if anything."""


def taken_label(failure: Failure, diagnosis: Diagnosis, reader: str, who: str) -> Label:
    """Returns the answer as a label. The person vouches for its value; its place is left for them to check."""
    old, given = failure.label, diagnosis.given or failure.given
    if given.ambiguous:
        raise Refusal(f"{given.note} Type the one that is meant, or set the document's locale.")
    stays = touch(diagnosis.places, old.places) and diagnosis.cause in ("misread", "doubtful_label")
    moves = not stays and (bool(diagnosis.places) or diagnosis.cause in ("nowhere", "unknown"))
    places = diagnosis.places if moves else old.places
    printed = clean(failure.answer.value or "") if given.unit else None  # a label has its unit nowhere else
    label = label_of(given, printed=printed, places=places, origin="accepted", source=reader, test=old.test)
    return label.checked_by(who, place=False)


def may_alias(failure: Failure) -> bool:
    """Whether the answer can become an alias. Dates and amounts have none, nor has an extra field."""
    texts = (failure.label.value or "", failure.given.text)
    is_named = failure.field.kind in ("text", "choice") and failure.field in failure.schema.fields
    return is_named and all(0 < len(text) <= _LONGEST_ALIAS for text in texts)


def alias(failure: Failure, scores: Scores, key: int) -> Alias:
    """Makes the answer another spelling of the true value, in every document, unless it is a true value itself."""
    old, name = failure.field, failure.true.text
    spelling = clean(failure.answer.value or "")
    field = old.but(aliases={**old.aliases, name: (*old.aliases.get(name, ()), spelling)})
    schema = failure.schema.but(fields=tuple(field if each == old else each for each in failure.schema.fields))
    is_taken = failure.given.text in (*old.aliases, *old.choices)
    if is_taken or score_answer(schema, field, failure.label, failure.answer).outcome != "correct":
        raise Refusal(f"{quoted(spelling)} already stands for another value of {old.name}. See File > Edit schema.")
    others = [each for each in scores.documents.values() if each.subject.key != key]
    changes = Counter(_changed_outcomes(failure, schema, field, others))
    mended, broken = changes["wrong", "correct"], changes["correct", "wrong"]
    done = f"{quoted(spelling)} now counts as {quoted(name)}: {plural(mended + 1, 'answer')} became correct."
    side_effects = f"This alias would also turn {plural(broken, 'correct answer')} wrong." if broken else ""
    return Alias(schema.in_locale(UNKNOWN), done, side_effects)


def _changed_outcomes(
    failure: Failure, schema: Schema, field: FieldDef, documents: list[DocumentScore]
) -> Iterator[tuple[Outcome, Outcome]]:
    """Yields each document's outcome before and after `field` got its alias. Refuses if that joins two true values."""
    for document in documents:
        label, verdict = document.truth.fields.get(field.name), document.verdicts.get(field.name)
        if not (label and label.value and verdict):
            continue
        if labels_match(field, label, failure.label) and not labels_match(failure.field, label, failure.label):
            raise Refusal(
                f"{quoted(label.value)} is the true {field.name} of {document.subject.name}, so it can't also stand "
                f"for {quoted(failure.true.text)}. If they are one, correct that label first."
            )
        if verdict.outcome in ("correct", "wrong"):
            yield (
                verdict.outcome,
                score_answer(schema, field, label, document.answers.get(field.name, NO_ANSWER)).outcome,
            )
