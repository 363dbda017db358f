"""Under the page: where its words came from and what they leave unread, its number, and the zoom."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from labeler.window.actions import in_own_keys
from labeler.window.labelling.desk import Desk
from labeler.window.widgets import ClickableLine, Text, tool_button
from schema.documents import WordsFrom
from schema.wording import plural
from schema.words import PageWords

_REASONS = {
    "scan": "The page is a scan, so any text that it hides is not used.",
    "false_text": "The text layer doesn't say what the page shows.",
    "ink_without_words": "Writing in a picture or in outlines is not in the text layer.",
}


def words_line(words: PageWords, choice: WordsFrom) -> str:
    count = plural(len(words.words), "word") if words.words else "No words"
    by_ocr = f"OCR ({words.recogniser})" if words.recogniser else "OCR"
    origins = {
        "text": "the text layer",
        "hidden": "hidden text, which may differ from the page",
        "ocr": by_ocr,
        "mixed": f"the text layer and {by_ocr}",
    }
    return f"{count} from {origins[words.source]}{', as chosen' if choice and words.source != 'hidden' else ''}"


def words_reason(words: PageWords | None) -> str:
    return _REASONS.get(words.why, "") if words else ""


class PageBar(QWidget):
    def __init__(self, desk: Desk, action: Callable[[str], QAction]) -> None:
        super().__init__()
        self._desk = desk
        self.words, self.number, self.notice = ClickableLine(), Text(), Text(wrap=True)
        self.words.clicked.connect(action("words_from").trigger)
        self.scripts = tool_button("Scripts…", action("scripts"))
        self._back = tool_button("‹", action("previous_page"), flat=True)
        self._forward = tool_button("›", action("next_page"), flat=True)
        notice_row, row, rows = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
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
        desk, words = self._desk, self._desk.words
        self.setVisible(desk.document is not None)
        if not desk.document:
            return
        self.number.say(f"page {desk.page} of {len(desk.document.pages)}")
        self._back.setEnabled(desk.page > 1)
        self._forward.setEnabled(desk.page < len(desk.document.pages))
        if words:
            line = words_line(words, desk.document.pages[desk.page - 1].words_from)
            self.words.say(*((f"⚠ {line}", "warning") if words.source == "hidden" else (line, "muted")))
        elif failure := desk.session.words.failure(desk.document, desk.page):
            self.words.say(f"⚠ No words: {failure}", "warning")
        else:
            self.words.say("Reading the words…", "muted")
        self.words.explain_on_hover(words_reason(words), in_own_keys("Click, or press Shift+W, to change that."))
        notice = words.notice if words else ""
        self.notice.say(notice and f"⚠ {notice}", "warning")
        for widget in (self.notice, self.scripts):
            widget.setVisible(bool(notice))
