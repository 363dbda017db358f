"""A covered document's labels are nowhere in the window, until it is handed in."""

import shutil
from itertools import count

import pytest
import shiboken6
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QApplication, QComboBox, QDialog, QTableView, QWidget

from evaluation.testsets.freezing import freeze
from labeler.window.canvas.canvas import Canvas
from labeler.window.canvas.crop import Crop
from labeler.window.evaluate.figures import FigureButton
from labeler.window.shell.workspace import TABS
from projects.editing.editor import Editor
from projects.formats.exporting import export_set
from projects.project import Project
from projects.review import blind
from projects.review.second_check import reject
from projects.teams.packages.splitting import split
from schema.labels import Label, Place, Row, TableLabel
from tests.labeler.window.dialog_driver import answering, click, retype
from tests.labeler.window.furnishing import furnish
from tests.labeler.window.person import LEFT, make_project, receipt_lines, write_pdf
from tests.labeler.window.test_every_view import SCHEMA, on_line
from tests.labeler.window.tour import LEGS, Tour

COVERED, PLANTED_BOX = 3, (0.613, 0.713, 0.913, 0.763)
PLANTS = ("Quokka", "8642.13", "1987", str(PLANTED_BOX[0]))
"""None is printed on a page. The last stands for the box."""


def planted(edition):
    def label(value):
        return Label(value=value, places=(Place(page=1, box=PLANTED_BOX),))

    row = Row(cells={"name": label(f"Quokka {edition} loaf"), "price": label("8642.13")})
    fields = {"shop": label(f"Quokka {edition}"), "date": label("1987-06-25"), "total": label("8642.13")}
    return fields | {"items": TableLabel(rows=(row,))}


def check(project, key, entries, who="Cy"):
    project.labels.save(key, {name: each.checked_by(who) for name, each in entries.items()}, who)


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    """Ada is to label r3. Its labels are also in its history, a rejection, runs and two frozen sets."""
    folder = tmp_path_factory.mktemp("planted")
    files = [write_pdf(folder / f"r{number}.pdf", receipt_lines(number)) for number in range(1, 6)]
    with Project.open(make_project(folder / "project", files, SCHEMA)) as project:
        row = Row(cells={"name": on_line(2, "Bread"), "price": on_line(2, "4.50")})
        for key in range(1, 6):
            fields = {
                "shop": on_line(0, "Corner Bakery"),
                "date": on_line(1, "2026-03-13"),
                "total": on_line(3, "7.00"),
            }
            check(project, key, planted("first") if key == COVERED else fields | {"items": TableLabel(rows=(row,))})
        furnish(project, folder)
        check(project, COVERED, planted("second"))
        freeze(project, folder / "v2", "v2")
        total = project.labels.get(COVERED).fields["total"]
        reject(project, Editor(project), COVERED, "total", total, "Is it 8642.13?", "Di")
        project.documents.set_tags(COVERED, ["Étranger"])
        for seed in count():
            blind.choose(project, "Ada", blind.SamplePlan(1, seed))
            if blind.sample(project, "Ada").to_do == [COVERED]:
                break
    return folder


@pytest.fixture
def ada(person, furnished, tmp_path):
    shutil.copytree(furnished, tmp_path / "copy")
    return person.open(tmp_path / "copy" / "project")


def texts_of(model, parent=QModelIndex()):  # noqa: B008
    roles = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole)
    for row, column in ((row, column) for row in range(model.rowCount(parent)) for column in range(12)):
        if (index := model.index(row, column, parent)).isValid():
            yield from (model.data(index, role) for role in roles)
            yield from (model.headerData(column, Qt.Orientation.Horizontal, role) for role in roles)


def contents(widget):
    """Whether or not it is visible."""
    properties = ("text", "plainText", "placeholderText", "toolTip", "accessibleName", "accessibleDescription")
    yield from map(widget.property, properties)
    if isinstance(widget, QAbstractItemView | QComboBox) and widget.model():
        yield from texts_of(widget.model())
    yield widget.marks if isinstance(widget, Canvas) else widget.places if isinstance(widget, Crop) else None


