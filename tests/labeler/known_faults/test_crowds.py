"""Many files, words and fields. Speed is held by counting the work that is done, never by the clock."""

import hashlib
import io
import sqlite3
from functools import cache
from types import SimpleNamespace

import pymupdf
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from labeler.window.canvas import badges
from labeler.window.kit.forms import FormDialog
from projects.project import Project
from schema.documents import Page
from schema.fields import FieldDef, Schema
from tests.labeler.known_faults.desk_work import drop, printed, wheel
from tests.labeler.window.dialog_driver import click, retype, shown
from tests.labeler.window.person import CTRL, LEFT, PLAIN, SCHEMA, make_project

FILES = 13_000


@cache
def white_page():
    printed((60, 80), {}).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def picture(number):
    """Made unique by bytes after its end."""
    return white_page() + str(number).encode()


@pytest.fixture
def rows_read(monkeypatch):
    """Every row that any connection fetches."""
    rows, connect = [], sqlite3.connect

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.row_factory = lambda _, row: rows.append(row) or row
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)
    return rows


def calls_of(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or real(*given, **named))
    return calls


def test_the_first_of_13000_dropped_files_shows_long_before_adding_ends(person, qtbot, tmp_path):
    """X-AnyLabeling 822"""
    (scans := tmp_path / "scans").mkdir()
    for number in range(1, FILES + 1):
        (scans / f"scan{number}.png").write_bytes(picture(number))
    drop(person.window, scans)
    dialog = shown(qtbot, person.window, FormDialog)
    retype(dialog.location.line, tmp_path)
    click(dialog, "Create")
    person.wait(lambda: person.window.workspace and person.tab.view.canvas.painted)
    person.return_to_window()
    assert person.label_editor.document.name == "scan1"
    assert person.project.documents.counts().documents < FILES / 4

    person.press("E")
    person.type("Bakery")
    person.press("Shift+Return")
    assert person.saved(person.project.schema.fields[0].name).value == "Bakery"
    click(person.window.status, "Cancel")
    person.wait(lambda: not person.window.session.jobs)
    assert person.project.documents.counts().documents < FILES


def test_the_first_of_13000_documents_shows_without_a_look_at_the_rest(person, tmp_path, rows_read, monkeypatch):
    """X-AnyLabeling 822"""
    hashes = [hashlib.sha256(picture(number)).hexdigest() for number in range(FILES)]
    with Project.create(tmp_path / "p", SCHEMA) as project, project.database.transaction():
        for number, digest in enumerate(hashes):
            project.documents.insert(f"scan{number}", digest, ".png", "scan_image", [Page(60, 80)])
            if number < 100:
                project.file(digest, ".png").write_bytes(picture(number))
    rows_read.clear()
    files = calls_of(monkeypatch, Project, "file")
    person.open(tmp_path / "p").press("D", "D")
    person.wait_for_words()
    assert (person.label_editor.document.name, person.tab.documents.rows.count) == ("scan2", FILES)
    assert 0 < len({cell for row in rows_read for cell in row} & set(hashes)) < 500
    assert 0 < len({digest for _, digest, _ in files}) < 100


def grid_of_words(path, rows, columns, fontsize, pitch, text):
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=595, height=842)
        for row in range(rows):
            for column in range(columns):
                corner = (30 + pitch[0] * column, 40 + pitch[1] * row)
                page.insert_text(corner, text(row * columns + column), fontsize=fontsize)
        pdf.save(path)
    return path


def test_pan_zoom_and_pick_among_800_word_boxes_repeat_no_work(person, tmp_path, rows_read, monkeypatch):
    """label-studio 2215"""
    page = grid_of_words(tmp_path / "dense.pdf", 80, 10, 7, (55, 9.5), lambda number: f"w{number:03}x")
    ada = person.open(make_project(tmp_path / "p", [page]))
    canvas, words, widgets = ada.view.canvas, ada.label_editor.words, len(ada.view.canvas.findChildren(QWidget))
    ada.click("w000x")
    ada.press("W")
    work = SimpleNamespace(badges=calls_of(monkeypatch, badges._Placer, "beside"), paints=[])
    canvas.drawn.connect(lambda: work.paints.append(True))
    rows_read.clear()

    for _ in range(8):
        wheel(ada, ada.point(*ada.word("w405x").box.centre), 1, CTRL)
    canvas.viewport().repaint()
    assert (len(words.words), len(work.paints), len(work.badges)) == (800, 1, 1)

    QApplication.processEvents()  # the scroll bars come
    before, placed = canvas.in_view, len(work.badges)
    QTest.keyPress(canvas, Qt.Key.Key_Space)
    QTest.mousePress(canvas.viewport(), LEFT, PLAIN, QPoint(300, 300))
    for step in range(1, 21):
        QTest.mouseMove(canvas.viewport(), QPoint(300 - 3 * step, 300 - 3 * step))
        QApplication.processEvents()
    QTest.mouseRelease(canvas.viewport(), LEFT, PLAIN, QPoint(240, 240))
    QTest.keyRelease(canvas, Qt.Key.Key_Space)
    assert canvas.in_view.top > before.top
    assert len(work.paints) <= 2 * 20 and len(work.badges) == placed
    assert sum(ada.label_editor.document.hash in row for row in rows_read) < 8  # by timers, never by a notch or a move

    ada.press("4")
    ada.click("w405x")
    assert ada.saved("order").printed == "w405x"
    assert ada.label_editor.words is words and len(canvas.findChildren(QWidget)) == widgets


@pytest.mark.parametrize(("rows", "columns"), [(30, 1), (10, 3), (5, 6)])
def test_no_badge_hides_a_value_among_30_small_fields_on_adjacent_lines(person, tmp_path, rows, columns):
    """label-studio 6888"""
    page = grid_of_words(tmp_path / "form.pdf", rows, columns, 7, (40, 8.5), lambda number: f"v{number:02}x")
    schema = Schema(fields=[FieldDef(name=f"f{number}") for number in range(30)])
    ada = person.open(make_project(tmp_path / "p", [page], schema))
    for number in range(30):
        ada.click(f"v{number:02}x")
        assert ada.label_editor.labels.truth.fields[f"f{number}"].value == f"v{number:02}x"
    canvas = ada.view.canvas
    for keys in (["F"], ["Ctrl+-"], ["Shift+F"], ["Z"], ["R", "F"]):
        ada.press(*keys)
        values, placed = [canvas.rect_for(mark.box) for mark in canvas.marks], canvas.badges()
        assert len(placed) == 30
        assert not any(badge.intersects(other) for badge in placed for other in values + placed if other is not badge)
        if "F" in keys:
            assert all(canvas.viewport().rect().contains(badge.toRect()) for badge in placed)
