from copy import deepcopy

from hypothesis import given
from hypothesis import strategies as st

from projects.editing import grid_edits, outline_rows
from projects.editing.editor import Editor
from projects.editing.grid_carry import region_after
from projects.editing.grid_rows import redrawn
from projects.editing.table_labels import NewItem, TableLabels
from projects.project import Project
from projects.review.disagreements import disagreements, keep, take
from projects.review.likeness import differing_cells, likeness
from projects.suggest.items import TableModels
from projects.teams.versions.cells import Base, EditedTable, merged
from schema.geometry import Grid, Merge
from schema.labels import Label, Place, Row, TableLabel, Truth
from schema.nesting.flattening import flatten
from schema.nesting.nested import nested
from schema.nesting.numbering import NumberedRows, row_numbers
from schema.nesting.tidying import with_cells_replaced
from schema.nesting.tree import tree_of
from schema.words import PageWords
from tests.projects.editing.test_grids import page_of
from tests.projects.teams.team import add, bring, hand_out, put
from tests.schema.nesting.samples import MEET

HEATS, TREE = MEET.table("heats"), tree_of(MEET)
NAME, RECORDS = "results.swimmer.name", "results.records"

records = st.none() | st.lists(st.sampled_from(["WR", "CR", "NR"]), max_size=3)
results = st.lists(st.tuples(st.sampled_from("ABC"), records), min_size=1, max_size=3)
heats = st.lists(st.tuples(st.sampled_from([None, "25", "30"]), results), min_size=1, max_size=3)


def as_json(given_heats):
    return [
        {"age_group": age, "results": [{"rank": None, "swimmer": {"name": n}, "records": r} for n, r in deepcopy(own)]}
        for age, own in given_heats
    ]


def rows_of(items):
    return tuple(
        Row(
            id=f"r{at}",
            cells={name: Label(value=value) for name, value in row.cells.items() if value},
            starts=tuple(row.starts),
            null_lists=tuple(row.null_lists),
        )
        for at, row in enumerate(flatten(TREE, {"heats": items}).tables["heats"])
    )


def written(rows):
    return nested(TREE, Truth(tables={"heats": TableLabel(rows=rows)}), lambda _, label: label.value)["heats"]


def siblings(items, item):
    for parent, key in zip(item.lineage()[:-1], ("results", "records"), strict=False):
        items = items[parent.numbers[-1] - 1][key]
    return items


def chosen(items, number):
    outline = NumberedRows(HEATS, rows_of(items))
    every = [each for top in outline.items for each in top.family()]
    return outline, every[number % len(every)]


def editing(rows, new_item=None, proposal=None):
    return TableLabels(HEATS, TableLabel(rows=rows), proposal, frozenset(), (0,), "new", new_item)


@given(heats, st.integers(0, 50))
def test_deleting_an_item_takes_just_it_and_its_children(given_heats, number):
    items = as_json(given_heats)
    outline, item = chosen(items, number)
    del siblings(items, item)[item.numbers[-1] - 1]
    assert written(outline_rows.without_item(outline, item)) == [e for e in items if e["age_group"] or e["results"]]


@given(heats, st.integers(0, 50), st.sampled_from([-1, 1]))
def test_a_moved_item_takes_its_children_along(given_heats, number, by):
    items = as_json(given_heats)
    outline, item = chosen(items, number)
    if other := outline_rows.neighbour(outline, item, by):
        own, at = siblings(items, item), item.numbers[-1] - 1
        own[at], own[at + by] = own[at + by], own[at]
        assert written(outline_rows.swapped(outline, item, other)) == items


@given(heats, st.integers(0, 50))
def test_a_parent_that_loses_its_value_keeps_its_children(given_heats, number):
    items = as_json(given_heats)
    rows, at = rows_of(items), number % len(items)
    row = rows[NumberedRows(HEATS, rows).items[at].row]
    items[at]["age_group"] = None
    assert written(editing(rows).with_cell(row.id, "age_group", None).rows) == items


@given(heats, st.integers(0, 50))
def test_a_new_item_follows_the_current_one_and_takes_no_children(given_heats, number):
    items = as_json(given_heats)
    outline, item = chosen(items, number)
    column, new = {
        "": ("age_group", {"age_group": "X", "results": []}),
        "results": (NAME, {"rank": None, "swimmer": {"name": "X"}, "records": []}),
        RECORDS: (RECORDS, "X"),
    }[item.list_name]
    table = editing(outline.rows, NewItem("heats", "new0000", outline.rows[item.row].id, item.list_name))
    siblings(items, item).insert(item.numbers[-1], new)
    assert written(table.with_cell("new0000", column, Label(value="X")).rows) == items