class Searcher(Tour):
    """At every stop it also clicks each figure and cell of Evaluate, and steps through their cases."""

    def __init__(self, person, scratch, monkeypatch):
        super().__init__(person, scratch, self.look)
        self.found, self._drawn, draw = {}, [], QPainter.drawText

        def draw_text(painter, *arguments):
            self._drawn += (each for each in arguments if isinstance(each, str))
            return draw(painter, *arguments)

        monkeypatch.setattr(QPainter, "drawText", draw_text)

    def note(self, name):
        (QApplication.activeWindow() or self.window).grab()
        widgets = self.window.findChildren(QWidget)
        texts = [*self._drawn, *(str(text) for widget in widgets for text in contents(widget) if text)]
        self._drawn.clear()
        if found := {text for text in texts if any(plant in text for plant in PLANTS)}:
            self.found.setdefault(name, set()).update(found)

    def look(self, name, widget):
        self.note(name)
        if widget is self.window and name.startswith(("Evaluate:", "Compare:")):
            self._click_figures(name)

    def _click_figures(self, name):
        panel = self.window.evaluate
        view, seen = panel.views.view, set()

        def step_through():
            for _ in range(len(panel.listing.items)):
                if (item := str(panel.item)) not in seen and panel.page.document_id in (COVERED, None):
                    seen.add(item)
                    self.note(name)
                self.act("evaluate.next")

        step_through()
        for figure in filter(QWidget.isVisible, view.findChildren(FigureButton)):
            QTest.mouseClick(figure, LEFT)
            step_through()
        for table in filter(QWidget.isVisible, view.findChildren(QTableView)):
            for row in range(table.model().rowCount()):
                QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, 0)).center())
                step_through()
        self.note(name)

    def tabs_of_the_window(self):
        self.tabs("Tab", self.window.workspace.tab_bar)
        assert self.window.workspace.tabs.keys() == {*TABS}

    def the_document(self):
        self.act("tab_Label")
        rows = self.person.tab.documents.rows
        QTest.mouseClick(rows.viewport(), LEFT, pos=rows.row_rect(COVERED - 1).center())
        assert self.window.current_document_id == COVERED
        self.see("The document")
        if self.person.tab.view.isVisible():
            self.dialog("Its history", "history")

    def slices(self):
        self.act("tab_Evaluate")
        self.person.wait(lambda: self.window.evaluate.scores)
        self.act("evaluate.matrix")
        for _ in range(self.window.evaluate.views.matrix_pane.across.count()):
            self.person.press("V")
            self.see("Slices")

    def replies(self):
        def inside(details):
            for row in range(details.requests.table.model().rowCount()):
                details.requests.table.selectRow(row)
                self.see("Replies", details)

        self.act("tab_Evaluate")
        self.person.wait(lambda: self.window.evaluate.scores)
        self.dialog("Details", "evaluate.details", inside)

    def differences(self):
        def compare(dialog):
            self.dialog("Differences", lambda: click(dialog, "Compare"))

        self.dialog("Compare sets", "diff_sets", compare)

    def conflicts(self):
        with Project.open(self.person.project.folder) as project:
            split(project, packages := self.scratch / "packages", ["Eve"], everything=True)
            with Project.open(next(packages.glob("*/project.db"))) as package:
                check(package, package.documents.named("r3").id, {"shop": Label(value="Quokka by Eve")}, "Eve")
            export_set(project, sheet := self.scratch / "sheet.csv", "csv")
            check(project, COVERED, {"shop": Label(value="Quokka third")})

        def preview(dialog):
            dialog.source.line.setText(str(sheet))
            self.person.wait(dialog.preview.columns.isVisible)
            self.see("Import's conflicts", dialog)

        def merge(dialog):
            dialog.folder.line.setText(str(packages))
            self.dialog("Merge's conflicts", lambda: click(dialog, "Merge"))

        self.dialog("Import", "import_set", preview)
        self.dialog("Merge", "merge_packages", merge)

    def report(self):
        def write(dialog):
            retype(dialog.out.line, out := self.scratch / "report.html")
            click(dialog, "Export")
            self.person.wait(lambda: out.exists() and dialog not in self._dialogs())
            self.written = out.read_text(encoding="utf-8")
            for each in self._dialogs():
                each.close()

        self.dialog("Report", "export_report", write)
        if found := {plant for plant in PLANTS[:2] if plant in self.written}:
            self.found["Report"] = found


OWN_LEGS = ("tabs_of_the_window", "the_document", "slices", "replies", "differences", "report", "conflicts")


