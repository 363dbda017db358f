"""Which column of a sheet fills which field."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from projects.formats.registry import IMPORTS, existing_project, format_named
from projects.formats.tabular.cells import TWO_WAYS, CellNumber, holds_locales, is_guarded_value, is_unlabelled
from projects.formats.tabular.item_columns import ROW, STARTS, exported_table, item_targets
from projects.formats.tabular.matching import RowFiles
from projects.formats.tabular.spreadsheets import unguarded
from projects.formats.tabular.tables import (
    HEADINGS,
    SheetTable,
    count_filled,
    own_column,
)
from projects.names.fields import Names
from projects.project import Project
from schema.documents import DOCUMENT_TYPES
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.text import clean
from schema.values.kinds import sheet_column_kind
from schema.wording import some

DOCUMENT = "(document's name)"
TYPE = "(document's type)"
LOCALE = "(document's locale)"
NEW = "(new field)"
FILE_HEADINGS = (*HEADINGS["name"], *HEADINGS["name_in_imports"])
TYPES = Names(DOCUMENT_TYPES)

_SPECIAL_TARGETS = (NEW, DOCUMENT, TYPE, LOCALE, ROW, STARTS)
_SHORT_FORMS = {"": "", "+": NEW, "document": DOCUMENT, "locale": LOCALE}
_SAMPLE_ROWS = 50
_KIND_SAMPLE_CELLS = 500


class Column(NamedTuple):
    at: int
    heading: str
    cells: list[str]
    target: str
    """A field's name, `DOCUMENT`, `TYPE`, `LOCALE`, `NEW`, one of `item_targets`, or nothing if it is left out."""


def heading(cell: str) -> str:
    return clean(unguarded(cell.strip()))[:300]


def map_columns(table: SheetTable, schema: Schema, chosen: Mapping[str, str], documents: RowFiles) -> list[Column]:
    """Returns the columns with what each fills: by the person's choices, and then by like names.

    If the schema has no fields yet, every other column with a heading becomes one.
    """
    fields = Names(field.name for field in schema.fields)
    written = [heading(cell) for cell in table.header]
    headings = [name or f"(column {at + 1})" for at, name in enumerate(written)]
    cells = [_cells_of(table, at) for at in range(len(headings))]
    targets = _chosen_targets(headings, schema, chosen)
    _add_name_column(targets, table, fields, cells, documents)
    _add_line_items(targets, table, schema)
    _add_type_and_locale(targets, table, fields, cells)
    taken = set(targets.values()) - {NEW}
    columns = []
    for at, name in enumerate(headings):
        if written[at] or count_filled(cells[at]):
            like = _like_named(name, fields, may_be_new=bool(written[at]) and not schema.fields)
            columns.append(Column(at, name, cells[at], targets.get(at, "" if like in taken else like)))
    return columns


def guess_field(name: str, cells: Sequence[str]) -> FieldDef:
    """Returns a new field of the kind that a column's first cells show."""
    filled = [cell for cell in cells if cell.strip() and not is_unlabelled(cell)][:_KIND_SAMPLE_CELLS]
    # Only where it is needed, since `removesuffix` turns a workbook's number into plain text.
    values = [cell.removesuffix(TWO_WAYS) if cell.endswith(TWO_WAYS) else cell for cell in filled]
    has_text_cells = any(map(is_guarded_value, values))
    kind = sheet_column_kind(name, values, lambda cell: isinstance(cell, CellNumber), has_text_cells=has_text_cells)
    return FieldDef(name=name, kind=kind)


def guess_table(sheet: SheetTable) -> TableDef | None:
    """Returns a new table for a sheet of line items as an export writes it."""
    if (exported := exported_table(sheet)) is None:
        return None
    name, columns = exported
    return TableDef(name=name, column=tuple(guess_field(each, _cells_of(sheet, at)) for each, at in columns.items()))


def _cells_of(table: SheetTable, at: int) -> list[str]:
    return [row[at] if at < len(row) else "" for _, row in table.rows]


def _like_named(name: str, fields: Names, *, may_be_new: bool) -> str:
    return fields.find(name) or (NEW if may_be_new else "")


def _chosen_targets(headings: list[str], schema: Schema, chosen: Mapping[str, str]) -> dict[int, str]:
    theirs = Names(headings)
    targets = {}
    for their, ours in chosen.items():
        if found := theirs.find(their):
            targets[headings.index(found)] = _target(schema, their, ours.strip())
    return targets


def _add_name_column(
    targets: dict[int, str], table: SheetTable, fields: Names, cells: list[list[str]], documents: RowFiles
) -> None:
    """Finds the column of documents by its heading or else by its cells, unless the person chose one."""
    if DOCUMENT in targets.values():
        return
    at = own_column(table.header, fields, FILE_HEADINGS)
    if at is None or at in targets:
        at = _naming_column({at: each for at, each in enumerate(cells) if at not in targets}, documents)
    if at is not None:
        targets[at] = DOCUMENT


def _add_line_items(targets: dict[int, str], table: SheetTable, schema: Schema) -> None:
    chosen = set(targets.values())
    for name_at in [at for at, target in targets.items() if target == DOCUMENT]:
        found = item_targets(table, schema, name_at, taken=targets)
        targets.update({at: target for at, target in found.items() if target not in chosen})


def _add_type_and_locale(targets: dict[int, str], table: SheetTable, fields: Names, cells: list[list[str]]) -> None:
    """Takes the columns headed so, if their cells are types and locales."""
    at = own_column(table.header, fields, HEADINGS["type"])
    if at is not None and all(TYPES.find(cell) for cell in cells[at] if cell.strip()):
        targets.setdefault(at, TYPE)
    at = own_column(table.header, fields, HEADINGS["locale"])
    if at is not None and LOCALE not in targets.values() and holds_locales(cells[at]):
        targets.setdefault(at, LOCALE)


def _target(schema: Schema, their: str, ours: str) -> str:
    names = [term.title for term in schema.all_terms]
    if ours and ours not in _SPECIAL_TARGETS and (found := Names(names).find(ours)):
        return found
    if ours.lower() in _SPECIAL_TARGETS:
        return ours.lower()
    if ours.lower() in _SHORT_FORMS:
        return _SHORT_FORMS[ours.lower()]
    if schema.fields:
        raise Refusal(
            f"{their} is mapped to {ours}, which the schema lacks. "
            f"Map it to document, to + for a new field, or to one of: {some(names, 30)}."
        )
    return heading(ours)


def _naming_column(columns: Mapping[int, list[str]], documents: RowFiles) -> int | None:
    """Returns the only column in which most cells name different documents."""
    naming = [
        at
        for at, cells in columns.items()
        if 2 * sum(map(documents.has, set(cells[:_SAMPLE_ROWS]))) > len(cells[:_SAMPLE_ROWS])
    ]
    return naming[0] if len(naming) == 1 else None


def read_columns(
    folder_or_project: str | Path | Project, path: Path, format: str, options: Mapping[str, Any]
) -> tuple[list[Column], list[str]]:
    """Returns a sheet's columns, and what they can be mapped to. Other formats have none."""
    chosen = format_named(IMPORTS, format)
    module = chosen.load()
    if not hasattr(module, "read_columns"):
        return [], []
    with ExitStack() as stack:
        project = existing_project(folder_or_project, stack)
        return module.read_columns(path, chosen.options(options), project), module.targets(project)
