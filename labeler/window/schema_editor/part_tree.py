"""The parts of a schema as a tree: tables, groups and lists, with what is in them."""

from collections.abc import Collection

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from labeler.window.look.icons import icon
from labeler.window.look.theme import colour
from labeler.window.schema_editor.parts import SchemaPart
from schema.fields import FieldDef
from schema.nesting.titles import title_of

_ICONS = {"table": "table-2", "group": "folder", "list": "list"}


class PartTree(QTreeWidget):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._items: dict[SchemaPart, QTreeWidgetItem] = {}
        self._places: list[tuple[SchemaPart, SchemaPart | None]] = []
        self.setAccessibleName("Fields and tables")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setHeaderLabels(["Name", "Kind", "Classes"])
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.currentItemChanged.connect(self._choose)

    def show_parts(self, parts: list[SchemaPart], current: SchemaPart, wrong: Collection[SchemaPart]) -> None:
        """Shows the parts, each of which comes after the one that it is in. It doesn't signal `chosen`."""
        places = [(part, part.holder or part.parent) for part in parts]
        with QSignalBlocker(self):
            if places != self._places:
                self._places = places
                self.clear()
                self._items = {}
                for part, above in places:
                    self._items[part] = QTreeWidgetItem(self._items[above] if above else self.invisibleRootItem())
                self.expandAll()
            self.setCurrentItem(self._items[current])
        self.setColumnHidden(2, not current.root.classes)
        for part, item in self._items.items():
            _show_part(item, part, is_wrong=part in wrong)

    def _choose(self, item: QTreeWidgetItem) -> None:
        self.chosen.emit(next(part for part, each in self._items.items() if each is item))


def _show_part(item: QTreeWidgetItem, part: SchemaPart, *, is_wrong: bool) -> None:
    name = title_of(part.members["name"].strip()) or ("each value" if part.holder else "")
    if is_wrong:
        name = f"⚠ {name}"
    if part.parent and part.saved_as not in (None, part.name):
        name += f"  (was {part.saved_as})"
    if picture := _ICONS.get(part.noun):
        item.setIcon(0, icon(picture, "muted"))
    item.setForeground(1, colour("muted"))
    item.setText(0, name)
    item.setData(0, Qt.ItemDataRole.ForegroundRole, colour("bad") if is_wrong else None)
    kind = part.get("kind") if part.model is FieldDef else part.noun
    item.setText(1, f"{kind}, required" if part.parent and part.get("required") else kind)
    item.setText(2, _classes_of(part) if part.parent else "")


def _classes_of(part: SchemaPart) -> str:
    names = [each.name for each in part.classes]
    return f"{len(names)} classes" if len(names) > 1 else "".join(names)
