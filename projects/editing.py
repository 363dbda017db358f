"""One person's edits to a project, each saved at once, with undo and redo."""

from typing import NamedTuple

from projects.project import Project
from projects.store.labels import ChangedElsewhere
from schema.labels import Changes, Truth


class Step(NamedTuple):
    document_id: int
    action: str
    before: Changes
    after: Changes


class Editor:
    """Undoing is an edit like any other, so the history keeps what was undone."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._done: list[Step] = []
        self._undone: list[Step] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def apply(self, document_id: int, seen: Truth, changes: Changes, who: str, action: str) -> Truth:
        """`seen` is what the person was looking at: a label that has changed since is not overwritten."""
        entries = seen.entries
        after = {name: entry for name, entry in changes.items() if entry != entries.get(name)}
        if not after:
            return seen
        before = {name: entries.get(name) for name in after}
        truth = self._project.labels.save(document_id, after, who, action, expected=before)
        self._done.append(Step(document_id, action, before, after))
        self._undone.clear()
        return truth

    def undo(self, who: str) -> Step:
        step = self._done[-1]
        return self._replay(self._done, self._undone, step.before, step.after, who, "undo")

    def redo(self, who: str) -> Step:
        step = self._undone[-1]
        return self._replay(self._undone, self._done, step.after, step.before, who, "redo")

    def _replay(
        self, stack: list[Step], other: list[Step], to: Changes, expected: Changes, who: str, verb: str
    ) -> Step:
        step = stack[-1]
        try:
            self._project.labels.save(step.document_id, to, who, f"{verb} {step.action}", expected=expected)
        except ChangedElsewhere:
            stack.pop()  # it can never apply again, and would block the steps behind it
            raise
        other.append(stack.pop())
        return step

    def forget(self) -> None:
        """Steps name fields, so they end with the schema that they were made under."""
        self._done.clear()
        self._undone.clear()
