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


class VersionComparer:
    """Compares the versions of one field."""

    def __init__(self, schema: Schema, name: str) -> None:
        self._field = schema.field(name)

    def sides(self, versions: Iterable[LabelVersion]) -> list[Side]:
        """More than one is a conflict. The first is the one to show in the meantime."""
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
    """With no field, they are tests."""
    if (a.state, a.reason) != (b.state, b.reason) or not _places_agree(a.places, b.places):
        return False
    if field is None and a.test and b.test and a.test.kind != b.test.kind:
        return False
    field = field or FieldDef(name="test", kind=a.test.kind if a.test else "text")
    # Scoring forgives a text its case and punctuation, but a person who mended them meant it.
    return labels_match(field, a, b) and (field.kind != "text" or clean(a.value or "") == clean(b.value or ""))


def _rank(version: LabelVersion) -> tuple[bool, bool, bool, bool, str, str]:
    """A version without a place agrees with any place, so it must not be the one that others are compared with."""
    entry = version.entry
    has_no_place = isinstance(entry, Label) and not entry.places
    return version.only_seconds, entry is None, has_no_place, not version.is_own, person(version.who), version.uid


def _places_agree(a: Sequence[Place], b: Sequence[Place]) -> bool:
    def found_in(these: list[tuple[int, Box]], those: list[tuple[int, Box]]) -> bool:
        return all(
            any(page == on and (box == other or box.iou(other) >= SAME_PLACE_IOU) for on, other in those)
            for page, box in these
        )

    ours, theirs = _outlines(a), _outlines(b)
    return not a or not b or (found_in(ours, theirs) and found_in(theirs, ours))


def _outlines(places: Sequence[Place]) -> list[tuple[int, Box]]:
    """One person boxes each line of an address, and another all of it."""
    boxes: dict[tuple[int, int], list[Box]] = {}
    for place in places:
        boxes.setdefault((place.page, place.printing), []).append(place.box)
    return [(page, Box.union(each)) for (page, _), each in boxes.items()]


def _joined(group: Sequence[LabelVersion]) -> Entry | None:
    if len(group) == 1:
        return group[0].entry
    withdrawn = {check for version in group for check in version.withdrawn}
    if not (labels := [version.entry for version in group if isinstance(version.entry, Label)]):
        return None
    checks = joined_checks(check for label in labels for check in label.checks if check not in withdrawn)
    return next((label for label in labels if label.places), labels[0]).but(checks=checks)


def joined_checks(checks: Iterable[Check]) -> tuple[Check, ...]:
    """One for each person, by name."""
    joined: dict[str, Check] = {}
    for check in sorted(checks, key=lambda each: (each.by, each.at)):
        own = joined.setdefault(check.by, check)
        if own != check:
            joined[check.by] = own.but(value=own.value or check.value, place=own.place or check.place)
    return tuple(joined.values())
