"""The list, at the foot of every dialog that exports, of what will leave the project."""

from PySide6.QtCore import Qt

from labeler.window.kit.forms import FormDialog
from labeler.window.kit.widgets import Text
from projects.privacy.contents import Disclosures, leaving
from projects.project import Project

_MARGINS = 30


class Leaving(Text):
    def __init__(self, dialog: FormDialog, project: Project) -> None:
        super().__init__(wrap=True)
        self._project = project
        self._parts: Disclosures | None = None
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        dialog.add_below(self)

    def list(self, parts: Disclosures) -> None:
        if parts != self._parts:  # it looks through all documents for locked ones
            self._parts = parts
            self.say(leaving(self._project, parts))
        # Qt lets a dialog be too short for wrapped text, and then squeezes the rows above it.
        self.setMinimumHeight(self.heightForWidth(self.window().minimumWidth() - _MARGINS))
