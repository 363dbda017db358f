"""Telling a document's class from its first page's words, by the taught document of each class that is most like it."""

from projects.editing.suggestions import Suggestion
from projects.suggest.learning.layouts import Layouts
from schema.fields import Schema
from schema.values.class_labels import class_label

FLOOR = 0.5
"""No class is suggested unless one is at least this likely."""
_FEWEST_TAUGHT = 2
_SHARPNESS = 4
"""A class's odds go with this power of its likeness."""
_STRANGER = 0.1
"""About how alike unrelated documents are. It competes with the classes, as "none of them"."""
_WHILE_UNTAUGHT = 0.75
"""The most confidence while some class has no document yet, since that may look just like another."""
_SHOWN = 3


class ClassModel:
    def __init__(self, schema: Schema) -> None:
        self._classes = schema.classes
        self._layouts = Layouts()
        self.taught: dict[int, str] = {}
        """Each taught document's class."""

    def teach(self, document_id: int, layout: frozenset[str], class_name: str) -> None:
        self.taught[document_id] = class_name
        self._layouts.add(document_id, layout)

    def forget(self, document_id: int) -> None:
        self.taught.pop(document_id, None)
        self._layouts.remove(document_id)

    def suggest(self, document_id: int, layout: frozenset[str]) -> tuple[Suggestion, ...]:
        """Returns the likeliest classes, or none. What the document itself taught plays no part."""
        nearest = [(key, likeness) for key, likeness in self._layouts.nearest(layout) if key != document_id]
        if len(nearest) < _FEWEST_TAUGHT:
            return ()
        odds: dict[str, float] = {}
        for key, likeness in nearest:
            odds.setdefault(self.taught[key], likeness**_SHARPNESS)
        total = sum(odds.values()) + _STRANGER**_SHARPNESS
        if max(odds.values()) / total < FLOOR:
            return ()
        most = 1 if len(odds) == len(self._classes) else _WHILE_UNTAUGHT
        return tuple(
            Suggestion(label=class_label(name, "accepted", "learned"), confidence=round(min(own / total, most), 3))
            for name, own in list(odds.items())[:_SHOWN]
        )
