"""The tour's legs through the Evaluate tab."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTabWidget

from tests.labeler.window.dialog_driver import click
from tests.labeler.window.evaluate.driving import pick
from tests.labeler.window.legs.comparing import inside_compare
from tests.labeler.window.person import LEFT


def open_view(views, title):
    """By its tab, or from the More menu if it has stepped back."""
    at = views.titles.index(title)
    if views.bar.isTabVisible(at):
        QTest.mouseClick(views.bar, LEFT, pos=views.bar.tabRect(at).center())
    else:
        pick(views.more.menu(), title)


def evaluate(tour):
    tour.act("tab_Evaluate")
    panel = tour.window.evaluate
    tour.person.wait(lambda: panel.scores)

    def inside(title):
        view = panel.views.view
        if title == "Compare":
            inside_compare(tour, view)
        elif title == "Text":
            tour.dialog("Rubric", lambda: click(view, "Rubric…"))

    for title in panel.views.titles:
        open_view(panel.views, title)
        tour.see(f"Evaluate: {title}")
        inside(title)


def runs(tour):
    tour.act("tab_Evaluate")
    tour.person.wait(lambda: tour.window.evaluate.scores)

    def details(dialog):
        tour.tabs("Details", dialog.findChild(QTabWidget).tabBar(), skip=1)
        tour.dialog("Export requests", lambda: click(dialog, "Export requests…"))

    def more(dialog):
        click(dialog, "Repeats and timing")
        tour.see("Run a reader: repeats and timing", dialog)

    tour.dialog("Details", "evaluate.details", details)
    tour.dialog("Run a reader", "evaluate.options", more)
    tour.dialog("Delete the run", "evaluate.delete")
    tour.dialog("Setups", "evaluate.setups", lambda each: tour.dialog("Prompts", lambda: click(each, "Prompts…")))
    tour.window.evaluate.run_bar.reader = "model"
    tour.dialog("Approval", "evaluate.run")  # closed unanswered, so nothing is sent
