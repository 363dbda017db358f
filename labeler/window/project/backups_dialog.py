"""File > Backups…"""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import QFileDialog, QHeaderView, QTreeWidget, QTreeWidgetItem

from labeler.window.kit.forms import FormDialog
from labeler.window.kit.widgets import confirm, set_primary, tell
from labeler.window.project.opening import usual_location
from labeler.window.session.host import Host
from projects.safety.restoring import Restored, restore
from projects.store.database import backups
from projects.store.database.faults import Damaged
from schema.errors import Refusal

_COUNTS = {"Documents": "documents", "Fully checked": "checked_documents", "Labels": "labels", "Runs": "runs"}
_ABOUT = "A backup holds labels, history and runs. Restoring one first keeps what the project holds now as a backup."
_NONE = "There are no backups yet. One is made every few minutes while the project changes."


class BackupsDialog(FormDialog):
    def __init__(self, window: Host, folder: Path, trouble: str = "") -> None:
        listed = backups.listed(folder)
        super().__init__(window, f"Backups of {folder.name}", "Restore", _ABOUT if listed else _NONE)
        self._backups = listed
        self._window, self._folder, self._trouble = window, folder, trouble
        self._was_open = False
        self.resize(760, 440)
        self.list = QTreeWidget()
        self.list.setAccessibleName("Backups")
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels(["Made", "Why", *_COUNTS, "Size"])
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.rows.addRow(self.list)
        self._fill()
        if trouble:
            self.about.say(trouble, "bad")
        else:  # restoring is the rare step, and the drastic one
            set_primary(self._buttons.primary, False)
            self._buttons.cancel.setText("Close")
            self.add_button("Back up now", self._back_up)
        self.rejected.connect(self._open_again)
        self.list.setFocus()

    def _fill(self) -> None:
        readable = []
        for backup in self._backups:
            record = backup.record()
            counts = [f"{record[key]:,}" if key in record else "" for key in _COUNTS.values()]
            size = QLocale().formattedDataSize(backup.size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
            why = backups.REASONS[backup.reason] if record else "Can't be read"
            item = QTreeWidgetItem(self.list, [backup.when, why, *counts, size])
            if record:
                readable.append(item)
            for column in range(2, item.columnCount()):
                for each in (item, self.list.headerItem()):
                    each.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if readable:
            self.list.setCurrentItem(readable[0])

    def _back_up(self) -> None:
        window, folder = self._window, self._folder
        self.work(partial(backups.back_up, folder), lambda _: self._backed_up(window, folder))

    def _backed_up(self, window: Host, folder: Path) -> None:
        self._open_again()
        dialog = BackupsDialog(window, folder)
        dialog.message.say("Backed up.")
        dialog.open()

    def submit(self) -> None:
        if (row := self.list.currentIndex().row()) < 0:
            raise Refusal("Choose a backup.")
        backup, session = self._backups[row], self._window.session
        question = (
            f"Put {self._folder.name} back as it was at {backup.when}? Later edits, documents and runs leave the "
            f"project. {'The damaged database is kept' if self._trouble else 'They stay in a new backup'}."
        )
        is_open = session is not None and session.project.folder == self._folder
        if session and is_open:
            session.project.database.require_writable()
        if not confirm(self, question, "Restore"):
            return
        if is_open:
            self._was_open = True
            self._window.close_project()
        self.work(partial(restore, self._folder, backup), self._restored)

    def _restored(self, restored: Restored) -> None:
        if self._window.open_project(self._folder):
            self._window.say(f"Restored the backup of {restored.backup.when}.")

    def _open_again(self) -> None:
        """Opens the project again after a restore that failed or was stopped."""
        if self._was_open:
            self._window.open_project(self._folder)


def show_backups(window: Host) -> None:
    if window.session:
        BackupsDialog(window, window.session.project.folder).open()
    elif chosen := QFileDialog.getExistingDirectory(window, "Whose backups?", str(usual_location(window))):
        try:
            BackupsDialog(window, backups.folder_of(chosen)).open()
        except Refusal as refusal:
            tell(window, str(refusal))


def offer_backups(window: Host, damage: Damaged) -> None:
    trouble = f"The database of {damage.folder} is {damage.cause}."
    if backups.listed(damage.folder):
        BackupsDialog(window, damage.folder, f"{trouble} Choose a backup to restore.").open()
    else:
        tell(window, f"{trouble} It has no backups, and is unchanged. Put back a copy of your own, if you have one.")
