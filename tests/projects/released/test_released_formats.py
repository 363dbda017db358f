"""Every format that was ever released opens whole. See keeping.py for adding one."""

import sqlite3
from contextlib import closing

import pytest

from projects.project import Project
from projects.store.database.files import FORMAT_VERSION
from projects.store.documents import Filter
from schema.labels import Label
from tests.projects.released.keeping import HERE, content, recorded, unpacked

VERSIONS = sorted(int(path.stem.removeprefix("format-")) for path in HERE.glob("format-*.zip"))


def cut_to(found, record):
    """Later versions may add members, and may change nothing."""
    if isinstance(found, dict) and isinstance(record, dict):
        return {key: cut_to(found[key], part) for key, part in record.items() if key in found}
    if isinstance(found, list) and isinstance(record, list) and len(found) == len(record):
        return list(map(cut_to, found, record))
    return found


def test_every_format_has_a_kept_project():
    assert list(range(1, FORMAT_VERSION + 1)) == VERSIONS, "run python -m tests.projects.released.keeping"


@pytest.mark.parametrize("version", VERSIONS)
def test_the_kept_project_has_its_format_and_uses_every_table(version, tmp_path):
    with closing(sqlite3.connect(unpacked(version, tmp_path) / "project.db")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (version,)
        tables = [name for _, name, kind, *_ in database.execute("PRAGMA main.table_list") if kind == "table"]
        assert len(tables) > 10
        assert [name for name in tables if not database.execute(f"SELECT 1 FROM {name}").fetchone()] == []


@pytest.mark.parametrize("version", VERSIONS)
def test_it_opens_whole(version, tmp_path):
    found, record = content(unpacked(version, tmp_path)), recorded(version)
    for part in record:
        assert cut_to(found[part], record[part]) == record[part], part


@pytest.mark.parametrize("version", VERSIONS)
def test_work_goes_on_in_it(version, tmp_path):
    with Project.open(unpacked(version, tmp_path)) as project:
        assert project.database.value("PRAGMA user_version") == FORMAT_VERSION
        assert all(project.source(document).path.is_file() for document in project.documents)
        assert tuple(project.documents.counts()) == (3, 1)
        project.labels.save(4, {"vendor": Label(value="Larkfield").checked_by("one")}, "one")
        searches = {"Kiosque": [2], "spring": [1], "larkf": [4], "3.00": []}
        assert {text: list(project.documents.ids(Filter(text))) for text in searches} == searches
        assert list(project.documents.ids(Filter(statuses=("started",)))) == [2, 4]
