"""One person's edits to a project, each saved at once, with undo and redo."""

from collections.abc import Callable
from typing import NamedTuple

from projects.project import Project
from projects.store.labels import ChangedElsewhere, Labels
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Changes, Entry, Label, TableLabel, Truth, unchecked
from schema.per_row import per_row
from schema.values.carrying import canonical, carried
from schema.wording import some

Alongside = Callable[[str, bool], None]
"""Another write that belongs to an edit. It gets the person's name, and False when the edit is undone."""


class Step(NamedTuple):
    document_id: int
    action: str
    before: Changes
    after: Changes
    alongside: Alongside | None = None


def restored(schema: Schema, name: str, earlier: Entry | None, then: Schema) -> Entry | None:
    """Returns a label that was made under the schema `then`, fit to be saved again and in need of checking."""
    if unknown := _unknown_columns(schema, name, earlier):
        raise Refusal(f"Not restored: {name} no longer has the column {min(unknown)}. Add it to the schema first.")
    if earlier is None:
        return None
    before, now = (each.field(name) or each.table(name) for each in (then, schema))
    return unchecked(carried(canonical(then, name, earlier), before, now))


def _columns(entry: Entry | None) -> set[str]:
    rows = entry.rows if isinstance(entry, TableLabel) else ()
    return set().union(*set(per_row(rows, lambda row: tuple(row.cells))))


def _unknown_columns(schema: Schema, name: str, entry: Entry | None) -> set[str]:
    table = schema.table(name)
    return {column for column in _columns(entry) if table and not table.column(column)}


def _refuse_lost_columns(schema: Schema, name: str, entry: Entry | None, before: Entry | None) -> None:
    """Refuses an edit that adds cells to a column which the schema has lost meanwhile."""
    unknown = _unknown_columns(schema, name, entry)
    if unknown and (added := unknown - _columns(before)):
        raise ChangedElsewhere(f"Not saved: the schema has changed, and {name} has no column {min(added)}.")


def _refuse_other_than_a_class(schema: Schema, changes: Changes) -> None:
    label = changes.get(schema.class_field or "")
    if isinstance(label, Label) and label.value not in schema.classes:
        raise Refusal(f"Not saved: {schema.class_field} must be one of the classes: {some(schema.classes, 30)}.")


class Editor:
    """Saves edits, and undoes and redoes them. Undoing is an edit too, so the history keeps what was undone."""

    def __init__(self, project: Project, labels: Labels | None = None) -> None:
        """Edits the project's own labels, or else `labels`."""
        self._project = project
        self._labels = labels or project.labels
        self._done: list[Step] = []
        self._undone: list[Step] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def apply(self, document_id: int, seen: Truth, changes: Changes, who: str, action: str) -> Truth:
        """Saves the changes as one step, and returns the document's labels.

        `seen` is what the person was looking at: a label that has changed since is not overwritten.
        """
        entries = seen.entries
        after = {name: entry for name, entry in changes.items() if entry != entries.get(name)}
        expected = {name: entries.get(name) for name in changes}
        # What changes nothing on the screen is done only if the screen is up to date.
        if not after and self._is_stored(document_id, expected):
            return seen
        _refuse_other_than_a_class(self._project.schema, after)
        step = Step(document_id, action, {name: expected[name] for name in after}, after)
        truth = self._save(step, after, expected, who, action, forwards=True)
        if after:
            self._done.append(step)
            self._undone.clear()
        return truth

    def _is_stored(self, document_id: int, expected: Changes) -> bool:
        stored = self._labels.get(document_id).entries
        return all(stored.get(name) == entry for name, entry in expected.items())

    def apply_with(self, step: Step, who: str) -> None:
        """Saves a step that has a write alongside, even if its labels stay as they are."""
        self._save(step, step.after, step.before, who, step.action, forwards=True)
        self._done.append(step)
        self._undone.clear()

    def _save(self, step: Step, to: Changes, expected: Changes, who: str, action: str, *, forwards: bool) -> Truth:
        with self._project.database.transaction():
            for name, entry in to.items():
                _refuse_lost_columns(self._project.schema, name, entry, expected.get(name))
            truth = self._labels.save(step.document_id, to, who, action, expected=expected)
            if step.alongside:
                step.alongside(who, forwards)
        return truth

    def undo(self, who: str) -> Step:
        return self._replay(self._done, self._undone, who, forwards=False)

    def redo(self, who: str) -> Step:
        return self._replay(self._undone, self._done, who, forwards=True)

    def _replay(self, stack: list[Step], other: list[Step], who: str, *, forwards: bool) -> Step:
        """Redoes or undoes the last step of one stack, and moves it to the other."""
        step = stack[-1]
        try:
            if forwards:
                self._save(step, step.after, step.before, who, f"redo {step.action}", forwards=True)
            else:
                self._save(step, step.before, step.after, who, f"undo {step.action}", forwards=False)
        except ChangedElsewhere:
            stack.pop()  # it can never apply again, and would block the steps behind it
            raise
        other.append(stack.pop())
        return step

    def forget(self) -> None:
        """Drops all steps. They name fields, so they end with the schema that they were made under."""
        self._done.clear()
        self._undone.clear()
