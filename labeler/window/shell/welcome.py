"""What the window shows while no project is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from labeler.window.kit.widgets import Hint, Text, button

SHOWN_PROJECTS = 6


def welcome(trigger: Callable[[str], object], recent: Sequence[Path], open_project: Callable[[Path], object]) -> Hint:
    view = Hint(
        "Truthdesk",
        "Label receipts, invoices and forms, then measure readers against the checked truth.\n"
        "Drop a folder of documents here to begin, with your JSON Schema and gold JSON if you have them.",
        ("New project…", lambda: trigger("new_project")),
        ("Open a project…", lambda: trigger("open_project")),
        ("Try the demo", lambda: trigger("demo")),
    )
    font = view.title.font()
    font.setPointSizeF(2 * font.pointSizeF())
    view.title.setFont(font)
    if recent:
        heading = Text("\nRecent projects", "muted")
        view.column.insertWidget(view.column.count() - 1, heading, alignment=Qt.AlignmentFlag.AlignHCenter)
    for folder in recent[:SHOWN_PROJECTS]:
        link = button(f"{folder.name}   ({folder.parent})".replace("&", "&&"), partial(open_project, folder))
        link.setFlat(True)
        view.column.insertWidget(view.column.count() - 1, link, alignment=Qt.AlignmentFlag.AlignHCenter)
    return view
