"""Under the page: whether its words are read, its number, and the zoom."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from labeler.window.labelling.desk import Desk
from labeler.window.widgets import Text, tool_button


class PageBar(QWidget):
    def __init__(self, desk: Desk, action: Callable[[str], QAction]) -> None:
        super().__init__()
        self._desk = desk
        self.words, self.number = Text(), Text()
        self.words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._back = tool_button("‹", action("previous_page"), flat=True)
        self._forward = tool_button("›", action("next_page"), flat=True)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 2, 6, 2)
        row.setSpacing(2)
        row.addWidget(self.words, 1)
        for widget in (self._back, self.number, self._forward):
            row.addWidget(widget)
        row.addSpacing(12)
        for caption, name in (("−", "zoom_out"), ("+", "zoom_in"), ("Fit", "fit"), ("Turn", "turn_right")):
            row.addWidget(tool_button(caption, action(name), flat=True))

    def refresh(self) -> None:
        desk = self._desk
        self.setVisible(desk.document is not None)
        if not desk.document:
            return
        self.number.say(f"page {desk.page} of {len(desk.document.pages)}")
        self._back.setEnabled(desk.page > 1)
        self._forward.setEnabled(desk.page < len(desk.document.pages))
        if words := desk.words:
            source = "the text layer" if words.source == "text" else "OCR"
            self.words.say(f"{len(words.words) or 'No'} words from {source}", "muted")
        elif failure := desk.session.words.failure(desk.document, desk.page):
            self.words.say(f"⚠ No words: {failure}", "warning")
        else:
            self.words.say("Reading the words…", "muted")
        self.words.explain_on_hover()
