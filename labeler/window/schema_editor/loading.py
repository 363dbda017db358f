"""Takes a schema apart for editing."""

from labeler.window.schema_editor.parts import ClassDraft, SchemaPart, SumDraft
from schema.fields import Schema, SumDef, TableDef
from schema.members import GroupDef
from schema.model import Model
from schema.nesting.tree import Part, keys_of, name_keys

_APART = ("fields", "tables", "columns", "lists", "groups", "sums", "classes", "in_class", "within", "class_field")
"""The members that a part holds as other parts, and not by name."""


def draft_root(schema: Schema) -> SchemaPart:
    root = _bare(schema, None)
    root.classes = [ClassDraft(name) for name in schema.classes]
    _Contents(root, schema).load()
    for part in root.children:
        part.is_class_field = part.name == schema.class_field
    root.sums = [_sum(schema, rule, root) for rule in schema.sums]
    return root


def _bare(model: Model, parent: SchemaPart | None) -> SchemaPart:
    part = SchemaPart(type(model), {name: value for name, value in model if name not in _APART}, parent)
    if parent:
        classes = parent.root.classes
        in_class = getattr(model, "in_class", {})
        part.classes = [each for each in classes if each.name in getattr(model, "classes", ())]
        part.in_class = {each: in_class[each.name] for each in classes if each.name in in_class}
    return part


class _Contents:
    """Makes the parts within the schema or one table, each in the groups that its dotted name gives."""

    def __init__(self, parent: SchemaPart, whole: Schema | TableDef) -> None:
        self._parent = parent
        self._whole = whole
        self._lists: dict[str, SchemaPart] = {}
        self._groups: dict[tuple[str, tuple[str, ...], int], SchemaPart] = {}

    def load(self) -> None:
        whole = self._whole
        members: list[Part] = [*whole.columns] if isinstance(whole, TableDef) else [*whole.fields, *whole.tables]
        for inner in whole.lists if isinstance(whole, TableDef) else ():
            self._lists[inner.name] = self._placed(inner)
        self._parent.children = [self._placed(member) for member in members]
        used = {index for *_, index in self._groups}
        self._parent.other_groups = [self._other(each) for at, each in enumerate(whole.groups) if at not in used]

    def _other(self, group: GroupDef) -> SchemaPart:
        part = _bare(group, self._parent)
        part.holder = self._lists.get(group.within)
        part.is_prefixed = False
        return part

    def _placed(self, member: Part) -> SchemaPart:
        part = _bare(member, self._parent)
        if isinstance(member, TableDef):
            _Contents(part, member).load()
        within = getattr(member, "within", "")
        holder = self._lists.get(within)
        is_prefixed = not within or f"{member.name}.".startswith(f"{within}.")
        rest = member.name[len(within) + 1 :] if within and is_prefixed else member.name
        keys = name_keys(rest)
        for depth in range(1, len(keys)):
            group = self._group(within, keys[:depth], getattr(member, "classes", ()))
            group.holder = holder
            group.is_prefixed = is_prefixed
            holder = group
            is_prefixed = True
        part.members["name"] = keys[-1]
        part.holder = holder
        part.is_prefixed = is_prefixed
        return part

    def _group(self, within: str, keys: tuple[str, ...], classes: tuple[str, ...]) -> SchemaPart:
        """Returns the group's part. Where classes describe it differently, each description is a part."""
        groups = self._whole.groups
        fitting = (at for at, each in enumerate(groups) if _describes(each, within, keys, classes))
        index = next(fitting, -1)
        if (within, keys, index) not in self._groups:
            group = groups[index] if index >= 0 else GroupDef()
            self._groups[within, keys, index] = _bare(group.but(name=keys[-1]), self._parent)
        return self._groups[within, keys, index]


def _describes(group: GroupDef, within: str, keys: tuple[str, ...], classes: tuple[str, ...]) -> bool:
    is_of_class = not (group.classes and classes) or not set(classes).isdisjoint(group.classes)
    return group.within == within and keys_of(group) == keys and is_of_class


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
