"""A schema: the fields and tables that a project's documents are labelled with."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Annotated, Literal, NamedTuple, Self, cast, get_args

from pydantic import (
    AfterValidator,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from schema.errors import Refusal
from schema.limits import STORED, within_digits
from schema.locales import UNKNOWN, DateOrder, DecimalMark, Locale, locale_named
from schema.members import GroupDef, InClass, JsonForm, ListDef, Name
from schema.model import Model
from schema.per_row import Remembering

Kind = Literal["text", "code", "date", "money", "number", "percent", "currency", "iban", "choice", "checkbox"]
Reason = Literal["not_printed", "cut_off", "unreadable"]
MatchMode = Literal["whole", "contains"]
Position = Literal["top", "bottom"]
BoundedDecimal = Annotated[Decimal, AfterValidator(within_digits)]

KINDS: tuple[Kind, ...] = get_args(Kind)
BASE_KINDS: dict[Kind, Kind] = {"percent": "number", "currency": "code", "iban": "code"}
"""The plainer kind that each of these is treated as, wherever it has no rule of its own."""
ADDENDS: tuple[Kind, ...] = ("money", "number")
"""The kinds that can be added up."""
REASONS: tuple[Reason, ...] = get_args(Reason)
MATCHING_KINDS: dict[str, tuple[Kind, ...]] = {
    "tolerance": ("money", "number", "percent", "date"),
    "tolerance_percent": ("money", "number", "percent"),
    "likeness": ("text", "code"),
    "case_counts": ("text", "code", "choice"),
    "unsigned": ("money", "number", "percent"),
}
"""The kinds of field that each setting for matching fits."""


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
    tolerance: BoundedDecimal = Field(default=Decimal(0), ge=0)
    """How far an answer may be off and still match: an amount, or days for a date."""
    tolerance_percent: BoundedDecimal = Field(default=Decimal(0), ge=0, le=100)
    """The same, as a share of the true amount."""
    likeness: float = Field(default=1, gt=0, le=1)
    """How alike, by edit distance, a text must be to match."""
    case_counts: bool = False
    """Unlike the three before it, this also holds between people's labels."""
    unsigned: bool = False
    """A minus is no part of the amount, as for a discount, which documents print either way."""
    within: str = ""
    """For a column: the inner list whose items it belongs to. Empty for the table's own."""
    classes: tuple[Name, ...] = ()
    """The classes of document that have it. With none, all do."""
    in_class: dict[str, InClass] = {}
    """What stands in for `help`, `required` and `form` in some classes."""
    form: JsonForm = Field(default=JsonForm(), alias="json")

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

    @model_validator(mode="after")
    def _matching_fits(self, info: ValidationInfo) -> Self:
        if info.context is STORED:
            return self
        for setting, kinds in MATCHING_KINDS.items():
            if self.kind not in kinds and self._is_set(setting):
                raise ValueError(f"{self.name!r} is {self.kind}, and {setting} is only for {', '.join(kinds)}")
        if self.kind == "date" and self.tolerance != self.tolerance.to_integral_value():
            raise ValueError(f"{self.name!r} is a date, so its tolerance is a whole number of days")
        return self

    @property
    def base_kind(self) -> Kind:
        """Its kind, or the plainer one that `BASE_KINDS` has for that."""
        return BASE_KINDS.get(self.kind, self.kind)

    def has_setting(self, setting: str) -> bool:
        """Returns whether one of `MATCHING_KINDS` is set, and fits the kind. In a stored schema it may not."""
        return self.kind in MATCHING_KINDS[setting] and self._is_set(setting)

    def _is_set(self, setting: str) -> bool:
        return bool(self.likeness < 1 if setting == "likeness" else getattr(self, setting))

    def of_class(self, name: str | None) -> Self:
        own = self.in_class.get(name or "")
        return self.but(help=own.help, required=own.required, form=own.form) if own else self


