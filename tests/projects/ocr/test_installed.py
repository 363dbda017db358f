import shutil
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest

from projects.ocr.models import download as downloading
from projects.ocr.models import rapid, tesseract
from projects.ocr.models.download import download
from projects.ocr.models.installed import Installed
from projects.ocr.models.record import model_path
from projects.ocr.models.scripts import scripts, writing_of
from projects.pages.ocr_cache import reading_key
from projects.pages.source import Source
from projects.system.progress import Cancelled, Monitor
from schema.errors import Refusal

CYRILLIC = scripts()["Cyrillic"]


def read_by(script=CYRILLIC, language=""):
    return str(Installed.now().choice(script, language))


@pytest.mark.parametrize(
    ("tag", "script"),
    [
        *[(None, ""), ("de-DE", ""), ("ja-JP", ""), ("zh-Hant-TW", ""), ("sr-Latn-RS", ""), ("uz-UZ", "")],
        *[("ru", "Cyrillic"), ("sr-RS", "Cyrillic"), ("uz-Cyrl-UZ", "Cyrillic"), ("fa-IR", "Arabic")],
        *[("ko-KR", "Hangul"), ("vi-VN", "Vietnamese"), ("he-IL", "Hebrew"), ("pa-PK", "Arabic"), ("en-IN", "")],
    ],
)
def test_a_locale_names_its_script(tag, script):
    assert writing_of(tag).script == script


def test_rapidocr_lists_every_model_that_is_named():
    for name in (script.model for script in scripts().values() if script.model):
        assert rapid.published()[name].address.endswith(f"/{name}.onnx")
        assert len(rapid.published()[name].sha256) == 64


@pytest.mark.parametrize("fault", [None, "moved"])
def test_a_download_is_put_to_use_and_not_repeated(model_server, only_packs, fault):
    model_server.fault, reports = fault, []
    assert read_by() == "None"
    assert not model_server.asked
    path = download(CYRILLIC, Monitor(lambda done, total, doing: reports.append((done, total))))
    assert path.read_bytes() == model_path("recogniser").read_bytes()
    assert reports[-1] == (path.stat().st_size // 1024,) * 2
    assert read_by() == f"RapidOCR {CYRILLIC.model}"
    model_server.asked.clear()
    assert download(CYRILLIC, Monitor()) == path
    assert not model_server.asked


@pytest.mark.parametrize(
    ("fault", "said"), [("altered", "SHA-256"), ("cut", "failed"), ("missing", "404"), ("endless", "larger than")]
)
def test_a_bad_download_leaves_nothing(model_server, monkeypatch, fault, said):
    model_server.fault = fault
    if fault == "endless":
        monkeypatch.setattr(downloading, "LARGEST_MB", 1)
    with pytest.raises(Refusal, match=said):
        download(CYRILLIC, Monitor())
    assert not list(rapid.models_folder().iterdir())


def test_a_cancelled_download_leaves_nothing(model_server):
    monitor = Monitor(lambda *report: monitor.cancel())
    with pytest.raises(Cancelled):
        download(CYRILLIC, monitor)
    assert not list(rapid.models_folder().iterdir())


def test_a_model_in_the_chosen_folder_is_used_only_while_it_has_its_hash(model_server, only_packs, tmp_path):
    path = tmp_path / f"{CYRILLIC.model}.onnx"
    shutil.copy(model_path("recogniser"), path)
    rapid.choose_models_folder(tmp_path)
    assert read_by() == f"RapidOCR {CYRILLIC.model}"
    path.write_bytes(path.read_bytes()[:-1])
    assert (read_by(), Installed.now().model_state(CYRILLIC)) == ("None", "damaged")
    assert download(CYRILLIC, Monitor()) == path
    assert read_by() == f"RapidOCR {CYRILLIC.model}"
    rapid.choose_models_folder(None)
    assert read_by() == "None"


def test_the_language_chooses_among_the_packs_of_a_script(tmp_path):
    both, one = (Installed(tmp_path, {}, dict.fromkeys(packs, 1)) for packs in (["ukr", "rus"], ["ukr"]))
    assert [both.choice(CYRILLIC, language).name for language in ("uk", "ru", "bg", "")] == ["ukr", "rus", "rus", "rus"]
    assert one.choice(CYRILLIC, "ru").name == "ukr"
    assert "apt install tesseract-ocr-uzb-cyrl" in one.advice([CYRILLIC], "uz")


def test_the_key_follows_the_locale_and_what_is_installed(model_server, only_packs, tmp_path, monkeypatch):
    source = Source(tmp_path / "a.png", (), tmp_path)
    keys = [reading_key(replace(source, locale=tag)) for tag in (None, "ru-RU", "uk-UA", "he-IL")]
    assert reading_key(replace(source, locale="de-DE")) == keys[0]
    monkeypatch.setattr(subprocess, "run", lambda *arguments, **options: pytest.fail("A program was started."))
    only_packs("rus")
    keys.append(reading_key(source))
    download(CYRILLIC, Monitor())
    keys.append(reading_key(source))
    assert len(set(keys)) == 6


def test_without_the_program_the_advice_is_to_install_it(monkeypatch):
    monkeypatch.setattr(tesseract, "program", lambda: None)
    assert Installed.now().advice([scripts()["Hebrew"]]).startswith("install Tesseract with its language pack heb")


def test_an_older_tesseract_that_names_no_folder_is_asked_again_in_time(monkeypatch, tmp_path):
    languages, clock = ["eng"], [0]
    monkeypatch.setattr(tesseract, "program", lambda: str(tmp_path / "tesseract"))
    monkeypatch.setattr(tesseract, "_run", lambda arguments: "\n".join(["List of languages (1):", *languages]))
    monkeypatch.setattr(tesseract, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    assert read_by() == "None"
    languages.append("rus")
    clock[0] += 60
    assert read_by() == "Tesseract rus"
