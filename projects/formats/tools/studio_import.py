"""Label Studio's JSON export, with its labelling configuration if there is one."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from operator import attrgetter
from pathlib import Path
from xml.etree import ElementTree

from PIL import TiffImagePlugin
from pydantic import Field, ValidationError

from projects.adding import NewFile
from projects.formats.set_files import is_json
from projects.formats.sets import LabelledSet
from projects.formats.tools.assembling import Assembly
from projects.formats.tools.drawn import ToolDocument, ToolShape
from projects.formats.tools.finding import FileFinder, ImagesFolder, ShownImage, found_file, of_project
from projects.formats.tools.studio_file import StudioTasks
from projects.formats.tools.studio_pictures import TaskPictures
from projects.formats.tools.studio_results import restored, shapes_of
from projects.formats.tools.studio_tasks import (
    CONFIG,
    ROW,
    SCHEMA,
    TASKS,
    UNPLACED,
    ExportedDocument,
    StudioAnnotation,
    StudioResult,
    StudioTask,
    escaped_title,
)
from projects.limits import check_page_count
from projects.pages import images
from projects.project import Project
from projects.system.paths import inside
from projects.system.progress import Monitor
from schema.errors import Refusal, explain
from schema.fields import REASONS, FieldDef, Schema
from schema.labels import ExtraField
from schema.limits import MAX_SCHEMA_BYTES
from schema.model import Model
from schema.schema_file import parse_schema
from schema.text import clean
from schema.text_files import read_limited


class Options(Model):
    images: ImagesFolder = None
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
    file = _export_file(path)
    assembly = Assembly("label-studio", project, monitor)
    labelled = assembly.labelled
    tasks = StudioTasks(file, labelled.failed)
    finder = FileFinder(file.parent, options.images, project, monitor)
    config_file = options.config or _beside(finder, CONFIG)
    config = _Config(config_file) if config_file else None
    reader = _Reader(assembly, finder, tasks, config.images if config else {}, options, project)
    for done, (where, task) in enumerate(tasks):
        monitor.report(done, len(tasks.outlines), "Reading the set")
        try:
            assembly.documents.append(reader.document(file, task))
        except ValidationError as error:
            labelled.failed.append((file, f"{where}: {explain(error)}."))
        except Refusal as refusal:
            labelled.failed.append((file, f"{where}: {refusal}"))
    _set_schema(assembly, finder, config, is_ours=any(task.ours for task in tasks.outlines))
    return assembly.finish(finder)


def _set_schema(assembly: Assembly, finder: FileFinder, config: "_Config | None", *, is_ours: bool) -> None:
    """Takes the schema that came with an export of ours, or else the fields of the configuration."""
    if is_ours:
        if file := _beside(finder, SCHEMA):
            assembly.labelled.schema = parse_schema(read_limited(file, MAX_SCHEMA_BYTES), SCHEMA)
    elif config:
        assembly.declared = config.titles
        assembly.labelled.schema = Schema(name="label-studio", field=tuple(config.fields.values()))


def _beside(finder: FileFinder, name: str) -> Path | None:
    return next((root / name for root in finder.folders if finder.holds(root / name)), None)


def _export_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    files = [path / TASKS] if (path / TASKS).is_file() else list(filter(is_json, path.iterdir()))
    if len(files) != 1:
        raise Refusal(f"{path} holds {len(files) or 'no'} JSON files. Choose the one that Label Studio exported.")
    return inside(path.resolve(), files[0].name)


class _Config:
    """What a labelling configuration says: each Image tag's variable, its labels, and its questions as fields."""

    def __init__(self, path: Path) -> None:
        try:
            root = ElementTree.fromstring(read_limited(path, MAX_SCHEMA_BYTES))
        except ElementTree.ParseError as error:
            raise Refusal(f"{path.name} is no labelling configuration: {error}.") from None
        self.images = {tag.get("name", ""): tag.get("valueList") or tag.get("value", "") for tag in root.iter("Image")}
        self.titles = list(filter(None, map(_value, root.iter("Label"))))
        self.fields = {field.name.casefold(): field for field in map(_question, root.iter()) if field}


def _question(tag: ElementTree.Element) -> FieldDef | None:
    """Returns the field of a tag that asks for one choice or a number about the whole document."""
    name = clean(tag.get("name", ""))[:300]
    if not name or name in (*REASONS, ROW, UNPLACED) or tag.get("perRegion", "").lower() == "true":
        return None
    choices = tuple(filter(None, map(_value, tag.iter("Choice"))))
    if tag.tag == "Choices" and choices and tag.get("choice") != "multiple":
        return FieldDef(name=name, kind="choice", choices=choices)
    return FieldDef(name=name, kind="number", decimal_mark=".") if tag.tag == "Number" else None


def _value(tag: ElementTree.Element) -> str:
    """Returns what results call a label or a choice: its alias, if it has one."""
    return clean(tag.get("alias") or tag.get("value", ""))