@pytest.mark.parametrize("leg", [*list(LEGS)[:-2], *OWN_LEGS])
def test_no_view_shows_a_covered_label(ada, tmp_path, monkeypatch, leg):
    searcher = Searcher(ada, tmp_path, monkeypatch)
    searcher.take(leg) if leg in LEGS else getattr(searcher, leg)()
    assert ada.project.covered == {COVERED}
    assert not searcher.found
    assert leg != "report" or "without 1 document of a blind sample" in searcher.written


def hand_in(ada):
    ada.press("Ctrl+3")
    view = ada.window.workspace.tab("Review").show_view("Blind")
    ada.wait(lambda: view.view.canvas.painted and view.view.seen.glance_is_over and view.label_editor.words)
    ada.press("N", "N", "N", "Ctrl+Return")
    assert view.hint.title.text() == "The sample is done"


def rename(ada, name):
    with answering(lambda dialog: (dialog.line.setText(name), dialog.accept())):
        QTest.mouseClick(ada.window.workspace.person, LEFT)
    ada.return_to_window()


def search(ada, text):
    ada.press("Ctrl+1", "Ctrl+F")
    ada.tab.documents.search.setText(text)
    ada.press("Return")
    return list(ada.tab.documents.rows.ids)


SHOWN_AT = {
    "the_document": ["The document", "Its history"],
    "by_field": ["Check by field: All"],
    "evaluate": [f"Evaluate: {title}" for title in ("Matrix", "Tables", "Boxes", "Test sets")],
    "replies": ["Replies"],
    "differences": ["Differences"],
    "report": ["Report"],
    "conflicts": ["Import's conflicts", "Merge's conflicts"],
}


@pytest.mark.parametrize("leg", SHOWN_AT)
def test_handing_in_brings_the_labels_back(ada, tmp_path, monkeypatch, leg):
    searcher, note = Searcher(ada, tmp_path, monkeypatch), ada.window.workspace.blind_note
    searcher.tabs_of_the_window()
    assert note.isVisible() and "1 document" in note.text()
    hand_in(ada)
    assert not note.isVisible()
    searcher.take(leg) if leg in LEGS else getattr(searcher, leg)()
    assert {*SHOWN_AT[leg]} <= searcher.found.keys()


def test_the_cover_follows_the_name_and_leaves_nothing_behind(ada, tmp_path, monkeypatch):
    assert [search(ada, text) for text in ("quokka", "8642", "r3", "éTRANGER")] == [[], [], [COVERED], [COVERED]]
    rename(ada, "Eve")
    assert search(ada, "quokka") == [COVERED]
    searcher = Searcher(ada, tmp_path, monkeypatch)
    searcher.take("by_field")
    ada.press("Ctrl+3")
    searcher.tabs("Review", ada.window.workspace.tab("Review").bar)
    ada.press("Ctrl+4", "Shift+F6")
    searcher.see("Test sets")
    searcher.act("evaluate.details")
    ada.return_to_window()
    assert searcher.found and len(ada.window.evaluate.scores.documents) == 5

    rename(ada, "ADA")
    searcher.found.clear()
    searcher._drawn.clear()
    searcher.note("At once")
    assert not searcher.found and not list(ada.tab.documents.rows.ids)
    assert not [each for each in QApplication.topLevelWidgets() if isinstance(each, QDialog) and each.isVisible()]
    assert ada.window.evaluate.isVisible() and ada.window.evaluate.views.title == "Test sets"
    assert not ada.window.evaluate.left_out.buttons


def test_a_run_goes_on_and_reads_the_covered_documents_when_the_sample_changes(ada):
    ada.press("Ctrl+4")
    panel = ada.window.evaluate
    panel.run_bar.reader = "text"
    ada.press("Ctrl+R")
    with Project.open(ada.project.folder) as project:
        blind.choose(project, "Ada", blind.SamplePlan(size=4))
        ada.window.session.refresh()
        ada.wait(lambda: not ada.window.session.jobs and len(project.runs.names()) == 3)
        assert len(project.runs.readings(list(project.runs)[-1].id)) == 5
    ada.wait(lambda: not shiboken6.isValid(panel))
    assert len(ada.project.covered) == 4 and ada.window.evaluate.isVisible()
