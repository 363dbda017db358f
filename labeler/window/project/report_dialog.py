"""Writing a report from the window."""

import os

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QComboBox, QListWidget, QListWidgetItem

from evaluation.reports import SUFFIXES, format_of
from evaluation.reports.writing import WrittenReport, report_parts, write_report
from labeler.window.kit.widgets import tell
from labeler.window.project.exporting import ExportDialog
from labeler.window.session.host import Host
from projects.project import Project
from schema.errors import Refusal

_TITLES = {"html": "Web page, with cases and crops", "csv": "Matrices as CSV", "markdown": "Matrices as Markdown"}


class WriteReportDialog(ExportDialog):
    def __init__(self, window: Host, project: Project) -> None:
        about = "The runs' scores in one file, for people who don't have Truthdesk."
        super().__init__(window, project, "Export a report", about=about)
        self._project = project  # a report is there to be looked at, so a blind sample stays out
        self.runs = QListWidget()
        self.runs.setMaximumHeight(140)
        ticked = window.compared_runs
        for name in sorted(project.runs.names(), key=lambda name: name not in ticked):
            state = Qt.CheckState.Checked if name in ticked or not ticked else Qt.CheckState.Unchecked
            QListWidgetItem(name, self.runs).setCheckState(state)
        self.format = QComboBox()
        for format, title in _TITLES.items():
            self.format.addItem(title, format)
        self.read_pages = QCheckBox("Read the failures' unread pages with OCR, which is slower")
        self.show_page = QCheckBox("Open it in the browser")
        self.add("Runs", self.runs)
        self.add("Format", self.format)
        self.add("Write to", self.out)
        self.add("Causes", self.read_pages)
        self.add("When done", self.show_page)
        self.format.currentIndexChanged.connect(self._format_chosen)
        self.out.changed.connect(self._path_changed)
        self._format_chosen()

    def _format_chosen(self) -> None:
        format, path = self.format.currentData(), self.out.path
        self.suggest("report", SUFFIXES[format][0])
        if path and self.out.is_chosen and format_of(path) not in (None, format):
            self.out.line.setText(str(path.with_suffix(SUFFIXES[format][0])))
            self.out.line.setModified(True)
        for box in (self.read_pages, self.show_page):
            box.setEnabled(format == "html")
        self.leaving.list(report_parts(format))

    def _path_changed(self) -> None:
        if self.out.path and (format := format_of(self.out.path)):
            self.format.setCurrentIndex(self.format.findData(format))

    def submit(self) -> None:
        items = map(self.runs.item, range(self.runs.count()))
        if not (names := [each.text() for each in items if each.checkState() == Qt.CheckState.Checked]):
            raise Refusal("Tick at least one run.")
        out, format = self.out.required("where to write"), self.format.currentData()
        force, read_pages = os.path.lexists(out), self.read_pages.isChecked()
        if self.may_write(out):
            self.work(
                lambda monitor: write_report(
                    self._project, names, out, format, force=force, read_pages=read_pages, monitor=monitor
                ),
                self._written,
            )

    def _written(self, written: WrittenReport) -> None:
        self.tell_written(written.path, written.summary(), written.details())
        if written.format == "html" and self.show_page.isChecked():
            QDesktopServices.openUrl(QUrl.fromLocalFile(str(written.path)))


def export_report(window: Host) -> None:
    if window.session and window.session.project.runs.names():
        WriteReportDialog(window, window.session.project).open()
    else:
        tell(window, "There are no runs yet. Run a reader in the Evaluate tab, or import answers.", problem=False)
