"""The right side: a case on its card, over its page, where the label can be mended."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStackedWidget

from evaluation.metrics.causes import mending
from evaluation.metrics.causes.cause import Diagnosis, Failure
from evaluation.metrics.causes.cell_places import find_cell, has_no_box, nearest_boxed
from evaluation.metrics.causes.diagnosis import diagnose, failure_of
from evaluation.metrics.causes.groups import marks
from evaluation.metrics.completeness import not_counted
from evaluation.scoring.cases import Case, CaseKey, InRow, Pointer, shortened
from evaluation.scoring.field_cases import case
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.case_card import CaseCard
from labeler.window.evaluate.case_list import Item
from labeler.window.evaluate.view import Source
from labeler.window.kit.layouts import Rule, column
from labeler.window.kit.waiting import wait_for
from labeler.window.kit.widgets import Hint, confirm
from labeler.window.labelling.document_actions import ONE_FIELD_ACTIONS
from labeler.window.labelling.document_view import DocumentView
from labeler.window.session.session import Remark, Session
from projects.editing.accepted import stored_accepted, with_accepted
from projects.system.progress import Cancelled
from schema.answers import Answer
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Slot
from schema.nesting.titles import title_of
from schema.runs import Run

_READ = "read"
"""On the page, where a run's name would leave no room for the value. The bar or the card names the run."""


