"""The parts of a schema while it is being edited. They may be invalid."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from schema.errors import explain
from schema.fields import ADDENDS, MATCHING_KINDS, FieldDef, Kind, Schema, SumDef, TableDef
from schema.members import GroupDef, InClass, JsonForm, ListDef
from schema.model import Model
from schema.nesting.titles import title_of
from schema.normalise import AMOUNTS

_ONLY_FOR: dict[str, tuple[Kind, ...]] = {
    "choices": ("choice",),
    "aliases": ("text", "code", "currency", "choice"),
    "pattern": ("text", "code", "date", *AMOUNTS),
    "date_order": ("date",),
    "decimal_mark": AMOUNTS,
    "add_up": ADDENDS,
    "lines": ("text",),
    **MATCHING_KINDS,
}
_NOT_FOR_COLUMNS = ("required", "position", "add_up")


_NOUNS: dict[type[Model], str] = {Schema: "schema", GroupDef: "group", ListDef: "list"}


@dataclass(eq=False)
class ClassDraft:
    name: str
    saved_as: str | None = None


@dataclass(eq=False)
class SchemaPart:
    """The schema itself, a field, a table or a column; or a holder of some, which is a group or an inner list."""

    model: type[Model]
    members: dict[str, Any]
    parent: "SchemaPart | None" = None
    saved_as: str | None = None
    """The name that its labels are stored under."""
    children: "list[SchemaPart]" = field(default_factory=list)
    sums: "list[SumDraft]" = field(default_factory=list)
    """The schema's own."""
    holder: "SchemaPart | None" = None
    """Parts refer to their holders and classes themselves, so they follow renames."""
    is_prefixed: bool = True
    """Its whole name starts with its holder's. The member `name` is then the rest."""
    classes: list[ClassDraft] = field(default_factory=list)
    """The schema's, or those of them that a part is in."""
    in_class: dict[ClassDraft, InClass] = field(default_factory=dict)
    is_class_field: bool = False
    other_groups: "list[SchemaPart]" = field(default_factory=list)
    """What describes the document itself, or a list's items. The editor only keeps it."""
    _set_aside: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """Its whole name."""
        own = self.members["name"].strip()
        if not (self.holder and self.is_prefixed):
            return own
        return f"{self.holder.name}.{own}" if own else self.holder.name

    @property
    def noun(self) -> str:
        if self.model is TableDef:
            return "list" if self.get("plain") else "table"
        if self.model is FieldDef:
            return "column" if self.parent and self.parent.model is TableDef else "field"
        return _NOUNS[self.model]

    @property
    def root(self) -> "SchemaPart":
        return self.parent.root if self.parent else self

    @property
    def is_holder(self) -> bool:
        return self.model in (GroupDef, ListDef)

    @property
    def way(self) -> "list[SchemaPart]":
        """The holders that it is in, the outermost first."""
        return [*self.holder.way, self.holder] if self.holder else []

    @property
    def holders(self) -> "list[SchemaPart]":
        """Those of the schema or a table, each after its own. One that holds nothing is no more."""
        return list(dict.fromkeys(holder for child in self.children for holder in child.way))

    @property
    def contents(self) -> "list[SchemaPart]":
        """The fields, tables or columns in a holder, or else the part itself."""
        if self.parent and self.is_holder:
            return [part for part in self.parent.children if self in part.way]
        return [self]

    @property
    def innermost_list(self) -> "SchemaPart | None":
        """The inner list or else the table whose items it is in."""
        table = self.parent if self.parent and self.parent.model is TableDef else None
        return next((holder for holder in reversed(self.way) if holder.model is ListDef), table)

    @property
    def title(self) -> str:
        """Its name as a sum writes it."""
        return f"{self.parent.name}.{self.name}" if self.parent and self.noun == "column" else self.name

    @property
    def siblings(self) -> "list[SchemaPart]":
        """The parts of its own sort in the same place, itself included."""
        if self.parent is None or self.is_holder:
            return [self]
        return [part for part in self.parent.children if part.model is self.model and part.holder is self.holder]

    def get(self, member: str) -> Any:
        return self.members.get(member, self._default(member))

    def set(self, member: str, value: Any) -> None:
        """Sets a member. What a new kind has no use for is set aside, and returns with a kind that has."""
        self.members[member] = value
        if member == "kind":
            self.members["form"] = self.get("form").but(types=(), keywords="")  # they were the old kind's
            for name, kinds in _ONLY_FOR.items():
                source, target = (self._set_aside, self.members) if value in kinds else (self.members, self._set_aside)
                if name in source:
                    target[name] = source.pop(name)

    def shows(self, member: str) -> bool:
        """Returns whether the form shows a member. Whatever is set does, even where unusual, since it has an effect."""
        if self.is_class_field:
            return member in ("name", "help", "aliases")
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
        members = self.members | {"name": self.name} | self._placing()
        if self.model is Schema:
            members["fields"] = _built(self.children, FieldDef)
            members["tables"] = _built(self.children, TableDef)
            members["sums"] = [each.members() for each in self.sums]
            members["class_field"] = next((part.name for part in self.children if part.is_class_field), None)
        elif self.model is TableDef:
            members["columns"] = _built(self.children, FieldDef)
            members["lists"] = _built(self.holders, ListDef)
        if self.model in (Schema, TableDef):
            described = [group for group in _built(self.holders, GroupDef) if _says_something(group)]
            members["groups"] = [*(part.build() for part in self.other_groups if part._is_of_use()), *described]
        return self.model.model_validate(members)

    def _is_of_use(self) -> bool:
        """Returns whether its list and one of its classes, if it has those, are still there."""
        has_its_list = self.holder is None or (self.parent is not None and self.holder in self.parent.holders)
        return has_its_list and not self._has_lost_its_classes()

    def _has_lost_its_classes(self) -> bool:
        return bool(self.classes) and set(self.root.classes).isdisjoint(self.classes)

    def _placing(self) -> dict[str, Any]:
        """Returns the members that name its list and its classes."""
        inner = self.innermost_list
        live = [each for each in self.root.classes if each in self.classes]
        placing: dict[str, Any] = {
            "within": inner.name if inner and inner.model is ListDef else "",
            "classes": [each.name for each in live],
            "in_class": {each.name.strip(): self.in_class[each] for each in self.root.classes if each in self.in_class},
        }
        if self.is_class_field:
            placing["choices"] = [each.name.strip() for each in self.root.classes]
        return {name: value for name, value in placing.items() if name in self.model.model_fields}

    def problem(self) -> str:
        """Returns what is wrong with this part, leaving its children's problems to them."""
        return self._name_problem() or self._class_problem() or self._missing_part() or self._model_problem()

    def _name_problem(self) -> str:
        inner = self.innermost_list
        is_plain_value = self.holder is not None and self.holder is inner and inner.get("plain")
        if not (self.members["name"].strip() or is_plain_value):
            return f"This {self.noun} needs a name."
        others = self.parent.children if self.parent and not self.is_holder else ()
        folded = self.name.casefold()
        for other in others:
            if other is not self and other.name.casefold() == folded:
                return f"Another {other.noun} is named {other.name}. Names must differ by more than capitals."
        return ""

    def _class_problem(self) -> str:
        if self.parent is None:
            names = [each.name.strip().casefold() for each in self.classes]
            return "Each class needs a name of its own." if "" in names or len(set(names)) < len(names) else ""
        if self._has_lost_its_classes() and not self.is_holder:
            return f"The class of this {self.noun} is gone. Choose another, or remove it."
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
        if any(part.problem() for part in (*self.children, *self.holders)):
            return ""
        try:
            self.build()
        except ValidationError as error:
            return explain(error)
        return ""


def _built(parts: list[SchemaPart], model: type[Model]) -> list[Any]:
    return [part.build() for part in parts if part.model is model]


def _says_something(group: GroupDef) -> bool:
    """Returns whether there is more to a group than its members' names tell."""
    return bool(group.help or group.required or group.form != JsonForm())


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
        parts = tuple(f"{'-' if minus else ''}{title_of(part.title)}" for part, minus in way.items())
        return str(SumDef.model_construct(total=title_of(self.total.title), parts=parts or ("…",)))

    def __str__(self) -> str:
        return self.formula(self.ways[0])


def _written(way: Way) -> tuple[str, ...]:
    return tuple(f"-{part.title}" if minus else part.title for part, minus in way.items())
