"""The labels that a sheet's cells stand for. Importing a sheet and scoring against one both read it here."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from projects.formats.tabular.cells import (
    TWO_WAYS,
    CellDate,
    CellNumber,
    is_unlabelled,
    refuse_unclear_cell,
    unguarded_value,
)
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.locales import UNKNOWN, Locale
from schema.normalise import AMOUNTS, BY_CONVENTION, Rules, Value, own_rules, read, rules_of
from schema.text import clean, unmistakable
from schema.values.compare import matches
from schema.values.conventions import is_dotted, marks_shown, orders_shown
from schema.values.stored import label_of, stored_value

_IDLE_ZEROS = re.compile(r"[.,][0-9]00(?![0-9])")
_THIRD_DECIMAL = re.compile(r"[.,][0-9](?!00)[0-9]{2}(?![0-9.,])|\b0[.,][0-9]{3}")


class SheetRow(NamedTuple):
    line: int
    cells: list[str]
    locale: Locale = UNKNOWN
    """The one that a person set for its document."""


class _Witness(NamedTuple):
    """A cell that can be read in only one date order, or with only one decimal mark."""

    convention: str
    text: str
    row: SheetRow


class _Evidence:
    """What some cells show of how they are written."""

    def __init__(self, field: FieldDef, witnesses: list[_Witness]) -> None:
        self.firsts = {each.convention: each for each in reversed(witnesses)}
        self.convention = next(iter(self.firsts)) if len(self.firsts) == 1 else None
        self.is_mixed = len(self.firsts) > 1
        at_home = [(each.convention, _convention(field, each.row.locale)) for each in witnesses]
        self.defies_locales = any(own not in (None, shown) for shown, own in at_home)


class _Plan(NamedTuple):
    """How to settle one cell."""

    conventions: list[str | None]
    """Those to try, in turn."""
    is_by_other_cells: bool = False
    """Whether the first is the one that other cells show."""
    doubt: str = ""
    """Why no further evidence is trusted."""


class SheetValues:
    """Reads one table. A cell that reads two ways is settled by evidence, or refused with the cause."""

    def __init__(
        self,
        schema: Schema,
        title: str,
        columns: Mapping[str, int],
        rows: Sequence[SheetRow],
        stated: Locale = UNKNOWN,
    ) -> None:
        """Refuses unclear cells. `columns` has each field's index, and `stated` how a person says it is written."""
        self._schema = schema
        self._title = title
        self._columns = columns
        self._rows = rows
        self._stated = stated
        self._weighed: dict[tuple[str, str], tuple[_Evidence, _Evidence]] = {}
        self._fields = [field for field in schema.fields if field.name in columns]
        for field in self._fields:
            for row in rows:
                refuse_unclear_cell(field, self._cell(field, row), self._where(field, row))

    def labels(self, row: SheetRow, **members: Any) -> dict[str, Label]:
        """Returns the row's labels by field, in the schema's order, each with these members."""
        labels = {field.name: self.label(field, row, **members) for field in self._fields}
        return {name: label for name, label in labels.items() if label}

    def label(self, field: FieldDef, row: SheetRow, **members: Any) -> Label | None:
        """Returns the cell's label: absent if it is empty, and None if it is marked as unlabelled."""
        cell = self._cell(field, row)
        if is_unlabelled(cell):
            return None
        text = clean(unguarded_value(cell))
        if not text:
            return Label.absent().but(**members)
        if field.kind not in BY_CONVENTION:
            value = stored_value(own_rules(field)._replace(currency=row.locale.currency), text)
        elif isinstance(cell, CellNumber | CellDate):
            value = read(own_rules(field)._replace(mark="."), text, isinstance(cell, CellNumber))
            text = text if value.unit else value.text  # a workbook's own value is no spelling of it
        elif unsettled := _marked_two_ways(field, text):
            value, text = unsettled, unsettled.text
        else:
            value = self._settled(field, text, row)
        return label_of(value, printed=None if text == value.text else text, **members)

    def is_inferred(self, field: FieldDef, row: SheetRow) -> bool:
        """Whether the cell reads two ways, and it was not a person who said how the sheet is written."""
        cell = self._cell(field, row)
        if (
            field.kind not in BY_CONVENTION
            or isinstance(cell, CellNumber | CellDate)
            or _convention(field, self._stated)
        ):
            return False
        return read(own_rules(field), unguarded_value(cell)).ambiguous

    def _cell(self, field: FieldDef, row: SheetRow) -> str:
        return row.cells[self._columns[field.name]]

    def _where(self, field: FieldDef, row: SheetRow) -> str:
        return f"{self._title}, line {row.line}, {field.name}"

    def _settled(self, field: FieldDef, text: str, row: SheetRow) -> Value:
        """Reads a date or an amount by what a person stated, by itself, or else by the evidence."""
        rules = own_rules(field)._replace(buddhist=row.locale.country == "TH")
        if stated := _convention(field, self._stated):
            value = read(_by(rules, stated), text)
            if not value.ambiguous:
                return value
        rules = rules._replace(decimals=row.locale.decimals)
        alone = read(rules, text)
        if not alone.ambiguous and all(read(_by(rules, each), text) == alone for each in _rivals(field)):
            return alone
        plan = self._plan(field, text, row)
        for convention in filter(None, plan.conventions):
            value = read(_by(rules, convention), text)
            if plan.is_by_other_cells:
                self._refuse_doubtful_amount(field, text, row, alone, value)
            if not value.ambiguous:
                return value
        return self._without_evidence(field, text, row, alone, plan.doubt)

    def _refuse_doubtful_amount(self, field: FieldDef, text: str, row: SheetRow, alone: Value, value: Value) -> None:
        """Refuses the `value` that other cells give an amount, if the cell `alone` or its column speaks against it."""
        if field.kind in AMOUNTS and not alone.ambiguous and not matches(alone, value):
            doubt = "Its currency suggests one, and the other cells the other."
            raise self._refusal(field, text, row, (alone, value), doubt)
        if field.kind == "money" and alone.ambiguous and self._has_idle_zeros(field, text, value):
            raise self._refusal(field, text, row, alone.readings, "The other cells have no third decimal.")

    def _without_evidence(self, field: FieldDef, text: str, row: SheetRow, alone: Value, doubt: str) -> Value:
        """Returns the only or the usual reading of a cell that nothing has settled, or refuses."""
        if not alone.ambiguous:
            return alone
        # Numbers were always exported so, and no convention writes 05.12.2019 with the month first.
        is_usual = text == alone.readings[0].text if field.base_kind == "number" else is_dotted(text)
        _, in_sheet = self._evidence(field, text)
        if is_usual and not doubt and not in_sheet.is_mixed:
            return alone.readings[0]
        raise self._refusal(field, text, row, alone.readings, doubt)

    def _has_idle_zeros(self, field: FieldDef, text: str, value: Value) -> bool:
        """Whether 60.000 would be 60.00, in a column that writes no other amount with three decimals."""
        if not (_IDLE_ZEROS.search(text) and value.number is not None and abs(value.number) < 1000):
            return False
        cells = (self._cell(field, row) for row in self._rows)
        return not any(_THIRD_DECIMAL.search(cell) for cell in cells)

    def _plan(self, field: FieldDef, text: str, row: SheetRow) -> _Plan:
        column, sheet = self._evidence(field, text)
        own = _convention(field, row.locale)
        if own not in (None, "YMD") and column.convention not in (None, own):
            if column.defies_locales:
                return _Plan([column.convention], is_by_other_cells=True)
            # The other cells may only be copied from documents of another locale.
            return _Plan([], doubt=f"The locale {row.locale.tag} says one, and {_shown(column)} the other.")
        if own and sheet.convention and sheet.defies_locales:
            return _Plan([sheet.convention], is_by_other_cells=True)
        if column.is_mixed:
            return _Plan([own], doubt=f"The column is written in both ways: {_shown(column)}.")
        shown = column.convention or sheet.convention
        return _Plan([own, shown, _setting(self._schema, field)], is_by_other_cells=bool(shown and not own))

    def _evidence(self, field: FieldDef, text: str) -> tuple[_Evidence, _Evidence]:
        """Returns the evidence of the cell's column, and that of all the columns of dates, or of amounts."""
        separator = _separator(text) if field.kind == "date" else ""
        if (field.name, separator) not in self._weighed:
            kinds = AMOUNTS if field.kind in AMOUNTS else ("date",)
            in_sheet = []
            for other in self._fields:
                if other.kind in kinds:
                    in_sheet += self._witnesses_with(other, separator)
            in_column = self._witnesses_with(field, separator)
            self._weighed[field.name, separator] = _Evidence(field, in_column), _Evidence(field, in_sheet)
        return self._weighed[field.name, separator]

    def _witnesses_with(self, field: FieldDef, separator: str) -> list[_Witness]:
        """Returns a column's witnesses with this separator, if one is given: 25.12.2019 says nothing of 05/12/2019."""
        return [each for each in self._all_witnesses[field.name] if not separator or _separator(each.text) == separator]

    @cached_property
    def _all_witnesses(self) -> dict[str, list[_Witness]]:
        return {field.name: self._witnesses(field) for field in self._fields if field.kind in BY_CONVENTION}

    def _witnesses(self, field: FieldDef) -> list[_Witness]:
        rules = own_rules(field)
        setting = _setting(self._schema, field)
        found = []
        for row in self._rows:
            cell = self._cell(field, row)
            if isinstance(cell, CellNumber | CellDate):
                continue
            text = unguarded_value(cell).strip()
            if field.kind in AMOUNTS:
                shown = _certain_marks(rules, text)
            else:
                shown = _certain_orders(rules, text, may_be_year_first=(row.locale.date_order or setting) == "YMD")
            found += [_Witness(convention, text, row) for convention in shown]
        return found

    def _refusal(self, field: FieldDef, text: str, row: SheetRow, readings: Sequence[Value], doubt: str) -> Refusal:
        setting, choices = ("date_order", "DMY or MDY") if field.kind == "date" else ("decimal_mark", '"." or ","')
        fixes = ["Write it as " + " or ".join(unmistakable(each.text) for each in readings)]
        if not _convention(field, row.locale):
            fixes.append("give its document's locale, such as de-DE, in a column headed locale")
        if not doubt:
            fixes.append(f"set the schema's {setting} ({choices})")
        return Refusal(
            f"{self._where(field, row)}: {text} can be read in two ways, as "
            f"{readings[0].text} or {readings[1].text}. {doubt or 'Nothing in the sheet tells which.'} "
            f"{', or '.join(fixes)}. An import can also be told for the whole sheet (--set {setting}=…)."
        )


