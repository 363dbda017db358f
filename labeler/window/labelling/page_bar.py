"""Under the page: where its words came from and what they leave unread, its number, and the zoom."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton, QVBoxLayout

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.actions import in_own_keys
from labeler.window.kit.layouts import Pane, Rule, row
from labeler.window.kit.widgets import ClickableLine, Text, tool_button
from labeler.window.labelling.dialogs.words_dialog import words_line, words_reason
from labeler.window.look.sizes import GAP, TIGHT, font
from schema.words import PageWords

_ORIGINS = {
    "text": "Text from the PDF",
    "ocr": "Text read from the picture",
    "mixed": "Text from the PDF and its pictures",
    "hidden": "⚠ The PDF's hidden text, which may differ from the page",
}


class PageBar(Pane):
    def __init__(self, editor: LabelEditor, action: Callable[[str], QAction]) -> None:
        super().__init__()

        def tool(name: str, caption: str = "") -> QToolButton:
            return tool_button(caption, action(name), flat=True)

        self._editor = editor
        self.words = ClickableLine()
        self.words.setFont(font("small"))
        self.words.setIndent(TIGHT)
        self.words.clicked.connect(action("words_from").trigger)
        self.notice = Text(wrap=True)
        self.notice.setIndent(TIGHT)
        self.scripts = tool_button("Scripts…", action("scripts"))
        self.number = tool("go_to_page", "Page")
        self.thumbnails, self._back, self._forward = map(tool, ("thumbnails", "previous_page", "next_page"))
        self._unread = row(self.notice, self.scripts, stretch=self.notice)
        self._paging = row(self._back, self.number, self._forward, Rule(upright=True), spacing=0)
        zoom = map(tool, ("zoom_out", "zoom_in", "fit", "turn_right"))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(GAP, TIGHT // 2, GAP, TIGHT // 2)
        layout.setSpacing(TIGHT // 2)
        layout.addWidget(self._unread)
        layout.addWidget(row(self.thumbnails, self.words, self._paging, *zoom, stretch=self.words, spacing=0))

    def refresh(self) -> None:
        editor, words = self._editor, self._editor.words
        self.setVisible(editor.document is not None)
        if not editor.document:
            return
        pages = len(editor.document.pages)
        self.thumbnails.setVisible(pages > 1)
        self._paging.setVisible(pages > 1)
        self.number.setText(f"Page {editor.page} of {pages}")
        self._back.setEnabled(editor.page > 1)
        self._forward.setEnabled(editor.page < pages)
        details = ""
        if words:
            choice = editor.document.pages[editor.page - 1].words_from
            details = f"{words_line(words, choice)}."
            self.words.say(_origin(words, bool(choice)), "warning" if words.source == "hidden" else "muted")
        elif failure := editor.session.words.failure(editor.document, editor.page):
            self.words.say(f"⚠ This page's text could not be read: {failure}", "warning")
        else:
            self.words.say("Reading the text…", "muted")
        how = in_own_keys("Click, or press Shift+W, to change that.")
        self.words.explain_on_hover(f"{details} {words_reason(words)}".strip(), how)
        notice = words.notice if words else ""
        self.notice.say(notice and f"⚠ {notice}", "warning")
        self._unread.setVisible(bool(notice))


def _origin(words: PageWords, is_chosen: bool) -> str:
    origin = _ORIGINS[words.source] if words.words else "No text found on this page"
    return f"{origin}, as chosen" if is_chosen and words.source != "hidden" else origin
