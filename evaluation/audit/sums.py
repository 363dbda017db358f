"""What a document's sums say of its labels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal

from evaluation.audit.clues import ABSENT, Clue, Clues, Rival, Spot, Subject, spot_of
from schema import amounts
from schema.balance import Balance, Figure
from schema.fields import Schema
from schema.labels import Label, Truth
from schema.normalise import normalise
from schema.sums import JudgedSum, amount_of, judge_truth
from schema.words import PageWords

_FAILS, _HOLDS, _MENDS = 3.0, -1.0, 2.0


def sum_clues(
    schema: Schema,
    truth: Truth,
    labels: Sequence[Subject],
    clues: Mapping[Spot, list[Clue]],
    pages: Callable[[], Iterable[PageWords]],
) -> Clues:
    """A sum that holds speaks for its labels, and against rivals to its total. One that fails blames them."""
    for judged in judge_truth(schema, truth, pages()):
        subjects = [subject for subject in labels if _figure_of(subject, judged.figures)]
        if not judged.holds:
            yield from _blame(schema, judged, subjects, labels, clues)
            continue
        for subject in subjects:
            yield spot_of(subject), Clue(_HOLDS)
            for rival in _rivals(subject, clues) if _is_settled(subject, judged) else ():
                changed = truth.changed({subject.field.name: Label(value=rival.value)})
                breaks = any(
                    each.rule == judged.rule and not each.holds for each in judge_truth(schema, changed, pages())
                )
                if breaks or abs(_amount(schema, subject, rival.value)) in _other_fields(schema, subject, labels):
                    yield spot_of(subject), Clue(_HOLDS, rival=rival)


def _is_settled(subject: Subject, held: JudgedSum) -> bool:
    """Whether it is a field that several amounts add up to exactly. Parts aren't, since they may be swapped."""
    way = held.nearest
    is_total = not subject.slot.row and _figure_of(subject, [way.total]) is not None
    return is_total and not way.difference and way.amount_count > 2


def _blame(
    schema: Schema,
    broken: JudgedSum,
    subjects: Sequence[Subject],
    labels: Sequence[Subject],
    clues: Mapping[Spot, list[Clue]],
) -> Clues:
    """It is shared, and falls most on a label whose rival would mend the sum."""
    share = _FAILS / sum(subject.key != ABSENT for subject in subjects) ** 0.5
    for subject in subjects:
        rivals = {rival.key for rival in _rivals(subject, clues)}
        mends = _mends(schema, broken, subject, labels) if rivals else {}
        backed = [rival for rival in mends if rival.key in rivals]
        if len(backed) == 1:
            (rival,) = backed
            yield spot_of(subject), Clue(share + _MENDS, f"{mends[rival]} With {rival.value} it holds.", rival)
        elif subject.key != ABSENT:
            yield spot_of(subject), Clue(share, str(broken))


def _rivals(subject: Subject, clues: Mapping[Spot, list[Clue]]) -> list[Rival]:
    return list({clue.rival.key: clue.rival for clue in clues.get(spot_of(subject), ()) if clue.rival}.values())


def _figure_of(subject: Subject, figures: Iterable[Figure]) -> Figure | None:
    own = (subject.slot.name if subject.slot.row else "", subject.field.name)
    return next((figure for figure in figures if (figure.term.table, figure.term.field.name) == own), None)


def _mends(schema: Schema, broken: JudgedSum, subject: Subject, labels: Sequence[Subject]) -> dict[Rival, Balance]:
    """The values with which this label alone would make the sum hold, each with the way that determines it."""
    own, taken = _amount(schema, subject, subject.label.value), _other_fields(schema, subject, labels)
    mends: dict[Rival, Balance] = {}
    for way in broken.tried:
        # Some choice of the page's extras fits almost any rival.
        if way.extras not in ((), broken.nearest.extras):
            continue
        figure = _figure_of(subject, way.figures)
        if figure and _determines(schema, way, figure, own) and abs(needed := way.needed(figure, own)) not in taken:
            written = amounts.write(needed, money=subject.field.kind == "money")
            value = normalise(schema, subject.field, written, number=True)
            mends.setdefault(Rival(value.text, value.key), way)
    return mends


def _determines(schema: Schema, way: Balance, figure: Figure, own: Decimal) -> bool:
    """Whether it works a value out from two or more others, with no unprinted subtotal standing in as zero."""
    subtotals = {term.title for term in schema.terms(rule.total for rule in schema.sums)}
    unprinted = {part.term.title for part in way.parts if not part.printed and part is not figure}
    return way.amount_count - bool(own) > 1 and not unprinted & subtotals


def _other_fields(schema: Schema, subject: Subject, labels: Sequence[Subject]) -> set[Decimal]:
    """The amounts of the document's other fields, without their signs."""
    fields = [each for each in labels if not each.slot.row and each.field.kind in ("money", "number")]
    return {abs(_amount(schema, each, each.label.value)) for each in fields if each is not subject}


def _amount(schema: Schema, subject: Subject, value: str | None) -> Decimal:
    return amount_of(subject.field, value or "") or Decimal(0)
