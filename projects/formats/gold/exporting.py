"""Exporting checked truth as gold JSON, with its JSON Schema."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from projects.formats.answers_json import json_text
from projects.formats.gold.layout import (
    GOLD_SUFFIX,
    INDEX_FILE,
    SCHEMA_FILE,
    SCHEMAS_FOLDER,
    IndexLine,
    document_name,
    gold_paths,
    index_of,
)
from projects.formats.gold.truths import Gold
from projects.formats.gold.values import json_of
from projects.formats.reports import listing
from projects.formats.sets import Export, file_stem
from projects.system.paths import free_stem, is_litter
from schema.errors import Refusal
from schema.fields import Schema
from schema.json_schema.validating import chief_fault
from schema.json_schema.writing import json_schema_of, json_schema_text
from schema.labels import Truth
from schema.nesting.nested import nested
from schema.nesting.tree import root_list, tree_of
from schema.wording import plural, some


def gold_json(schema: Schema, truth: Truth) -> Gold:
    """Returns a document's labels in its class's shape, for `json_text`. What is unlabelled looks absent."""
    own = schema.of_class(truth.class_name(schema))
    tree = tree_of(own)
    members = nested(tree, truth, partial(json_of, own))
    return (next(iter(members.values()), None) or []) if root_list(tree) else members


def write_set(export: Export) -> None:
    schema = export.project.schema
    report = export.report
    json_schemas = {name: json_schema_of(schema, name) for name in schema.classes or (None,)}
    index = _write_schemas(export.path, schema)
    taken: set[str] = set()
    unfinished: list[str] = []
    invalid: list[str] = []
    for document, truth in replace(export, everything=False).documents():
        class_name = truth.class_name(schema)
        if why := why_unfinished(schema, truth):
            unfinished.append(f"{document.name} ({why})")
        else:
            text = _indented(gold_json(schema, truth))
            file = _file_name(file_stem(document, taken))
            _write(export.path / file, text)
            index.append(IndexLine(file=file, document=document.name, class_name=class_name))
            if fault := chief_fault(json_schemas[class_name], json.loads(text)):
                invalid.append(f"{document.name} ({fault})")
            report.documents += 1
            report.labels += len(schema.of_class(class_name).names)
    _write(export.path / INDEX_FILE, "\n".join(line.to_json() for line in index))
    left_out = f"Left out {plural(len(unfinished), 'document')} in which what is unchecked would be read as absent"
    report.notes += listing(left_out, unfinished, 20)
    report.notes += listing("Written, but not valid under the schema", invalid, 20)


def why_unfinished(schema: Schema, truth: Truth) -> str:
    """Returns what a document's checked labels lack, if anything."""
    class_name = truth.class_name(schema)
    if not truth.entries:
        return "nothing is checked"
    if class_name not in (schema.classes or (None,)):
        return "it has no checked class"
    return some([name for name in schema.of_class(class_name).names if name not in truth.entries], 3)


def is_export(folder: Path) -> bool:
    """Whether an export wrote everything in the folder."""
    try:
        own = {folder / name for name in (*index_of(folder), INDEX_FILE, SCHEMAS_FOLDER)}
    except Refusal:
        return False
    return (folder / INDEX_FILE).is_file() and all(path in own or is_litter(path) for path in folder.rglob("*"))


def _write_schemas(folder: Path, schema: Schema) -> list[IndexLine]:
    """Writes the JSON Schema of all documents, and that of each class."""
    taken: set[str] = set()
    index = [IndexLine(file=SCHEMA_FILE)]
    for name in schema.classes:
        index.append(IndexLine(file=f"{SCHEMAS_FOLDER}/{free_stem(name, taken, 'class')}.json", class_name=name))
    for line in index:
        (folder / line.file).parent.mkdir(exist_ok=True)
        _write(folder / line.file, json_schema_text(schema, line.class_name).rstrip())
    return index


def _file_name(stem: str) -> str:
    """Returns `NAME.json`, unless that would be taken for a schema or for another document's gold."""
    plain = Path(f"{stem}.json")
    return plain.name if gold_paths(Path(), [plain]) and document_name(plain) == stem else stem + GOLD_SUFFIX


def _indented(value: Any, indent: str = "") -> str:
    if not (value and isinstance(value, dict | list)):
        return json_text(value)
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{inner}{json_text(key)}: {_indented(member, inner)}" for key, member in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    return "[\n" + ",\n".join(inner + _indented(item, inner) for item in value) + f"\n{indent}]"


def _write(path: Path, text: str) -> None:
    path.write_text(text + "\n", encoding="utf-8", newline="\n")
