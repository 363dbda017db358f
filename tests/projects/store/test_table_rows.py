"""A table's rows are stored one by one, and every version of it still comes back whole."""

import json
import random
import sqlite3
from contextlib import closing, suppress

import pytest

from projects.editing.editor import Editor
from projects.project import Project
from projects.safety.doctor import examine
from projects.store.documents import Filter
from projects.store.labels import ChangedElsewhere, Event
from schema.labels import Label, Row, TableLabel
from tests.projects.released.keeping import unpacked


def line(what):
    return Row(cells={"what": Label(value=str(what))})


def lines(count):
    return TableLabel(rows=tuple(map(line, range(count))))


def edited(table, chance):
    """Mostly one row's change, as in the window, and at times a wholly other table."""
    rows = list(table.rows if table else ())
    at, kind = chance.randrange(len(rows) + 1), chance.choice("iiiicdmrsne")
    if kind == "i" or at == len(rows):
        rows[at:at] = [line(chance.choice(("Tea", '東京 "x"', "a\nb"))) for _ in range(chance.randint(1, 3))]
    elif kind == "c":
        rows[at] = rows[at].checked_by("ann")
    elif kind == "d":
        del rows[at]
    elif kind == "m":
        rows.insert(chance.randrange(len(rows)), rows.pop(at))
    elif kind == "r":
        rows[at] = rows[at].but(cells={"price": Label(value=f"{chance.randrange(99)}.00")})
    elif kind == "s":
        chance.shuffle(rows)
    else:
        return None if kind == "n" else TableLabel().checked_by("ann")
    return TableLabel(rows=tuple(rows))


def in_view(project, document):
    query = "SELECT before, after FROM label_history WHERE document = ? AND field = 'items' ORDER BY id"
    with closing(sqlite3.connect(project.folder / "project.db")) as connection:
        found = connection.execute(query, [document]).fetchall()
    return [tuple(body and TableLabel.model_validate_json(body) for body in bodies) for bodies in found]


@pytest.mark.parametrize("seed", range(8))
def test_every_version_comes_back_whoever_saved_it(project, seed):
    chance, table, steps = random.Random(seed), None, []
    with Project.open(project.folder) as other:
        for _ in range(40):
            writer, new = chance.choice((project, project, other)), edited(table, chance)
            if chance.random() < 0.15:
                with suppress(KeyError), writer.database.transaction():
                    writer.labels.save(3, {"items": new}, "ann")
                    raise KeyError
            elif new != table:
                writer.labels.save(3, {"items": new}, "ann", expected={"items": table})
                steps.append((table, new))
                table = new
            assert chance.choice((project, other)).labels.get(3).tables.get("items") == table
    assert [(event.before, event.after) for event in project.labels.history(3)] == steps
    assert in_view(project, "third") == steps
    assert dict(project.labels.all()).get(3, project.labels.get(3)).tables.get("items") == table


def test_a_merged_event_need_not_follow_from_the_last(project):
    ours, theirs = lines(3), lines(2)
    project.labels.save(3, {"items": ours}, "ann")
    project.labels.append_history(3, Event("items", "bob", "2024-01-01T00:00:00Z", "edit", theirs, lines(0)))
    project.labels.save(3, {"items": None}, "ann")
    assert in_view(project, "third") == [(None, ours), (theirs, lines(0)), (ours, None)]


def test_rows_keep_their_order_however_often_one_gap_is_filled(project):
    rows = [line("first"), line("last")]
    with project.database.transaction():
        for number in range(120):
            rows.insert(len(rows) // 2, line(number))
            project.labels.save(3, {"items": TableLabel(rows=tuple(rows))}, "ann")
    with Project.open(project.folder) as other:
        assert other.labels.get(3).rows("items") == tuple(rows)


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: [*rows[:250], rows[250].checked_by("ann"), *rows[251:]],
        lambda rows: [line("new"), *rows],
        lambda rows: rows[1:],
        lambda rows: [*rows[1:], rows[0]],
    ],
    ids=["check", "insert", "delete", "move"],
)
def test_an_edit_and_its_undoing_store_only_what_changed(project, change):
    def stored():
        bodies = ("SELECT body FROM history_rows", "SELECT before || after FROM history")
        return project.database.value(f"SELECT sum(length(body)) FROM ({' UNION ALL '.join(bodies)})")

    table, editor = lines(500), Editor(project)
    truth = project.labels.save(3, {"items": table}, "ann")
    size, written = stored(), project.database.value("SELECT total_changes()")
    editor.apply(3, truth, {"items": table.but(rows=tuple(change(table.rows)))}, "ann", "edit")
    editor.undo("ann")
    assert project.labels.get(3).tables["items"] == table
    assert stored() - size < 1000
    assert project.database.value("SELECT total_changes()") - written < 100


def test_a_row_changed_elsewhere_is_not_overwritten(project):
    seen = project.labels.get(1).tables["items"]
    with Project.open(project.folder) as other:
        other.labels.save(1, {"items": seen.but(rows=(seen.rows[0], line("Milk")))}, "bob")
    with pytest.raises(ChangedElsewhere):
        project.labels.save(1, {"items": seen.but(rows=seen.rows[1:])}, "ann", expected={"items": seen})


def test_search_follows_the_rows_and_lists_a_document_once(project):
    def found(text):
        return list(project.documents.ids(Filter(text)))

    rows = (line("Green tea"), line("Black tea"), line("Scone"))
    project.labels.save(3, {"items": TableLabel(rows=rows)}, "ann")
    assert (found("tea"), found("scone")) == ([1, 3], [3])
    project.labels.save(3, {"items": TableLabel(rows=(line("Muffin"),))}, "ann")
    assert (found("tea"), found("scone"), found("muffin")) == ([1], [], [3])


@pytest.mark.parametrize(
    "sql", ["DELETE FROM history_rows", "UPDATE history_rows SET body = '{}'", "UPDATE history_rows SET until = 99"]
)
def test_the_rows_history_is_append_only(project, sql):
    project.labels.save(1, {"items": None}, "ann")
    connection = sqlite3.connect(project.folder / "project.db")
    with closing(connection), pytest.raises(sqlite3.IntegrityError, match="append-only"):
        connection.execute(sql)


@pytest.mark.parametrize("version", [2, 4])
def test_an_upgrade_keeps_every_version_of_a_table(version, tmp_path):
    chance, steps = random.Random(version), []
    with closing(sqlite3.connect(unpacked(version, tmp_path) / "project.db")) as old, old:
        (field,) = old.execute("SELECT id FROM fields WHERE name = 'items'").fetchone()
        for _ in range(30):
            before = steps[-1][1] if steps else None
            steps.append((before, edited(before, chance)))
            old.execute(
                "INSERT INTO history (document_id, field_id, who, at, action, before, after)"
                " VALUES (4, ?, 'ann', '2024-01-01T00:00:00Z', 'edit', ?, ?)",
                [field, *(table and table.to_json() for table in steps[-1])],
            )
        last = steps[-1][1]
        old.execute("INSERT INTO labels VALUES (4, ?, ?, ?)", [field, last.checked, last.to_json()])
    with Project.open(tmp_path) as project:
        assert [(event.before, event.after) for event in project.labels.history(4)] == steps
        assert project.labels.get(4).tables["items"] == last
        assert not any("rows" in json.loads(body) for body in project.database.column("SELECT body FROM labels"))
    assert examine(tmp_path).is_sound
