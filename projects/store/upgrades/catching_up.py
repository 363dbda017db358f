"""Writing down, for a project of format 1 or 2, what those formats left to be read from the schema."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from pydantic import ValidationError

from projects.store import summaries
from projects.store.labels import UPGRADE, entry_of
from projects.store.upgrades.schema_history import Saved, SchemaAddition, arrivals, saved_schemas
from schema.fields import FieldDef, Schema
from schema.labels import Entry, Row, TableLabel
from schema.model import now
from schema.normalise import BY_CONVENTION
from schema.sums.built_in import with_todays_sums
from schema.values.carrying import canonical

# A reading was asked by the schema that stood when its last request, or else its run, began.
_STAMP_READINGS = """
UPDATE readings SET schema_id = coalesce((SELECT max(id) FROM schemas WHERE at <= coalesce(
    (SELECT max(json_extract(body, '$.started')) FROM requests
        WHERE run_id = readings.run_id AND document_id = readings.document_id
        AND coalesce(json_extract(body, '$.repeat'), 1) = readings.repeat),
    (SELECT started FROM runs WHERE id = readings.run_id))), 0)
"""


def catch_up(connection: sqlite3.Connection) -> None:
    """Fills in what format 3 stores, in the upgrade's transaction. What is damaged stays as it is, for the doctor."""
    try:
        saved = saved_schemas(connection)
    except ValidationError:
        return
    if not saved:
        return
    schema = saved[-1].schema
    added = list(arrivals(connection, saved))
    connection.executemany("INSERT INTO additions VALUES (?, ?, ?)", [each[:3] for each in added])
    connection.execute(_STAMP_READINGS if added else "UPDATE readings SET schema_id = (SELECT max(id) FROM schemas)")
    _mend_labels(connection, saved, [each for each in added if each.column])
    _mend_opinions(connection, schema)
    _renew_sums(connection, saved[-1])


def _mend_labels(connection: sqlite3.Connection, saved: Sequence[Saved], columns: Sequence[SchemaAddition]) -> None:
    query = "SELECT document_id, field_id, name, role, body FROM labels JOIN fields ON fields.id = field_id"
    schema = saved[-1].schema
    was_text = {field.name for each in saved for field in _fields(each.schema) if field.kind not in BY_CONVENTION}
    for document_id, field_id, name, role, body in connection.execute(query):
        with suppress(ValidationError):
            old = entry_of(role, body)
            new = canonical(schema, name, old, was_text)
            for arrival in columns:
                if arrival.field_id == field_id and isinstance(new, TableLabel):
                    new = _with_unlabelled(connection, document_id, new, arrival)
            if new != old:
                _replace(connection, document_id, field_id, body, new)


def _fields(schema: Schema) -> list[FieldDef]:
    return [*schema.fields, *(column for table in schema.tables for column in table.columns)]


def _with_unlabelled(
    connection: sqlite3.Connection, document_id: int, table: TableLabel, new: SchemaAddition
) -> TableLabel:
    """Marks the rows that are older than the column as unlabelled in it, unless wholly checked since."""
    query = "SELECT after FROM history WHERE document_id = ? AND field_id = ? AND at <= ? ORDER BY id DESC LIMIT 1"
    (body,) = connection.execute(query, [document_id, new.field_id, new.at]).fetchone() or (None,)
    older = {row.id for row in TableLabel.model_validate_json(body).rows} if body else set()

    def marked(row: Row) -> Row:
        is_seen = all(any(check.at > new.at for check in cell.checks) for cell in row.cells.values())
        return row.with_unlabelled((*row.unlabelled, new.column)) if row.id in older and not is_seen else row

    return table.but(rows=tuple(map(marked, table.rows)))


def _replace(connection: sqlite3.Connection, document_id: int, field_id: int, before: str, entry: Entry) -> None:
    key = [document_id, field_id]
    after = entry.to_json()
    connection.execute("UPDATE labels SET body = ? WHERE document_id = ? AND field_id = ?", [after, *key])
    # A package is upgraded anew at each merge, and must give the same row each time.
    uids = connection.execute("SELECT uid FROM history WHERE document_id = ? AND field_id = ? ORDER BY id", key)
    uid = hashlib.sha256(f"{uids.fetchall()} {after}".encode()).hexdigest()[:24]
    connection.execute(
        "INSERT INTO history (uid, document_id, field_id, who, at, action, before, after)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [uid, *key, UPGRADE, now(), UPGRADE, before, after],
    )
    summaries.refresh(connection, document_id)


def _mend_opinions(connection: sqlite3.Connection, schema: Schema) -> None:
    def mended(name: str, role: str, body: str | None) -> str | None:
        return body and canonical(schema, name, entry_of(role, body)).to_json()

    query = "SELECT uid, name, role, entry, against FROM opinions JOIN fields ON fields.id = field_id"
    for uid, name, role, *bodies in connection.execute(f"{query} WHERE role != 'removed'").fetchall():
        with suppress(ValidationError):
            entries = list(map(partial(mended, name, role), bodies))
            connection.execute("UPDATE opinions SET entry = ?, against = ? WHERE uid = ?", [*entries, uid])


def _renew_sums(connection: sqlite3.Connection, last: Saved) -> None:
    if (schema := with_todays_sums(last.schema)) != last.schema:
        # It keeps the time of the schema that it stands for, by which a package knows what it has merged.
        connection.execute("INSERT INTO schemas (who, at, body) VALUES (?, ?, ?)", [UPGRADE, last.at, schema.to_json()])