def test_a_proposal_starts_no_parent_and_parts_no_item_from_its_values():
    def cell(value, top):
        return Label(value=value, places=(Place(page=1, box=(0.1, top, 0.2, top + 0.01)),))

    stored = [{"age_group": cell("25", 0.1)}, {NAME: cell("A", 0.2)}, {RECORDS: cell("WR", 0.4)}]
    proposal = [{"age_group": cell("x", 0.3), NAME: cell("B", 0.3)}, {NAME: cell("C", 0.5)}]
    table = editing(tuple(Row(cells=each) for each in stored), proposal=[Row(cells=each) for each in proposal])
    shown = [(table.number(row.id), *(each.value for each in row.cells.values())) for row in table.rows]
    assert shown == [("1", "25"), ("1.1", "A"), ("1.1.1", "WR"), ("1.2", "B"), ("1.3", "C"), ("1.4",)]


def drawn(pages, columns, change=lambda grid: grid, old=None):
    grids = [
        change(Grid(page=n, xs=(0.1, 0.3, 0.5), ys=[0.1 * r for r in range(1, len(rows) + 2)], columns=columns))
        for n, rows in enumerate(pages, 1)
    ]
    words = {n: page_of(*rows, number=n) for n, rows in enumerate(pages, 1)}
    rows = redrawn(MEET, HEATS, old, grids, words).label.rows
    return [(e["age_group"], [(r["swimmer"]["name"], r["records"]) for r in e["results"]]) for e in written(rows)]


def test_a_grids_headings_become_parents_and_go_on_over_pages():
    first = [("AGE GROUP 25-29",), ("Cy", "WR, CR"), ("Age Group: 30-34",), ("Di",)]
    second = [("Age Group: 30-34",), ("Ed",)]
    expected = [("25-29", [("Cy", ["WR", "CR"])]), ("30-34", [("Di", []), ("Ed", [])])]
    assert drawn([first, second], (NAME, RECORDS)) == expected


def test_a_row_can_be_marked_as_a_parent_and_a_repeated_parent_is_one():
    def mark(grid):
        return grid_edits.headings_toggled(grid, Merge(0, 0, 1, 1))

    assert drawn([[("Juniors",), ("Cy",)]], (NAME, RECORDS), mark) == [("Juniors", [("Cy", [])])]
    beside = [("25", "Cy"), ("25", "Di"), ("30", "Ed")]
    assert drawn([beside], ("age_group", NAME)) == [("25", [("Cy", []), ("Di", [])]), ("30", [("Ed", [])])]


def test_a_grid_goes_on_over_all_the_small_tables_of_the_next_page():
    grid = Grid(page=1, xs=(0.1, 0.3, 0.5), ys=(0.1, 0.2, 0.3), header_rows=(0,), columns=(NAME, RECORDS))
    header = ("Name", "Records")
    following = page_of(("Results",), ("Age group: 30",), header, ("Di",), ("Age group: 35",), header, number=2)
    region = region_after(grid, page_of(header, ("Cy",)), following, [], HEATS)
    assert (round(region.top, 2), round(region.bottom, 2)) == (0.24, 0.66)


BASE = rows_of(as_json([("25", [("A", None)]), (None, [("B", None)]), ("30", [("C", None)])]))


def test_a_parent_that_is_marked_absent_keeps_its_children():
    changed = with_cells_replaced(HEATS, TableLabel(rows=BASE), "age_group", {"r3": Label.absent()})
    assert [(each["age_group"], len(each["results"])) for each in written(changed.rows)] == [
        ("25", 1),
        (None, 1),
        (None, 1),
    ]


def test_children_keep_their_parents_when_the_schema_loses_the_parents_column(tmp_path):
    with Project.create(tmp_path / "project", MEET) as project:
        add(project, "meet")
        project.labels.save(1, {"heats": TableLabel(rows=BASE)}, "Ada")
        without = HEATS.but(columns=HEATS.columns[1:])
        project.schemas.change(MEET.but(tables=(without,)), "Ada", accept_losses=True)
        assert row_numbers(without, project.labels.get(1).rows("heats")) == ["1.1", "2.1", "3.1"]


