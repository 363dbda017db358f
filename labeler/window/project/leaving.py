"""The list, at the foot of every dialog that exports, of what will leave the project."""

from labeler.window.kit.forms import FormDialog
from labeler.window.kit.layouts import Panel, fill
from labeler.window.kit.widgets import Paragraph, Text
from labeler.window.look.sizes import GAP, TIGHT, WIDE, font
from projects.privacy.contents import HEADING, Disclosures, leaving
from projects.project import Project


class Leaving(Panel):
    def __init__(self, dialog: FormDialog, project: Project) -> None:
        super().__init__()
        self._project = project
        self._parts: Disclosures | None = None
        self.lines = Paragraph(tone="muted")
        self.lines.setFont(font("small"))
        layout = fill(self, Text(HEADING.removesuffix(":"), bold=True, size="small"), self.lines)
        layout.setContentsMargins(WIDE, GAP, WIDE, GAP)
        layout.setSpacing(TIGHT)
        dialog.add_below(self)

    def list(self, parts: Disclosures) -> None:
        if parts != self._parts:  # it looks through all documents for locked ones
            self._parts = parts
            self.lines.setText(leaving(self._project, parts).removeprefix(HEADING).strip())
