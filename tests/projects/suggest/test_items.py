import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from projects.suggest.items import TableModels
from schema.fields import Schema
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel
from schema.normalise import normalise
from schema.schema_file import load_schema
from tests.projects.suggest.typed_pages import page, values

RECEIPT = load_schema("receipt")


class OneTable:
    def __init__(self, schema):
        self.models, self.name = TableModels(schema), schema.tables[0].name
        self.forget = self.models.forget

    def teach(self, key, pages, label):
        self.models.teach(key, pages, {self.name: label})

    def propose(self, pages, given=(), fields={}):  # noqa: B006
        return self.models.propose(pages, {self.name: TableLabel(rows=tuple(given))}, fields).get(self.name)


def model(schema=RECEIPT):
    return OneTable(schema)


def schema_of(**kinds):
    columns = [{"name": name, "kind": kind} for name, kind in kinds.items()]
    return Schema.model_validate({"table": [{"name": "rows", "column": columns}]})


def typed(**cells):
    return Row(cells={name: Label(value=value) for name, value in cells.items()})


def boxed(on, **cells):
    def place(text):
        return Place(page=1, box=Box.union(next(w.box for w in on.words if w.text == each) for each in text.split()))

    return Row(cells={name: Label(value=text, places=(place(text),)) for name, text in cells.items()})


INVOICE = """
Larkfield Supplies             Invoice 2041

Description           Price    Qty    Amount
Archive boxes with     4.00      3     12.00
lids, size 2
Colgate Total mint     2.50      1      2.50
Tape                   1.25      4      5.00
                     Subtotal          19.50
                     Tax                1.95
                     Total             21.45
"""
ROWS = [
    ("Archive boxes with lids, size 2", "3", "4.00", "12.00"),
    ("Colgate Total mint", "1", "2.50", "2.50"),
    ("Tape", "4", "1.25", "5.00"),
]


def test_a_header_says_which_column_is_which():
    rows = model().propose([page(INVOICE)])
    assert values(rows) == ROWS
    cell = rows[0].cells["description"]
    assert (cell.origin, cell.source, cell.checked, len(cell.places)) == ("accepted", "rules", False, 2)


def test_a_turned_page_gives_places_as_the_viewer_shows_them():
    upright = page(INVOICE)
    words = tuple(word._replace(box=word.box.turned(-90)) for word in upright.words)
    turned = replace(upright, words=words, aspect=1 / upright.aspect, turn=90)
    rows = model().propose([turned])
    assert values(rows) == ROWS
    assert rows[2].cells["description"].places[0].box == pytest.approx(
        next(word.box for word in words if word.text == "Tape"), abs=1e-5
    )
    assert values(model().propose([turned], rows[:1])) == ROWS[1:]


@pytest.mark.parametrize(
    "items",
    [
        "Oat milk            6.00\n  3 @ 2.00\nRye bread           9.00\n  2 @ 4.50",
        "  3 x 2.00\nOat milk            6.00\n  2 x 4.50\nRye bread           9.00",
        "Oat milk\n  3x2.00            6.00\nRye bread\n  2x4.50            9.00",
        "3  2.00             6.00\nOat milk\n2  4.50             9.00\nRye bread",
        "3 Oat milk   2.00   6.00 A\n2 Rye bread  4.50   9.00 B",
    ],
)
def test_arithmetic_reads_a_till_roll(items):
    rows = model().propose([page(f"CORNER SHOP\n\n{items}\nTOTAL              15.00\nCASH               20.00")])
    assert values(rows) == [("Oat milk", "3", "2.00", "6.00"), ("Rye bread", "2", "4.50", "9.00")]


def test_rows_end_at_their_sum_in_a_language_without_captions():
    text = "Хлеб         40,00\nМолоко       85,50\nИтого       125,50\nНаличные    200,00\nСдача        74,50"
    assert values(model().propose([page(text)])) == [("Хлеб", "40.00"), ("Молоко", "85.50")]


def test_rows_end_at_a_labelled_amount():
    pages = [page("Хлеб         40,00\nМолоко       85,50\nНаличные    200,00\nСдача        74,50")]
    assert len(model().propose(pages, fields={"total": Label(value="125.50")})) == 2


def test_two_rows_at_one_price_are_not_a_row_and_its_sum():
    text = "Tea        3.00\nCoffee     3.00\nBun        2.00\nTotal      8.00"
    assert len(model().propose([page(text)])) == 3


def test_a_price_that_reads_like_a_date_is_a_price():
    text = "Kettle     120526\nCup          9000\nTotal      129526"
    assert values(model().propose([page(text)])) == [("Kettle", "120526.00"), ("Cup", "9000.00")]


def test_a_count_and_price_that_ocr_ran_together_are_split():
    rows = model().propose([page("Rice   227,000   54,000\nTotal            54,000", source="ocr")])
    assert values(rows) == [("Rice", "2", "27000.00", "54000.00")]


def test_a_table_goes_on_over_pages_without_its_header_or_carried_sum():
    head = "Account 7              12.00\n\n\n\nItem        Qty       Amount\n"
    first = page(head + "Pens          1         2.00\nInk           2         5.00\nCarried                 7.00")
    second = page(head + "Brought                 7.00\nPaper         3         9.00\nTotal                  16.00", 2)
    rows = model().propose([first, second])
    assert values(rows) == [("Pens", "1", "2.00"), ("Ink", "2", "5.00"), ("Paper", "3", "9.00")]
    assert rows[2].cells["quantity"].places[0].page == 2


