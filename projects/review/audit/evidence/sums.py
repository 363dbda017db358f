"""What a document's sums say of its labels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import repeat
from typing import NamedTuple

from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import AuditedLabel, Clue, Clues, Doubt, Rival, rivals_of, shares_of_blame
from schema.fields import ADDENDS, Schema
from schema.labels import Slot, Truth
from schema.normalise import Value, amounts, normalise
from schema.sums.balance import Balance, TermAmount
from schema.sums.checking import UNKNOWN, SumResult, Tables, Values, add_up_values, values_in_sums
from schema.values.compare import may_match
from schema.words import PageWords


class Sums(NamedTuple):
    """A document's amounts, and what its sums say with no other clue."""

    fields: Values
    tables: Tables
    held: tuple[Slot, ...]
    """A label comes once for each sum that holds with it."""
    settled: tuple[Slot, ...]
    is_broken: bool

    @classmethod
    def of(cls, schema: Schema, truth: Truth, labels: Sequence[AuditedLabel], pages: Iterable[PageWords]) -> "Sums":
        fields, tables = values_in_sums(schema, truth)
        results = add_up_values(schema, fields, tables, pages)
        held = [(subject, result) for result in results if result.holds for subject in _in_sum(result, labels)]
        settled = tuple(subject.slot for subject, result in held if _is_settled(subject, result))
        is_broken = not all(result.holds for result in results)
        return cls(fields, tables, tuple(subject.slot for subject, _ in held), settled, is_broken)


def sum_clues(
    schema: Schema,
    sums: Sums,
    labels: Sequence[AuditedLabel],
    clues: Mapping[Slot, list[Clue]],
    pages: Callable[[], Iterable[PageWords]],
) -> Clues:
    """Yields clues for the labels of a sum that holds and against rivals to its total, or blame if it fails."""
    has_rival = any(clue.rival for slot in sums.settled for clue in clues.get(slot, ()))
    if not (sums.is_broken or has_rival):  # most documents, whose pages then needn't be loaded again
        yield from zip(sums.held, repeat(Clue(weights.SUM_HOLDS)))
        return
    for result in add_up_values(schema, sums.fields, sums.tables, pages()):
        subjects = _in_sum(result, labels)
        if not result.holds:
            yield from _blame(schema, result, subjects, labels, clues)
            continue
        for subject in subjects:
            yield subject.slot, Clue(weights.SUM_HOLDS)
            if _is_settled(subject, result):
                rivals = rivals_of(clues.get(subject.slot, ()))
                yield from _ruled_out(schema, sums, result, subject, rivals, labels, pages)


def _ruled_out(
    schema: Schema,
    sums: Sums,
    held: SumResult,
    total: AuditedLabel,
    rivals: list[Rival],
    labels: Sequence[AuditedLabel],
    pages: Callable[[], Iterable[PageWords]],
) -> Clues:
    """Yields a clue against each rival to a total that is another field's amount, or would break the sum."""
    for rival in rivals:
        changed = {**sums.fields, total.field.name: UNKNOWN if rival.read.ambiguous else rival.read.text}
        is_another_field = abs(_amount(rival.read)) in _other_fields(total, labels)
        if is_another_field or _fails(held, add_up_values(schema, changed, sums.tables, pages())):
            yield total.slot, Clue(weights.SUM_HOLDS, rival=rival)


def _in_sum(result: SumResult, labels: Sequence[AuditedLabel]) -> list[AuditedLabel]:
    terms = {(figure.term.table, figure.term.field.name) for figure in result.figures}
    return [subject for subject in labels if _term_of(subject) in terms]


def _term_of(subject: AuditedLabel) -> tuple[str, str]:
    return subject.slot.name if subject.slot.row else "", subject.field.name


def _fails(held: SumResult, after_change: Iterable[SumResult]) -> bool:
    return any(each.rule == held.rule and not each.holds for each in after_change)


