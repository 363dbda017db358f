"""A project's schema, and what changing it does to the labels."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from pydantic import ValidationError

from projects.store import summaries
from projects.store.asked import Addition, Additions
from projects.store.database.connections import Database
from projects.store.labels import CHANGE_COLUMNS, FOLLOW_SCHEMA, Labels, entry_of
from projects.store.opinions import Opinions
from projects.store.runs import Runs
from schema.errors import Refusal, explain
from schema.fields import Schema, TableDef
from schema.labels import Entry, Label, TableLabel
from schema.limits import STORED
from schema.model import now
from schema.values.carrying import Definition, carried, is_read_alike
from schema.values.renames import Renames

NO_RENAMES = Renames()


class Loss(NamedTuple):
    """The labels that go with a removed field, table or column."""

    name: str
    labels: int
    checked: int


class Schemas:
    def __init__(self, database: Database, labels: Labels, runs: Runs) -> None:
        self._database, self._labels, self._runs = database, labels, runs
        self._additions = Additions(database)
        self._loaded = (0, Schema())

    @property
    def version(self) -> int:
        return self._database.value("SELECT coalesce(max(id), 0) FROM schemas")

    @property
    def current(self) -> Schema:
        if self._loaded[0] != (version := self.version):
            body = self._database.value("SELECT body FROM schemas WHERE id = ?", [version])
            self._loaded = (version, Schema.model_validate_json(body, context=STORED))
        return self._loaded[1]

    def as_of(self, at: str) -> Schema:
        """The schema that stood at this time. Today's, for a time before the first."""
        body = self._database.value("SELECT body FROM schemas WHERE at <= ? ORDER BY id DESC LIMIT 1", [at])
        return Schema.model_validate_json(body, context=STORED) if body else self.current

    def field_ids(self) -> dict[str, int]:
        """Returns the id of each of the schema's fields and tables, by its name. A rename keeps the id."""
        return dict(self._database.execute("SELECT name, id FROM fields WHERE role IN ('field', 'table')"))

    def losses(self, new: Schema, renames: Renames = NO_RENAMES) -> list[Loss]:
        """What changing to this schema would cost."""
        losses = [Loss(name, *self._count(name)) for name in self._removed(new, renames)]
        for table, kept in self._changed_tables(new, renames):
            checks: dict[str, list[bool]] = {}
            for _, label in self._table_labels(table):
                for column, cell in (item for row in label.rows for item in row.cells.items()):
                    if column not in kept:
                        checks.setdefault(column, []).append(cell.checked)
            losses += [Loss(f"{table} · {column}", len(found), sum(found)) for column, found in checks.items()]
        return [loss for loss in losses if loss.labels]

    def change(self, new: Schema, who: str, renames: Renames = NO_RENAMES, *, accept_losses: bool = False) -> None:
        """Renamed fields keep their labels and answers. The labels of removed ones stay in the history only.

        Every label goes on meaning what it meant: see `carried`.
        """
        try:
            Schema.model_validate_json(new.to_json())  # what is stored must open again
        except ValidationError as error:
            raise Refusal(f"The schema was not changed: {explain(error)}") from None
        try:
            with self._database.transaction():
                if not accept_losses and (losses := self.losses(new, renames)):
                    cost = ", ".join(f"{loss.name} ({loss.labels})" for loss in losses)
                    raise Refusal(f"This schema would remove labels: {cost}.")
                staying, is_first = self._staying(new, renames), not self.version
                for table, kept in self._changed_tables(new, renames):
                    self._rename_columns(table, kept, who)
                for name in self._removed(new, renames):
                    self._remove(name, who)
                moving = self._name_fields(new, renames, who)
                self._carry_labels(staying, new, who)
                self._move_tests(moving, new, who)
                if renames:
                    self._runs.rename_answers(renames)
                needed = self._labels.checks_needed
                self._database.execute(
                    "INSERT INTO schemas (who, at, body) VALUES (?, ?, ?)", [who, now(), new.to_json()]
                )
                if not is_first:
                    self._additions.record(_added(staying, new, self.version))
                if new.checks_needed != needed:
                    self._labels.recount()
                summaries.refresh(self._database)
        finally:
            self._loaded = (0, Schema())

    def _removed(self, new: Schema, renames: Renames) -> list[str]:
        old, taken = self.current, set(renames.names.values())
        return [
            name
            for name in old.names
            if (new.field if old.field(name) else new.table)(renames.name(name)) is None
            or (name in taken and name not in renames.names)
        ]

    def _changed_tables(self, new: Schema, renames: Renames) -> Iterator[tuple[str, dict[str, str]]]:
        """Tables that stay but lose or rename a column, each with its remaining columns' new names."""
        removed = self._removed(new, renames)
        for table in self.current.tables:
            if table.name not in removed and (after := new.table(renames.name(table.name))):
                renamed = renames.columns.get(table.name, {})
                kept = {
                    column.name: name
                    for column in table.columns
                    if after.column(name := renames.column(table.name, column.name))
                    and (column.name in renamed or name not in renamed.values())
                }
                if kept != {column.name: column.name for column in table.columns}:
                    yield table.name, kept

    def _rows(self, name: str, columns: str) -> list[tuple]:
        return self._database.execute(
            f"SELECT {columns} FROM whole_labels JOIN fields ON fields.id = field_id WHERE name = ?", [name]
        ).fetchall()

    def _count(self, name: str) -> tuple[int, int]:
        return self._rows(name, "count(*), coalesce(sum(checked), 0)")[0]

    def _table_labels(self, name: str) -> Iterator[tuple[int, TableLabel]]:
        return ((owner, TableLabel.model_validate_json(body)) for owner, body in self._rows(name, "document_id, body"))

    def _rename_columns(self, table: str, kept: dict[str, str], who: str) -> None:
        def renamed(entry: Entry) -> Entry:
            return entry.with_columns_named(kept) if isinstance(entry, TableLabel) else entry

        self._rewrite(table, renamed, who, CHANGE_COLUMNS)
        self._additions.rename_columns(table, kept)

    def _rewrite(self, name: str, change: Callable[[Entry], Entry], who: str, action: str) -> None:
        for document_id, role, body in self._rows(name, "document_id, role, body"):
            if (changed := change(entry := entry_of(role, body))) != entry:
                self._labels.save(document_id, {name: changed}, who, action)
        Opinions(self._database).change(name, change)

    def _staying(self, new: Schema, renames: Renames) -> dict[str, Definition]:
        """Today's definitions of what stays, by its new name. A table has the columns that stay, under theirs."""
        old, removed = self.current, self._removed(new, renames)
        staying = {each.name: each for each in _definitions(old)}
        for name, kept in self._changed_tables(new, renames):
            if table := old.table(name):
                columns = (column.but(name=kept[column.name]) for column in table.columns if column.name in kept)
                staying[name] = table.but(columns=tuple(columns))
        return {renames.name(name): each for name, each in staying.items() if name not in removed}

    def _carry_labels(self, staying: Mapping[str, Definition], new: Schema, who: str) -> None:
        """A new field's labels, if it has any, are the tests that it has adopted."""
        for after in _definitions(new):
            before = staying.get(after.name)
            if before is None or not is_read_alike(before, after):
                self._rewrite(after.name, partial(carried, old=before, new=after), who, FOLLOW_SCHEMA)

    def _remove(self, name: str, who: str) -> None:
        for (document_id,) in self._rows(name, "document_id"):
            self._labels.save(document_id, {name: None}, who, "remove from schema")
        self._database.execute("UPDATE fields SET role = 'removed' WHERE name = ?", [name])

    def _name_fields(self, new: Schema, renames: Renames, who: str) -> list[tuple[int, str, Label]]:
        """Returns the tests that are to move into fields."""
        rows = self._database.execute("SELECT id, name FROM fields WHERE role IN ('field', 'table')").fetchall()
        ids = {renames.name(name): field_id for field_id, name in rows}
        moving = self._release_tests(new, ids, who)
        # Set aside first, so that two fields can swap names.
        self._database.execute("UPDATE fields SET role = 'removed' WHERE role IN ('field', 'table')")
        for name in new.names:
            self._database.execute(
                "INSERT INTO fields VALUES (?, ?, ?)"
                " ON CONFLICT (id) DO UPDATE SET name = excluded.name, role = excluded.role",
                [ids.get(name), name, "field" if new.field(name) else "table"],
            )
        return moving

    def _move_tests(self, moving: list[tuple[int, str, Label]], new: Schema, who: str) -> None:
        for document_id, name, label in moving:
            if name in self._labels.get(document_id).fields:
                document = self._database.value("SELECT name FROM documents WHERE id = ?", [document_id])
                raise Refusal(f"{document} would have two labels named {name}. Rename or remove its test first.")
            self._labels.save(document_id, {name: carried(label, None, new.field(name))}, who, "adopt test")

    def _release_tests(self, new: Schema, ids: dict[str, int], who: str) -> list[tuple[int, str, Label]]:
        """A field adopts the tests of its name: a new one through `ids`, with their history. The rest are to move."""
        names, moving = {name.casefold(): name for name in new.names}, []
        for test_id, test in self._database.execute("SELECT id, name FROM fields WHERE role = 'test'").fetchall():
            if (name := names.get(test.casefold())) is None:
                continue
            labels = self._rows(test, "document_id, body")
            if labels and new.table(name):
                raise Refusal(f"Some documents have a test named {test}. Give the table another name.")
            if new.field(name) and ids.setdefault(name, test_id) != test_id:
                for document_id, body in labels:
                    self._labels.save(document_id, {test: None}, who, "adopt test")
                    moving.append((document_id, name, Label.model_validate_json(body)))
            self._database.execute("UPDATE fields SET role = 'removed' WHERE id = ?", [test_id])
        return moving


def _definitions(schema: Schema) -> list[Definition]:
    return [*schema.fields, *schema.tables]


def _added(staying: Mapping[str, Definition], new: Schema, schema_id: int) -> Iterator[Addition]:
    for after in _definitions(new):
        if (before := staying.get(after.name)) is None:
            yield Addition(after.name, "", schema_id)
        elif isinstance(before, TableDef) and isinstance(after, TableDef):
            columns = (column.name for column in after.columns if not before.column(column.name))
            yield from (Addition(after.name, column, schema_id) for column in columns)