class TableDef(Model):
    name: Name
    columns: tuple[FieldDef, ...] = Field(alias="column", min_length=1)
    required: bool = False
    help: str = ""
    plain: bool = False
    """Its items are bare values, not objects: it has one column of its own, or one inner list."""
    ordered: bool = False
    """An item counts as right only in its turn."""
    needs_label: bool = False
    """A document is finished only once this table is labelled, if only as having no rows."""
    lists: tuple[ListDef, ...] = Field(default=(), alias="list")
    """The lists inside its rows, each after the one that it is within."""
    groups: tuple[GroupDef, ...] = Field(default=(), alias="group")
    classes: tuple[Name, ...] = ()
    form: JsonForm = Field(default=JsonForm(), alias="json")

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        _refuse_twins(column.name for column in self.columns)
        _refuse_twins(inner.name for inner in self.lists)
        return self

    @model_validator(mode="after")
    def _lists_fit(self) -> Self:
        known = [""]
        for inner in self.lists:
            if inner.within not in known:
                raise ValueError(f"the list {inner.name!r} is within {inner.within!r}, which is no list before it")
            known.append(inner.name)
        for column in self.columns:
            if column.within not in known:
                raise ValueError(f"the column {column.name!r} is within {column.within!r}, which is none of its lists")
        for name in known:
            self._refuse_unfilled(name)
        return self

    def _refuse_unfilled(self, list_name: str) -> None:
        members = len(self.columns_within(list_name)) + len(self.lists_within(list_name))
        if not members:
            raise ValueError(f"the list {list_name!r} has no column")
        if members > 1 and self.list_named(list_name).plain:
            raise ValueError(f"{list_name or self.name!r} is a list of plain values, so it has just one column")

    @property
    def list_names(self) -> list[str]:
        """The empty name of its own list, and then those of the inner ones."""
        return ["", *(inner.name for inner in self.lists)]

    @property
    def keeps_order(self) -> bool:
        """Whether its rows stay in the order that a person gave them, rather than follow the page."""
        return self.ordered or self.plain or bool(self.lists)

    def list_named(self, name: str) -> "ListDef | TableDef":
        """Returns the inner list of this name, or the table itself for an empty one."""
        return next((inner for inner in self.lists if inner.name == name), self)

    def columns_within(self, list_name: str) -> list[FieldDef]:
        return [column for column in self.columns if column.within == list_name]

    def lists_within(self, list_name: str) -> list[ListDef]:
        return [inner for inner in self.lists if inner.within == list_name]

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


