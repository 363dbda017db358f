"""A long table's history goes through a native set whole, at the size of its changes."""

import json
import random

import pytest

from labeler import api
from projects.formats.native.rows import TableReader, TableWriter
from projects.project import Project
from schema.errors import Refusal
from schema.labels import TableLabel
from tests.projects.released.keeping import unpacked
from tests.projects.store.test_table_rows import edited, lines


def exported(tmp_path, size):
    folder, table = unpacked(2, tmp_path / "project"), lines(size)
    with Project.open(folder) as project:
        project.labels.save(4, {"items": table}, "ann")
        for at in range(0, size, size // 10):
            table = table.but(rows=(*table.rows[:at], table.rows[at].checked_by("ann"), *table.rows[at + 1 :]))
            project.labels.save(4, {"items": table}, "ann", "check row")
        history = project.labels.history(4)
    api.export_set(folder, tmp_path / "set", "native", everything=True)
    return history


@pytest.mark.parametrize(("size", "version", "most_copies"), [(20, 1, 21), (400, 2, 2)])
def test_the_history_comes_back_whole_and_once(tmp_path, size, version, most_copies):
    history = exported(tmp_path, size)
    assert json.loads((tmp_path / "set" / "truthdesk-set.json").read_text())["version"] == version
    middle = history[0].after.rows[size // 2 + 1]
    assert 1 <= (tmp_path / "set" / "history.jsonl").read_text("utf-8").count(middle.id) <= most_copies
    for _ in range(2):
        api.import_set(tmp_path / "copy", tmp_path / "set", "native")
    with Project.open(tmp_path / "copy") as copy:
        (document,) = (each for each in copy.documents if each.name == "unlabelled")
        assert copy.labels.history(document.id)[:-1] == history


def test_a_history_that_lost_a_line_is_refused(tmp_path):
    first_row = exported(tmp_path, 400)[0].after.rows[-1]
    file = tmp_path / "set" / "history.jsonl"
    kept = [line for line in file.read_text("utf-8").split("\n") if first_row.id not in line]
    file.write_text("\n".join(kept), "utf-8")
    with pytest.raises(Refusal, match=r"history.jsonl, line \d+: it refers to rows"):
        api.import_set(tmp_path / "copy", tmp_path / "set", "native")


@pytest.mark.parametrize("seed", range(6))
def test_any_versions_come_back(seed):
    chance, writer, reader = random.Random(seed), TableWriter(), TableReader()
    for document in ("one", "two"):
        table = lines(260)
        for _ in range(15):
            body = json.loads(json.dumps(writer.body((document, "items"), table)))
            assert reader.table((document, "items"), body, "here") == table
            table = edited(table, chance) or TableLabel()


@pytest.mark.parametrize("rows", [[[0, 4]], [[-1, 2]], [[2, 1]], [[0, 2], [1, 3]], [[0]], [["0", "1"]]])
def test_a_stretch_that_cannot_be_is_refused(rows):
    reader = TableReader()
    reader.table(("one", "items"), lines(3).model_dump(mode="json"), "here")
    with pytest.raises(Refusal, match="refers to rows"):
        reader.table(("one", "items"), {"rows": rows}, "here")
