"""Choosing what the sub-folders of added documents become, with a preview."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QButtonGroup, QHeaderView, QRadioButton

from labeler.window.kit.forms import FormDialog
from labeler.window.kit.layouts import column, row
from labeler.window.kit.list_model import ListModel
from labeler.window.kit.table import ListTable
from labeler.window.kit.widgets import Paragraph
from labeler.window.look.sizes import GAP, WIDE
from projects.project import Project
from projects.sub_folders import FoldersAs, FoundFile, classes_by_folder, tags_by_folder
from schema.fields import Schema
from schema.nesting.titles import title_of
from schema.wording import plural

_ROWS_SHOWN = 5
_MOST_TAGS_UNASKED = 30
_CHOICES: dict[FoldersAs | None, tuple[str, str]] = {
    "tags": ("Make tags", "Tags filter the list, and slice a reader's scores."),
    "classes": ("Make classes", "A class is a kind of document, which can have fields of its own."),
    None: ("Ignore their names", "Their documents are added all the same."),
}


class FolderLine(NamedTuple):
    folder: str
    documents: int
    becomes: str


def one_of_each_folder(files: Sequence[FoundFile]) -> dict[FoundFile, int]:
    """Returns a document of each folder, with how many lie there, so that a preview needn't go through them all."""
    documents = [file for file in files if file.looks_like_document]
    examples = {file.folders: file for file in documents}
    return {examples[folders]: count for folders, count in Counter(file.folders for file in documents).items()}


class FolderChoice(QObject):
    """Adds its row to a dialog. The row shows only while there are documents in sub-folders."""

    def __init__(self, dialog: FormDialog, project: Project | None = None) -> None:
        super().__init__(dialog)
        self._dialog = dialog
        self._known_tags = project.documents.tags() if project else []
        self._has_documents = bool(project and project.documents.counts().documents)
        self._counts: dict[FoundFile, int] = {}
        self._schema = Schema()
        self._is_chosen = False
        self.buttons = {choice: QRadioButton(caption) for choice, (caption, _) in _CHOICES.items()}
        group = QButtonGroup(self)
        for each in self.buttons.values():
            group.addButton(each)
        group.buttonClicked.connect(self._chosen)
        self.table = ListTable("What each sub-folder becomes")
        self.lines = _Lines(self, ["Sub-folder", "Documents", "Becomes"])
        self.table.setModel(self.lines)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.table.verticalHeader().setDefaultSectionSize(self.table.fontMetrics().height() + GAP)
        self.note = Paragraph()
        choices = row(*self.buttons.values(), None, spacing=WIDE)
        choices.setContentsMargins(0, GAP - 2, 0, 0)  # level with the row's caption
        self._all = column(choices, self.table, self.note)
        dialog.rows.addRow("Sub-folders", self._all)
        dialog.rows.setRowVisible(self._all, False)

    @property
    def has_folders(self) -> bool:
        return any(file.folders for file in self._counts)

    @property
    def choice(self) -> FoldersAs | None:
        checked = (choice for choice, each in self.buttons.items() if each.isChecked())
        return next(checked, None) if self.has_folders else None

    def show_folders(self, counts: dict[FoundFile, int], schema: Schema) -> None:
        self._counts, self._schema = counts, schema
        self._dialog.rows.setRowVisible(self._all, self.has_folders)
        if not self._is_chosen:
            self.buttons[self._likeliest()].setChecked(True)
        self._show()

    def _likeliest(self) -> FoldersAs | None:
        files = list(self._counts)
        if set(classes_by_folder(files, self._schema).values()) <= set(self._schema.classes):
            return "classes"
        return "tags" if len(tags_by_folder(files, ())) <= _MOST_TAGS_UNASKED else None

    def _chosen(self) -> None:
        self._is_chosen = True
        self._show()

    def _show(self) -> None:
        choice = self.choice
        lines = self._class_lines() if choice == "classes" else self._tag_lines(are_made=choice == "tags")
        self.lines.replace(lines)
        rows = min(len(self._counts), _ROWS_SHOWN) * self.table.verticalHeader().defaultSectionSize()
        frame = self.table.horizontalHeader().sizeHint().height() + 2 * self.table.frameWidth()
        self.table.setFixedHeight(rows + frame)
        if choice == "classes" and self._has_documents and not self._schema.classes:
            self.note.say("⚠ The documents that are here already will each need a class to be finished.", "warning")
        else:
            self.note.say(_CHOICES[choice][1], "muted")

    def _class_lines(self) -> list[FolderLine]:
        classes = classes_by_folder(list(self._counts), self._schema)
        totals = Counter[str]()
        for file, count in self._counts.items():
            totals[file.folders[0] if file.folders else ""] += count
        lines = []
        for folder, name in classes.items():
            kind = "the class" if name in self._schema.classes else "a new class"
            lines.append(FolderLine(folder, totals[folder], f"{kind}: {title_of(name)}"))
        return [*lines, FolderLine("(in none)", totals[""], "–")] if totals[""] else lines

    def _tag_lines(self, *, are_made: bool) -> list[FolderLine]:
        tags = tags_by_folder(list(self._counts), self._known_tags)
        lines = []
        for file, count in sorted(self._counts.items(), key=lambda item: not item[0].folders):
            own = [tags[folder] for folder in file.folders]
            becomes = f"{'the tag' if len(own) == 1 else plural(len(own), 'tag')}: {', '.join(own)}"
            lines.append(
                FolderLine(" / ".join(file.folders) or "(in none)", count, becomes if own and are_made else "–")
            )
        return lines


class _Lines(ListModel[FolderLine]):
    def text(self, item: FolderLine, column: int) -> str:
        return (item.folder, f"{item.documents:,}", item.becomes)[column]
