"""A schema: the fields and tables that a project's documents are labelled with."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self, get_args

import regex
from pydantic import Field, StringConstraints, ValidationInfo, field_validator, model_validator

from schema.model import Model

Kind = Literal["text", "code", "date", "money", "number", "choice", "checkbox"]
Reason = Literal["not_printed", "cut_off", "unreadable"]
DateOrder = Literal["DMY", "MDY", "YMD"]
DecimalMark = Literal[".", ","]
Position = Literal["top", "bottom"]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]

KINDS: tuple[Kind, ...] = get_args(Kind)
REASONS: tuple[Reason, ...] = get_args(Reason)


class _Typed(Model):
    """People type schemas, so the letter case of their keywords doesn't matter."""

    @field_validator("kind", "position", "date_order", mode="before", check_fields=False)
    @classmethod
    def _any_case(cls, word: object, info: ValidationInfo) -> object:
        if not isinstance(word, str):
            return word
        return word.strip().upper() if info.field_name == "date_order" else word.strip().lower()


class FieldDef(_Typed):
    """A field, or a column of a table."""

    name: Name
    kind: Kind = "text"
    required: bool = False
    absent: tuple[Reason, ...] = REASONS
    absent_means: str | None = None
    """An answer that counts as no answer where the field is absent, such as a shipping cost of 0.00."""
    aliases: dict[str, tuple[str, ...]] = {}
    choices: tuple[str, ...] = ()
    pattern: str | None = None
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    """This and `date_order` stand in for the schema's, for this field alone."""
    help: str = ""
    captions: tuple[str, ...] = ()
    """Words printed beside or above the value, best first. The rules use the field's name if there are none."""
    not_captions: tuple[str, ...] = ()
    """Captions that look alike but mark something else, such as "total items" for a total."""
    position: Position | None = None
    """Where on the document a value with no caption is printed."""
    lines: int = Field(default=1, ge=1, le=50)
    """The most lines that a text wraps over, such as an address."""
    add_up: bool = False
    """The value is the sum of all the amounts with its captions, such as several taxes."""

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            regex.compile(pattern or "")
        except regex.error as error:
            raise ValueError(f"{pattern!r} is no regular expression: {error}") from None
        return pattern or None

    @model_validator(mode="after")
    def _has_choices(self) -> Self:
        if self.kind == "choice" and not self.choices:
            raise ValueError(f"{self.name!r} is a choice, so it needs choices")
        return self


class TableDef(Model):
    name: Name
    columns: tuple[FieldDef, ...] = Field(alias="column", min_length=1)
    help: str = ""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        _refuse_twins(column.name for column in self.columns)
        return self

    def column(self, name: str) -> FieldDef | None:
        return next((column for column in self.columns if column.name == name), None)


class Schema(_Typed):
    name: Name = "untitled"
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    fields: tuple[FieldDef, ...] = Field(default=(), alias="field")
    tables: tuple[TableDef, ...] = Field(default=(), alias="table")

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        _refuse_twins(self.names)
        return self

    @property
    def names(self) -> list[str]:
        """Fields and tables share one set of names."""
        return [field.name for field in self.fields] + [table.name for table in self.tables]

    def field(self, name: str) -> FieldDef | None:
        return next((field for field in self.fields if field.name == name), None)

    def table(self, name: str) -> TableDef | None:
        return next((table for table in self.tables if table.name == name), None)


def _refuse_twins(names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f"the name {name!r} is used twice")
        seen.add(name.casefold())
