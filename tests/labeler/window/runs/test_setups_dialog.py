from decimal import Decimal

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from evaluation.readers.registry import READERS
from evaluation.readers.vision.prompts import BUILT_IN
from evaluation.runs import approval
from labeler.window.setups.dialog import SetupsDialog
from labeler.window.setups.prompts import PromptsDialog
from schema.runs import Setup
from tests.labeler.window.dialog_driver import answering, choose, click, retype, shown
from tests.labeler.window.evaluate.driving import pick, running

URL = "http://127.0.0.1:9/v1"
VISION = Setup(reader="vision", options={"base_url": URL, "model": "small"})


class Ring(KeyringBackend):
    priority = 1

    def __init__(self):
        self.held = {}

    def get_password(self, service, username):
        return self.held.get(username)

    def set_password(self, service, username, password):
        self.held[username] = password

    def delete_password(self, service, username):
        del self.held[username]


@pytest.fixture(autouse=True)
def ring(monkeypatch):
    monkeypatch.delenv("TRUTHDESK_API_KEY", raising=False)
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring := Ring())
    return ring


@pytest.fixture
def open_setups(qtbot, person, bar):
    def open_with(**setups):
        for name, setup in setups.items():
            person.project.setups.save(name, setup)
        pick(bar.new_menu, "Setups…")
        return shown(qtbot, person.window, SetupsDialog)

    return open_with


def fill(dialog, texts):
    for key, text in texts.items():
        retype(dialog.editor.rows.controls[key], text)


def problems(dialog):
    return {key: label.text() for key, label in dialog.editor.rows.errors.items() if label.isVisible()}


def test_a_new_setup_is_saved_only_once_its_errors_are_mended(person, bar, open_setups):
    dialog = open_setups()
    click(dialog, "Make a setup")
    assert not problems(dialog)
    fill(dialog, {"name": "ocr", "options.base_url": "nowhere", "dpi": "9000", "prices.page": "cheap"})
    click(dialog, "Save")
    assert set(problems(dialog)) == {"name", "options.base_url", "options.model", "dpi", "prices.page"}
    assert not person.project.setups.all()
    fill(dialog, {"name": "mine", "options.base_url": URL, "options.model": "small", "dpi": 200, "prices.page": "0.01"})
    click(dialog, "Save")
    saved = person.project.setups.all()["mine"]
    assert (saved.options, saved.dpi, saved.prices.page) == (VISION.options, 200, Decimal("0.01"))
    assert bar.reader == "mine"
    assert approval.pending(saved)


def test_copy_rename_and_delete(person, open_setups):
    dialog = open_setups(a=Setup(reader="ocr", dpi=300), b=Setup(reader="text"))
    fill(dialog, {"name": "fine"})
    click(dialog, "Copy")
    fill(dialog, {"retries": 2})
    dialog.list.setCurrentRow(1)
    click(dialog, "Delete")
    click(dialog, "Save")
    assert person.project.setups.all() == {
        "fine": Setup(reader="ocr", dpi=300),
        "fine-2": Setup(reader="ocr", dpi=300, retries=2),
    }


def test_cancel_asks_and_changes_nothing(person, open_setups):
    dialog = open_setups(a=VISION)
    click(dialog, "Delete")
    with answering("Discard"):
        click(dialog, "Cancel")
    assert person.project.setups.all() == {"a": VISION}


def test_every_option_of_every_reader_has_a_control_and_a_missing_reader_says_why(open_setups, monkeypatch):
    monkeypatch.setattr(READERS["tesseract"], "missing", lambda: "Install it with your package manager.")
    dialog = open_setups(a=Setup(reader="text"))
    for at, reader in enumerate(READERS.values()):
        dialog.editor.rows.controls["reader"].setCurrentIndex(at)
        assert {f"options.{name}" for name in reader.Options.model_fields} <= set(dialog.editor.rows.controls)
        said = " ".join(label.text() for label in dialog.editor.findChildren(QLabel))
        assert ("package manager" in said) == (reader.name == "tesseract")


def test_combined_follows_its_vision_setup(person, open_setups):
    dialog = open_setups(both=Setup(reader="combined"), model=VISION)
    choose(dialog.editor.rows.controls["options.vision"], "model")
    click(dialog, "Save")
    dialog = open_setups()
    assert not dialog.drafts.changed
    dialog.list.setCurrentRow(1)
    fill(dialog, {"options.model": "large"})
    click(dialog, "Save")
    assert person.project.setups.all()["both"].options["vision"]["options"]["model"] == "large"


