"""A tick for each run, in as many lines as they need."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QSizePolicy, QWidget

from labeler.window.kit.layouts import fill
from labeler.window.kit.widgets import Text, button, tooltip
from labeler.window.look.sizes import WIDE
from schema.text import clean

_WIDEST_NAME = 185
_MOST_SHOWN = 10


class RunPicker(QWidget):
    """Every run is ticked until the person says otherwise. Of very many, the older ones are folded away."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._caption = Text("Compare", "muted")
        self._is_unfolded = False
        self.older = button("", self._unfold)
        self.all_or_none = button("", self._tick_all_or_none)
        for each in (self.older, self.all_or_none):
            each.setFlat(True)
        self._lines = fill(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    @property
    def ticked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    def offer(self, names: Sequence[str]) -> None:
        if list(names) == list(self.boxes):
            return
        old = self.boxes
        self.boxes = {name: old.pop(name) if name in old else self._box(name) for name in names}
        for box in old.values():
            box.hide()
            box.deleteLater()
        self._name_boxes()
        self._lay_out()

    def _name_boxes(self) -> None:
        """Shortens long names, but for those that would then look alike."""
        metrics, middle = self.fontMetrics(), Qt.TextElideMode.ElideMiddle
        short = {name: metrics.elidedText(clean(name), middle, _WIDEST_NAME) for name in self.boxes}
        alike = Counter(short.values())
        for name, box in self.boxes.items():
            box.setText((short[name] if alike[short[name]] == 1 else clean(name)).replace("&", "&&"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()

    def _box(self, name: str) -> QCheckBox:
        box = QCheckBox(self)
        box.setChecked(True)
        box.setAccessibleName(f"Compare {clean(name)}")
        box.setToolTip(tooltip(name))
        box.clicked.connect(self._tell)
        return box

    def _tell(self) -> None:
        self._caption_buttons()
        self.changed.emit()

    def _tick_all_or_none(self) -> None:
        is_all = len(self.ticked) == len(self.boxes)
        for box in self.boxes.values():
            box.setChecked(not is_all)
        self._tell()

    def _unfold(self) -> None:
        self._is_unfolded = True
        self._lay_out()

    def _caption_buttons(self) -> None:
        is_all = len(self.ticked) == len(self.boxes)
        self.all_or_none.setText("Clear" if is_all else "All")
        self.all_or_none.setToolTip("Untick every run, to tick just a few" if is_all else "Tick every run")
        self.older.setText(f"{len(self.boxes) - _MOST_SHOWN:,} older…")

    def _lay_out(self) -> None:
        self._caption_buttons()
        boxes = list(self.boxes.values())
        is_folded = len(boxes) > _MOST_SHOWN and not self._is_unfolded
        shown: list[QWidget] = [self._caption, *([self.older, *boxes[-_MOST_SHOWN:]] if is_folded else boxes)]
        if len(boxes) > 2:
            shown.append(self.all_or_none)
        while (old := self._lines.takeAt(0)) and (line := old.layout()):
            while line.takeAt(0):
                pass
            line.deleteLater()
        left = 0
        for widget in shown:
            width = widget.sizeHint().width()
            if width > left:
                current, left = QHBoxLayout(), self.contentsRect().width()
                current.setSpacing(WIDE)
                current.addStretch()
                self._lines.addLayout(current)
            current.insertWidget(current.count() - 1, widget)
            left -= width + WIDE
        for widget in (self.older, *boxes, self.all_or_none):
            widget.setVisible(widget in shown)
