"""Bringing a package's changes to the schema into the project's, or refusing them with the cause."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from projects.project import Project
from projects.teams.packages import copies
from projects.teams.packages.package import Package, SharedSchema, field_names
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
    """Says what was changed. Belongs in a transaction, which a refusal must undo."""
    try:
        return _Reconciler(project, package).run()
    except Refusal as refusal:
        raise Refusal(f"The schema of {package.name} doesn't fit. {refusal} Nothing was merged.") from None


class _Reconciler:
    def __init__(self, project: Project, package: Package) -> None:
        self._project, self._package = project, package
        self._shared, self._own = copies.shared_schema(project, package), project.schema
        self._met = copies.Met.of(project, package)
        self._own_names = field_names(project)
        self._notes: list[str] = []
        self._merged: dict[str, FieldDef | TableDef] = {each.name: each for each in self._own.fields}
        self._merged |= {each.name: each for each in self._own.tables}
        """By the name that each had in the project before."""
        self._counterparts: dict[str, str] = {}
        """The keys of `_merged`, by the package's names."""
        self._former_columns: dict[str, dict[str, str]] = {}

    def run(self) -> list[str]:
        package, project, own = self._package, self._project, self._own
        ids = {name: their_id for their_id, name in package.names.items()}
        for theirs in package.schema.fields:
            self._merge(ids[theirs.name], theirs)
        for table in package.schema.tables:
            self._merge(ids[table.name], table)
        for their_id, name in self._shared.names.items():
            kept = self._own_names.get(self._shared.links.get(their_id, 0))
            if their_id not in package.names and name in self._shared.body.names and kept in own.names:
                self._notes.append(f"{kept} was removed from the package's schema. It stays here, with its labels.")
        schema = self._settings("the schema", self._shared.body, own, package.schema, ("fields", "tables", "sums"))
        schema = schema.but(
            fields=tuple(each for each in self._merged.values() if isinstance(each, FieldDef)),
            tables=tuple(each for each in self._merged.values() if isinstance(each, TableDef)),
            sums=self._sums(),
        )
        for name in set(package.names.values()) - set(package.schema.names):
            if name.casefold() in (table.name.casefold() for table in schema.tables) and self._new_work(name):
                raise Refusal(f"{name} is a test there and a table here. Rename one of them.")
        if schema != own:
            project.schemas.change(schema, MERGE, self._renames())
        self._remember(ids)
        return self._notes

    def _merge(self, their_id: int, theirs: FieldDef | TableDef) -> None:
        base = definition_of(self._shared.body, self._shared.names.get(their_id))
        linked = self._own_names.get(self._shared.links.get(their_id, 0))
        if linked not in self._own.names:
            linked = next((name for name in self._own.names if name.casefold() == theirs.name.casefold()), None)
            taken = {self._own_names.get(self._shared.links.get(other, 0)) for other in self._package.names}
            linked = None if linked in taken else linked
        if linked is None:
            if base is None:
                self._merged[key := f"\0{theirs.name}"] = theirs
                self._counterparts[theirs.name] = key
                self._notes.append(f"Added to the schema: {theirs.name}.")
            elif self._new_work(theirs.name):
                raise Refusal(
                    f"It has new labels for {theirs.name}, which the project's schema no longer has."
                    " Add it to the project again, or remove it in the package."
                )
            return
        own = self._merged[linked]
        self._counterparts[theirs.name] = linked
        if isinstance(own, FieldDef) and isinstance(theirs, FieldDef):
            self._merged[linked] = self._field(linked, base if isinstance(base, FieldDef) else None, own, theirs)
        elif isinstance(own, TableDef) and isinstance(theirs, TableDef):
            self._merged[linked] = self._table(base if isinstance(base, TableDef) else None, own, theirs)
        else:
            raise Refusal(f"{linked} is a field on one side and a table on the other. Rename one of them.")

    def _field(self, title: str, base: FieldDef | None, own: FieldDef, theirs: FieldDef) -> FieldDef:
        if base is None and own.kind != theirs.kind:
            raise Refusal(f"{title} was added as {own.kind} here and as {theirs.kind} there. Give both one kind.")
        return self._settings(title, base or FieldDef.model_construct(name=theirs.name, kind=own.kind), own, theirs)

    def _table(self, base: TableDef | None, own: TableDef, theirs: TableDef) -> TableDef:
        table_id = next(each for each, name in self._own_names.items() if name == own.name)
        here = columns.renamed_since_split(self._project, table_id, self._package)
        there = columns.renamed_in_package(self._package, theirs.name, self._met.events)
        taken = Refusal(f"A column of {own.name} took another's name. Give it a name that no column has had.")
        if any(own.column(old) and not columns.remembered(self._project, table_id).get(old) for old in here):
            raise taken
        if any(map(theirs.column, columns.renamed_in_package(self._package, theirs.name))):
            raise taken
        here = {old: new for old, new in here.items() if not own.column(old)}
        for old in here.keys() & there.keys():
            if here.get(there[old], there[old]) != there.get(here[old], here[old]):
                raise Refusal(f"The column {old} became {here[old]} here and {there[old]} there. Give it one name.")
        former = columns.chained(here, there) | {old: here.get(new, new) for old, new in there.items()}

        def by_name(table: TableDef | None) -> dict[str, FieldDef]:
            renamed = (each.but(name=former.get(each.name, each.name)) for each in (table.columns if table else ()))
            return {column.name: column for column in renamed}

        before, merged, other = by_name(base), by_name(own), by_name(theirs)
        if len(other) < len(theirs.columns):
            raise taken
        for name in sorted((before.keys() & merged.keys()) - other.keys()):
            raise Refusal(f"The column {name} of {own.name} was removed or renamed there. Do the same in the project.")
        for name, column in other.items():
            if name in merged:
                merged[name] = self._field(f"{own.name} · {name}", before.get(name), merged[name], column)
            elif name not in before:
                merged[name] = column
                self._notes.append(f"Added to the schema: {own.name} · {name}.")
            elif self._new_work(theirs.name, {name, column.name}):
                raise Refusal(
                    f"It has new cells in the column {name} of {own.name}, which was removed or renamed here."
                    " Do the same in the package, or add the column to the project again."
                )
        self._former_columns[own.name] = {old: new for old, new in former.items() if new in merged}
        self._notes += [f"Renamed {own.name} · {old} to {new}." for old, new in former.items() if own.column(old)]
        table = self._settings(own.name, base or theirs.but(help=""), own, theirs, ("columns",))
        return table.but(columns=tuple(merged.values()))

    def _settings(self, title: str, base: M, own: M, theirs: M, apart: Sequence[str] = ()) -> M:
        changes = {}
        for key in type(own).model_fields:
            if key not in apart:
                was, here, there = (getattr(each, key) for each in (base, own, theirs))
                if (value := _three_way(f"{key} of {title}", was, here, there)) != here:
                    changes[key] = value
                    self._notes.append(f"Renamed {title} to {value}." if key == "name" else f"Changed {title}: {key}.")
        return own.but(**changes)

    def _new_work(self, name: str, cells_of: set[str] | None = None) -> bool:
        """Whether the package has a label of this name, or a cell in these columns, that the project never had."""

        def content(entry: Entry | None) -> object:
            if cells_of is None or not isinstance(entry, TableLabel):
                return entry
            return [cell for row in entry.rows for key, cell in row.cells.items() if key in cells_of] or None

        if self._met.age_of(self._package) == "older":
            return False
        query = "SELECT uid FROM history JOIN documents ON documents.id = document_id WHERE hash = ?"
        for work in self._package.works:
            if now := content(work.entries.get(name)):
                known = set(self._project.database.column(query, [work.document.hash]))
                shared = [event.after for uid, event in work.history if event.name == name and uid in known]
                if now != content(shared[-1] if shared else None):
                    return True
        return False

    def _sums(self) -> tuple[SumDef, ...]:
        ids = {name: their_id for their_id, name in self._shared.names.items()}
        shared = self._shared.body
        if shared.sums != self._package.schema.sums:
            shared = with_todays_sums(shared)  # what the upgrade did to the package is not its own change
        base = self._renamed_sums(
            shared, lambda name: self._counterparts.get(self._package.names.get(ids.get(name, 0), ""))
        )
        own = self._renamed_sums(self._own, lambda name: name)
        theirs = self._renamed_sums(self._package.schema, self._counterparts.get)
        return tuple(_joined(base, own, theirs))

    def _renamed_sums(self, schema: Schema, key_of: Callable[[str], str | None]) -> list[SumDef]:
        def renamed(written: str) -> str:
            term = schema.term(written)
            if not term or (key := key_of(term.table or term.field.name)) is None:
                return ""
            title = (owner := self._merged[key]).name
            if isinstance(owner, TableDef):
                column = self._former_columns.get(key, {}).get(term.field.name, term.field.name)
                if not owner.column(column):
                    return ""
                title += f".{column}"
            return written if title == term.title else "-" * term.minus + title

        sums = (each.renamed(renamed) for each in schema.sums)
        return [each for each in sums if all(each.names)]

    def _renames(self) -> Renames:
        names = {old: self._merged[old].name for old in self._own.names if self._merged[old].name != old}
        return Renames(
            names,
            {
                table.name: {
                    old: new for old, new in self._former_columns.get(table.name, {}).items() if table.column(old)
                }
                for table in self._own.tables
            },
        )

    def _remember(self, their_ids: Mapping[str, int]) -> None:
        project, package = self._project, self._package
        ids = {name: own_id for own_id, name in field_names(project).items()}
        links = {their_ids[name]: ids[self._merged[key].name] for name, key in self._counterparts.items()}
        shared = SharedSchema(body=package.schema, names=package.names, links=self._shared.links | links)
        copies.remember_schema(project, package, shared)
        for key, former in self._former_columns.items():
            columns.remember(project, ids[self._merged[key].name], former)


def _three_way(what: str, base: Any, own: Any, theirs: Any) -> Any:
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
    """With what either side added, and without what either removed."""
    kept = [each for each in own if each in theirs or each not in base]
    return kept + [each for each in theirs if each not in base and each not in own]
