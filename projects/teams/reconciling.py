"""Bringing a package's changes to the schema into the project's, or refusing them with the cause."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from projects.project import Project
from projects.store.queries.packages import event_uids
from projects.teams.packages import copies
from projects.teams.packages.package import Package, SharedSchema, Work, field_ids
from projects.teams.versions import columns
from projects.teams.versions.translation import definition_of
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, SumDef, TableDef
from schema.labels import Entry, TableLabel
from schema.model import Model
from schema.sums.built_in import with_todays_sums
from schema.values.renames import Renames

MERGE = "merge"
"""The history's word for it, and its `who`."""
M = TypeVar("M", bound=Model)


def reconcile(project: Project, package: Package) -> list[str]:
    """Changes the project's schema as the package changed its own, and returns a note on each change.

    It belongs in a transaction, which a refusal must undo.
    """
    try:
        return _Reconciler(project, package).run()
    except Refusal as refusal:
        raise Refusal(f"The schema of {package.name} doesn't fit. {refusal} Nothing was merged.") from None


class _Reconciler:
    """Compares the project's own schema and the package's with the last one that they shared."""

    def __init__(self, project: Project, package: Package) -> None:
        self._project = project
        self._package = package
        self._shared = copies.shared_schema(project, package)
        self._own = project.schema
        self._merged_copies = copies.MergedCopies.of(project, package)
        self._own_names = project.labels.current_names()
        self._notes: list[str] = []
        self._merged: dict[str, FieldDef | TableDef] = {each.name: each for each in self._own.fields}
        self._merged |= {each.name: each for each in self._own.tables}
        """By the name that each had in the project before."""
        self._counterparts: dict[str, str] = {}
        """The keys of `_merged`, by the package's names."""
        self._former_columns: dict[str, dict[str, str]] = {}

    def run(self) -> list[str]:
        their_ids = {name: their_id for their_id, name in self._package.names.items()}
        for field in self._package.schema.fields:
            self._merge_definition(their_ids[field.name], field)
        for table in self._package.schema.tables:
            self._merge_definition(their_ids[table.name], table)
        self._note_removals()
        schema = self._merged_schema()
        self._refuse_extra_fields_named_as_tables(schema)
        self._refuse_lost_classes(schema)
        self._refuse_classes_lost_there(schema)
        if schema != self._own:
            self._project.schemas.change(schema, MERGE, self._renames())
        self._remember(their_ids)
        return self._notes

    def _linked_name(self, their_id: int) -> str | None:
        """Returns the project's name for the field or table that the package's was when they last met."""
        return self._own_names.get(self._shared.links.get(their_id, 0))

    def _note_removals(self) -> None:
        for their_id, name in self._shared.names.items():
            kept = self._linked_name(their_id)
            was_removed_there = their_id not in self._package.names and name in self._shared.body.names
            if was_removed_there and kept in self._own.names:
                self._notes.append(f"{kept} was removed from the package's schema. It stays here, with its labels.")

    def _merged_schema(self) -> Schema:
        parts = ("fields", "tables", "sums")
        schema = self._merge_settings("the schema", self._shared.body, self._own, self._package.schema, apart=parts)
        return schema.but(
            fields=tuple(each for each in self._merged.values() if isinstance(each, FieldDef)),
            tables=tuple(each for each in self._merged.values() if isinstance(each, TableDef)),
            sums=self._merge_sums(),
        )

    def _refuse_extra_fields_named_as_tables(self, schema: Schema) -> None:
        tables = {table.name.casefold() for table in schema.tables}
        for name in set(self._package.names.values()) - set(self._package.schema.names):
            if name.casefold() in tables and self._has_new_work(name):
                raise Refusal(f"{name} is an extra field there and a table here. Rename one of them.")

    def _refuse_lost_classes(self, schema: Schema) -> None:
        name = self._package.schema.class_field
        for gone in (each for each in self._package.schema.classes if each not in schema.classes):
            works = (
                work for work in self._package.works() if getattr(work.entries.get(name or ""), "value", "") == gone
            )
            if name and schema.class_field and self._has_new_work(name, works=works):
                raise Refusal(
                    f"It has new documents of the class {gone}, which was removed or renamed here."
                    " Do the same in the package, or add the class to the project again."
                )

    def _refuse_classes_lost_there(self, schema: Schema) -> None:
        for gone in (each for each in self._own.classes if each not in schema.classes):
            if any(document.class_name == gone for document in self._project.documents):
                raise Refusal(f"The class {gone} was removed or renamed there. Do the same in the project.")

    def _merge_definition(self, their_id: int, theirs: FieldDef | TableDef) -> None:
        base = definition_of(self._shared.body, self._shared.names.get(their_id))
        name = self._counterpart(their_id, theirs.name)
        if name is not None:
            self._counterparts[theirs.name] = name
            self._merged[name] = self._merge_pair(name, base, theirs)
        elif base is None:
            key = f"\0{theirs.name}"  # no name of the project's
            self._merged[key] = theirs
            self._counterparts[theirs.name] = key
            self._notes.append(f"Added to the schema: {theirs.name}.")
        elif self._has_new_work(theirs.name):
            raise Refusal(
                f"It has new labels for {theirs.name}, which the project's schema no longer has."
                " Add it to the project again, or remove it in the package."
            )

    def _counterpart(self, their_id: int, their_name: str) -> str | None:
        """Returns the project's field or table that is linked to this one, or else a free one of the same name."""
        linked = self._linked_name(their_id)
        if linked in self._own.names:
            return linked
        namesake = next((name for name in self._own.names if name.casefold() == their_name.casefold()), None)
        return None if namesake in map(self._linked_name, self._package.names) else namesake

    def _merge_pair(
        self, name: str, base: FieldDef | TableDef | None, theirs: FieldDef | TableDef
    ) -> FieldDef | TableDef:
        own = self._merged[name]
        if isinstance(own, FieldDef) and isinstance(theirs, FieldDef):
            return self._merge_field(name, base if isinstance(base, FieldDef) else None, own, theirs)
        if isinstance(own, TableDef) and isinstance(theirs, TableDef):
            return self._merge_table(base if isinstance(base, TableDef) else None, own, theirs)
        raise Refusal(f"{name} is a field on one side and a table on the other. Rename one of them.")

    def _merge_field(self, title: str, base: FieldDef | None, own: FieldDef, theirs: FieldDef) -> FieldDef:
        if base is None:
            if own.kind != theirs.kind:
                raise Refusal(f"{title} was added as {own.kind} here and as {theirs.kind} there. Give both one kind.")
            base = FieldDef.model_construct(name=theirs.name, kind=own.kind)
        return self._merge_settings(title, base, own, theirs)

    def _merge_table(self, base: TableDef | None, own: TableDef, theirs: TableDef) -> TableDef:
        former = self._renamed_columns(own, theirs)
        merged = self._merge_columns(base, own, theirs, former)
        self._former_columns[own.name] = {old: new for old, new in former.items() if new in merged}
        self._notes += [f"Renamed {own.name} · {old} to {new}." for old, new in former.items() if own.column(old)]
        table = self._merge_settings(own.name, base or theirs.but(help=""), own, theirs, apart=("columns",))
        return table.but(columns=tuple(merged.values()))

    def _renamed_columns(self, own: TableDef, theirs: TableDef) -> dict[str, str]:
        """Returns the last name for each that a column has had on either side."""
        here = self._renamed_here(own)
        there = columns.renamed_in_package(self._package, theirs.name, self._merged_copies.events)
        if any(map(theirs.column, columns.renamed_in_package(self._package, theirs.name))):
            raise _name_taken(own)
        for old in here.keys() & there.keys():
            if here.get(there[old], there[old]) != there.get(here[old], here[old]):
                raise Refusal(f"The column {old} became {here[old]} here and {there[old]} there. Give it one name.")
        return columns.chained(here, there) | {old: here.get(new, new) for old, new in there.items()}

    def _renamed_here(self, own: TableDef) -> dict[str, str]:
        table_id = field_ids(self._project)[own.name]
        renamed = columns.renamed_since_split(self._project, table_id, self._package)
        from_merges = columns.remembered(self._project, table_id)
        if any(own.column(old) and not from_merges.get(old) for old in renamed):
            raise _name_taken(own)
        return {old: new for old, new in renamed.items() if not own.column(old)}

    def _merge_columns(
        self, base: TableDef | None, own: TableDef, theirs: TableDef, former: Mapping[str, str]
    ) -> dict[str, FieldDef]:
        before = _columns_by_last_name(base, former)
        merged = _columns_by_last_name(own, former)
        there = _columns_by_last_name(theirs, former)
        if len(there) < len(theirs.columns):
            raise _name_taken(own)
        if gone := (before.keys() & merged.keys()) - there.keys():
            raise Refusal(
                f"The column {min(gone)} of {own.name} was removed or renamed there. Do the same in the project."
            )
        for name, column in there.items():
            if name in merged:
                merged[name] = self._merge_field(f"{own.name} · {name}", before.get(name), merged[name], column)
            elif name not in before:
                merged[name] = column
                self._notes.append(f"Added to the schema: {own.name} · {name}.")
            elif self._has_new_work(theirs.name, name):
                raise Refusal(
                    f"It has new cells in the column {name} of {own.name}, which was removed or renamed here."
                    " Do the same in the package, or add the column to the project again."
                )
        return merged

    def _merge_settings(self, title: str, base: M, own: M, theirs: M, apart: Sequence[str] = ()) -> M:
        """Returns `own` with the package's changes to each of its members, but for those that are merged `apart`."""
        changes = {}
        for key in type(own).model_fields:
            if key in apart:
                continue
            value = _three_way(f"{key} of {title}", getattr(base, key), getattr(own, key), getattr(theirs, key))
            if value != getattr(own, key):
                changes[key] = value
                self._notes.append(f"Renamed {title} to {value}." if key == "name" else f"Changed {title}: {key}.")
        return own.but(**changes)

    def _has_new_work(self, name: str, column: str | None = None, works: Iterable[Work] | None = None) -> bool:
        """Whether the package has a label of this name, or a cell in this column of it, that the project never had."""
        if self._merged_copies.age_of(self._package) == "older":
            return False
        for work in self._package.works() if works is None else works:
            if present := _part_of(work.entries.get(name), column):
                known = event_uids(self._project.database, work.document.hash)
                shared = [event.after for uid, event in work.history if event.name == name and uid in known]
                if not shared or present != _part_of(shared[-1], column):
                    return True
        return False

    def _merge_sums(self) -> tuple[SumDef, ...]:
        shared_ids = {name: their_id for their_id, name in self._shared.names.items()}

        def key_of_shared(name: str) -> str | None:
            their_name = self._package.names.get(shared_ids.get(name, 0), "")
            return self._counterparts.get(their_name)

        shared = self._shared.body
        if shared.sums != self._package.schema.sums:
            shared = with_todays_sums(shared)  # what the upgrade did to the package is not its own change
        base = self._renamed_sums(shared, key_of_shared)
        own = self._renamed_sums(self._own, lambda name: name)
        theirs = self._renamed_sums(self._package.schema, self._counterparts.get)
        return tuple(_joined(base, own, theirs))

    def _renamed_sums(self, schema: Schema, key_of: Callable[[str], str | None]) -> list[SumDef]:
        """Returns the schema's sums in the merged names, without those that lose a term."""

        def renamed(written: str) -> str:
            term = schema.term(written)
            if not term:
                return ""
            title = self._merged_title(key_of(term.table or term.field.name), term.field.name)
            if title == term.title:
                return written
            return f"-{title}" if title and term.minus else title

        sums = (each.renamed(renamed) for each in schema.sums)
        return [each for each in sums if all(each.names)]

    def _merged_title(self, key: str | None, column: str) -> str:
        """Returns how a sum names this field, or this column of a table. It is empty for one that is gone."""
        if key is None:
            return ""
        owner = self._merged[key]
        if not isinstance(owner, TableDef):
            return owner.name
        column = self._former_columns.get(key, {}).get(column, column)
        return f"{owner.name}.{column}" if owner.column(column) else ""

    def _renames(self) -> Renames:
        names = {old: self._merged[old].name for old in self._own.names if self._merged[old].name != old}
        renamed_columns = {}
        for table in self._own.tables:
            former = self._former_columns.get(table.name, {})
            renamed_columns[table.name] = {old: new for old, new in former.items() if table.column(old)}
        return Renames(names, renamed_columns)

    def _remember(self, their_ids: Mapping[str, int]) -> None:
        """Stores the package's schema as the last one shared, and the columns' former names."""
        project, package = self._project, self._package
        own_ids = field_ids(project)
        links = {their_ids[name]: own_ids[self._merged[key].name] for name, key in self._counterparts.items()}
        shared = SharedSchema(body=package.schema, names=package.names, links=self._shared.links | links)
        copies.remember_schema(project, package, shared)
        for key, former in self._former_columns.items():
            columns.remember(project, own_ids[self._merged[key].name], former)


