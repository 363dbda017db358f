"""Choosing where the words of a page, or of documents, come from."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QRadioButton, QVBoxLayout, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.widgets import Text
from labeler.window.labelling.dialogs.scopes import Scope, ScopeChoice
from labeler.window.look.sizes import APART
from projects.project import Project
from schema.documents import WordsFrom
from schema.wording import plural
from schema.words import PageWords

_CHOICES: dict[WordsFrom, tuple[str, str]] = {
    "": ("What the page &shows", "The text that is seen, and OCR for scans and for writing that has no text."),
    "ocr": ("&OCR of the picture", "For a page whose text is wrong, though it looks sound."),
    "text": ("The &text layer", "All of it, even a scanner's hidden text and what is covered."),
}
_DONE: dict[WordsFrom, str] = {"": "what the page shows", "ocr": "OCR", "text": "the text layer"}


class WordsDialog(Dialog):
    def __init__(self, editor: LabelEditor, scopes: Sequence[Scope], parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)
        document, self._session = editor.document, editor.session
        assert document
        current = document.pages[editor.page - 1].words_from
        layout = self.lay_out("Where the words come from", "These are the words that you click. No label changes.")
        if editor.words:
            why = (
                words_reason(editor.words) if document.suffix == ".pdf" else "It is a picture, so it has no text layer."
            )
            layout.addWidget(Text(f"This page: {words_line(editor.words, current)}. {why}".strip(), wrap=True))
        self.choices = {choice: QRadioButton(title) for choice, (title, _) in _CHOICES.items()}
        for choice, (_, explanation) in _CHOICES.items():
            note = Text(explanation, "muted", wrap=True)
            note.setIndent(APART)
            pair = QVBoxLayout()  # no holder, since radio buttons exclude only their siblings
            pair.setSpacing(0)
            pair.addWidget(self.choices[choice])
            pair.addWidget(note)
            layout.addLayout(pair)
        offered = list(scopes)
        if len(document.pages) > 1:
            offered.insert(1, Scope(f"page {editor.page} only", lambda: [document.id], editor.page))
        self.scope = ScopeChoice(offered)
        layout.addStretch()
        layout.addWidget(self.scope)
        layout.addWidget(Buttons(self, "Set"))
        self.choices[current].setChecked(True)
        self.choices[current].setFocus()

    def accept(self) -> None:
        choice = next(choice for choice, button in self.choices.items() if button.isChecked())
        ids, page = self.scope.chosen.ids(), self.scope.chosen.page
        super().accept()

        def switch(project: Project) -> None:
            pdfs = project.documents.set_words_from(ids, choice, page)
            self._session.said.emit(_outcome(choice, page, pdfs, len(ids) - pdfs))

        self._session.write(switch)


def _outcome(choice: WordsFrom, page: int | None, pdfs: int, pictures: int) -> str:
    if not pdfs:
        return "Nothing changed: a picture's words always come from OCR."
    whose = f"page {page}" if page else plural(pdfs, "PDF")
    rest = f" OCR still reads {plural(pictures, 'picture')}." if pictures else ""
    return f"The words of {whose} now come from {_DONE[choice]}.{rest}"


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
    chosen = ", as chosen" if choice and words.source != "hidden" else ""
    return f"{count} from {origins[words.source]}{chosen}"


def words_reason(words: PageWords | None) -> str:
    return _REASONS.get(words.why, "") if words else ""
