"""The results of one Label Studio annotation, as marks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from projects.formats.tools.finding import Picture
from projects.formats.tools.marks import Omissions, ToolShape
from projects.formats.tools.studio_tasks import ROW, UNPLACED, ExportedLabel, Ours, Result, shown
from schema.fields import REASONS
from schema.labels import ExtraField, Label, Place
from schema.normalise import amounts
from schema.text import clean

SAME_EDGE = 1e-5
_UNPLACED = re.compile(r"(?P<title>.+?)(?: ?#(?P<row>\d{1,9}))? ?= ?(?P<text>.+)")

PictureOf = Callable[[Result], Picture]


def marks_of(results: Sequence[Result], picture_of: PictureOf, document: str, tally: Omissions) -> Iterator[ToolShape]:
    regions: dict[object, list[Result]] = defaultdict(list)
    for at, result in enumerate(results):
        regions[result.id or at].append(result)
    for parts in regions.values():
        if shape := next((part for part in parts if part.value.outline(1, 1)), None):
            yield from _region(parts, shape, picture_of(shape), document, tally)
        else:
            for part in parts:
                yield from _of_document(part, document, tally)


def _region(
    parts: list[Result], shape: Result, picture: Picture, document: str, tally: Omissions
) -> Iterator[ToolShape]:
    box = picture.box(shape.value.outline(picture.width, picture.height))
    places = (Place(page=(shape.item_index or 0) + 1, box=box),)
    names = (
        name for part in parts for name in (*part.value.labels, *part.value.rectanglelabels, *part.value.polygonlabels)
    )
    titles = [title for title in dict.fromkeys(map(clean, names)) if title]
    texts = [" ".join(part.value.lines) for part in parts if part.type == "textarea" and part.value.lines]
    rows = [part.value.number for part in parts if part.from_name.casefold() == ROW and part.value.number is not None]
    if not titles:
        tally.add("region", "with no label, left out", document)
    if any(part.value.choices for part in parts):
        tally.add("region", "with choices, which were left out", document)
    if is_unclear := len(set(texts)) > 1:
        tally.add("region", "with several texts, of which the first was taken, left unchecked", document)
    for title in titles:
        yield ToolShape(title, texts[0] if texts else None, places, round(rows[0]) if rows else None, guess=is_unclear)


def _of_document(result: Result, document: str, tally: Omissions) -> Iterator[ToolShape]:
    """A result with no region answers the question that its tag is named for."""
    name, value = clean(result.from_name), result.value
    if reason := next((reason for reason in REASONS if reason == name and result.type == "choices"), None):
        yield from (ToolShape(title, absent=reason) for title in map(clean, value.choices) if title)
    elif name == UNPLACED:
        for line in value.lines:
            if found := _UNPLACED.fullmatch(line):
                yield ToolShape(found["title"], found["text"], row=int(found["row"]) if found["row"] else None)
            else:
                tally.add("line", "not written as name = value, left out", f"{document} {line[:40]}")
    elif name and result.type in ("textarea", "choices", "number", "datetime"):
        number = "" if value.number is None else amounts.key(Decimal(repr(value.number)))
        if text := clean(" ".join(value.lines) or ", ".join(value.choices) or number or value.datetime or ""):
            yield ToolShape(name, text, number=text == number)
    else:
        tally.add("result", f"of the type {result.type or 'unknown'}, left out", document)


def restored(marks: list[ToolShape], ours: Ours, tests: dict[str, ExtraField]) -> list[ToolShape]:
    """With what the regions don't show, for each label whose text nobody changed in Label Studio."""
    kept = {(clean(shown(each.title)), each.row): each for each in ours.labels}
    groups: dict[tuple[str, int | None], list[ToolShape]] = defaultdict(list)
    for mark in marks:
        groups[_key_of(mark, kept)].append(mark)
    numbers = [each.label.test.number for each in ours.labels if each.label.test]
    result: list[ToolShape] = []
    for (title, row), own in groups.items():
        old = kept.get((title, row))
        test = old.label.test if old else tests.get(title)
        if test and not old:
            numbers.append(max(numbers, default=0) + 1)
            test = ExtraField(number=numbers[-1], kind=test.kind)
        own = [replace(mark, title=old.title if old else title.replace("＄", "$"), row=row, test=test) for mark in own]
        if old and any(not text for _, text in old.regions()) and any(mark.text for mark in own):
            own = [replace(mark, text=mark.text or "") if mark.places else mark for mark in own]
        own = [replace(mark, meant=old.label) if old and mark.text and mark.text == old.text else mark for mark in own]
        label = old and _unchanged(old, own)
        result += [replace(own[0], label=label, places=label.places)] if label else own
    # An absent cell has no region. It goes when the rest of its row does.
    for (title, row), old in kept.items():
        if row is not None and old.label.reason and (title, row) not in groups:
            table = title.rpartition(".")[0] + "."
            others = [
                key for key, each in kept.items() if key[1] == row and key[0].startswith(table) and each.label.value
            ]
            if any(key in groups for key in others) or not others:
                result.append(ToolShape(old.title, row=row, absent=old.label.reason, label=old.label))
    return result


def _key_of(mark: ToolShape, kept: dict[tuple[str, int | None], ExportedLabel]) -> tuple[str, int | None]:
    """A line of `unplaced` is split again where a name itself holds an equals sign or a row's sign."""
    if not mark.places and mark.text:
        line = "".join(f"{mark.title}{'' if mark.row is None else f'#{mark.row}'}={mark.text}".split())
        for (title, row), old in kept.items():
            if line == "".join(f"{title}{'' if row is None else f'#{row}'}={old.text}".split()):
                mark.text = old.text if (title, row) != (mark.title, mark.row) else mark.text
                return title, row
    return mark.title, mark.row


def _unchanged(old: ExportedLabel, marks: list[ToolShape]) -> Label | None:
    """The old label, at the marks' places, if they still hold its text."""
    if old.label.reason:
        return old.label if [mark.absent for mark in marks] == [old.label.reason] else None
    regions = old.regions()
    if not regions:
        is_same = [mark.text for mark in marks] == [old.text]
        return old.label.but(places=marks[0].places) if is_same else None
    if not all(mark.places for mark in marks) or len(marks) != len(regions):
        return None
    places, waiting = [], list(marks)
    for place, text in regions:
        alike = [mark for mark in waiting if mark.text == text]
        if not alike:
            return None
        waiting.remove(mark := min(alike, key=lambda mark: _moved(place, mark.places[0])))
        new = mark.places[0]
        places.append(place if _moved(place, new) < SAME_EDGE else place.but(page=new.page, box=new.box, exact=False))
    return old.label.but(places=tuple(places))


def _moved(a: Place, b: Place) -> float:
    return abs(a.page - b.page) + max(abs(one - other) for one, other in zip(a.box, b.box, strict=True))
