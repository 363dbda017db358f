"""What a label's history says of the values that might be proposed for it."""

from collections.abc import Sequence

from projects.project import Project
from projects.review.audit.clues import AuditedLabel, Clue, label_at, quoted
from schema.labels import Truth
from schema.normalise import Value
from schema.values.compare import matches
from schema.values.stored import value_of

_BY_HAND = ("typed", "picked", "accepted")
_SEEN_ALREADY = 0.35
"""How much is left of a clue that only repeats what a person has turned down."""


def without_replaced(project: Project, subject: AuditedLabel, clues: Sequence[Clue]) -> list[Clue]:
    """A value that a person replaced is not proposed again. It still counts a little, as they may have slipped."""
    label = subject.label
    if not (label.checked and label.origin in _BY_HAND and any(clue.rival for clue in clues)):
        return list(clues)
    replaced = _replaced(project, subject)
    return [
        Clue(clue.weight * _SEEN_ALREADY, clue.reason and f"{clue.reason} {who} replaced {quoted(clue.rival.value)}.")
        if clue.rival and clue.weight > 0 and (who := _replacer(replaced, clue.rival.read))
        else clue
        for clue in clues
    ]


def _replacer(replaced: list[tuple[Value, str]], value: Value) -> str | None:
    return next((who for old, who in reversed(replaced) if matches(old, value)), None)


def _replaced(project: Project, subject: AuditedLabel) -> list[tuple[Value, str]]:
    """Each earlier value with the person who replaced it, oldest first."""
    slot, found = subject.slot, []
    for event in project.labels.history(subject.document_id):
        old = label_at(Truth().changed({event.name: event.before}), slot)
        if old and old.value:
            found.append((value_of(subject.field, old), event.who))
    return found
