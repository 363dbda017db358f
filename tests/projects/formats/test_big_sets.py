"""Sets and runs go in and out a document at a time."""

import gc
import json
import random

import pytest

from projects.formats.answers.importing import import_run
from projects.formats.exporting import export_set
from projects.formats.files import read_lines, read_text
from projects.formats.native.rows import TableReader
from projects.formats.storing import importing
from projects.formats.storing.previewing import preview_set
from projects.formats.tools.studio_file import StudioTasks
from projects.formats.tools.writing import write_json, write_json_list
from projects.project import Project
from projects.store.runs import Runs
from projects.system.parking import Parked
from projects.system.progress import Monitor
from schema import text_files
from schema.answers import Reading
from schema.errors import Refusal
from schema.labels import Label, Row, TableLabel
from tests.benchmarks.support.big_set import ROWS, write_set

DOCUMENTS = 16


@pytest.fixture(scope="module")
def invoices(tmp_path_factory):
    folder = tmp_path_factory.mktemp("invoices")
    write_set(folder, DOCUMENTS)
    importing.import_set(folder / "project", folder / "set", "native")
    return folder


def alive(kind):
    return sum(type(each) is kind for each in gc.get_objects())


class RowCounter(Monitor):
    """Counts the tables' worth of rows that have come alive, when a step reports its last document."""

    def __init__(self):
        super().__init__(self._count)
        self._before = alive(Row)
        self.tables = []

    def _count(self, done, total, doing):
        if done == total - 1:
            self.tables.append((alive(Row) - self._before) / ROWS)


@pytest.fixture
def few_kept(monkeypatch):
    monkeypatch.setattr("projects.store.table_rows._KEPT_VERSIONS", 1)
    monkeypatch.setattr(importing, "BATCH_DOCUMENTS", 1)


@pytest.mark.parametrize("format", ["native", "json", "csv", "docile", "label-studio"])
def test_an_export_and_its_preview_hold_few_documents(invoices, tmp_path, few_kept, format):
    out = tmp_path / ("out.csv" if format == "csv" else "out")
    options = {"dpi": 36} if format == "label-studio" else None
    with Project.open(invoices / "project") as project:
        counter = RowCounter()
        export_set(project, out, format, options=options, monitor=counter)
        forecast = preview_set(project, out, format, monitor=counter)
    assert (forecast.documents["known"], forecast.labels["unchanged"]) == (DOCUMENTS, DOCUMENTS * 21)
    assert max(counter.tables) < DOCUMENTS / 2


def test_an_import_with_a_history_holds_few_documents(invoices, tmp_path, few_kept):
    with Project.open(invoices / "project") as project:
        export_set(project, tmp_path / "out", "native")
        last = project.labels.get(DOCUMENTS)
    counter = RowCounter()
    importing.import_set(tmp_path / "new", tmp_path / "out", "native", monitor=counter)
    assert max(counter.tables) < DOCUMENTS / 2
    with Project.open(tmp_path / "new") as new:
        assert (new.labels.get(DOCUMENTS), len(new.labels.history(DOCUMENTS))) == (last, 42)


def test_a_run_is_stored_with_few_readings_held(invoices, monkeypatch):
    before, counts, store = alive(Reading), [], Runs.store
    monkeypatch.setattr(Runs, "store", lambda *arguments: (counts.append(alive(Reading) - before), store(*arguments)))
    with Project.open(invoices / "project") as project:
        assert import_run(project, invoices / "good.jsonl", "good").run.finished == DOCUMENTS
    assert max(counts) < 5


def test_parked_versions_of_a_table_still_share_their_rows():
    rows = tuple(Row(cells={"price": Label(value=str(number))}) for number in range(3))
    versions = [TableLabel(rows=rows[:2]), TableLabel(rows=rows)]
    first, second = Parked(versions).get()
    assert [first, second] == versions and first.rows[0] is second.rows[0]


def test_a_history_may_come_back_to_an_earlier_documents_table():
    reader = TableReader()
    first = reader.table(("a", "items"), {"rows": [{"id": "1"}, {"id": "2"}]}, "line 1")
    reader.table(("b", "items"), {"rows": [{"id": "3"}]}, "line 2")
    assert reader.table(("a", "items"), {"rows": [[0, 2]]}, "line 3") == first


@pytest.mark.parametrize("seed", range(20))
def test_files_read_the_same_in_pieces_of_any_size(tmp_path, monkeypatch, seed):
    chance, file = random.Random(seed), tmp_path / "tasks.json"
    monkeypatch.setattr(text_files, "_CHUNK", chance.randint(1, 60))
    tasks = [{"data": {"text": "é], \n" * chance.randint(0, 9), "n": 10**at}} for at in range(chance.randint(1, 5))]
    text = json.dumps(tasks, indent=chance.choice([None, 2])).replace("\n", chance.choice(["\n", "\r\n"]))
    file.write_bytes(chance.choice([b"", b"\xef\xbb\xbf"]) + f" {text}\n".encode())
    assert list(read_lines(file)) == read_text(file).split("\n")
    assert [{"data": task.data} for _, task in StudioTasks(file, [])] == tasks

    broken = chance.choice([text[: chance.randrange(1, len(text))], text + "]", text[:-1] + ",]"]).replace("\r", "")
    file.write_bytes(broken.encode())
    with pytest.raises(ValueError) as whole:
        json.loads(broken)
    with pytest.raises(Refusal) as refusal:
        StudioTasks(file, [])
    assert f"({whole.value})" in str(refusal.value)


@pytest.mark.parametrize("items", [[], [{}], [{"a": [1, "x\ny"]}, [], 3]])
def test_a_list_is_written_the_same_an_item_at_a_time(tmp_path, items):
    write_json(tmp_path / "whole", items)
    write_json_list(tmp_path / "listed", iter(items))
    assert (tmp_path / "listed").read_bytes() == (tmp_path / "whole").read_bytes()
