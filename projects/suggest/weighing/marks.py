"""How each run did on one checked document, by the same verdicts as in scoring."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from projects.answer_locales import ScoredDocument
from projects.pairing.row_pairing import RowPair, pair_rows
from projects.suggest.weighing.hearing import Heard, Say, say_of
from projects.suggest.weighing.voters import Voter
from schema.answers import Answer
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Slot, Truth
from schema.locales import Locale
from schema.normalise import normalise
from schema.values.verdicts import NO_ANSWER, FieldScorer

TOGETHER = ""
"""Stands for a run's name in the record of what several witnesses all said."""
_IF_ACCEPTED = 0.5
"""What it counts to be right on a label that was accepted from the reader, since a checker lets some errors pass."""
_MOST_OF_A_COLUMN = 3
"""How many checks one document's column counts for. Its cells are mostly right or wrong together."""

Subject = tuple[str, str]
"""A field's or table's name, and a column's or nothing."""


class Standing(NamedTuple):
    """The key of a count."""

    run: str
    say: Say
    subject: Subject | None
    """None for all together."""
    right: bool


Tally = defaultdict[Standing, float]


class _Mark(NamedTuple):
    voter: Voter
    slot: Slot
    say: Say
    right: bool
    key: str = ""
    """Of the value that it gave."""
    accepted_from: tuple[str, ...] = ()


def tally(schema: Schema, document: ScoredDocument, truth: Truth, runs: Sequence[Heard]) -> Tally:
    """Counts what the runs had right and wrong. The truth has only checked labels."""
    schema = document.schema_for(schema)
    marks: list[_Mark] = []
    for heard in runs:
        shown = cache(partial(document.shown_locale, schema, heard.reading))
        marks += _of_fields(schema, truth, heard, shown)
        for table in schema.tables:
            with suppress(Refusal):  # too many rows to pair
                marks += _of_table(schema, table, truth, heard, shown)
    witnesses = {heard.voter.name: heard.voter.make_up for heard in runs}
    counted = [(mark.voter.name, mark, mark.voter.make_up in map(witnesses.get, mark.accepted_from)) for mark in marks]
    counted += [(TOGETHER, mark, not witnesses.keys().isdisjoint(mark.accepted_from)) for mark in _unanimous(marks)]
    return _added_up(counted)


def _added_up(marks: Sequence[tuple[str, _Mark, bool]]) -> Tally:
    """Adds up marks, each given with its run and with whether the label was accepted from that."""
    sizes = Counter((run, mark.say, mark.slot.name, mark.slot.column) for run, mark, _ in marks)
    counts: Tally = defaultdict(float)
    for run, mark, is_accepted in marks:
        subject = (mark.slot.name, mark.slot.column)
        weight = min(1, _MOST_OF_A_COLUMN / sizes[run, mark.say, *subject])
        if mark.right and is_accepted:
            weight *= _IF_ACCEPTED
        counts[Standing(run, mark.say, subject, mark.right)] += weight
        counts[Standing(run, mark.say, None, mark.right)] += weight
    return counts


def _unanimous(marks: Sequence[_Mark]) -> Iterator[_Mark]:
    """Yields a mark for each label on which several witnesses all said the same."""
    by_slot = defaultdict(list)
    for mark in marks:
        if mark.say in ("value", "none"):
            by_slot[mark.slot].append(mark)
    for same in by_slot.values():
        is_agreed = all(mark.right for mark in same) or len({(mark.say, mark.key) for mark in same}) == 1
        if is_agreed and len({mark.voter.make_up for mark in same}) > 1:
            yield same[0]


def _of_fields(schema: Schema, truth: Truth, heard: Heard, shown: Callable[[], Locale]) -> Iterator[_Mark]:
    for field in schema.fields:
        label, said = truth.fields.get(field.name), heard.on(schema, field)
        if label and said:
            say, answer = said
            outcome = FieldScorer(schema, field).of_label(label, answer, shown).outcome
            if outcome != "undecided":
                right = outcome in ("correct", "correct_absent")
                yield _Mark(heard.voter, Slot(field.name), say, right, _key(schema, field, answer), _backed(label))


def _of_table(
    schema: Schema, table: TableDef, truth: Truth, heard: Heard, shown: Callable[[], Locale]
) -> Iterator[_Mark]:
    if table.name not in truth.tables or table.name not in heard.tables:
        return
    for pair in pair_rows(schema, table, truth.rows(table.name), heard.tables[table.name], shown):
        cells = pair.true.cells.values() if pair.true else ()
        backers = tuple({name for cell in cells for name in _backed(cell)})
        is_paired = pair.verdict in ("whole", "found")
        yield _Mark(heard.voter, Slot(table.name), "row", is_paired, accepted_from=backers)
        if is_paired:
            yield from _of_cells(schema, table, pair, heard)


def _of_cells(schema: Schema, table: TableDef, pair: RowPair, heard: Heard) -> Iterator[_Mark]:
    for column in table.columns_within(pair.within):
        cell = pair.cells.get(column.name)
        if (table.name, column.name) in heard.unasked.columns or (cell and cell.verdict == "undecided"):
            continue
        answer, label = (cell.answer, cell.label) if cell else (NO_ANSWER, None)
        slot = Slot(table.name, str(pair.true_number), column.name)
        right = cell is None or cell.verdict == "match"
        say = say_of(schema, column, answer)
        yield _Mark(heard.voter, slot, say, right, _key(schema, column, answer), _backed(label))


def _key(schema: Schema, field: FieldDef, answer: Answer) -> str:
    return normalise(schema, field, answer.value or "", number=answer.number).key


def _backed(label: Label | None) -> tuple[str, ...]:
    return label.sources if label and label.origin == "accepted" else ()