def test_either_side_of_a_dispute_over_parents_can_be_taken_whole(tmp_path):
    added = (*BASE, Row(id="d", cells={NAME: Label(value="D")}))
    for number, (settle, expected) in enumerate([(keep, BASE[:3]), (take, added)]):
        with Project.create(tmp_path / str(number) / "project", MEET) as project:
            add(project, "meet")
            put(project, "lead", heats=TableLabel(rows=BASE))
            (ann,) = hand_out(project, "ann")
            put(project, "lead", heats=TableLabel(rows=BASE[:3]))
            put(ann, "ann", heats=TableLabel(rows=added))
            bring(project, ann)
            ann.close()
            assert not project.labels.get(1).tables["heats"].checked
            settle(project, Editor(project), disagreements(project)[0], "judge")
            assert written(project.labels.get(1).rows("heats")) == written(expected)


def merge(one, other, table=HEATS, base=BASE):
    versions = [EditedTable("one", TableLabel(rows=one)), EditedTable("other", TableLabel(rows=other))]
    return merged(table, versions, lambda *_: Base("base", TableLabel(rows=base)) if base else Base())


def test_merged_cells_keep_what_a_row_says_of_its_lists():
    one = editing(BASE).with_cell("r2", "results.rank", Label(value="1")).rows
    other = editing(BASE).with_cell("r2", NAME, Label(value="Bo")).rows
    result = merge(one, other)
    assert not result.others
    assert written(result.label.rows)[1] == {
        "age_group": None,
        "results": [{"rank": "1", "swimmer": {"name": "Bo"}, "records": None}],
    }


def test_a_child_added_under_a_deleted_parent_is_a_dispute():
    one, other = BASE[:3], (*BASE, Row(id="d", cells={NAME: Label(value="D")}))
    result = merge(one, other)
    assert (result.shown.rows, result.others["other"].rows, result.label.checks) == (one, other, ())


def test_two_orders_of_an_ordered_list_are_a_dispute():
    officials = MEET.table("officials")
    rows = tuple(Row(id=name, cells={"value": Label(value=name)}) for name in "AB")
    assert not merge(rows, rows[::-1], officials, None).others
    assert merge(rows, rows[::-1], officials.but(ordered=True), None).others["other"].rows == rows[::-1]


def test_people_agree_only_if_the_children_have_the_same_parents():
    def table(*given_heats):
        return TableLabel(rows=rows_of(as_json(given_heats)))

    first, second = ("25", [("A", ["WR", "CR"])]), ("30", [("B", None)])
    assert likeness(MEET, "heats", table(first, second), table(second, ("25", [("A", ["CR", "WR"])]))).agrees
    crossed = table(("25", second[1]), ("30", first[1]))
    assert not likeness(MEET, "heats", table(first, second), crossed).agrees
    assert ("r1", NAME) in differing_cells(MEET, "heats", table(first, second), crossed)
    assert row_numbers(HEATS, crossed.rows) == ["1", "1.1", "2", "2.1", "2.1.2"]


def test_rows_are_proposed_at_the_fullest_level_with_figures_in_text_columns():
    table = HEATS.but(columns=tuple(column.but(kind="text") for column in HEATS.columns))
    words = page_of(("Juniors",), ("1", "Cyril"), ("2", "Diana"), ("3", "Edgar")).words
    closer = (each.box._replace(top=each.box.top / 3, bottom=each.box.top / 3 + 0.02) for each in words)
    page = PageWords(1, tuple(each._replace(box=box) for each, box in zip(words, closer, strict=True)))
    parent, rank, name = (Label(value=each.text, places=(Place(page=1, box=each.box),)) for each in page.words[:3])
    labelled = [Row(cells={"age_group": parent}), Row(cells={"results.rank": rank, NAME: name})]
    models = TableModels(MEET.but(tables=(table,)))
    proposed = models.propose([page], {table.name: TableLabel(rows=tuple(labelled))})[table.name]
    assert [[cell.value for cell in row.cells.values()] for row in proposed] == [["2", "Diana"], ["3", "Edgar"]]
    officials = TableLabel(rows=(Row(cells={"value": name}),))
    assert TableModels(MEET).propose([page], {"officials": officials}) == {}
