"""When fields, tables and columns were added to a project of format 1 or 2, which recorded only whole schemas."""

import sqlite3
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from projects.store.labels import CHANGE_COLUMNS
from schema.fields import Schema, TableDef
from schema.labels import TableLabel
from schema.limits import STORED


class Saved(NamedTuple):
    id: int
    at: str
    schema: Schema


class SchemaAddition(NamedTuple):
    field_id: int
    column: str
    """Today's name of the column. Empty for the field or table itself."""
    schema_id: int
    at: str


def saved_schemas(connection: sqlite3.Connection) -> list[Saved]:
    rows = connection.execute("SELECT id, at, body FROM schemas ORDER BY id")
    return [Saved(key, at, Schema.model_validate_json(body, context=STORED)) for key, at, body in rows]


def arrivals(connection: sqlite3.Connection, saved: list[Saved]) -> Iterator[SchemaAddition]:
    """Follows each of today's names back through the schemas, and its renames, to the one that brought it."""
    ids = dict(connection.execute("SELECT name, id FROM fields WHERE role IN ('field', 'table')"))
    removed = {name for (name,) in connection.execute("SELECT name FROM fields WHERE role = 'removed'")}
    today = saved[-1].schema
    columns = {ids[table.name]: {each.name: each.name for each in table.columns} for table in today.tables}
    for new, old in pairwise(reversed(saved)):
        former = _former_names(old.schema, new.schema, ids, removed)
        earlier = {}
        for name, field_id in ids.items():
            if name not in former:
                yield SchemaAddition(field_id, "", new.id, new.at)
                continue
            earlier[former[name]] = field_id
            before, after = old.schema.table(former[name]), new.schema.table(name)
            if before and after:
                was = _former_columns(before, after, _renamed_cells(connection, field_id, old.at, new.at))
                columns[field_id], added = _followed_back(columns[field_id], was)
                for column in added:
                    yield SchemaAddition(field_id, column, new.id, new.at)
        ids = earlier


def _followed_back(todays: Mapping[str, str], former: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """Takes today's column names, by their names in one schema, a schema further back.

    Returns them by their former names, and apart from that those that had none.
    """
    older = {former[then]: today for then, today in todays.items() if then in former}
    added = [today for then, today in todays.items() if then not in former]
    return older, added


def _former_names(old: Schema, new: Schema, ids: Mapping[str, int], removed: set[str]) -> dict[str, str]:
    """Returns the old schema's name for each field and table of the new one that it had."""
    former: dict[str, str] = {}
    for before, after in ((old.fields, new.fields), (old.tables, new.tables)):
        was = [each.name for each in before]
        now = [each.name for each in after]
        former |= {name: name for name in now if name in was}
        former |= _renamed(was, now, ids, removed)
    return former


def _renamed(was: list[str], now: list[str], ids: Mapping[str, int], removed: set[str]) -> dict[str, str]:
    """Pairs new names with those that went without being removed. A renamed field has an older id than a new one."""
    gone = [name for name in was if name not in now and name not in removed]
    came = [name for name in now if name not in was and name in ids]
    oldest = sorted(came, key=ids.__getitem__)[: len(gone)]
    return dict(zip((name for name in came if name in oldest), gone, strict=False))


def _former_columns(old: TableDef, new: TableDef, renamed: Mapping[str, str]) -> dict[str, str]:
    """Returns the old name of each column that the old table had.

    Where no cell shows a rename, a column that differs from the one in its place only by name is that column.
    """
    former = {column.name: column.name for column in new.columns if old.column(column.name)}
    former |= {now: was for was, now in renamed.items() if old.column(was) and new.column(now)}
    for before, after in zip(old.columns, new.columns, strict=False):
        is_free = after.name not in former and before.name not in (*former.values(), *renamed)
        if is_free and before.but(name=after.name) == after:
            former[after.name] = before.name
    return former


def _renamed_cells(connection: sqlite3.Connection, field_id: int, after: str, until: str) -> dict[str, str]:
    """Returns the new names of the columns whose cells a change of schema moved.

    It is empty for a column whose cells it removed.
    """
    query = "SELECT before, after FROM history WHERE field_id = ? AND action = ? AND at > ? AND at <= ?"
    names: dict[str, str] = {}
    for bodies in connection.execute(query, [field_id, CHANGE_COLUMNS, after, until]):
        old, new = map(TableLabel.model_validate_json, bodies)
        moved = old.renamed_columns(new)
        gone = {name for row in old.rows for name in row.cells} - {name for row in new.rows for name in row.cells}
        names = dict.fromkeys(gone, "") | names | moved
    return names
