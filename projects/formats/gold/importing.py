"""Importing gold JSON: a file for each document."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from projects.adding import NewFile
from projects.formats.gold.growing import grown
from projects.formats.gold.layout import document_folders, gold_folder, schemas_near
from projects.formats.gold.reading import GoldFile, gold_files, gold_notes, gold_objects
from projects.formats.gold.truths import GoldTruth, Omitted, class_of, flattened, gold_truth
from projects.formats.reports import listing
from projects.formats.schema_sources import read_schema
from projects.formats.sets import Item, LabelledSet
from projects.formats.tabular.matching import RowFiles
from projects.limits import check_field_count
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.fields import Schema
from schema.json_schema.inferring import inferred
from schema.labels import Row, Truth
from schema.model import Model
from schema.text import storable
from schema.wording import some

_TO_MATCH = (
    "The rest is imported without them. To have them too, put their documents with the others and import again."
    " Project > Score files… scores answers with no documents."
)
_GAINED = "The gold has members that the schema lacks. Readers are scored on them unless you remove them, as it gains"


class Options(Model):
    omitted: Omitted = Field(
        default="absent", title="A key left out is", description="Absent says that the document has no such value."
    )
    documents: Path | None = Field(
        default=None,
        title="Documents' folder",
        description="Optional: else those beside the gold JSON",
        json_schema_extra={"folder": True},
    )
    json_schema: Path | None = Field(
        default=None, title="JSON Schema", description="Optional: else the project's, or the one beside the gold JSON"
    )
    only: tuple[Path, ...] = Field(default=(), description="Just these gold files, as when they were dropped.")
    class_schemas: tuple[Path, ...] = Field(default=(), description="A JSON Schema for each class.")


class _Matched(NamedTuple):
    gold: GoldFile
    file: NewFile
    class_name: str | None


def read_set(
    source: Path | Mapping[str, Any], monitor: Monitor, options: Options, project: Project | None = None
) -> LabelledSet:
    labelled = LabelledSet(Schema(), has_places=False, named_by="gold file")
    if isinstance(source, Path):
        path = source if options.only else gold_folder(source)
        folder = path if path.is_dir() else path.parent
        golds = gold_files(path, labelled.failed, options.only)
    else:
        path, folder = Path("the dict"), None
        golds = gold_objects(source, labelled.failed)
    _refuse_if_none(golds, labelled, path)
    schema = _schema(folder, golds, options, project, labelled.notes)
    matched = _with_classes(schema, _with_documents(golds, folder, options, project, labelled), project, labelled)
    by_class: dict[str | None, list[GoldFile]] = defaultdict(list)
    for each in matched:
        by_class[each.class_name].append(each.gold)
    labelled.schema, added = grown(schema, {name: (gold.given for gold in own) for name, own in by_class.items()})
    if added:
        check_field_count(len(labelled.schema.names))
    labelled.notes += listing(_GAINED, added, 20)
    read: dict[str, GoldTruth] = {}
    for done, each in enumerate(matched):
        monitor.report(done, len(matched), "Reading the gold")
        gold = read[each.gold.name] = gold_truth(labelled.schema, each.gold.given, "", each.class_name, options.omitted)
        labelled.items.append(Item(each.file, _from_source(gold.truth, storable(each.gold.path.name))))
        gold.truth = Truth()  # only what is to be said of it is kept
    _refuse_if_none(labelled.items, labelled, path)
    labelled.notes += gold_notes(read, two_ways=False)  # every import names those
    return labelled


def _refuse_if_none(found: Sequence[object], labelled: LabelledSet, path: Path) -> None:
    if found:
        return
    if labelled.failed:
        causes = " ".join(f"{file.name}: {reason}" for file, reason in labelled.failed[:3])
        raise Refusal(f"No gold in {path} can be imported. {causes}")
    raise Refusal(
        f"No gold in {path} matches a document: {some(labelled.unmatched, 3)}. "
        "Add the documents to the project, or name their folder (--set documents=FOLDER)."
    )


def _schema(
    folder: Path | None, golds: list[GoldFile], options: Options, project: Project | None, notes: list[str]
) -> Schema:
    """Returns the schema that was named, the project's, the one by the gold, or else an inferred one."""
    named = [options.json_schema] if options.json_schema else list(options.class_schemas)
    if project and project.schema.names and not named:
        return project.schema
    if sources := named or (folder and schemas_near(folder, folder.resolve().parent)):
        found = read_schema(sources)
        notes += [f"The schema is from {some(list(map(str, sources)), 3)}.", *found.notes]
        return found.schema
    notes.append("No JSON Schema lies by the gold, so the schema is inferred from the gold's values.")
    return _inferred(golds, folder)


def _inferred(golds: list[GoldFile], folder: Path | None) -> Schema:
    name = storable(folder.resolve().name) if folder else ""
    return inferred([gold.given for gold in golds]).but(name=name or "untitled")


def _with_documents(
    golds: list[GoldFile], folder: Path | None, options: Options, project: Project | None, labelled: LabelledSet
) -> list[tuple[GoldFile, NewFile]]:
    if options.documents and not options.documents.is_dir():
        raise Refusal(f"{options.documents} is not a folder. Choose the one that holds the documents.")
    near = document_folders(folder) if folder else []
    documents = RowFiles(project, *([options.documents] if options.documents else near))
    labelled.notes += documents.match(gold.name for gold in golds)
    found = []
    unmatched = []
    for gold in golds:
        try:
            found.append((gold, documents.find(gold.name)))
        except Refusal as reason:
            unmatched.append((storable(gold.path.name), str(reason)))
    reasons = {reason for _, reason in unmatched}
    if found and len(unmatched) > 1 and len(reasons) == 1:
        labelled.unmatched += [name for name, _ in unmatched]
        labelled.notes.insert(0, f"Why those gold files match no document: {reasons.pop()}. {_TO_MATCH}")
    else:
        labelled.unmatched += [f"{name} ({reason})" for name, reason in unmatched]
    return found


def _with_classes(
    schema: Schema, found: list[tuple[GoldFile, NewFile]], project: Project | None, labelled: LabelledSet
) -> list[_Matched]:
    matched = []
    for gold, file in found:
        document = project.documents.named(file.name) if project and file.name else None
        known = (
            project.labels.class_and_extra_fields(document.id).class_name(project.schema)
            if project and document
            else None
        )
        given = gold.given
        try:
            class_name = class_of(schema, given, gold.name, gold.class_name or known)
            flattened(schema.of_class(class_name), given)  # another schema's gold must not add to this one
            matched.append(_Matched(gold, file, class_name))
        except Refusal as refusal:
            labelled.failed.append((gold.path, str(refusal)))
    return matched


def _from_source(truth: Truth, source: str) -> Truth:
    def cells(row: Row) -> Row:
        return row.but(cells={name: cell.but(source=source) for name, cell in row.cells.items()})

    fields = {name: label.but(source=source) for name, label in truth.fields.items()}
    tables = {
        name: table.but(source=source, rows=tuple(map(cells, table.rows))) for name, table in truth.tables.items()
    }
    return Truth(fields=fields, tables=tables)
