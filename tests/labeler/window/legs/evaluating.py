"""The tour's legs through the Evaluate tab."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTabWidget

from tests.labeler.window.dialog_driver import click


def evaluate(tour):
    tour.act("tab_Evaluate")
    panel = tour.window.evaluate
    tour.person.wait(lambda: panel.scores)

    def inside(title):
        view = panel.views.view
        if title == "Compare":
            tour.tabs("Compare", view.tabs.tabBar(), skip=1)
            QTest.keyClick(view.plot, Qt.Key.Key_Right)
            tour.see("Compare: a point of the curve")
        elif title == "Text":
            tour.dialog("Rubric", lambda: click(view, "Rubric…"))

    tour.tabs("Evaluate", panel.views.bar, inside)


def runs(tour):
    tour.act("tab_Evaluate")
    tour.person.wait(lambda: tour.window.evaluate.scores)
    readers = tour.window.evaluate.run_bar.readers

    def details(dialog):
        tour.tabs("Details", dialog.findChild(QTabWidget).tabBar(), skip=1)
        tour.dialog("Export requests", lambda: click(dialog, "Export requests…"))

    tour.dialog("Details", "evaluate.details", details)
    tour.dialog("Run with options", "evaluate.options")
    tour.dialog("Delete the run", "evaluate.delete")
    tour.dialog("Setups", "evaluate.setups", lambda each: tour.dialog("Prompts", lambda: click(each, "Prompts…")))
    readers.setCurrentIndex(readers.findData("model"))
    tour.dialog("Approval", "evaluate.run")  # closed unanswered, so nothing is sent
