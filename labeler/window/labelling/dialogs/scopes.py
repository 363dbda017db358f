"""The documents that a setting is made for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from labeler.window.kit.choice import NameDropDown
from schema.documents import Document


class Scope(NamedTuple):
    title: str
    ids: Callable[[], Sequence[int]]
    """Called only when it is chosen, since a long list takes time to fetch."""
    page: int | None = None
    """The only page that it is for."""


def only(document: Document) -> list[Scope]:
    return [Scope(f"{document.name} only", lambda: [document.id])]


class ScopeChoice(NameDropDown):
    def __init__(self, scopes: Sequence[Scope]) -> None:
        """Offers the scopes, with the first chosen."""
        super().__init__("Documents to set it for", letters=20)
        self._scopes = scopes
        self.addItems([f"For {scope.title}" for scope in scopes])

    @property
    def chosen(self) -> Scope:
        return self._scopes[self.currentIndex()]
