"""Remembers the tabs' layout, and where the person left off in each project."""

import json
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QSplitter, QWidget

from labeler.window.kit.preferences import Preferences
from labeler.window.shell.workspace import TABS, Workspace
from projects.project import Project

KEEP_MS = 10_000  # so that a crash forgets little
_VIEW_SWITCHES = ("fit_width", "shows_words")


class Memory(QObject):
    """Keeps and restores the tabs' state. A tab names its splitters, and offers `place()` and `go_to(place)`."""

    def __init__(self, preferences: Preferences, project: Project, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._preferences, self._workspace = preferences, workspace
        project_id = project.database.project_id
        self._document_key = f"left_off/{project_id}"
        self._places_key = f"places/{project_id}"
        self._places: dict[str, Any] = json.loads(preferences.text(self._places_key) or "{}")
        self._timer = QTimer(self, interval=KEEP_MS)
        self._timer.timeout.connect(self.keep)
        workspace.tab_made.connect(self._recall_tab)
        workspace.starting_over.connect(self.keep)

    def recall(self) -> None:
        label = self._workspace.label
        self._recall_layout(label)
        for name in _VIEW_SWITCHES:
            setattr(label.view.canvas, name, bool(self._preferences.text(name)))
        self._workspace.show()
        label.start(int(self._preferences.text(self._document_key) or 0), self._places.get("Label", {}))
        label.setFocus()
        if self._places.get("tab") in TABS:
            self._workspace.show_tab(self._places["tab"])
        self._timer.start()

    def _recall_tab(self, title: str) -> None:
        tab = self._workspace.tab(title)
        self._recall_layout(tab)
        if title in self._places:
            tab.go_to(self._places[title])

    def _recall_layout(self, tab: QWidget) -> None:
        for splitter in _named_splitters(tab):
            splitter.restoreState(self._preferences.state(splitter.objectName()))
            splitter.setHandleWidth(-1)  # the style's own, in place of one that an older state holds

    def keep(self) -> None:
        workspace, view = self._workspace, self._workspace.label.view
        self._places |= {title: tab.place() for title, tab in workspace.tabs.items() if hasattr(tab, "place")}
        self._places["tab"] = workspace.current_tab
        self._preferences.update(
            {
                self._document_key: str(view.label_editor.document.id) if view.label_editor.document else "",
                self._places_key: json.dumps(self._places),
                **{splitter.objectName(): splitter.saveState() for splitter in _named_splitters(workspace)},
                **{name: "yes" if getattr(view.canvas, name) else "" for name in _VIEW_SWITCHES},
            }
        )


def _named_splitters(widget: QWidget) -> list[QSplitter]:
    return [splitter for splitter in widget.findChildren(QSplitter) if splitter.objectName()]
