"""Splitting a project into work packages, and merging them back, from the window."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox

from labeler.window.kit.forms import FormDialog, PathBox, ReportDialog, report
from labeler.window.kit.widgets import Text, tell
from labeler.window.project.exporting import ExportDialog
from labeler.window.project.leaving import Leaving
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects.project import Project
from projects.system.paths import free_path
from projects.teams.merging import merge
from projects.teams.packages.archive import SUFFIX
from projects.teams.packages.reading import is_package_path, packages_in
from projects.teams.packages.splitting import MAX_PACKAGES, parts, split
from projects.teams.packages.travelling import is_package, pack, unpack_beside
from projects.teams.report import MergeReport
from schema.errors import Refusal
from schema.wording import plural, some

_LAST_FOLDER = "packages folder"
_PACKAGES = f"Work packages (*{SUFFIX})"


class SplitDialog(FormDialog):
    def __init__(self, window: Host, project: Project) -> None:
        about = (
            "Each person gets a share of the documents to label on their own computer. Merge them when they come back."
        )
        super().__init__(window, "Split into work packages", "Split", about)
        self._window, self._project = window, project
        self.people = QLineEdit(placeholderText="Names with commas between them, or leave it empty")
        self.count = QSpinBox(minimum=1, maximum=MAX_PACKAGES, value=2)
        self.overlap = QSpinBox(minimum=0, maximum=100, value=10, suffix="% of the documents go to two people")
        self.seed = QSpinBox(minimum=0, maximum=999_999)
        self.everything = QCheckBox("Include them")
        self.blind = QCheckBox("Leave out the existing labels, and turn suggestions off")
        self.zipped = QCheckBox("Write each package as one zip file, which is safe to send or sync")
        self.zipped.setChecked(True)
        self.out = PathBox("Save as…", text=str(free_path(project.folder.parent, f"{project.name}-packages")))
        self.plan = Text(tone="muted", wrap=True)
        self.add("For", self.people)
        self.add("Packages", self.count)
        self.add("Overlap", self.overlap)
        self.add("Random seed", self.seed)
        self.add("Checked and skipped documents", self.everything)
        self.add("Blind", self.blind)
        self.add("Files", self.zipped)
        self.add("New folder", self.out)
        self.rows.addRow(self.plan)
        self._counts, self._skipped = project.documents.counts(), project.documents.skipped_count()
        for changed in (self.people.textChanged, self.count.valueChanged, self.overlap.valueChanged):
            changed.connect(self._show_plan)
        self.leaving = Leaving(self, project)
        self.everything.toggled.connect(self._show_plan)
        self.blind.toggled.connect(self._show_plan)
        self._show_plan()

    @property
    def _names(self) -> list[str]:
        return [name.strip() for name in self.people.text().split(",") if name.strip()]

    @property
    def _share(self) -> float:
        return self.overlap.value() / 100 if self.count.value() > 1 else 0

    def _show_plan(self) -> None:
        self.count.setEnabled(not self._names)
        self.count.setValue(len(self._names) or self.count.value())
        self.overlap.setEnabled(self.count.value() > 1)
        documents = self._counts.documents - (
            0 if self.everything.isChecked() else self._counts.checked + self._skipped
        )
        each = round(documents * (1 + self._share) / self.count.value())
        self.plan.say(f"{plural(documents, 'document')} to split: about {each:,} in each package.", "muted")
        self.leaving.list(parts(self.blind.isChecked()))

    def submit(self) -> None:
        work = partial(
            split,
            self._project,
            self.out.required("a new folder for the packages"),
            self._names or self.count.value(),
            overlap=self._share,
            seed=self.seed.value(),
            everything=self.everything.isChecked(),
            blind=self.blind.isChecked(),
            zipped=self.zipped.isChecked(),
        )
        window, title = self._window, self.windowTitle()
        window.preferences.set(_folder_key(self._project), str(self.out.path))
        self.work(
            lambda monitor: work(monitor=monitor), lambda done: report(window, title, done.summary(), done.details())
        )


class PackDialog(ExportDialog):
    def __init__(self, window: Host, project: Project) -> None:
        super().__init__(
            window,
            project,
            "Pack this work to send back",
            "Pack",
            "Makes one file, for whoever gave you this package to merge.",
        )
        self.add("Write to", self.out)
        self.suggest("done", SUFFIX)
        self.leaving.list(parts())

    def submit(self) -> None:
        out = self.out.required("where to write")
        force = os.path.lexists(out)
        if self.may_write(out):
            self.work(
                lambda monitor: pack(self._project, out, force=force, monitor=monitor),
                lambda done: report(self._window, self.windowTitle(), done.summary(), done.details()),
            )


class UnpackDialog(FormDialog):
    def __init__(self, window: Host) -> None:
        super().__init__(
            window, "Open a work package", "Open", "It is unpacked to a folder beside it, in which your work is saved."
        )
        self._window = window
        self.file = PathBox("File…", hint="The zip file that you were sent", files=_PACKAGES)
        self.add("Package", self.file)

    def submit(self) -> None:
        file = self.file.existing("the package's file")
        if file.is_dir():
            raise Refusal(f"{file.name} is a folder. Open it with File > Open project.")
        self.work(lambda monitor: unpack_beside(file, monitor), self._window.open_project)


class MergeDialog(FormDialog):
    def __init__(self, window: Host, session: Session, folder: str) -> None:
        about = "Brings in people's labels, and overwrites nobody's work. Where they disagree, Review asks you."
        super().__init__(window, "Merge work packages", "Merge", about)
        self._window, self._session = window, session
        self.folder = PathBox("File…", "Folder…", hint="One package, or a folder of them", files=_PACKAGES)
        self.found = Text(tone="muted", wrap=True)
        self.add("Packages", self.folder)
        self.rows.addRow("", self.found)
        self.add_button("Preview", lambda: self._start(dry_run=True))
        self.folder.changed.connect(self._show_found)
        self.folder.line.setText(folder)
        self._show_found()

    def _show_found(self) -> None:
        path = self.folder.path
        names = [each.name for each in packages_in(path) if is_package_path(each)] if path else []
        found = f"{plural(len(names), 'package')}: {some(names, 8)}." if names else "Choose a package that came back."
        self.found.say(found, "muted")

    def submit(self) -> None:
        self._start(dry_run=False)

    def _start(self, *, dry_run: bool) -> None:
        if (path := self.folder.path) is None:
            self.message.say("Choose a package, or a folder of them.", "bad")
            return
        window, session = self._window, self._session
        window.preferences.set(_folder_key(session.project), str(path))
        self.work(
            lambda monitor: merge(session.project.whole, [path], dry_run=dry_run, monitor=monitor),
            partial(_show_merged, window, session, path),
        )


def _show_merged(window: Host, session: Session, path: Path, merged: MergeReport) -> None:
    session.refresh()
    covered = {each.name for each in session.project.documents.many([*session.project.covered])}
    merged.conflicts = [each.hidden() if each.document in covered else each for each in merged.conflicts]
    title = "Preview of the merge" if merged.dry_run else "Result of the merge"
    dialog = ReportDialog(window, title, merged.summary(), merged.details())

    def go_on() -> None:
        dialog.accept()
        if window.session is not session:
            return
        if merged.dry_run:
            again = MergeDialog(window, session, str(path))
            again.open()
            again.submit()
        else:
            window.show_review("Disagreements")

    if merged.dry_run:
        dialog.add_button("Merge now", go_on)
    elif merged.conflicts:
        dialog.add_button("Settle in Review", go_on)
    session.said.emit(merged.summary())
    dialog.show()


def _folder_key(project: Project) -> str:
    return f"{_LAST_FOLDER} {project.database.project_id}"


def split_project(window: Host) -> None:
    if window.session:
        SplitDialog(window, window.session.project.whole).open()


def open_package(window: Host, file: Path | None = None) -> None:
    dialog = UnpackDialog(window)
    dialog.open()
    if file:
        dialog.file.line.setText(str(file))
        dialog.submit()


def pack_work(window: Host) -> None:
    if window.session and is_package(window.session.project):
        PackDialog(window, window.session.project.whole).open()
    else:
        tell(
            window,
            "This project isn't a work package. To share out work, use Project > Split into work packages.",
            problem=False,
        )


def merge_packages(window: Host) -> None:
    if session := window.session:
        MergeDialog(window, session, window.preferences.text(_folder_key(session.project))).open()
