"""The Evaluate tab's commands and their keys."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from labeler.window.evaluate.matrix_pane import ALL_FAILURES
from labeler.window.kit.actions import Action

if TYPE_CHECKING:
    from labeler.window.evaluate.panel import EvaluatePanel


def _action(id: str, title: str, run: Callable[["EvaluatePanel"], object], *keys: str, **more: Any) -> Action:
    return Action(f"evaluate.{id}", title, "Evaluate", run, keys, **more)


def _is_idle(panel: "EvaluatePanel") -> bool:
    return panel.run_bar.job is None


def _has_item(panel: "EvaluatePanel") -> bool:
    return panel.item is not None


ACTIONS = (
    _action("run", "Run the last reader again", lambda p: p.run_bar.start(), "Ctrl+R", enabled=_is_idle),
    _action("options", "Run a reader…", lambda p: p.run_bar.ask_and_start(), enabled=_is_idle, icon="play"),
    _action("setups", "Setups…", lambda p: p.run_bar.edit_setups(), icon="settings"),
    _action("cancel", "Cancel run", lambda p: p.run_bar.cancel(), enabled=lambda p: p.run_bar.job is not None),
    _action("finish", "Finish run", lambda p: p.run_bar.finish(), enabled=lambda p: p.run_bar.can_finish),
    _action("retry", "Retry the failed", lambda p: p.run_bar.retry(), enabled=lambda p: p.run_bar.can_retry),
    _action(
        "details",
        "Details of the run",
        lambda p: p.run_bar.show_details(),
        "Q",
        enabled=lambda p: bool(p.scores),
        icon="info",
    ),
    _action(
        "delete", "Delete run…", lambda p: p.run_bar.delete(), enabled=lambda p: p.run_bar.can_delete, icon="trash-2"
    ),
    _action("next", "Next case", lambda p: p.step(1), "J", "F3", group=1, enabled=_has_item, icon="chevron-down"),
    _action(
        "back", "Previous case", lambda p: p.step(-1), "K", "Shift+F3", group=1, enabled=_has_item, icon="chevron-up"
    ),
    _action(
        "open",
        "Open in Label tab",
        lambda p: p.page.open_in_label_tab(),
        "O",
        group=1,
        enabled=_has_item,
        icon="external-link",
    ),
    _action(
        "take", "Take the reader's value", lambda p: p.page.take_value(), group=1, enabled=lambda p: p.page.may_take
    ),
    _action(
        "accept_too",
        "Accept it too",
        lambda p: p.page.accept_too(),
        group=1,
        enabled=lambda p: p.page.may_accept,
    ),
    _action("alias", "Add as alias", lambda p: p.page.add_alias(), group=1, enabled=lambda p: p.page.may_alias),
    _action("copy_true", "Copy the true value", lambda p: p.copy("true"), group=1, enabled=_has_item, icon="copy"),
    _action("copy_read", "Copy the reader's value", lambda p: p.copy("read"), group=1, enabled=_has_item, icon="copy"),
    _action("failures", "List all failing fields", lambda p: p.list_cases(ALL_FAILURES), "X", group=2),
    _action("matrix", "Go to the matrix", lambda p: p.go_to_matrix(), "M", group=2),
    _action("view", "Other columns for the matrix", lambda p: p.turn_matrix(), "V", group=2),
    _action("order", "Worst first, or in the schema's order", lambda p: p.switch_order(), group=2),
    _action("next_view", "Next view", lambda p: p.views.step(1), "F6", group=2),
    _action("previous_view", "Previous view", lambda p: p.views.step(-1), "Shift+F6", group=2),
)
