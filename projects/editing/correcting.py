"""Which box a typed value gets, and when the old one stays."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from projects.editing.table_labels import TableLabels
from schema.fields import FieldDef, Schema
from schema.labels import Label, Place, Row, pages_of
from schema.page.lookalikes import fold_lookalikes
from schema.page.searching import TypedMatch
from schema.text import letters
from schema.values.stored import value_of

_ALIKE = 0.75
_FEWEST_LETTERS = 3
_LINES_OF_A_ROW = 3


def keeps_its_place(schema: Schema, field: FieldDef, label: Label) -> bool:
    """Whether its box is evidence for whatever is typed: if it is inferred, or a misfit such as `Visa` or `$`."""
    return label.state == "inferred" or (field.kind in ("choice", "currency") and not value_of(field, label).fits)


def match_within(label: Label, matches: Sequence[TypedMatch]) -> TypedMatch | None:
    """Returns the printing in full that lies in a label's own box, as when its value is cut down to a part."""

    def is_within(match: TypedMatch) -> bool:
        return all(_lies_in(place, label.places) for place in match.places)

    return next((match for match in matches if match.in_full and is_within(match)), None)


def match_for_row(table: TableLabels, row: Row, matches: Sequence[TypedMatch]) -> int | None:
    """Returns the index of the printing nearest to a row's other cells, or else to the row before it.

    Other rows' printings are passed over. So is a count such as 1, unless it stands by the row's own cells.
    """
    rows, upright = table.rows, table.upright
    pages = {match.places[0].page for match in matches}
    others = (other for other, own in zip(rows, pages_of(rows), strict=True) if other is not row and pages & own)
    taken = [place for other in others for place in other.places]
    earlier = takewhile(lambda other: other is not row, rows)
    near = row.places or next((other.places for other in reversed(list(earlier)) if other.cells and other.places), ())

    def distance(place: Place) -> float:
        gaps = (place.page - each.page + upright(place).centre[1] - upright(each).centre[1] for each in near)
        return min(map(abs, gaps), default=0)

    def may_be_its(match: TypedMatch) -> bool:
        place = match.places[0]
        is_by_the_row = bool(row.places) and distance(place) < _LINES_OF_A_ROW * upright(place).height
        is_telling = len(letters(match.printed)) >= _FEWEST_LETTERS or len(matches) == 1
        return not _lies_in(place, taken) and (is_by_the_row or is_telling)

    def rank(index: int) -> tuple[bool, bool, float]:
        place = matches[index].places[0]
        is_far = distance(place) >= _LINES_OF_A_ROW * upright(place).height
        return not matches[index].in_full, is_far or _lies_in(place, row.places), distance(place)

    return min((index for index, match in enumerate(matches) if may_be_its(match)), key=rank, default=None)


def _lies_in(place: Place, others: Iterable[Place]) -> bool:
    return any(each.page == place.page and each.box.contains(*place.box.centre) for each in others)


def is_correction(typed: str, label: Label) -> bool:
    """Whether text that is nowhere on the page is, as far as it goes, this label's with a misreading mended."""
    key = letters(typed)
    olds = (letters(text) for text in (label.value, label.printed) if text)
    return len(key) >= _FEWEST_LETTERS and any(_are_alike(key, old[: len(key)]) for old in olds)


def _are_alike(one: str, other: str) -> bool:
    folded = fold_lookalikes(one, "codes"), fold_lookalikes(other, "codes")
    return SequenceMatcher(None, *folded, autojunk=False).ratio() >= _ALIKE


def mends_misreading(typed: str, field: FieldDef, label: Label) -> bool:
    """Whether the text is what OCR should have read in the label's box, even if it is printed elsewhere too.

    Two amounts or dates are often alike, so they count only if the last digit was gained or lost.
    """
    new, old = letters(typed), letters(label.printed or label.value or "")
    if new == old or min(len(new), len(old)) < _FEWEST_LETTERS:
        return False
    if field.base_kind in ("text", "code"):
        return _are_alike(new, old)
    return new == old[:-1] or old == new[:-1]
