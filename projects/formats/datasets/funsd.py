"""The FUNSD forms: an image, and its texts marked as questions, answers and headers, with links between them."""

from collections import Counter, defaultdict
from pathlib import Path

import regex
from pydantic import BaseModel, FiniteFloat, ValidationError

from projects.adding import NewFile, natural_order
from projects.editing.extra_fields import JOINT, free_name, read_as
from projects.formats.datasets.pairing import paired
from projects.formats.files import read_annotation
from projects.formats.printed import SetLocales, as_document_writes, page_of
from projects.formats.reports import listing
from projects.formats.set_files import is_image, is_json, link_left_out, set_files
from projects.formats.sets import Item, LabelledSet
from projects.pages.images import open_image
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal, explain
from schema.fields import FieldDef, Kind, Schema
from schema.geometry import Box
from schema.labels import ExtraField, Label, Place, Truth
from schema.schema_file import built_in_schema
from schema.text import clean
from schema.values.kinds import likely_kind
from schema.values.stored import label_of
from schema.wording import plural

UNLINKED = "Unlinked answer"

_BOXED = regex.compile(r"[☐☑☒]")
_NOTES = {
    "unlinked": ("answer", f'linked to no question, named "{UNLINKED}" or by a header'),
    "shared": ("answer", "to a question that has several, told apart by a header, a row or a number"),
    "empty": ("answer", "with no text, left out"),
    "unanswered": ("question", "with no answer, left out: the set doesn't say that they were left empty"),
    "dangling": ("link", "to an id that the file lacks, ignored"),
}


class _Word(BaseModel):
    text: str = ""
    box: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]

    @property
    def pixels(self) -> Box:
        return Box.around([self.box[:2], self.box[2:]])


class _Entity(_Word):
    id: int
    label: str
    linking: list[tuple[int, int]] = []
    words: list[_Word] = []

    @property
    def role(self) -> str:
        return self.label.strip().lower()

    @property
    def caption(self) -> str:
        return clean(_BOXED.sub(" ", self.text)).strip(" :：_")


class _File(BaseModel):
    form: list[_Entity]


def read_set(path: Path, monitor: Monitor, project: Project | None = None) -> LabelledSet:
    labelled = LabelledSet(built_in_schema("funsd"))
    images, pairs = _images_and_annotations(path, labelled.failed)
    locales = SetLocales(project)
    counts: Counter[str] = Counter()
    for done, image in enumerate(images):
        monitor.report(done, len(images), "Reading the set")
        item = Item(NewFile(image, clean(image.stem) or image.stem), Truth())
        if annotation := pairs.get(image):
            try:
                form = _Form(_entities(annotation), _size(image), labelled.schema, counts)
                item.truth = form.truth(locales.of(item.file))
            except Refusal as refusal:
                labelled.failed.append((annotation, str(refusal)))
        labelled.items.append(item)
    labelled.notes += [f"{plural(counts[key], noun)} {rest}." for key, (noun, rest) in _NOTES.items() if counts[key]]
    labelled.notes += listing("No annotations, so left unlabelled", [each.stem for each in images if each not in pairs])
    return labelled


def _images_and_annotations(path: Path, failed: list[tuple[Path, str]]) -> tuple[list[Path], dict[Path, Path]]:
    """Returns all the images, and the annotation of each that has one."""
    files = sorted(set_files(path, failed), key=lambda file: natural_order(file.stem))
    annotations = list(filter(is_json, files))
    images = list(filter(is_image, files))
    if {image.stem.casefold() for image in images}.isdisjoint(file.stem.casefold() for file in annotations):
        raise Refusal(
            f"{path} is not a FUNSD set: it has no image with a JSON file of the same name. "
            "Choose the folder that holds both images and annotations." + link_left_out(failed)
        )
    return images, paired(annotations, images, failed)


def _entities(path: Path) -> list[_Entity]:
    try:
        entities = _File.model_validate_json(read_annotation(path)).form
    except ValidationError as error:
        raise Refusal(f"It is no FUNSD annotation: {explain(error)}.") from None
    if twice := [id for id, times in Counter(entity.id for entity in entities).items() if times > 1]:
        raise Refusal(f"The id {twice[0]} is used twice, so its links are ambiguous.")
    return entities


def _size(path: Path) -> tuple[int, int]:
    try:
        with open_image(path) as image:
            return image.size
    except Refusal:
        raise Refusal(f"Its image {path.name} can't be read.") from None


