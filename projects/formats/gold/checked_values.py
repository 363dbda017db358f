"""A project's checked truth as plain Python values, by document name."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from projects.formats.answers_json import json_text
from projects.formats.gold.exporting import gold_json, why_unfinished
from projects.formats.reports import listing
from projects.project import Project
from schema.fields import TableDef
from schema.labels import Label, Row, Truth


def flat_values(project: Project, *, tables: bool) -> dict[str, dict[str, Any]]:
    """Returns each field's text, and with `tables` each table's rows. What nobody has checked is left out."""
    documents: dict[str, dict[str, Any]] = {}
    for name, truth in _checked(project):
        documents[name] = dict(_texts(truth.fields))
        for table in project.schema.tables if tables else ():
            if label := truth.tables.get(table.name):
                documents[name][table.name] = [_cells(table, row) for row in label.rows]
    return documents


def nested_values(project: Project, warn: Callable[[str], object]) -> dict[str, Any]:
    """Returns what an export as JSON holds. A document that isn't wholly checked is left out, with a warning."""
    documents = {}
    unfinished = []
    for name, checked in _checked(project):
        truth = checked.without_partial_tables()
        if why := why_unfinished(project.schema, truth):
            unfinished.append(f"{name} ({why})")
        else:
            documents[name] = json.loads(json_text(gold_json(project.schema, truth)))
    for line in listing("Left out, since what is unchecked would be read as absent", unfinished):
        warn(line)
    return documents


def _checked(project: Project) -> Iterator[tuple[str, Truth]]:
    for document_id, truth in project.labels.all(checked_only=True, in_class=True):
        yield project.documents.get(document_id).name, truth


def _cells(table: TableDef, row: Row) -> dict[str, str | None]:
    labelled = (column.name for column in table.columns if column.name not in row.unlabelled)
    return _texts({name: row.cells.get(name) or Label.absent() for name in labelled})


def _texts(labels: dict[str, Label]) -> dict[str, str | None]:
    """Leaves out an amount that still reads two ways, which would look like a number."""
    return {name: label.value for name, label in labels.items() if not label.looks_settled}
