"""Whether an endpoint has a key, and putting one in the system's keyring."""

import os
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from evaluation.readers.vision import keys
from evaluation.readers.vision.options import Endpoint, tidy_url
from labeler.window.kit.jobs import Job, LatestJob
from labeler.window.kit.widgets import Text, button
from labeler.window.look.theme import Tone
from schema.errors import Refusal

_TYPING_MS = 300
Saying = tuple[str, Tone]


class KeyRow(QWidget):
    """Shows whether there is a key, and stores one. A keyring may wait to be unlocked, so a thread asks it."""

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__()
        self._options = options
        self._asked: tuple[str, str] | None = None
        self._asking = LatestJob(self)
        self.key = QLineEdit(placeholderText="Kept in the system's keyring")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.setFocusProxy(self.key)
        self.state = Text(wrap=True)
        self._store = button("Store key", self.store)
        self._forget = button("Forget", lambda: self._write(""))
        self._store.setEnabled(False)
        self.key.textChanged.connect(lambda text: self._store.setEnabled(bool(text.strip())))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for column, widget in enumerate((self.key, self._store, self._forget)):
            grid.addWidget(widget, 0, column)
        grid.addWidget(self.state, 1, 0, 1, 3)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self._look)
        self._look()

    @property
    def _endpoint(self) -> tuple[str, str]:
        variable = self._options.get("key_variable", Endpoint.model_fields["key_variable"].default)
        return str(self._options.get("base_url", "")), str(variable).strip()

    def look_soon(self) -> None:
        if self._endpoint != self._asked:
            self._pause.start()

    def _look(self) -> None:
        self._ask(_state)

    def store(self) -> None:
        self._write(self.key.text())

    def _write(self, key: str) -> None:
        def write(url: str, variable: str) -> Saying:
            keys.store_key(url, key)
            return _state(url, variable)

        self._pause.stop()
        self._ask(write).succeeded.connect(self.key.clear)

    def _ask(self, question: Callable[[str, str], Saying]) -> Job:
        self._asked = endpoint = self._endpoint
        job = self._asking.start("Keyring", lambda _: question(*endpoint))
        job.succeeded.connect(lambda saying: self.state.say(*saying))
        job.failed.connect(self._failed)
        return job

    def _failed(self, error: Exception) -> None:
        self.state.say(f"⚠ {error}" if isinstance(error, Refusal) else f"⚠ The keyring failed: {error}", "bad")


def _state(url: str, variable: str) -> Saying:
    try:
        endpoint = Endpoint(base_url=tidy_url(url), model="any")
    except ValueError:
        return "Give the endpoint first: each has a key of its own.", "muted"
    if variable and os.environ.get(variable, "").strip():
        return f"✓ The key comes from the environment variable {variable}.", "good"
    if keys.has_key(url):
        return "✓ The system's keyring has a key for this endpoint.", "good"
    if endpoint.is_local:
        return "No key. An endpoint on this machine needs none.", "muted"
    name = variable or "a key variable"
    if _has_keyring():
        return f"⚠ No key yet. Store one here, or set {name} before you start Truthdesk.", "warning"
    return f"⚠ No key, and this system has no keyring. Set {name} before you start Truthdesk.", "warning"


def _has_keyring() -> bool:
    import keyring

    return keyring.get_keyring().priority > 0
