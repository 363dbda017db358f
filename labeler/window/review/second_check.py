"""A second person confirms or rejects what someone else has checked."""

from bisect import insort
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from PySide6.QtCore import QEvent, QObject, QTimer

from labeler.window.canvas.marks import Mark
from labeler.window.editor import seen as glancing
from labeler.window.kit.actions import Action
from labeler.window.kit.dialog import Question
from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.layouts import Rule, row
from labeler.window.kit.preferences import Preferences
from labeler.window.kit.waiting import wait_for
from labeler.window.kit.widgets import confirm, tool_button
from labeler.window.look.sizes import WIDE
from labeler.window.notes.label_notes import LabelNotes
from labeler.window.review.entry_pane import EntryPane, entry_text, places_of
from labeler.window.review.next_steps import change_person, go_to
from labeler.window.review.queue_view import QueueView
from labeler.window.review.sight import Sight
from labeler.window.session.session import Session
from projects.editing.editor import Step
from projects.review import second_check
from projects.review.second_check import PendingCheck
from projects.review.second_tally import Tally, tally
from projects.system.progress import Cancelled, Monitor
from schema.documents import Document
from schema.errors import Refusal
from schema.labels import Changes, Entry, Label, TableLabel, Truth
from schema.nesting.titles import title_of
from schema.values.readings import refuse_unchosen
from schema.wording import plural

_MOST_LISTED = 2000
"""The next are fetched as these are checked."""
_REQUIRE_TWO = (
    "Require two checks in the whole project? A label that only one person has checked will no longer count in"
    " progress, runs, scores or exports. No label or check is lost, and you can change this back."
)
_REQUIRE_ONE = "Let one check be enough in the whole project? Labels that only one person has checked will count again."


def _has_label(view: "SecondCheckView") -> bool:
    return view.current is not None


ACTIONS = (
    Action(
        "confirm", "Confirm the label", "Review", lambda v: v.confirm(), ("Return", "Enter"), 0, _has_label, "check"
    ),
    Action(
        "confirm_document",
        "Confirm the document's labels that are in view",
        "Review",
        lambda v: v.confirm_document(),
        ("Ctrl+Return", "Ctrl+Enter"),
        0,
        _has_label,
        "check-check",
    ),
    Action("reject", "Reject with a comment…", "Review", lambda v: v.reject(), ("X",), 0, _has_label, "x"),
    Action("open", "Open in the Label tab", "Review", lambda v: v.open(), ("O",), 0, _has_label, "external-link"),
    Action("checks_needed", "Change how many checks a label needs…", "Review", lambda v: v.require(), (), 1),
)


