"""Edits to several documents that are undone and redone as one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from projects.editing import Editor, Step
from projects.project import Project


class BatchEditor(Editor):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._batches: dict[int, list[Step]] = {}
        """By each step's identity, since equal steps can be made apart."""

    @contextmanager
    def batch(self) -> Iterator[None]:
        start = len(self._done)
        yield
        steps = self._done[start:]
        self._batches.update((id(step), steps) for step in steps)

    def undo(self, who: str) -> Step:
        return self._whole_batch(self._done, super().undo, who)

    def redo(self, who: str) -> Step:
        return self._whole_batch(self._undone, super().redo, who)

    def _whole_batch(self, stack: list[Step], replay: Callable[[str], Step], who: str) -> Step:
        step = replay(who)
        while stack and (batch := self._batches.get(id(step))) and self._batches.get(id(stack[-1])) is batch:
            step = replay(who)
        return step
