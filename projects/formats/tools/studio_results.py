"""The results of one Label Studio annotation, as shapes."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from projects.formats.tools.drawn import Omissions, ToolShape
from projects.formats.tools.finding import ShownImage
from projects.formats.tools.studio_tasks import (
    ROW,
    UNPLACED,
    ExportedDocument,
    ExportedLabel,
    StudioResult,
    StudioValue,
    escaped_title,
)
from schema.fields import REASONS
from schema.labels import ExtraField, Label, Place
from schema.normalise import amounts
from schema.text import clean

SAME_EDGE = 1e-5
_UNPLACED = re.compile(r"(?P<title>.+?)(?: ?#(?P<row>\d{1,9}))? ?= ?(?P<text>.+)")

PictureOf = Callable[[StudioResult], ShownImage]
_LabelKey = tuple[str, int | None]
"""A label's title in Label Studio, and its row."""


def shapes_of(
    results: Sequence[StudioResult], picture_of: PictureOf, document_name: str, omissions: Omissions
) -> Iterator[ToolShape]:
    regions: dict[object, list[StudioResult]] = defaultdict(list)
    for at, result in enumerate(results):
        regions[result.id or at].append(result)
    for parts in regions.values():
        if outlined := next((part for part in parts if part.value.outline(1, 1)), None):
            yield from _region(parts, outlined, picture_of(outlined), document_name, omissions)
        else:
            for part in parts:
                yield from _of_document(part, document_name, omissions)


def _region(
    parts: list[StudioResult], outlined: StudioResult, picture: ShownImage, document_name: str, omissions: Omissions
) -> Iterator[ToolShape]:
    """Yields a shape for each label of one region."""
    box = picture.box(outlined.value.outline(picture.width, picture.height))
    places = (Place(page=(outlined.item_index or 0) + 1, box=box),)
    titles = dict.fromkeys(title for part in parts for title in part.value.titles)
    texts = _texts(parts)
    is_unclear = len(set(texts)) > 1
    if not titles:
        omissions.add("region", "with no label, left out", document_name)
    if any(part.value.choices for part in parts):
        omissions.add("region", "with choices, which were left out", document_name)
    if is_unclear:
        omissions.add("region", "with several texts, of which the first was taken, left unchecked", document_name)
    for title in titles:
        yield ToolShape(title, texts[0] if texts else None, places, _row(parts), guess=is_unclear)


def _texts(parts: list[StudioResult]) -> list[str]:
    return [" ".join(part.value.lines) for part in parts if part.type == "textarea" and part.value.lines]


def _row(parts: list[StudioResult]) -> int | None:
    for part in parts:
        if part.from_name.casefold() == ROW and part.value.number is not None:
            return round(part.value.number)
    return None


def _of_document(result: StudioResult, document_name: str, omissions: Omissions) -> Iterator[ToolShape]:
    """Yields the shapes of a result with no region, which answers the question that its tag is named for."""
    name = clean(result.from_name)
    reason = next((reason for reason in REASONS if reason == name), None)
    if reason and result.type == "choices":
        yield from (ToolShape(title, absent=reason) for title in map(clean, result.value.choices) if title)
    elif name == UNPLACED:
        yield from _unplaced(result.value.lines, document_name, omissions)
    elif name and result.type in ("textarea", "choices", "number", "datetime"):
        yield from _answer(name, result.value)
    else:
        omissions.add("result", f"of the type {result.type or 'unknown'}, left out", document_name)


def _unplaced(lines: list[str], document_name: str, omissions: Omissions) -> Iterator[ToolShape]:
    for line in lines:
        if found := _UNPLACED.fullmatch(line):
            yield ToolShape(found["title"], found["text"], row=int(found["row"]) if found["row"] else None)
        else:
            omissions.add("line", "not written as name = value, left out", f"{document_name} {line[:40]}")


def _answer(name: str, value: StudioValue) -> Iterator[ToolShape]:
    number = "" if value.number is None else amounts.key(Decimal(repr(value.number)))
    if text := clean(" ".join(value.lines) or ", ".join(value.choices) or number or value.datetime or ""):
        yield ToolShape(name, text, number=text == number)


