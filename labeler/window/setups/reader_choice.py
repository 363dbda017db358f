"""The choice of what to run: a reader with its defaults, or a stored setup."""

from PySide6.QtCore import Qt

from evaluation.readers.registry import READERS
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.widgets import tooltip
from labeler.window.session.session import Session
from labeler.window.setups.dialog import SetupsDialog
from labeler.window.setups.draft import SetupDraft
from labeler.window.setups.editor import reader_caption
from projects.project import Project
from schema.runs import Setup

USUAL_READER = "ocr"  # it reads every type of document


def not_installed(project: Project, name: str) -> str | None:
    """Returns how to install the reader of this name or setup, if it is missing."""
    setup = project.setups.all().get(name)
    reader = READERS.get(setup.reader if setup else name)
    return reader.missing() if reader else None


def needs_setup(project: Project, name: str) -> bool:
    """Returns whether the name is of no setup, nor of a reader that works with its defaults."""
    if name in project.setups.all():
        return False
    return name not in READERS or bool(SetupDraft(name, Setup(reader=name)).problems())


class ReaderChoice(NameDropDown):
    def __init__(self, session: Session, chosen: str) -> None:
        super().__init__("Reader or setup to run", 8)
        self._session = session
        self.setMaxVisibleItems(20)
        self._fill(chosen)

    @property
    def chosen(self) -> str:
        return self.currentData() or USUAL_READER

    @property
    def description(self) -> str:
        project = self._session.project
        if setup := project.setups.all().get(self.chosen):
            return f"Your setup of the reader {setup.reader}."
        more = " It needs a setup, which opens when you press Run." if needs_setup(project, self.chosen) else ""
        return READERS[self.chosen].description + more

    def _fill(self, chosen: str) -> None:
        setups = self._session.project.setups.all()
        self.clear()
        for reader in READERS.values():
            if reader.name not in setups:
                self._add(reader_caption(reader), reader.name, reader.missing() or reader.description)
        if setups:
            self.insertSeparator(self.count())
        for name, setup in setups.items():
            self._add(name, name, f"A setup of the reader {setup.reader}")
        self.setCurrentIndex(self.findData(chosen if self.findData(chosen) >= 0 else USUAL_READER))

    def _add(self, caption: str, name: str, tip: str) -> None:
        self.addItem(caption, name)
        self.setItemData(self.count() - 1, tooltip(tip), Qt.ItemDataRole.ToolTipRole)

    def edit_setups(self, *, new: bool = False) -> None:
        dialog = SetupsDialog(self.window(), self._session, self.chosen, new=new)
        dialog.accepted.connect(lambda: self._fill(dialog.draft.name.strip() if dialog.draft else self.chosen))
        dialog.open()
