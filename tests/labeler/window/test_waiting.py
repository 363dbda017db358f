from threading import Event

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from labeler.window.kit.waiting import wait_for
from projects.project import Project
from projects.system.progress import Cancelled
from schema.errors import Refusal
from tests.labeler.window.dialog_driver import click
from tests.labeler.window.person import SCHEMA


@pytest.fixture
def parent(qtbot):
    qtbot.addWidget(widget := QWidget())
    return widget


def test_the_window_goes_on_meanwhile(parent):
    turned = Event()
    QTimer.singleShot(0, turned.set)
    assert wait_for(parent, "Waiting", lambda: turned.wait(30))


def test_cancel_takes_a_change_of_schema_back_and_a_refusal_reaches_the_caller(parent, tmp_path):
    cancelled = Event()
    with Project.create(tmp_path / "project", SCHEMA) as project:

        def change():
            project.schemas.change(SCHEMA.but(fields=SCHEMA.fields[1:]), "Ada")
            cancelled.wait(30)

        QTimer.singleShot(0, lambda: (click(QApplication.activeModalWidget(), "Cancel"), cancelled.set()))
        with pytest.raises(Cancelled):
            wait_for(parent, "Saving the schema", change, writes_to=project)
        assert project.schema == SCHEMA
        with pytest.raises(Refusal):
            wait_for(parent, "Looking", lambda: project.runs.get("none"))
