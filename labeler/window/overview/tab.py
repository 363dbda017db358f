"""The Project tab."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QPushButton, QWidget

from labeler.window.kit.actions import add_entry, bound_action
from labeler.window.kit.jobs import JobsInTurn
from labeler.window.kit.layouts import Scrolling, row
from labeler.window.kit.widgets import Line, Text, button, menu_button, set_primary
from labeler.window.look.sizes import APART, WIDE
from labeler.window.notes.guidelines_dialog import GuidelinesDialog
from labeler.window.notes.replies_file import load_replies, save_replies
from labeler.window.overview import summaries
from labeler.window.overview.card import Card
from labeler.window.overview.state import ProjectState, read_state
from labeler.window.overview.summaries import Fact
from labeler.window.project import frozen
from labeler.window.project.opening import show_in_folder
from labeler.window.session.host import Host
from labeler.window.session.lately import last_examination, last_transfer
from labeler.window.session.session import Session

_ACROSS = 3
_AGAIN_MS = 30_000
"""Routine backups send no signal, and "a minute ago" grows old."""


class ProjectTab(Scrolling):
    key_hints = "Ctrl+I: add documents     Ctrl+E: edit the schema     Ctrl+Shift+E: export labels     ?: keys"

    def __init__(self, session: Session, window: Host) -> None:
        super().__init__()
        self._session, self._host = session, window
        self.state: ProjectState | None = None
        self._add = self._button("Add documents…", "add_files")
        self._export = self._button("Export labels…", "export_set")
        self._split = self._button("Split…", "split_project")
        self._merge = self._button("Merge…", "merge_packages")
        self._pack = self._button("Pack to send back…", "pack_work")
        self._settle = button("Settle", self._review, "Go to what waits in the Review tab")
        self._pack.hide()
        self._settle.hide()
        self.cards = {card.accessibleName(): card for card in self._cards()}
        self.setWidget(self._laid_out())
        self._reading = JobsInTurn(self)
        self._again = QTimer(self, interval=_AGAIN_MS)
        for signal in (self._again.timeout, session.documents_changed, session.labels_changed, session.said):
            signal.connect(self.refresh)
        session.closing.connect(self._reading.close)

    def _cards(self) -> list[Card]:
        make, more = self._button, self._more
        return [
            Card(
                "Documents and fields",
                "files",
                self._add,
                make("Edit schema…", "edit_schema"),
                button("Guidelines…", lambda: GuidelinesDialog(self._session, self).open()),
            ),
            Card(
                "Import",
                "download",
                make("Import labels…", "import_set"),
                make("Import a run's answers…", "import_run"),
            ),
            Card(
                "Export",
                "upload",
                self._export,
                make("Report…", "export_report"),
                more("exports", "export_answers", "export_outcomes", "export_words"),
            ),
            Card(
                "Test sets",
                "snowflake",
                make("Freeze a test set…", "freeze_set"),
                more("test sets", "verify_set", "diff_sets", "score_against_set", "score_files"),
            ),
            Card(
                "Team",
                "users",
                self._pack,
                self._split,
                self._merge,
                self._settle,
                _menu_button("More", "More for the team", self._offer_replies),
            ),
            Card(
                "Backups and health",
                "database-backup",
                make("Backups…", "show_backups"),
                make("Check the project…", "check_project"),
            ),
        ]

    def _laid_out(self) -> QWidget:
        project = self._session.project
        folder = Line(str(project.folder), "muted")
        showing = button("Show the folder", partial(show_in_folder, project.folder), icon="folder-open")
        holder = QWidget()
        grid = QGridLayout(holder)
        grid.setContentsMargins(APART, WIDE, APART, WIDE)
        grid.setSpacing(WIDE)
        heading = row(Text("Project", size="large", bold=True), folder, showing, stretch=folder, spacing=WIDE)
        grid.addWidget(heading, 0, 0, 1, _ACROSS)
        for index, card in enumerate(self.cards.values()):
            grid.addWidget(card, 1 + index // _ACROSS, index % _ACROSS)
            grid.setColumnStretch(index % _ACROSS, 1)
        grid.setRowStretch(grid.rowCount(), 1)
        return holder

    def _button(self, caption: str, action_id: str) -> QPushButton:
        return button(caption, partial(self._host.trigger, action_id))

    def _more(self, what: str, *action_ids: str) -> QPushButton:
        def fill(menu: QMenu) -> None:
            for action_id in action_ids:
                add_entry(menu, bound_action(self._host, action_id))

        return _menu_button("More", f"More for {what}", fill)

    def _version_button(self, fact: Fact) -> QWidget | None:
        if fact.frozen is None or (folder := fact.frozen.folder) is None:
            return None
        name = fact.frozen.version.name

        def fill(menu: QMenu) -> None:
            menu.addAction("Score against it…", partial(frozen.score_against_set, self._host, name))
            menu.addAction("Verify it…", partial(frozen.verify_set, self._host, name))
            menu.addAction("Compare it with another…", partial(frozen.diff_sets, self._host, name))
            menu.addAction("Open its page", partial(frozen.open_page, folder))

        return _menu_button("Use", f"Use {name}", fill)

    def _offer_replies(self, menu: QMenu) -> None:
        if self.state and self.state.package_of:
            menu.addAction("Load replies…", partial(load_replies, self._session, self))
        else:
            menu.addAction("Save replies for the team…", partial(save_replies, self._session, self))
        add_entry(menu, bound_action(self._host, "open_package"))

    def _review(self) -> None:
        self._host.show_review("Disagreements" if self.state and self.state.disagreements else "Questions")

    def refresh(self) -> None:
        project = self._session.project
        if self.isVisible() and not project.database.is_replaced:
            imported, exported = last_transfer(project, "import"), last_transfer(project, "export")
            self._reading.run(lambda _: read_state(project, imported, exported), self._show, at_once=False)

    def _show(self, state: ProjectState) -> None:
        self.state = state
        self.cards["Documents and fields"].show_summary(summaries.documents(state))
        self.cards["Import"].show_summary(summaries.imports(state))
        self.cards["Export"].show_summary(summaries.exports(state))
        self.cards["Test sets"].show_summary(summaries.test_sets(state), self._version_button)
        self.cards["Team"].show_summary(summaries.team(state))
        self.cards["Backups and health"].show_summary(summaries.safety(state, last_examination(self._session.project)))
        set_primary(self._add, not state.documents)
        set_primary(self._export, bool(state.checked and not state.package_of))
        set_primary(self._pack, bool(state.documents and state.package_of))
        self._pack.setVisible(bool(state.package_of))
        self._split.setVisible(not state.package_of)
        self._merge.setVisible(not state.package_of)
        self._settle.setVisible(bool(state.disagreements or state.questions))

    def start_over(self) -> None:
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._again.start()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._again.stop()


def _menu_button(caption: str, name: str, fill: Callable[[QMenu], None]) -> QPushButton:
    """Returns a button whose menu is filled as it opens, so that it offers what can be done at that moment."""
    menu = QMenu()
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(partial(fill, menu))
    result = menu_button(caption, menu)
    result.setAccessibleName(name)
    menu.setParent(result, menu.windowFlags())
    return result
