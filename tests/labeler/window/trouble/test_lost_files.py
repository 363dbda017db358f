import os
import shutil
from contextlib import suppress
from uuid import uuid4

import pytest

from labeler.window.project.adding import add_paths
from projects.project import Project
from tests.labeler.window.dialog_driver import shown
from tests.labeler.window.person import make_project
from tests.labeler.window.trouble.looking import enter, page_problem, texts


def delete(cache):
    """Moves it away first, because a worker may write into it at any moment."""
    shutil.rmtree(cache.rename(cache.with_name(f"deleted-{uuid4().hex}")), ignore_errors=True)


def truncate(cache):
    for path in filter(lambda path: path.is_file(), cache.rglob("*")):
        with suppress(FileNotFoundError):  # a worker's draft or journal, gone since it was listed
            os.truncate(path, path.stat().st_size // 2)


def test_a_cache_that_is_cut_short_or_deleted_costs_only_time(person, originals, tmp_path):
    folder = make_project(tmp_path / "project", originals, suggestions="learned")
    ada, complaints = person.open(folder), []

    def teach(number, text):
        session = ada.window.session
        session.suggester.failed.connect(complaints.append)
        ada.press(str(number), "E")
        ada.type(text)
        ada.press("Right", "Return", "D")
        ada.wait_for_words()
        ada.wait(lambda: complaints or ada.label_editor.labels.suggestion(ada.label_editor.labels.lines[number - 1]))
        ada.press("A")
        ada.wait_for_words()
        ada.wait(lambda: complaints or (session.suggester.taught and (folder / "cache").exists()))

    teach(1, "corner b")
    for harm, number, text in ((truncate, 2, "13 m"), (delete, 3, "19")):
        harm(folder / "cache")
        teach(number, text)
    for harm in (truncate, delete):
        ada.window.close_project()
        harm(folder / "cache")
        ada.open(folder).window.session.suggester.failed.connect(complaints.append)
        ada.wait(lambda: complaints or ada.window.session.suggester.taught)
        assert ada.word("Bakery")
    assert complaints == []
    assert [ada.saved(name).value for name in ("shop", "date", "total")] == ["Corner Bakery", "2026-03-13", "19.00"]


@pytest.mark.parametrize("fault", ["is missing", "was changed"])
def test_a_lost_file_is_named_and_adding_the_original_mends_it(person, folder, originals, fault):
    with Project.open(folder) as project:
        copy = project.source(project.documents.named("r2")).path
    copy.unlink()
    if fault == "was changed":
        shutil.copyfile(originals[0], copy)
    ada = person.open(folder)
    ada.press("D")
    ada.wait(lambda: page_problem(ada) or ada.view.canvas.painted)
    assert all(part in page_problem(ada) for part in ("r2", fault, "Add the original file again"))
    assert ada.label_editor.words is None
    enter(ada, 4, "AB-1")

    add_paths(ada.window, [originals[1]])
    report = shown(ada.qtbot, ada.window)
    assert "Restored 1 missing or changed file" in texts(report)
    report.close()
    ada.return_to_window()
    ada.press("A", "D")
    ada.wait_for_words()
    assert ada.word("29.00")
    assert ada.saved("order").value == "AB-1"
