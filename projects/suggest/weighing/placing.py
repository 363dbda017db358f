"""Giving the values that runs answer their places on the page."""

from collections.abc import Sequence
from typing import NamedTuple

from projects.suggest.weighing.ballot import Side
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.page.habits import Habits
from schema.page.printings import printings_of
from schema.words import PageWords


class ReadPages(NamedTuple):
    """A document's words, as far as they are known."""

    schema: Schema
    """That of its class, in its locale."""
    pages: Sequence[PageWords]
    are_all: bool
    """No page is still to be read, so a value that isn't found is not printed."""

    def place(self, field: FieldDef, side: Side) -> None:
        """Gives a side's value the boxes that a run has for it, or the learner's, or else its best printing."""
        if side.label.value is None or not side.votes:
            return
        if field.name == self.schema.class_field:
            side.label = side.label.but(state="inferred")
        elif side.given_places:
            side.label = side.label.but(places=side.given_places)
        elif side.learned and (side.learned.label.places or side.learned.why):
            own = side.learned.label
            side.label = side.label.but(places=own.places, printed=own.printed, state=own.state)
            side.why = side.learned.why
        else:
            self.settle(field, side, self._located(field, side.label))

    def _located(self, field: FieldDef, label: Label) -> Label:
        found = printings_of(self.schema, field, self.pages, label)
        if not found:
            return label
        best = Habits().choose(self.schema, {field.name: found}).get(field.name, found[0])
        return label.but(places=best.places, printed=best.text or None)

    def settle(self, field: FieldDef, side: Side, sought: Label) -> None:
        """Takes the outcome of a search. A value that wasn't found is inferred, and less sure if it could have been."""
        side.label = sought
        if self.are_all and not sought.places:
            side.label = sought.but(state="inferred")
            side.why = "Not found on the page."
            side.is_unseen |= field.kind not in ("checkbox", "choice")
