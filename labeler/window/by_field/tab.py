"""The Check by field tab: one field across many documents."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QSplitter, QStackedWidget, QToolButton, QWidget

from labeler.window.by_field.checking import Checking
from labeler.window.by_field.excerpt import Excerpt
from labeler.window.by_field.grid import TileGrid
from labeler.window.by_field.items import EXTRA_FIELDS, TileItem, targets
from labeler.window.by_field.listing import LabelListing
from labeler.window.by_field.task_bar import NextStep, NothingToJudge, TaskBar, offer_on_right_click
from labeler.window.by_field.tile import item_look, item_text, item_title, notes
from labeler.window.canvas.crop import first_page
from labeler.window.editor.looks import provenance, suggested_by
from labeler.window.editor.reading_buttons import (
    FIRST_READING,
    OTHER_READING,
    READING_KEYS,
    ReadingButtons,
    choice_hints,
    other_reading_hint,
)
from labeler.window.kit.actions import Action, bind, bound_action
from labeler.window.kit.details import Details, breakable
from labeler.window.kit.layouts import Pane, fill, row
from labeler.window.kit.tab_order import TabsInOrder
from labeler.window.kit.widgets import Text, announce, tool_button
from labeler.window.look.sizes import WIDE
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects.editing.editor import Step
from projects.store.queries.by_field import FieldOrColumn, Show, Spot, has_extra_fields
from schema.labels import Slot
from schema.nesting.titles import title_of

_SHOWN: dict[Show, str] = {"open": "To check", "checked": "Checked", "all": "All"}
_ZOOM_STEP = 1.4


def _has_tile(tab: "ByFieldTab") -> bool:
    return tab.grid.spot is not None


def _is_not_typing(tab: "ByFieldTab") -> bool:
    return _has_tile(tab) and not tab.checking.typing


def _action(
    id: str,
    title: str,
    menu: str,
    run: Callable[["ByFieldTab"], object],
    *keys: str,
    group: int = 0,
    enabled: Callable[["ByFieldTab"], bool] | None = _is_not_typing,
    icon: str = "",
) -> Action:
    return Action(f"by_field_{id}", title, menu, run, keys, group, enabled, icon)


_CHECKS = (
    _action(
        "check",
        "Check and move on",
        "Label",
        lambda t: t.checking.check(),
        "Return",
        "Enter",
        enabled=_has_tile,
        icon="check",
    ),
    _action(
        "screen",
        "Check all in view",
        "Label",
        lambda t: t.checking.check_screen(),
        "Ctrl+Return",
        "Ctrl+Enter",
        icon="check-check",
    ),
    _action("value", "Check the value only", "Label", lambda t: t.checking.check(place=False), "Shift+V"),
    _action("first_reading", FIRST_READING, "Label", lambda t: t.checking.choose(0), READING_KEYS[0]),
    _action("other_reading", OTHER_READING, "Label", lambda t: t.checking.choose(1), READING_KEYS[1]),
    _action("uncheck", "Take the check back", "Label", lambda t: t.checking.uncheck(), "Ctrl+U"),
    _action(
        "not_printed",
        "Absent: not printed",
        "Label",
        lambda t: t.checking.mark_absent("not_printed"),
        "N",
        group=2,
        icon="ban",
    ),
    _action("cut_off", "Absent: cut off", "Label", lambda t: t.checking.mark_absent("cut_off"), "C", group=2),
    _action("unreadable", "Absent: unreadable", "Label", lambda t: t.checking.mark_absent("unreadable"), "U", group=2),
)
_OTHER_ACTIONS = (
    _action("type", "Type the value", "Label", lambda t: t.checking.start_typing(), "E", "F2", group=1, icon="pencil"),
    _action("stop", "Stop typing", "Label", lambda t: t.checking.stop_typing(), "Esc", group=1, enabled=_has_tile),
    _action("open", "Open in the Label tab", "Label", lambda t: t.open_page(), "O", group=3, icon="external-link"),
    _action("right", "Next tile", "Go", lambda t: t.grid.move_by(columns=1), "Right"),
    _action("left", "Previous tile", "Go", lambda t: t.grid.move_by(columns=-1), "Left"),
    _action("down", "Tile below", "Go", lambda t: t.grid.move_by(rows=1), "Down"),
    _action("up", "Tile above", "Go", lambda t: t.grid.move_by(rows=-1), "Up"),
    _action("next_screen", "Next screen", "Go", lambda t: t.grid.move_by(screens=1), "PgDown"),
    _action("previous_screen", "Previous screen", "Go", lambda t: t.grid.move_by(screens=-1), "PgUp"),
    _action("first", "First tile", "Go", lambda t: t.grid.select(0), "Home"),
    _action("last", "Last tile", "Go", lambda t: t.grid.select(len(t.listing.spots)), "End"),
    _action("next_page", "Next page, where there is no box", "Go", lambda t: t.turn_page(1), "]", group=1),
    _action("previous_page", "Previous page", "Go", lambda t: t.turn_page(-1), "[", group=1),
    _action(
        "next_field", "Next field", "Go", lambda t: t.step_field(1), "D", group=2, enabled=None, icon="arrow-right"
    ),
    _action("previous_field", "Previous field", "Go", lambda t: t.step_field(-1), "A", group=2, enabled=None),
    _action("larger", "Larger tiles", "View", lambda t: t.grid.zoom(_ZOOM_STEP), "Ctrl++", "Ctrl+=", group=1),
    _action("smaller", "Smaller tiles", "View", lambda t: t.grid.zoom(1 / _ZOOM_STEP), "Ctrl+-", group=1),
    _action("relist", "List again", "View", lambda t: t.relist(), "F5", group=1, enabled=None),
)

_MENU = (
    ("by_field_check", "by_field_value", "by_field_uncheck"),
    ("by_field_type", "by_field_not_printed", "by_field_cut_off", "by_field_unreadable"),
    ("by_field_open",),
)


def _origin(item: TileItem) -> str:
    if item.stored:
        return provenance(item.stored)
    return f"{suggested_by(item.suggestion)}." if item.suggestion else ""


def _title(target: FieldOrColumn) -> str:
    return " › ".join(map(title_of, filter(None, target))) or "Extra fields"


class ByFieldTab(TabsInOrder):
    hints_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._targets: list[FieldOrColumn] = []
        self._left_at: Spot | None = None
        """Where to go once the list has got that far."""
        self.listing: LabelListing = LabelListing(session, self)
        self.grid: TileGrid = TileGrid(self.listing, session)
        self.page = Excerpt(session)
        self.checking: Checking = Checking(session, self.listing, self.grid, self.page)
        self.empty = NothingToJudge("inbox")
        splitter = QSplitter(childrenCollapsible=False)
        splitter.setObjectName("by_field_splitter")
        splitter.addWidget(self.grid)
        splitter.addWidget(self._side())
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([1000, 350])
        self._stack = QStackedWidget()
        self._stack.addWidget(splitter)
        self._stack.addWidget(self.empty)
        self._bind()
        fill(self, self._bar(), self._stack, stretch=self._stack).setSpacing(0)
        offer_on_right_click(self.grid, self._stack, *_MENU)
        self.setFocusProxy(self.grid)
        self.listing.grew.connect(self._grew)
        self.grid.changed.connect(self._show_current)
        self.grid.double_clicked.connect(self.open_page)
        self.checking.typing_changed.connect(self._show_current)
        session.schema_changed.connect(self._list_afresh)
        session.stepped.connect(self._show_step)
        self._offer_targets()

    def _bind(self) -> None:
        bind(_CHECKS, self, repeat=False)  # a key held down has looked at nothing
        bind(_OTHER_ACTIONS, self)
        # Only while the tiles have the focus, so that the boxes above keep their arrows and Enter.
        for action in self.actions():
            self._stack.addAction(action)
            self.removeAction(action)

    def _bar(self) -> TaskBar:
        self.bar = TaskBar("Does each value match its page?")
        self.field, self.which, self.count = QComboBox(), QComboBox(), self.bar.count
        self.field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.field.setMaximumWidth(240)
        self.which.addItems(list(_SHOWN.values()))
        for caption, box in (("Field", self.field), ("Show", self.which)):
            box.setAccessibleName(caption)
            box.activated.connect(lambda: self.relist())
        self.bar.lead_with(self.field, self.which)
        self._check = self._button("Check", "check", primary=True)
        self._next_field = self._button("Next field", "next_field", primary=True)
        self._answers = row(
            self._button("Open", "open"),
            self._button("Not printed", "not_printed"),
            self._button("Type", "type"),
            self._button("Check all in view", "screen"),
            self._check,
            self._next_field,
        )
        self.bar.add(self._answers)
        return self.bar

    def _button(self, caption: str, name: str, *, primary: bool = False) -> QToolButton:
        return tool_button(caption, bound_action(self._stack, f"by_field_{name}"), primary=primary)

    def _side(self) -> QWidget:
        self.page.setAccessibleName("The current tile's page")
        self.page.setMinimumHeight(160)
        self.value = Text(wrap=True, size="large")
        self.origin = Text(wrap=True)
        self.notes = Text(wrap=True)
        self.readings = ReadingButtons()
        self.readings.chosen.connect(self.checking.choose)
        side = Pane()
        words = Details(self.value, self.readings, self.notes, self.origin, least_lines=5)
        fill(side, words, self.page, stretch=self.page).setContentsMargins(WIDE, WIDE, WIDE, WIDE)
        return side

    @property
    def key_hints(self) -> str:
        if not self.listing.spots:
            return "A, D: other fields     ?: keys"
        if self.checking.typing:
            return "Enter: save and check the value     Esc: leave it as it was"
        if (item := self.grid.item) and item.to_choose:
            return "     ".join((*choice_hints(item.to_choose), "E: type", "O: open", "?: keys"))
        return "Enter: check     Ctrl+Enter: check all in view     E: type     N: not printed     O: open     ?: keys"

    def _offer_targets(self) -> None:
        before, at = self.field.currentText(), max(self.field.currentIndex(), 0)
        self._targets = list(targets(self._session.schema))
        if has_extra_fields(self._session.project.database):
            self._targets.append(EXTRA_FIELDS)
        titles = [_title(target) for target in self._targets]
        self.field.clear()
        self.field.addItems(titles)
        self.field.setCurrentIndex(titles.index(before) if before in titles else min(at, len(titles) - 1))

    def place(self) -> dict[str, str | int]:
        document_id, row = self._left_at or self.grid.spot or (0, "")
        return {"field": self.field.currentText(), "show": self._show, "document": document_id, "row": row}

    def go_to(self, place: dict[str, Any]) -> None:
        if (at := self.field.findText(str(place.get("field")))) < 0:
            return
        self.field.setCurrentIndex(at)
        if place.get("show") in list(_SHOWN):
            self.which.setCurrentText(_SHOWN[place["show"]])
        if isinstance(document_id := place.get("document"), int):
            self._left_at = document_id, str(place.get("row", ""))
        if self.isVisible():
            self.relist(self._left_at)

    @property
    def _show(self) -> Show:
        return list(_SHOWN)[self.which.currentIndex()]

    def _list_afresh(self) -> None:
        self._offer_targets()
        if self.isVisible():
            self.relist(self.grid.spot)

    def relist(self, at: Spot | None = None) -> None:
        self.checking.stop_typing()
        self._left_at = at
        self.grid.reset()
        target = self._targets[self.field.currentIndex()] if self._targets else None
        self.listing.start(target, self._show)
        self.setFocus()

    def step_field(self, by: int) -> None:
        if self._targets:
            self.field.setCurrentIndex((self.field.currentIndex() + by) % len(self._targets))
            self.relist()

    def _grew(self) -> None:
        listing = self.listing
        had_focus = self.hasFocus()
        self._stack.setCurrentIndex(0 if listing.spots else 1)
        self.setFocusProxy(self.grid if listing.spots else self.empty)
        if had_focus:
            self.setFocus()
        if not listing.spots:
            self._explain()
        if self._left_at and listing.target and (listing.complete or listing.reached >= self._left_at[0]):
            index = listing.index_near(self._left_at)
            self._left_at = None
            self.grid.select(index, to_top=True)
        else:
            self.grid.arrange()

    def _explain(self) -> None:
        target, explain = self.listing.target, self.empty.explain
        if target is None:
            explain("The schema has no fields yet", "Add some in File > Edit schema.")
        elif not self.listing.complete:
            explain("Looking through the documents…", "")
        elif not self._session.project.documents.counts().documents:
            explain(
                "This project has no documents yet",
                "Drop PDFs, scans, photos or whole folders here.",
                *self._ways_to_add(),
            )
        else:
            name, rows = _title(target), " Rows are added in the Label tab." if target.column else ""
            if self._show == "open":
                text = f"Here you check one field across many documents at once.{rows}"
                steps = (
                    ("Next field", partial(self.step_field, 1)),
                    ("Show those checked", partial(self._list, "checked")),
                )
                explain(f"Nothing is left to check in {name}", text, *steps, done=True)
            else:
                explain(
                    f"Nothing is checked in {name} yet",
                    rows.strip(),
                    ("Show those to check", partial(self._list, "open")),
                )

    def _ways_to_add(self) -> list[NextStep]:
        window = cast(Host, self.window())
        ways = {"Add a folder…": "add_folder", "Add files…": "add_files"}
        return [(caption, partial(window.trigger, name)) for caption, name in ways.items()]

    def _list(self, show: Show) -> None:
        self.which.setCurrentText(_SHOWN[show])
        self.relist()

    def _show_current(self) -> None:
        grid = self.grid
        item = self.grid.item
        listed = len(self.listing.spots)
        more = "" if self.listing.complete else " so far"
        place = f"{grid.index + 1:,} of {listed:,}{more}" if listed else ""
        self.count.setText(place)
        is_settled = item is not None and not item.is_open
        self.bar.show_progress(grid.index + is_settled, listed)
        is_through = is_settled and self.listing.complete and grid.index == listed - 1 and not self.checking.typing
        self._answers.setVisible(bool(listed))
        self.bar.set_asking(bool(listed))
        self._check.setVisible(not is_through)
        self._next_field.setVisible(is_through)
        self.readings.offer(item.to_choose if item else ())
        self.hints_changed.emit()
        if item:
            self._show_item(item)
            announce(grid, grid.tile)
        else:
            self.page.clear()
            for text in (self.value, self.origin, self.notes):
                text.say("")

    def _show_item(self, item: TileItem) -> None:
        tile = self.grid.tile
        page = tile.page if tile else first_page(item.places)
        self.page.show_page(item.document, page, item.places, item_look(item), whole=True)
        self.value.say(breakable(item_text(item)), "suggested" if item.suggestion else None)
        self.origin.say(" · ".join(filter(None, (item_title(item), _origin(item)))), "muted")
        said = notes(item, page)
        if item.to_choose:
            del said[0]  # the buttons name the readings
        elif other := other_reading_hint(item.readings.offered(item.field, item.label)):
            said.append((other, "muted"))
        self.notes.say(breakable("\n".join(text for text, _ in said)), said[0][1] if said else None)
        self.notes.setVisible(bool(said))

    def turn_page(self, by: int) -> None:
        if tile := self.grid.tile:
            tile.turn_to(tile.page + by)
            self._show_current()

    def open_page(self) -> None:
        if item := self.grid.item:
            self._session.open_requested.emit(item.document.id, Slot(item.target.name, item.row, item.target.column))

    def _show_step(self, step: Step) -> None:
        target, spots = self.listing.target, self.listing.spots
        is_listed = target is not None and (target == EXTRA_FIELDS or target.name in step.after)
        if is_listed and not (self.grid.spot and self.grid.spot[0] == step.document_id):
            index = self.listing.index_near((step.document_id, ""))
            if index < len(spots) and spots[index][0] == step.document_id:
                self.grid.select(index)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._offer_targets()
            self.relist(self._left_at)

    def hideEvent(self, event: QHideEvent) -> None:
        """Stops listing, so that a hidden tab follows no edits and asks for no suggestions."""
        if not event.spontaneous():
            self.checking.stop_typing()
            self._left_at = self._left_at or self.grid.spot
            self.grid.reset()
            self.listing.stop()
