"""What a field's label becomes when several people have each made a version of it.

The outcome depends on the set of versions alone, never on the order in which they arrived.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Check, Entry, Label, Place, person
from schema.model import Model
from schema.text import clean
from schema.values.compare import labels_match

SAME_PLACE_IOU = 0.5
"""The least overlap of two boxes of one place, as their intersection over their union."""


class LabelVersion(Model):
    """A label as one side left it. Nobody who made another has seen this one."""

    uid: str
    """Of the history row that made it."""
    who: str
    at: str
    entry: Entry | None = None
    is_own: bool = False
    """Made in the project and not in a package."""
    only_seconds: bool = False
    """New checks of a value that the project has seen and decided on. They can join a side, but open no conflict."""
    withdrawn: tuple[Check, ...] = ()
    """Checks that this side took back, which another side's copy must not restore."""


class Side(NamedTuple):
    """Versions that say the same."""

    versions: tuple[LabelVersion, ...]
    entry: Entry | None
    """With the checks of them all."""

    @property
    def uids(self) -> tuple[str, ...]:
        return tuple(version.uid for version in self.versions)


class PlaceOutline(NamedTuple):
    """The box round one printing of a value on one page."""

    page: int
    box: Box

    def is_same_place(self, other: "PlaceOutline") -> bool:
        return self.page == other.page and self.box.iou(other.box) >= SAME_PLACE_IOU


class VersionComparer:
    """Compares the versions of one field."""

    def __init__(self, schema: Schema, name: str) -> None:
        self._field = schema.field(name)

    def sides(self, versions: Iterable[LabelVersion]) -> list[Side]:
        """Groups the versions that agree. More than one side is a conflict, and the first is shown in the meantime."""
        groups: list[list[LabelVersion]] = []
        for version in sorted(versions, key=_rank):
            # With every member: 100.00 agrees with both 100.00 USD and 100.00 EUR, which don't agree with each other.
            fitting = (each for each in groups if all(self.agree(member.entry, version.entry) for member in each))
            group = next(fitting, None)
            if group is not None:
                group.append(version)
            elif not (version.only_seconds and groups):
                groups.append([version])
        return [Side(tuple(group), _joined(group)) for group in groups]

    def agree(self, a: Entry | None, b: Entry | None) -> bool:
        if isinstance(a, Label) and isinstance(b, Label):
            return labels_agree(self._field, a, b)
        return a == b


def labels_agree(field: FieldDef | None, a: Label, b: Label) -> bool:
    """Whether two labels can be merged into one. With no field, they are an extra field's."""
    if (a.state, a.reason) != (b.state, b.reason) or not _places_agree(a.places, b.places):
        return False
    if set(a.also) != set(b.also):  # or one person's check would come to stand for values that they never saw
        return False
    if field is None:
        if a.test and b.test and a.test.kind != b.test.kind:
            return False
        field = extra_field("extra", a)
    return _values_agree(field, a, b)


def _values_agree(field: FieldDef, a: Label, b: Label) -> bool:
    # Scoring forgives a text its case and punctuation, but a person who mended them meant it.
    if field.kind == "text" and clean(a.value or "") != clean(b.value or ""):
        return False
    return labels_match(field, a, b)


def extra_field(name: str, label: Label) -> FieldDef:
    """Returns a definition by which to compare a label that the schema has no field for."""
    return FieldDef(name=name, kind=label.test.kind if label.test else "text")


def content(label: Label | None) -> tuple[object, ...] | None:
    """Returns what a label says, without who made or checked it."""
    if label is None:
        return None
    return label.state, label.value, label.two_ways, label.printed, label.reason, label.places, label.also


def _rank(version: LabelVersion) -> tuple[bool, bool, bool, bool, str, str]:
    """Returns the key that orders versions.

    One without a place agrees with any place, so it must not be the one that others are compared with.
    """
    entry = version.entry
    has_no_place = isinstance(entry, Label) and not entry.places
    return version.only_seconds, entry is None, has_no_place, not version.is_own, person(version.who), version.uid


def _places_agree(a: Sequence[Place], b: Sequence[Place]) -> bool:
    """Whether each has all the other's printings. A label without a place agrees with any."""
    if not (a and b):
        return True
    ours, theirs = outlines(a), outlines(b)
    return all(_is_among(each, theirs) for each in ours) and all(_is_among(each, ours) for each in theirs)


def _is_among(outline: PlaceOutline, others: list[PlaceOutline]) -> bool:
    return outline in others or any(map(outline.is_same_place, others))


def outlines(places: Sequence[Place]) -> list[PlaceOutline]:
    """Returns a box round each printing on each page: one person boxes each line of an address, and another all."""
    boxes: dict[tuple[int, int], list[Box]] = {}
    for place in places:
        boxes.setdefault((place.page, place.printing), []).append(place.box)
    return [PlaceOutline(page, Box.union(each)) for (page, _), each in boxes.items()]


def _joined(group: Sequence[LabelVersion]) -> Entry | None:
    """Returns one label for versions that agree, with the checks of them all."""
    if len(group) == 1:
        return group[0].entry
    labels = [version.entry for version in group if isinstance(version.entry, Label)]
    if not labels:
        return None
    with_place = next((label for label in labels if label.places), labels[0])
    return with_place.but(checks=joined_checks(_standing_checks(group)))


def _standing_checks(group: Sequence[LabelVersion]) -> list[Check]:
    """Returns the versions' checks, without those that any of them took back."""
    given: list[Check] = []
    withdrawn: set[Check] = set()
    for version in group:
        withdrawn.update(version.withdrawn)
        if isinstance(version.entry, Label):
            given += version.entry.checks
    return [check for check in given if check not in withdrawn]


def joined_checks(checks: Iterable[Check]) -> tuple[Check, ...]:
    """Returns one check for each person, in the order of their names."""
    joined: dict[str, Check] = {}
    for check in sorted(checks, key=lambda each: (each.by, each.at)):
        own = joined.setdefault(check.by, check)
        if own != check:
            joined[check.by] = own.but(value=own.value or check.value, place=own.place or check.place)
    return tuple(joined.values())
