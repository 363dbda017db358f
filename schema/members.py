"""How a schema's values are nested in groups and lists, and how they stand in a user's JSON."""

import json
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from schema.limits import MAX_NAME_CHARACTERS, is_too_deep
from schema.model import Model

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_CHARACTERS)]
JsonType = Literal["string", "integer", "number", "boolean"]


class JsonForm(Model):
    """What a JSON Schema says of a member beyond its name, kind, help and whether it is required."""

    path: tuple[str, ...] = ()
    """Its keys from the document or its list's item on, where they are not its name's parts between dots."""
    types: tuple[JsonType, ...] = ()
    """A value's types, where they are not its kind's."""
    nullable: bool = True
    hidden: bool = False
    """It is no member of the user's JSON, as a class is that only the schema's file name gave."""
    root: bool = False
    """The table is the whole document, which is a list."""
    keywords: str = ""
    """A JSON object of the other keywords, which are written back as they came. It is text as TOML has no null."""

    @field_validator("keywords")
    @classmethod
    def _stand_alone(cls, keywords: str) -> str:
        try:
            parsed = json.loads(keywords or "{}")
        except (ValueError, RecursionError):
            parsed = None
        if not isinstance(parsed, dict) or is_too_deep(parsed) or holds_reference(parsed):
            raise ValueError("they must be a JSON object with no $ref in it")
        return keywords


def holds_reference(value: object) -> bool:
    """Returns whether part of a JSON Schema refers to another, which a validator might go and fetch."""
    if isinstance(value, dict):
        return any(key in ("$ref", "$dynamicRef", "$recursiveRef") or holds_reference(value[key]) for key in value)
    return isinstance(value, list) and any(map(holds_reference, value))


class InClass(Model):
    """What one class says of a field that it shares with others."""

    help: str = ""
    required: bool = False
    form: JsonForm = Field(default=JsonForm(), alias="json")


class GroupDef(Model):
    """Describes an object. The fields `supplier.name` and `supplier.city` are in the group `supplier` without one."""

    name: str = ""
    """Empty for the document itself, or for an item of its list."""
    within: str = ""
    """The inner list whose items it is in."""
    required: bool = False
    help: str = ""
    classes: tuple[Name, ...] = ()
    form: JsonForm = Field(default=JsonForm(), alias="json")


class ListDef(Model):
    """A list inside a table's rows. `schema.nesting.outline` tells which rows make up its items."""

    name: Name
    within: str = ""
    """The inner list whose items hold this one. Empty if the table's own items do."""
    plain: bool = False
    ordered: bool = False
    required: bool = False
    help: str = ""
    form: JsonForm = Field(default=JsonForm(), alias="json")
