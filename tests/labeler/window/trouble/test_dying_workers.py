from contextlib import suppress

import psutil
import pytest
from PIL import Image, ImageDraw, ImageFont

from labeler.window.project.adding import add_paths
from projects.project import Project
from projects.system.idle_workers import IDLE_WORKERS
from schema.labels import Label
from tests.labeler.window.dialog_driver import shown
from tests.labeler.window.person import make_project, write_pdf
from tests.labeler.window.trouble.looking import enter, page_problem, texts


@pytest.fixture
def kill_workers_until(person):
    """Only processes that this test has started are killed."""
    IDLE_WORKERS.end_all()
    earlier = set(psutil.Process().children())

    def kill_then_look(condition):
        if condition():
            return True
        for worker in set(psutil.Process().children()) - earlier:
            with suppress(psutil.Error):
                worker.kill()
        return False

    return lambda condition: person.wait(lambda: kill_then_look(condition))


def test_ocr_dies_and_labelling_goes_on(person, tmp_path, kill_workers_until):
    page = Image.new("L", (400, 200), 255)
    ImageDraw.Draw(page).text((30, 60), "Total 9.00", font=ImageFont.load_default(40))
    page.save(tmp_path / "scan.png")
    folder = make_project(tmp_path / "project", [tmp_path / "scan.png", write_pdf(tmp_path / "next.pdf", ["Next"])])
    person.window.open_project(folder)
    kill_workers_until(lambda: "could not be read: The worker process crashed" in texts(person.view))
    person.wait(lambda: person.view.canvas.painted)
    enter(person, 3, "9.00")
    assert person.saved("total").value == "9.00"
    person.press("D", "A")
    person.wait_for_words()
    assert person.word("9.00")


def test_drawing_dies_and_nothing_unseen_is_checked(person, folder, kill_workers_until):
    with Project.open(folder) as project:
        project.labels.save(1, {"shop": Label(value="Corner Bakery")}, "Bo")
    person.window.open_project(folder)
    kill_workers_until(lambda: "crashed" in page_problem(person))
    person.press("1", "Return")
    assert not person.saved("shop").checked
    person.press("D", "A")
    person.wait_for_words()
    person.press("1", "Return")
    assert person.saved("shop").checked


def test_adding_dies_names_the_file_and_works_again(person, folder, tmp_path, kill_workers_until):
    ada, new = person.open(folder), write_pdf(tmp_path / "new.pdf", ["New"])
    add_paths(ada.window, [new])
    kill_workers_until(lambda: not ada.window.session.jobs)
    report = shown(ada.qtbot, ada.window)
    assert "1 file could not be added" in texts(report)
    assert ada.project.documents.named("new") is None
    report.close()
    add_paths(ada.window, [new])
    ada.wait(lambda: not ada.window.session.jobs)
    assert ada.project.documents.named("new")
    assert len(list((folder / "documents").iterdir())) == 3
