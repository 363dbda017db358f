"""What a scoreboard calls the truth that it was counted against."""

import hashlib
import json
from typing import Any

from evaluation.scores import plural
from projects.project import Project
from schema.labels import Label

_HASH_LENGTH = 8


def test_set_name(project: Project) -> str:
    """The hash changes with a checked value or place, or the schema, and not with who checked or when."""
    truths, documents, labels = dict(project.labels.all(checked_only=True)), [], 0
    for document in sorted(project.documents, key=lambda each: each.hash):
        if (truth := truths.get(document.id)) and truth.entries:
            fields = {name: _essence(label) for name, label in truth.fields.items()}
            tables = {
                name: [{column: _essence(cell) for column, cell in row.cells.items()} for row in table.rows]
                for name, table in truth.tables.items()
            }
            labels += len(fields) + sum(len(row) for rows in tables.values() for row in rows)
            documents.append([document.hash, fields, tables])
    text = json.dumps([project.schema.model_dump(mode="json"), documents], sort_keys=True)
    digest = hashlib.sha256(text.encode()).hexdigest()[:_HASH_LENGTH]
    return f"{project.name} ({plural(len(documents), 'document')}, {plural(labels, 'checked label')}, {digest})"


def _essence(label: Label) -> list[Any]:
    places = [[each.page, each.printing, *each.box] for each in label.places if label.place_checked]
    return [label.state, label.value, label.printed, label.reason, label.test and label.test.kind, places]
