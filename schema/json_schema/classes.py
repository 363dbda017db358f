"""Joining the schemas of several classes into one, in which what means the same is shared."""

from collections.abc import Iterable
from dataclasses import dataclass

from schema.errors import Refusal
from schema.fields import FieldDef, Schema, SumDef, TableDef
from schema.json_schema.naming import FreeNames
from schema.members import GroupDef, InClass, JsonForm
from schema.nesting.tree import keys_of, tree_of
from schema.normalise import AMOUNTS

_HIDDEN_NAME = "class"


@dataclass
class _Shared:
    """One field or table, with each class's own definition of it."""

    name: str
    by_class: dict[str, FieldDef | TableDef]


def joined_classes(schemas: dict[str, Schema], class_key: str | None = None) -> Schema:
    """Returns one schema for those of each class. Without the key of a member that says the class, it is hidden."""
    classes = tuple(schemas)
    _refuse_unfit(schemas)
    names = FreeNames()
    shared, sums = _shared_parts(schemas, class_key, names)
    parts = [_one_part(each, classes) for each in shared]
    fields = [part for part in parts if isinstance(part, FieldDef)]
    if class_key is None:
        name = _hidden_name(names, schemas.values())
        fields.insert(0, FieldDef(name=name, kind="choice", choices=classes, json=JsonForm(hidden=True)))
    else:
        name = next(each.name for each in fields if keys_of(each) == (class_key,))
    return Schema(
        field=tuple(fields),
        table=tuple(part for part in parts if isinstance(part, TableDef)),
        sum=sums,
        checks_needed=max(schema.checks_needed for schema in schemas.values()),
        group=_groups(schemas),
        class_field=name,
    )


def _shared_parts(
    schemas: dict[str, Schema], class_key: str | None, names: FreeNames
) -> tuple[list[_Shared], tuple[SumDef, ...]]:
    """Returns each field and table once, under a free name, and the sums in those names."""
    shared: dict[str, _Shared] = {}
    sums: list[SumDef] = []
    for class_name, schema in schemas.items():
        new_names = {}
        for part in _parts(schema, class_key, tuple(schemas)):
            meaning = _meaning(part)
            if meaning not in shared:
                wanted = f"{part.name} ({class_name})" if part.name in names else part.name
                shared[meaning] = _Shared(names.take(wanted), {})
            shared[meaning].by_class[class_name] = part
            new_names[part.name] = shared[meaning].name
        sums += [_renamed_sum(rule, schema, new_names) for rule in schema.sums]
    return list(shared.values()), tuple(dict.fromkeys(sums))


def _refuse_unfit(schemas: dict[str, Schema]) -> None:
    seen = FreeNames()
    for name, schema in schemas.items():
        if schema.class_field:
            raise Refusal(f"{name} has classes of its own, so it can't be one class among others")
        if seen.take(name) != name:
            raise Refusal(f"the class {name!r} is named twice")


def _parts(schema: Schema, class_key: str | None, classes: tuple[str, ...]) -> list[FieldDef | TableDef]:
    """Returns a class's fields and tables, ready to be compared with those of others."""
    fields = [
        each.but(kind="choice", choices=classes) if keys_of(each) == (class_key,) else _with_conventions(each, schema)
        for each in schema.fields
    ]
    tables = [
        table.but(columns=tuple(_with_conventions(column, schema) for column in table.columns))
        for table in schema.tables
    ]
    return [*fields, *tables]


def _with_conventions(field: FieldDef, schema: Schema) -> FieldDef:
    """Returns the field with its schema's date order or decimal mark, which other classes may not share."""
    if field.kind == "date":
        return field.but(date_order=field.date_order or schema.date_order)
    return field.but(decimal_mark=field.decimal_mark or schema.decimal_mark) if field.kind in AMOUNTS else field


def _meaning(part: FieldDef | TableDef) -> str:
    """Returns what is equal for parts that can be shared."""
    if isinstance(part, TableDef):
        return part.to_json()
    bare = part.but(help="", required=False, form=JsonForm(path=keys_of(part)), choices=tuple(sorted(part.choices)))
    return bare.to_json()


def _one_part(shared: _Shared, classes: tuple[str, ...]) -> FieldDef | TableDef:
    renamed = {name: _renamed(part, shared.name) for name, part in shared.by_class.items()}
    first = next(iter(renamed.values())).but(classes=_some(renamed, classes))
    if isinstance(first, TableDef):
        return first
    said = {name: InClass(help=part.help, required=part.required, json=part.form) for name, part in renamed.items()}
    usual = next(iter(said.values()))
    return first.but(in_class={name: own for name, own in said.items() if own != usual})


def _renamed(part: FieldDef | TableDef, name: str) -> FieldDef | TableDef:
    return part if name == part.name else part.but(name=name, form=part.form.but(path=keys_of(part)))


def _some(names: Iterable[str], classes: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the names, or none if they are all the classes."""
    return () if tuple(names) == classes else tuple(names)


def _renamed_sum(rule: SumDef, schema: Schema, new_names: dict[str, str]) -> SumDef:
    def new_name(written: str) -> str:
        [term] = schema.terms([written])
        title = f"{new_names[term.table]}.{term.field.name}" if term.table else new_names[term.field.name]
        return f"-{title}" if term.minus else title

    return rule.renamed(new_name)


def _hidden_name(names: FreeNames, schemas: Iterable[Schema]) -> str:
    """Returns a name for the class field that no field, table or group has."""
    for schema in schemas:
        for key in tree_of(schema).members:
            if key not in names:
                names.take(key)
    return names.take(f"document {_HIDDEN_NAME}" if _HIDDEN_NAME in names else _HIDDEN_NAME)


def _groups(schemas: dict[str, Schema]) -> tuple[GroupDef, ...]:
    having: dict[GroupDef, list[str]] = {}
    for class_name, schema in schemas.items():
        for group in schema.groups:
            having.setdefault(group, []).append(class_name)
    return tuple(group.but(classes=_some(names, tuple(schemas))) for group, names in having.items())
