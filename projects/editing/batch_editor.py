"""Edits to several documents that are undone and redone as one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from projects.editing.editor import Editor, Step
from projects.project import Project
from projects.store.labels import ChangedElsewhere
from schema.errors import Refusal
from schema.values.class_labels import with_class


class BatchEditor(Editor):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._batches: dict[int, list[Step]] = {}
        """By each step's identity, since equal steps can be made apart."""

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Makes the edits within the block one step for undo and redo."""
        start = len(self._done)
        yield
        steps = self._done[start:]
        self._batches.update((id(step), steps) for step in steps)

    def set_class(self, document_ids: Iterable[int], name: str, who: str) -> None:
        """Gives the documents a class, all or none of them."""
        project, start = self._project, len(self._done)
        try:
            with self.batch(), project.database.transaction():
                for document_id in document_ids:
                    truth = project.labels.get(document_id)
                    self.apply(document_id, truth, with_class(project.schema, truth, name, who), who, "set class")
        except Refusal:
            del self._done[start:]  # they were rolled back
            raise

    def undo(self, who: str) -> Step:
        return self._whole_batch(self._done, super().undo, who, "undone")

    def redo(self, who: str) -> Step:
        return self._whole_batch(self._undone, super().redo, who, "redone")

    def _whole_batch(self, stack: list[Step], replay: Callable[[str], Step], who: str, verb: str) -> Step:
        """Replays the last step with its batch. A label that was changed elsewhere stays, and holds up no other."""
        batch = self._batches.get(id(stack[-1]))
        if batch is None:
            return replay(who)
        replayed = []
        refusal = None
        with self._project.database.transaction():  # or each of thousands of steps would wait for the disk
            while stack and self._batches.get(id(stack[-1])) is batch:
                try:
                    replayed.append(replay(who))
                except ChangedElsewhere as error:
                    refusal = error
        if refusal and replayed:
            raise ChangedElsewhere(f"{refusal} The rest was {verb}.")
        if refusal:
            raise refusal
        return replayed[-1]

    def forget(self) -> None:
        super().forget()
        self._batches.clear()
