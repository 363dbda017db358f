"""The list of the keys that work in the view that is shown."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from labeler.window.kit.actions import in_own_keys, key_name
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.layouts import Panel, Scrolling, column, row
from labeler.window.kit.widgets import Text
from labeler.window.look.icons import icon
from labeler.window.look.sizes import GAP, TIGHT, WIDE
from labeler.window.shell.keycaps import Keycaps, caps_of
from labeler.window.shell.menus import declared_actions

Keys = list[tuple[str, str]]
"""What each does, and its key."""


class KeysDialog(Dialog):
    def __init__(self, window: QWidget, gestures: Sequence[tuple[str, str]]) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1120, 660)
        self._sections = _sections(window, gestures)
        self.listed: dict[str, str] = {}
        """The keys that are shown, by what they do."""
        self.search = QLineEdit(placeholderText="Find a key by what it does")
        self.search.setAccessibleName("Find a key")
        self.search.addAction(icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setFixedWidth(280)
        self.search.textChanged.connect(self._list)
        self._area = Scrolling()
        self._area.setAccessibleName("Keys")
        self._area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        about = "These work in the view that is shown. Other views have keys of their own."
        self.lay_out("Keys", about, self._area, Buttons(self), stretch=self._area, beside=self.search)
        self.search.setFocus()
        self._list("")

    def _list(self, wanted: str) -> None:
        self.listed = {}
        columns: list[list[QWidget]] = [[], [], []]
        lengths = [0, 0, 0]
        for title, keys in self._sections.items():
            if found := [each for each in keys if wanted.strip().casefold() in " ".join(each).casefold()]:
                shortest = lengths.index(min(lengths))
                columns[shortest].append(_panel(title, found))
                lengths[shortest] += 2 + sum(1 if caps_of(key) else 2 for _, key in found)
                self.listed.update(found)
        if not self.listed:
            columns[0].append(Text("No key here does that.", "muted"))
        holder = QWidget()
        across = QHBoxLayout(holder)
        across.setContentsMargins(0, 0, 0, 0)
        across.setSpacing(WIDE)
        for panels in columns:
            across.addWidget(column(*panels, None, spacing=WIDE), 1)
        self._area.setWidget(holder)


def _sections(window: QWidget, gestures: Sequence[tuple[str, str]]) -> dict[str, Keys]:
    """Returns the keys by menu, the longest list first."""
    sections = {"Mouse and digits": [(what, in_own_keys(how)) for what, how in gestures]}
    keyed = [action for action in declared_actions(window) if action.shortcuts()]
    for title, group in groupby(keyed, key=lambda action: action.data().top_menu):
        sections[title] = [(action.text().removesuffix("…"), key_name(action)) for action in group]
    return dict(sorted(sections.items(), key=lambda section: -len(section[1])))


def _panel(title: str, keys: Keys) -> Panel:
    panel = Panel()
    layout = QVBoxLayout(panel)
    layout.setContentsMargins(WIDE, GAP, WIDE, WIDE)
    layout.setSpacing(TIGHT)
    layout.addWidget(Text(title, bold=True))
    for what, key in keys:
        words = Text(what, wrap=True)
        if caps_of(key):
            layout.addWidget(row(words, Keycaps(key), stretch=words))
        else:
            layout.addWidget(column(words, Text(key, "muted", wrap=True, size="small"), spacing=0))
    return panel
