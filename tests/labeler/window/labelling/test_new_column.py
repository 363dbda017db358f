from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from labeler.window.labelling.side.table_panel import TablePanel
from projects.project import Project
from schema.labels import Label, Row, TableLabel
from schema.schema_file import parse_schema
from tests.labeler.window.person import make_project, receipt_lines, write_pdf

BEFORE = parse_schema('table = [{ name = "items", column = [{ name = "what" }] }]')
AFTER = parse_schema('table = [{ name = "items", column = [{ name = "what" }, { name = "code" }] }]')


def test_a_new_columns_cells_are_to_do_until_enter_or_n(person, tmp_path):
    folder = make_project(tmp_path / "project", [write_pdf(tmp_path / "r.pdf", receipt_lines(1))], BEFORE)
    with Project.open(folder) as project:
        rows = tuple(Row(cells={"what": Label(value=value)}) for value in ("Tea", "Bun"))
        project.labels.save(1, {"items": TableLabel(rows=rows).checked_by("ann")}, "ann")
        project.schemas.change(AFTER, "ann")
    ada = person.open(folder)
    cells = ada.window.findChild(TablePanel).grid.model()

    def shown():
        return [cells.index(row, 1).data() for row in (0, 1)]

    QTest.keyClick(ada.view.canvas, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    assert shown() == ["to do", "to do"]
    QTest.keyClick(ada.view.canvas, Qt.Key.Key_Return)
    assert shown() == ["", "to do"]
    QTest.keyClick(ada.view.canvas, Qt.Key.Key_N)
    assert shown() == ["", ""]
    assert ada.window.session.project.documents.get(1).progress.status == "checked"
