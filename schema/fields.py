"""A schema: the fields and tables that a project's documents are labelled with."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Annotated, Literal, NamedTuple, Self, get_args

from pydantic import (
    AfterValidator,
    Field,
    PrivateAttr,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from schema.limits import MAX_NAME_CHARACTERS, STORED, within_digits
from schema.locales import UNKNOWN, DateOrder, DecimalMark, Locale, locale_named
from schema.model import Model

Kind = Literal["text", "code", "date", "money", "number", "choice", "checkbox"]
Reason = Literal["not_printed", "cut_off", "unreadable"]
MatchMode = Literal["whole", "contains"]
Position = Literal["top", "bottom"]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_CHARACTERS)]
BoundedDecimal = Annotated[Decimal, AfterValidator(within_digits)]

KINDS: tuple[Kind, ...] = get_args(Kind)
REASONS: tuple[Reason, ...] = get_args(Reason)


class _Typed(Model):
    """A model whose keywords may have any letter case, since people type schemas."""

    @field_validator("kind", "position", "match", "date_order", mode="before", check_fields=False)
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
    match: MatchMode = "whole"
    """Whether a choice, an alias or the pattern must be the whole value, or may stand anywhere in it."""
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
    def _compiles(cls, pattern: str | None, info: ValidationInfo) -> str | None:
        if pattern and info.context is not STORED:
            from schema import patterns

            patterns.check(pattern)
        return pattern or None

    @model_validator(mode="after")
    def _has_choices(self) -> Self:
        if self.kind == "choice" and not self.choices:
            raise ValueError(f"{self.name!r} is a choice, so it needs choices")
        return self


class TableDef(Model):
    name: Name
    columns: tuple[FieldDef, ...] = Field(alias="column", min_length=1)
    required: bool = False
    help: str = ""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        _refuse_twins(column.name for column in self.columns)
        return self

    def column(self, name: str) -> FieldDef | None:
        return next((column for column in self.columns if column.name == name), None)


Way = Annotated[tuple[Name, ...], Field(min_length=1)]
"""Parts that add up. A leading minus takes one off."""


class SumDef(Model):
    """Amounts that should add up to another. Each is a field's name, or `table.column` for a column added up."""

    total: Name
    parts: Way
    other_ways: tuple[Way, ...] = Field(default=(), alias="or")
    """The sum holds if `parts` or any of these does."""
    needs: tuple[Name, ...] = ()
    """Parts that aren't zero where they are not printed. A way that has one is then passed over."""
    extras: tuple[Name, ...] = ()
    """Captions of printed amounts that are in no field, and that any way may add, or take off after a minus."""
    rounding: bool = False
    """Each amount may have been rounded to the currency's smallest coin."""
    tolerance: BoundedDecimal = Field(default=Decimal(0), ge=0)

    @property
    def ways(self) -> tuple[Way, ...]:
        return self.parts, *self.other_ways

    @property
    def names(self) -> list[str]:
        """The total and every way's parts, as they are written."""
        return list(dict.fromkeys([self.total, *(part for way in self.ways for part in way)]))

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        parts, *others = (tuple(map(new_name, way)) for way in self.ways)
        needs = tuple(map(new_name, self.needs))
        return self.but(total=new_name(self.total), parts=parts, other_ways=tuple(others), needs=needs)

    def __str__(self) -> str:
        return f"{' + '.join(self.parts).replace('+ -', '- ')} = {self.total}"


def without_minus(written: str) -> tuple[str, bool]:
    """Returns the name, and whether a minus stood before it."""
    if written.startswith(("-", "\u2212")):
        return written[1:].strip(), True
    return written, False


class Term(NamedTuple):
    """What a sum's total or part refers to."""

    field: FieldDef
    table: str = ""
    """Set if the field is a column."""
    minus: bool = False

    @property
    def title(self) -> str:
        return f"{self.table}.{self.field.name}" if self.table else self.field.name


class Schema(_Typed):
    name: Name = "untitled"
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    checks_needed: int = Field(default=1, ge=1, le=2)
    """How many people must check a label before it counts."""
    fields: tuple[FieldDef, ...] = Field(default=(), alias="field")
    tables: tuple[TableDef, ...] = Field(default=(), alias="table")
    sums: tuple[SumDef, ...] = Field(default=(), alias="sum")
    _locale: Locale = PrivateAttr(default=UNKNOWN)

    @property
    def locale(self) -> Locale:
        """The locale of the one document that this copy of the schema reads. It is never stored."""
        return self._locale

    def in_locale(self, locale: Locale) -> Self:
        """Returns a copy that reads one document. What its locale knows comes before the schema's own conventions."""
        copy = self.model_copy()
        copy._locale = locale
        return copy

    def in_locale_named(self, tag: str | None) -> Self:
        """Returns a copy in the locale with this tag, or the schema itself without one."""
        return self.in_locale(locale_named(tag)) if tag else self

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        _refuse_twins(self.names)
        return self

    @model_validator(mode="after")
    def _sums_fit(self) -> Self:
        for each in self.sums:
            if problem := self.sum_problem(each):
                raise ValueError(f"in the sum {each}, {problem}")
        return self

    def sum_problem(self, rule: SumDef) -> str:
        """Returns why a sum doesn't fit the schema, or nothing if it does."""
        for way in rule.ways:
            if problem := self._way_problem(rule.total, way):
                return problem
        parts = {term.title for way in rule.ways for term in self.terms(way)}
        for written in rule.needs:
            if (term := self.term(written)) is None or term.title not in parts:
                return f"it needs {written!r}, which is none of its parts"
        if not all(without_minus(extra)[0] for extra in rule.extras):
            return "an extra needs a caption after its minus"
        return ""

    def _way_problem(self, total: str, way: Way) -> str:
        seen: set[object] = set()
        for written in (total, *way):
            if (term := self.term(written)) is None:
                return f"{written!r} is neither a field nor a table's column, written as table.column"
            if term.field.kind not in ("money", "number"):
                return f"{term.title!r} is {term.field.kind}, and only money and numbers add up"
            if term.minus and not seen:
                return "only a part can be taken off, not the total"
            if term.title in seen:
                return f"{term.title!r} is used twice"
            seen.add(term.title)
        return ""

    def term(self, written: str) -> Term | None:
        """Returns the field or column that a sum's part refers to.

        A name may itself hold a dot or start with a minus, so it is first taken as it stands.
        """
        readings = [(written, False), without_minus(written)]
        terms = [Term(field) for field in self.fields]
        terms += [Term(column, table.name) for table in self.tables for column in table.columns]
        for name, minus in readings:
            for term in terms:
                if term.title.casefold() == name.casefold():
                    return term._replace(minus=minus)
        return None

    def terms(self, written: Iterable[str]) -> list[Term]:
        return list(filter(None, map(self.term, written)))

    @property
    def names(self) -> list[str]:
        """The names of its fields and tables, which share one set."""
        return [field.name for field in self.fields] + [table.name for table in self.tables]

    @property
    def required_fields(self) -> tuple[FieldDef, ...]:
        """Those that a complete document has right. Where none is marked, that is all of them."""
        return tuple(field for field in self.fields if field.required) or self.fields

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
