"""Saving replies for the people who have work packages, and reading them in one."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from labeler.window.kit.widgets import confirm
from labeler.window.session.session import Session
from projects.privacy.contents import leaving
from projects.teams.replies import PARTS, read_replies, write_replies
from schema.wording import plural

_FILES = "Replies (*.json)"
_PURPOSE = (
    "Send this file to the people who are still at work in their packages. "
    "They load it under Review > Questions, and get the replies to their own notes."
)


def save_replies(session: Session, parent: QWidget) -> None:
    if not confirm(parent, f"{_PURPOSE}\n\n{leaving(session.project, PARTS)}", "Save…"):
        return
    start = session.project.folder.with_name(f"{session.project.name}-replies.json")
    if path := QFileDialog.getSaveFileName(parent, "Save the replies", str(start), _FILES)[0]:
        session.start(
            "Saving the replies",
            lambda _: write_replies(session.project, Path(path)),
            lambda count: session.said.emit(
                f"Saved the guidelines, and replies to {plural(count, 'note')}, in {path}."
            ),
        )


def load_replies(session: Session, parent: QWidget) -> None:
    if path := QFileDialog.getOpenFileName(parent, "Load the reviewer's replies", "", _FILES)[0]:
        session.start(
            "Loading the replies",
            lambda _: read_replies(session.project, Path(path)),
            lambda count: session.said.emit(f"Loaded the guidelines, and news on {plural(count, 'note')} of yours."),
        )