class _Reader:
    def __init__(
        self,
        assembly: Assembly,
        finder: FileFinder,
        tasks: StudioTasks,
        image_tags: dict[str, str],
        options: Options,
        project: Project | None,
    ) -> None:
        self._omissions = assembly.omissions
        self._pictures = partial(TaskPictures, tags=image_tags, drawn_on=list(tasks.drawn_on))
        self._options = options
        self._project = project
        self._finder = finder
        without_original = [task for task in tasks.outlines if not self._original(task)]
        self._found = finder.find(reference for task in without_original for reference in self._references(task))
        self._scratch = assembly.labelled.scratch_folder()
        self._extra_fields = _extra_fields(task.ours for task in tasks.outlines if task.ours)
        self._measured = cache(ShownImage.of)

    def document(self, origin: Path, task: StudioTask) -> ToolDocument:
        original = self._original(task)
        pictures = None if original else self._pictures(task)
        pages = self._pages(pictures.references) if pictures else []
        file = original or self._joined(pages)
        document = ToolDocument(origin, file._replace(name=task.ours.name) if task.ours else file)

        def shapes(annotation: StudioAnnotation) -> list[ToolShape]:
            picture_of = partial(self._picture, pages)
            results = [pictures.paged(each) if pictures else each for each in annotation.result or ()]
            found = list(shapes_of(results, picture_of, document.name, self._omissions))
            return restored(found, task.ours, self._extra_fields) if task.ours else found

        self._note_left_out(task, document.name)
        if annotations := _annotations(task, self._options.annotator):
            document.shapes, *document.rivals = map(shapes, annotations)
        elif predictions := task.whole_predictions:
            fate = "left unlabelled (--set predictions=yes takes them, unchecked)"
            if self._options.predictions:
                document.shapes = shapes(predictions[-1])
                document.guess = True
                fate = "left unchecked"
            self._omissions.add("task", f"with predictions only, {fate}", document.name)
        else:
            self._omissions.add("task", "with no annotation, left unlabelled", document.name)
        return document

    def _picture(self, pages: list[NewFile], result: StudioResult) -> ShownImage:
        """Returns the image that a result was drawn on."""
        width, height = result.original_width, result.original_height
        stated = (width, height) if width and height else None
        index = result.item_index or 0
        if index < len(pages) and pages[index].path.suffix.lower() != ".pdf":
            return self._measured(pages[index].path, stated)
        if result.value.rotation and not stated:
            raise Refusal("A turned box lacks original_width and original_height, so its place is unknown.")
        return ShownImage(*(stated or (1, 1)))

    def _note_left_out(self, task: StudioTask, document_name: str) -> None:
        if task.drafts:
            self._omissions.add("task", "with a draft, which was left out", document_name)
        for annotation in task.all_annotations:
            if annotation.was_cancelled:
                self._omissions.add("annotation", "skipped in Label Studio, left out", document_name)

    def _references(self, task: StudioTask) -> list[str]:
        with suppress(Refusal):  # it is reported in the task's turn
            return self._pictures(task).references
        return []

    def _original(self, task: StudioTask) -> NewFile | None:
        """Returns the document that our export made the task's pictures from, if it is at hand."""
        ours = task.ours
        if ours is None:
            return None
        if self._project and (document := self._project.documents.with_hash(ours.hash)):
            return of_project(self._project, document)
        path = _beside(self._finder, ours.file)
        if path is None:
            return None
        return NewFile(path, ours.name, hash=None if ours.unlocked else ours.hash)

    def _pages(self, references: list[str]) -> list[NewFile]:
        if not references:
            raise Refusal("Its data names no picture's file.")
        check_page_count(len(references))
        return [found_file(self._found[reference]) for reference in references]

    def _joined(self, pages: list[NewFile]) -> NewFile:
        """Returns the only picture, or a TIFF file of all of them."""
        if len(pages) == 1:
            return pages[0]
        target = self._scratch / f"{len(list(self._scratch.iterdir()))}.tiff"
        with TiffImagePlugin.AppendingTiffWriter(target, new=True) as writer:
            for page in pages:
                image = images.load_page(page.path, 1)
                image.info.clear()
                image.save(writer, "TIFF", compression="tiff_adobe_deflate")
                writer.newFrame()
        self._omissions.add("task", "with several pictures, joined into one document", pages[0].name or "")
        return NewFile(target, pages[0].name)


def _extra_fields(documents: Iterable[ExportedDocument]) -> dict[str, ExtraField]:
    """Returns the extra fields of all exported documents, which the configuration offers in each, by title."""
    labels = (each for document in documents for each in document.labels)
    return {escaped_title(each.title): each.label.test for each in labels if each.label.test}


def _annotations(task: StudioTask, who: str) -> list[StudioAnnotation]:
    """Returns the annotations that count, the latest first. Those marked as ground truth put the others aside."""
    chosen = [each for each in task.all_annotations if not each.was_cancelled]
    if who:
        chosen = [each for each in chosen if each.is_by(who)]
    chosen = list(filter(attrgetter("ground_truth"), chosen)) or chosen
    chosen = list(filter(attrgetter("result"), chosen)) or chosen
    return sorted(chosen, key=lambda each: each.updated_at or each.created_at or "")[::-1]
