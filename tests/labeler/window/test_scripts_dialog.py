import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from labeler.window.labelling.dialogs.scripts_dialog import ScriptsDialog
from projects.ocr.models import rapid
from projects.ocr.models.record import model_path
from projects.ocr.models.scripts import scripts
from tests.labeler.window.dialog_driver import click


@pytest.fixture
def dialog(qtbot, model_server, only_packs):
    qtbot.addWidget(parent := QWidget())
    dialog = ScriptsDialog(parent)
    dialog.show()
    wait_until_idle(qtbot, dialog)
    yield dialog
    dialog.close()


def wait_until_idle(qtbot, dialog):
    qtbot.waitUntil(dialog.again_button.isEnabled, timeout=60_000)


def choose(qtbot, dialog, script):
    (item,) = dialog.table.findItems(script, Qt.MatchFlag.MatchExactly)
    dialog.table.scrollToItem(item)
    qtbot.mouseClick(dialog.table.viewport(), Qt.MouseButton.LeftButton, pos=dialog.table.visualItemRect(item).center())
    return item


def test_a_model_is_downloaded_only_when_asked_for(qtbot, dialog, model_server):
    assert not dialog.download_button.isEnabled()
    item = choose(qtbot, dialog, "Thai")
    assert item.text(1) == "Not read"
    assert "tesseract-ocr-tha" in dialog.advice.text() and "127.0.0.1" in dialog.advice.text()
    assert not model_server.asked
    with qtbot.waitSignal(dialog.changed, timeout=60_000):
        click(dialog, "Download model")
    wait_until_idle(qtbot, dialog)
    assert item.text(1).startswith("RapidOCR")
    assert dialog.outcome.text() == "The model for Thai is installed."
    assert not dialog.download_button.isEnabled()


def test_the_window_goes_on_during_a_download_which_can_be_cancelled(qtbot, dialog, model_server):
    model_server.may_finish.clear()
    item = choose(qtbot, dialog, "Greek")
    with qtbot.assertNotEmitted(dialog.changed):
        click(dialog, "Download model")
        qtbot.waitUntil(lambda: dialog.bar.maximum() > 0, timeout=60_000)
        click(dialog, "Cancel download")
        model_server.may_finish.set()
        wait_until_idle(qtbot, dialog)
    assert item.text(1) == "Not read"
    assert not list(rapid.models_folder().iterdir())
    assert dialog.download_button.isEnabled() and not dialog.bar.isVisible()


def test_a_wrong_hash_is_told(qtbot, dialog, model_server):
    model_server.fault = "altered"
    item = choose(qtbot, dialog, "Arabic")
    click(dialog, "Download model")
    wait_until_idle(qtbot, dialog)
    assert "SHA-256 differs" in dialog.outcome.text()
    assert item.text(1) == "Not read"


def test_a_chosen_folder_gives_its_models(qtbot, dialog, tmp_path, monkeypatch):
    shutil.copy(model_path("recogniser"), tmp_path / f"{scripts()['Hangul'].model}.onnx")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *arguments: str(tmp_path))
    with qtbot.waitSignal(dialog.changed, timeout=60_000):
        click(dialog, "Choose folder…")
    assert choose(qtbot, dialog, "Hangul").text(2) == "Installed"
    assert str(tmp_path.resolve()) in dialog.folder.text()


def test_a_pack_that_was_installed_meanwhile_is_found(qtbot, dialog, only_packs):
    item = choose(qtbot, dialog, "Hebrew")
    assert not dialog.download_button.isEnabled()
    only_packs("heb")
    with qtbot.waitSignal(dialog.changed, timeout=60_000):
        click(dialog, "Look again")
    assert item.text(1) == "Tesseract heb"