def restored(shapes: list[ToolShape], ours: ExportedDocument, extra_fields: dict[str, ExtraField]) -> list[ToolShape]:
    """Returns the shapes with what regions don't show, for each label whose text nobody changed in Label Studio."""
    exported = {(clean(escaped_title(each.title)), each.row): each for each in ours.labels}
    groups: dict[_LabelKey, list[ToolShape]] = defaultdict(list)
    for shape in shapes:
        groups[_key_of(shape, exported)].append(shape)
    last_number = max((each.label.test.number for each in ours.labels if each.label.test), default=0)
    result: list[ToolShape] = []
    for (title, row), own in groups.items():
        if old := exported.get((title, row)):
            result += _with_exported(own, old)
            continue
        extra_field = None
        if title in extra_fields:
            last_number += 1
            extra_field = ExtraField(number=last_number, kind=extra_fields[title].kind)
        result += [replace(shape, title=title.replace("＄", "$"), row=row, extra_field=extra_field) for shape in own]
    return [*result, *_absent_cells(exported, groups)]


def _with_exported(shapes: list[ToolShape], old: ExportedLabel) -> list[ToolShape]:
    """Returns the shapes of one exported label: as that label if they still say it, or else with what it meant."""
    shapes = [
        replace(shape, title=old.title, row=old.row, starts=old.starts, extra_field=old.label.test) for shape in shapes
    ]
    was_wrapped = not all(text for _, text in old.regions())
    has_further_boxes = was_wrapped and any(shape.text for shape in shapes)
    for shape in shapes:
        _mark_as_exported(shape, old, has_further_boxes)
    label = _unchanged(old, shapes)
    return [replace(shapes[0], label=label, places=label.places)] if label else shapes


def _mark_as_exported(shape: ToolShape, old: ExportedLabel, has_further_boxes: bool) -> None:
    if shape.text and shape.text == old.text:
        shape.meant = old.label
    elif shape.text is None and shape.places and has_further_boxes:
        shape.text = ""  # so that it isn't read from the page


def _absent_cells(exported: dict[_LabelKey, ExportedLabel], present: Container[_LabelKey]) -> Iterator[ToolShape]:
    """Yields the exported cells that are absent, and so have no region. One goes when the rest of its row does."""
    for (title, row), old in exported.items():
        if row is None or not old.label.reason or (title, row) in present:
            continue
        others = _filled_cells(exported, title.rpartition(".")[0], row)
        if not others or any(key in present for key in others):
            yield ToolShape(old.title, row=row, absent=old.label.reason, label=old.label)


def _filled_cells(exported: dict[_LabelKey, ExportedLabel], table: str, row: int) -> list[_LabelKey]:
    return [
        key for key, old in exported.items() if old.row == row and old.label.value and key[0].startswith(f"{table}.")
    ]


def _key_of(shape: ToolShape, exported: dict[_LabelKey, ExportedLabel]) -> _LabelKey:
    """Returns the label that a shape is of. A line of `unplaced` is split anew where a name holds = or # itself."""
    own = (shape.title, shape.row)
    if shape.places or not shape.text:
        return own
    line = _bare_line(own, shape.text)
    for key, old in exported.items():
        if line == _bare_line(key, old.text):
            if key != own:
                shape.text = old.text
            return key
    return own


def _bare_line(key: _LabelKey, text: str) -> str:
    """Returns a line of `unplaced` without its spaces."""
    title, row = key
    line = f"{title}={text}" if row is None else f"{title}#{row}={text}"
    return "".join(line.split())


def _unchanged(old: ExportedLabel, shapes: list[ToolShape]) -> Label | None:
    """Returns the old label at the shapes' places, if they still hold its text."""
    if old.label.reason:
        return old.label if [shape.absent for shape in shapes] == [old.label.reason] else None
    if regions := old.regions():
        places = _new_places(regions, shapes)
        return old.label.but(places=places) if places else None
    is_same = [shape.text for shape in shapes] == [old.text]
    return old.label.but(places=shapes[0].places) if is_same else None


def _new_places(regions: list[tuple[Place, str]], shapes: list[ToolShape]) -> tuple[Place, ...]:
    """Returns where each region is now, or nothing unless each has a shape of its own with its text."""
    if len(shapes) != len(regions) or not all(shape.places for shape in shapes):
        return ()
    places = []
    waiting = list(shapes)
    for place, text in regions:
        alike = [shape for shape in waiting if shape.text == text]
        if not alike:
            return ()
        nearest = min(alike, key=lambda shape: _moved(place, shape.places[0]))
        waiting.remove(nearest)
        new = nearest.places[0]
        places.append(place if _moved(place, new) < SAME_EDGE else place.but(page=new.page, box=new.box, exact=False))
    return tuple(places)


def _moved(a: Place, b: Place) -> float:
    return abs(a.page - b.page) + max(abs(one - other) for one, other in zip(a.box, b.box, strict=True))
