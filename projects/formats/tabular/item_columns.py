"""Which files, sheets and columns hold line items."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from projects.formats.tabular.tables import HEADINGS, SheetTable, cell_at, count_filled, is_workbook, own_column
from projects.names.fields import Names
from projects.system.paths import holds, portable
from schema.fields import Schema, TableDef, Term

ROW = "(row's number)"
STARTS = "(starts)"
"""Heads the column that names the lists in which a row starts an item without a value of theirs."""


def items_file(path: Path, table: str) -> Path:
    """Returns the CSV file that holds a table's rows, beside the one that holds the fields."""
    return path.with_name(f"{path.stem}.{portable(table)}{path.suffix}")


def items_files(path: Path, schema: Schema) -> list[Path]:
    """Returns those of the schema's tables that lie beside a CSV file."""
    if is_workbook(path):
        return []
    files = dict.fromkeys(items_file(path, table.name) for table in schema.tables)
    return [file for file in files if file.is_file() and holds(path.parent.resolve(), file)]


def column_terms(schema: Schema) -> dict[str, Term]:
    """Returns the tables' columns by their headings, such as `items.amount`. A field of that name goes first."""
    return {term.title: term for term in schema.all_terms if term.table and not schema.field(term.title)}


def may_head_items(schema: Schema) -> Names:
    """Returns the headings that a header of line items can have."""
    terms = column_terms(schema)
    return Names([*terms, *(term.field.name for term in terms.values())])


def item_targets(sheet: SheetTable, schema: Schema, name_at: int, taken: Collection[int | None] = ()) -> dict[int, str]:
    """Returns, by index, the `table.column` that each column fills, or `ROW` or `STARTS`. `taken` ones are skipped.

    A column's bare name is enough on a sheet that is named after its table, or on which a document has several rows.
    """
    fields = Names(field.name for field in schema.fields)
    free = {at: sheet.heading(at) for at in range(len(sheet.header)) if at != name_at and at not in taken}
    no_fields = {at: heading for at, heading in free.items() if not fields.find(heading)}
    targets = _by_titles(schema, no_fields)
    if table := _named_after(sheet, schema):
        targets = _by_bare_names(table, free) | targets
    elif not targets and _repeats_documents(sheet, name_at):
        targets = _of_best_table(schema, no_fields)
    return targets and targets | _own_targets(sheet, fields, free.keys() - targets.keys())


def _named_after(sheet: SheetTable, schema: Schema) -> TableDef | None:
    return schema.table(Names(table.name for table in schema.tables).find(sheet.name) or "")


def _by_titles(schema: Schema, headings: dict[int, str]) -> dict[int, str]:
    titles = Names(column_terms(schema))
    return {at: title for at, heading in headings.items() if (title := titles.find(heading))}


def _by_bare_names(table: TableDef, headings: dict[int, str]) -> dict[int, str]:
    columns = Names(column.name for column in table.columns)
    return {at: f"{table.name}.{name}" for at, heading in headings.items() if (name := columns.find(heading))}


def _of_best_table(schema: Schema, headings: dict[int, str]) -> dict[int, str]:
    """Returns the targets in the table that has more of these headings than any other."""
    by_table = [_by_bare_names(table, headings) for table in schema.tables]
    best = max(by_table, key=len, default={})
    return best if sum(len(each) == len(best) for each in by_table) == 1 else {}


def _repeats_documents(sheet: SheetTable, name_at: int) -> bool:
    names = Counter(cell_at(cells, name_at) for _, cells in sheet.rows)
    return any(count > 1 for name, count in names.items() if name)


def _own_targets(sheet: SheetTable, fields: Names, free: Collection[int]) -> dict[int, str]:
    targets = {at: STARTS for at in free if sheet.heading(at).lower() == STARTS}
    row_at = own_column(sheet.header, fields, HEADINGS["row"])
    if row_at is not None and row_at in free:
        targets[row_at] = ROW
    return targets


def exported_table(sheet: SheetTable) -> tuple[str, dict[str, int]] | None:
    """Returns the table's name and each column's index, if the sheet is one of line items as an export writes it."""
    headings = [sheet.heading(at) for at in range(count_filled(sheet.header))]
    if [heading.lower() for heading in headings[:2]] != ["document", "row"]:
        return None
    own = {heading: at for at, heading in enumerate(headings) if at > 1 and heading != STARTS}
    prefix = next(iter(own), "").rpartition(".")[0]
    while prefix and not all(heading.startswith(f"{prefix}.") for heading in own):
        prefix = prefix.rpartition(".")[0]
    return (prefix, {heading.removeprefix(f"{prefix}."): at for heading, at in own.items()}) if prefix else None
