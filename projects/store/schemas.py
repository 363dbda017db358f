"""A project's schema, and what changing it does to the labels."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from pydantic import ValidationError

from projects.store import summaries
from projects.store.asked import Addition, Additions
from projects.store.database import setting_keys
from projects.store.database.connections import Database
from projects.store.labels import CHANGE_COLUMNS, FOLLOW_SCHEMA, UPGRADE, Labels, entry_of
from projects.store.opinions import Opinions
from projects.store.runs import Runs
from schema.errors import Refusal, explain
from schema.fields import Schema, TableDef
from schema.labels import Entry, Label, TableLabel
from schema.limits import STORED
from schema.model import now
from schema.nesting.tidying import with_columns_kept
from schema.values.carrying import Definition, carried, is_read_alike
from schema.values.renames import Renames, rekeyed

NO_RENAMES = Renames()
SCHEMA_ACTIONS = frozenset({CHANGE_COLUMNS, FOLLOW_SCHEMA, UPGRADE, "remove from schema", "adopt test"})
"""The history's words for a label that changed with the schema or the format, and not by a person's choice."""
FollowColumns = Callable[[str, Mapping[str, str]], None]
"""Gets a table whose columns change, and the new name of each that stays."""


class Loss(NamedTuple):
    """The labels that go with a removed field, table, column or class."""

    name: str
    labels: int
    checked: int


class SchemaRecord(NamedTuple):
    """One of the schemas that a project has had."""

    id: int
    at: str
    body: str

    def parsed(self) -> Schema:
        return Schema.model_validate_json(self.body, context=STORED)


class _MovingLabel(NamedTuple):
    """An extra field's label on its way into the schema's field of that name."""

    document_id: int
    name: str
    label: Label


class Schemas:
    def __init__(self, database: Database, labels: Labels, runs: Runs, *column_followers: FollowColumns) -> None:
        self._database = database
        self._labels = labels
        self._runs = runs
        self._column_followers = column_followers
        self._additions = Additions(database)
        self._loaded = (0, Schema())

    @property
    def version(self) -> int:
        return self._database.value("SELECT coalesce(max(id), 0) FROM schemas")

    @property
    def current(self) -> Schema:
        version = self.version
        if self._loaded[0] != version:
            body = self._database.value("SELECT body FROM schemas WHERE id = ?", [version])
            self._loaded = (version, Schema.model_validate_json(body, context=STORED))
        return self._loaded[1]

    def as_of(self, at: str) -> Schema:
        """Returns the schema that stood at this time, or today's for a time before the first."""
        body = self._database.value("SELECT body FROM schemas WHERE at <= ? ORDER BY id DESC LIMIT 1", [at])
        return Schema.model_validate_json(body, context=STORED) if body else self.current

    def records(self, first_id: int = 0) -> list[SchemaRecord]:
        """Returns the schemas that the project has had, from the one with this id on, oldest first."""
        rows = self._database.execute("SELECT id, at, body FROM schemas WHERE id >= ? ORDER BY id", [first_id])
        return [SchemaRecord(*row) for row in rows]

    def was_saved_at(self, at: str) -> bool:
        """Whether the project has had a schema that was saved at just this time."""
        return bool(self._database.value("SELECT 1 FROM schemas WHERE at = ?", [at]))

    def field_ids(self) -> dict[str, int]:
        """Returns the id of each of the schema's fields and tables, by its name. A rename keeps the id."""
        return dict(self._database.execute("SELECT name, id FROM fields WHERE role IN ('field', 'table')"))

    def class_renames(self) -> list[dict[str, str]]:
        """Returns the classes' new names by their old ones, for each change that renamed some, oldest first."""
        return json.loads(self._database.setting(setting_keys.CLASS_RENAMES) or "[]")

    def losses(self, new: Schema, renames: Renames = NO_RENAMES) -> list[Loss]:
        """Returns the labels that changing to this schema would cost."""
        losses = [Loss(name, *self._count(name)) for name in self._removed(new, renames)]
        for table, kept in self._changed_tables(new, renames):
            losses += self._column_losses(table, kept)
        for name, labels in self._of_removed_classes(new, renames).items():
            losses.append(Loss(f"{self.current.class_field} · {name}", len(labels), sum(labels.values())))
        return [loss for loss in losses if loss.labels]

    def _of_removed_classes(self, new: Schema, renames: Renames) -> dict[str, dict[int, bool]]:
        """Returns, by each class that goes, whether each of its documents' class labels is checked."""
        name = self.current.class_field
        if name is None or renames.name(name) != new.class_field:
            return {}
        new_names = renames.choices.get(name, {})
        kept = rekeyed({each: each for each in self.current.classes}, new_names)
        staying = {old for now_named, old in kept.items() if now_named in new.classes}
        gone: dict[str, dict[int, bool]] = {each: {} for each in self.current.classes if each not in staying}
        for document_id, value, checked in self._rows(name, "document_id, json_extract(body, '$.value'), checked"):
            if value in gone:
                gone[value][document_id] = checked
        return gone

    def _column_losses(self, table: str, kept: Mapping[str, str]) -> list[Loss]:
        checks: dict[str, list[bool]] = {}
        for (body,) in self._rows(table, "body"):
            for row in TableLabel.model_validate_json(body).rows:
                for column, cell in row.cells.items():
                    if column not in kept:
                        checks.setdefault(column, []).append(cell.checked)
        return [Loss(f"{table} · {column}", len(found), sum(found)) for column, found in checks.items()]

    def change(self, new: Schema, who: str, renames: Renames = NO_RENAMES, *, accept_losses: bool = False) -> None:
        """Makes this the project's schema, so that every label goes on meaning what it meant: see `carried`.

        Renamed fields keep their labels and answers. The labels of removed ones stay in the history only.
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
                self._apply(new, who, renames.with_lists(self.current, new))
        finally:
            self._loaded = (0, Schema())

    def _apply(self, new: Schema, who: str, renames: Renames) -> None:
        staying = self._staying(new, renames)
        is_first = not self.version
        for table, kept in self._changed_tables(new, renames):
            self._rename_columns(table, new.table(renames.name(table)), kept, who)
        for labels in self._of_removed_classes(new, renames).values():
            for document_id in labels:
                self._labels.save(document_id, {self.current.class_field or "": None}, who, "remove from schema")
        for name in renames.choices:
            self._rewrite(name, partial(renames.entry, name), who, FOLLOW_SCHEMA)
        for name in self._removed(new, renames):
            self._remove(name, who)
        moving = self._name_fields(new, renames, who)
        self._carry_labels(staying, new, who)
        self._move_extra_labels(moving, new, who)
        if renames:
            self._runs.rename_answers(renames)
        if classes := renames.choices.get(self.current.class_field or ""):
            self._database.set_setting(setting_keys.CLASS_RENAMES, json.dumps([*self.class_renames(), classes]))
        needed = self._labels.checks_needed
        self._database.execute("INSERT INTO schemas (who, at, body) VALUES (?, ?, ?)", [who, now(), new.to_json()])
        if not is_first:
            self._additions.record(_added(staying, new, self.version))
        if new.checks_needed != needed:
            self._labels.recount()
        summaries.refresh(self._database)

    def _removed(self, new: Schema, renames: Renames) -> list[str]:
        """Returns the fields and tables that the new schema lacks, or whose name goes to another."""
        old = self.current
        removed = []
        for name in old.names:
            find = new.field if old.field(name) else new.table
            loses_its_name = name in renames.names.values() and name not in renames.names
            if find(renames.name(name)) is None or loses_its_name:
                removed.append(name)
        return removed

    def _changed_tables(self, new: Schema, renames: Renames) -> Iterator[tuple[str, dict[str, str]]]:
        """Yields the tables that stay but lose or rename a column, each with its remaining columns' new names."""
        removed = self._removed(new, renames)
        for table in self.current.tables:
            after = new.table(renames.name(table.name))
            if after and table.name not in removed:
                kept = _kept_columns(table, after, renames)
                if kept != {column.name: column.name for column in table.columns}:
                    yield table.name, kept

    def _rows(self, name: str, columns: str) -> list[tuple]:
        """Returns these SQL columns for every label of one field or table."""
        return self._database.execute(
            f"SELECT {columns} FROM whole_labels JOIN fields ON fields.id = field_id WHERE name = ?", [name]
        ).fetchall()

    def _count(self, name: str) -> tuple[int, int]:
        return self._rows(name, "count(*), coalesce(sum(checked), 0)")[0]

    def _rename_columns(self, table: str, new: TableDef | None, kept: dict[str, str], who: str) -> None:
        old = self.current.table(table)
        assert old and new

        def renamed(entry: Entry) -> Entry:
            return with_columns_kept(old, new, entry, kept) if isinstance(entry, TableLabel) else entry

        self._rewrite(table, renamed, who, CHANGE_COLUMNS)
        self._additions.rename_columns(table, kept)
        for follow in self._column_followers:
            follow(table, kept)

    def _rewrite(self, name: str, change: Callable[[Entry], Entry], who: str, action: str) -> None:
        for document_id, role, body in self._rows(name, "document_id, role, body"):
            entry = entry_of(role, body)
            changed = change(entry)
            if changed != entry:
                self._labels.save(document_id, {name: changed}, who, action)
        Opinions(self._database).change(name, change)

    def _staying(self, new: Schema, renames: Renames) -> dict[str, Definition]:
        """Returns today's definitions of what stays, by its new name.

        A table has the columns that stay, under theirs.
        """
        old, removed = self.current, self._removed(new, renames)
        staying = {each.name: each for each in _definitions(old)}
        for name, kept in self._changed_tables(new, renames):
            if table := old.table(name):
                columns = (column.but(name=kept[column.name]) for column in table.columns if column.name in kept)
                staying[name] = table.but(columns=tuple(columns))
        return {renames.name(name): each for name, each in staying.items() if name not in removed}

    def _carry_labels(self, staying: Mapping[str, Definition], new: Schema, who: str) -> None:
        """Rewrites the labels whose definition now reads otherwise.

        A new field's labels, if it has any, are those of the extra fields that it has adopted.
        """
        for after in _definitions(new):
            before = staying.get(after.name)
            if before is None or not is_read_alike(before, after):
                self._rewrite(after.name, partial(carried, old=before, new=after), who, FOLLOW_SCHEMA)

    def _remove(self, name: str, who: str) -> None:
        for (document_id,) in self._rows(name, "document_id"):
            self._labels.save(document_id, {name: None}, who, "remove from schema")
        self._database.execute("UPDATE fields SET role = 'removed' WHERE name = ?", [name])

    def _name_fields(self, new: Schema, renames: Renames, who: str) -> list[_MovingLabel]:
        """Brings the table `fields` in line with the schema, and returns the extra fields' labels that are to move."""
        rows = self._database.execute("SELECT id, name FROM fields WHERE role IN ('field', 'table')").fetchall()
        ids = {renames.name(name): field_id for field_id, name in rows}
        moving = self._release_extra_fields(new, ids, who)
        # Set aside first, so that two fields can swap names.
        self._database.execute("UPDATE fields SET role = 'removed' WHERE role IN ('field', 'table')")
        for name in new.names:
            self._database.execute(
                "INSERT INTO fields (id, name, role) VALUES (?, ?, ?)"
                " ON CONFLICT (id) DO UPDATE SET name = excluded.name, role = excluded.role",
                [ids.get(name), name, "field" if new.field(name) else "table"],
            )
        return moving

    def _move_extra_labels(self, moving: list[_MovingLabel], new: Schema, who: str) -> None:
        for document_id, name, label in moving:
            if name in self._labels.get(document_id).fields:
                document = self._database.value("SELECT name FROM documents WHERE id = ?", [document_id])
                raise Refusal(f"{document} would have two labels named {name}. Rename or remove its extra field.")
            self._labels.save(document_id, {name: carried(label, None, new.field(name))}, who, "adopt test")

    def _release_extra_fields(self, new: Schema, ids: dict[str, int], who: str) -> list[_MovingLabel]:
        """Frees the extra fields' names that the schema now has, and returns the labels that must move.

        A new field takes over the extra field's id, through `ids`, and so its labels and history. A field that has an
        id already gets the labels moved in.
        """
        names = {name.casefold(): name for name in new.names}
        moving = []
        for extra_id, extra in self._database.execute("SELECT id, name FROM fields WHERE role = 'test'").fetchall():
            name = names.get(extra.casefold())
            if name is None:
                continue
            labels = self._rows(extra, "document_id, body")
            if labels and new.table(name):
                raise Refusal(f"Some documents have an extra field named {extra}. Give the table another name.")
            if new.field(name) and name not in ids:
                ids[name] = extra_id
            elif new.field(name):
                self._database.execute("UPDATE notes SET field_id = ? WHERE field_id = ?", [ids[name], extra_id])
                for document_id, body in labels:
                    self._labels.save(document_id, {extra: None}, who, "adopt test")
                    moving.append(_MovingLabel(document_id, name, Label.model_validate_json(body)))
            self._database.execute("UPDATE fields SET role = 'removed' WHERE id = ?", [extra_id])
        return moving


def _kept_columns(before: TableDef, after: TableDef, renames: Renames) -> dict[str, str]:
    """Returns the new name of each column that stays."""
    renamed = renames.columns.get(before.name, {})
    kept = {}
    for column in before.columns:
        name = renames.column(before.name, column.name)
        loses_its_name = name in renamed.values() and column.name not in renamed
        if after.column(name) and not loses_its_name:
            kept[column.name] = name
    return kept


def _definitions(schema: Schema) -> list[Definition]:
    return [*schema.fields, *schema.tables]


def _added(staying: Mapping[str, Definition], new: Schema, schema_id: int) -> Iterator[Addition]:
    for after in _definitions(new):
        if (before := staying.get(after.name)) is None:
            yield Addition(after.name, "", schema_id)
        elif isinstance(before, TableDef) and isinstance(after, TableDef):
            columns = (column.name for column in after.columns if not before.column(column.name))
            yield from (Addition(after.name, column, schema_id) for column in columns)
