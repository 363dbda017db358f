"""From one object or list of a JSON Schema to the fields, tables and groups that stand for it."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from schema.errors import Refusal, explain
from schema.fields import FieldDef, Schema, TableDef
from schema.json_schema.dialects import is_malformed
from schema.json_schema.hints import followed_hints
from schema.json_schema.kinds import kind_settings, types_of, usual_types
from schema.json_schema.naming import FreeNames, usual_name
from schema.json_schema.notes import NotCarried, SchemaNotes
from schema.json_schema.resolving import ORDERED, OWN, Resolver, Subschema, Variant
from schema.json_schema.unions import allows_null, is_untyped, not_null, united
from schema.limits import MAX_SCHEMA_FIELDS, MAX_SCHEMA_LEVELS
from schema.members import GroupDef, JsonForm, ListDef, holds_reference
from schema.nesting.tree import keys_of
from schema.text import letters

_Made = TypeVar("_Made", FieldDef, TableDef, ListDef, GroupDef)
_ROOT_LIST = "items"
_FREE_KEYS = ("additionalProperties", "patternProperties")


@dataclass
class _Shelf:
    """The parts of a schema, or of one table."""

    is_table: bool = False
    fields: list[FieldDef] = field(default_factory=list)
    tables: list[TableDef] = field(default_factory=list)
    lists: list[ListDef] = field(default_factory=list)
    groups: list[GroupDef] = field(default_factory=list)
    names: FreeNames = field(default_factory=FreeNames)
    list_names: FreeNames = field(default_factory=FreeNames)


class _Spot(NamedTuple):
    """Where a member stands, and what its surroundings say of it."""

    shelf: _Shelf
    path: str
    keys: tuple[str, ...] = ()
    within: str = ""
    level: int = 0
    required: bool = False
    nullable: bool = False


class PartsReader:
    """Reads the documents' shapes of one file: one for each class."""

    def __init__(self, resolver: Resolver, notes: SchemaNotes) -> None:
        self._resolver = resolver
        self._notes = notes
        self._fields = 0

    def schema(self, root: Variant, path: str) -> Schema:
        """Returns the schema of a document, with no name yet. Notes start their paths with `path`."""
        shelf = _Shelf()
        if root.types == {"object"}:
            self._object(root, _Spot(shelf, path))
        elif root.types == {"array"}:
            self._list(root, _Spot(shelf, path, (_ROOT_LIST,), required=True))
            [table] = shelf.tables
            shelf.tables = [table.but(form=table.form.but(root=True))]
        else:
            raise NotCarried("it describes neither an object nor a list")
        return Schema(field=tuple(shelf.fields), table=tuple(shelf.tables), group=tuple(shelf.groups))

    def united(self, variants: list[Variant], path: str) -> Variant:
        """Returns the one variant that stands for these, and notes what it doesn't hold of them."""
        variant = united(variants)
        if len(variants) > 1 and variant.types & {"object", "array"}:
            self._notes.add("A union is read as one shape, with the members of all its branches", path)
        if any(map(is_untyped, variants)):
            self._notes.add("Read as text, as it has no type", path)
        for each in variants:
            of_one_branch = {key: value for key, value in each.keywords.items() if key not in variant.keywords}
            followed_hints(of_one_branch, "object", path, self._notes)
        return variant

    def _member(self, subschema: Subschema, spot: _Spot) -> bool:
        """Shelves a member, and returns whether it is a plain value or a list, not an object."""
        if spot.level > MAX_SCHEMA_LEVELS:
            raise Refusal(f"it is nested too deeply; the limit is {MAX_SCHEMA_LEVELS} levels of objects and lists")
        variants = self._resolver.variants(subschema)
        spot = spot._replace(nullable=allows_null(variants))
        variant = self.united(not_null(variants), spot.path)
        if variant.types == {"object"}:
            self._object(variant, spot)
            return False
        if variant.types == {"array"}:
            self._list(variant, spot)
        else:
            self._value(variant, spot)
        return True

    def _object(self, variant: Variant, spot: _Spot) -> None:
        if not variant.properties and spot.level:
            raise NotCarried("it is a map with free keys")
        place = len(spot.shelf.groups)
        carried = [key for key in _keys_in_order(variant) if self._property(variant, key, spot)]
        if not carried and spot.level:
            raise NotCarried("none of its members can be carried")
        if _has_free_keys(variant):
            self._notes.add("Only the named members are read, not those with free keys", spot.path)
        self._group(variant, spot, place)

    def _group(self, variant: Variant, spot: _Spot, place: int) -> None:
        """Shelves what an object says of itself, unless a group says that by default."""
        keywords = dict(variant.keywords)
        if unlisted := [key for key in dict.fromkeys(variant.required) if key not in variant.properties]:
            keywords["required"] = unlisted
        if not spot.keys and spot.nullable:  # an item is written without null unless it says so
            keywords["type"] = ["object", "null"]
        followed_hints(keywords, "object", spot.path, self._notes)
        name = usual_name(spot.keys, spot.within) if spot.keys else ""
        members = self._members(keywords, spot._replace(nullable=spot.nullable or not spot.keys))
        group = _made(GroupDef, members | {"name": name, "within": spot.within}, spot)
        if group != GroupDef(name=name, within=spot.within):
            spot.shelf.groups.insert(place, group)

    def _property(self, variant: Variant, key: str, spot: _Spot) -> bool:
        path = f"{spot.path}.{key}" if spot.path else key
        own = _Spot(spot.shelf, path, (*spot.keys, key), spot.within, spot.level + 1, key in variant.required)
        try:
            self._member(variant.properties[key], own)
        except NotCarried as cause:
            self._count()
            self._notes.leave_out(cause, path)
            return False
        return True

    def _list(self, variant: Variant, spot: _Spot) -> None:
        if "prefixItems" in variant.keywords or (variant.items and isinstance(variant.items.written, list)):
            raise NotCarried("it is a tuple")
        keywords = dict(variant.keywords)
        followed_hints(keywords, "array", spot.path, self._notes)
        members = {"ordered": keywords.pop(ORDERED, False)} | self._members(keywords, spot)
        is_inner = spot.shelf.is_table
        names = spot.shelf.list_names if is_inner else spot.shelf.names
        name = members["name"] = names.take(_wanted_name(members, spot))
        shelf = spot.shelf if is_inner else _Shelf(is_table=True)
        place = len(shelf.lists)
        item = _Spot(shelf, f"{spot.path}[]", within=name if is_inner else "", level=spot.level + 1)
        members["plain"] = self._member(variant.items or Subschema(True), item)
        if is_inner:
            shelf.lists.insert(place, _made(ListDef, members | {"within": spot.within}, spot))
        else:
            places = {inner.name: place for place, inner in enumerate(shelf.lists)}
            columns = sorted(shelf.fields, key=lambda column: places.get(column.within, -1))  # outer ones first
            members |= {"column": columns, "list": shelf.lists, "group": shelf.groups, "needs_label": True}
            spot.shelf.tables.append(_made(TableDef, members, spot))

    def _count(self) -> None:
        self._fields += 1
        if self._fields > MAX_SCHEMA_FIELDS:
            raise Refusal(f"it has more than the limit of {MAX_SCHEMA_FIELDS:,} fields and columns")

    def _value(self, variant: Variant, spot: _Spot) -> None:
        self._count()
        settings, keywords = kind_settings(variant)
        members = settings | self._members(keywords, spot)
        members["help"] = members["help"] or _telling_title(variant, spot)
        kind = str(members["kind"]).lower()
        members = followed_hints(keywords, kind, spot.path, self._notes) | members
        members |= {"name": spot.shelf.names.take(_wanted_name(members, spot)), "within": spot.within}
        if (types := types_of(variant)) != usual_types(kind):
            members["json"] = members["json"].but(types=types)
        spot.shelf.fields.append(_made(FieldDef, members, spot))

    def _members(self, keywords: dict[str, Any], spot: _Spot) -> dict[str, Any]:
        """Returns what every kind of part has, with Truthdesk's own settings."""
        kept = dict(keywords)
        own, description = kept.pop(OWN, {}), kept.pop("description", "")
        if not isinstance(own, dict):
            raise Refusal(f"{OWN} at {spot.path} must be an object")
        for key, value in list(kept.items()):
            if holds_reference({key: value}) or is_malformed(key, value):
                self._notes.add(f"The keyword {key} is dropped, as it holds a reference or is malformed", spot.path)
                del kept[key]
        form = JsonForm(nullable=spot.nullable, keywords=json.dumps(kept, ensure_ascii=False) if kept else "")
        return {"help": str(description), "required": spot.required} | own | {"json": form}


