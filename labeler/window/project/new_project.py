"""Making a project, from a look at the folder that it is for."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit

from labeler.window.kit.forms import FormDialog, PathBox
from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.layouts import column
from labeler.window.kit.widgets import Paragraph, Text
from labeler.window.project.choices.folder_choice import FolderChoice, one_of_each_folder
from labeler.window.project.choices.schema_choice import SchemaChoice
from labeler.window.project.opening import usual_location
from labeler.window.session.host import Host
from projects.adding import find_files
from projects.formats.gold.dropping import DroppedSet, dropped_set
from projects.formats.gold.layout import (
    ANSWER_FOLDERS,
    SCHEMAS_FOLDER,
    document_folders,
    gold_folder,
    schemas_near,
    subfolders,
)
from projects.project import Project
from projects.sub_folders import FoldersAs, FoundFile
from projects.system.paths import free_path, portable
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.fields import Schema
from schema.wording import listed, plural, some

_TYPING_MS = 250
_ABOUT = "A project holds your documents, their labels, and the answers of the readers that you measure."
_ANY_FOLDER = "PDFs, scans and photos. Any gold JSON, schemas and answers in the folder are found too."


class Survey(NamedTuple):
    """What lies at the chosen paths."""

    counts: dict[FoundFile, int]
    labelled: DroppedSet | None = None
    schema: Path | None = None


def survey(paths: Sequence[Path], monitor: Monitor) -> Survey:
    counts = one_of_each_folder(find_files(paths, [], monitor))
    if len(paths) > 1 or not paths[0].is_dir():
        return Survey(counts)
    schemas = schemas_near(paths[0], paths[0])
    return Survey(counts, _set_around(paths[0]) or dropped_set(paths), schemas[0] if len(schemas) == 1 else None)


def _set_around(folder: Path) -> DroppedSet | None:
    """Returns the labelled set of which this is the folder of documents, gold, schemas or answers."""
    folder = folder.resolve()
    gold = gold_folder(folder.parent)
    own = (*document_folders(gold), *subfolders(folder.parent, (SCHEMAS_FOLDER, *ANSWER_FOLDERS)))
    return dropped_set([folder.parent]) if gold != folder.parent and folder in own else None


class NewProjectDialog(FormDialog):
    def __init__(
        self, window: Host, paths: Sequence[Path], then: Callable[[list[Path], FoldersAs | None], object]
    ) -> None:
        """`then` gets the documents to add, once the new project is open."""
        super().__init__(window, "New project", "Create", _ABOUT)
        self._window, self._then = window, then
        self._dropped = list(paths) if len(paths) > 1 else []
        self._verb = next(each for each in self._buttons.buttons() if each.text() == "Create")
        self._survey = Survey({})
        self.is_looking = self._submits_when_seen = False
        self._looking = LatestJob(self)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self._look)
        self.documents = PathBox(
            "Folder…", text=str(paths[0]) if len(paths) == 1 else "", hint="A folder. You can also add documents later."
        )
        self.with_labels = QCheckBox("Import these too")
        self.with_labels.setChecked(True)
        self._labelled = Paragraph()
        self._offer = column(self._labelled, self.with_labels)
        self.add(
            "Documents", Text(some([path.name for path in paths], 3), wrap=True) if self._dropped else self.documents
        )
        self.found = self.explain(_ANY_FOLDER)
        self.rows.addRow("Also found", self._offer)
        self.folders = FolderChoice(self)
        self.schema = SchemaChoice(self, offers_own=True)
        self.name = QLineEdit()
        self.location = PathBox("Folder…", text=str(usual_location(window)))
        self.add("Project name", self.name)
        self.add("Save it in", self.location)
        self.setMinimumWidth(720)
        self.documents.changed.connect(self._documents_changed)
        self.schema.changed.connect(self._show)
        self.with_labels.toggled.connect(self._show)
        self.finished.connect(self._stop)
        self._suggest_name()
        self._show()
        self._look()
        (self.schema.names if paths else self.documents).setFocus()

    @property
    def _paths(self) -> list[Path]:
        return self._dropped or ([self.documents.path] if self.documents.path else [])

    @property
    def _set(self) -> DroppedSet | None:
        return self._survey.labelled if self.with_labels.isChecked() else None

    def _documents_changed(self) -> None:
        self.is_looking = True
        self._looking.discard()
        self._pause.start()
        self._suggest_name()

    def _suggest_name(self) -> None:
        if not self.name.isModified():
            paths = self._paths
            stem = portable(f"{paths[0].name}-labels") if len(paths) == 1 and not paths[0].suffix else "labels"
            self.name.setText(free_path(usual_location(self._window), stem).name)

    def _look(self) -> None:
        paths = self._paths
        if missing := [path for path in paths if not os.path.exists(path)]:  # noqa: PTH110 (never raises)
            self._take(Survey({}), f"There is no {missing[0]}.")
        elif paths:
            self.is_looking = True
            self.found.say("Looking through the folder…", "muted")
            job = self._looking.start("Looking", lambda monitor: survey(paths, monitor))
            job.succeeded.connect(self._surveyed)
            job.failed.connect(lambda error: self._take(Survey({}), str(error)))
        else:
            self._take(Survey({}), _ANY_FOLDER)

    def _surveyed(self, found: Survey) -> None:
        count = sum(found.counts.values())
        if count:
            text = f"{plural(count, 'document')}. They are copied into the project, and yours stay as they are."
        elif found.labelled:
            text = "It belongs to a labelled set."
        else:
            text = "No PDF or picture is in it. Is it the right folder?"
        if found.schema and self.schema.names.currentIndex() == 0:
            self.schema.take_file(found.schema)
        self._take(found, text)

    def _take(self, found: Survey, text: str) -> None:
        self._survey, self.is_looking = found, False
        self.found.say(text, "muted")
        self._show()
        is_asked, self._submits_when_seen = self._submits_when_seen, False
        if is_asked and not (found.labelled or found.schema or self.folders.has_folders):
            self._verb.click()

    def _show(self) -> None:
        labelled, is_import = self._survey.labelled, self._set is not None
        self.rows.setRowVisible(self._offer, labelled is not None)
        self._labelled.say(_holds(labelled) if labelled else "")
        self.folders.show_folders({} if is_import else self._survey.counts, self.schema.shown or Schema())
        self.schema.offer(not is_import)
        for widget in (self.name, self.location):
            self.rows.setRowVisible(widget, not is_import)
        self._verb.setText("Continue…" if is_import else "Create")
        QTimer.singleShot(0, self, self._fit)

    def _fit(self) -> None:
        self.resize(self.width(), self.minimumSizeHint().height())

    def _stop(self) -> None:
        self._pause.stop()
        self._looking.discard()

    def submit(self) -> None:
        if self.is_looking:  # what it finds may change what is to be done
            self._submits_when_seen = True
            return
        if drop := self._set:
            from labeler.window.project.importing import DroppedSetDialog

            self.accept()
            DroppedSetDialog(self._window, drop).open()
            return
        folder = self._create()
        paths, folders_as = self._paths, self.folders.choice
        self.accept()
        if self._window.open_project(folder):
            self._then(paths, folders_as)

    def _create(self) -> Path:
        name = self.name.text().strip()
        if not name:
            raise Refusal("Give the project a name.")
        if portable(name) != name:
            raise Refusal(f"Not every system can give a folder that name. Try {portable(name)}.")
        folder = self.location.required("where to save the project") / name
        try:
            for path in self._paths:
                if not path.exists():
                    raise Refusal(f"There is no {path}.")
            schema = self.schema.load()
            Project.create(folder, schema.but(name=name) if self.schema.is_own else schema).close()
        except OSError as error:
            raise Refusal(f"{error.filename or folder} can't be used: {error.strerror}.") from None
        return folder


def _holds(drop: DroppedSet) -> str:
    parts = [f"Gold JSON in “{drop.gold.name}”"]
    if drop.schemas:
        parts.append(f"its fields in {some([f'“{path.name}”' for path in drop.schemas], 2)}")
    if drop.answers:
        parts.append(f"the answers of {some([path.name for path in drop.answers], 6)}")
    return f"{listed(parts)}."
