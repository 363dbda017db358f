"""A schema while it is being edited: it may be invalid, and it remembers what each part was saved as."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from pydantic import ValidationError

from projects.store.queries.by_field import FieldOrColumn
from schema.errors import Refusal, explain
from schema.fields import FieldDef, Kind, Schema, SumDef, TableDef
from schema.model import Model
from schema.values.renames import Renames

_PARTS = ("fields", "tables", "columns")
_ONLY_FOR: dict[str, tuple[Kind, ...]] = {
    "choices": ("choice",),
    "aliases": ("text", "code", "choice"),
    "pattern": ("text", "code", "date", "money", "number"),
    "date_order": ("date",),
    "decimal_mark": ("money", "number"),
    "add_up": ("money", "number"),
    "lines": ("text",),
}
_DECIDE_FIT = ("kind", "choices", "pattern", "match")
_NOT_FOR_COLUMNS = ("required", "position", "add_up")


@dataclass(eq=False)
class SchemaPart:
    """The schema itself, a field, a table or a column."""

    model: type[Model]
    members: dict[str, Any]
    parent: "SchemaPart | None" = None
    saved_as: str | None = None
    """The name that its labels are stored under."""
    children: "list[SchemaPart]" = field(default_factory=list)
    sums: "list[SumDraft]" = field(default_factory=list)
    """The schema's own."""
    _set_aside: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.members["name"].strip()

    @property
    def noun(self) -> str:
        if self.parent is None:
            return "schema"
        if self.model is TableDef:
            return "table"
        return "column" if self.parent.model is TableDef else "field"

    @property
    def title(self) -> str:
        """Its name as a sum writes it."""
        return f"{self.parent.name}.{self.name}" if self.parent and self.noun == "column" else self.name

    @property
    def siblings(self) -> "list[SchemaPart]":
        """The parts of its own sort under the same parent, itself included."""
        return [part for part in self.parent.children if part.model is self.model] if self.parent else [self]

    def get(self, member: str) -> Any:
        return self.members.get(member, self._default(member))

    def set(self, member: str, value: Any) -> None:
        """Sets a member. What a new kind has no use for is set aside, and returns with a kind that has."""
        self.members[member] = value
        if member == "kind":
            for name, kinds in _ONLY_FOR.items():
                source, target = (self._set_aside, self.members) if value in kinds else (self.members, self._set_aside)
                if name in source:
                    target[name] = source.pop(name)

    def shows(self, member: str) -> bool:
        """Returns whether the form shows a member. Whatever is set does, even where unusual, since it has an effect."""
        if self.model is not FieldDef or self.get(member) != self._default(member):
            return True
        if self.noun == "column" and member in _NOT_FOR_COLUMNS:
            return False
        if member == "match":
            return self.get("kind") == "choice" or bool(self.get("aliases") or self.get("pattern"))
        return member not in _ONLY_FOR or self.get("kind") in _ONLY_FOR[member]

    def _default(self, member: str) -> Any:
        return self.model.model_fields[member].get_default(call_default_factory=True)

    def build(self) -> Any:
        members = dict(self.members)
        if self.model is Schema:
            members["fields"] = [part.build() for part in self.children if part.model is FieldDef]
            members["tables"] = [part.build() for part in self.children if part.model is TableDef]
            members["sums"] = [each.members() for each in self.sums]
        elif self.model is TableDef:
            members["columns"] = [part.build() for part in self.children]
        return self.model.model_validate(members)

    def problem(self) -> str:
        """Returns what is wrong with this part, leaving its children's problems to them."""
        return self._name_problem() or self._missing_part() or self._model_problem()

    def _name_problem(self) -> str:
        if not self.name:
            return f"This {self.noun} needs a name."
        for other in self.parent.children if self.parent else ():
            if other is not self and other.name.casefold() == self.name.casefold():
                return f"Another {other.noun} is named {other.name}. Names must differ by more than capitals."
        return ""

    def _missing_part(self) -> str:
        if self.model is TableDef and not self.children:
            return "A table needs at least one column."
        if self.model is FieldDef and "" in self.get("aliases"):
            return "An alias needs the value that it stands for."
        for each in self.sums:
            if not all(each.ways):
                return f"The sum for {each.total.title} needs at least one part in each way."
        return ""

    def _model_problem(self) -> str:
        if any(child.problem() for child in self.children):
            return ""
        try:
            self.build()
        except ValidationError as error:
            return explain(error)
        return ""


Way = dict[SchemaPart, bool]
"""Parts that add up, and whether each is taken off."""