class Schema(_Typed, Remembering):
    name: Name = "untitled"
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    checks_needed: int = Field(default=1, ge=1, le=2)
    """How many people must check a label before it counts."""
    fields: tuple[FieldDef, ...] = Field(default=(), alias="field")
    tables: tuple[TableDef, ...] = Field(default=(), alias="table")
    sums: tuple[SumDef, ...] = Field(default=(), alias="sum")
    groups: tuple[GroupDef, ...] = Field(default=(), alias="group")
    class_field: Name | None = None
    """The choice field whose label says a document's class. Its choices are the classes."""
    _locale: Locale = PrivateAttr(default=UNKNOWN)

    @property
    def locale(self) -> Locale:
        """The locale of the one document that this copy of the schema reads. It is never stored."""
        # `self._locale` goes through pydantic's `__getattr__`, which took a twelfth of the rules' time.
        return cast("dict[str, Locale]", self.__pydantic_private__)["_locale"]

    def in_locale(self, locale: Locale) -> Self:
        """Returns a copy that reads one document. What its locale knows comes before the schema's own conventions."""
        copy = self.model_copy()
        copy._locale = locale
        return copy

    def in_locale_named(self, tag: str | None) -> Self:
        """Returns a copy in the locale with this tag, or the schema itself without one."""
        return self.in_locale(locale_named(tag)) if tag else self

    @property
    def classes(self) -> tuple[str, ...]:
        field = self.field(self.class_field) if self.class_field else None
        return field.choices if field else ()

    def class_named(self, written: str) -> str:
        """Returns the class that somebody means, whatever its letter case. Any other name is refused."""
        folded = written.strip().casefold()
        found = [name for name in self.classes if name == written] or [
            name for name in self.classes if name.casefold() == folded
        ]
        if not found:
            offered = f"The classes are: {', '.join(self.classes)}." if self.classes else "The schema has none."
            raise Refusal(f"There is no class named {written}. {offered}")
        return found[0]

    def of_class(self, name: str | None) -> Self:
        """Returns what applies to a document of this class. One without a class has only what all classes share."""
        if not self.class_field:
            return self
        if not hasattr(self, "results"):
            object.__setattr__(self, "results", {})
        known: dict[str | None, Self] = object.__getattribute__(self, "results")
        if name not in known:
            known[name] = self._narrowed(name)
        return known[name]

    def _narrowed(self, name: str | None) -> Self:
        own = self.but(
            fields=tuple(field.of_class(name) for field in self.fields if applies(field, name)),
            tables=tuple(table for table in self.tables if applies(table, name)),
            groups=tuple(group for group in self.groups if applies(group, name)),
        )
        return own.but(sums=tuple(rule for rule in self.sums if not own.sum_problem(rule)))

    def without_classes(self) -> Self:
        """Returns one class's schema as that of a project with no other."""
        return self.but(
            fields=tuple(field.but(classes=(), in_class={}) for field in self.fields if field.name != self.class_field),
            tables=tuple(table.but(classes=()) for table in self.tables),
            groups=tuple(group.but(classes=()) for group in self.groups),
            class_field=None,
        )

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        _refuse_twins(self.names)
        return self

    @model_validator(mode="after")
    def _classes_fit(self) -> Self:
        if self.class_field:
            field = self.field(self.class_field)
            if field is None or field.kind != "choice" or field.classes:
                raise ValueError(f"the class_field {self.class_field!r} must be a choice field that every class has")
        parts: list[FieldDef | TableDef | GroupDef] = [*self.fields, *self.tables, *self.groups]
        classes = set(self.classes)
        for part in parts:
            if unknown := [name for name in part.classes if name not in classes]:
                raise ValueError(f"{part.name!r} is in the class {unknown[0]!r}, which is no choice of the class_field")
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
            if term.field.kind not in ADDENDS:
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
        terms = self.all_terms
        for name, minus in readings:
            for term in terms:
                if term.title.casefold() == name.casefold():
                    return term._replace(minus=minus)
        return None

    @property
    def all_terms(self) -> list[Term]:
        """Every field, and then every column."""
        columns = [Term(column, table.name) for table in self.tables for column in table.columns]
        return [*map(Term, self.fields), *columns]

    def terms(self, written: Iterable[str]) -> list[Term]:
        return list(filter(None, map(self.term, written)))

    @property
    def names(self) -> list[str]:
        """The names of its fields and tables, which share one set."""
        return [field.name for field in self.fields] + [table.name for table in self.tables]

    @property
    def required_fields(self) -> tuple[FieldDef, ...]:
        """Those that a complete document has right. Where none but the class is marked, that is all of them."""
        if not any(field.required for field in self.fields if field.name != self.class_field):
            return self.fields
        return tuple(field for field in self.fields if field.required or field.name == self.class_field)

    def field(self, name: str) -> FieldDef | None:
        return next((field for field in self.fields if field.name == name), None)

    def table(self, name: str) -> TableDef | None:
        return next((table for table in self.tables if table.name == name), None)


def applies(part: FieldDef | TableDef | GroupDef, class_name: str | None) -> bool:
    """Returns whether a document of this class has the field, table or group."""
    return not part.classes or class_name in part.classes


def _refuse_twins(names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f"the name {name!r} is used twice")
        seen.add(name.casefold())
