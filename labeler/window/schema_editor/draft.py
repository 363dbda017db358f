"""A schema while it is being edited: it may be invalid, and it remembers what each part was saved as."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from labeler.window.schema_editor.loading import draft_root
from labeler.window.schema_editor.parts import ClassDraft, SchemaPart
from projects.store.queries.by_field import FieldOrColumn
from schema.errors import Refusal
from schema.fields import ADDENDS, FieldDef, Kind, Schema, TableDef
from schema.members import GroupDef, ListDef
from schema.model import Model
from schema.values.renames import Renames

_DECIDE_FIT = ("kind", "choices", "pattern", "match")


class RemovedPart(NamedTuple):
    """Something saved that the draft no longer has."""

    title: str
    """As `Loss.name` writes it."""
    name: str
    successors: list[SchemaPart]
    """The new parts that it may have been renamed to."""


class SchemaDraft:
    def __init__(self, saved: Schema) -> None:
        self.saved = saved
        self.root = draft_root(saved)
        self._as_saved = draft_root(saved)
        for part in self.parts():
            part.saved_as = None if part.is_holder else part.name
        for each in self.root.classes:
            each.saved_as = each.name

    def parts(self) -> Iterator[SchemaPart]:
        """Yields every part, each after those that it is in."""
        yield self.root
        for part in _with_holders(self.root.children):
            yield part
            yield from _with_holders(part.children)

    def add_field(self, beside: SchemaPart | None = None) -> SchemaPart:
        return _insert(self.root, FieldDef, "field", beside)

    def add_table(self, beside: SchemaPart | None = None) -> SchemaPart:
        table = _insert(self.root, TableDef, "table", beside)
        self.add_column(table)
        return table

    def add_column(self, table: SchemaPart, beside: SchemaPart | None = None) -> SchemaPart:
        """Adds a column. If its list was one of plain values, that becomes one of objects."""
        column = _insert(table, FieldDef, "column", beside)
        if (inner := column.innermost_list) and inner.get("plain"):
            inner.set("plain", False)
            for part in table.children:
                if part.holder is inner and not part.members["name"]:
                    part.set("name", "value")
        return column

    def add_group(self, beside: SchemaPart) -> SchemaPart:
        """Adds a group with one field in it, or in a table with one column."""
        table = table_of(beside)
        member = self.add_column(table, beside) if table else self.add_field(beside)
        return _put_in_new(member, GroupDef, "group")

    def add_list(self, beside: SchemaPart) -> SchemaPart:
        """Adds a list of plain values: in a table to its rows, and elsewhere to the document."""
        if table := table_of(beside):
            column = self.add_column(table, beside)
            added = _put_in_new(column, ListDef, "list")
        else:
            added = _insert(self.root, TableDef, "list", beside)
            column = self.add_column(added)
        column.set("name", "value")
        added.set("plain", True)
        return added

    def add_class(self) -> ClassDraft:
        """Adds a class, and with the first one the field that says a document's class."""
        if not self.root.classes:
            class_field = SchemaPart(FieldDef, {"name": "class", "kind": "choice"}, self.root, is_class_field=True)
            self.root.children.insert(0, class_field)
        added = ClassDraft(_free_name("class", (each.name for each in self.root.classes)))
        self.root.classes.append(added)
        return added

    def remove_class(self, gone: ClassDraft) -> None:
        """Removes a class. With the last one, its field goes too, and every document has all the rest."""
        self.root.classes.remove(gone)
        if not self.root.classes:
            self.remove(next(part for part in self.root.children if part.is_class_field))

    def amounts(self) -> list[SchemaPart]:
        """Returns the fields and columns that a sum can use."""
        return [part for part in self.parts() if part.model is FieldDef and part.get("kind") in ADDENDS]

    def remove(self, part: SchemaPart) -> list[str]:
        """Removes a part, also from the sums, and returns what became of those."""
        if not part.parent:
            return []
        contents = part.contents
        part.parent.children = [child for child in part.parent.children if child not in contents]
        if any(each.is_class_field for each in contents):
            for each in self.parts():
                each.classes = []
        return self._take_out_of_sums({*contents, *(child for each in contents for child in each.children)})

    def _take_out_of_sums(self, gone: set[SchemaPart]) -> list[str]:
        said = []
        for each in [each for each in self.root.sums if gone & {each.total, *each.parts}]:
            before = str(each)
            each.lose(gone)
            if each.total in gone or not each.ways:
                self.root.sums.remove(each)
                said.append(f"The sum {before} went with it.")
            elif str(each) == before:
                said.append(f"The other ways of the sum {before} no longer use it.")
            else:
                said.append(f"The sum {before} is now {each}.")
        return said

    def retyped(self, part: SchemaPart) -> tuple[FieldOrColumn, Kind] | None:
        """Returns where its labels are stored and as which kind, if what they must fit differs from what is saved."""
        saved = _named(self._saved(part.parent), part.saved_as, FieldDef) if part.parent and part.saved_as else None
        if not (saved and saved.parent) or all(saved.get(member) == part.get(member) for member in _DECIDE_FIT):
            return None
        target = FieldOrColumn(saved.parent.name, saved.name) if saved.noun == "column" else FieldOrColumn(saved.name)
        return target, saved.get("kind")

    def can_move(self, part: SchemaPart, step: int) -> bool:
        return 0 <= part.siblings.index(part) + step < len(part.siblings)

    def move(self, part: SchemaPart, step: int) -> None:
        if part.parent and self.can_move(part, step):
            children = part.parent.children
            other = part.siblings[part.siblings.index(part) + step]
            own, theirs = children.index(part), children.index(other)
            children[own], children[theirs] = other, part

    def problems(self) -> dict[SchemaPart, str]:
        found = {part: part.problem() for part in self.parts()}
        return {part: problem for part, problem in found.items() if problem}

    def schema(self) -> Schema:
        for part, problem in self.problems().items():
            raise Refusal(f"{part.name}: {problem}" if part.name else problem)
        return self.root.build()

    def settings(self) -> Schema:
        """Returns what a field inherits, whatever is wrong elsewhere in the draft."""
        return Schema.model_construct(**self.root.members)

    @property
    def changed(self) -> bool:
        return bool(self.problems() or self.renames()) or self.schema() != self._as_saved.build()

    def renames(self) -> Renames:
        tables = [part for part in self.root.children if part.saved_as and part.children]
        columns = {str(table.saved_as): _renamed(table) for table in tables}
        classes = {each.saved_as: each.name.strip() for each in self.root.classes if each.saved_as}
        classes = {old: new for old, new in classes.items() if old != new}
        return Renames(_renamed(self.root), columns, {str(self.saved.class_field): classes} if classes else {})

    def load(self, schema: Schema) -> None:
        """Replaces the draft. Labels stay with whatever has the same name, in the draft or else as saved."""
        before, self.root = self.root, draft_root(schema)
        self._inherit(self.root, before)
        saved_as = {name: name for name in self.saved.classes} | {each.name: each.saved_as for each in before.classes}
        for each in self.root.classes:
            each.saved_as = saved_as.get(each.name)

    def rename_to(self, gone: RemovedPart, successor: SchemaPart) -> None:
        successor.saved_as = gone.name
        self._inherit(successor, None)

    def _inherit(self, parent: SchemaPart, before: SchemaPart | None) -> None:
        earlier = {part: _named(before, part.name, part.model) for part in parent.children}
        for part, old in earlier.items():
            part.saved_as = old.saved_as if old else None
        taken = {part.saved_as for part in parent.children}
        for part, old in earlier.items():
            if not part.saved_as and part.name not in taken and _named(self._saved(parent), part.name, part.model):
                part.saved_as = part.name
            self._inherit(part, old)

    def _saved(self, parent: SchemaPart) -> SchemaPart | None:
        """Returns the schema or a table as it was saved."""
        if parent is self.root:
            return self._as_saved
        return _named(self._as_saved, parent.saved_as or parent.name, TableDef) if parent.model is TableDef else None

    def gone(self) -> list[RemovedPart]:
        found = []
        for parent in (self.root, *self.root.children):
            if saved := self._saved(parent):
                kept = {part.saved_as for part in parent.children}
                for old in saved.children:
                    if old.name not in kept:
                        new = [part for part in parent.children if not part.saved_as and part.model is old.model]
                        title = old.name if parent is self.root else f"{saved.name} · {old.name}"
                        found.append(RemovedPart(title, old.name, new))
        return found

    def saved_without(self, part: SchemaPart) -> Schema:
        """Returns the saved schema less this one part, to ask what removing it would cost."""
        gone = {each.saved_as for each in part.contents}

        def without(parts: Sequence[Any]) -> tuple[Any, ...]:
            return tuple(each for each in parts if each.name not in gone)

        if part.parent is None or part.parent is self.root:
            return self.saved.but(fields=without(self.saved.fields), tables=without(self.saved.tables))
        owner = part.parent.saved_as
        tables = (each.but(columns=without(each.columns)) if each.name == owner else each for each in self.saved.tables)
        return self.saved.but(tables=tuple(tables))


