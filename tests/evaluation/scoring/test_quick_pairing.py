"""Pairing's short cuts give what weighing every pair of rows gives."""

import random
from itertools import product

from projects.pairing import partners
from projects.pairing.column_cells import ColumnCells
from projects.pairing.row_pairing import pair_rows
from schema.answers import Answer
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Place, Row
from schema.values.compare import no_locale
from schema.values.verdicts import FieldScorer

TEXTS = {
    "text": ["Tea", "TEA.", "tea", "Teas", "5 mW", "5 MW", "N/A", "1", "1.0", "Café", "A-1", "a 1"],
    "code": ["A-1", "a-1", "A -1", "1", "1.0", "1.00", "007"],
    "money": [
        "1.50",
        "1,50",
        "$1.50",
        "€1.50",
        "1.5",
        "1.500",
        "1500.00",
        "1,500.00",
        "1.500,00",
        "-1.50",
        "0.00",
        "-",
    ],
    "number": ["1", "1.0", "1.5", "1,5", "1.500", "1500", "1 kg", "0.3", "0.30000000000000004", "-1", "10"],
    "percent": ["5", "5%", "5.5", "5,50", "(5%)"],
    "date": ["2019-05-12", "2019-12-05", "05/12/2019", "12.05.2019", "19-05-12", "2019-05-13", "soon"],
    "currency": ["USD", "$", "usd", "EUR", "€"],
}
SETTINGS = {
    "text": [{"likeness": 0.7}, {"case_counts": True}, {"aliases": {"Tea": ["Teas"]}}],
    "money": [{"tolerance": 1}, {"unsigned": True}, {"decimal_mark": ","}],
    "number": [{"tolerance_percent": 50}, {"decimal_mark": "."}],
    "date": [{"tolerance": 1}, {"date_order": "MDY"}],
}


def random_table(seed):
    """A schema with one table, its true rows, and a reader's: few values, so that rows tie and cells look alike."""
    chance = random.Random(seed)

    def column(name):
        kind = chance.choice(list(TEXTS))
        return FieldDef(name=name, kind=kind, **chance.choice([{}, {}, *SETTINGS.get(kind, ())]))

    def text(column):
        return chance.choice(TEXTS[column.kind])

    def places():
        top = chance.randrange(4) / 10
        return (Place(page=1, box=(0, top, 1, top + 0.1)),) if chance.random() < 0.3 else ()

    def label(column):
        also, value = (text(column),) * (chance.random() < 0.1), text(column)
        two_ways = value in ("1.500", "05/12/2019") and chance.random() < 0.5
        return Label(
            value=value, printed=chance.choice([None, text(column)]), also=also, two_ways=two_ways, places=places()
        )

    def answer(column, row):
        is_copied = column.name in row.cells and chance.random() < 0.7
        value = row.cells[column.name].value if is_copied else text(column)
        return Answer(value=value, number=chance.random() < 0.15, places=places())

    columns = [column(name) for name in "abcde"[: chance.randint(1, 5)]]
    table = TableDef(name="items", columns=columns, ordered=chance.random() < 0.2)
    true = [
        Row(id=str(at), cells={each.name: label(each) for each in columns if chance.random() < 0.9})
        for at in range(chance.randint(1, 4))
    ]
    given = chance.choices(true, k=chance.randint(1, 5)) if chance.random() < 0.3 else chance.sample(true, len(true))
    read = [{each.name: answer(each, row) for each in columns if chance.random() < 0.9} for row in given]
    return Schema(tables=(table,)), table, true, read


def test_pairing_by_matches_alone_agrees_with_weighing_every_pair(monkeypatch):
    tables, settled, quick = [random_table(seed) for seed in range(400)], [], partners._by_matches_alone
    monkeypatch.setattr(partners, "_by_matches_alone", lambda *given: settled.append(quick(*given)) or settled[-1])
    found = [pair_rows(*each) for each in tables]
    monkeypatch.setattr(partners, "_by_matches_alone", lambda *_: None)
    assert found == [pair_rows(*each) for each in tables]
    assert 100 < sum(map(bool, settled)) < 300


def test_no_cell_that_matches_is_missed_among_the_candidates():
    for schema, table, true, read in map(random_table, range(400)):
        for column in table.columns:
            cells = ColumnCells(FieldScorer(schema, column), true, read, no_locale)
            own, theirs = range(len(true)), range(len(read))
            same = [each for each in cells.same(own, theirs) if each[2].outcome == "correct"]
            found = {pair for rows, others, _ in same for pair in product(rows, others)}
            assert found == {pair for pair in product(own, theirs) if cells.verdict(*pair).outcome == "correct"}
