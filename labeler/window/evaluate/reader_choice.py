"""The choice of what to run: a reader with its defaults, or a stored setup."""

from PySide6.QtCore import Qt

from evaluation.readers.registry import READERS
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.widgets import tooltip
from labeler.window.session.session import Session
from labeler.window.setups.dialog import SetupsDialog
from labeler.window.setups.draft import SetupDraft
from labeler.window.setups.editor import reader_caption
from schema.runs import Setup

_USUAL = "ocr"  # it reads every type of document


class ReaderChoice(NameDropDown):
    def __init__(self, session: Session) -> None:
        super().__init__("Reader or setup to run", 8)
        self._session = session
        self._setups: dict[str, Setup] = {}
        self.setMaxVisibleItems(20)
        self._fill(_USUAL)

    @property
    def chosen(self) -> str:
        return self.currentData()

    def reload(self) -> None:
        setups = self._session.project.setups.all()
        if setups != self._setups:
            self._setups = setups
            self._fill(self.chosen)

    def _fill(self, chosen: str) -> None:
        self.clear()
        for reader in READERS.values():
            if reader.name not in self._setups:
                self._add(reader_caption(reader), reader.name, reader.missing() or reader.description)
        if self._setups:
            self.insertSeparator(self.count())
        for name, setup in self._setups.items():
            self._add(name, name, f"A setup of the reader {setup.reader}")
        self.setCurrentIndex(self.findData(chosen if self.findData(chosen) >= 0 else _USUAL))

    def _add(self, caption: str, name: str, tip: str) -> None:
        self.addItem(caption, name)
        self.setItemData(self.count() - 1, tooltip(tip), Qt.ItemDataRole.ToolTipRole)

    def is_ready(self) -> bool:
        """Returns whether it can be run. If not, says how to install the reader, or opens a new setup for it."""
        self.reload()
        setup = self._setups.get(self.chosen) or Setup(reader=self.chosen)
        missing = READERS[setup.reader].missing() if setup.reader in READERS else None
        if missing:
            self._session.refused.emit(missing)
            return False
        if self.chosen not in self._setups and SetupDraft(self.chosen, setup).problems():
            self.edit_setups(new=True)
            return False
        return True

    def edit_setups(self, *, new: bool = False) -> None:
        dialog = SetupsDialog(self.window(), self._session, self.chosen, new=new)
        dialog.accepted.connect(lambda: self._take(dialog))
        dialog.open()

    def _take(self, dialog: SetupsDialog) -> None:
        self._setups = self._session.project.setups.all()
        self._fill(dialog.draft.name.strip() if dialog.draft else self.chosen)
