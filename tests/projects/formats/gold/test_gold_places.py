"""Where the cells of imported rows, and long passages, are found."""

import random

from projects.formats.answers_json import DECODER, json_text
from projects.formats.gold.truths import gold_truth
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box
from schema.labels import Label
from schema.page.habits import Habits
from schema.page.passages import passage_places
from schema.page.printings import printings_of
from schema.page.row_places import row_places
from schema.words import PageWords, Word
from tests.schema.nesting.samples import MEET

COLUMNS = (FieldDef(name="name"), *(FieldDef(name=name, kind="number") for name in ("count", "price", "sum")))
BILL = Schema(tables=(TableDef(name="items", columns=COLUMNS),))


def page(lines, number=1):
    """Returns a page on which word `x` of line `y` lies in the cell (x, y) of a grid of 10 by 50."""
    words = (
        Word(text, Box(x / 10, y / 50, (x + 0.9) / 10, (y + 0.7) / 50), y)
        for y, line in enumerate(lines)
        for x, text in enumerate(line.split())
    )
    return PageWords(number, tuple(words))


def cell_of(place):
    return place.page, round(place.box.top * 50), round(place.box.left * 10)


def placed(schema, name, items, *pages):
    rows = gold_truth(schema, DECODER.decode(json_text({name: items}))).truth.rows(name)
    rows = row_places(schema, schema.table(name), [page(each, at) for at, each in enumerate(pages, 1)], rows)
    return [[cell_of(cell.places[0]) if cell.places else None for cell in row.cells.values()] for row in rows]


def items(*lines):
    return [dict(zip(("name", "count", "price", "sum"), line.split(), strict=True)) for line in lines]


def test_equal_rows_and_equal_cells_each_get_their_own_printing():
    lines = ["Tea 1 4.50 4.50", "Bun 2 4.50 9.00", "Tea 1 4.50 4.50"]
    found = placed(BILL, "items", items(*lines), ["Tea House 1", *lines, "Total 18.00"])
    assert found == [[(1, line, x) for x in range(4)] for line in (1, 2, 3)]


def test_rows_are_found_in_any_order_and_on_any_page():
    rng = random.Random(1)
    lines = [f"{rng.choice(['Tea', 'Bun'])} {rng.randint(1, 2)} 4.50 {at + 10}.25" for at in range(40)]
    order = rng.sample(range(40), 40)
    found = placed(BILL, "items", items(*(lines[at] for at in order)), lines[:20], lines[20:])
    assert found == [[(at // 20 + 1, at % 20, x) for x in range(4)] for at in order]


def test_a_cell_does_not_take_another_rows_printing():
    found = placed(BILL, "items", items("Tea 1 4.50 4.50", "Bun 1 2.00 2.00"), ["Tea 1 4.50 4.50", "Bun 2.00 2.00"])
    assert found[1] == [(1, 1, 0), None, (1, 1, 1), (1, 1, 2)]


def test_a_heading_goes_with_the_rows_under_it():
    heats = [{"age_group": "Seniors", "results": [{"rank": "1", "swimmer": {"name": name}}]} for name in ("Cyd", "Dia")]
    lines = ["Seniors", "1 Abe", "Seniors", "1 Cyd", "Seniors", "1 Dia", "Seniors"]
    found = placed(MEET, "heats", heats, lines)
    assert found == [[(1, 2, 0)], [(1, 3, 0), (1, 3, 1)], [(1, 4, 0)], [(1, 5, 0), (1, 5, 1)]]


def test_a_passage_runs_over_pages_and_leaves_out_their_footers():
    rng = random.Random(2)
    lines = [" ".join("".join(rng.choices("abcdefgh", k=6)) for _ in range(8)) for _ in range(9)]
    pages = [page([*lines[:4], "Page one of the whole long agreement"]), page(lines[4:], 2)]
    places = passage_places(pages, "".join(lines[1:7]))
    assert [cell_of(place)[:2] for place in places] == [(1, 1), (1, 2), (1, 3), (2, 0), (2, 1), (2, 2)]
    assert passage_places(pages, lines[0] + " ".join(lines)[::-1]) == ()


def test_a_text_that_is_a_date_is_found_in_the_pages_spelling():
    lines = ["Tea 1 4.50 4.50", "30.03.2020 1 2.00 2.00"]
    assert placed(BILL, "items", items("2020-03-30 1 2.00 2.00"), lines)[0][0] == (1, 1, 0)


def test_a_fields_description_tells_which_printing_is_meant():
    field = FieldDef(name="jurisdiction", help="The state whose law governs it.")
    schema = Schema(fields=(field,))
    pages = [page(["We sit in Ohio today"]), page(["It is governed by Ohio law"], 2)]
    found = {field.name: printings_of(schema, field, pages, Label(value="Ohio"))}
    assert cell_of(Habits().choose(schema, found)[field.name].places[0]) == (2, 0, 4)