def _keys_in_order(variant: Variant) -> list[str]:
    """Returns an object's keys, with those of Gemini's `propertyOrdering` first."""
    ordering = variant.keywords.get("propertyOrdering")
    first = [key for key in map(str, ordering) if key in variant.properties] if isinstance(ordering, list) else []
    return list(dict.fromkeys([*first, *variant.properties]))


def _has_free_keys(variant: Variant) -> bool:
    """Returns whether an object describes members that it doesn't name."""
    return any(isinstance(variant.keywords.get(key), dict) and variant.keywords[key] for key in _FREE_KEYS)


def _telling_title(variant: Variant, spot: _Spot) -> str:
    """Returns a value's title, unless that is only its key or its type's name, as pydantic's are."""
    title = str(variant.keywords.get("title", ""))
    return title if spot.keys and not variant.reference and letters(title) != letters(spot.keys[-1]) else ""


def _wanted_name(members: dict[str, Any], spot: _Spot) -> str:
    return str(members.get("name", "")).strip() or usual_name(spot.keys, spot.within)


def _made(model: type[_Made], members: dict[str, Any], spot: _Spot) -> _Made:
    """Returns the part, which knows its keys if its name doesn't tell them."""
    try:
        part = model.model_validate(members)
    except ValidationError as error:
        raise Refusal(f"at {spot.path or 'its root'}, {explain(error)}") from None
    if spot.keys and keys_of(part) != spot.keys:
        return part.but(form=part.form.but(path=spot.keys))
    return part
