"""What an import would do, shown beside its settings and kept in step with them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QPlainTextEdit,
    QProgressBar,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from labeler.window.kit.choice import WheelProofComboBox
from labeler.window.kit.forms import without_flags
from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.widgets import Text, tooltip
from labeler.window.look.theme import Tone
from labeler.window.project.mapping_table import LEFT_OUT
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.nesting.titles import title_of

if TYPE_CHECKING:
    from projects.formats.storing.previewing import ImportForecast
    from projects.formats.tabular.columns import Column

PAUSE_MILLISECONDS = 350
_WIDEST_COLUMN = 180


class ImportOutlook(NamedTuple):
    columns: "Sequence[Column]"
    targets: Sequence[str]
    preview: "ImportForecast | Refusal"


class _Table(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)

    def fill(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.setRowCount(0)
        self.setColumnCount(len(headings))
        self.setHorizontalHeaderLabels(list(headings))
        self.setRowCount(len(rows))
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                item = QTableWidgetItem(text)
                item.setToolTip(tooltip(text))
                self.setItem(row, column, item)
        self.setVisible(bool(rows))


class ColumnTable(_Table):
    chosen = Signal(str, str)
    """Their heading, and our field or nothing."""

    def __init__(self) -> None:
        super().__init__("Column mapping")
        self.boxes: dict[str, QComboBox] = {}
        self._listed: object = None
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def list_columns(self, columns: "Sequence[Column]", targets: Sequence[str]) -> None:
        """Shows the columns and what each fills. The same columns keep their controls, and with them the focus."""
        rows = [(each.heading, next(filter(str.strip, each.cells), "")[:200]) for each in columns]
        if (rows, targets) != self._listed:
            self._listed = rows, targets
            self.fill(["Column", "Example", "Fills"], rows)
            self.boxes = {heading: self._add_box(row, heading, targets) for row, (heading, _) in enumerate(rows)}
        for column in columns:
            self.boxes[column.heading].setCurrentIndex(self.boxes[column.heading].findData(column.target))

    def _add_box(self, row: int, heading: str, targets: Sequence[str]) -> QComboBox:
        box = WheelProofComboBox()
        box.setAccessibleName(f"Our field for {heading}")
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for target in ("", *targets):
            box.addItem(title_of(target) or LEFT_OUT, target)
        box.activated.connect(lambda: self.chosen.emit(heading, box.currentData()))
        self.setCellWidget(row, 2, box)
        return box


class ImportPreview(QWidget):
    def __init__(self, plan: Callable[[], Callable[[Monitor], ImportOutlook]]) -> None:
        """`plan` gives the work for the dialog's present state, or refuses with what is missing."""
        super().__init__()
        self._plan = plan
        self.refusal = False
        """The set as last read can't be imported."""
        self._reading = LatestJob(self)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._start)
        self.summary = Text(wrap=True)
        self.columns, self.rows = ColumnTable(), _Table("First rows")
        self.rows.horizontalHeader().setStretchLastSection(True)
        self.remarks = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.remarks.setAccessibleName("Remarks")
        self._progress = QProgressBar(textVisible=False)
        self._progress.setMaximumHeight(6)
        self._progress.setAccessibleName("Progress of the preview")
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 0, 0, 0)
        for widget in (Text("Preview", bold=True), self.summary, self._progress):
            column.addWidget(widget)
        for part, stretch in ((self.columns, 5), (self.rows, 4), (self.remarks, 3)):
            column.addWidget(part, stretch)
        column.addStretch()
        self.setMinimumSize(560, 400)
        self._start()

    def refresh(self) -> None:
        self.stop()
        self.refusal = False
        self.summary.say("Reading…\n", "muted")
        self._pause.start()

    def stop(self) -> None:
        self._pause.stop()
        self._progress.hide()
        self._reading.discard()

    def _start(self) -> None:
        self.stop()
        try:
            work = self._plan()
        except Refusal as refusal:
            self._clear(str(refusal), "muted")
            return
        job = self._reading.start("Preview", work)
        job.progressed.connect(lambda done, total, _: self._progressed(done, total))
        job.succeeded.connect(self._show)
        job.failed.connect(self._failed)
        self._progressed(0, 0)

    def _progressed(self, done: int, total: int) -> None:
        self._progress.setRange(0, total)
        self._progress.setValue(done)
        self._progress.show()

    def _clear(self, message: str, tone: Tone) -> None:
        self.columns.list_columns([], [])
        self.rows.hide()
        self.remarks.hide()
        self.summary.say(message, tone)

    def _failed(self, error: Exception) -> None:
        self.stop()
        self.refusal = True
        self._clear(without_flags(str(error)), "bad")
        if not isinstance(error, Refusal | OSError):
            raise error

    def _show(self, look: ImportOutlook) -> None:
        self.stop()
        self.columns.list_columns(look.columns, look.targets)
        if isinstance(preview := look.preview, Refusal):
            self.refusal = True
            self.summary.say(without_flags(str(preview)), "bad")
            self.rows.hide()
            self.remarks.hide()
            return
        remarks = preview.remarks()
        self.summary.say(preview.summary())
        self.rows.fill(*_first_rows(preview))
        for column in range(self.rows.columnCount() - 1):
            self.rows.resizeColumnToContents(column)
            self.rows.setColumnWidth(column, min(self.rows.columnWidth(column), _WIDEST_COLUMN))
        self.remarks.setPlainText(without_flags("\n\n".join(remarks)))
        self.remarks.setVisible(bool(remarks))


def _first_rows(preview: "ImportForecast") -> tuple[list[str], list[tuple[str, ...]]]:
    """Returns headings and rows: a column for each field, unless the documents have few fields in common."""
    names = preview.names
    filled = sum(name in cells for _, cells in preview.rows for name in names)
    if 2 * filled >= len(names) * len(preview.rows):
        rows = [(document, *(cells.get(name, "") for name in names)) for document, cells in preview.rows]
        return ["First documents", *map(title_of, names)], rows
    values = [" · ".join(f"{title_of(name)}: {text}" for name, text in cells.items()) for _, cells in preview.rows]
    return ["First documents", "Values"], [(row[0], text) for row, text in zip(preview.rows, values, strict=True)]