SHIFTS = """
Viikko 12

2026-03-02   Aino Virtanen    K-17    7.5
2026-03-03   Eero Laine       K-20    8
2026-03-04   Sanna Koski      M-03    6.25

Allekirjoitus
"""


def test_one_labelled_row_shows_the_columns_of_a_table_without_amounts():
    shifts, sheet = model(schema_of(day="date", who="text", site="code", hours="number")), page(SHIFTS)
    assert shifts.propose([sheet]) is None
    first = boxed(sheet, day="2026-03-02", who="Aino Virtanen", site="K-17", hours="7.5")
    assert values(shifts.propose([sheet], [first])) == [
        ("2026-03-03", "Eero Laine", "K-20", "8"),
        ("2026-03-04", "Sanna Koski", "M-03", "6.25"),
    ]


def test_a_labelled_row_overrules_the_order_of_the_schemas_columns():
    sheet = page("Pens     2.00    4.00\nInk      5.00   15.00\nPaper    3.00    3.00")
    rows = model(schema_of(what="text", due="money", each="money")).propose(
        [sheet], [boxed(sheet, what="Pens", each="2.00", due="4.00")]
    )
    assert values(rows) == [("Ink", "15.00", "5.00"), ("Paper", "3.00", "3.00")]


def test_a_row_that_is_partly_labelled_or_has_no_boxes_is_not_proposed_again():
    sheet = page(INVOICE)
    for row in (boxed(sheet, description="Tape"), typed(description="Tape", line_total="5.00")):
        assert values(model().propose([sheet], [row])) == ROWS[:2]
    assert model().propose([sheet], model().propose([sheet])) == ()


def statement(names):
    lines = "".join(
        f"{name:20}{n + 2}.00\n   serial Q{n}7{n}\n   levy             0.{n + 1}0\n" for n, name in enumerate(names)
    )
    return [page(f"Northwind statement\n\n{lines}\nThank you")]


def statement_label(names):
    return TableLabel(rows=tuple(typed(description=name, unit_price=f"{n + 2}.00") for n, name in enumerate(names)))


def test_checked_rows_without_boxes_teach_until_they_are_forgotten():
    learner, new = model(), statement(["Backup vault", "Mail relay", "Search index"])
    untaught = values(learner.propose(new))
    for key, names in enumerate([["Compute cloud", "Cold storage"], ["Data transfer", "Queue", "Name lookup"]]):
        learner.teach(key, statement(names), statement_label(names))
    rows = learner.propose(new)
    assert values(rows) == [("Backup vault", "2.00"), ("Mail relay", "3.00"), ("Search index", "4.00")] != untaught
    assert rows[0].cells["unit_price"].source == "learned"
    learner.forget(0)
    learner.forget(1)
    assert values(learner.propose(new)) == untaught


def test_teaching_a_key_again_replaces_its_example_and_no_rows_can_be_taught():
    learner, slip = model(), [page("Card slip\n\nAuthorised      12.00\nGratuity         2.00\nTotal           14.00")]
    learner.teach("a", slip, TableLabel())
    assert learner.propose(slip) == ()
    learner.teach("a", slip, TableLabel(rows=(typed(description="Authorised", line_total="12.00"),)))
    assert values(learner.propose(slip)) == [("Authorised", "12.00")]


def test_a_page_without_a_table_gets_no_opinion():
    assert model().propose([]) is None
    assert model().propose([page("")]) is None
    assert model().propose([page("Dear Sam,\nsee you on the 3rd.")]) is None


WORDS = (
    "Qty Item Price Amount Total Tax Tea 茶 שלום 1 2 0 x @ i 2x3.00 3.00 6.00 -6.00 (3) 1,000 € 5% . 2026-01-02 A-17 ٣"
)
LINES = st.lists(st.lists(st.sampled_from([*WORDS.split(), "    "]), max_size=6).map(" ".join), max_size=9).map(
    "\n".join
)


@settings(max_examples=60, deadline=None)
@given(st.lists(LINES, min_size=1, max_size=2), st.sampled_from(["text", "ocr"]), st.sampled_from(["receipt", "cord"]))
def test_any_page_gives_cells_that_fit_and_are_printed_on_it(texts, source, name):
    schema, pages = load_schema(name), [page(text, number, source) for number, text in enumerate(texts, 1)]
    learner = model(schema)
    first = learner.propose(pages) or ()
    learner.teach("self", pages, TableLabel(rows=first[1:]))
    for row in (*first, *(learner.propose(pages, first[:1]) or ())):
        for column, cell in row.cells.items():
            assert normalise(schema, schema.tables[0].column(column), cell.value).fits
            assert all(word in texts[cell.places[0].page - 1] + texts[-1] for word in cell.printed.split())


def test_a_minus_that_stands_apart_belongs_to_its_columns_amount():
    text = re.sub("Tape.*", "Tape - red           - 1.25      4    - 5.00", INVOICE)
    text = text.replace("19.50", " 9.50").replace("21.45", "11.45")
    assert values(model().propose([page(text)]))[-1] == ("Tape - red", "4", "-1.25", "-5.00")