def test_a_built_in_prompt_is_copied_and_previewed_for_the_schema(qtbot, person, open_setups):
    dialog = open_setups(model=VISION)
    click(dialog, "Prompts…")
    prompts = shown(qtbot, dialog, PromptsDialog)
    QTest.keyClicks(prompts.text, "scribble")
    assert prompts.text.toPlainText() == BUILT_IN["precise"]
    click(prompts, "Copy")
    retype(prompts.text, "Give {{nmes}}")
    click(prompts, "Use this prompt")
    assert "nmes" in prompts.message.text()
    retype(prompts.text, "Give {{names}}")
    assert prompts.preview.toPlainText() == 'Give "shop", "date", "total", "order"'
    click(prompts, "Use this prompt")
    click(dialog, "Save")
    assert person.project.prompts.all() == {"my-precise": "Give {{names}}"}
    assert person.project.setups.all()["model"].options["prompt"] == "Give {{names}}"


def test_an_edited_prompt_reaches_every_setup_that_uses_it(qtbot, person, open_setups):
    person.project.prompts.save("short", "Give {{names}}")
    setup = VISION.but(options={**VISION.options, "prompt": "Give {{names}}"})
    dialog = open_setups(a=setup, b=setup)
    click(dialog, "Prompts…")
    prompts = shown(qtbot, dialog, PromptsDialog)
    retype(prompts.text, "Find {{names}}")
    click(prompts, "Use this prompt")
    click(dialog, "Save")
    assert [each.options["prompt"] for each in person.project.setups.all().values()] == ["Find {{names}}"] * 2


def test_a_key_goes_to_the_keyring_and_never_to_the_project(person, open_setups, ring):
    dialog = open_setups(model=VISION)
    row = dialog.editor.rows.controls["key"]
    retype(row.key, "open-sesame")
    click(row, "Store key")
    person.wait(lambda: "keyring has a key" in row.state.text())
    assert (ring.held, row.key.text()) == ({URL: "open-sesame"}, "")
    click(row, "Forget")
    person.wait(lambda: not ring.held)
    click(dialog, "Save")
    assert not any(b"open-sesame" in file.read_bytes() for file in person.project.folder.glob("project.db*"))


def test_a_system_with_no_keyring_says_so(person, open_setups, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    row = open_setups(model=VISION).editor.rows.controls["key"]
    retype(row.key, "open-sesame")
    click(row, "Store key")
    person.wait(lambda: "keyring is missing" in row.state.text())


def test_only_a_command_that_the_person_typed_is_approved(person, open_setups):
    dialog = open_setups(theirs=Setup(reader="command", options={"command": "their-reader {}"}))
    click(dialog, "Copy")
    fill(dialog, {"options.command": "their-reader --fast {}"})
    click(dialog, "New")
    dialog.editor.rows.controls["reader"].setCurrentText("command")
    fill(dialog, {"name": "mine", "options.command": "my-reader {}"})
    click(dialog, "Save")
    pending = {name: bool(approval.pending(setup)) for name, setup in person.project.setups.all().items()}
    assert pending == {"mine": False, "theirs": True, "theirs-2": True}


def test_running_a_reader_that_needs_settings_opens_a_setup_for_it(qtbot, person, bar):
    def make_a_setup(dialog):
        running("command")(dialog)
        setups = shown(qtbot, dialog, SetupsDialog)
        fill(setups, {"options.command": "my-reader {}"})
        click(setups, "Save")
        assert (dialog.readers.chosen, dialog.name.text()) == ("my-command", "my-command")
        click(dialog, "Cancel")

    with answering(make_a_setup):
        click(person.window.evaluate, "Run a reader…")
    assert not person.project.runs.names()


def test_cached_input_has_a_price_only_once_one_is_typed(person, open_setups):
    dialog = open_setups(a=VISION)
    fill(dialog, {"prices.input_tokens": "2", "prices.cached_tokens": "0.5"})
    click(dialog, "Save")
    assert person.project.setups.all()["a"].prices.cached_tokens == Decimal("0.5")
    dialog = open_setups()
    fill(dialog, {"prices.cached_tokens": ""})
    click(dialog, "Save")
    assert person.project.setups.all()["a"].prices.cached_tokens is None