class _Form:
    def __init__(self, entities: list[_Entity], size: tuple[int, int], schema: Schema, counts: Counter[str]) -> None:
        self._size = size
        self._schema = schema
        self._counts = counts
        self._entities = {entity.id: entity for entity in _in_reading_order(entities)}
        self._links: dict[int, set[int]] = defaultdict(set)
        for pair in {(min(pair), max(pair)) for entity in entities for pair in entity.linking}:
            if set(pair) <= self._entities.keys():
                self._links[pair[0]].add(pair[1])
                self._links[pair[1]].add(pair[0])
            else:
                counts["dangling"] += 1

    def truth(self, locale: str | None) -> Truth:
        values = {}
        for entity in self._entities.values():
            if found := self._value(entity):
                values[entity.id] = found
        names = self._names(list(values))
        texts = [(FieldDef(name="answer", kind=kind), printed) for kind, printed, _ in values.values()]
        page = page_of(entity.text for entity in self._entities.values())
        schema = as_document_writes(self._schema, texts, locale, [page])
        labels: dict[str, Label] = {}
        for number, (id, (kind, printed, boxes)) in enumerate(values.items(), 1):
            labels[free_name(names[id], labels)] = label_of(
                read_as(schema, kind, printed),
                printed=printed,
                places=tuple(self._place(box) for box in boxes),
                origin="imported",
                source="funsd",
                test=ExtraField(number=number, kind=kind),
            )
        return Truth(fields=labels)

    def _names(self, ids: list[int]) -> dict[int, str]:
        """Returns each answer's name, with its header or its row before it where that tells namesakes apart."""
        names = {id: self._name(self._entities[id]) for id in ids}
        self._counts["shared"] += len(_repeated(names))
        for qualifier in (self._header, self._row_name):
            parts = {id: qualifier(self._entities[id]) for id in _repeated(names)}
            alike = Counter(names[id].casefold() for id in parts)
            still_alike = Counter((part, names[id].casefold()) for id, part in parts.items())
            for id, part in parts.items():
                if part and still_alike[part, names[id].casefold()] < alike[names[id].casefold()]:
                    names[id] = f"{part}{JOINT}{names[id]}"
        return names

    def _linked(self, entity: _Entity, role: str) -> list[_Entity]:
        links = self._links[entity.id]
        return [other for other in self._entities.values() if other.id in links and other.role == role]

    def _value(self, entity: _Entity) -> tuple[Kind, str, list[Box]] | None:
        """Returns the kind, text and boxes of an answer, or of the checkbox that an unanswered question holds."""
        text = clean(entity.text)
        marks = _BOXED.findall(entity.text)
        is_unanswered = entity.role == "question" and not self._linked(entity, "answer")
        if len(marks) == 1 and (is_unanswered or entity.role == "answer"):
            mark = next((word for word in entity.words if marks[0] in word.text), entity)
            return "checkbox", marks[0], [mark.pixels]
        if entity.role == "answer" and text:
            return likely_kind(text), text, _lines(entity)
        self._counts["unanswered"] += is_unanswered
        self._counts["empty"] += entity.role == "answer"
        return None

    def _name(self, entity: _Entity) -> str:
        parts = [question.caption for question in self._linked(entity, "question") if entity.role == "answer"]
        if entity.role == "question" or _BOXED.search(entity.text):
            parts.append(entity.caption)
        if name := JOINT.join(dict.fromkeys(filter(None, parts))):
            return name
        self._counts["unlinked"] += 1
        return self._header(entity) or UNLINKED

    def _header(self, entity: _Entity) -> str:
        owners = [entity, *self._linked(entity, "question")]
        return next((header.caption for owner in owners for header in self._linked(owner, "header")), "")

    def _row_name(self, entity: _Entity) -> str:
        """Returns the text that starts an answer's row, if it stands under its question as in a table."""
        box = entity.pixels
        if not any(question.pixels.bottom <= box.centre[1] for question in self._linked(entity, "question")):
            return ""
        row = (
            other for other in self._entities.values() if other.pixels.right <= box.left and _level(box, other.pixels)
        )
        first = min(row, key=lambda other: other.pixels.left, default=None)
        return first.caption if first and first.role != "other" and any(map(str.isalpha, first.text)) else ""

    def _place(self, box: Box) -> Place:
        width, height = self._size
        return Place(page=1, box=Box(box.left / width, box.top / height, box.right / width, box.bottom / height))


def _repeated(names: dict[int, str]) -> list[int]:
    times = Counter(name.casefold() for name in names.values())
    return [id for id, name in names.items() if times[name.casefold()] > 1 and name != UNLINKED]


def _level(a: Box, b: Box) -> bool:
    return abs(a.centre[1] - b.centre[1]) < 0.6 * min(a.height, b.height)


def _in_reading_order(entities: list[_Entity]) -> list[_Entity]:
    rows: list[list[_Entity]] = []
    for entity in sorted(entities, key=lambda each: each.pixels.top):
        if rows and entity.pixels.top - rows[-1][0].pixels.top < 0.5 * _lines(rows[-1][0])[0].height:
            rows[-1].append(entity)
        else:
            rows.append([entity])
    return [entity for row in rows for entity in sorted(row, key=lambda each: each.pixels.left)]


def _lines(entity: _Entity) -> list[Box]:
    """Returns a box for each line of the text."""
    lines: list[list[Box]] = []
    for box in (word.pixels for word in entity.words if word.text.strip()):
        if lines and _level(lines[-1][-1], box):
            lines[-1].append(box)
        else:
            lines.append([box])
    return [Box.union(line) for line in lines] or [entity.pixels]
