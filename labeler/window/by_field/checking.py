"""What a person does to the tiles. Nothing is checked that wasn't on the screen."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby

from PySide6.QtCore import QObject, Signal

from labeler.window.by_field.excerpt import Excerpt
from labeler.window.by_field.grid import TileGrid
from labeler.window.by_field.items import TileItem, changes
from labeler.window.by_field.listing import LabelListing
from labeler.window.by_field.tile import Tile
from labeler.window.canvas.crop import first_page
from labeler.window.editor.looks import absence_rule, editable_text
from labeler.window.editor.reading_buttons import ONE_READING, choice_request
from labeler.window.editor.value_box import ValueBox
from labeler.window.session.session import Session
from projects.editing import gestures
from projects.editing.correcting import match_within
from schema.fields import Reason
from schema.labels import Changes, Label
from schema.nesting.titles import title_of
from schema.normalise import Value
from schema.page.searching import search
from schema.values.readings import in_words
from schema.words import PageWords

Make = Callable[[TileItem, str], Label]
"""An item's new label, given the person's name."""


class Checking(QObject):
    typing_changed = Signal()

    def __init__(self, session: Session, listing: LabelListing, grid: TileGrid, page: Excerpt) -> None:
        """`page` shows the current tile's page, large enough to judge a label that has no box."""
        super().__init__(grid)
        self._session, self._listing, self._grid, self._page = session, listing, grid, page
        self._say = session.said.emit
        self.typing: TileItem | None = None
        """The item whose value is being corrected, as it was when that began."""
        self.box = ValueBox(grid.viewport())
        self.box.hide()
        grid.changed.connect(self._follow_tile)
        self.box.textChanged.connect(self._follow_tile)

    def _shown_item(self) -> TileItem | None:
        grid = self._grid
        if grid.tile is None:
            grid.select(grid.index)
            self._say("The current value was out of view, so nothing was changed. Here it is.")
        elif grid.tile.item is None:
            self._move_on()
        elif not (grid.tile.shown and (grid.tile.item.places or self._page.seen)):
            self._say("Its picture isn't there yet, so nothing was changed. O opens the page.")
        else:
            return grid.tile.item
        return None

    def _save(self, items: Sequence[TileItem], make: Make, action: str) -> bool:
        """Saves new labels for items of one document, and returns whether that worked."""
        first = items[0]

        def made(who: str) -> Changes:
            return changes([(item, make(item, who)) for item in items])

        return self._session.edit(first.document.id, first.truth, made, action)

    def _move_on(self) -> None:
        last = self._grid.index == len(self._listing.spots) - 1
        self._say("That was the last. F5 lists what is left, and D goes to the next field." if last else "")
        self._grid.select(self._grid.index + 1, to_top=True)

    def check(self, *, place: bool = True) -> None:
        if not (item := self._shown_item()):
            return
        if self.typing and (self.box.isModified() or not item.to_choose):
            self._take_typed(self.typing, place)
        elif item.to_choose:
            self.stop_typing()
            self._say(choice_request(title_of(item.field.name), item.to_choose))
        elif item.label is None:
            self._ask_for_value(item)
        elif self._save([item], partial(TileItem.checked_by, place=place), "check" if item.stored else "accept"):
            self._move_on()

    def _ask_for_value(self, item: TileItem) -> None:
        if item.waiting:
            self._say("Its suggestion isn't there yet. E types the value.")
        else:
            self.start_typing()

    def choose(self, index: int) -> None:
        """Gives the current tile one of its two readings, and checks it."""
        if not (item := self._shown_item()):
            return
        if not (item.label and (readings := item.readings.offered(item.field, item.label))):
            self._say(ONE_READING)
            return
        self.stop_typing()
        label = gestures.chosen(item.field, item.label, readings[index])
        if self._save([item], lambda _, who: label.checked_by(who, place=item.shows_every_place), "choose reading"):
            self._say(f"{item.document.name}: {title_of(item.field.name)} is {in_words(readings[index])}.")
            self._grid.select(self._grid.index + 1, to_top=True)

    def check_screen(self) -> None:
        grid = self._grid
        ready, left = _ready_and_left(tile for _, tile in sorted(grid.tiles.items()))
        with self._session.editor.batch():
            for _, group in groupby(ready, key=lambda item: item.document.id):
                if not self._save(list(group), TileItem.checked_by, "check"):
                    return
        if left:
            grid.select(min(self._listing.index_near(item.spot) for item in left))
            self._say(f"Checked {len(ready)}, and left {len(left)} that need a closer look.")
        else:
            grid.select(grid.first + grid.rows * grid.columns, to_top=True)
            self._say(f"Checked {len(ready)}.")

    def uncheck(self) -> None:
        if (item := self._shown_item()) and (label := item.stored):
            self._save([item], lambda _item, _who: label.but(checks=()), "uncheck")

    def mark_absent(self, reason: Reason) -> None:
        if not (item := self._shown_item()):
            return
        if reason not in item.field.absent:
            self._say(f"{absence_rule(item.field)} File > Edit schema changes that.")
        elif self._save([item], lambda _, who: Label.absent(reason).checked_by(who), "mark absent"):
            self._move_on()

    def start_typing(self) -> None:
        if not self.typing and (item := self._shown_item()):
            self.typing = item
            self.box.show_value(editable_text(item.label, waits_for_choice=bool(item.to_choose)))
            self.box.setModified(False)
            self._follow_tile()
            self.box.show()
            self.box.setFocus()
            self.box.selectAll()
            self.typing_changed.emit()

    def stop_typing(self) -> None:
        if self.typing:
            self.typing = None
            if self.box.hasFocus():
                self._grid.setFocus()
            self.box.hide()
            self.typing_changed.emit()

    def _follow_tile(self) -> None:
        if not self.typing:
            return
        if (tile := self._grid.tile) and self._grid.spot == self.typing.spot:
            self.box.setGeometry(tile.value_rect.translated(tile.pos()))
            # It grows with a long value, which must stay in view in the lowest row too.
            self.box.move(self.box.x(), min(self.box.y(), self._grid.viewport().height() - self.box.height()))
            self.box.raise_()
            return
        if self.box.isModified():
            self._say(f"{self.typing.document.name} is unchanged: Enter takes what you type.")
        self.stop_typing()

    def _take_typed(self, item: TileItem, place: bool) -> None:
        pages = self._session.words.of_document(item.document)
        value = self._typed_value(item, pages)
        if not value.text:
            self._say("Type the value, or press Esc and then N if it is not printed.")
            return
        label = _typed_label(item, self.box.text(), value, pages)
        # A value may have been wrong because its box was, so a correction vouches for the value alone.
        place = place and label is item.label and item.shows_every_place

        def make(_: TileItem, who: str) -> Label:
            return label if value.ambiguous else label.checked_by(who, place=place)

        if not self._save([item], make, "type"):
            self.typing = self._grid.item or item
            return
        self.stop_typing()
        if value.ambiguous:
            self._say(choice_request(title_of(item.field.name), item.readings.to_choose(item.field, label)))
        elif value.fits:
            self._move_on()

    def _typed_value(self, item: TileItem, pages: list[PageWords]) -> Value:
        stored = None if item.to_choose else item.label
        edited = self.box.is_mending and not item.to_choose
        return gestures.typed_value(item.schema, item.field, stored, self.box.text(), pages, edited=edited)


def _typed_label(item: TileItem, text: str, value: Value, pages: list[PageWords]) -> Label:
    """Returns the corrected label. It keeps its box, or the part of that in which the new value is printed."""
    old = item.label
    places = old.places if old else ()
    printed, page = "", first_page(places)
    is_changed = old and old.state == "found" and old.value != value.text
    if old and is_changed and (part := match_within(old, search(item.schema, item.field, pages, text, shown=page))):
        places, printed = part.places, part.printed
    return gestures.typed(item.schema, item.field, old, text, places, value, printed)


def _ready_and_left(tiles: Iterable[Tile]) -> tuple[list[TileItem], list[TileItem]]:
    """Returns the items that a glance is enough to check, and the open ones that need a closer look."""
    ready = []
    left = []
    for tile in tiles:
        if (item := tile.item) is None:
            continue
        if item.label and tile.shown and tile.tells_all and not (item.rejected or item.to_choose):
            ready.append(item)
        elif item.is_open:
            left.append(item)
    return ready, left
