"""Tables are merged by cell."""

import pytest

from projects.editing.editor import Editor
from projects.review.disagreements import disagreements, keep, take
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label, Row, TableLabel
from tests.projects.store.sample import SCHEMA
from tests.projects.teams.team import (
    bring,
    checkers,
    conflicts,
    dump,
    hand_out,
    items,
    label,
    mend,
    put,
    remove_and_add_column,
    rename_column,
    said,
    set_columns,
    written,
)

BILL = "Tea 1, Tea 1, Cake 3, Soup 4"


def delete(project, who, number):
    rows = items(project).rows
    put(project, who, items=TableLabel(rows=rows[:number] + rows[number + 1 :]))


def settle(project, how):
    how(project, Editor(project), disagreements(project)[0], "judge")


@pytest.fixture
def team(project):
    put(project, "lead", items=written(BILL))
    return hand_out(project, "ann", "bob")


def test_a_mend_stands_against_a_check_of_the_row_and_has_only_its_own_check(project, team):
    ann, bob = team
    for side, who, values in ((ann, "ann", {"price": "2"}), (bob, "bob", {"what": "Pie"})):
        mend(side, who, 2, **values)
        put(side, who, items=items(side))
    assert not bring(project, ann, bob).conflicts
    assert said(project) == "Tea 1, Tea 1, Pie 2, Soup 4" and items(project).checked
    assert (checkers(project, 2), checkers(project, 2, "what")) == (["ann"], ["bob"])
    assert checkers(project, 0) == ["ann", "bob", "lead"]
    before = dump(project)
    bring(project, bob, ann)
    assert dump(project) == before


@pytest.mark.parametrize(
    ("one", "other", "merged", "closed_by"),
    [
        ("Tea 2, Tea 1, Cake 3, Soup 4", "Tea 1, Tee 1, Cake 3, Soup 4", "Tea 2, Tee 1, Cake 3, Soup 4", "ann bob"),
        ("Tea 1, Cake 3, Soup 4", "Tea 1, Tea 1, Cake 3", "Tea 1, Cake 3", ""),
        (f"Pie 5, {BILL}", f"{BILL}, Tea 1", f"Pie 5, {BILL}, Tea 1", ""),
        (f"{BILL}, Pie 5", f"{BILL}, Jam 5", f"{BILL}, Pie 5, Jam 5", ""),
        (f"{BILL}, Pie 5", f"{BILL}, Pie 5", f"{BILL}, Pie 5", "ann bob"),
        (f"{BILL}, Pie 5", "Tea 1, Tea 1, Cake 7, Soup 4", "Tea 1, Tea 1, Cake 7, Soup 4, Pie 5", "ann"),
        ("Soup 4, Tea 1, Tea 1, Cake 3", "Tea 1, Tea 1, Cake 3, Soup 9", "Soup 9, Tea 1, Tea 1, Cake 3", "ann bob"),
        ("Soup 4, Tea 1, Tea 1, Cake 3", f"{BILL}, Pie 5", "Soup 4, Tea 1, Tea 1, Cake 3, Pie 5", "bob"),
        ("Tea 1, Tea 1, Cake 3, Pie 5", BILL, "Tea 1, Tea 1, Cake 3, Pie 5", "ann"),
    ],
)
def test_rows_that_were_written_anew_are_known_by_their_content(project, team, one, other, merged, closed_by):
    ann, bob = team
    put(ann, "ann", items=written(one))
    put(bob, "bob", items=written(other))
    assert not bring(project, bob, ann).conflicts
    assert (said(project), " ".join(check.by for check in items(project).checks)) == (merged, closed_by)


def test_rows_that_are_alike_are_known_by_their_places(project):
    put(project, "lead", items=written("Tea 1, Tea 1, Tea 1", [1, 2, 3]))
    ann, bob = hand_out(project, "ann", "bob")
    put(ann, "ann", items=written("Tea 1, Tea 1, Tea 1", [2, 3, 6]))
    put(bob, "bob", items=written("Tea 1, Tea 1, Tee 7, Tea 1", [1, 2, 3, 5]))
    assert not bring(project, ann, bob).conflicts and said(project) == "Tea 1, Tee 7, Tea 1, Tea 1"
    assert [checkers(project, row) for row in range(4)] == [["ann", "bob"], ["bob"], ["bob"], ["ann"]]


