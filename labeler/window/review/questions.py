"""People's questions, notes and skipped documents, for a reviewer to answer."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView

from labeler.window.by_field.task_bar import NextStep
from labeler.window.kit.actions import Action, bind
from labeler.window.kit.layouts import Rule, column, row
from labeler.window.kit.widgets import tool_button
from labeler.window.look.sizes import GAP, WIDE
from labeler.window.notes.conversation import Conversation, NoteBox
from labeler.window.notes.replies_file import load_replies, save_replies
from labeler.window.notes.wording import kind_of, one_line, open_text, subject
from labeler.window.review.entry_pane import EntryPane, places_of
from labeler.window.review.next_steps import go_to
from labeler.window.review.queue_view import QueueView
from labeler.window.session.session import Session
from projects.store.notes.note import Thread
from projects.store.queries.packages import has_merged
from projects.teams.packages.travelling import is_package
from schema.documents import Document
from schema.labels import Entry, Place, Row, Slot, Truth

_MOST_LISTED = 2000
"""The next are fetched as these are resolved."""
_HOW = "While labelling, Q leaves a question or a note on the current field, and Shift+Q skips a document."


def _has_thread(view: "QuestionsView") -> bool:
    return view.current is not None


def _is_open(view: "QuestionsView") -> bool:
    return _has_thread(view) and view.current.is_open


def _skips(view: "QuestionsView") -> bool:
    return _has_thread(view) and view.current.skips


def _in_a_package(view: "QuestionsView") -> bool:
    return is_package(view.session.project)


def _action(
    id: str,
    title: str,
    run: Callable[["QuestionsView"], object],
    *keys: str,
    enabled: Callable[["QuestionsView"], bool] = _has_thread,
    icon: str = "",
    group: int = 0,
) -> Action:
    return Action(id, title, "Review", run, keys, group, enabled, icon)


ACTIONS = (
    _action("reply", "Reply", lambda v: v.reply(), "Return", "Enter", icon="reply"),
    _action("resolve", "Resolve", lambda v: v.resolve(), "Ctrl+Return", "Ctrl+Enter", enabled=_is_open, icon="check"),
    _action("take_up", "Take the document up again", lambda v: v.take_up(), "Shift+Q", enabled=_skips, icon="undo-2"),
    _action("open", "Open in the Label tab", lambda v: v.open(), "O", icon="external-link"),
)
_OTHER_ACTIONS = (
    _action("stop_reply", "Stop writing", lambda v: v.list.setFocus(), "Esc", enabled=lambda v: v.box.hasFocus()),
    _action(
        "save_replies",
        "Save the replies for work packages…",
        lambda v: save_replies(v.session, v),
        enabled=lambda v: not _in_a_package(v),
        icon="upload",
        group=1,
    ),
    _action(
        "load_replies",
        "Load the reviewer's replies…",
        lambda v: load_replies(v.session, v),
        enabled=_in_a_package,
        icon="download",
        group=1,
    ),
)


class QuestionsView(QueueView):
    @property
    def key_hints(self) -> str:
        if self.current is None:
            return ""
        return "Enter: reply     Ctrl+Enter: resolve     O: open to correct     ↑ ↓: others     ?: keys"

    def __init__(self, session: Session) -> None:
        super().__init__(session, "What do people ask?", ("Document", "About", "Kind"), ACTIONS)
        bind(_OTHER_ACTIONS, self, repeat=False)
        self.list.setAccessibleName("Questions, notes and skipped documents")
        self.list.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(2, QHeaderView.ResizeMode.Fixed)
        self.list.header().resizeSection(2, self.fontMetrics().horizontalAdvance("Was skipped") + WIDE)
        self._drafts: dict[str, str] = {}
        """What was typed and not sent, by thread."""
        self._shown_uid = ""
        self.pane = EntryPane(session, crop_height=90)
        self.panes.append(self.pane)
        self.conversation = Conversation(session)
        self.box: NoteBox = NoteBox("Your reply")
        self.box.setPlaceholderText("Write a reply")
        self.box.sent.connect(self.reply)
        self.resolved = QCheckBox("Show the resolved")
        self.resolved.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.resolved.clicked.connect(self._switch_list)
        self._take_up = tool_button("Take up again", self.action("take_up"))
        self._resolve = tool_button("Resolve", self.action("resolve"))
        reply = tool_button("Reply", self.action("reply"), primary=True)
        self._open = tool_button("Open", self.action("open"))
        caption, name = ("Load replies…", "load_replies") if _in_a_package(self) else ("Save replies…", "save_replies")
        self._replies = tool_button(caption, self.action(name), flat=True)
        self.bar.add(self.resolved, self._replies, self._open)
        buttons = row(self._take_up, None, self._resolve, reply)
        details = column(
            self.pane, Rule(), self.conversation, self.box, buttons, stretch=self.conversation, spacing=GAP
        )
        self.lay_out(details, sizes=[420, 480, 440])
        session.labels_changed.connect(self.reload_if_shown)

    def _switch_list(self) -> None:
        self.start_counting()
        self.reload()

    def reload(self) -> None:
        notes, shows_resolved = self.session.project.notes, self.resolved.isChecked()
        threads = notes.resolved(_MOST_LISTED) if shows_resolved else notes.open(_MOST_LISTED)
        self.count.say(f"Resolved: {len(threads):,}" if shows_resolved else open_text(notes.open_counts()))
        self._replies.setVisible(_in_a_package(self) or has_merged(self.session.project.database))
        self._open.setVisible(bool(threads))
        if not threads:
            self._explain()
        is_writing = self.box.hasFocus()
        self.show_items(threads)
        if is_writing and threads:
            self.box.setFocus()

    def _explain(self) -> None:
        steps: list[NextStep] = [go_to(self, "Suspects")]
        if self.resolved.isChecked():
            self.empty.explain("Nothing has been resolved yet", _HOW)
        elif self.most_listed:
            self.empty.explain("Everything is resolved", "Replies stay beside their fields.", *steps, done=True)
        else:
            self.empty.explain("No open questions", f"{_HOW} They all come here, from work packages too.", *steps)

    def texts(self, item: Thread) -> Sequence[str]:
        about = subject(item.slot) if item.slot.name else one_line(item.said[0].text)
        return self.document_name(item.first.document_id), about, kind_of(item)

    def key(self, item: Thread) -> object:
        return item.uid

    def show_item(self, item: Thread) -> None:
        if item.uid != self._shown_uid:
            self._drafts[self._shown_uid] = self.box.toPlainText()
            self.box.setPlainText(self._drafts.pop(item.uid, ""))
            self._shown_uid = item.uid
        self.conversation.show_threads([item])
        self._take_up.setVisible(item.skips)
        self._resolve.setVisible(item.is_open)
        self._resolve.setText("Leave skipped" if item.skips else "Resolve")
        for document in self.session.project.documents.many([item.first.document_id]):
            self._show_subject(document, item)

    def _show_subject(self, document: Document, thread: Thread) -> None:
        truth = self.session.project.labels.get(document.id)
        entry, places = _looked_at(truth, thread.slot)
        if thread.first.place and not places:
            places = (thread.first.place,)
        self.show_page(document, (places, ""))
        title = f"{subject(thread.slot, truth)} · {document.name}"
        if thread.slot.name:
            self.pane.show_entry(title, document, thread.slot.name, entry)
            self.pane.crop.show_places(document, places, "open")
            self.pane.crop.setVisible(bool(places))
            self.pane.rows.hide()  # the page shows them, and the conversation needs the room
        else:
            checked, total, _ = document.progress
            self.pane.show_comment(document.name, "")
            self.pane.value.say("Skipped" if document.progress.status == "skipped" else "The whole document")
            self.pane.note.setText(f"{checked} of {total} checked")

    def reply(self) -> None:
        """Sends what is written, or else goes to the box."""
        thread, text = self.current, self.box.text
        if not text:
            self.box.setFocus()
        elif self._settle(lambda who: self.session.project.notes.reply(thread, text, who)):
            self.session.said.emit("Replied. It stays open until one of you resolves it.")
            if self.current and self.current.uid == thread.uid:
                self.step(1)

    def resolve(self) -> None:
        thread, text = self.current, self.box.text
        self._settle(lambda who: self.session.project.notes.resolve(thread, who, text))

    def take_up(self) -> None:
        thread, text = self.current, self.box.text
        if self._settle(lambda who: self.session.project.notes.take_up(thread.first.document_id, who, text)):
            self.session.said.emit(
                f"{self.document_name(thread.first.document_id)} is among the documents to do again."
            )

    def _settle(self, write: Callable[[str], object]) -> bool:
        """Runs a write that takes what is in the box. If it is refused, the text stays."""
        uid = self._shown_uid
        if not self.session.act(write):
            return False
        self._drafts.pop(uid, None)
        if uid == self._shown_uid:
            self.box.clear()
        self.setFocus()
        return True

    def open(self) -> None:
        self.session.open_requested.emit(self.current.first.document_id, self.current.slot)


def _looked_at(truth: Truth, slot: Slot) -> tuple[Entry | None, tuple[Place, ...]]:
    """Returns the slot's label, and where to look for it: for an empty cell, at its row."""
    if not slot.row:
        entry = truth.entries.get(slot.name)
        return entry, places_of(entry)
    row = next((each for each in truth.rows(slot.name) if each.id == slot.row), Row())
    cell = row.cells.get(slot.column)
    return cell, places_of(cell) or row.places
