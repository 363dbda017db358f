"""Making a project and adding documents, each of which can lead to the other."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit

from labeler.window.kit.forms import FormDialog, PathBox, report
from labeler.window.kit.widgets import Text
from labeler.window.project.opening import usual_location
from labeler.window.project.schema_choice import SchemaChoice
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects import adding
from projects.adding import AddReport, GivenClass
from projects.formats.gold.dropping import dropped_set
from projects.project import DATABASE_NAME, Project
from projects.system.paths import free_path, portable
from projects.teams.packages.archive import holds_packages, is_archive
from schema.documents import DOCUMENT_SUFFIXES
from schema.errors import Refusal
from schema.wording import some

_DOCUMENTS = f"Documents ({' '.join('*' + suffix for suffix in DOCUMENT_SUFFIXES)});;All files (*)"


def add_files(window: Host) -> None:
    add_paths(window, QFileDialog.getOpenFileNames(window, "Add documents", "", _DOCUMENTS)[0])


def add_folder(window: Host) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Add a folder of documents"):
        _add(window, [Path(folder)])


def add_paths(window: Host, paths: Iterable[str | Path]) -> None:
    """Takes what was dropped on the window: a project or a package opens, gold is imported, and the rest is added."""
    dropped = [Path(path) for path in paths]
    if not dropped or (len(dropped) == 1 and _open(window, dropped[0])):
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


def _add(window: Host, paths: list[Path]) -> None:
    if (session := window.session) is None:
        NewProjectDialog(window, paths).open()
    elif session.schema.classes:
        AddDialog(window, session, paths).open()
    else:
        _start_adding(window, session, paths, None)


def _start_adding(window: Host, session: Session, paths: list[Path], given: GivenClass | None) -> None:
    session.start(
        "Adding documents",
        lambda monitor: adding.add_files(session.project.whole, paths, given_class=given, monitor=monitor),
        lambda outcome: _unlock(window, session.project, outcome, list(outcome.locked)),
    )


class AddDialog(FormDialog):
    """Asks for the class of the documents that are about to be added."""

    def __init__(self, window: Host, session: Session, paths: list[Path]) -> None:
        super().__init__(window, "Add documents", "Add")
        self._window, self._session, self._paths = window, session, paths
        self.add("Documents", Text(some([path.name for path in paths], 3), wrap=True))
        self.classes = QComboBox()
        self.classes.addItems(["Mixed or not known: choose for each later", *session.schema.classes])
        self.add("Class", self.classes)

    def submit(self) -> None:
        given = None
        if self.classes.currentIndex():
            if not (who := self._session.who()):
                return
            given = GivenClass(self.classes.currentText(), who)
        self.accept()
        _start_adding(self._window, self._session, self._paths, given)


def _unlock(window: Host, project: Project, outcome: AddReport, locked: list[Path], note: str = "") -> None:
    if locked:
        PasswordDialog(window, project, outcome, locked, note).open()
    else:
        report(window, "Add documents", outcome.summary(), outcome.details())


class PasswordDialog(FormDialog):
    """Asks for the first locked file's password, and tries it on all of them."""

    def __init__(self, window: Host, project: Project, outcome: AddReport, locked: list[Path], note: str) -> None:
        super().__init__(window, "Locked PDF", "Unlock")
        self._window, self._project, self._outcome, self._locked = window, project, outcome, locked
        others = f" It will also be tried on the other locked files ({len(locked) - 1:,})." if len(locked) > 1 else ""
        self.rows.addRow(Text(f"{locked[0].name} needs a password.{others}", wrap=True))
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.add("Password", self.password)
        self.rows.addRow(Text("The password is kept in the project, so that its pages can be shown.", "muted"))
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
        add = partial(adding.add_files, self._project, self._locked, given_class=self._outcome.given_class)
        self.work(lambda monitor: add(passwords=[password], monitor=monitor), self._tried)

    def _tried(self, again: AddReport) -> None:
        outcome, tried = self._outcome, set(self._locked)
        outcome.added += again.added
        outcome.duplicates += again.duplicates
        outcome.failed = [failure for failure in outcome.failed if failure[0] not in tried] + again.failed
        if self._window.session:
            self._window.session.refresh()
        note = "That password doesn't open it." if self._locked[0] in again.locked else ""
        _unlock(self._window, self._project, outcome, again.locked, note)


class NewProjectDialog(FormDialog):
    def __init__(self, window: Host, paths: Sequence[Path] = ()) -> None:
        super().__init__(window, "New project", "Create")
        self._window, self._paths = window, list(paths)
        location = usual_location(window)
        stem = portable(f"{paths[0].name}-labels") if len(paths) == 1 and paths[0].is_dir() else "labels"
        self.name = QLineEdit(free_path(location, stem).name)
        self.name.selectAll()
        self.location = PathBox("Folder…", text=str(location))
        self.add("Name", self.name)
        self.add("Location", self.location)
        self.schema = SchemaChoice(self, offers_own=True)
        if paths:
            more = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
            self.add("Documents", Text(f"{paths[0].name}{more} will be copied into the new project.", wrap=True))
        else:
            self.documents = PathBox("Folder…", hint="Optional: a folder of PDFs and pictures to copy in")
            self.add("Documents", self.documents)

    def submit(self) -> None:
        name = self.name.text().strip()
        if not name:
            raise Refusal("Give the project a name.")
        if portable(name) != name:
            raise Refusal(f"Not every system can give a folder that name. Try {portable(name)}.")
        folder = self.location.required("a location") / name
        paths = self._chosen_paths()
        try:
            self._create(folder, paths)
        except OSError as error:
            raise Refusal(f"{error.filename or folder} can't be used: {error.strerror}.") from None
        self.accept()
        if self._window.open_project(folder):
            _fill_project(self._window, paths)

    def _chosen_paths(self) -> list[Path]:
        if self._paths:
            return self._paths
        return [self.documents.path] if self.documents.path else []

    def _create(self, folder: Path, paths: list[Path]) -> None:
        for path in paths:
            if not path.exists():
                raise Refusal(f"There is no {path}.")
        schema = self.schema.load()
        if self.schema.is_own:
            schema = schema.but(name=folder.name)
        Project.create(folder, schema).close()


def _fill_project(window: Host, paths: list[Path]) -> None:
    """Asks for fields if there are none, and only then adds the documents, so that their dialogs never overlap."""
    from labeler.window.schema_editor.dialog import open_editor

    session = window.session
    if session and not session.project.schema.names:
        editor = open_editor(session, window)
        editor.finished.connect(lambda: _add(window, paths) if window.session is session and paths else None)
    elif paths:
        _add(window, paths)


def new_project(window: Host) -> None:
    NewProjectDialog(window).open()