def test_rows_that_two_people_moved_are_both_moved(project):
    put(project, "lead", items=written("a, b, c, d, e, f"))
    ann, bob = hand_out(project, "ann", "bob")
    put(ann, "ann", items=written("b, c, a, d, e, f"))
    put(bob, "bob", items=written("a, b, c, f, d, e"))
    assert not bring(project, ann, bob).conflicts and said(project).replace(", ", "") in ("bcafde", "bcfade")


@pytest.mark.parametrize(("how", "price", "by"), [(keep, 5, "ann"), (take, 6, "bob")])
@pytest.mark.parametrize("merged_again", [False, True])
def test_either_choice_keeps_all_other_mends(project, team, how, price, by, merged_again):
    ann, bob = team
    mend(ann, "ann", 0, price="2")
    mend(ann, "ann", 2, price="5")
    mend(bob, "bob", 2, price="6", what="Pie")
    (conflict,) = bring(project, ann, bob).conflicts
    assert "row 3, price: 5 or, from bob, 6" in conflict.line()
    assert (checkers(project, 2), checkers(project, 2, "what"), checkers(project, 0)) == ([], ["bob"], ["ann"])
    assert not items(project).checked
    mend(project, "lead", 3, price="8")
    if merged_again:
        mend(bob, "bob", 1, what="Tee")
        assert len(bring(project, bob).conflicts) == 1
    else:
        mend(project, "lead", 1, what="Tee")
    settle(project, how)
    assert said(project) == f"Tea 2, Tee 1, Pie {price}, Soup 8" and items(project).checked
    assert (checkers(project, 2), checkers(project, 0)) == ([by, "judge"], ["ann"])
    for side in team:
        put(side, "cy", items=items(side))
    assert not bring(project, ann, bob).conflicts and said(project) == f"Tea 2, Tee 1, Pie {price}, Soup 8"


@pytest.mark.parametrize(("how", "rows"), [(keep, "Tea 2, Tea 1, Soup 4"), (take, "Tea 2, Tea 1, Cake 6, Soup 4")])
def test_a_row_that_one_deleted_and_another_mended_is_in_dispute(project, team, how, rows):
    ann, bob = team
    delete(ann, "ann", 2)
    mend(bob, "bob", 2, price="6")
    mend(bob, "bob", 0, price="2")
    assert len(bring(project, ann, bob).conflicts) == 1 and not items(project).checked
    settle(project, how)
    assert said(project) == rows and items(project).checked


def test_a_cell_that_one_emptied_and_another_mended_keeps_the_table_from_counting(project, team):
    ann, bob = team
    mend(ann, "ann", 2, price=None)
    mend(bob, "bob", 2, price="6")
    assert len(bring(project, ann, bob).conflicts) == 1 and not items(project).checked
    settle(project, keep)
    assert said(project) == "Tea 1, Tea 1, Cake, Soup 4" and items(project).checked


def test_three_values_for_one_cell_are_two_conflicts_until_their_makers_agree(project, team):
    ann, bob = team
    for side, who, price in ((project, "lead", "5"), (ann, "ann", "6"), (bob, "bob", "7")):
        mend(side, who, 2, price=price)
    assert [each.who for each in bring(project, ann, bob).conflicts] == ["ann", "bob"]
    mend(project, "lead", 0, price="2")
    mend(ann, "ann", 2, price="5")
    mend(bob, "bob", 2, price="5")
    bring(project, ann, bob)
    assert (conflicts(project), checkers(project, 2)) == ([], ["ann", "bob", "lead"])


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize("settled", [False, True])
def test_a_package_that_was_handed_a_conflict_ends_it_only_by_settling_it(project, team, settled, renamed):
    ann, bob = team
    mend(ann, "ann", 2, price="5")
    mend(bob, "bob", 2, price="6")
    bring(project, ann, bob)
    if renamed:
        rename_column(project, "price", "cost")
    (cy,) = hand_out(project, "cy", out="later")
    mend(cy, "cy", 0, what="Tee")
    if settled:
        settle(cy, take)
    assert len(bring(project, cy).conflicts) == (not settled)
    if not settled:
        settle(project, take)
    assert said(project) == "Tee 1, Tea 1, Cake 6, Soup 4" and items(project).checked


