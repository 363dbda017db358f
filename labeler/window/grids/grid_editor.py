"""The shown page, what is selected on it, and what a person does to its grid. Widgets draw it and call it."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.grids.draft import GridDraft
from labeler.window.kit.jobs import Relay
from labeler.window.session.pictures import PAGE_SECONDS
from projects.editing import grid_carry, grid_edits
from projects.editing.grid_edits import Axis, Divider
from projects.structure.tables.proposal import find_tables, propose_grid
from schema.geometry import Box, Grid, Merge
from schema.page.grid_cells import Cell, extent, shape
from schema.words import PageWords

Tool = Literal["select", "region", "xs", "ys"]


class GridEditor(QObject):
    changed = Signal()
    """The grids, the words or the page."""
    pointed = Signal()
    """Only the selection, the tool or the notice."""

    def __init__(self, label_editor: LabelEditor, table: str | None, parent: QObject) -> None:
        super().__init__(parent)
        assert label_editor.document
        self.label_editor, self.document = label_editor, label_editor.document
        self.draft = self._draft_for(table)
        self.page = label_editor.page
        self.tool: Tool = "select"
        self.divider: Divider | None = None
        self.corners: tuple[Cell, Cell] | None = None
        self.found: dict[int, list[Box]] = {}
        self.notice = ""
        self._relay = Relay(self)
        self._searches: dict[int, Future[Any]] = {}
        self._proposal: Future[Any] | None = None
        self._waiting: tuple[int, Callable[[], None]] | None = None
        """What to do once a page's words and tables are known."""
        label_editor.session.words.arrived.connect(self._words_arrived)
        grids = self.draft.grids
        self.show_page(self.page if self.page in grids else min(grids, default=self.page))

    def _draft_for(self, table: str | None) -> GridDraft:
        schema, truth = self.label_editor.labels.schema, self.label_editor.labels.truth
        return GridDraft(schema, schema.table(table or ""), truth.tables.get(table or ""))

    def choose_table(self, table: str | None) -> None:
        earlier = self.draft
        self.draft = self._draft_for(table)
        self.draft.adopt(earlier)
        self.show_page(self.page)

    @property
    def grid(self) -> Grid | None:
        return self.draft.grids.get(self.page)

    @property
    def words(self) -> PageWords | None:
        return self.draft.pages.get(self.page)

    @property
    def cells(self) -> Merge | None:
        return grid_edits.block(self.grid, *self.corners) if self.grid and self.corners else None

    @property
    def divider_tool(self) -> Axis | None:
        """The axis on which a click adds a divider, if one of those tools is chosen."""
        return self.tool if self.tool == "xs" or self.tool == "ys" else None

    @property
    def busy(self) -> bool:
        return bool(self._proposal or self._waiting)

    @property
    def offers(self) -> list[Box]:
        return [] if self.grid else self.found.get(self.page, [])

    def show_page(self, page: int) -> None:
        self.stop()
        self.page = min(max(page, 1), len(self.document.pages))
        self.label_editor.show_page(self.page)
        self._search(self.page)
        self._words_arrived()

    def _words_arrived(self) -> None:
        self.draft.schema = self.draft.schema.in_locale(self.label_editor.session.words.locale(self.document))
        self.draft.pages.update(
            {page.page: page for page in self.label_editor.session.words.of_document(self.document)}
        )
        if self._waiting:
            page, then = self._waiting
            if failure := self.label_editor.session.words.failure(self.document, page):
                self._waiting = None
                self.notice = f"Page {page} has no words to put in a grid. {failure}"
            elif page in self.draft.pages and page in self.found:
                self._waiting = None
                then()
        self.changed.emit()

    def _submit(self, work: Callable[..., Any], *args: Any) -> Future[Any]:
        session = self.label_editor.session
        source = session.project.source(self.document)
        return session.words.workers.submit(work, source, *args, priority=-1, timeout=PAGE_SECONDS)

    def _search(self, page: int) -> None:
        def arrived(future: Future[list[Box]]) -> None:
            self.found[page] = [] if future.exception() else future.result()
            self._words_arrived()

        if page not in self._searches:
            self._searches[page] = self._submit(find_tables, page)
            self._relay.when_done(self._searches[page], arrived)

    def _when_read(self, page: int, then: Callable[[], None]) -> None:
        self.stop()
        self._waiting = (page, then)
        self._search(page)
        self._words_arrived()

    def _propose(self, page: int, region: Box, then: Callable[[Grid], None]) -> None:
        def arrived(future: Future[Grid]) -> None:
            if future is not self._proposal:
                return
            self._proposal = None
            error = future.exception()
            then(grid_edits.single_cell(page, region, self.draft.pages[page].turn) if error else future.result())
            self.show_page(page)
            if error:
                self.say(f"No grid could be proposed, so add its dividers yourself. {error}")

        self._proposal = self._submit(propose_grid, page, region)
        self._relay.when_done(self._proposal, arrived)

    def draw(self, region: Box) -> None:
        page = self.page
        self._when_read(page, lambda: self._propose(page, region, self.draft.draw))

    def carry_on(self) -> None:
        page, following = self.page, self.page + 1

        def carry() -> None:
            pages = self.draft.pages
            region = grid_carry.region_after(
                self.draft.grids[page], pages[page], pages[following], self.found[following], self.draft.known_table
            )
            if region:
                self._propose(following, region, lambda proposed: self.draft.carry(page, proposed))
            else:
                self.notice = f"Nothing is printed under these columns on page {following}."

        self._when_read(following, carry)

    def say(self, notice: str) -> None:
        self.notice = notice
        self.pointed.emit()

    def stop(self) -> None:
        """Drops the selection, the tool and a proposal that is under way."""
        if self._proposal:
            self._proposal.cancel()
        self._proposal = self._waiting = None
        self.tool = "select"
        self.select()

    def close(self) -> None:
        self.stop()
        self.label_editor.session.words.arrived.disconnect(self._words_arrived)
        for search in self._searches.values():
            search.cancel()

    def toggle_tool(self, tool: Tool) -> None:
        self.tool = "select" if self.tool == tool else tool
        self.select()

    def select(self, corners: tuple[Cell, Cell] | None = None, divider: Divider | None = None) -> None:
        self.corners, self.divider = corners, divider
        self.say("")

    def step(self, down: int, across: int, extends: bool) -> None:
        """Moves the selection by one cell."""
        if not (grid := self.grid):
            return
        if not self.corners:
            self.select(((0, 0), (0, 0)))
            return
        anchor, (row, column) = self.corners
        rows, columns = shape(grid)
        own = extent(grid, row, column)
        row = {-1: own.row - 1, 0: row, 1: own.row + own.rows}[down]
        column = {-1: own.column - 1, 0: column, 1: own.column + own.columns}[across]
        cell = (min(max(row, 0), rows - 1), min(max(column, 0), columns - 1))
        self.select((anchor if extends else cell, cell))

    def edit(self, grid: Grid) -> None:
        if self.grid and shape(grid) != shape(self.grid):
            self.corners = self.divider = None
        self.change(lambda draft: draft.edit(grid))

    def change(self, change: Callable[[GridDraft], object]) -> None:
        change(self.draft)
        self.notice = ""
        self.changed.emit()

    def edit_cells(self, edit: Callable[[Grid, Merge], Grid]) -> None:
        if self.grid and (cells := self.cells):
            self.edit(edit(self.grid, cells))

    def add_divider(self, axis: Axis, position: float) -> None:
        if self.grid:
            self.edit(grid_edits.added(self.grid, axis, position))

    def remove_dividers(self) -> None:
        if self.grid and self.divider:
            self.edit(grid_edits.removed(self.grid, self.divider))
        else:
            self.edit_cells(grid_edits.joined)

    def remove_grid(self) -> None:
        self.stop()
        self.change(lambda draft: draft.remove(self.page))

    def undo(self) -> None:
        self.stop()
        self.show_page(self.draft.undo() or self.page)

    def redo(self) -> None:
        self.stop()
        self.show_page(self.draft.redo() or self.page)
