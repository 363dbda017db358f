import sqlite3
from contextlib import closing

import pytest

from projects.project import Project
from schema.errors import Refusal
from tests.projects.store.sample import SCHEMA, labelled_project, values


def test_a_moved_project_opens_by_its_folder_or_its_database(tmp_path):
    labelled_project(tmp_path / "a").close()
    folder = (tmp_path / "a").rename(tmp_path / "reçus #1?")
    for path in (folder, folder / "project.db"):
        with Project.open(path) as project:
            assert (project.name, project.schema, values(project, 2)) == (folder.name, SCHEMA, {"total": "4.50"})


def test_a_project_is_not_made_over_another(tmp_path):
    with labelled_project(tmp_path) as project:
        with pytest.raises(Refusal, match="already holds"):
            Project.create(tmp_path, SCHEMA)
        assert values(project, 2) == {"total": "4.50"}


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 20])
def test_what_is_no_project_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "project.db").write_bytes(content)
    with pytest.raises(Refusal, match=r"project\.db"):
        Project.open(tmp_path)


def test_a_newer_project_is_refused_unchanged(tmp_path):
    labelled_project(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "project.db")) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = (tmp_path / "project.db").read_bytes()
    with pytest.raises(Refusal, match="newer"):
        Project.open(tmp_path)
    assert (tmp_path / "project.db").read_bytes() == before
