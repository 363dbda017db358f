"""What a document's sums say of its labels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal

from projects.review.audit.clues import AuditedLabel, Clue, Clues, Rival, Spot, by_value, spot_of
from schema.fields import Schema
from schema.labels import Truth
from schema.normalise import Value, amounts, normalise
from schema.sums.balance import Balance, TermAmount
from schema.sums.checking import SumResult, add_up_truth
from schema.values.compare import may_match
from schema.values.stored import label_of
from schema.words import PageWords

_FAILS, _HOLDS, _MENDS = 3.0, -1.0, 2.0


def sum_clues(
    schema: Schema,
    truth: Truth,
    labels: Sequence[AuditedLabel],
    clues: Mapping[Spot, list[Clue]],
    pages: Callable[[], Iterable[PageWords]],
) -> Clues:
    """A sum that holds speaks for its labels, and against rivals to its total. One that fails blames them."""
    for judged in add_up_truth(schema, truth, pages()):
        subjects = [subject for subject in labels if _figure_of(subject, judged.figures)]
        if not judged.holds:
            yield from _blame(schema, judged, subjects, labels, clues)
            continue
        for subject in subjects:
            yield spot_of(subject), Clue(_HOLDS)
            for rival in _rivals(subject, clues) if _is_settled(subject, judged) else ():
                changed = truth.changed({subject.field.name: label_of(rival.read)})
                breaks = any(
                    each.rule == judged.rule and not each.holds for each in add_up_truth(schema, changed, pages())
                )
                if breaks or abs(_amount(rival.read)) in _other_fields(subject, labels):
                    yield spot_of(subject), Clue(_HOLDS, rival=rival)


def _is_settled(subject: AuditedLabel, held: SumResult) -> bool:
    """Whether it is a field that several amounts add up to exactly. Parts aren't, since they may be swapped."""
    way = held.nearest
    is_total = not subject.slot.row and _figure_of(subject, [way.total]) is not None
    return is_total and not way.difference and way.amount_count > 2


def _blame(
    schema: Schema,
    broken: SumResult,
    subjects: Sequence[AuditedLabel],
    labels: Sequence[AuditedLabel],
    clues: Mapping[Spot, list[Clue]],
) -> Clues:
    """It is shared, and falls most on a label whose rival would mend the sum."""
    share = _FAILS / sum(not subject.is_absent for subject in subjects) ** 0.5
    for subject in subjects:
        rivals = _rivals(subject, clues)
        mends = _mends(schema, broken, subject, labels) if rivals else {}
        backed = [rival for rival in mends if any(may_match(rival.read, each.read) for each in rivals)]
        if len(backed) == 1:
            (rival,) = backed
            yield spot_of(subject), Clue(share + _MENDS, f"{mends[rival]} With {rival.value} it holds.", rival)
        elif not subject.is_absent:
            yield spot_of(subject), Clue(share, str(broken))


def _rivals(subject: AuditedLabel, clues: Mapping[Spot, list[Clue]]) -> list[Rival]:
    rivals = (clue.rival for clue in clues.get(spot_of(subject), ()) if clue.rival)
    return [group[-1] for group in by_value(rivals, lambda rival: rival.read)]


def _figure_of(subject: AuditedLabel, figures: Iterable[TermAmount]) -> TermAmount | None:
    own = (subject.slot.name if subject.slot.row else "", subject.field.name)
    return next((figure for figure in figures if (figure.term.table, figure.term.field.name) == own), None)


def _mends(
    schema: Schema, broken: SumResult, subject: AuditedLabel, labels: Sequence[AuditedLabel]
) -> dict[Rival, Balance]:
    """The values with which this label alone would make the sum hold, each with the way that determines it."""
    own, taken = _amount(subject.value), _other_fields(subject, labels)
    mends: dict[Rival, Balance] = {}
    for way in broken.tried:
        # Some choice of the page's extras fits almost any rival.
        if way.extras not in ((), broken.nearest.extras):
            continue
        figure = _figure_of(subject, way.figures)
        if figure and _determines(schema, way, figure, own) and abs(needed := way.needed(figure, own)) not in taken:
            written = amounts.write(needed, money=subject.field.kind == "money")
            value = normalise(schema, subject.field, written, number=True)
            mends.setdefault(subject.rival(value), way)
    return mends


def _determines(schema: Schema, way: Balance, figure: TermAmount, own: Decimal) -> bool:
    """Whether it works a value out from two or more others, with no unprinted subtotal standing in as zero."""
    subtotals = {term.title for term in schema.terms(rule.total for rule in schema.sums)}
    unprinted = {part.term.title for part in way.parts if not part.printed and part is not figure}
    return way.amount_count - bool(own) > 1 and not unprinted & subtotals


def _other_fields(subject: AuditedLabel, labels: Sequence[AuditedLabel]) -> set[Decimal]:
    """The amounts of the document's other fields, without their signs."""
    fields = [each for each in labels if not each.slot.row and each.field.kind in ("money", "number")]
    return {abs(_amount(each.value)) for each in fields if each is not subject}


def _amount(value: Value) -> Decimal:
    return Decimal(0) if value.ambiguous else value.number or Decimal(0)
