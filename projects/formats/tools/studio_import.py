"""Label Studio's JSON export, with its labelling configuration if there is one."""

import json
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from PIL import TiffImagePlugin
from pydantic import Field, ValidationError

from projects.adding import NewFile
from projects.formats.files import SURROGATE, JsonDecoder, read_text
from projects.formats.sets import LabelledSet
from projects.formats.tools.assembling import Assembly
from projects.formats.tools.finding import IMAGES_HELP, FileFinder, Picture, of_project
from projects.formats.tools.marks import ToolDocument, ToolShape
from projects.formats.tools.studio_marks import marks_of, restored
from projects.formats.tools.studio_tasks import (
    CONFIG,
    ROW,
    SCHEMA,
    TASKS,
    UNPLACED,
    Result,
    StudioAnnotation,
    StudioTask,
    shown,
)
from projects.limits import check_page_count
from projects.pages import images
from projects.project import Project
from projects.system.paths import inside
from projects.system.progress import Monitor
from schema.errors import Refusal, explain
from schema.fields import REASONS, FieldDef, Schema
from schema.limits import MAX_SCHEMA_BYTES
from schema.model import Model
from schema.schema_file import parse_schema
from schema.text import clean, storable
from schema.text_files import read_limited

_DOCUMENT = re.compile(r"\.(jpe?g|png|tiff?|webp|hei[cf]|pdf|bmp|gif)$", re.IGNORECASE)


class Options(Model):
    images: Path | None = Field(default=None, title="Documents' folder", description=IMAGES_HELP)
    config: Path | None = Field(
        default=None,
        title="Labelling configuration",
        description=f"Its XML file, which gives the fields' order and choices. Without it, {CONFIG} beside the tasks.",
    )
    annotator: str = Field(
        default="", title="Only annotations by", description="A user's id or email, as in the export's completed_by."
    )
    predictions: bool = Field(
        default=False,
        title="Take predictions",
        description="For tasks with no annotation. They always arrive unchecked.",
    )


def read_set(path: Path, monitor: Monitor, options: Options, *, project: Project | None = None) -> LabelledSet:
    file, assembly = _export_file(path), Assembly("label-studio", project, monitor)
    labelled, tasks = assembly.labelled, _tasks(file, assembly.labelled.failed)
    finder = FileFinder(file.parent, options.images, project, monitor)
    schema, config = _beside(finder, SCHEMA), options.config or _beside(finder, CONFIG)
    setup = _Config(config) if config else None
    reader = _Reader(assembly, finder, list(tasks.values()), setup.keys if setup else [], options, project)
    for done, (where, task) in enumerate(tasks.items()):
        monitor.report(done, len(tasks), "Reading the set")
        try:
            assembly.sheets.append(reader.sheet(file, task))
        except ValidationError as error:
            labelled.failed.append((file, f"{where}: {explain(error)}."))
        except Refusal as refusal:
            labelled.failed.append((file, f"{where}: {refusal}"))
    is_ours = any(task.ours for task in tasks.values())
    if schema and is_ours:
        labelled.schema = parse_schema(read_limited(schema, MAX_SCHEMA_BYTES), SCHEMA)
    elif setup and not is_ours:
        assembly.declared = setup.titles
        labelled.schema = Schema(name="label-studio", field=tuple(setup.fields.values()))
    return assembly.finish(finder)


def _beside(finder: FileFinder, name: str) -> Path | None:
    return next((root / name for root in finder.folders if finder.holds(root / name)), None)


def _export_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    files = [path / TASKS] if (path / TASKS).is_file() else [f for f in path.iterdir() if f.suffix.lower() == ".json"]
    if len(files) != 1:
        raise Refusal(f"{path} holds {len(files) or 'no'} JSON files. Choose the one that Label Studio exported.")
    return inside(path.resolve(), files[0].name)


def _tasks(file: Path, failed: list[tuple[Path, str]]) -> dict[str, StudioTask]:
    try:
        content = JsonDecoder().decode(text := read_text(file))
        if SURROGATE.search(text):  # a browser that cuts a text short can leave half an emoji
            content = json.loads(storable(json.dumps(content, ensure_ascii=False)))
    except ValueError as error:
        raise Refusal(f"{file.name} is not JSON ({error}). In Label Studio, choose Export and then JSON.") from None
    entries = content if isinstance(content, list) else [content]
    if not any(isinstance(entry, dict) and "data" in entry for entry in entries):
        raise Refusal(f"{file.name} holds no tasks with data. In Label Studio, export as JSON, not JSON-MIN or COCO.")
    tasks = {}
    for number, entry in enumerate(entries, 1):
        where = f"Task {number}" + (f" (id {entry['id']})" if isinstance(entry, dict) and "id" in entry else "")
        try:
            tasks[where] = StudioTask.model_validate(entry)
        except ValidationError as error:
            failed.append((file, f"{where}: {explain(error)}."))
    return tasks


class _Config:
    def __init__(self, path: Path) -> None:
        try:
            tags = list(ElementTree.fromstring(read_limited(path, MAX_SCHEMA_BYTES)).iter())
        except ElementTree.ParseError as error:
            raise Refusal(f"{path.name} is no labelling configuration: {error}.") from None
        shown_data = (tag.get("valueList") or tag.get("value", "") for tag in tags if tag.tag == "Image")
        self.keys = [value.removeprefix("$") for value in shown_data]
        self.titles = [title for tag in tags if tag.tag == "Label" and (title := _value(tag))]
        self.fields: dict[str, FieldDef] = {}
        for tag in tags:
            name = clean(tag.get("name", ""))[:300]
            if not name or name in (*REASONS, ROW, UNPLACED) or tag.get("perRegion", "").lower() == "true":
                continue
            choices = tuple(filter(None, map(_value, tag.iter("Choice"))))
            if tag.tag == "Choices" and choices and tag.get("choice") != "multiple":
                self.fields[name.casefold()] = FieldDef(name=name, kind="choice", choices=choices)
            elif tag.tag == "Number":
                self.fields[name.casefold()] = FieldDef(name=name, kind="number", decimal_mark=".")


