"""Which column of a sheet fills which field."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from projects.formats.files import Names
from projects.formats.registry import IMPORTS, existing_project, format_named
from projects.formats.tabular.cells import holds_locales
from projects.formats.tabular.csv_rows import LOCALE_HEADERS, NAME_HEADERS, TYPE_HEADERS, own_column, unguarded
from projects.formats.tabular.matching import RowFiles
from projects.formats.tabular.tables import SheetTable
from projects.project import Project
from schema.documents import DOCUMENT_TYPES
from schema.errors import Refusal
from schema.fields import Schema
from schema.text import clean
from schema.wording import some

DOCUMENT = "(document's name)"
TYPE = "(document's type)"
LOCALE = "(document's locale)"
NEW = "(new field)"
FILE_HEADERS = (*NAME_HEADERS, "path", "filepath", "image", "scan")
TYPES = Names(DOCUMENT_TYPES)

_TYPED = {"": "", "+": NEW, "document": DOCUMENT, NEW: NEW, DOCUMENT: DOCUMENT, TYPE: TYPE}
_TYPED |= {"locale": LOCALE, LOCALE: LOCALE}
_SAMPLE_ROWS = 50


class Column(NamedTuple):
    at: int
    heading: str
    cells: list[str]
    target: str
    """A field's name, `DOCUMENT`, `TYPE`, `LOCALE`, `NEW`, or nothing if it is left out."""


def heading(cell: str) -> str:
    return clean(unguarded(cell.strip()))[:300]


def map_columns(table: SheetTable, schema: Schema, chosen: Mapping[str, str], documents: RowFiles) -> list[Column]:
    """The person's choices, then like names. With no fields yet, every other column becomes one."""
    fields, headings = Names(field.name for field in schema.fields), [heading(cell) for cell in table.header]
    unnamed = {at for at, name in enumerate(headings) if not name}
    headings = [name or f"(column {at + 1})" for at, name in enumerate(headings)]
    cells = [[row[at] if at < len(row) else "" for _, row in table.rows] for at in range(len(headings))]
    theirs = Names(headings)
    targets = {
        headings.index(found): _target(schema, their, ours.strip())
        for their, ours in chosen.items()
        if (found := theirs.find(their))
    }
    if DOCUMENT not in targets.values():
        at = own_column(table.header, fields, FILE_HEADERS)
        if at is None or at in targets:
            at = _naming_column({at: each for at, each in enumerate(cells) if at not in targets}, documents)
        if at is not None:
            targets[at] = DOCUMENT
    at = own_column(table.header, fields, TYPE_HEADERS)
    if at is not None and all(TYPES.find(cell) for cell in cells[at] if cell.strip()):
        targets.setdefault(at, TYPE)
    at = own_column(table.header, fields, LOCALE_HEADERS)
    if at is not None and LOCALE not in targets.values() and holds_locales(cells[at]):
        targets.setdefault(at, LOCALE)
    taken = set(targets.values())
    for at, name in enumerate(headings):
        like = fields.find(name) or ("" if schema.fields or at in unnamed else NEW)
        targets.setdefault(at, "" if like in taken - {NEW} else like)
    return [
        Column(at, name, cells[at], targets[at])
        for at, name in enumerate(headings)
        if at not in unnamed or "".join(cells[at]).strip()
    ]


def _target(schema: Schema, their: str, ours: str) -> str:
    names = [field.name for field in schema.fields]
    if ours not in (NEW, DOCUMENT, TYPE, LOCALE) and ours and (found := Names(names).find(ours)):
        return found
    if ours.lower() in _TYPED:
        return _TYPED[ours.lower()]
    if names:
        raise Refusal(
            f"{their} is mapped to {ours}, which the schema lacks. "
            f"Map it to document, to + for a new field, or to one of: {some(names, 30)}."
        )
    return heading(ours)


def _naming_column(columns: Mapping[int, list[str]], documents: RowFiles) -> int | None:
    """The only one in which most cells name different documents."""
    naming = [
        at
        for at, cells in columns.items()
        if 2 * sum(map(documents.has, set(cells[:_SAMPLE_ROWS]))) > len(cells[:_SAMPLE_ROWS])
    ]
    return naming[0] if len(naming) == 1 else None


def read_columns(
    folder_or_project: str | Path | Project, path: Path, format: str, options: Mapping[str, Any]
) -> tuple[list[Column], list[str]]:
    """A sheet's columns, and what they can be mapped to. Other formats have none."""
    chosen = format_named(IMPORTS, format)
    if not hasattr(module := chosen.load(), "read_columns"):
        return [], []
    with ExitStack() as stack:
        project = existing_project(folder_or_project, stack)
        return module.read_columns(path, chosen.options(options), project), module.targets(project)