def _named(parent: SchemaPart | None, name: str, model: type[Model]) -> SchemaPart | None:
    children = parent.children if parent else []
    return next((part for part in children if part.name == name and part.model is model), None)


def _renamed(parent: SchemaPart) -> dict[str, str]:
    return {part.saved_as: part.name for part in parent.children if part.saved_as and part.saved_as != part.name}


def table_of(part: SchemaPart) -> SchemaPart | None:
    """Returns the table that the part is, or is in."""
    return next((each for each in (part, part.parent) if each and each.model is TableDef), None)


def _with_holders(parts: list[SchemaPart]) -> list[SchemaPart]:
    return list(dict.fromkeys(each for part in parts for each in (*part.way, part)))


def _free_name(noun: str, taken: Iterable[str]) -> str:
    folded = {name.casefold() for name in taken}
    return next(f"{noun}_{number}" for number in count(1) if f"{noun}_{number}" not in folded)


def _insert(parent: SchemaPart, model: type[Model], noun: str, beside: SchemaPart | None = None) -> SchemaPart:
    """Adds a new part after `beside` or in it, or else last of its sort, and returns it. Fields stand before tables."""
    part = SchemaPart(model, {"name": _free_name(noun, (each.members["name"] for each in parent.children))}, parent)
    alike = [each for each in parent.children if each.model is model]
    at = len(parent.children if model is TableDef else alike)
    if beside and beside.parent is parent:
        part.holder = beside if beside.is_holder else beside.holder
        part.classes = list(beside.classes)
        if before := [each for each in beside.contents if each in alike]:
            at = parent.children.index(before[-1]) + 1
    parent.children.insert(at, part)
    return part


def _put_in_new(member: SchemaPart, model: type[Model], noun: str) -> SchemaPart:
    """Puts a part into a new group or inner list, and returns that."""
    taken = (each.members["name"] for each in member.parent.holders) if member.parent else ()
    member.holder = SchemaPart(model, {"name": _free_name(noun, taken)}, member.parent, holder=member.holder)
    return member.holder