def _value(tag: ElementTree.Element) -> str:
    """Results hold the alias, if there is one."""
    return clean(tag.get("alias") or tag.get("value", ""))


def _reference(url: Any) -> str:
    """The path in an address, which is only ever compared with the names of files."""
    if not isinstance(url, str) or url.startswith("data:"):
        return ""
    if local := re.search(r"[?&]d=([^&]*)", url):
        return unquote(local[1])
    return unquote(re.split("[?#]", url)[0]) if "://" in url or url.startswith("/data/") else url


class _Reader:
    def __init__(
        self,
        assembly: Assembly,
        finder: FileFinder,
        tasks: list[StudioTask],
        keys: list[str],
        options: Options,
        project: Project | None,
    ) -> None:
        self._tally, self._keys, self._options, self._project = assembly.tally, keys, options, project
        self._finder = finder
        self._found = finder.find(each for task in tasks if not self._original(task) for each in self._references(task))
        self._scratch = Path(assembly.labelled.scratch.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        labels = (kept for task in tasks if task.ours for kept in task.ours.labels)
        self._tests = {shown(kept.title): kept.label.test for kept in labels if kept.label.test}

    def _references(self, task: StudioTask) -> list[str]:
        for value in [*(task.data[key] for key in self._keys if key in task.data), *task.data.values()]:
            references = list(map(_reference, value if isinstance(value, list) else [value]))
            if references and all(map(_DOCUMENT.search, references)):
                return references
        return []

    def _original(self, task: StudioTask) -> NewFile | None:
        """The document that our export made the task's pictures from."""
        if (ours := task.ours) is None:
            return None
        if self._project and (document := self._project.documents.with_hash(ours.hash)):
            return of_project(self._project, document)
        path = _beside(self._finder, ours.file)
        return NewFile(path, ours.name, hash=None if ours.unlocked else ours.hash) if path else None

    def _pages(self, task: StudioTask) -> list[NewFile]:
        if not (references := self._references(task)):
            raise Refusal("Its data names no picture's file.")
        check_page_count(len(references))
        pages = []
        for reference in references:
            if isinstance(page := self._found[reference], str):
                raise Refusal(page)
            pages.append(page)
        return pages

    def _joined(self, pages: list[NewFile]) -> NewFile:
        if len(pages) == 1:
            return pages[0]
        target = self._scratch / f"{len(list(self._scratch.iterdir()))}.tiff"
        with TiffImagePlugin.AppendingTiffWriter(target, new=True) as writer:
            for page in pages:
                image = images.load_page(page.path, 1)
                image.info.clear()
                image.save(writer, "TIFF", compression="tiff_adobe_deflate")
                writer.newFrame()
        self._tally.add("task", "with several pictures, joined into one document", pages[0].name or "")
        return NewFile(target, pages[0].name)

    def sheet(self, origin: Path, task: StudioTask) -> ToolDocument:
        original = self._original(task)
        pages = [] if original else self._pages(task)
        file = original or self._joined(pages)
        sheet = ToolDocument(origin, file._replace(name=task.ours.name) if task.ours else file)
        measured = cache(Picture.of)

        def picture_of(result: Result) -> Picture:
            width, height, index = result.original_width, result.original_height, result.item_index or 0
            stated = (width, height) if width and height else None
            if index < len(pages) and pages[index].path.suffix.lower() != ".pdf":
                return measured(pages[index].path, stated)
            if result.value.rotation and not stated:
                raise Refusal("A turned box lacks original_width and original_height, so its place is unknown.")
            return Picture(*(stated or (1, 1)))

        def marks(annotation: StudioAnnotation) -> list[ToolShape]:
            found = list(marks_of(annotation.result or (), picture_of, sheet.name, self._tally))
            return restored(found, task.ours, self._tests) if task.ours else found

        if annotations := self._annotations(task, sheet.name):
            sheet.marks, *sheet.rivals = map(marks, annotations)
        elif predictions := [
            each for each in task.predictions or () if isinstance(each, StudioAnnotation) and each.result
        ]:
            if self._options.predictions:
                sheet.marks, sheet.guess = marks(predictions[-1]), True
            fate = "left unchecked" if sheet.guess else "left unlabelled (--set predictions=yes takes them, unchecked)"
            self._tally.add("task", f"with predictions only, {fate}", sheet.name)
        else:
            self._tally.add("task", "with no annotation, left unlabelled", sheet.name)
        return sheet

    def _annotations(self, task: StudioTask, document: str) -> list[StudioAnnotation]:
        """The latest first. Those marked as ground truth put the others aside."""
        who, every = self._options.annotator, task.annotations or task.completions or []
        if task.drafts:
            self._tally.add("task", "with a draft, which was left out", document)
        for each in every:
            if each.was_cancelled:
                self._tally.add("annotation", "skipped in Label Studio, left out", document)
        made = [each for each in every if not each.was_cancelled and (not who or each.is_by(who))]
        chosen = [each for each in made if each.ground_truth] or made
        chosen = [each for each in chosen if each.result] or chosen
        return sorted(chosen, key=lambda each: each.updated_at or each.created_at or "")[::-1]
