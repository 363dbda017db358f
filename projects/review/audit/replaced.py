"""What a label's history says of the values that might be proposed for it."""

from collections.abc import Sequence

from projects.project import Project
from projects.review.audit import weights
from projects.review.audit.clues import AuditedLabel, Clue, label_at, quoted
from schema.labels import Truth
from schema.normalise import Value
from schema.values.compare import matches
from schema.values.stored import value_of

_BY_HAND = ("typed", "picked", "accepted")


def without_replaced(project: Project, subject: AuditedLabel, clues: Sequence[Clue]) -> list[Clue]:
    """Returns the clues, with none proposing a value that a person replaced."""
    label = subject.label
    if not (label.checked and label.origin in _BY_HAND and any(clue.rival for clue in clues)):
        return list(clues)
    replaced = _replaced(project, subject)
    return [_weakened(clue, replaced) for clue in clues]


def _weakened(clue: Clue, replaced: list[tuple[Value, str]]) -> Clue:
    """Takes a rival that was replaced out of a clue. It still counts a little, as the person may have slipped."""
    rival = clue.rival
    if rival is None or clue.weight <= 0:
        return clue
    who = next((who for old, who in reversed(replaced) if matches(old, rival.read)), None)
    if not who:
        return clue
    reason = f"{clue.reason} {who} replaced {quoted(rival.value)}." if clue.reason else ""
    return Clue(clue.weight * weights.SHARE_IF_REPLACED, reason)


def _replaced(project: Project, subject: AuditedLabel) -> list[tuple[Value, str]]:
    """Returns each earlier value with the person who replaced it, oldest first."""
    found = []
    for event in project.labels.history(subject.document_id):
        old = label_at(Truth().changed({event.name: event.before}), subject.slot)
        if old and old.value:
            found.append((value_of(subject.field, old), event.who))
    return found
