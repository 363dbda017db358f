"""Adding documents, which leads to a new project if none is open."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFileDialog, QLabel, QLineEdit

from labeler.window.kit.forms import FormDialog, report
from labeler.window.kit.widgets import Text
from labeler.window.project.choices.folder_choice import FolderChoice, one_of_each_folder
from labeler.window.project.new_project import NewProjectDialog
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects import adding
from projects.adding import AddReport, GivenClass, NewFile
from projects.formats.gold.dropping import dropped_set
from projects.project import DATABASE_NAME, Project
from projects.sub_folders import FoldersAs, FoundFile
from projects.system.progress import Monitor
from projects.teams.packages.archive import holds_packages, is_archive
from schema.documents import DOCUMENT_SUFFIXES
from schema.errors import Refusal
from schema.nesting.titles import title_of
from schema.wording import some

_DOCUMENTS = f"Documents ({' '.join('*' + suffix for suffix in DOCUMENT_SUFFIXES)});;All files (*)"
_DATA_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".toml", ".txt", ".md")


def add_files(window: Host) -> None:
    add_paths(window, QFileDialog.getOpenFileNames(window, "Add documents", "", _DOCUMENTS)[0])


def add_folder(window: Host) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Add a folder of documents"):
        add_paths(window, [folder], opens=False)


def add_paths(window: Host, paths: Iterable[str | Path], *, opens: bool = True) -> None:
    """Takes what was dropped on the window: a project or a package opens, gold is imported, and the rest is added."""
    dropped = [Path(path) for path in paths]
    if not dropped or (opens and len(dropped) == 1 and _open(window, dropped[0])):
        return
    if drop := dropped_set(dropped):
        from labeler.window.project.importing import DroppedSetDialog

        DroppedSetDialog(window, drop).open()
    else:
        _add(window, dropped)


def _open(window: Host, path: Path) -> bool:
    """Opens a project or a work package, and returns whether the path is one."""
    if Project.exists(path):
        window.open_project(path)
    elif path.name == DATABASE_NAME:
        window.open_project(path.parent)
    elif is_archive(path) and holds_packages(path):
        from labeler.window.project.teams import open_package

        open_package(window, path)
    else:
        return False
    return True


def new_project(window: Host, paths: Iterable[Path] = ()) -> None:
    NewProjectDialog(window, list(paths), partial(_fill_project, window)).open()


def _fill_project(window: Host, paths: list[Path], folders_as: FoldersAs | None) -> None:
    """Asks for fields if there are none, and only then adds the documents, so that their dialogs never overlap."""
    from labeler.window.schema_editor.dialog import open_editor

    session = window.session
    assert session

    def add() -> None:
        if window.session is not session or not paths:
            return
        if session.schema.classes and folders_as != "classes":
            AddDialog(window, session, paths, {}, folders_as).open()
        else:
            _start_adding(window, session, paths, None, folders_as)

    if session.project.schema.names:
        add()
    else:
        open_editor(session, window).finished.connect(lambda: add())


def _add(window: Host, paths: list[Path]) -> None:
    if (session := window.session) is None:
        new_project(window, paths)
    elif any(map(os.path.isdir, paths)):
        session.start(
            "Looking through the folder",
            lambda monitor: one_of_each_folder(adding.find_files(paths, [], monitor)),
            partial(_ask_if_needed, window, session, paths),
        )
    else:
        _ask_if_needed(window, session, paths, {})


def _ask_if_needed(window: Host, session: Session, paths: list[Path], counts: dict[FoundFile, int]) -> None:
    if session.schema.classes or any(file.folders for file in counts):
        AddDialog(window, session, paths, counts).open()
    else:
        _start_adding(window, session, paths, None, None)


def _start_adding(
    window: Host, session: Session, paths: list[Path], given: GivenClass | None, folders_as: FoldersAs | None
) -> None:
    who = session.who() if folders_as == "classes" else None

    def add(monitor: Monitor) -> AddReport:
        project = session.project.whole
        outcome = adding.add_files(
            project, paths, given_class=given, folders_as=folders_as, who=who or adding.WHOEVER, monitor=monitor
        )
        outcome.pass_over(lambda path: path.suffix.lower() in _DATA_SUFFIXES and path not in paths)
        return outcome

    session.start(
        "Adding documents", add, lambda outcome: _unlock(window, session.project, outcome, outcome.locked_files)
    )


class AddDialog(FormDialog):
    """Asks what the sub-folders become, and for the class of the documents that they give none."""

    def __init__(
        self,
        window: Host,
        session: Session,
        paths: list[Path],
        counts: dict[FoundFile, int],
        folders_as: FoldersAs | None = None,
    ) -> None:
        """With `folders_as` and no counts, the person has chosen that already."""
        super().__init__(
            window, "Add documents", "Add", "Copies them into the project. The originals stay as they are."
        )
        self._window, self._session, self._paths = window, session, paths
        self._folders_as: FoldersAs | None = folders_as
        self._has_loose = not counts or not all(file.folders for file in counts)
        names = some([path.name for path in paths], 3)
        self.add("Documents", Text(f"{sum(counts.values()):,} in {names}" if counts else names, wrap=True))
        self.folders = FolderChoice(self, session.project)
        self.folders.show_folders(counts, session.schema)
        self.classes = QComboBox()
        self.classes.addItem("Mixed or not known: choose for each later")
        for name in session.schema.classes:
            self.classes.addItem(title_of(name), name)
        self.add("Class", self.classes)
        self.folders.buttons["classes"].toggled.connect(self._show_class)
        self._show_class()

    def _show_class(self) -> None:
        by_folder = self.folders.choice == "classes"
        self.rows.setRowVisible(self.classes, self.classes.count() > 1 and (self._has_loose or not by_folder))
        caption = self.rows.labelForField(self.classes)
        assert isinstance(caption, QLabel)
        caption.setText("Class of the rest" if by_folder else "Class")

    def submit(self) -> None:
        given, name = None, self.classes.currentData()
        folders_as = self._folders_as or self.folders.choice
        if name or folders_as == "classes":
            if not (who := self._session.who()):
                return
            given = GivenClass(name, who) if name else None
        self.accept()
        _start_adding(self._window, self._session, self._paths, given, folders_as)


def _unlock(window: Host, project: Project, outcome: AddReport, locked: list[NewFile], note: str = "") -> None:
    if locked:
        PasswordDialog(window, project, outcome, locked, note).open()
    else:
        report(window, "Add documents", outcome.summary(), outcome.details())


class PasswordDialog(FormDialog):
    """Asks for the first locked file's password, and tries it on all of them."""

    def __init__(self, window: Host, project: Project, outcome: AddReport, locked: list[NewFile], note: str) -> None:
        others = f" It will also be tried on the other locked files ({len(locked) - 1:,})." if len(locked) > 1 else ""
        super().__init__(window, "Locked PDF", "Unlock", f"{locked[0].path.name} needs a password.{others}")
        self._window, self._project, self._outcome, self._locked = window, project, outcome, locked
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.add("Password", self.password)
        self.explain("The password is kept in the project, so that its pages can be shown.")
        self.message.say(note, "bad")
        if len(locked) > 1:
            self.add_button("Skip this file", self._skip)
        self.rejected.connect(lambda: _unlock(window, project, outcome, []))

    def _skip(self) -> None:
        self.accept()
        _unlock(self._window, self._project, self._outcome, self._locked[1:])

    def submit(self) -> None:
        if not (password := self.password.text()):
            raise Refusal("Type the password.")
        files = [file._replace(passwords=[password]) for file in self._locked]
        self.work(partial(adding.add_new_files, self._project.whole, files), self._tried)

    def _tried(self, again: AddReport) -> None:
        outcome, tried = self._outcome, {file.path for file in self._locked}
        outcome.added += again.added
        outcome.duplicates += again.duplicates
        outcome.failed = [failure for failure in outcome.failed if failure[0] not in tried] + again.failed
        if self._window.session:
            self._window.session.refresh()
        note = "That password doesn't open it." if self._locked[0].path in again.locked else ""
        _unlock(self._window, self._project, outcome, again.locked_files, note)
