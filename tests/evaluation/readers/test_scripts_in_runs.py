import pytest

from labeler import api
from projects.project import Project
from schema.labels import Label
from tests.labeler.cli.test_commands import truthdesk
from tests.projects.ocr.script_pages import drawn_or_skip


@pytest.fixture
def project(tmp_path):
    drawn_or_skip([["Магазин Ромашка"], ["Итого", "458.78"]], "ru").save(tmp_path / "shop.png")
    api.init(folder := tmp_path / "project", "receipt")
    truthdesk("add", folder, tmp_path / "shop.png", "--locale", "ru-RU")
    with Project.open(folder) as opened:
        opened.labels.save(1, {"total": Label(value="458.78").checked_by("Ann")}, "Ann")
    return folder


@pytest.mark.parametrize("reader", ["ocr", "ocr_prepared", "combined", "learned"])
def test_a_run_says_what_it_left_unread_and_later_what_read_it(project, only_packs, reader):
    said = truthdesk("run", project, "--reader", reader, "--name", "before").stderr
    assert "In shop: Writing in Cyrillic is left unread" in said and "tesseract-ocr-rus" in said
    assert "recognisers" not in api.summary(project, "before")["models"]

    only_packs("rus")
    truthdesk("run", project, "--reader", reader, "--name", "after")
    record = api.summary(project, "after")
    assert (record["models"]["recognisers"], record["notes"]) == ("Tesseract rus", [])


def test_the_tesseract_reader_follows_the_locale_unless_it_is_given_a_language(project, only_packs):
    only_packs("eng")
    refused = truthdesk("run", project, "--reader", "tesseract", "--name", "without", status=1)
    assert "tesseract-ocr-rus" in refused.stderr

    only_packs("rus")
    truthdesk("run", project, "--reader", "tesseract", "--name", "locale")
    truthdesk("run", project, "--reader", "tesseract", "--name", "told", "--set", "language=eng")
    used = [api.summary(project, name)["models"]["recognisers"] for name in ("locale", "told")]
    assert used == ["Tesseract rus+eng", "Tesseract eng"]
    with Project.open(project) as opened:
        assert "Магазин" in opened.runs.reading(opened.runs.get("locale").id, 1).pages[0].text