class SecondCheckView(QueueView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Are these labels right?", ("Document", "Field", "Value"), ACTIONS)
        self._who = ""
        self._truth = Truth()
        """The current document's, as it is shown."""
        self._has_more = False
        self._sight = Sight(self.canvas)
        self._glance = QTimer(self, singleShot=True, interval=glancing.GLANCE_MS)
        self._fit_soon = QTimer(self, singleShot=True, interval=0)  # once the page has its room
        self._fit_soon.timeout.connect(self._fit_for_reading)
        self._tallying = LatestJob(self)
        self.pane, self.table_pane = EntryPane(session, crop_height=110), EntryPane(session, crop_height=0)
        self.table_pane.crops_rows = False
        self.notes = LabelNotes(session)
        self.panes.append(self.pane)
        self.required = tool_button("Require two checks…", self.action("checks_needed"), flat=True)
        self._answers = row(
            Rule(upright=True),
            tool_button("Open", self.action("open")),
            tool_button("Reject…", self.action("reject")),
            tool_button("Confirm label", self.action("confirm")),
            tool_button("Confirm document", self.action("confirm_document"), primary=True),
        )
        self.bar.add(self.required, self._answers)
        self.lay_out(self.pane, self.notes, self.table_pane, sizes=[420, 540, 400])
        self.lines.is_quiet = lambda item: not (self.document and self.document.id == item.document_id)
        self.list.viewport().installEventFilter(self)
        for pane in (self.pane, self.table_pane):
            pane.row_shown.connect(self._sight.note)
        self.table_pane.rows.cellClicked.connect(self._show_clicked_row)
        session.labels_changed.connect(self._labels_changed)
        session.stepped.connect(self._show_step)
        session.person_changed.connect(self._sight.forget)

    @property
    def key_hints(self) -> str:
        if self.current is None:
            return ""
        return (
            "Ctrl+Enter: confirm the document     Enter: confirm the label     X: reject     O: open"
            "     ↑ ↓: other labels     Ctrl+Z: undo     ?: keys"
        )

    def reload(self) -> None:
        project = self.session.project
        self._who = who = Preferences().name
        self._show_requirement()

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
            left = second_check.queue(self.session.project, self._who, document_ids[0])
            for item in left:
                insort(items, item)
            if left and self.current and self.current.document_id == document_ids[0] and max(left) < self.current:
                self._go_to_label(min(left).name)  # the document is not done, though its last label is
            self._show(items)
        runs_low = self._has_more and len(self.lines.items) < _MOST_LISTED // 2
        if not is_followed or runs_low or self.loading.is_running:
            self.reload_if_shown()

    def _show(self, items: list[PendingCheck]) -> None:
        self._answers.setVisible(bool(items))
        self._count(len(items))
        self.show_items(items)
        if not items:
            self._explain()
            if self.most_listed:
                project = self.session.project
                self._tallying.run(lambda _: tally(project), self._sum_up, at_once=self.session.is_small)

    def _count(self, waiting: int) -> None:
        number = plural(waiting, "label")
        if self._has_more:
            self.count.setText(f"At least {number} for you to check.")
        elif waiting < self.most_listed:
            self.count.setText(f"{self.most_listed - waiting:,} done, and {number} left for you to check.")
        else:
            self.count.setText(f"{number} for you to check.")

    def _sum_up(self, result: Tally) -> None:
        step = go_to(self, "Disagreements" if result.to_settle else "Agreement")
        self.empty.explain("The second check is done", result.in_words(), step, done=True)

    def _explain(self) -> None:
        other_person = change_person(self, self._who)
        if not self._who:
            self.empty.explain(
                "Who is checking?", "A second check is of labels that someone else has checked.", other_person
            )
        elif self.most_listed:
            self.empty.explain("The second check is done", "Counting…", done=True)
        else:
            text = (
                f"You are {self._who}, and a second check is of labels that someone else has checked. "
                "Working alone, you can go through the labels that look wrong."
            )
            self.empty.explain("Nothing waits for your check", text, other_person, go_to(self, "Suspects"))

    def texts(self, item: PendingCheck) -> Sequence[str]:
        entry = self.session.project.labels.get(item.document_id).entries.get(item.name)
        return self.document_name(item.document_id), title_of(item.name), self._in_a_line(item.name, entry)

    def _in_a_line(self, name: str, entry: Entry | None) -> str:
        if isinstance(entry, TableLabel):
            return plural(len(entry.rows), "row")
        return entry_text(self.session.schema.field(name), entry)

    def key(self, item: PendingCheck) -> object:
        return item.document_id, item.name

    def _lines_of_document(self) -> range:
        """Returns the list's rows that are of the current label's document."""
        items, at = self.lines.items, self.list.currentIndex().row()
        if self.current is None:
            return range(0)
        first = last = at
        while first > 0 and items[first - 1].document_id == items[at].document_id:
            first -= 1
        while last + 1 < len(items) and items[last + 1].document_id == items[at].document_id:
            last += 1
        return range(first, last + 1)

    def _waiting(self) -> dict[str, Entry]:
        names = (self.lines.items[at].name for at in self._lines_of_document())
        entries = self._truth.entries
        return {name: entries[name] for name in names if name in entries}

    def show_item(self, item: PendingCheck) -> None:
        project = self.session.project
        self._truth = project.labels.get(item.document_id)
        entry = self._truth.entries.get(item.name)
        self.notes.show_notes(item.document_id, item.name)
        for document in project.documents.many([item.document_id]):
            if is_new := not (self.document and self.document.id == document.id):
                self._begin_document()
            self._show_table_beside(document, is_needed=not isinstance(entry, TableLabel))
            if places_of(entry) or self.document != document:
                self.show_page(document, (places_of(entry), ""))
            else:  # nothing to turn to, so the page stays where the person has it
                self.turn_to(self.canvas.page)
            self.pane.show_entry(f"{title_of(item.name)} · {document.name}", document, item.name, entry)
            self.pane.show_help()
            if is_new:
                self._fit_soon.start()

    def _begin_document(self) -> None:
        self._sight.forget()
        self._glance.start()
        self.list.viewport().update()
        for at in (self._lines_of_document()[-1], self.list.currentIndex().row()):
            self.list.scrollTo(self.lines.index(at, 0))

    def _fit_for_reading(self) -> None:
        self._sight.make_legible([place for entry in self._waiting().values() for place in places_of(entry)])
        if self.current and (places := places_of(self._truth.entries.get(self.current.name))):
            self.canvas.reveal(places[0].box)

    def _show_table_beside(self, document: Document, *, is_needed: bool) -> None:
        """Shows the document's first waiting table under a field, so that both can be confirmed together."""
        waiting = self._waiting().items()
        tables = [(name, entry) for name, entry in waiting if isinstance(entry, TableLabel) and entry.rows]
        self.table_pane.setVisible(is_needed and bool(tables))
        self.details.setStretchFactor(self.pane, int(self.table_pane.isHidden()))
        if is_needed and tables:
            name, table = tables[0]
            self.table_pane.show_entry(title_of(name), document, name, table)

    def _show_clicked_row(self, number: int) -> None:
        name = self.table_pane.name
        if self._go_to_label(name):
            self.pane.lead_with_row(number)
            self.list.setFocus()

    def marks(self, page: int) -> list[Mark]:
        marks = []
        for name, entry in self._waiting().items():
            is_field = isinstance(entry, Label)
            is_current = is_field and name == self.current.name
            for at, box in enumerate(place.box for place in places_of(entry) if place.page == page):
                badge = title_of(name) if is_field and not at else ""
                marks.append(Mark(box, "open", badge=badge, current=is_current))
        return marks

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self._note_listed()
        return False

    def _note_listed(self) -> None:
        """Notes the document's values that the list shows whole. The current one is whole beside the page."""
        room, entries = self.list.viewport().rect(), self._truth.entries
        for at in self._lines_of_document():
            name, cell = self.lines.items[at].name, self.lines.index(at, 2)
            rect, label = self.list.visualRect(cell), entries.get(name)
            fits = self.list.fontMetrics().horizontalAdvance(cell.data()) + WIDE <= rect.width()
            is_listed = fits and room.contains(rect) and cell.data() == self._in_a_line(name, label)
            if isinstance(label, Label) and (is_listed or name == self.current.name):
                self._sight.note(name, label)

    def _had_a_glance(self) -> bool:
        if is_too_soon := self._glance.isActive():
            self.session.said.emit("That had only just appeared, so nothing was confirmed. Look, and press again.")
        return not is_too_soon

    def confirm(self) -> None:
        item, session = self.current, self.session
        entry = self._truth.entries.get(item.name)
        if not (entry and self.allows_check()) or (isinstance(entry, TableLabel) and not self._had_a_glance()):
            return
        self._sight.note_page()
        if isinstance(entry, TableLabel) and (number := self._sight.first_unseen_row(item.name, entry)) is not None:
            self._go_to_unseen(item.name, entry)
            session.said.emit(f"Nothing was confirmed yet: row {number + 1:,} had not been in view. Here it is.")
        else:
            session.act(
                partial(second_check.confirm, session.project, session.editor, item.document_id, item.name, entry)
            )

    def confirm_document(self) -> None:
        """Confirms, in one step, the labels whose values and boxes have been in view. Then it shows the others."""
        item, say = self.current, self.session.said.emit
        if not (self._had_a_glance() and self.allows_check()):
            return
        self._sight.note_page()
        if isinstance(label := self._truth.entries.get(item.name), Label):
            self._sight.note(item.name, label)
        truth, waiting = self._truth, self._waiting()
        ready = self._ready(waiting)

        def confirmed(who: str) -> Changes:
            return {name: entry.checked_by(who) for name, entry in ready.items()}

        left = {name: entry for name, entry in waiting.items() if name not in ready}
        following = min(left, key=lambda name: self._turn_of(name, left[name]), default=None)
        self._go_to_label(following or next(iter(waiting), ""))  # so that the list keeps its place as lines leave it
        if ready and not self.session.edit(item.document_id, truth, confirmed, "second check"):
            return
        done = f"Confirmed {plural(len(ready), 'label')}" if ready else "Nothing was confirmed yet"
        if following:
            self._go_to_unseen(following, left[following])
            say(self._refusal(following, left[following]) or f"{done}. Here is the rest: look, and press again.")
        else:
            say(f"{done} of {self.document_name(item.document_id)}.")

    def _ready(self, waiting: dict[str, Entry]) -> dict[str, Entry]:
        """Returns those that may be confirmed. One without a box waits until the others' boxes have been in view."""
        is_through = not any(map(self._sight.unseen_places, waiting.values()))
        return {
            name: entry
            for name, entry in waiting.items()
            if self._sight.has_seen(name, entry) and (is_through or places_of(entry)) and not self._refusal(name, entry)
        }

    def _refusal(self, name: str, entry: Entry) -> str:
        try:
            refuse_unchosen(self.session.schema, name, entry)
        except Refusal as refusal:
            return str(refusal)
        return ""

    def _turn_of(self, name: str, entry: Entry) -> tuple[int, int, float]:
        """Orders what is left: unseen boxes down the pages, then unread values, then what can't be confirmed."""
        if places := self._sight.unseen_places(entry):
            return 0, places[0].page, places[0].box.top
        return 1 + self._sight.has_seen(name, entry), 0, 0

    def _go_to_label(self, name: str) -> bool:
        document_id = self.document and self.document.id
        return self.select_first(lambda item: (item.document_id, item.name) == (document_id, name))

    def _go_to_unseen(self, name: str, entry: Entry) -> None:
        self._go_to_label(name)
        places = self._sight.unseen_places(entry)
        if isinstance(entry, TableLabel) and (number := self._sight.first_unseen_row(name, entry)) is not None:
            self.pane.lead_with_row(number)
            places = self._sight.unseen_places(entry.rows[number])
        if places:
            self.turn_to(places[0].page)
            self._sight.make_legible(places[:1])
            self.lead_with_place(places[0])
        self._glance.start()

    def reject(self) -> None:
        item, session = self.current, self.session
        seen = self._truth.entries.get(item.name)
        about = "What is wrong with it? Whoever corrects the label will read this."
        comment = Question(self, "Reject the label", about, "Reject").answer()
        if comment is not None and seen:
            project, editor = session.project, session.editor
            if session.act(
                lambda who: second_check.reject(project, editor, item.document_id, item.name, seen, comment, who)
            ):
                session.said.emit(f"Rejected {title_of(item.name)}. It now waits under Disagreements.")

    def open(self) -> None:
        self.session.open_requested.emit(self.current.document_id, self.current.name)

    def _show_requirement(self) -> None:
        self.required.setText(
            "Two checks required…" if self.session.schema.checks_needed > 1 else "Require two checks…"
        )

    def require(self) -> None:
        project, required = self.session.project, self.session.schema.checks_needed == 1
        question, verb = (_REQUIRE_TWO, "Require two checks") if required else (_REQUIRE_ONE, "Require one check")
        if not confirm(self, question, verb):
            return
        require = partial(second_check.require, project, required)
        with suppress(Cancelled):
            self.session.act(lambda who: wait_for(self, "Counting again", partial(require, who), writes_to=project))
        self._show_requirement()

    def _show_step(self, step: Step) -> None:
        if self.isVisible():
            self._labels_changed([step.document_id])
            self.select_first(lambda item: item.document_id == step.document_id and item.name in step.after)
