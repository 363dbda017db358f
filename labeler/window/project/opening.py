"""Where projects are usually kept, and opening one or its schema editor."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from labeler.window.session.host import Host


def usual_location(window: Host) -> Path:
    """Returns where a new project goes: beside the latest one, or else among the person's documents."""
    documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return next(filter(Path.is_dir, [*(folder.parent for folder in window.preferences.recent), documents]), Path.home())


def open_project(window: Host) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Open a project's folder", str(usual_location(window))):
        window.open_project(Path(folder))


def show_in_folder(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(path if path.is_dir() else path.parent)))


def edit_schema(window: Host) -> None:
    from labeler.window.schema_editor.dialog import open_editor

    if window.session:
        open_editor(window.session, window)
