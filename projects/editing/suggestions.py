"""What a machine proposes for a document. None of it is stored until a person accepts it."""

from collections.abc import Sequence

from schema.fields import FieldDef
from schema.labels import Label, Row
from schema.model import Model
from schema.values.compare import labels_match

DOUBT_BELOW = 0.8
FLOOR = 0.1
"""A suggestion with less confidence is a guess, which is shown only to a person who asks."""


def absence(field: FieldDef, source: str) -> Label | None:
    """Returns the label that says that the field is not there, unless the schema forbids that."""
    return Label.absent("not_printed", "accepted", source) if "not_printed" in field.absent else None


class Suggestion(Model):
    label: Label
    """As it would be stored: unchecked, with the origin `accepted` and the reader as its source. May be absent."""
    confidence: float | None = None
    """The chance that it is right."""
    from_memory: bool = False
    """The value is one that was checked on another document, and is not what this page's words say."""
    why: str = ""
    """For a person: what the value follows from, where the page doesn't plainly print it."""
    disputed: bool = False
    """It is one of the values between which readers disagree."""

    @property
    def doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < DOUBT_BELOW


def keeping_shown(field: FieldDef, shown: Sequence[Suggestion], new: Sequence[Suggestion]) -> tuple[Suggestion, ...]:
    """Returns the shown suggestions with the first still first and at its place, and with what is now known.

    If another value has become the likeliest, that is the first runner-up, and the two are in dispute.
    """
    if not new:
        return tuple(shown)
    old = shown[0]
    same = next((each for each in new if labels_match(field, each.label, old.label)), old.but(confidence=0))
    label = old.label.but(source=same.label.source, backers=same.label.backers)
    first = old.but(label=label, confidence=same.confidence, disputed=same.disputed)
    others = [each for each in new if each is not same]
    if same is new[0]:
        return (first, *others)
    first = first.but(confidence=max(first.confidence or 0, FLOOR), disputed=True)
    return (first, others[0].but(disputed=True), *others[1:])


class WeighedTable(Model):
    """How a proposal came from runs. Its rows are the whole table in order, parents included, with lasting ids."""

    cells: dict[str, dict[str, tuple[Suggestion, ...]]] = {}
    """Each cell's values, best first, by its row's id and its column."""
    none_by: tuple[str, ...] = ()
    """The runs that say that there are no rows."""


class Suggestions(Model):
    fields: dict[str, tuple[Suggestion, ...]] = {}
    """Best first, then the runners-up."""
    tables: dict[str, tuple[Row, ...]] = {}
    """Proposed rows in reading order, with cells like a suggestion's label. Empty proposes that there are none."""
    weighed: dict[str, WeighedTable] = {}

    def first(self, name: str) -> Suggestion | None:
        """Returns what is offered for a field unasked: its best suggestion, unless that is a mere guess."""
        best = next(iter(self.fields.get(name, ())), None)
        is_guess = best and best.confidence is not None and best.confidence < FLOOR
        return None if is_guess else best
