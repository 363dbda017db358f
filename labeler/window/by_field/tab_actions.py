"""What can be done in the Check by field tab."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from labeler.window.editor.reading_buttons import FIRST_READING, OTHER_READING, READING_KEYS
from labeler.window.kit.actions import Action

if TYPE_CHECKING:
    from labeler.window.by_field.tab import ByFieldTab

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
) -> Action:
    return Action(f"by_field_{id}", title, menu, run, keys, group, enabled)


CHECKS = (
    _action("check", "Check and move on", "Label", lambda t: t.checking.check(), "Return", "Enter", enabled=_has_tile),
    _action(
        "screen", "Check all on the screen", "Label", lambda t: t.checking.check_screen(), "Ctrl+Return", "Ctrl+Enter"
    ),
    _action("value", "Check the value only", "Label", lambda t: t.checking.check(place=False), "Shift+V"),
    _action("first_reading", FIRST_READING, "Label", lambda t: t.checking.choose(0), READING_KEYS[0]),
    _action("other_reading", OTHER_READING, "Label", lambda t: t.checking.choose(1), READING_KEYS[1]),
    _action("uncheck", "Take the check back", "Label", lambda t: t.checking.uncheck(), "Ctrl+U"),
    _action(
        "not_printed", "Absent: not printed", "Label", lambda t: t.checking.mark_absent("not_printed"), "N", group=2
    ),
    _action("cut_off", "Absent: cut off", "Label", lambda t: t.checking.mark_absent("cut_off"), "C", group=2),
    _action("unreadable", "Absent: unreadable", "Label", lambda t: t.checking.mark_absent("unreadable"), "U", group=2),
)
OTHERS = (
    _action("type", "Correct the value", "Label", lambda t: t.checking.start_typing(), "E", "F2", group=1),
    _action("stop", "Stop typing", "Label", lambda t: t.checking.stop_typing(), "Esc", group=1, enabled=_has_tile),
    _action("open", "Open the page", "Label", lambda t: t.open_page(), "O", group=3),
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
    _action("next_field", "Next field", "Go", lambda t: t.step_field(1), "D", group=2, enabled=None),
    _action("previous_field", "Previous field", "Go", lambda t: t.step_field(-1), "A", group=2, enabled=None),
    _action("larger", "Larger tiles", "View", lambda t: t.grid.zoom(_ZOOM_STEP), "Ctrl++", "Ctrl+=", group=1),
    _action("smaller", "Smaller tiles", "View", lambda t: t.grid.zoom(1 / _ZOOM_STEP), "Ctrl+-", group=1),
    _action("relist", "List again", "View", lambda t: t.relist(), "F5", group=1, enabled=None),
)
