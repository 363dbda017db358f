"""Setting the locale of one document or many, by clicks and keys."""

import pytest
from PySide6.QtTest import QTest

from labeler.window.labelling.dialogs.locale_choices import locale_choices, locale_example
from labeler.window.labelling.dialogs.locale_dialog import LocaleDialog
from schema.labels import Label
from schema.locales import locale_named
from tests.labeler.window import dialog_driver
from tests.labeler.window.dialog_driver import click, shown
from tests.labeler.window.person import CTRL, LEFT, PLAIN, SHIFT, make_project, receipt_lines, write_pdf


@pytest.fixture
def ada(person, tmp_path):
    files = [write_pdf(tmp_path / f"r{number}.pdf", receipt_lines(number)) for number in range(1, 6)]
    return person.open(make_project(tmp_path / "project", files))


def locales(ada):
    return [document.locale for document in ada.project.documents]


def chooser(ada):
    ada.press("Ctrl+L")
    return shown(ada.qtbot, ada.window, LocaleDialog)


def choose(ada, search, *keys):
    ada.type(search)
    ada.press(*keys, "Return")
    ada.return_to_window()


def click_row(ada, row, modifier=PLAIN):
    rows = ada.tab.documents.rows
    QTest.mouseClick(rows.viewport(), LEFT, modifier, rows.row_rect(row).center())


def test_one_document_gets_a_locale_and_loses_it_and_keeps_its_labels(ada):
    ada.project.labels.save(1, {"total": Label(value="41.375").checked_by("Ada")}, "Ada")
    before = ada.project.labels.get(1), ada.project.labels.history(1)
    chooser(ada)
    choose(ada, "german")
    assert (locales(ada), ada.label_editor.document.locale) == (["de-DE", None, None, None, None], "de-DE")
    rows = chooser(ada).rows
    assert rows.describe(rows.current) == "German (Germany), de-DE, 31.12.2026  ·  1.234,50"
    choose(ada, "", "Tab", "Up")
    assert locales(ada) == [None] * 5
    assert (ada.project.labels.get(1), ada.project.labels.history(1)) == before


def test_a_selection_and_then_all_that_are_listed(ada):
    click_row(ada, 1)
    click_row(ada, 3, SHIFT)
    click_row(ada, 2, CTRL)
    assert (ada.label_editor.document.name, ada.tab.documents.shown.text()) == ("r2", "2 selected of 5 documents")
    chooser(ada)
    choose(ada, "en-gb")
    assert locales(ada) == [None, "en-GB", None, "en-GB", None]
    click_row(ada, 0)
    dialog = chooser(ada)
    assert [choice.tag for choice in dialog.rows.choices[:2]] == [None, "en-GB"]
    ada.type("japan")
    dialog_driver.choose(dialog.scope, "For all 5 listed documents")
    click(dialog, "Set")
    assert locales(ada) == ["ja-JP"] * 5


def test_a_search_that_finds_nothing_sets_nothing(ada):
    dialog = chooser(ada)
    ada.type("zzz")
    ada.press("Return")
    assert dialog.isVisible()
    ada.press("Esc")
    assert locales(ada) == [None] * 5


@pytest.mark.parametrize(
    ("search", "tag"),
    [("english", "en-US"), ("united k", "en-GB"), ("DE_at", "de-AT"), ("french switz", "fr-CH"), ("page", None)],
)
def test_the_usual_locale_is_found_first(search, tag):
    assert locale_choices(search, [])[0].tag == tag


def test_every_choice_can_be_set_and_has_an_example():
    for tag, _ in locale_choices("", [])[1:]:
        assert locale_named(tag).tag == tag
        assert "234" in locale_example(tag)
