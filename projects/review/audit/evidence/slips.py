"""The slips by which a person makes one value of another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import AuditedLabel, Clue, Clues, Doubt, Rival, quoted, rivals_of
from schema.fields import Schema
from schema.labels import Slot
from schema.normalise import AMOUNTS, Value
from schema.page.flows import page_flow
from schema.values.compare import matches
from schema.words import PageWords

_FEWEST_DIGITS = 3
"""A shorter number is a slip away from too many others."""


class Slip(NamedTuple):
    sentence: str
    is_weak: bool = False
    """OCR makes it too, or chance does."""


class PrintedSlip(NamedTuple):
    """A value on the page of which the label is a slip."""

    slip: Slip
    printed: str
    rival: Rival
    from_text: bool
    """It is in a text layer, which misreads nothing."""


def printed_slips(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> tuple[PrintedSlip, ...]:
    """Returns each value on the pages that one slip would turn into the label's."""
    found: dict[str, PrintedSlip] = {}
    for flow in map(page_flow, pages):
        for start, end, value in flow.spans(schema, subject.field):
            printed = flow.text[start:end]
            for reading in value.readings or (value,):
                if reading.key not in found and (slip := _slip(subject, reading, printed)):
                    rival = subject.rival(reading, flow.places(start, end), printed)
                    found[reading.key] = PrintedSlip(slip, printed, rival, flow.page.source == "text")
    return tuple(found.values())


def slip_clues(slips: Mapping[Slot, Sequence[PrintedSlip]], so_far: Mapping[Slot, list[Clue]]) -> Clues:
    """Yields a clue where one slip stands out: other clues name its value, or no other is as telling."""
    for slot, found in slips.items():
        named = rivals_of(so_far.get(slot, ()))
        backed = [each for each in found if any(matches(each.rival.read, rival.read) for rival in named)]
        best = backed or _most_telling(found)
        if len(best) == 1:
            yield slot, _clue(best[0], is_backed=bool(backed))


def _most_telling(found: Sequence[PrintedSlip]) -> Sequence[PrintedSlip]:
    return [each for each in found if not each.slip.is_weak] or found


def _clue(found: PrintedSlip, *, is_backed: bool) -> Clue:
    slip, printed, rival, from_text = found
    reason = slip.sentence if is_backed else f"The page has {quoted(printed)}. {slip.sentence}"
    if slip.is_weak and not (is_backed and from_text):
        return Clue(weights.WEAK_SLIP, reason, rival, Doubt.WEAK_SLIP)
    return Clue(weights.SLIP_OF_A_PERSON, reason, rival)  # in full however common: a whole import may have made it


def _slip(subject: AuditedLabel, theirs: Value, printed: str) -> Slip | None:
    ours, kind = subject.value, subject.field.base_kind
    if not (ours.fits and theirs.fits) or ours.ambiguous or ours.key == theirs.key:
        return None
    if kind == "date":
        return _of_date(ours.text, theirs.text)
    if kind not in AMOUNTS:
        return _of_digits(ours.key, theirs.key)
    if _significant(ours) == _significant(theirs):
        return _of_decimal_mark(ours, theirs, printed)
    return _of_digits(ours.text, theirs.text)


def _of_date(ours: str, theirs: str) -> Slip | None:
    year, *our_rest = ours.split("-")
    their_year, *their_rest = theirs.split("-")
    if our_rest == their_rest:
        return Slip("Only the year differs.", is_weak=True)
    if year == their_year and our_rest == their_rest[::-1]:
        return Slip("Day and month are swapped.")
    return _of_digits(ours, theirs)


def _significant(amount: Value) -> str:
    return amount.key.replace(".", "").strip("0")


def _of_decimal_mark(ours: Value, theirs: Value, printed: str) -> Slip | None:
    """OCR loses a mark but hardly ever makes one up, and round amounts such as 10 and 100 meet by chance."""
    if sum(map(str.isdecimal, printed)) < _FEWEST_DIGITS:
        return None
    is_lost = printed.isdecimal() and float(theirs.key) > float(ours.key)
    return Slip("The decimal mark is in another place.", is_weak=is_lost or len(_significant(ours)) == 1)


def _of_digits(ours: str, theirs: str) -> Slip | None:
    if len(ours) != len(theirs) or sum(map(str.isdecimal, ours)) < _FEWEST_DIGITS:
        return None
    differing = [at for at, digit in enumerate(ours) if digit != theirs[at]]
    if not differing:
        return None
    stretch = slice(differing[0], differing[-1] + 1)
    old, new = ours[stretch], theirs[stretch]
    if not (old + new).isdecimal():
        return None
    if len(old) == 1:
        return Slip("One digit differs.", is_weak=True)
    return Slip("Two digits have changed places.") if len(old) == 2 and old == new[::-1] else None
