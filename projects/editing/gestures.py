"""The label that each of a person's gestures makes of the one that was there."""

from collections.abc import Sequence

from schema.fields import FieldDef, Schema
from schema.labels import Label, Place
from schema.normalise import AMOUNTS, Value, normalise, own_rules, read
from schema.page.flows import page_flow
from schema.page.picking import Found, pick, words_in
from schema.values.compare import labels_match, matches, may_match
from schema.values.stored import label_of, value_of, with_reading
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


def typed_value(
    schema: Schema,
    field: FieldDef,
    old: Label | None,
    text: str,
    pages: Sequence[PageWords] = (),
    *,
    edited: bool = False,
) -> Value:
    """What a person means by this text. `edited` says that they changed the old value, and didn't replace it.

    They may write as the document does or as the window does, so where commas mark decimals, 1.459 reads two ways.
    Text that reads two ways is settled if only one of its readings is printed.
    """
    text = text.strip()
    if old and text == old.value:  # what the window shows is never read anew
        return value_of(field, old)
    is_point = field.kind in AMOUNTS and "." in text
    if is_point and edited and old and value_of(field, old).fits and not old.two_ways:
        return read(own_rules(field)._replace(mark="."), text, True)
    value, free = normalise(schema, field, text), read(own_rules(field), text)
    if is_point and free.ambiguous and value.key != free.readings[0].key:
        value = free
    if not value.ambiguous:
        return value
    spans = [span for page in pages for span in page_flow(page).spans(schema, field)]
    printed = [reading for reading in value.readings if any(may_match(span.value, reading) for span in spans)]
    return printed[0] if len(printed) == 1 else value


def typed(
    schema: Schema,
    field: FieldDef,
    old: Label | None,
    text: str,
    places: tuple[Place, ...],
    value: Value | None = None,
    printed: str = "",
) -> Label:
    """`value` is the text's `typed_value`, and `printed` what stands at the places, where the caller knows them."""
    value = value or typed_value(schema, field, old, text)
    before = value_of(field, old)
    is_same = (before.text, before.ambiguous) == (value.text, value.ambiguous) and value.unit in ("", before.unit)
    if old and old.places == places and is_same:
        return old
    if old and old.state == "inferred":
        return label_of(value, state="inferred", printed=text.strip() if value.unit else old.printed, places=places)
    if old and places and old.places == places and field.kind == "choice":  # Visa is printed, and it means card
        return label_of(value, printed=old.printed, places=places)
    return label_of(value, printed=_as_printed(schema, field, value, text.strip(), printed), places=places)


def _as_printed(schema: Schema, field: FieldDef, value: Value, text: str, printed: str) -> str | None:
    """The page's spelling of a typed value, or else the person's, unless the document may read theirs otherwise."""
    on_page = read(own_rules(field), printed)
    if printed and may_match(on_page, value) and (on_page.unit or not value.unit):
        return printed
    return text if value.unit or matches(normalise(schema, field, text), value) else None


def chosen(field: FieldDef, label: Label, reading: Value) -> Label:
    """With one of its two readings. Other people's checks stay only if that is the one which they checked."""
    return label if matches(value_of(field, label), reading) else with_reading(label, reading).but(checks=())


def inferred(label: Label, is_inferred: bool) -> Label:
    return label.but(state="inferred" if is_inferred else "found", origin="typed", source=None, checks=())


def toggled(old: Label | None) -> Label:
    """A checkbox's other state, at the same place."""
    return Label(value="no" if old and old.value == "yes" else "yes", places=old.places if old else ())


def in_cell(label: Label, cell: Place) -> Label:
    return label.but(test=label.test.but(cell=cell), checks=()) if label.test else label


def place_moved(label: Label, index: int, place: Place) -> Label:
    return label.moved((*label.places[:index], place, *label.places[index + 1 :]))
