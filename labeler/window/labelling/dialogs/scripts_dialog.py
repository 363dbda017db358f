"""Which scripts OCR can read, and installing models for more."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QProgressBar, QTreeWidget, QTreeWidgetItem, QWidget

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.jobs import Job
from labeler.window.kit.layouts import row
from labeler.window.kit.widgets import Text, button
from projects.ocr.models import rapid
from projects.ocr.models.download import download
from projects.ocr.models.installed import Described, described
from projects.ocr.models.scripts import BUNDLED, script_named
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.wording import listed

_MODEL_STATES = {"sound": "Installed", "absent": "Can be downloaded", "damaged": "Damaged", None: "None"}


class ScriptsDialog(Dialog):
    changed = Signal()
    """What can be read is no longer what it was, so pages' words are to be asked for again."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.resize(720, 620)
        self._rows: list[Described] = []
        self._hosts: dict[str, str] = {}
        self._job: Job | None = None

        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName("Scripts")
        self.table.setHeaderLabels(["Script", "Read by", "RapidOCR's model"])
        self.table.setColumnWidth(0, 130)
        self.table.setColumnWidth(1, 330)
        self.table.currentItemChanged.connect(self._explain)
        self.advice = Text(wrap=True)
        self.folder = Text(tone="muted", wrap=True)
        self.outcome = Text(wrap=True)
        self.advice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.advice.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Download")
        self.stop_button = button("Cancel download", self._stop)
        self._progress = row(self.bar, self.stop_button)
        self._progress.hide()
        buttons = Buttons(self, "Download model", self._download, risky=True)
        buttons.cancel.setText("Close")
        self.download_button = buttons.primary
        self.folder_button = button("Choose folder…", self._choose_folder, "Where RapidOCR's models are kept")
        self.again_button = button("Look again", self._look, "After you have installed a language pack")
        buttons.add(self.folder_button, self.again_button)

        about = f"OCR reads {listed(BUNDLED)} as it is. Each other script needs a model or a language pack."
        parts = (self.table, self.advice, self.folder, self.outcome, self._progress, buttons)
        self.lay_out("Scripts", about, *parts, stretch=self.table)
        self.table.setFocus()
        self._look()

    def done(self, result: int) -> None:
        if self._job:
            self._job.cancel()
        super().done(result)

    def _look(self) -> None:
        self.outcome.say("")
        self._start("Looking for models", lambda monitor: None)

    def _choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Folder of RapidOCR's models", str(rapid.models_folder())):
            self.outcome.say("")
            self._start("Choosing the folder", lambda monitor: rapid.choose_models_folder(Path(chosen)))

    def _download(self) -> None:
        if current := self._current():
            script = script_named(current.script)
            self.outcome.say(f"Downloading the model for {script.name}…")
            self.bar.setRange(0, 0)
            self._progress.show()
            job = self._start("Downloading", lambda monitor: download(script, monitor))
            job.succeeded.connect(lambda: self.outcome.say(f"The model for {script.name} is installed."))

    def _stop(self) -> None:
        if self._job:
            self._job.cancel()
            self.outcome.say("The download was cancelled.")

    def _start(self, title: str, work: Callable[[Monitor], object]) -> Job:
        """Runs the work in a thread, and then looks at the models afresh there, since that may hash files."""

        def work_and_look(monitor: Monitor) -> tuple[list[Described], dict[str, str]]:
            work(monitor)
            return described(), {name: urlsplit(each.address).netloc for name, each in rapid.published().items()}

        self._job = job = Job(title, work_and_look, self)
        job.progressed.connect(self._advance)
        job.succeeded.connect(lambda found: self._show(*found))
        job.failed.connect(self._fail)
        job.ended.connect(self._end)
        self._explain()
        job.start()
        return job

    def _advance(self, done: int, total: int) -> None:
        self.bar.setRange(0, total)
        self.bar.setValue(done)

    def _fail(self, error: Exception) -> None:
        self.outcome.say(str(error), "bad")
        if not isinstance(error, Refusal):
            raise error

    def _end(self) -> None:
        self._job = None
        self._progress.hide()
        self._explain()

    def _show(self, rows: list[Described], hosts: dict[str, str]) -> None:
        before, self._rows, self._hosts = self._rows, rows, hosts
        for number, each in enumerate(rows):
            item = self.table.topLevelItem(number) or QTreeWidgetItem(self.table)
            for column, text in enumerate((each.script, each.read_by or "Not read", _MODEL_STATES[each.model_state])):
                item.setText(column, text)
        self.folder.say(f"RapidOCR's models are kept in {rapid.models_folder()}", "muted")
        if before and before != rows:
            self.changed.emit()

    def _current(self) -> Described | None:
        number = self.table.currentIndex().row()
        return self._rows[number] if number >= 0 else None

    def _explain(self) -> None:
        current, is_idle = self._current(), self._job is None
        lacks_model = current is not None and current.model_state in ("absent", "damaged")
        self.download_button.setEnabled(is_idle and lacks_model)
        self.folder_button.setEnabled(is_idle)
        self.again_button.setEnabled(is_idle)
        self.advice.say(self._advice(current) if current else "Choose a script to see how it can be read.")

    def _advice(self, current: Described) -> str:
        said = f"{current.script} is read by {current.read_by}."
        if not current.read_by:
            said = f"To read {current.script}, {current.advice}."
        if current.model and current.model_state != "sound":
            said += f" The model, {current.model}.onnx, would come from {self._hosts[current.model]}."
        return said
