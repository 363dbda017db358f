"""What can be done with a suspect label."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from labeler.window.kit.actions import Action

if TYPE_CHECKING:
    from labeler.window.review.audit import AuditView


def _is_not_typing(view: "AuditView") -> bool:
    return bool(view.list.suspects) and not view.typing


def _action(id: str, title: str, menu: str, run: Callable[["AuditView"], object], *keys: str) -> Action:
    return Action(f"audit_{id}", title, menu, run, keys, 0, _is_not_typing)


VERDICTS = (
    _action("keep", "Keep the label, or take that back", "Review", lambda v: v.keep(), "K"),
    _action("mend", "Mend: take the proposal", "Review", lambda v: v.mend(), "M"),
    _action("absent", "Mend: not printed", "Review", lambda v: v.mark_absent(), "N"),
)
OTHERS = (
    _action("type", "Mend: type the value", "Review", lambda v: v.start_typing(), "E", "F2"),
    _action("open", "Open in the Label tab", "Review", lambda v: v.open_page(), "O"),
    _action("next", "Next suspect", "Go", lambda v: v.move_by(1), "Down", "D"),
    _action("previous", "Previous suspect", "Go", lambda v: v.move_by(-1), "Up", "A"),
    _action("next_screen", "Next screen", "Go", lambda v: v.move_by(v.list.rows), "PgDown"),
    _action("previous_screen", "Previous screen", "Go", lambda v: v.move_by(-v.list.rows), "PgUp"),
    _action("first", "First suspect", "Go", lambda v: v.list.select(0), "Home"),
    _action("last", "Last suspect", "Go", lambda v: v.list.select(len(v.list.suspects)), "End"),
    Action("audit_stop", "Stop typing", "Review", lambda v: v.stop_typing(), ("Esc",), 1, lambda v: bool(v.typing)),
    Action("audit_again", "Audit again", "Review", lambda v: v.audit(), ("F5",), 1),
)