def _marked_two_ways(field: FieldDef, text: str) -> Value | None:
    """Returns the value of a cell that says that it reads two ways, if it does."""
    if not text.endswith(TWO_WAYS):
        return None
    value = read(own_rules(field), text.removesuffix(TWO_WAYS))
    return value if value.ambiguous else None


def _certain_marks(rules: Rules, text: str) -> list[str]:
    """Returns the decimal marks that an amount shows. $1,459 shows only what is usual for its currency."""
    marks = marks_shown([text], money=rules.kind == "money")
    if marks and matches(read(_by(rules, "."), text), read(_by(rules, ","), text)):
        return list(marks)
    return []


def _certain_orders(rules: Rules, text: str, *, may_be_year_first: bool) -> list[str]:
    """Returns the orders that a date shows, unless it may be another day with its year first."""
    orders = orders_shown([text])
    if orders and may_be_year_first and not matches(read(rules, text), read(_by(rules, "YMD"), text)):
        return []
    return list(orders)


def _convention(field: FieldDef, locale: Locale) -> str | None:
    return locale.date_order if field.kind == "date" else locale.decimal_mark


def _rivals(field: FieldDef) -> tuple[str, ...]:
    """Returns the conventions that can change a value that has one reading without them, such as 19/12/05."""
    return ("YMD",) if field.kind == "date" else (".", ",")


def _setting(schema: Schema, field: FieldDef) -> str | None:
    rules = rules_of(schema, field)
    return rules.order or rules.mark


def _by(rules: Rules, convention: Any) -> Rules:
    return rules._replace(order=convention) if rules.kind == "date" else rules._replace(mark=convention)


def _separator(text: str) -> str:
    found = re.search(r"(?<=\d)\D", text)
    return found[0] if found else ""


def _shown(evidence: _Evidence) -> str:
    witnesses = sorted(evidence.firsts.values(), key=lambda each: each.row.line)
    return " and ".join(f"{each.text} on line {each.row.line}" for each in witnesses)