def _is_settled(subject: AuditedLabel, held: SumResult) -> bool:
    """Returns whether it is a field that several amounts add up to exactly. Parts aren't, as they may be swapped."""
    way = held.nearest
    is_total = not subject.slot.row and _figure_of(subject, [way.total]) is not None
    return is_total and not way.difference and way.amount_count > 2


def _blame(
    schema: Schema,
    broken: SumResult,
    subjects: Sequence[AuditedLabel],
    labels: Sequence[AuditedLabel],
    clues: Mapping[Slot, list[Clue]],
) -> Clues:
    """Shares out the blame for a sum, which falls most on a label whose rival would mend the sum."""
    valued = [subject for subject in subjects if not subject.is_absent]
    shares = dict(zip((each.slot for each in valued), shares_of_blame(valued, clues), strict=True))
    for subject in subjects:
        share = weights.SUM_FAILS * shares.get(subject.slot, len(valued) ** -0.5)
        rivals = rivals_of(clues.get(subject.slot, ()))
        mends = _mends(schema, broken, subject, labels) if rivals else {}
        backed = _among(mends, rivals)
        if len(backed) == 1:
            (rival,) = backed
            clue = Clue(share + weights.RIVAL_MENDS_SUM, rival=rival, is_second_look=True)
            yield subject.slot, clue.naming_fields(partial(_mended_by, mends[rival], rival))
        elif not subject.is_absent:
            yield subject.slot, Clue(share, doubt=Doubt.SUM_FAILS).naming_fields(broken.nearest.worded)


def _mended_by(balance: Balance, rival: Rival, called: Callable[[str], str]) -> str:
    return f"{balance.worded(called)} The amounts would add up if this were {rival.value}."


def _among(found: Iterable[Rival], rivals: list[Rival]) -> list[Rival]:
    return [rival for rival in found if any(may_match(rival.read, each.read) for each in rivals)]


def _figure_of(subject: AuditedLabel, figures: Iterable[TermAmount]) -> TermAmount | None:
    own = _term_of(subject)
    return next((figure for figure in figures if (figure.term.table, figure.term.field.name) == own), None)


def _mends(
    schema: Schema, broken: SumResult, subject: AuditedLabel, labels: Sequence[AuditedLabel]
) -> dict[Rival, Balance]:
    """Returns the values with which this label alone would make the sum hold, each with the way that gives it."""
    own = _amount(subject.value)
    taken = _other_fields(subject, labels)
    mends: dict[Rival, Balance] = {}
    for way in broken.tried:
        # Some choice of the page's extras fits almost any rival.
        if way.extras not in ((), broken.nearest.extras):
            continue
        figure = _figure_of(subject, way.figures)
        if not figure or not _determines(schema, way, figure, own):
            continue
        needed = way.needed(figure, own)
        if abs(needed) not in taken:
            written = amounts.write(needed, money=subject.field.kind == "money")
            value = normalise(schema, subject.field, written, number=True)
            mends.setdefault(subject.rival(value), way)
    return mends


def _determines(schema: Schema, way: Balance, figure: TermAmount, own: Decimal) -> bool:
    """Returns whether a way works a value out from two or more others, with no unprinted subtotal taken as zero."""
    subtotals = {term.title for term in schema.terms(rule.total for rule in schema.sums)}
    unprinted = {part.term.title for part in way.parts if not part.printed and part is not figure}
    others = way.amount_count - 1 if own else way.amount_count
    return others > 1 and not unprinted & subtotals


def _other_fields(subject: AuditedLabel, labels: Sequence[AuditedLabel]) -> set[Decimal]:
    """Returns the amounts of the document's other fields, without their signs."""
    fields = [each for each in labels if not each.slot.row and each.field.kind in ADDENDS]
    return {abs(_amount(each.value)) for each in fields if each is not subject}


def _amount(value: Value) -> Decimal:
    return Decimal(0) if value.ambiguous else value.number or Decimal(0)
