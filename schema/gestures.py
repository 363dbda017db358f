"""The label that each of a person's gestures makes of the one that was there."""

from collections.abc import Sequence

from schema.compare import labels_match, may_match
from schema.fields import FieldDef, Schema
from schema.labels import Label, Place
from schema.normalise import normalise
from schema.picking import Found, pick, words_in
from schema.stored import label_of, value_of
from schema.words import PageWords


def picked(schema: Schema, field: FieldDef, old: Label | None, found: Found) -> Label:
    """Picking for an inferred value points at what it follows from, and leaves the value alone."""
    if old and old.state == "inferred":
        return old.moved(found.places).but(printed=found.printed, checks=())
    new = found.label(origin="picked")
    if old and old.value and _is_said_again(field, old, new):
        return old if old.places == new.places else new.but(value=old.value, two_ways=old.two_ways)
    return new


def _is_said_again(field: FieldDef, old: Label, new: Label) -> bool:
    """Words that read two ways keep the reading that was chosen for them."""
    return labels_match(field, old, new) or (new.two_ways and may_match(value_of(field, old), value_of(field, new)))


def extended(schema: Schema, field: FieldDef, old: Label, page: PageWords, indices: Sequence[int]) -> Label:
    """With more words: the value runs on over them, unless they are the same value printed again."""
    own = {index for place in old.places if place.page == page.page for index in words_in(page, place.box)}
    added = [index for index in indices if index not in own]
    if not added or old.value is None:
        return old
    more = pick(schema, field, page, added)
    if old.state == "inferred":
        return old.moved(old.places + more.places)
    if more.value and _is_said_again(field, old, more.label()):
        printing = max((place.printing for place in old.places), default=-1) + 1
        return old.moved(old.places + tuple(place.but(printing=printing) for place in more.places))
    if own and all(place.page == page.page and not place.printing for place in old.places):
        return picked(schema, field, None, pick(schema, field, page, [*own, *added]))
    printed = f"{old.printed or old.value} {more.printed}"
    return label_of(
        normalise(schema, field, printed), printed=printed, places=old.places + more.places, origin="picked"
    )


def typed(schema: Schema, field: FieldDef, old: Label | None, text: str, places: tuple[Place, ...]) -> Label:
    value = normalise(schema, field, text)
    if old and text.strip() == old.value:  # what the window shows is never read anew
        value = value_of(field, old)
    if old and (old.value, old.places) == (value.text, places):
        return old
    if old and old.state == "inferred":
        return label_of(value, state="inferred", printed=old.printed, places=places)
    if old and places and old.places == places and field.kind == "choice":  # Visa is printed, and it means card
        return label_of(value, printed=old.printed, places=places)
    return label_of(value, printed=text.strip(), places=places)


def inferred(label: Label, is_inferred: bool) -> Label:
    return label.but(state="inferred" if is_inferred else "found", origin="typed", source=None, checks=())


def toggled(old: Label | None) -> Label:
    """A checkbox's other state, at the same place."""
    return Label(value="no" if old and old.value == "yes" else "yes", places=old.places if old else ())


def in_cell(label: Label, cell: Place) -> Label:
    return label.but(test=label.test.but(cell=cell), checks=()) if label.test else label


def place_moved(label: Label, index: int, place: Place) -> Label:
    return label.moved((*label.places[:index], place, *label.places[index + 1 :]))
