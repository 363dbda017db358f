"""Making and opening projects, and opening the schema editor."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QLineEdit

from labeler.window.kit.forms import FormDialog, PathBox
from labeler.window.kit.widgets import Text
from labeler.window.project.schema_choice import SchemaChoice
from labeler.window.session.host import Host
from projects.project import Project
from projects.system.paths import portable
from schema.errors import Refusal


def usual_location(window: Host) -> Path:
    """Beside the latest project, or else among the person's documents."""
    documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return next(filter(Path.is_dir, [*(folder.parent for folder in window.preferences.recent), documents]), Path.home())


def free_path(location: Path, stem: str, suffix: str = "") -> Path:
    paths = (location / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())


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
        paths = self._paths or ([self.documents.path] if self.documents.path else [])
        try:
            if missing := next((path for path in paths if not path.exists()), None):
                raise Refusal(f"There is no {missing}.")
            schema = self.schema.load()
            Project.create(folder, schema.but(name=name) if self.schema.is_own else schema).close()
        except OSError as error:
            raise Refusal(f"{error.filename or folder} can't be used: {error.strerror}.") from None
        self.accept()
        if self._window.open_project(folder):
            _furnish(self._window, paths)


def _furnish(window: Host, paths: list[Path]) -> None:
    """The fields first and then the documents, so that the dialogs of the two never lie over each other."""
    from labeler.window.project.adding import add_paths
    from labeler.window.schema_editor.dialog import open_editor

    session = window.session
    if session and not session.project.schema.names:
        editor = open_editor(session, window)
        editor.finished.connect(lambda: add_paths(window, paths) if window.session is session else None)
    else:
        add_paths(window, paths)


def new_project(window: Host) -> None:
    NewProjectDialog(window).open()


def open_project(window: Host) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Open a project's folder", str(usual_location(window))):
        window.open_project(Path(folder))


def edit_schema(window: Host) -> None:
    from labeler.window.schema_editor.dialog import open_editor

    if window.session:
        open_editor(window.session, window)
