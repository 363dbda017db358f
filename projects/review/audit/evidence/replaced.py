"""What a label's history says of the values that might be proposed for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from projects.project import Project
from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import AuditedLabel, Clue, quoted
from projects.store.labels import Event
from schema.labels import Label, Slot, TableLabel, Truth
from schema.normalise import Value
from schema.values.compare import matches
from schema.values.stored import value_of

_BY_HAND = ("typed", "picked", "accepted")


Replaced = list[tuple[Value, str]]
"""A label's earlier values, each with the person who last replaced it, newest first."""


def replaced_values(project: Project, document_id: int, labels: Sequence[AuditedLabel]) -> dict[Slot, Replaced]:
    """Returns the earlier values of the labels that were made and checked by hand."""
    fields = {each.slot: each.field for each in labels if each.label.checked and each.label.origin in _BY_HAND}
    found: dict[Slot, dict[Value, str]] = defaultdict(dict)
    for slot, old, who in _earlier(project.labels.history(document_id)) if fields else ():
        if old.value and slot in fields:
            found[slot].setdefault(value_of(fields[slot], old), who)
    return {slot: list(values.items()) for slot, values in found.items()}


def _earlier(history: list[Event]) -> Iterator[tuple[Slot, Label, str]]:
    """Yields the labels that stood before each event, newest first. A row that events share comes once."""
    seen: set[tuple[str, int]] = set()
    for event in reversed(history):
        before = event.before
        if isinstance(before, TableLabel):
            before = before.but(rows=tuple(row for row in before.rows if (event.name, id(row)) not in seen))
            seen.update((event.name, id(row)) for row in before.rows)
        yield from ((slot, old, event.who) for slot, old in Truth().changed({event.name: before}).walk())


def without_replaced(clues: Sequence[Clue], replaced: Replaced) -> list[Clue]:
    """Returns the clues, with none proposing a value that a person replaced."""
    return [_weakened(clue, replaced) for clue in clues]


def _weakened(clue: Clue, replaced: Replaced) -> Clue:
    """Takes a rival that was replaced out of a clue. It still counts a little, as the person may have slipped."""
    rival = clue.rival
    if rival is None or clue.weight <= 0:
        return clue
    who = next((who for old, who in replaced if matches(old, rival.read)), None)
    if not who:
        return clue
    since = f" But {who} replaced {quoted(rival.value)} earlier."
    reason, titled = (text + since if text else "" for text in (clue.reason, clue.titled))
    return Clue(clue.weight * weights.SHARE_IF_REPLACED, reason, titled=titled)
