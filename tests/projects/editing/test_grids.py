from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from projects.editing import grid_edits as edits
from projects.editing.grid_carry import carried
from projects.editing.grid_columns import guess_columns, printed_columns
from projects.editing.grid_rows import drawn_rows, redrawn
from schema.geometry import Box, Grid, Merge
from schema.labels import Label, Row, TableLabel
from schema.page.grid_cells import cell_box, cell_words, covered, shape
from schema.schema_file import built_in_schema
from schema.values.kinds import printed_column_kind
from schema.words import PageWords, Word

SCHEMA = built_in_schema("invoice")
TABLE = SCHEMA.table("items")
HEADER = ("Item", "Qty", "Amount")
NAMES = ("description", "quantity", "line_total")
GRID = Grid(page=1, xs=(0.1, 0.3, 0.5, 0.7), ys=(0.1, 0.2, 0.3, 0.4), header_rows=(0,), columns=NAMES)


def page_of(*rows, number=1, turn=0):
    cells = [(text, 0.15 + 0.2 * c, 0.14 + 0.1 * r) for r, row in enumerate(rows) for c, text in enumerate(row) if text]
    words = (Word(text, Box(x, y, x + 0.08, y + 0.02).turned(-turn), n) for n, (text, x, y) in enumerate(cells))
    return PageWords(number, tuple(words), turn=turn)


ROWS = (HEADER, ("Tea", "2", "$4.50"), ("Cake", "1", "3.00"))
PAGE = page_of(*ROWS)


def values(rows):
    return [tuple(cell.value for cell in row.cells.values()) for row in rows]


def read(grid, page=PAGE):
    return values(drawn_rows(SCHEMA, TABLE, [grid], {page.page: page}))


AXES, NUMBERS = st.sampled_from(["xs", "ys"]), st.integers(0, 20)


@given(st.lists(st.tuples(st.integers(0, 5), AXES, st.floats(-0.2, 1.2), NUMBERS, NUMBERS), max_size=25))
def test_any_edits_leave_a_sound_grid_with_each_word_in_one_cell(steps):
    grid = GRID
    for kind, axis, position, a, b in steps:
        rows, columns = shape(grid)
        divider = edits.Divider(axis, a % len(edits.dividers(grid, axis)))
        cells = edits.block(grid, (a % rows, b % columns), (b % rows, a % columns))
        grid = (
            edits.added(grid, axis, position),
            edits.moved(grid, divider, position),
            edits.removed(grid, divider),
            edits.merged(grid, cells),
            edits.headers_toggled(grid, cells),
            edits.joined(grid, cells),
        )[kind]
        rows, columns = shape(grid)
        assert all(0 <= low < high <= 1 for lines in (grid.xs, grid.ys) for low, high in pairwise(lines))
        merged = [cell for merge in grid.merges for cell in covered(merge)]
        assert len(merged) == len(set(merged))
        assert all(row < rows and column < columns for row, column in merged)
        assert len(grid.columns) == columns
        assert all(row < rows for row in grid.header_rows)
        for cell, words in cell_words(grid, PAGE).items():
            assert all(cell_box(grid, *cell).contains(*PAGE.words[index].box.centre) for index in words)


@given(AXES, st.floats(0, 1))
def test_removing_an_added_divider_restores_the_grid(axis, position):
    grid = edits.merged(GRID, Merge(1, 0, 2, 2))
    if (more := edits.added(grid, axis, position)) != grid:
        number = edits.dividers(more, axis).index(round(position, 6))
        assert edits.removed(more, edits.Divider(axis, number)) == grid


@given(st.sampled_from([0, 90, 180, 270]))
def test_rows_are_normalised_however_the_page_lies(turn):
    assert read(GRID.but(turn=turn), page_of(*ROWS, turn=turn)) == [("Tea", "2", "4.50"), ("Cake", "1", "3.00")]


def test_columns_join_and_a_merged_cell_serves_each_row():
    assert read(GRID.but(columns=("description", "description", None))) == [("Tea 2",), ("Cake 1",)]
    page = page_of(HEADER, ("Tea", "2", "-"), ("", "1", "3.00"))
    assert read(edits.merged(GRID, Merge(1, 0, 2, 1)), page) == [("Tea", "2"), ("Tea", "1", "3.00")]


def test_columns_and_kinds_are_guessed():
    assert guess_columns(SCHEMA, TABLE, printed_columns(GRID, PAGE)) == NAMES
    assert guess_columns(SCHEMA, TABLE, printed_columns(GRID, page_of(("", "", ""), *ROWS[1:]))) == NAMES
    kinds = {"money": "4.50", "number": "12", "date": "2026-03-14", "code": "007", "text": "Tea"}
    assert [printed_column_kind(SCHEMA, [cell]) for cell in kinds.values()] == list(kinds)


def test_only_a_repeated_header_is_a_header_on_the_next_page():
    for first, count in ((("ltem", "Qty", "Amount"), 1), (("Bun", "3", "1.00"), 2)):
        following = page_of(first, ("Jam", "1", "2.00"), number=2)
        assert len(read(carried(GRID, PAGE, GRID.but(page=2), following), following)) == count


def test_checked_rows_stay_unless_the_person_replaces_them():
    checked = redrawn(SCHEMA, TABLE, None, [GRID], {1: PAGE}).label.checked_by("Ada")
    assert redrawn(SCHEMA, TABLE, checked, [GRID], {1: PAGE}).label == checked
    narrower = edits.with_column(GRID, 1, None)
    kept = redrawn(SCHEMA, TABLE, checked, [narrower], {1: PAGE})
    assert kept.label.rows == checked.rows
    assert [line.standing for line in kept.lines] == ["differs", "differs"]
    replaced = redrawn(SCHEMA, TABLE, checked, [narrower], {1: PAGE}, replace=True).label
    assert values(replaced.rows) == [("Tea", "4.50"), ("Cake", "3.00")]
    assert not replaced.checks


def test_a_typed_row_is_not_doubled_and_a_removed_one_stays_out():
    typed = TableLabel(rows=(Row(cells={"description": Label(value="cake")}),))
    label = redrawn(SCHEMA, TABLE, typed, [GRID], {1: PAGE}).label
    assert values(label.rows) == [("Tea", "2", "4.50"), ("cake",)]
    again = redrawn(SCHEMA, TABLE, label.but(rows=label.rows[1:]), [GRID], {1: PAGE})
    assert (values(again.label.rows), again.left_out) == ([("cake",)], 1)


def test_a_figure_with_other_words_is_kept_whole():
    assert read(GRID, page_of(HEADER, ("Gas", "100 million", ""))) == [("Gas", "100 million")]