@dataclass(eq=False)
class SumDraft:
    """A sum that is being edited. It holds the parts themselves, so it follows their renames."""

    total: SchemaPart
    ways: list[Way]
    needs: list[SchemaPart] = field(default_factory=list)
    extras: tuple[str, ...] = ()
    rounding: bool = False
    tolerance: str = ""

    @property
    def parts(self) -> list[SchemaPart]:
        """The parts of every way."""
        return list(dict.fromkeys(part for way in self.ways for part in way))

    def members(self) -> dict[str, Any]:
        parts, *others = map(_written, self.ways)
        return {
            "total": self.total.title,
            "parts": parts,
            "other_ways": others,
            "needs": [part.title for part in self.needs if part in self.parts],
            "extras": self.extras,
            "rounding": self.rounding,
            "tolerance": self.tolerance.replace(",", ".").strip() or 0,
        }

    def lose(self, gone: set[SchemaPart]) -> None:
        """Takes parts out. A way goes with a column or a needed part, as these never count as zero."""
        vital = {part for part in gone if part.noun == "column" or part in self.needs}
        ways, self.ways = self.ways, []
        for way in ways:
            rest = {part: minus for part, minus in way.items() if part not in gone}
            if rest and rest not in self.ways and vital.isdisjoint(way):
                self.ways.append(rest)

    def formula(self, way: Way) -> str:
        return str(SumDef.model_construct(total=self.total.title, parts=_written(way) or ("…",)))

    def __str__(self) -> str:
        return self.formula(self.ways[0])


def _written(way: Way) -> tuple[str, ...]:
    return tuple(f"-{part.title}" if minus else part.title for part, minus in way.items())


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
        self.root = _part(saved)
        self._as_saved = _part(saved)
        for part in self.parts():
            part.saved_as = part.name

    def parts(self) -> Iterator[SchemaPart]:
        yield self.root
        for part in self.root.children:
            yield part
            yield from part.children

    def add_field(self, beside: SchemaPart | None = None) -> SchemaPart:
        return _insert(self.root, FieldDef, "field", beside)

    def add_table(self) -> SchemaPart:
        table = _insert(self.root, TableDef, "table")
        self.add_column(table)
        return table

    def add_column(self, table: SchemaPart, beside: SchemaPart | None = None) -> SchemaPart:
        return _insert(table, FieldDef, "column", beside)

    def amounts(self) -> list[SchemaPart]:
        """Returns the fields and columns that a sum can use."""
        return [part for part in self.parts() if part.model is FieldDef and part.get("kind") in ("money", "number")]

    def remove(self, part: SchemaPart) -> list[str]:
        """Removes a part, also from the sums, and returns what became of those."""
        if not part.parent:
            return []
        part.parent.children.remove(part)
        gone = {part, *part.children}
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
            at = children.index(part)
            children.insert(at + step, children.pop(at))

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
        return Renames(_renamed(self.root), {str(table.saved_as): _renamed(table) for table in tables})

    def load(self, schema: Schema) -> None:
        """Replaces the draft. Labels stay with whatever has the same name, in the draft or else as saved."""
        before, self.root = self.root, _part(schema)
        self._inherit(self.root, before)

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

        def without(parts: Sequence[Any]) -> tuple[Any, ...]:
            return tuple(each for each in parts if each.name != part.saved_as)

        if part.parent is None or part.parent is self.root:
            return self.saved.but(fields=without(self.saved.fields), tables=without(self.saved.tables))
        owner = part.parent.saved_as
        tables = (each.but(columns=without(each.columns)) if each.name == owner else each for each in self.saved.tables)
        return self.saved.but(tables=tuple(tables))


def _part(model: Model, parent: SchemaPart | None = None) -> SchemaPart:
    part = SchemaPart(type(model), {name: value for name, value in model if name not in (*_PARTS, "sums")}, parent)
    part.children = [_part(child, part) for name in _PARTS for child in getattr(model, name, ())]
    if isinstance(model, Schema):
        part.sums = [_sum(model, rule, part) for rule in model.sums]
    return part


def _sum(schema: Schema, rule: SumDef, root: SchemaPart) -> SumDraft:
    parts = {part.title: part for child in root.children for part in (child, *child.children)}
    (total,) = schema.terms([rule.total])
    return SumDraft(
        total=parts[total.title],
        ways=[{parts[term.title]: term.minus for term in schema.terms(way)} for way in rule.ways],
        needs=[parts[term.title] for term in schema.terms(rule.needs)],
        extras=rule.extras,
        rounding=rule.rounding,
        tolerance=str(rule.tolerance or ""),
    )


def _named(parent: SchemaPart | None, name: str, model: type[Model]) -> SchemaPart | None:
    children = parent.children if parent else []
    return next((part for part in children if part.name == name and part.model is model), None)


def _renamed(parent: SchemaPart) -> dict[str, str]:
    return {part.saved_as: part.name for part in parent.children if part.saved_as and part.saved_as != part.name}


def _insert(parent: SchemaPart, model: type[Model], noun: str, beside: SchemaPart | None = None) -> SchemaPart:
    """Adds a new part after `beside`, or last of its sort, and returns it. Fields stand before tables."""
    taken = {part.name.casefold() for part in parent.children}
    name = next(f"{noun}_{number}" for number in count(1) if f"{noun}_{number}" not in taken)
    part = SchemaPart(model, {"name": name}, parent)
    if beside in parent.children and beside.model is model:
        at = parent.children.index(beside) + 1
    else:
        at = len(parent.children if model is TableDef else part.siblings)
    parent.children.insert(at, part)
    return part