def test_two_tables_from_nothing_disagree_on_a_row_only_if_one_says_that_it_has_all(project):
    ann, bob = hand_out(project, "ann", "bob")
    put(ann, "ann", items=written("Tea 1, Cake 3"))
    put(bob, "bob", items=written("Tea 1, Cake 8, Soup 4"))
    ann.labels.save(2, {"items": written("Tea 1, Cake 3")}, "ann")
    bob.labels.save(2, {"items": written("Cake 3, Soup 3")}, "bob")
    assert [each.document for each in bring(project, ann, bob).conflicts] == ["d0"]
    assert (said(project), checkers(project, 0), checkers(project, 1)) == ("Tea 1, Cake 3", ["ann", "bob"], [])
    assert [row.cells["what"].value for row in project.labels.get(2).tables["items"].rows] == ["Tea", "Cake", "Soup"]
    assert [each.who for each in project.opinions.all("blind")] == ["bob"]


@pytest.mark.parametrize("mended", [False, True])
def test_a_table_that_one_removed_is_a_conflict_if_another_mended_it(project, team, mended):
    ann, bob = team
    put(ann, "ann", items=None)
    if mended:
        mend(bob, "bob", 0, price="2")
    assert len(bring(project, ann, bob).conflicts) == mended
    table = project.labels.get(1).tables.get("items")
    assert not table.checked if mended else table is None


@pytest.mark.parametrize("typed", [None, "3", "7"])
@pytest.mark.parametrize("merged_between", [False, True])
def test_a_column_that_a_package_removed_and_added_again_keeps_its_cells(project, typed, merged_between):
    only_price = Row(cells={"price": Label(value="9")})
    put(project, "lead", items=TableLabel(rows=(*written(BILL).rows, only_price)))
    (ann,) = hand_out(project, "ann")
    remove_and_add_column(ann, "price")
    mend(ann, "ann", 0, what="Tee")
    if merged_between:
        bring(project, ann)
    if typed:
        mend(ann, "ann", 2, price=typed)
    assert len(bring(project, ann).conflicts) == (typed == "7")
    assert said(project) == "Tee 1, Tea 1, Cake 3, Soup 4, 9" and not items(project).unlabelled
    assert checkers(project, 2) == {None: ["lead"], "3": ["ann", "lead"], "7": []}[typed]
    assert items(project).checked == (typed != "7")


def test_a_deleted_row_returns_with_its_cell_of_a_column_that_was_removed_and_added_again(project, team):
    ann, _ = team
    delete(project, "lead", 2)
    remove_and_add_column(ann, "price")
    mend(ann, "ann", 2, what="Pie")
    bring(project, ann)
    settle(project, take)
    assert items(project).rows[2].cells["price"].value == "3" and not items(project).unlabelled


def test_a_column_that_the_project_removed_and_added_again_gets_the_packages_new_cells(project, team):
    ann, _ = team
    remove_and_add_column(project, "price")
    mend(project, "lead", 2, price="5")
    mend(project, "lead", 3, price="6")
    mend(ann, "ann", 0, price="2")
    mend(ann, "ann", 3, price="7")
    assert len(bring(project, ann).conflicts) == 1
    assert said(project) == "Tea 2, Tea, Cake 5, Soup 6" and items(project).rows[1].unlabelled == ("price",)


@pytest.mark.parametrize("in_package", [False, True])
@pytest.mark.parametrize("typed", [False, True])
def test_a_field_and_a_table_that_were_removed_and_added_again_lose_no_work(project, in_package, typed):
    put(project, "lead", tax="1.00", items=written(BILL))
    (ann,) = hand_out(project, "ann")
    emptied, other = (ann, project) if in_package else (project, ann)
    emptied.schemas.change(SCHEMA.but(fields=SCHEMA.fields[:2], tables=()), "x", accept_losses=True)
    emptied.schemas.change(SCHEMA, "x")
    put(other, "bob", tax="2.00")
    mend(other, "bob", 0, price="2")
    if typed:
        put(emptied, "cy", tax="3.00", items=written("Tea 3, Tea 1, Cake 3, Soup 4"))
    assert len(bring(project, ann).conflicts) == 2 * typed
    while typed and disagreements(project):
        settle(project, keep if in_package else take)
    assert (label(project, "tax")[0], said(project)) == ("2.00", "Tea 2, Tea 1, Cake 3, Soup 4")
    assert items(project).checked and not (in_package and project.opinions.all("blind"))


def test_a_column_that_took_the_name_of_a_removed_one_is_refused(project, team):
    set_columns(project, [FieldDef(name="price")], what="price")
    mend(team[0], "ann", 0, what="Tee")
    with pytest.raises(Refusal, match="took another's name"):
        bring(project, team[0])
