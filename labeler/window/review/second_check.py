"""A second person confirms or rejects what someone else has checked."""

from bisect import insort
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QInputDialog

from labeler.window.kit.actions import Action
from labeler.window.kit.layouts import column, row
from labeler.window.kit.preferences import Preferences
from labeler.window.kit.waiting import wait_for
from labeler.window.kit.widgets import button, tool_button
from labeler.window.review.entry_pane import EntryPane, places_of
from labeler.window.review.queue_view import QueueView
from labeler.window.session.session import Session
from projects.editing.editor import Step
from projects.review import second_check
from projects.review.second_check import PendingCheck
from projects.system.progress import Cancelled, Monitor
from schema.labels import Entry
from schema.wording import plural

_MOST_LISTED = 2000
"""The next are fetched as these are checked."""


def _has_label(view: "SecondCheckView") -> bool:
    return view.current is not None


ACTIONS = (
    Action("confirm", "Confirm the label", "Review", lambda view: view.confirm(), ("Return", "Enter"), 0, _has_label),
    Action("reject", "Reject with a comment…", "Review", lambda view: view.reject(), ("X",), 0, _has_label),
    Action("open", "Open in the Label tab", "Review", lambda view: view.open(), ("O",), 0, _has_label),
)


class SecondCheckView(QueueView):
    key_hints = "Enter: confirm     X: reject     O: open     ↑ ↓: other labels     Ctrl+Z: undo     ?: keys"

    def __init__(self, session: Session) -> None:
        super().__init__(session, ("Document", "Field", "Checked by"), ACTIONS)
        self._who = ""
        self._seen: Entry | None = None
        self._has_more = False
        self.pane = EntryPane(session, "open")
        self.panes.append(self.pane)
        self.required = QCheckBox("A label counts only after a second check")
        self.required.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.required.setToolTip("For the whole project: progress, runs, scores and exports.")
        self.required.clicked.connect(self._require)
        self._give_name = button("Give your name…", session.who)
        self.empty.column.insertWidget(3, self._give_name, alignment=Qt.AlignmentFlag.AlignHCenter)
        captions = (("✓ Confirm", "confirm"), ("✗ Reject…", "reject"), ("Open", "open"))
        buttons = row(*(tool_button(caption, self.action(name)) for caption, name in captions), None)
        detail = column(buttons, self.pane, stretch=self.pane)
        self.lay_out(row(self.count, None, self.required), detail, [400, 500, 440])
        session.labels_changed.connect(self._labels_changed)
        session.stepped.connect(self._show_step)

    def reload(self) -> None:
        project = self.session.project
        self._who = who = Preferences().name
        self.required.setChecked(self.session.schema.checks_needed > 1)
        self._give_name.setVisible(not self._who)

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
        self.count.say(f"{number} for you to check.")
        text = "Labels that someone else has checked come here. Edit > Your name says who you are."
        self.show_items(items, "Nothing waits for your check" if self._who else "Who is checking?", text)

    def texts(self, item: PendingCheck) -> Sequence[str]:
        return self.document_name(item.document_id), item.name, ", ".join(item.checked_by)

    def key(self, item: PendingCheck) -> object:
        return item.document_id, item.name

    def show_item(self, item: PendingCheck) -> None:
        project = self.session.project
        self._seen = project.labels.get(item.document_id).entries.get(item.name)
        for document in project.documents.many([item.document_id]):
            self.show_page(document, (places_of(self._seen), "open", ""))
            self.pane.show_entry(item.name, document, item.name, self._seen)

    def confirm(self) -> None:
        item, seen, session = self.current, self._seen, self.session
        if seen and self.allows_check():
            session.act(
                partial(second_check.confirm, session.project, session.editor, item.document_id, item.name, seen)
            )

    def reject(self) -> None:
        item, seen, session = self.current, self._seen, self.session
        question = "What is wrong with it? Whoever mends the label will read this."
        comment, given = QInputDialog.getText(self, "Reject the label", question)
        if given and seen:
            project, editor = session.project, session.editor
            if session.act(
                lambda who: second_check.reject(project, editor, item.document_id, item.name, seen, comment, who)
            ):
                session.said.emit(f"Rejected {item.name}. It doesn't count until it is mended or upheld.")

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
