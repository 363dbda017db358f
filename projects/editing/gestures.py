"""The label that each of a person's gestures makes of the one that was there."""

from collections.abc import Sequence

from projects.editing.summing import is_sum, with_printing
from schema.fields import FieldDef, Schema
from schema.labels import Label, Place
from schema.normalise import AMOUNTS, Value, normalise, own_rules, read
from schema.page.flows import page_flow
from schema.page.picking import Found, pick, words_in
from schema.values.compare import labels_match, matches, may_match
from schema.values.stored import label_of, value_of, with_reading
from schema.words import PageWords


def picked(schema: Schema, field: FieldDef, old: Label | None, found: Found) -> Label:
    """Returns the label of picked words. For an inferred value they are what it follows from, and the value stays.

    A sum that was itself picked is replaced.
    """
    if old and old.state == "inferred" and not is_sum(old):
        return old.moved(found.places).but(printed=found.printed, checks=())
    new = found.label(origin="picked")
    if old and old.value and _is_said_again(field, old, new):
        return old if old.places == new.places else new.but(value=old.value, two_ways=old.two_ways, also=old.also)
    return new


def _is_said_again(field: FieldDef, old: Label, new: Label) -> bool:
    """Whether a new label says what the old one does. Words that read two ways keep their chosen reading."""
    return labels_match(field, old, new) or (new.two_ways and may_match(value_of(field, old), value_of(field, new)))


def extended(schema: Schema, field: FieldDef, old: Label, page: PageWords, indices: Sequence[int]) -> Label:
    """Returns a label with more words: its value runs on over them, unless they are that value printed again."""
    own = _words_of(old, page)
    added = [index for index in indices if index not in own]
    if not added or old.value is None:
        return old
    more = pick(schema, field, page, added)
    if old.state == "inferred":
        return old.moved(old.places + more.places)
    if more.value and _is_said_again(field, old, more.label()):
        return with_printing(old, more.places)
    if own and _is_printed_only_on(old, page):
        return picked(schema, field, None, pick(schema, field, page, [*own, *added]))
    return _run_on(schema, field, old, more)


def _words_of(label: Label, page: PageWords) -> set[int]:
    return {index for place in label.places if place.page == page.page for index in words_in(page, place.box)}


def _is_printed_only_on(label: Label, page: PageWords) -> bool:
    """Whether it has just its first printing, and all of that on this page."""
    return all(place.page == page.page and not place.printing for place in label.places)


def _run_on(schema: Schema, field: FieldDef, old: Label, more: Found) -> Label:
    printed = f"{old.printed or old.value} {more.printed}"
    value = normalise(schema, field, printed)
    return label_of(value, printed=printed, places=old.places + more.places, origin="picked")


def typed_value(
    schema: Schema,
    field: FieldDef,
    old: Label | None,
    text: str,
    pages: Sequence[PageWords] = (),
    *,
    edited: bool = False,
) -> Value:
    """Returns what a person means by this text. `edited` says that they changed the old value, and didn't replace it.

    They may write as the document does or as the window does, so where commas mark decimals, 1.459 reads two ways.
    Text that reads two ways is settled if only one of its readings is printed.
    """
    text = text.strip()
    if old and text == old.value:  # what the window shows is never read anew
        return value_of(field, old)
    if field.kind in AMOUNTS and "." in text:
        value = _amount_with_point(schema, field, text, old if edited else None)
    else:
        value = normalise(schema, field, text)
    return _as_on_pages(schema, field, value, pages) if value.ambiguous else value


def _amount_with_point(schema: Schema, field: FieldDef, text: str, edited: Label | None) -> Value:
    """Reads an amount whose point may be the window's decimal mark. In a settled value that was edited, it is."""
    if edited and value_of(field, edited).fits and not edited.two_ways:
        return read(own_rules(field)._replace(mark="."), text, True)
    in_locale = normalise(schema, field, text)
    free = read(own_rules(field), text)
    return free if free.ambiguous and in_locale.key != free.readings[0].key else in_locale


def _as_on_pages(schema: Schema, field: FieldDef, value: Value, pages: Sequence[PageWords]) -> Value:
    """Settles a value that reads two ways, if only one of its readings is printed."""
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
    """Returns the label of typed text.

    `value` is the text's `typed_value`, and `printed` what stands at the places, where the caller knows them.
    """
    value = value or typed_value(schema, field, old, text)
    if not (old and _is_unchanged(value_of(field, old), value)):
        return _retyped(schema, field, old, text, places, value, printed)
    if old.places == places:
        return old
    return _retyped(schema, field, old, text, places, value, printed).but(also=old.also)


def _retyped(
    schema: Schema, field: FieldDef, old: Label | None, text: str, places: tuple[Place, ...], value: Value, printed: str
) -> Label:
    if old and old.state == "inferred":
        return label_of(value, state="inferred", printed=text.strip() if value.unit else old.printed, places=places)
    if old and _has_choice_at(field, old, places):  # Visa is printed, and it means card
        return label_of(value, printed=old.printed, places=places)
    return label_of(value, printed=_as_printed(schema, field, value, text.strip(), printed), places=places)


def _is_unchanged(before: Value, value: Value) -> bool:
    return (before.text, before.ambiguous) == (value.text, value.ambiguous) and value.unit in ("", before.unit)


def _has_choice_at(field: FieldDef, label: Label, places: tuple[Place, ...]) -> bool:
    return field.kind in ("choice", "currency") and bool(places) and label.places == places


def _as_printed(schema: Schema, field: FieldDef, value: Value, text: str, printed: str) -> str | None:
    """Returns the page's spelling of a typed value, or else the person's, unless the document reads that otherwise."""
    on_page = read(own_rules(field), printed)
    if printed and may_match(on_page, value) and (on_page.unit or not value.unit):
        return printed
    return text if value.unit or matches(normalise(schema, field, text), value) else None


def chosen(field: FieldDef, label: Label, reading: Value) -> Label:
    """Settles a label on one of its two readings. Other people's checks stay only if they checked that one."""
    return label if matches(value_of(field, label), reading) else with_reading(label, reading).but(checks=())


def inferred(label: Label, is_inferred: bool) -> Label:
    return label.but(state="inferred" if is_inferred else "found", origin="typed", source=None, backers=(), checks=())


def toggled(old: Label | None) -> Label:
    """Returns a checkbox's other state, at the same place."""
    return Label(value="no" if old and old.value == "yes" else "yes", places=old.places if old else ())


def in_cell(label: Label, cell: Place) -> Label:
    """Returns an extra field's label with another cell."""
    return label.but(test=label.test.but(cell=cell), checks=()) if label.test else label


def place_moved(label: Label, index: int, place: Place) -> Label:
    return label.moved((*label.places[:index], place, *label.places[index + 1 :]))
