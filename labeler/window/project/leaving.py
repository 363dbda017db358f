"""The list, at the foot of every dialog that exports, of what will leave the project."""

from labeler.window.kit.forms import FormDialog, Paragraph
from labeler.window.look.sizes import GAP, font
from projects.privacy.contents import Disclosures, leaving
from projects.project import Project


class Leaving(Paragraph):
    def __init__(self, dialog: FormDialog, project: Project) -> None:
        super().__init__()
        self._project = project
        self.setFont(font("small"))
        self._parts: Disclosures | None = None
        self.setContentsMargins(0, GAP, 0, 0)
        dialog.add_below(self)

    def list(self, parts: Disclosures) -> None:
        if parts != self._parts:  # it looks through all documents for locked ones
            self._parts = parts
            self.say(leaving(self._project, parts))
