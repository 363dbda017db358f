import time

import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

from labeler.window.session import words as words_module
from labeler.window.session.suggester import Suggester
from projects import early_workers
from projects.pages.words import page_words
from projects.project import Project
from schema.page import searching
from tests.labeler.window.person import make_project, receipt_lines, write_pdf

PAGES = 40


def terms(tmp_path, suggestions="off"):
    pages = [receipt_lines(1), *([f"Clause {number}"] for number in range(2, PAGES)), ["Signed 2 April 2027"]]
    return make_project(tmp_path / "project", [write_pdf(tmp_path / "terms.pdf", *pages)], suggestions=suggestions)


def all_read(ada):
    return len(ada.window.session.words.of_document(ada.label_editor.document)) == PAGES


def test_a_key_searches_one_page_and_the_others_follow(person, tmp_path, monkeypatch):
    monkeypatch.setattr(searching, "_WORDS_AT_ONCE", 1)
    ada = person.open(terms(tmp_path))
    ada.wait(lambda: all_read(ada))
    QApplication.clipboard().setText("2027-04-02")
    ada.press("2", "E", "Ctrl+V")
    assert ada.view.typing.is_searching and not ada.view.typing.matches
    ada.wait(lambda: not ada.view.typing.is_searching)
    assert ada.label_editor.page == PAGES and not ada.view.seen.glance_is_over
    ada.wait_for_words()
    ada.press("Return")
    assert (ada.saved("date").printed, ada.saved("date").places[0].page) == ("2 April 2027", PAGES)


def test_a_page_that_prints_the_typed_text_is_searched_first(person, tmp_path, monkeypatch):
    monkeypatch.setattr(searching, "_WORDS_AT_ONCE", 1)
    ada = person.open(terms(tmp_path))
    ada.wait(lambda: all_read(ada))
    ada.press("E")
    ada.type("clause 33")
    assert ada.view.typing.places[0].page == 33


def test_suggestions_come_at_a_glance_and_not_again_for_every_page(person, tmp_path, monkeypatch):
    asked, request = [], Suggester.request

    def counted(self, document, then, **options):
        asked.append(options["at_a_glance"])
        return request(self, document, then, **options)

    monkeypatch.setattr(Suggester, "request", counted)
    ada = person.open(terms(tmp_path, "learned"))
    ada.wait(lambda: all_read(ada) and not ada.label_editor.awaits_suggestions)
    assert asked[0] and not any(asked[1:]) and 2 <= len(asked) <= 6
    assert ada.label_editor.labels.suggestions.first("total").label.value == "19.00"


def stuck_on_page_two(source, page):
    if page == 2:
        time.sleep(600)
    return page_words(source, page)


def test_the_shown_page_never_waits_for_one_ahead(person, tmp_path, monkeypatch):
    monkeypatch.setattr(words_module, "usable_cores", lambda: 1)
    monkeypatch.setattr(words_module, "page_words", stuck_on_page_two)
    ada = person.open(terms(tmp_path))
    ada.wait(lambda: ada.window.session.words._background._running)
    ada.label_editor.show_page(3)
    ada.wait_for_words()
    assert [word.text for word in ada.label_editor.words.words] == ["Clause", "3"]


@pytest.mark.parametrize("is_read", [False, True])
def test_ocr_starts_with_the_window_only_for_unread_scans(tmp_path, monkeypatch, is_read):
    started = []
    monkeypatch.setattr(early_workers.EarlyWorker, "start", lambda worker: started.append(worker))
    Image.new("RGB", (60, 60), "white").save(tmp_path / "scan.png")
    with Project.open(make_project(tmp_path / "project", [tmp_path / "scan.png"])) as project:
        if is_read:
            page_words(project.source(project.documents.get(1)), 1)
        early_workers.start_for(project)
    assert started == ([] if is_read else [early_workers.READING])