def _name_taken(table: TableDef) -> Refusal:
    return Refusal(f"A column of {table.name} took another's name. Give it a name that no column has had.")


def _columns_by_last_name(table: TableDef | None, former: Mapping[str, str]) -> dict[str, FieldDef]:
    if table is None:
        return {}
    renamed = (column.but(name=former.get(column.name, column.name)) for column in table.columns)
    return {column.name: column for column in renamed}


def _part_of(entry: Entry | None, column: str | None) -> object:
    """Returns a table's cells in this column, or else the whole entry."""
    if column is None or not isinstance(entry, TableLabel):
        return entry
    return [row.cells[column] for row in entry.rows if column in row.cells]


def _three_way(what: str, base: Any, own: Any, theirs: Any) -> Any:
    """Returns the value with the change that either side made to `base`, or refuses changes that clash."""
    if theirs in (base, own):
        return own
    if own == base:
        return theirs
    if isinstance(own, tuple):
        return tuple(_joined(base, own, theirs))
    if isinstance(own, dict):
        merged = {key: _three_way(what, *(each.get(key, ()) for each in (base, own, theirs))) for key in own | theirs}
        return {key: value for key, value in merged.items() if value}
    raise Refusal(f"The {what} became {own!r} here and {theirs!r} there. Make it the same in both.")


def _joined(base: Sequence[Any], own: Sequence[Any], theirs: Sequence[Any]) -> list[Any]:
    """Returns the list with what either side added, and without what either removed."""
    kept = [each for each in own if each in theirs or each not in base]
    return kept + [each for each in theirs if each not in base and each not in own]
