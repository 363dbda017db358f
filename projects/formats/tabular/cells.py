"""What one cell of a sheet says, and how a value is written so that a spreadsheet leaves it alone."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from projects.formats.printed import plain_text
from projects.formats.tabular.csv_rows import FORMULA_ERRORS, NOTHING, UNCHECKED, guarded, refuse_spreadsheet_damage
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label
from schema.locales import UNKNOWN, Locale, locale_named
from schema.normalise import own_rules, read
from schema.values.stored import value_of

TWO_WAYS = " (two ways)"
"""Follows a date or amount whose reading nobody has chosen, so that no column or setting settles it."""

_NUMERIC = re.compile(r"[0-9][0-9.,/:-]*([eE][+-]?[0-9]+)?")
_SAFE_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")
_AMOUNT = re.compile(r"-?(0|[1-9][0-9]*)([.,][0-9]+)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class CellNumber(str):
    """A workbook's number. Its point is a decimal mark whatever the schema says."""


class Day(str):
    """A workbook's date."""


class Uncalculated(str):
    """A formula that was saved without its result."""


def is_fragile(text: str) -> bool:
    """Whether a spreadsheet would run or convert it, or we would take it for something other than a value."""
    bare = text.lstrip("'").strip()
    return guarded(text) != text or bare in NOTHING or bare in FORMULA_ERRORS or bool(_NUMERIC.fullmatch(bare))


def is_protected(cell: str) -> bool:
    return cell.startswith("'") and is_fragile(cell)


def unprotected(cell: str) -> str:
    return cell[1:] if is_protected(cell) else str(cell)


def protected(field: FieldDef, value: str) -> str:
    """With an apostrophe before it, unless it comes through a spreadsheet as it is."""
    usual = {"money": _AMOUNT, "number": _AMOUNT, "date": _ISO_DATE}.get(field.kind, _SAFE_NUMBER)
    return f"'{value}" if is_fragile(value) and not usual.fullmatch(value) else value


def is_unlabelled(cell: str) -> bool:
    return cell.strip().lower() == UNCHECKED


def cell_text(field: FieldDef, label: Label) -> str:
    """A label's value, written so that it is read back the same under any schema and locale."""
    return plain_text(field, label) + (TWO_WAYS if value_of(field, label).ambiguous else "")


def locale_in(cell: str, where: str) -> Locale:
    try:
        return locale_named(cell) if cell.strip() else UNKNOWN
    except Refusal as refusal:
        raise Refusal(f"{where}: {refusal}") from None


def holds_locales(cells: Iterable[str]) -> bool:
    """Whether any of them is one, and the column is not about something else."""
    for cell in set(cells):
        with suppress(Refusal):
            if locale_in(cell, "").tag:
                return True
    return False


def refuse_damaged_column(field: FieldDef, cells: Sequence[tuple[int, str]], title: str) -> None:
    """`cells` are line numbers with what is written there."""
    cells = [(line, cell) for line, cell in cells if cell.strip() and not is_protected(cell)]
    for line, cell in cells:
        where = f"{title}, line {line}, {field.name}"
        if isinstance(cell, Uncalculated):
            raise Refusal(f"{where}: the formula was saved without its result. Open it in a spreadsheet and save it.")
        if isinstance(cell, Day) and field.kind in ("code", "money", "number"):
            raise Refusal(f"{where}: the spreadsheet made a date of it ({cell}). Format it as text and type it again.")
        text = cell.strip()
        refuse_spreadsheet_damage(text, field.kind, where, UNCHECKED)
        is_blank = text in NOTHING or not text.strip("-")
        if is_blank and not ((field.choices or field.kind == "checkbox") and read(own_rules(field), text).fits):
            raise Refusal(
                f"{where}: {text} may mean absent or unknown. Leave the cell empty if it is absent, "
                f"write {UNCHECKED} if it is unknown, or '{text} if that is what is printed."
            )
