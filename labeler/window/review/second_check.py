"""A second person confirms or rejects what someone else has checked."""

from bisect import insort
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QInputDialog

from labeler.window.kit.actions import Action
from labeler.window.kit.layouts import row
from labeler.window.kit.preferences import Preferences
from labeler.window.kit.waiting import wait_for
from labeler.window.kit.widgets import tool_button
from labeler.window.notes.label_notes import LabelNotes
from labeler.window.review.entry_pane import EntryPane, places_of
from labeler.window.review.next_steps import change_person, go_to
from labeler.window.review.queue_view import QueueView
from labeler.window.session.session import Session
from projects.editing.editor import Step
from projects.review import second_check
from projects.review.second_check import PendingCheck
from projects.system.progress import Cancelled, Monitor
from schema.labels import Entry
from schema.nesting.titles import title_of
from schema.wording import plural

_MOST_LISTED = 2000
"""The next are fetched as these are checked."""


def _has_label(view: "SecondCheckView") -> bool:
    return view.current is not None


ACTIONS = (
    Action(
        "confirm", "Confirm the label", "Review", lambda v: v.confirm(), ("Return", "Enter"), 0, _has_label, "check"
    ),
    Action("reject", "Reject with a comment…", "Review", lambda v: v.reject(), ("X",), 0, _has_label, "x"),
    Action("open", "Open in the Label tab", "Review", lambda v: v.open(), ("O",), 0, _has_label, "external-link"),
)


class SecondCheckView(QueueView):
    key_hints = "Enter: confirm     X: reject     O: open     ↑ ↓: other labels     Ctrl+Z: undo     ?: keys"

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Is this label right?", ("Document", "Field", "Checked by"), ACTIONS)
        self._who = ""
        self._seen: Entry | None = None
        self._has_more = False
        self.pane = EntryPane(session, crop_height=130)
        self.notes = LabelNotes(session)
        self.panes.append(self.pane)
        self.required = QCheckBox("Count only labels that two people checked")
        self.required.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.required.setToolTip("For the whole project: progress, runs, scores and exports.")
        self.required.clicked.connect(self._require)
        self._answers = row(
            tool_button("Open", self.action("open")),
            tool_button("Reject…", self.action("reject")),
            tool_button("Confirm", self.action("confirm"), primary=True),
        )
        self.bar.add(self.required, self._answers)
        self.lay_out(self.pane, self.notes, sizes=[340, 520, 480])
        session.labels_changed.connect(self._labels_changed)
        session.stepped.connect(self._show_step)

    def reload(self) -> None:
        project = self.session.project
        self._who = who = Preferences().name
        self.required.setChecked(self.session.schema.checks_needed > 1)

        def find(_: Monitor) -> list[PendingCheck]:
            return [*islice(second_check.Queue(project, who), _MOST_LISTED)] if who else []

        self.load(find, self._found, at_once=self.session.is_small or not who)

    def _found(self, items: list[PendingCheck]) -> None:
        self._has_more = len(items) == _MOST_LISTED
        self._show(items)

    def _labels_changed(self, document_ids: list[int]) -> None:
        is_followed = self.isVisible() and self._who and len(document_ids) == 1
        if is_followed:
            items = [item for item in self.lines.items if item.document_id != document_ids[0]]
            for item in second_check.queue(self.session.project, self._who, document_ids[0]):
                insort(items, item)
            self._show(items)
        runs_low = self._has_more and len(self.lines.items) < _MOST_LISTED // 2
        if not is_followed or runs_low or self.loading.is_running:
            self.reload_if_shown()

    def _show(self, items: list[PendingCheck]) -> None:
        number = plural(len(items), "label")
        if self._has_more:
            number = f"At least {number}"
        self.count.setText(f"{number} for you to check.")
        self._answers.setVisible(bool(items))
        if not items:
            self._explain()
        self.show_items(items)

    def _explain(self) -> None:
        other_person = change_person(self, self._who)
        if not self._who:
            self.empty.explain(
                "Who is checking?", "A second check is of labels that someone else has checked.", other_person
            )
        elif self.most_listed:
            text = (
                "You have been through every label that waited for you. Any that you rejected are under Disagreements."
            )
            self.empty.explain("The second check is done", text, go_to(self, "Disagreements"), done=True)
        else:
            text = (
                f"You are {self._who}, and a second check is of labels that someone else has checked. "
                "Working alone, you can go through the labels that look wrong."
            )
            self.empty.explain("Nothing waits for your check", text, other_person, go_to(self, "Suspects"))

    def texts(self, item: PendingCheck) -> Sequence[str]:
        return self.document_name(item.document_id), title_of(item.name), ", ".join(item.checked_by)

    def key(self, item: PendingCheck) -> object:
        return item.document_id, item.name

    def show_item(self, item: PendingCheck) -> None:
        project = self.session.project
        self._seen = project.labels.get(item.document_id).entries.get(item.name)
        self.notes.show_notes(item.document_id, item.name)
        for document in project.documents.many([item.document_id]):
            self.show_page(document, (places_of(self._seen), ""))
            self.pane.show_entry(f"{title_of(item.name)} · {document.name}", document, item.name, self._seen)

    def confirm(self) -> None:
        item, seen, session = self.current, self._seen, self.session
        if seen and self.allows_check():
            session.act(
                partial(second_check.confirm, session.project, session.editor, item.document_id, item.name, seen)
            )

    def reject(self) -> None:
        item, seen, session = self.current, self._seen, self.session
        asking = QInputDialog(self)
        asking.setWindowTitle("Reject the label")
        asking.setLabelText("What is wrong with it? Whoever corrects the label will read this.")
        asking.setOkButtonText("Reject")
        given, comment = asking.exec(), asking.textValue()
        asking.deleteLater()
        if given and seen:
            project, editor = session.project, session.editor
            if session.act(
                lambda who: second_check.reject(project, editor, item.document_id, item.name, seen, comment, who)
            ):
                session.said.emit(f"Rejected {title_of(item.name)}. It now waits under Disagreements.")

    def open(self) -> None:
        self.session.open_requested.emit(self.current.document_id, self.current.name)

    def _require(self, required: bool) -> None:
        project = self.session.project
        require = partial(second_check.require, project, required)
        with suppress(Cancelled):
            self.session.act(lambda who: wait_for(self, "Counting again", partial(require, who), writes_to=project))
        self.required.setChecked(self.session.schema.checks_needed > 1)

    def _show_step(self, step: Step) -> None:
        if self.isVisible():
            self._labels_changed([step.document_id])
            self.select_first(lambda item: item.document_id == step.document_id and item.name in step.after)
