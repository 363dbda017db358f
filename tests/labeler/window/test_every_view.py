"""What must hold in every view and dialog: names for screen readers, the way of the Tab key, and a small screen."""

import shutil
from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QRadioButton,
    QScrollArea,
    QTabBar,
    QToolButton,
    QWidget,
)

from labeler.window.labelling.document_view import DocumentView
from labeler.window.labelling.label_tab import LabelTab
from projects.project import Project
from schema.labels import Label, Place, Row, TableLabel
from schema.schema_file import parse_schema
from tests.labeler.window.furnishing import RUNS, furnish
from tests.labeler.window.person import make_project, receipt_lines, write_pdf
from tests.labeler.window.tour import LEGS, Tour

ROOM = QSize(1366, 768 - 48 - 32)
"""A small laptop's screen, less a task bar and a title bar."""
SCHEMA = parse_schema("""
field = [{ name = "shop" }, { name = "date", kind = "date" }, { name = "total", kind = "money" }]
table = [{ name = "items", column = [{ name = "name" }, { name = "price", kind = "money" }] }]
""")
_CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QTabBar)


def on_line(line, value):
    return Label(value=value, places=(Place(page=1, box=(0.1, 0.07 + line / 20, 0.5, 0.11 + line / 20)),))


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("furnished")
    files = [write_pdf(folder / f"r{number}.pdf", receipt_lines(number)) for number in range(1, 5)]
    with Project.open(make_project(folder / "project", files, SCHEMA)) as project:
        for key in range(1, 5):
            entries = {
                "shop": on_line(0, "Corner Bakery"),
                "date": on_line(1, f"2026-03-{key + 12}"),
                "total": on_line(3, "7.00"),
                "items": TableLabel(rows=(Row(cells={"name": on_line(2, "Bread"), "price": on_line(2, "4.50")}),)),
            }
            project.labels.save(key, {name: each.checked_by("Cy") for name, each in entries.items()}, "Cy")
        furnish(project, folder)
    return folder


def ancestors(widget):
    while not widget.isWindow() and (widget := widget.parentWidget()):
        yield widget


def takes_tab(widget):
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)


def controls(window):
    """Without the parts that Qt builds its own controls from."""
    return [
        each
        for each in window.findChildren(QWidget)
        if each.window() is window
        and each.isVisible()
        and (isinstance(each, _CONTROLS) or takes_tab(each))
        and not each.focusProxy()
        and not isinstance(each, QHeaderView)
        and not isinstance(each.parentWidget(), (QLineEdit, QTabBar, QAbstractItemView))
    ]


def spoken_name(widget):
    # On Linux a combo box gives its choice as its name, and its label as a relation.
    if isinstance(widget, QComboBox):
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def describe(widget):
    return f"{type(widget).__name__} “{spoken_name(widget)}” in {type(widget.parentWidget()).__name__}"


def unnamed(window):
    return [
        f"{describe(each)} has no name" for each in controls(window) if not any(map(str.isalnum, spoken_name(each)))
    ]


def frame(widget, beside):
    """One that scrolls stands for what it holds, to anything outside it."""
    areas = [
        each for each in ancestors(widget) if isinstance(each, QAbstractScrollArea) and not each.isAncestorOf(beside)
    ]
    widget = areas[-1] if areas else widget
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def reads_on(first, second):
    before, after = frame(first, second), frame(second, first)
    return first.isAncestorOf(second) or after.left() >= before.right() or after.top() >= before.bottom()


def is_labelling(widget):
    """There, Tab goes from field to field of the document."""
    return any(isinstance(each, DocumentView | LabelTab) for each in ancestors(widget))


def tab_faults(window):
    # A tool button stands for an action, and a window's row of tabs has keys of its own.
    wanted = [each for each in controls(window) if each.isEnabled() and not is_labelling(each)]
    wanted = [each for each in wanted if takes_tab(each) or not isinstance(each, QToolButton | QTabBar)]
    wanted = [each for each in wanted if not isinstance(each, QRadioButton) or each.isChecked()]  # arrows go on
    if not wanted or any(view.fields.isVisible() for view in window.findChildren(DocumentView)):
        return []
    had_focus, stops = QApplication.focusWidget(), []
    wanted[0].setFocus()
    while (current := QApplication.focusWidget()) not in stops:
        stops.append(current)
        current.focusNextChild() if is_labelling(current) else QTest.keyClick(current, Qt.Key.Key_Tab)
    if had_focus:
        had_focus.setFocus()
    if current is not stops[0]:
        return [f"Tab is trapped at {describe(current)}"]
    faults = [f"Tab never reaches {describe(each)}" for each in wanted if each not in stops]
    back = [pair for pair in pairwise([*stops, stops[0]]) if not reads_on(*pair)]
    if len(back) > 1:  # once, from the end to the beginning
        faults += [f"Tab goes back from {describe(first)} to {describe(second)}" for first, second in back]
    return faults


def size_faults(window):
    size = window.size().expandedTo(window.minimumSizeHint())
    faults = [f"It takes {size.width()} by {size.height()}"] if size.boundedTo(ROOM) != size else []
    areas = [each for each in window.findChildren(QScrollArea) if each.isVisible()]
    return faults + [f"{describe(each)} scrolls sideways" for each in areas if each.horizontalScrollBar().isVisible()]


@pytest.mark.parametrize("leg", LEGS)
def test_controls_are_named_in_order_and_on_the_screen(person, furnished, tmp_path, leg):
    faults = {}

    def look(name, window):
        faults[name] = unnamed(window) + tab_faults(window) + size_faults(window)

    shutil.copytree(furnished, tmp_path / "copy")
    person.window.resize(ROOM)
    Tour(person.open(tmp_path / "copy" / "project"), tmp_path, look).take(leg)
    assert faults
    assert not any(faults.values()), "\n".join(f"{name}: {each}" for name, found in faults.items() for each in found)


def test_the_tabs_come_back_as_they_were_left(person, furnished, tmp_path):
    shutil.copytree(furnished / "project", folder := tmp_path / "project")
    workspace = person.open(folder).window.workspace
    person.press("Ctrl+2")
    workspace.tab("Check by field").which.setFocus()
    person.press("End", "D", "Right", "Ctrl+3", "Ctrl+PgUp", "Ctrl+4")
    person.wait(lambda: person.window.evaluate.scores)
    person.window.evaluate.run_bar.runs.setFocus()
    person.press("Home", "F6")
    person.window.close_project()

    person.window.open_project(folder)
    panel, workspace = person.window.evaluate, person.window.workspace
    assert (panel.run_bar.run.name, panel.views.title) == (next(iter(RUNS)), "Why")
    workspace.show_tab("Review")
    assert workspace.tab("Review").place() == {"view": "Agreement"}
    workspace.show_tab("Check by field")
    item = workspace.tab("Check by field").grid.item
    assert (item.document.name, item.target.name) == ("r2", "date")

    for title in ("Check by field", "Review", "Evaluate"):
        workspace.show_tab(title)
        workspace.tab(title).go_to({"field": "gone", "view": "gone", "run": "gone"})
    assert panel.run_bar.run.name == list(RUNS)[-1]
