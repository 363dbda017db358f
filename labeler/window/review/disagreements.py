"""Two versions of a label together, for a person to settle."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSizePolicy

from labeler.window.kit.actions import Action
from labeler.window.kit.jobs import AT_ONCE
from labeler.window.kit.layouts import Rule
from labeler.window.kit.widgets import Text, tool_button
from labeler.window.notes.label_notes import LabelNotes
from labeler.window.review.entry_pane import EntryPane, places_of
from labeler.window.review.next_steps import go_to
from labeler.window.review.queue_view import QueueView
from labeler.window.session.session import Session
from projects.editing.editor import Editor, Step
from projects.project import Project
from projects.review import disagreements
from projects.review.disagreements import Disagreement
from projects.review.likeness import differing_cells
from projects.teams.versions.disputes import named
from schema.fields import Schema
from schema.labels import Entry, Place, TableLabel
from schema.nesting.titles import title_of
from schema.wording import plural

_CROP_HEIGHT = 70
_SOURCES = {"blind": "labelled blind", "conflict": "from a merge"}
_ABOUT = {
    "value": "values differ",
    "place": "boxes differ",
    "details": "details differ",
    "rejected": "rejected",
}


def _waits(view: "DisagreementsView") -> bool:
    return view.current is not None and not view.settled.isChecked()


def _has_other(view: "DisagreementsView") -> bool:
    return _waits(view) and view.current.opinion.kind != "rejection"


def _is_printed_twice(view: "DisagreementsView") -> bool:
    return _waits(view) and disagreements.may_keep_both(view.current)


def _where(case: Disagreement, schema: Schema) -> str:
    if not (case.dispute and case.dispute.slots):
        return ""
    slots = [slot._replace(column=title_of(slot.column)) if slot.column else slot for slot in case.dispute.slots]
    first, *more = named(slots, schema.table(case.opinion.name), case.dispute.label, case.dispute.offered)
    where = f" in {first}" + (f", and {len(more):,} more" if more else "")
    return f"{where}. The rest of the table is the same in both"


def _places(case: Disagreement, entry: Entry | None) -> tuple[Place, ...]:
    if case.dispute and isinstance(entry, TableLabel):
        disputed = {slot.row for slot in case.dispute.slots}
        entry = entry.but(rows=tuple(each for each in entry.rows if each.id in disputed))
    return places_of(entry)


ACTIONS = (
    Action(
        "keep", "Keep the project's label", "Review", lambda v: v.settle(disagreements.keep), ("1",), 0, _waits, "check"
    ),
    Action(
        "take", "Take the other label", "Review", lambda v: v.settle(disagreements.take), ("2",), 0, _has_other, "check"
    ),
    Action(
        "both", "Keep both boxes", "Review", lambda v: v.settle(disagreements.keep_both), ("3",), 0, _is_printed_twice
    ),
    Action(
        "open",
        "Open to correct",
        "Review",
        lambda v: v.open(),
        ("O",),
        0,
        lambda v: v.current is not None,
        "external-link",
    ),
)


class DisagreementsView(QueueView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Which is right?", ("Document", "Field", "Why"), ACTIONS)
        self._keep = tool_button("Keep this", self.action("keep"))
        self._take = tool_button("Take this", self.action("take"))
        self._correct = tool_button("Open to correct", self.action("open"), primary=True)
        self._both = tool_button("Both are right: it is printed twice", self.action("both"))
        self._both.hide()
        self._open = tool_button("Open", self.action("open"))
        self.own = EntryPane(session, self._keep, crop_height=_CROP_HEIGHT)
        self.other = EntryPane(session, self._take, self._correct, crop_height=_CROP_HEIGHT)
        self.panes += (self.own, self.other)
        for pane in self.panes:
            pane.crops_rows = False
        self.settled = QCheckBox("Show the settled ones")
        self.settled.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.settled.toggled.connect(self._switch_list)
        self.heading = Text(wrap=True, bold=True)
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar.add(self.settled, self._open)
        self.notes = LabelNotes(session)
        self.lay_out(self.heading, self.notes, self._both, Rule(), self.own, Rule(), self.other, sizes=[410, 440, 510])
        session.labels_changed.connect(self._labels_changed)
        session.stepped.connect(self._show_step)

    @property
    def key_hints(self) -> str:
        if self.current is None:
            return ""
        if not _waits(self):
            return "O: open     ↑ ↓: others"
        answers = "1: keep the label     O: open to correct"
        if _has_other(self):
            both = "     3: both boxes" if _is_printed_twice(self) else ""
            answers = f"1: keep the upper     2: take the lower{both}     O: open"
        return f"{answers}     ↑ ↓: others     Ctrl+Z: undo"

    def reload(self) -> None:
        project, settled = self.session.project, self.settled.isChecked()
        find = partial(disagreements.disagreements, project, settled=settled)
        self.load(lambda _: find(), self._show, at_once=project.opinions.count() <= AT_ONCE)

    def _labels_changed(self, document_ids: list[int]) -> None:
        if self.isVisible() and len(document_ids) == 1:
            self._follow(document_ids[0])
        else:
            self.reload_if_shown()

    def _follow(self, document_id: int) -> None:
        """Lists one document's disagreements again."""
        project, settled = self.session.project, self.settled.isChecked()
        cases = [case for case in self.lines.items if case.opinion.document_id != document_id]
        cases += disagreements.disagreements(project, settled=settled, document_id=document_id)
        rows = {case.opinion.uid: row for row, case in enumerate(self.lines.items)}
        self._show(sorted(cases, key=lambda case: (case.opinion.at, rows.get(case.opinion.uid, -1))))
        if self.loading.is_running:
            self.reload()

    def _switch_list(self) -> None:
        self._show([])  # or the keys would settle what is listed from before
        self.start_counting()
        self.reload()

    def _show(self, cases: list[Disagreement]) -> None:
        settled = self.settled.isChecked()
        self.count.setText(f"{plural(len(cases), 'disagreement')} {'settled' if settled else 'to settle'}.")
        self._open.setVisible(bool(cases))
        text = "Rejected labels, blind labels that differ, and conflicts from merging a team's work come here."
        if settled:
            self.empty.explain("Nothing has been settled yet", text)
        elif self.most_listed:
            self.empty.explain("Every disagreement is settled", text, go_to(self, "Agreement"), done=True)
        else:
            self.empty.explain("Nothing to settle", text, go_to(self, "Second check"), go_to(self, "Blind"))
        self.show_items(cases)

    def texts(self, item: Disagreement) -> Sequence[str]:
        return (
            self.document_name(item.opinion.document_id),
            title_of(item.opinion.name),
            _ABOUT[item.about].capitalize(),
        )

    def key(self, item: Disagreement) -> object:
        return item.opinion.uid

    def show_item(self, item: Disagreement) -> None:
        opinion, settled = item.opinion, self.settled.isChecked()
        name = opinion.name
        own = opinion.against if settled else item.label
        other = item.dispute.offered if item.dispute else opinion.entry
        ending = "Corrected since." if settled else ""
        if opinion.settled_by:
            ending = f"Settled by {opinion.settled_by}."
        comment = "" if opinion.kind == "rejection" else opinion.comment
        self.heading.say(
            f"{title_of(name)}: {_ABOUT[item.about]}{_where(item, self.session.schema)}. {comment} {ending}"
        )
        self.notes.show_notes(opinion.document_id, name)
        self.hints_changed.emit()
        self._keep.setEnabled(_waits(self))
        self._take.setEnabled(_has_other(self))
        self._take.setVisible(opinion.kind != "rejection")
        self._correct.setVisible(opinion.kind == "rejection" and not settled)
        self.bar.question.setText("Was it rightly rejected?" if opinion.kind == "rejection" else "Which is right?")
        self._both.setVisible(_is_printed_twice(self))
        self._both.setEnabled(_is_printed_twice(self))
        for document in self.session.project.documents.many([opinion.document_id]):
            self.show_page(document, (_places(item, own), "1"), (_places(item, other), "2"))
            title = "1 · The project's label then" if settled else "1 · The project's label"
            self.own.show_entry(title, document, name, own, self._differing(item, own, other))
            if opinion.kind == "rejection":
                self.other.show_comment(f"{opinion.who} rejected it", opinion.comment)
            else:
                title = f"2 · {opinion.who}'s, {_SOURCES[opinion.kind]}"
                self.other.show_entry(title, document, name, other, self._differing(item, other, own))

    def _differing(self, case: Disagreement, table: Entry | None, other: Entry | None) -> set[tuple[str, str]]:
        if not (isinstance(table, TableLabel) and isinstance(other, TableLabel)):
            return set()
        if case.dispute:
            return case.dispute.cells_in(table)
        return differing_cells(self.session.schema, case.opinion.name, table, other)

    def settle(self, how: Callable[[Project, Editor, Disagreement, str], None]) -> None:
        case, session = self.current, self.session
        if self.allows_check():
            session.act(lambda who: how(session.project, session.editor, case, who))
            if self.loading.is_running:  # settling may change no label
                self._follow(case.opinion.document_id)

    def open(self) -> None:
        self.session.open_requested.emit(self.current.opinion.document_id, self.current.opinion.name)

    def _show_step(self, step: Step) -> None:
        if self.isVisible():
            self._follow(step.document_id)
            self.select_first(
                lambda case: case.opinion.document_id == step.document_id and case.opinion.name in step.after
            )