class CasePage(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[Item, Run, Scores, Source | None] | None = None
        self._slot = Slot("")
        self._failed: tuple[Failure, Diagnosis] | None = None
        self._cell: InRow | None = None
        self._wrong_answer: Answer | None = None
        self.document_id: int | None = None
        self.card = CaseCard(self.open_in_label_tab, self.take_value, self.accept_too, self.add_alias)
        self.document_view = DocumentView(session, ONE_FIELD_ACTIONS, compact=True)
        self.document_view.canvas.turns_upright = True
        self.document_view.canvas.turned_upright.connect(self._zoom, Qt.ConnectionType.QueuedConnection)
        self.no_case = Hint("", "Click any number on the left to see the pages behind it.")
        self.addWidget(self.no_case)
        self.addWidget(column(self.card, Rule(), self.document_view, stretch=self.document_view, spacing=0))
        session.words.arrived.connect(self._words_arrived)

    def show_nothing(self, title: str) -> None:
        self._shown = None
        self._failed = self._wrong_answer = None
        self.document_id = None
        self.no_case.title.setText(title)
        self.setCurrentIndex(0)
        self.document_view.clear()

    def show_item(
        self, item: Item, run: Run, scores: Scores, source: Source | None = None, *, moved: bool = True
    ) -> None:
        """Shows the case on its card and its page. Unless the person has `moved`, the page stays as they left it."""
        shown = item if isinstance(item, Case) else case(scores, item)
        documents = self._session.project.documents.many([shown.document_id])
        if not documents or (isinstance(item, CaseKey) and shown.outcome == "removed"):
            self.show_nothing("No longer in the project")
            return
        self._shown = item, run, scores, source
        self._failed = None
        self._slot = shown.slot or Slot("")
        self._cell = shown.in_row
        self._wrong_answer = _acceptable(shown)
        if isinstance(item, CaseKey):
            source = Source(run, scores.schema, scores.documents[shown.document_id])
        if source and shown.outcome == "complete":
            shown = shown._replace(why=f"{shown.why} {not_counted(source.document)}".strip())
        elif source and shown.outcome == "incomplete" and source.document.blockers == (shown.field,):
            shown = shown._replace(remark="")  # it would only repeat the heading
        if source and (isinstance(item, CaseKey) or shown.field in source.document.verdicts):
            pointers = self._diagnose(shown, source, documents[0])
        else:
            self.card.show_case(shown)
            pointers = shown.pointers or self._find_cell(source.schema if source else scores.schema, documents[0])
        self.card.show_rivals(source.rivals if source else ())
        self.card.offer(value=self.may_take, accept=self.may_accept, alias=self.may_alias)
        remarks = tuple(_remark(pointer, shown.run or run.name) for pointer in pointers)
        self._show_page(shown.document_id, remarks, moved=moved)

    def _show_page(self, document_id: int, remarks: tuple[Remark, ...], *, moved: bool) -> None:
        label_editor = self.document_view.label_editor
        self.setCurrentIndex(1)
        if moved or document_id != self.document_id:
            self.document_id = document_id
            self.document_view.open(document_id, self._slot, remarks)
            self._zoom()
            QTimer.singleShot(0, self, self._zoom)  # again, once the card has taken its new height
        elif remarks != tuple(label_editor.remarks):
            label_editor.remarks = remarks
            # Later, as the edit that mended the label may still be under way in the view.
            QTimer.singleShot(0, self, label_editor.changed.emit)

    def _diagnose(self, shown: Case, source: Source, document: Document) -> tuple[Pointer, ...]:
        """Shows the case on the card with the cause of its failure, if any, and returns what to point at."""
        run, schema, scored, _ = source
        diagnosis = None
        if failure := failure_of(schema, scored, shown.field):
            self._session.words.need(document)
            pages = self._session.words.of_document(document)
            diagnosis = diagnose(failure, pages if len(pages) == len(document.pages) else None)
            self._failed = failure, diagnosis
        self.card.show_diagnosed(shown, diagnosis, marks(schema, scored, shown.field))
        others = tuple(pointer for pointer in shown.pointers if pointer.run not in ("", run.name))
        if diagnosis and diagnosis.places:
            return others + diagnosis.pointers(_READ, shown.answer.value)
        return others + shown.answer_pointers(run.name)

    def _find_cell(self, schema: Schema, document: Document) -> tuple[Pointer, ...]:
        if not (self._cell and has_no_box(self._cell)):
            return ()
        self._session.words.need(document)
        return find_cell(schema, self._cell, self._session.words.of_document(document))

    def _zoom(self) -> None:
        """Zooms to the case's label, or else to what it points at or the rows near it. Never to another field."""
        view = self.document_view
        places = [place for remark in view.label_editor.remarks for place in remark.places]
        is_open = view.label_editor.slot == self._slot and view.label_editor.field
        if not places and self.document_id is not None:
            pair = self._cell.pair if self._cell else None
            number = (pair and (pair.true_number or pair.read_number)) or 1
            places = list(nearest_boxed(view.label_editor.labels.truth.rows(self._slot.name), number))
        if is_open and view.label_editor.shown_places:
            view.zoom_to_field()
        elif places:
            view.label_editor.show_page(places[0].page)
            view.canvas.zoom_to([place.box for place in places if place.page == places[0].page])
        else:
            view.canvas.fit()

    def _words_arrived(self, document_id: int, _page: int) -> None:
        if self._shown and (self._failed or self._cell) and document_id == self.document_id:
            had_remarks = bool(self.document_view.label_editor.remarks)
            self.show_item(*self._shown, moved=False)
            if self._cell and self.document_view.label_editor.remarks and not had_remarks:
                self._zoom()

    @property
    def may_take(self) -> bool:
        return bool(self._failed and self._failed[0].given.text)

    @property
    def may_accept(self) -> bool:
        return self._wrong_answer is not None

    @property
    def may_alias(self) -> bool:
        """Not for a compared run, since an alias's side effects are told from the chosen run's scores."""
        is_compared = self._shown and isinstance(item := self._shown[0], Case) and item.run
        return bool(not is_compared and self._failed and mending.may_alias(self._failed[0]))

    def take_value(self) -> None:
        if not (self._failed and self._shown):
            return
        failure, diagnosis = self._failed
        _, run, _, source = self._shown
        reader = (source.run if source else run).setup.reader
        self.document_view.typing.cancel()
        self.document_view.setFocus()
        take = partial(mending.taken_label, failure, diagnosis, reader)
        if self.document_view.label_editor.save(self._slot, take, "take value"):
            taken = diagnosis.given or failure.given
            self._session.said.emit(f"{title_of(failure.field.name)} is now {shortened(taken.text)}. Ctrl+Z undoes it.")

    def accept_too(self) -> None:
        """Adds the answer to the label's accepted values."""
        editor, answer = self.document_view.label_editor, self._wrong_answer
        field, label = editor.labels.field(self._slot), editor.labels.label(self._slot)
        if not (answer and field and label and label.value):
            return
        self.document_view.typing.cancel()
        self.document_view.setFocus()
        try:
            text = stored_accepted(editor.labels.schema, field, label, answer.value or "", number=answer.number)
        except Refusal as refusal:
            self._session.refused.emit(str(refusal))
            return
        if editor.save(self._slot, partial(with_accepted, label, (*label.also, text)), "accept answer"):
            self._session.said.emit(f"{title_of(field.name)} now also accepts {shortened(text)}. Ctrl+Z undoes it.")

    def add_alias(self) -> None:
        if not (self._failed and self._shown and self.document_id is not None):
            return
        session = self._session
        try:
            alias = mending.alias(self._failed[0], self._shown[2], self.document_id)
        except Refusal as refusal:
            session.refused.emit(str(refusal))
            return
        if alias.side_effects and not confirm(self, alias.side_effects, "Add as alias"):
            return
        if who := session.who():
            self.document_view.setFocus()
            change = partial(session.project.schemas.change, alias.schema, who)
            with suppress(Cancelled):
                session.write(lambda project: wait_for(self, "Saving the schema", change, writes_to=project))
            if session.schema == alias.schema:
                session.said.emit(f"{alias.done} Edit schema (Ctrl+E) lists the aliases.")

    def open_in_label_tab(self) -> None:
        if self.document_id is not None:
            self._session.open_requested.emit(self.document_id, self._slot)


def _acceptable(shown: Case) -> Answer | None:
    """Returns the case's answer if it is a wrong value, which its label could accept."""
    return shown.answer if shown.verdict == "wrong" and shown.answer.value and not shown.answer.wrong_shape else None


def _remark(pointer: Pointer, shown_run: str) -> Remark:
    """Returns the pointer as the page draws it. Only another run than the card's is named."""
    text = pointer.text
    if pointer.run:
        text = f"{_READ if pointer.run == shown_run else pointer.run}: {text}"
    return Remark(text, pointer.places, pointer.bad, pointer.ours)
