"""What a project holds that its frozen set doesn't, and why."""

from typing import NamedTuple

from evaluation.testsets.content import frozen_part, is_begun
from projects.project import Project
from projects.system.progress import Monitor
from schema.fields import Schema
from schema.labels import Truth, counts
from schema.nesting.numbering import row_numbers
from schema.text import clean
from schema.wording import plural, some

_NAMED = 10


class LeftOut(NamedTuple):
    """Each list holds names: of a document, or of a document and a field."""

    unlabelled_documents: list[str]
    unchecked_documents: list[str]
    unchecked: list[str]
    awaiting_second_check: list[str]
    unlabelled: list[str]
    unchecked_places: list[str]
    unlabelled_cells: list[str]
    awaiting_class: list[str]

    def lines(self, *, named: bool = True) -> list[str]:
        sentences = (
            (self.unlabelled_documents, "document", "Left out {} with no labels"),
            (self.unchecked_documents, "document", "Left out {} in which no label counts yet"),
            (self.unchecked, "label", "Left out {} that nobody has checked"),
            (self.awaiting_second_check, "label", "Left out {} still without the second check that the project needs"),
            (self.awaiting_class, "label", "Left out {} in documents whose class does not count as checked yet"),
            (self.unlabelled, "field", "Nothing is scored for {} that nobody labelled in the set's documents"),
            (
                self.unlabelled_cells,
                "cell",
                "Nothing is scored for {} that nobody labelled since a column was added",
            ),
            (
                self.unchecked_places,
                "label",
                "Nobody checked the place of {}, so it is shown as a guess and not hashed",
            ),
        )
        return [
            sentence.format(plural(len(names), noun)) + (f": {clean(some(names, _NAMED))}." if named else ".")
            for names, noun, sentence in sentences
            if names
        ] or ["Nothing was left out."]


def left_out_of(project: Project, monitor: Monitor) -> LeftOut:
    left_out = LeftOut(*([] for _ in LeftOut._fields))
    schema, documents = project.schema, list(project.documents)
    for done, document in enumerate(documents):
        monitor.report(done, len(documents), "Finding what is left out")
        status = document.progress.status
        whole = Truth() if status == "unlabelled" else project.labels.get(document.id, in_class=True)
        if status in ("unlabelled", "skipped") and not is_begun(document, whole, schema):
            left_out.unlabelled_documents.append(document.name)
            continue
        kept = frozen_part(whole, schema)
        _note_labels(left_out, document.name, whole, kept, schema)
        if kept.entries:
            _note_gaps(left_out, document.name, whole, kept, schema)
        else:
            left_out.unchecked_documents.append(document.name)
    return left_out


def _note_labels(left_out: LeftOut, document: str, whole: Truth, kept: Truth, schema: Schema) -> None:
    """Notes the labels that a document has in the project and not in the set."""
    for name, entry in whole.changed(dict.fromkeys(kept.entries)).entries.items():
        names = left_out.awaiting_second_check if entry.checked else left_out.unchecked
        if counts(entry, schema.checks_needed):
            names = left_out.awaiting_class
        names.append(f"{document} {name}")


def _note_gaps(left_out: LeftOut, document: str, whole: Truth, kept: Truth, schema: Schema) -> None:
    """Notes what nobody has labelled in one of the set's documents, and the places that nobody has checked."""
    fields = whole.own_schema(schema).fields
    left_out.unlabelled.extend(f"{document} {each.name}" for each in fields if each.name not in whole.fields)
    for name, table in kept.tables.items():
        for number, row in zip(row_numbers(schema.table(name), table.rows), table.rows, strict=True):
            left_out.unlabelled_cells.extend(f"{document} {name} row {number} {column}" for column in row.unlabelled)
    for slot, label in kept.walk():
        if not label.settled:
            name = f"{slot.name}.{slot.column}" if slot.column else slot.name
            left_out.unchecked_places.append(f"{document} {name}")
