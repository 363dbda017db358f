"""Above the page: the toolbar, and the document's name, type, tags and locale."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QToolButton, QWidget

from labeler.window.kit.actions import below, context_menu, in_own_keys, nearest_actions
from labeler.window.kit.layouts import Pane, Rule, fill, row
from labeler.window.kit.widgets import ClickableLine, DropDown, Line, icon_button, tool_button, tooltip
from labeler.window.labelling.dialogs.locale_choices import locale_title
from labeler.window.labelling.source_button import SourceButton
from labeler.window.look.icons import icon
from labeler.window.look.sizes import TIGHT, WIDE, font
from labeler.window.session.session import Session
from projects.project import Project
from schema.documents import DOCUMENT_TYPES, Document
from schema.fields import Schema
from schema.nesting.titles import title_of

_TOOLS = {"add_extra_field": "Extra field", "draw_grid": "Draw table", "find": "", "note": "", "guidelines": ""}
"""Each action's caption. Without one, its icon stands alone."""
_MORE = (
    ("note_on_document", "history", "locale", "class", "words_from"),
    ("split_document", "undo_split", "remove_document"),
)


class DocumentHeader(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._document: Document | None = None
        self.name = Line(bold=True)
        self.type = DropDown("Document type")
        self.tags = QLineEdit(placeholderText="Add tags")
        self.type.addItems([title_of(each) for each in DOCUMENT_TYPES])
        self.type.activated.connect(self._save_type)
        self.tags.setAccessibleName("Tags")
        self.tags.editingFinished.connect(self.save_tags)
        self.locale_line = LocaleLine()
        self.sources = SourceButton(session)
        self.more = icon_button("ellipsis", "More for this document", self._open_more)
        self.buttons: dict[str, QToolButton] = {}
        for quiet in (self.type, self.tags):
            quiet.setProperty("quiet", True)
        for small in (self.type, self.tags, self.locale_line, self.sources):
            small.setFont(font("small"))
        self.tags.addAction(icon("tag", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self.tags.setMaximumWidth(120)

    def add_tools(self, view: QWidget) -> None:
        """Lays out the toolbar, once the view and what holds it have their actions."""

        def tools(captions: dict[str, str]) -> list[QToolButton]:
            found = nearest_actions(view, captions)
            made = {each.objectName(): tool_button(captions[each.objectName()], each, flat=True) for each in found}
            self.buttons |= made
            return list(made.values())

        stepping = tools({"previous_document": "", "next_document": ""})
        undoing = self._undo_buttons()
        bar = row(*stepping, self.name, *undoing, *tools(_TOOLS), self.more, stretch=self.name, spacing=0)
        bar.setContentsMargins(TIGHT, 2, TIGHT, 0)
        self.name.setContentsMargins(TIGHT, 0, 0, 0)
        details = row(self.locale_line, self.type, self.tags, self.sources, stretch=self.locale_line, spacing=0)
        details.setContentsMargins(WIDE, 0, TIGHT, 0)
        self.sources.spending.setContentsMargins(WIDE, 0, WIDE, TIGHT)
        fill(self, bar, details, self.sources.spending, Rule()).setSpacing(0)

    def _undo_buttons(self) -> list[QToolButton]:
        """Returns Undo and Redo. Their keys are the window's, which doesn't hold the toolbar yet."""
        session = self._session
        self.undo = icon_button("undo-2", in_own_keys("Undo (Ctrl+Z)"), session.undo)
        self.redo = icon_button("redo-2", in_own_keys("Redo (Ctrl+Shift+Z)"), session.redo)
        return [self.undo, self.redo]

    def _open_more(self) -> None:
        context_menu(self, below(self.more), *(nearest_actions(self, ids) for ids in _MORE))

    def show_document(self, document: Document | None) -> None:
        if not (document and self._document and document.id == self._document.id):
            self.save_tags()
        self._document = document
        self.setVisible(document is not None)
        self.undo.setEnabled(self._session.undoer.can_undo)
        self.redo.setEnabled(self._session.undoer.can_redo)
        if document:
            self.name.say(document.name)
            self.name.explain_on_hover()
            self.type.setCurrentText(title_of(document.type))
            if not self.tags.isModified():
                self.tags.setText(", ".join(document.tags))
                self.tags.setCursorPosition(len(self.tags.text()) if self.tags.hasFocus() else 0)
                self.tags.setToolTip(tooltip(self.tags.text(), "Tags, with commas between them"))

    def _save_type(self, index: int) -> None:
        if document := self._document:
            self._write(lambda project: project.documents.set_type(document.id, DOCUMENT_TYPES[index]))

    def edit_tags(self) -> None:
        self.tags.setFocus()
        self.tags.end(False)

    def save_tags(self) -> None:
        if (document := self._document) and self.tags.isModified():
            self.tags.setModified(False)
            tags = self.tags.text().split(",")
            self._write(lambda project: project.documents.set_tags(document.id, tags))

    def _write(self, change: Callable[[Project], object]) -> None:
        self._session.write(change)
        self.show_document(self._document)  # what was refused must not look saved


_DATES = {"DMY": "day first", "MDY": "month first", "YMD": "year first"}
_AMOUNTS = {".": "decimal point", ",": "decimal comma"}


class LocaleLine(ClickableLine):
    def show_locale(self, schema: Schema, tag: str | None) -> None:
        """Shows the locale that the schema is in. `tag` is what a person has set."""
        locale = schema.locale
        parts = (
            locale_title(locale.tag) if locale.tag else "",
            _example(_DATES, locale.date_order, schema.date_order) or "date order unclear",
            _example(_AMOUNTS, locale.decimal_mark, schema.decimal_mark) or "decimal mark unclear",
            locale.currency,
        )
        source = "Locale set" if tag else "Locale"
        self.say(f"{source}: {' · '.join(filter(None, parts))}", "muted")
        self.explain_on_hover(*locale.evidence, in_own_keys("Click, or press Ctrl+L, to set the locale."))


def _example(examples: dict[str, str], own: str | None, of_schema: str | None) -> str:
    if own:
        return examples[own]
    return f"{examples[of_schema]} by the schema" if of_schema else ""
