"""What can be done to a `GridEditor`. The dialog's buttons and keys come from these."""

from collections.abc import Callable

from labeler.window.grids.grid_editor import GridEditor
from labeler.window.kit.actions import Action
from projects.editing import grid_edits

_ICONS = {
    "take_found": "sparkles",
    "region": "square-dashed",
    "ys": "between-horizontal-start",
    "xs": "between-vertical-start",
    "remove": "minus",
    "header": "panel-top",
    "heading": "list-tree",
    "merge": "table-cells-merge",
    "split": "table-cells-split",
    "continue": "file-output",
    "remove_grid": "trash-2",
    "undo": "undo-2",
    "redo": "redo-2",
    "previous_page": "chevron-left",
    "next_page": "chevron-right",
}


def _has_offer(editor: GridEditor) -> bool:
    return bool(editor.offers)


def _has_grid(editor: GridEditor) -> bool:
    return editor.grid is not None


def _has_cells(editor: GridEditor) -> bool:
    return editor.cells is not None


def _can_head(editor: GridEditor) -> bool:
    table = editor.draft.known_table
    return bool(editor.cells and table and table.lists)


def _can_merge(editor: GridEditor) -> bool:
    grid, cells = editor.grid, editor.cells
    return bool(grid and cells and grid_edits.merged(grid, cells) != grid)


def _can_split(editor: GridEditor) -> bool:
    grid, cells = editor.grid, editor.cells
    return bool(grid and cells and grid_edits.split(grid, cells) != grid)


def _can_remove(editor: GridEditor) -> bool:
    cells = editor.cells
    return bool(editor.divider or (cells and cells.rows * cells.columns > 1))


def _has_next_page(editor: GridEditor) -> bool:
    return editor.page < len(editor.document.pages)


def _can_continue(editor: GridEditor) -> bool:
    return _has_grid(editor) and _has_next_page(editor) and editor.words is not None


def _action(
    id: str,
    title: str,
    run: Callable[[GridEditor], object],
    enabled: Callable[[GridEditor], bool] | None,
    *keys: str,
) -> Action:
    return Action(id, title, "Grid", run, keys, enabled=enabled, icon=_ICONS.get(id, ""))


GRID_ACTIONS = (
    _action("take_found", "Draw the grid of the first table found", lambda e: e.draw(e.offers[0]), _has_offer, "T"),
    _action("region", "Drag round the table for a new grid", lambda e: e.toggle_tool("region"), None, "N"),
    _action("ys", "Add lines between rows", lambda e: e.toggle_tool("ys"), _has_grid, "R"),
    _action("xs", "Add lines between columns", lambda e: e.toggle_tool("xs"), _has_grid, "C"),
    _action(
        "remove",
        "Remove the selected line, or join the selected rows",
        lambda e: e.remove_dividers(),
        _can_remove,
        "Del",
        "Backspace",
    ),
    _action(
        "header",
        "Mark or unmark rows that hold no data",
        lambda e: e.edit_cells(grid_edits.headers_toggled),
        _has_cells,
        "H",
    ),
    _action(
        "heading",
        "Mark or unmark rows that head those below",
        lambda e: e.edit_cells(grid_edits.headings_toggled),
        _can_head,
        "P",
    ),
    _action("merge", "Merge the selected cells", lambda e: e.edit_cells(grid_edits.merged), _can_merge, "M"),
    _action("split", "Split merged cells", lambda e: e.edit_cells(grid_edits.split), _can_split, "S"),
    _action("continue", "Continue the table on the next page", lambda e: e.carry_on(), _can_continue, "G"),
    _action("remove_grid", "Remove this page's grid", lambda e: e.remove_grid(), _has_grid, "Shift+Del"),
    _action("undo", "Undo", lambda e: e.undo(), lambda e: e.draft.can_undo, "Ctrl+Z"),
    _action("redo", "Redo", lambda e: e.redo(), lambda e: e.draft.can_redo, "Ctrl+Shift+Z", "Ctrl+Y"),
    _action("previous_page", "Previous page", lambda e: e.show_page(e.page - 1), lambda e: e.page > 1, "PgUp"),
    _action("next_page", "Next page", lambda e: e.show_page(e.page + 1), _has_next_page, "PgDown"),
)
