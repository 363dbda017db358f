"""The grid editor's actions. Its buttons and keys come from these."""

from typing import TYPE_CHECKING

from labeler.window.kit.actions import Action
from projects.editing import grid_edits

if TYPE_CHECKING:
    from labeler.window.grids.dialog import GridDialog


def _has_grid(dialog: "GridDialog") -> bool:
    return dialog.grid_editor.grid is not None


def _has_cells(dialog: "GridDialog") -> bool:
    return dialog.grid_editor.cells is not None


def _can_merge(dialog: "GridDialog") -> bool:
    grid, cells = dialog.grid_editor.grid, dialog.grid_editor.cells
    return bool(grid and cells and grid_edits.merged(grid, cells) != grid)


def _can_split(dialog: "GridDialog") -> bool:
    grid, cells = dialog.grid_editor.grid, dialog.grid_editor.cells
    return bool(grid and cells and grid_edits.split(grid, cells) != grid)


def _can_remove(dialog: "GridDialog") -> bool:
    cells = dialog.grid_editor.cells
    return bool(dialog.grid_editor.divider or (cells and cells.rows * cells.columns > 1))


def _has_next_page(dialog: "GridDialog") -> bool:
    return dialog.grid_editor.page < len(dialog.grid_editor.document.pages)


def _can_continue(dialog: "GridDialog") -> bool:
    return _has_grid(dialog) and _has_next_page(dialog) and dialog.grid_editor.words is not None


GRID_ACTIONS = tuple(
    Action(name, title, "Grid", run, keys, enabled=enabled)
    for name, title, keys, run, enabled in (
        (
            "take_found",
            "Draw the grid of the first table found",
            ("T",),
            lambda d: d.grid_editor.draw(d.grid_editor.offers[0]),
            lambda d: bool(d.grid_editor.offers),
        ),
        ("region", "Drag round the table for a new grid", ("N",), lambda d: d.grid_editor.toggle_tool("region"), None),
        ("ys", "Add dividers between rows", ("R",), lambda d: d.grid_editor.toggle_tool("ys"), _has_grid),
        ("xs", "Add dividers between columns", ("C",), lambda d: d.grid_editor.toggle_tool("xs"), _has_grid),
        (
            "remove",
            "Remove the selected divider, or join the selected rows",
            ("Del", "Backspace"),
            lambda d: d.grid_editor.remove_dividers(),
            _can_remove,
        ),
        (
            "header",
            "Mark or unmark rows that hold no data",
            ("H",),
            lambda d: d.grid_editor.edit_cells(grid_edits.headers_toggled),
            _has_cells,
        ),
        (
            "merge",
            "Merge the selected cells",
            ("M",),
            lambda d: d.grid_editor.edit_cells(grid_edits.merged),
            _can_merge,
        ),
        ("split", "Split merged cells", ("S",), lambda d: d.grid_editor.edit_cells(grid_edits.split), _can_split),
        ("continue", "Continue the table on the next page", ("G",), lambda d: d.grid_editor.carry_on(), _can_continue),
        ("remove_grid", "Remove this page's grid", ("Shift+Del",), lambda d: d.grid_editor.remove_grid(), _has_grid),
        ("undo", "Undo", ("Ctrl+Z",), lambda d: d.grid_editor.undo(), lambda d: d.grid_editor.draft.can_undo),
        (
            "redo",
            "Redo",
            ("Ctrl+Shift+Z", "Ctrl+Y"),
            lambda d: d.grid_editor.redo(),
            lambda d: d.grid_editor.draft.can_redo,
        ),
        (
            "previous_page",
            "Previous page",
            ("PgUp",),
            lambda d: d.grid_editor.show_page(d.grid_editor.page - 1),
            lambda d: d.grid_editor.page > 1,
        ),
        (
            "next_page",
            "Next page",
            ("PgDown",),
            lambda d: d.grid_editor.show_page(d.grid_editor.page + 1),
            _has_next_page,
        ),
        ("zoom_out", "Zoom out", ("-", "Ctrl+-"), lambda d: d.canvas.zoom(0.8), None),
        ("zoom_in", "Zoom in", ("+", "=", "Ctrl++"), lambda d: d.canvas.zoom(1.25), None),
        ("fit", "Fit the page's width, or the whole page", ("F",), lambda d: d.toggle_fit(), None),
        ("apply", "Store the rows", ("Ctrl+Return", "Ctrl+Enter"), lambda d: d.apply(), lambda d: d.can_apply),
    )
)
