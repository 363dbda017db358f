"""The window: it opens and closes projects, and holds the menus and the status bar."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QDialog, QFileDialog

from labeler.window.documents.pace_line import PACE_ACTIONS
from labeler.window.help.actions import HELP_ACTIONS
from labeler.window.kit.actions import Action, bind
from labeler.window.kit.dialog import Question
from labeler.window.kit.widgets import Text, tell
from labeler.window.labelling.document_actions import GESTURES
from labeler.window.labelling.document_view import DocumentView
from labeler.window.look.theme import apply_theme
from labeler.window.project.actions import PROJECT_ACTIONS, has_project
from labeler.window.project.backups import keep_backups, not_opened
from labeler.window.project.opening import usual_location
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from labeler.window.shell.memory import Memory
from labeler.window.shell.menus import Menus
from labeler.window.shell.recent import note_project, recent_projects
from labeler.window.shell.status_bar import StatusBar
from labeler.window.shell.welcome import Welcome
from labeler.window.shell.workspace import TABS, Workspace
from projects.project import Project
from projects.system.paths import home
from resources import manual_folder
from schema.errors import Refusal

if TYPE_CHECKING:
    from labeler.window.evaluate.panel import EvaluatePanel
    from labeler.window.help.viewer import ManualViewer

_USUAL_SIZE = QSize(1500, 950)


def _can_undo(window: "MainWindow") -> bool:
    return window.session is not None and window.session.undoer.can_undo


def _can_redo(window: "MainWindow") -> bool:
    return window.session is not None and window.session.undoer.can_redo


def _tab_action(number: int, title: str) -> Action:
    return Action(
        f"tab_{title}", f"{title} tab", "View", lambda w: w.show_tab(title), (f"Ctrl+{number}",), 0, has_project
    )


def _theme_action(theme: str, title: str) -> Action:
    return Action(f"theme_{theme or 'system'}", title, "View/Theme", lambda w: w.choose_theme(theme), (), 9)


WINDOW_ACTIONS = (
    Action("close_project", "Close the project", "File", lambda w: w.close_project(), ("Ctrl+W",), 9, has_project),
    Action("quit", "Quit", "File", lambda w: w.close(), ("Ctrl+Q",), 9),
    Action("undo", "Undo", "Edit", lambda w: w.session.undo(), ("Ctrl+Z",), 0, _can_undo),
    Action("redo", "Redo", "Edit", lambda w: w.session.redo(), ("Ctrl+Shift+Z", "Ctrl+Y"), 0, _can_redo),
    Action("name", "Your name…", "Edit", lambda w: w.ask_name(), (), 9),
    *(_tab_action(number, title) for number, title in enumerate(TABS, 1)),
    _theme_action("", "As the system"),
    _theme_action("light", "Light"),
    _theme_action("dark", "Dark"),
    Action("keys", "Keys", "Help", lambda w: w.show_keys(), ("?", "F1"), 1, icon="keyboard"),
    Action("demo", "Open the demo", "Help", lambda w: w.open_demo(), group=1),
    Action("open_log", "Open the log", "Help", lambda w: w.open_log(), group=9),
)


class MainWindow(Host):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self._memory: Memory | None = None
        self.manual: ManualViewer | None = None
        self.status = StatusBar()
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self._apply_theme()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        bind((*PROJECT_ACTIONS, *WINDOW_ACTIONS, *PACE_ACTIONS, *HELP_ACTIONS), self)
        for action in self.actions():
            action.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        self.menus = Menus(self.menuBar(), self)
        self.fills_screen = False
        """Whether it should open maximised: at its first start, on a small screen."""
        if not self.restoreGeometry(self.preferences.state("geometry")):
            room = self.screen().availableSize()
            self.resize(room.boundedTo(_USUAL_SIZE))
            self.fills_screen = self.size() != _USUAL_SIZE
        self._show_welcome()

    @property
    def evaluate(self) -> "EvaluatePanel":
        assert self.workspace
        return self.workspace.tab("Evaluate")

    @property
    def current_document_id(self) -> int | None:
        document = self.workspace.label.view.label_editor.document if self.workspace else None
        return document.id if document else None

    @property
    def shown_run(self) -> str:
        return str(self.evaluate.place()["run"]) if self.workspace and "Evaluate" in self.workspace.tabs else ""

    @property
    def compared_runs(self) -> list[str]:
        return self.evaluate.compared_runs if self.workspace and "Evaluate" in self.workspace.tabs else []

    def show_run(self, name: str) -> None:
        if self.workspace:
            self.workspace.show_tab("Evaluate")
            self.evaluate.go_to({**self.evaluate.place(), "run": name})

    def say(self, text: str) -> None:
        self.status.say(text)

    def show_review(self, view: str) -> None:
        if self.workspace:
            self.workspace.show_tab("Review")
            self.workspace.tab("Review").show_view(view)

    def show_tab(self, title: str) -> None:
        if self.workspace:
            self.workspace.show_tab(title)

    def open_project(self, folder: str | Path) -> bool:
        try:
            project = Project.open(folder)
            self._end_session()
            self._begin_session(project)
        except Refusal as refusal:
            if self.session and self._memory is None:  # damage came to light as the first document was read
                self.close_project()
            not_opened(self, refusal)
            return False
        self.preferences.remember_project(project.folder)
        self._note_progress()
        self._offer_recent()
        self._show_hints()
        return True

    def _begin_session(self, project: Project) -> None:
        self.session = session = Session(project, lambda: self.preferences.name or self.ask_name(), self)
        session.cover_changed.connect(self._close_reports)  # before the tabs, which own some, are taken out
        self.workspace = workspace = Workspace(session, self)
        session.said.connect(self.status.say)
        session.refused.connect(lambda text: tell(self, text))
        session.job_started.connect(self.status.follow)
        workspace.hints_changed.connect(self._show_hints)
        workspace.tab_changed.connect(self.menus.show_those_in_use)
        workspace.label.currentChanged.connect(self.menus.show_those_in_use)
        workspace.top_bar.show_person(self.preferences.name)
        self.setCentralWidget(workspace)
        name = f"{project.name} (read-only)" if project.read_only else project.name
        self.setWindowTitle(f"{name} – Truthdesk")
        memory = Memory(self.preferences, project, workspace)
        memory.recall()
        self._memory = memory
        keep_backups(self)

    def _close_reports(self, covers_more: bool) -> None:
        """Closes the reports that were left open, since they may show what has just been covered."""
        if not covers_more:
            return
        for dialog in self.findChildren(QDialog):
            if dialog.isVisible() and not dialog.isModal():
                dialog.close()

    def open_demo(self, folder: Path | None = None) -> None:
        from labeler.demo.making import finish_demo, make_demo

        folder = folder or home() / "demo"
        try:
            make_demo(folder).close()
        except Refusal as refusal:
            tell(self, str(refusal))
            return
        if self.open_project(folder) and self.session:
            self.session.start("Making the demo", partial(finish_demo, self.session.project.whole))

    def close_project(self) -> None:
        self._end_session()
        self._show_welcome()

    def _end_session(self) -> None:
        """Closes the project. Jobs stop without a question: what they finished is stored, and the rest can resume."""
        session, workspace, memory = self.session, self.workspace, self._memory
        if workspace and memory:
            workspace.label.view.typing.leave()
            workspace.label.header.save_tags()
            memory.keep()
            self._note_progress()
        self.session = self.workspace = self._memory = None
        self.status.say("")
        if workspace:
            workspace.hide()
            for timer in workspace.findChildren(QTimer):
                timer.stop()
        if session:
            session.close()
            session.deleteLater()

    def _show_welcome(self) -> None:
        self.setWindowTitle("Truthdesk")
        recent = recent_projects(self.preferences)
        self.setCentralWidget(Welcome(self.trigger, self._choose_folder, recent, self.open_project, self._forget))
        self._offer_recent()
        self._show_hints()

    def _note_progress(self) -> None:
        if self.workspace and self.session:
            note_project(self.preferences, self.session.project.folder, *self.workspace.top_bar.counts)

    def _forget(self, folder: Path) -> None:
        self.preferences.forget_project(folder)
        self._show_welcome()

    def _choose_folder(self) -> None:
        """Does with a chosen folder what dropping it would."""
        from labeler.window.project.adding import add_paths

        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder", str(usual_location(self))):
            add_paths(self, [folder])

    def _offer_recent(self) -> None:
        for action in self.actions():
            if action.objectName() == "recent":
                self.removeAction(action)
                action.setData(None)
                action.deleteLater()
        bind((_recent_action(each.folder) for each in recent_projects(self.preferences)), self)
        self.menus.show_those_in_use()

    def _show_hints(self) -> None:
        self.status.show_hints(self.workspace.key_hints if self.workspace else "")

    def ask_name(self) -> str | None:
        about = "Your name goes with your edits and checks."
        if not (name := Question(self, "Who is labelling?", about, "OK", self.preferences.name).answer()):
            return None
        self.preferences.name = name
        if self.workspace:
            self.workspace.top_bar.show_person(self.preferences.name)
        if self.session:
            self.session.change_person()
        return self.preferences.name

    def choose_theme(self, theme: str) -> None:
        self.preferences.set("theme", theme)
        self._apply_theme()

    def _apply_theme(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme = self.preferences.text("theme")
        apply_theme(theme == "dark" if theme else system_is_dark)
        for text in self.findChildren(Text):
            text.recolour()

    def show_keys(self) -> None:
        from labeler.window.shell.keys_dialog import KeysDialog

        has_page = any(view.isVisible() for view in self.findChildren(DocumentView))
        KeysDialog(self, GESTURES if has_page else ()).open()

    def show_manual(self, page: str) -> None:
        from labeler.window.help.viewer import ManualViewer

        self.manual = self.manual or ManualViewer(manual_folder())
        self.manual.setWindowState(self.manual.windowState() & ~Qt.WindowState.WindowMinimized)
        self.manual.show()
        self.manual.raise_()
        self.manual.activateWindow()
        self.manual.open_page(page)

    def open_log(self) -> None:
        from labeler.window.shell.failures import open_log

        open_log(self)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()
            self._light_drop_area(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._light_drop_area(False)

    def _light_drop_area(self, is_lit: bool) -> None:
        if isinstance(welcome := self.centralWidget(), Welcome):
            welcome.drop_area.light(is_lit)

    def dropEvent(self, event: QDropEvent) -> None:
        from labeler.window.project.adding import add_paths

        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        self._light_drop_area(False)
        # After the drop has ended, or a dialog would freeze the program that the files came from.
        QTimer.singleShot(0, self, lambda: add_paths(self, paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        self._end_session()
        if self.manual:
            self.manual.close()
        self.preferences.set("geometry", self.saveGeometry())


def _recent_action(folder: Path) -> Action:
    return Action("recent", str(folder).replace("&", "&&"), "File/Recent projects", lambda w: w.open_project(folder))
