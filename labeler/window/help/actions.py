"""The Help menu's ways into the manual. Their windows are loaded when they are first used."""

from typing import Any

from labeler.window.kit.actions import Action

_PAGE_OF_TAB = {
    "Label": "labelling",
    "Check by field": "labelling",
    "Review": "review",
    "Evaluate": "metrics",
    "Project": "formats",
}


def _manual(window: Any) -> None:
    window.show_manual(_PAGE_OF_TAB[window.workspace.current_tab] if window.workspace else "")


def _about(window: Any) -> None:
    from labeler.window.help.about import AboutDialog

    AboutDialog(window).open()


def _page_action(id: str, title: str, page: str) -> Action:
    return Action(id, title, "Help", lambda window: window.show_manual(page))


HELP_ACTIONS = (
    Action("manual", "Manual", "Help", _manual, ("Shift+F1",), icon="book-open"),
    _page_action("labelling_tutorial", "Tutorial: labelling", "first-hour-labelling"),
    _page_action("evaluating_tutorial", "Tutorial: evaluating", "first-hour-evaluating"),
    _page_action("glossary", "Glossary", "glossary"),
    Action("about", "About Truthdesk", "Help", _about, group=9),
)
