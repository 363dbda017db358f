"""Under the page: where its words came from and what they leave unread, its number, and the zoom."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.actions import in_own_keys
from labeler.window.kit.widgets import ClickableLine, Text, tool_button
from labeler.window.labelling.dialogs.words_dialog import words_line, words_reason


class PageBar(QWidget):
    def __init__(self, editor: LabelEditor, action: Callable[[str], QAction]) -> None:
        super().__init__()
        self._editor = editor
        self.words = ClickableLine()
        self.number = Text()
        self.notice = Text(wrap=True)
        self.words.clicked.connect(action("words_from").trigger)
        self.scripts = tool_button("Scripts…", action("scripts"))
        self._back = tool_button("‹", action("previous_page"), flat=True)
        self._forward = tool_button("›", action("next_page"), flat=True)
        notice_row = QHBoxLayout()
        row = QHBoxLayout()
        rows = QVBoxLayout(self)
        notice_row.addWidget(self.notice, 1)
        notice_row.addWidget(self.scripts)
        row.addWidget(self.words, 1)
        for widget in (self._back, self.number, self._forward):
            row.addWidget(widget)
        row.addSpacing(12)
        for caption, name in (("−", "zoom_out"), ("+", "zoom_in"), ("Fit", "fit"), ("Turn", "turn_right")):
            row.addWidget(tool_button(caption, action(name), flat=True))
        rows.setContentsMargins(10, 2, 6, 2)
        rows.setSpacing(2)
        rows.addLayout(notice_row)
        rows.addLayout(row)

    def refresh(self) -> None:
        editor, words = self._editor, self._editor.words
        self.setVisible(editor.document is not None)
        if not editor.document:
            return
        self.number.say(f"page {editor.page} of {len(editor.document.pages)}")
        self._back.setEnabled(editor.page > 1)
        self._forward.setEnabled(editor.page < len(editor.document.pages))
        if words:
            line = words_line(words, editor.document.pages[editor.page - 1].words_from)
            if words.source == "hidden":
                self.words.say(f"⚠ {line}", "warning")
            else:
                self.words.say(line, "muted")
        elif failure := editor.session.words.failure(editor.document, editor.page):
            self.words.say(f"⚠ No words: {failure}", "warning")
        else:
            self.words.say("Reading the words…", "muted")
        self.words.explain_on_hover(words_reason(words), in_own_keys("Click, or press Shift+W, to change that."))
        notice = words.notice if words else ""
        self.notice.say(notice and f"⚠ {notice}", "warning")
        for widget in (self.notice, self.scripts):
            widget.setVisible(bool(notice))
