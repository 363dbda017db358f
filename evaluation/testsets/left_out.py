"""What a project holds that its frozen set doesn't, and why."""

from typing import NamedTuple

from evaluation.testsets.content import SetContent
from projects.project import Project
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

    def lines(self, *, named: bool = True) -> list[str]:
        sentences = (
            (self.unlabelled_documents, "document", "Left out {} with no labels"),
            (self.unchecked_documents, "document", "Left out {} in which no label counts yet"),
            (self.unchecked, "label", "Left out {} that nobody has checked"),
            (self.awaiting_second_check, "label", "Left out {} still without the second check that the project needs"),
            (self.unlabelled, "field", "No test for {} that nobody labelled in the set's documents"),
            (self.unlabelled_cells, "cell", "No test for {} that nobody has labelled since a column was added"),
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


def left_out_of(project: Project, content: SetContent) -> LeftOut:
    result, truths = LeftOut([], [], [], [], [], [], []), dict(project.labels.all())
    members = {each.document.id: each for each in content.members}
    for document in project.documents:
        member, entries = members.get(document.id), truths[document.id].entries if document.id in truths else {}
        kept = member.truth.entries if member else {}
        for name, entry in entries.items():
            if name not in kept:
                (result.awaiting_second_check if entry.checked else result.unchecked).append(f"{document.name} {name}")
        if member is None:
            (result.unchecked_documents if entries else result.unlabelled_documents).append(document.name)
            continue
        fields = (field.name for field in content.schema.fields)
        result.unlabelled.extend(f"{document.name} {name}" for name in fields if name not in entries)
        tables = member.truth.tables.items()
        for name, table in tables:
            for number, row in enumerate(table.rows, 1):
                result.unlabelled_cells.extend(f"{document.name} {name} row {number} {key}" for key in row.unlabelled)
        cells = [
            (f"{name}.{key}", cell) for name, table in tables for row in table.rows for key, cell in row.cells.items()
        ]
        result.unchecked_places.extend(
            f"{document.name} {name}" for name, label in (*member.truth.fields.items(), *cells) if not label.settled
        )
    return result
