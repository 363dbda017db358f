"""The layer over the learner: its suggestions, weighed together with what the stored runs say."""

from collections.abc import Iterable, Sequence

from projects.document_words import cached_pages
from projects.editing.suggestions import Suggestions
from projects.project import Project
from projects.suggest.weighing.fields import weighed_field
from projects.suggest.weighing.hearing import hear
from projects.suggest.weighing.placing import ReadPages
from projects.suggest.weighing.record import MissRates
from projects.suggest.weighing.tables import TableWeighing
from schema.documents import Document
from schema.labels import Label
from schema.locale.localising import for_document
from schema.runs import Run

_UNTAUGHT, _TAUGHT = 0.4, 0.95
"""How far the learner's confidence is taken at its word, at first and in the end."""
_HALF_TAUGHT = 3
"""The documents after which that is halfway."""


def with_runs(
    project: Project, document: Document, runs: Sequence[Run], rates: MissRates, learned: Suggestions
) -> Suggestions:
    """Returns the suggestions after hearing these runs. Where none has a say, the learner's stand as they are."""
    truth = project.labels.get(document.id)
    schema = truth.own_schema(project.schema)
    heard = list(hear(project, runs, document.id, schema))
    if not heard:
        return learned
    source = project.source(document)
    words = cached_pages(source)
    pages = ReadPages(for_document(schema, words, source.locale), words, len(words) == len(source.page_numbers))
    taught = len(set(project.labels.documents_with_a_check()) - project.covered - {document.id})
    fields, tables, weighed = dict(learned.fields), dict(learned.tables), {}
    for field in schema.fields:
        own = learned.fields.get(field.name, ())
        trust = _trust((each.label for each in own), taught)
        fields[field.name] = weighed_field(pages, field, heard, rates, own, trust)
    for table in schema.tables:
        if table.name in truth.tables and truth.tables[table.name].checked:
            continue
        rows = learned.tables.get(table.name, ())
        trust = _trust((cell for row in rows for cell in row.cells.values()), taught)
        if result := TableWeighing(pages, table, rates).weighed(heard, rows, trust):
            tables[table.name], weighed[table.name] = result
    return learned.but(fields=fields, tables=tables, weighed=weighed)


def _trust(suggested: Iterable[Label], taught: int) -> float:
    """Returns how far to trust the learner. Once taught, its confidence is itself fitted to the project's checks."""
    if not any(label.source == "learned" for label in suggested):
        return _UNTAUGHT
    return _UNTAUGHT + (_TAUGHT - _UNTAUGHT) * taught / (taught + _HALF_TAUGHT)
