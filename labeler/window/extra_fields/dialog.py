"""Adding an extra field to the open document, or changing one."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QWidget,
)

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import editable_text, stored_words
from labeler.window.editor.reading_buttons import ReadingButtons
from labeler.window.editor.seen import GLANCE_MS
from labeler.window.editor.value_box import ValueBox
from labeler.window.extra_fields.cell_crop import CellCrop
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.jobs import Relay
from labeler.window.kit.widgets import Text
from labeler.window.look.theme import Tone
from projects.editing.extra_fields import (
    EXTRA_FIELD_KINDS,
    LONGEST_NAME,
    changes_for,
    free_name,
    meant_by,
    name_problem,
)
from projects.structure.forms.naming import Spot, describe
from projects.structure.forms.reading import SpotContent, read_spot
from schema.fields import FieldDef, Kind
from schema.labels import Changes, Label, Place, Slot
from schema.normalise import Value
from schema.values.kinds import likely_kind
from schema.values.stored import label_of
from schema.wording import plural

_SECONDS = 300
_ABOUT = "An extra field belongs to this document alone. For a field that all have, edit the schema."


class ExtraFieldDialog(Dialog):
    """Asks for a name, value and kind. What the page gives fills only the controls that the person has left alone."""

    def __init__(
        self,
        editor: LabelEditor,
        parent: QWidget,
        *,
        places: tuple[Place, ...] = (),
        printed: str = "",
        existing: str | None = None,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._editor, self._document = editor, editor.document
        self._truth = editor.labels.truth
        self._existing = existing
        self._old = self._truth.fields.get(existing or "")
        self._places, self._printed = places, printed
        self._cell: Place | None = None
        self._is_unchosen = bool(existing and editor.labels.to_choose(Slot(existing)))
        self._touched: set[QWidget] = set()
        self._waiting = self._failure = ""
        self._tried = False
        self._relay = Relay(self)
        self._task: Future[Any] | None = None
        self._glance = QTimer(self, singleShot=True, interval=GLANCE_MS)
        self._glance.timeout.connect(self._refresh)
        self._build()
        self._connect()
        if existing and self._old:
            self._show_old(existing, self._old)
        elif printed:
            self._set_value(printed, likely_kind(printed))
        self._line.selectAll()
        self._show_places()
        if self._places:
            self._ask_the_page()
        self._refresh()

    def _show_old(self, name: str, old: Label) -> None:
        self._places, self._printed = old.places, old.printed or ""
        self._cell = old.test.cell if old.test else None
        self._touched = {self.name, self.kind, self.value, self.empty}
        self.name.setEditText(name)
        text = editable_text(old, waits_for_choice=self._is_unchosen)
        self._set_value(text, old.test.kind if old.test else "text")

    def _ask_the_page(self) -> None:
        if self._printed or self._old:
            self._ask_for_names()
        else:
            self._ask_for_content()

    def _build(self) -> None:
        self.crop = CellCrop(self._editor.session.pictures)
        self.name, self._line = QComboBox(), QLineEdit(maxLength=LONGEST_NAME)
        self.name.setLineEdit(self._line)
        self.name.setCompleter(None)  # type: ignore[arg-type]
        self.name.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.name.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._line.setPlaceholderText("The caption printed beside it, or its row and column")
        self.kind = QComboBox()
        self.value = ValueBox()
        self.empty = QCheckBox("Left &empty")
        self.kind.addItems(EXTRA_FIELD_KINDS)
        self.name_note, self.value_note = Text(wrap=True, size="small"), Text(wrap=True, size="small")
        self.readings = ReadingButtons()
        self.readings.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.readings.chosen.connect(self._finish)
        self.buttons = Buttons(self, "Save as checked")
        for control, name in ((self.name, "Name"), (self.kind, "Kind"), (self.value, "Value")):
            control.setAccessibleName(name)

        kind_row = QHBoxLayout()
        kind_row.addWidget(self.kind)
        kind_row.addWidget(self.empty)
        kind_row.addStretch()
        form = QFormLayout()
        form.addRow("&Name", self.name)
        form.addRow("", self.name_note)
        form.addRow("&Value", self.value)
        form.addRow("", self.value_note)
        form.addRow("", self.readings)
        form.addRow("Kind", kind_row)
        title = "Change the extra field" if self._existing else "Add an extra field"
        column = self.lay_out(title, _ABOUT, self.crop, stretch=self.crop)
        column.addLayout(form)
        column.addWidget(self.buttons)
        self.setMinimumWidth(560)
        self.name.setFocus()

    def _connect(self) -> None:
        self._line.textEdited.connect(lambda: self._touched.add(self.name))
        self.name.activated.connect(lambda: self._touched.add(self.name))
        self.kind.activated.connect(lambda: self._touched.add(self.kind))
        self.value.textEdited.connect(lambda: self._touched.add(self.value))
        self.empty.clicked.connect(lambda: self._touched.add(self.empty))
        for signal in (
            self.name.editTextChanged,
            self.kind.currentIndexChanged,
            self.value.textChanged,
            self.empty.toggled,
        ):
            signal.connect(self._refresh)

    @property
    def busy(self) -> bool:
        return bool(self._waiting) or self._glance.isActive()

    @property
    def _kind(self) -> Kind:
        return EXTRA_FIELD_KINDS[self.kind.currentIndex()]

    @property
    def _value(self) -> Value:
        """What the value's box says. If that reads two ways, its readings are in the order to offer them in."""
        labels, text = self._editor.labels, self.value.text()
        pages = self._editor.session.words.of_document(self._document) if self._document else []
        old = None if self._is_unchosen else self._old
        value = meant_by(labels.schema, self._kind, text, self._printed, old, pages, edited=self.value.is_mending)
        if not value.ambiguous:
            return value
        return value._replace(
            readings=labels.readings.to_choose(FieldDef(name="extra", kind=self._kind), label_of(value))
        )

    def _set_value(self, text: str, kind: Kind) -> None:
        self.kind.setCurrentText(kind)
        self.value.show_value(text)
        self.empty.setChecked(not text)

    def _ask(self, doing: str, then: Callable[[Any], None], work: Callable[..., object], *arguments: object) -> None:
        def arrived(future: Future[Any]) -> None:
            if future is not self._task:
                return
            self._waiting = ""
            if error := future.exception():
                self._failure = f"The page could not be read: {error}"
            else:
                then(future.result())
            self._refresh()

        if self._document:
            self._waiting = doing
            session = self._editor.session
            source = session.project.source(self._document)
            self._task = session.words.workers.submit(work, source, *arguments, priority=-1, timeout=_SECONDS)
            self._relay.when_done(self._task, arrived)

    def _ask_for_content(self) -> None:
        self._ask("Reading that place…", self._content_arrived, read_spot, self._places[0])

    def _ask_for_names(self) -> None:
        self._ask("Looking for its caption…", self._spot_arrived, describe, self._places[0].page, self._places)

    def _content_arrived(self, content: SpotContent) -> None:
        self._places, self._printed = content.places, content.printed
        if not self._touched & {self.value, self.empty}:
            self._set_value(content.text, self._kind if self.kind in self._touched else content.kind)
            self.empty.setChecked(not (content.text or content.unread))
            self._glance.start()
        self._touched.add(self.kind)
        self._show_places()
        self._ask_for_names()

    def _spot_arrived(self, spot: Spot) -> None:
        is_untouched = self._touched.isdisjoint({self.kind, self.value, self.empty})
        if spot.kind == "checkbox" and self._kind != "checkbox" and is_untouched:
            # OCR made a word of a checkbox, so its ink decides.
            self._ask_for_content()
            return
        taken = [*self._editor.session.schema.names, *(name for name in self._truth.fields if name != self._existing)]
        typed, cursor = self._line.text(), self._line.cursorPosition()
        length = self._line.selectionLength()
        start = self._line.selectionStart() if length else cursor
        self.name.addItems([free_name(name, taken) for name in spot.names])
        if self.name in self._touched:
            self.name.setCurrentIndex(-1)
            self._line.setText(typed)
            self._line.setSelection(start, length)
        else:
            self._line.selectAll()
            self._glance.start()
        if not self._old:
            self._cell = spot.cell
            self._show_places()

    def _show_places(self) -> None:
        self.crop.show_spot(self._document, self._places, self._cell)

    def _name_problem(self) -> str:
        return name_problem(self._editor.session.schema, self._truth, self._line.text(), self._existing)

    def _refresh(self) -> None:
        self.name_note.say(*self._name_note())
        self.value.setEnabled(not self.empty.isChecked())
        value = self._value
        self.readings.offer(() if self.empty.isChecked() else value.readings)
        self.value_note.say(*self._value_note(value))

    def _name_note(self) -> tuple[str, Tone]:
        name, problem = self._line.text(), self._name_problem()
        is_due = name.strip() or (self._tried and not self.busy)
        if problem and is_due:
            return problem, "bad"
        if news := self._waiting or self._failure:
            return news, "muted"
        others = self.name.count()
        if self.name.findText(name) >= 0:
            others -= 1
        if others:
            return f"The list has {plural(others, 'other name')} from the page.", "muted"
        return "" if name else "Type a name. None was found on the page.", "muted"

    def _value_note(self, value: Value) -> tuple[str, Tone]:
        if self.empty.isChecked():
            return "Saved as absent: a reader should give no value.", "muted"
        if not value.text:
            return "Type the value, or tick Left empty.", "bad" if self._tried else "muted"
        if value.ambiguous:
            return "It can be read in two ways. Click one, or press Enter and then its key.", "open"
        saved = f"Saved as {stored_words(self._kind, value)[:120]}"
        if value.note:
            return f"{saved} ⚠ {value.note}", "warning"
        return saved, "muted"

    def accept(self) -> None:
        self._finish(None)

    def _finish(self, reading: int | None) -> None:
        if self._glance.isActive():  # the key was pressed before the name or the value could be read
            return
        self._tried = True
        self._refresh()
        value, document = self._value, self._editor.document
        if wanting := self._control_to_mend(value, reading):
            wanting.setFocus()
        elif self._document and document and document.id == self._document.id:
            text = None if self.empty.isChecked() else self.value.text()
            self._save(text, value if reading is None else value.readings[reading])

    def _control_to_mend(self, value: Value, reading: int | None) -> QWidget | None:
        """Returns the first control that keeps the field from being saved."""
        if self._name_problem():
            return self.name
        if self.empty.isChecked():
            return None
        if not value.text:
            return self.value
        return self.readings if value.ambiguous and reading is None else None

    def _save(self, text: str | None, value: Value) -> None:
        saved: list[str] = []

        def make(who: str) -> Changes:
            changes = changes_for(
                self._editor.labels.schema,
                self._editor.labels.truth,
                who,
                name=self._line.text(),
                kind=self._kind,
                text=text,
                printed=self._printed,
                places=self._places,
                cell=self._cell,
                existing=self._existing,
                value=value,
            )
            saved.extend(name for name, label in changes.items() if label)
            return changes

        if self._editor.edit(make, "change extra field" if self._existing else "add extra field"):
            super().accept()
            self._editor.select(Slot(saved[0]))

    def done(self, result: int) -> None:
        if self._task:
            self._task.cancel()
        self._task = None
        super().done(result)
