"""The labels that a sheet's cells stand for. Importing a sheet and scoring against one both read it here."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from projects.formats.tabular.cells import TWO_WAYS, CellNumber, Day, is_unlabelled, refuse_damaged_column, unprotected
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
        """`columns` has each field's index. `stated` is what a person says of how the whole sheet is written."""
        self._schema, self._title, self._columns, self._rows, self._stated = schema, title, columns, rows, stated
        self._weighed: dict[tuple[str, str], tuple[_Evidence, _Evidence]] = {}
        self._fields = [field for field in schema.fields if field.name in columns]
        for field in self._fields:
            refuse_damaged_column(field, [(row.line, row.cells[columns[field.name]]) for row in rows], title)

    def label(self, field: FieldDef, row: SheetRow, **members: Any) -> Label | None:
        """The cell's label: absent if it is empty, and None if it is marked as unlabelled."""
        cell = row.cells[self._columns[field.name]]
        if is_unlabelled(cell):
            return None
        if not (text := clean(unprotected(cell))):
            return Label.absent().but(**members)
        if field.kind not in BY_CONVENTION:
            value = stored_value(own_rules(field), text)
        elif isinstance(cell, CellNumber | Day):
            value = read(own_rules(field)._replace(mark="."), text, isinstance(cell, CellNumber))
            text = text if value.unit else value.text  # a workbook's own value is no spelling of it
        elif text.endswith(TWO_WAYS) and (value := read(own_rules(field), text.removesuffix(TWO_WAYS))).ambiguous:
            text = value.text
        else:
            value = self._settled(field, text, row)
        return label_of(value, printed=None if text == value.text else text, **members)

    def is_inferred(self, field: FieldDef, row: SheetRow) -> bool:
        """Whether the cell reads two ways, and it was not a person who said how the sheet is written."""
        cell = row.cells[self._columns[field.name]]
        if field.kind not in BY_CONVENTION or isinstance(cell, CellNumber | Day) or _convention(field, self._stated):
            return False
        return read(own_rules(field), unprotected(cell)).ambiguous

    def _settled(self, field: FieldDef, text: str, row: SheetRow) -> Value:
        plain = own_rules(field)._replace(buddhist=row.locale.country == "TH")
        if stated := _convention(field, self._stated):
            value = read(_by(plain, stated), text)
            if not value.ambiguous:
                return value
        plain = plain._replace(decimals=row.locale.decimals)
        alone = read(plain, text)
        if not alone.ambiguous and all(read(_by(plain, each), text) == alone for each in _rivals(field)):
            return alone
        conventions, is_by_other_cells, doubt = self._conventions(field, text, row)
        for convention in filter(None, conventions):
            value = read(_by(plain, convention), text)
            if is_by_other_cells and field.kind in AMOUNTS and not (alone.ambiguous or matches(alone, value)):
                doubt = "Its currency suggests one, and the other cells the other."
                raise self._refusal(field, text, row, (alone, value), doubt)
            if (
                is_by_other_cells
                and field.kind == "money"
                and alone.ambiguous
                and self._has_idle_zeros(field, text, value)
            ):
                doubt = "The other cells have no third decimal."
                raise self._refusal(field, text, row, alone.readings, doubt)
            if not value.ambiguous:
                return value
        if not alone.ambiguous:
            return alone
        # Numbers were always exported so, and no convention writes 05.12.2019 with the month first.
        is_usual = text == alone.readings[0].text if field.kind == "number" else is_dotted(text)
        if is_usual and not doubt and not self._evidence(field, text)[1].is_mixed:
            return alone.readings[0]
        raise self._refusal(field, text, row, alone.readings, doubt)

    def _has_idle_zeros(self, field: FieldDef, text: str, value: Value) -> bool:
        """Whether 60.000 would be 60.00, in a column that writes no other amount with three decimals."""
        if not (_IDLE_ZEROS.search(text) and value.number is not None and abs(value.number) < 1000):
            return False
        cells = (row.cells[self._columns[field.name]] for row in self._rows)
        return not any(_THIRD_DECIMAL.search(cell) for cell in cells)

    def _conventions(self, field: FieldDef, text: str, row: SheetRow) -> tuple[list[str | None], bool, str]:
        """Those to try in turn, whether the first is other cells', and why no later evidence is trusted."""
        column, sheet = self._evidence(field, text)
        own = _convention(field, row.locale)
        if own and column.convention not in (None, own) and own != "YMD":
            if column.defies_locales:
                return [column.convention], True, ""
            # The other cells may only be copied from documents of another locale.
            return [], False, f"The locale {row.locale.tag} says one, and {_shown(column)} the other."
        if own and sheet.convention and sheet.defies_locales:
            return [sheet.convention], True, ""
        if column.is_mixed:
            return [own], False, f"The column is written in both ways: {_shown(column)}."
        shown = column.convention or sheet.convention
        return [own, shown, _setting(self._schema, field)], bool(shown and not own), ""

    def _evidence(self, field: FieldDef, text: str) -> tuple[_Evidence, _Evidence]:
        """That of the cell's column, and of all the columns of its sort. 25.12.2019 says nothing of 05/12/2019."""
        separator = _separator(text) if field.kind == "date" else ""
        if (field.name, separator) not in self._weighed:
            kin = [each for each in self._fields if each.kind in (AMOUNTS if field.kind in AMOUNTS else ("date",))]
            alike = {
                each.name: [
                    one for one in self._all_witnesses[each.name] if not separator or _separator(one.text) == separator
                ]
                for each in kin
            }
            everywhere = [one for witnesses in alike.values() for one in witnesses]
            self._weighed[field.name, separator] = _Evidence(field, alike[field.name]), _Evidence(field, everywhere)
        return self._weighed[field.name, separator]

    @cached_property
    def _all_witnesses(self) -> dict[str, list[_Witness]]:
        return {field.name: self._witnesses(field) for field in self._fields if field.kind in BY_CONVENTION}

    def _witnesses(self, field: FieldDef) -> list[_Witness]:
        rules, setting, found = own_rules(field), _setting(self._schema, field), []
        for row in self._rows:
            cell = row.cells[self._columns[field.name]]
            if isinstance(cell, CellNumber | Day):
                continue
            text = unprotected(cell).strip()
            if field.kind in AMOUNTS:
                marks = marks_shown([text], money=field.kind == "money")
                # $1,459 shows only what is usual for its currency.
                if marks and matches(read(_by(rules, "."), text), read(_by(rules, ","), text)):
                    found += [_Witness(mark, text, row) for mark in marks]
            elif orders := orders_shown([text]):
                may_be_year_first = (row.locale.date_order or setting) == "YMD"
                if not may_be_year_first or matches(read(rules, text), read(_by(rules, "YMD"), text)):
                    found += [_Witness(order, text, row) for order in orders]
        return found

    def _refusal(self, field: FieldDef, text: str, row: SheetRow, readings: Sequence[Value], doubt: str) -> Refusal:
        setting, choices = ("date_order", "DMY or MDY") if field.kind == "date" else ("decimal_mark", '"." or ","')
        fixes = ["Write it as " + " or ".join(unmistakable(each.text) for each in readings)]
        if not _convention(field, row.locale):
            fixes.append("give its document's locale, such as de-DE, in a column headed locale")
        if not doubt:
            fixes.append(f"set the schema's {setting} ({choices})")
        return Refusal(
            f"{self._title}, line {row.line}, {field.name}: {text} can be read in two ways, as "
            f"{readings[0].text} or {readings[1].text}. {doubt or 'Nothing in the sheet tells which.'} "
            f"{', or '.join(fixes)}. An import can also be told for the whole sheet (--set {setting}=…)."
        )


def _convention(field: FieldDef, locale: Locale) -> str | None:
    return locale.date_order if field.kind == "date" else locale.decimal_mark


def _rivals(field: FieldDef) -> tuple[str, ...]:
    """The conventions that can change a value which has one reading without them, as with 19/12/05 or $1,459."""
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
