"""What one cell of a sheet says, and how a value is written so that a spreadsheet leaves it alone."""

import re
from collections.abc import Iterable
from contextlib import suppress

from projects.formats.printed import plain_text
from projects.formats.tabular.spreadsheets import (
    UNCHECKED,
    guarded,
    is_guarded,
    is_no_value,
    refuse_spreadsheet_damage,
    risk_in_truth,
    unguarded,
)
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label
from schema.locales import UNKNOWN, Locale, locale_named
from schema.normalise import own_rules, read
from schema.values.stored import value_of

TWO_WAYS = " (two ways)"
"""Follows a date or amount whose reading nobody has chosen, so that no column or setting settles it."""

_SAFE_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")
_AMOUNT = re.compile(r"-?(0|[1-9][0-9]*)([.,][0-9]+)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class CellNumber(str):
    """A workbook's number. Its point is a decimal mark whatever the schema says."""


class CellDate(str):
    """A workbook's date."""


class Uncalculated(str):
    """A formula that was saved without its result."""


def guarded_value(field: FieldDef, value: str) -> str:
    """Returns the value with an apostrophe before it, unless it comes through a spreadsheet as it is."""
    usual = {"money": _AMOUNT, "number": _AMOUNT, "date": _ISO_DATE}.get(field.base_kind, _SAFE_NUMBER)
    return value if usual.fullmatch(value) else guarded(value, risk_in_truth)


def is_guarded_value(cell: str) -> bool:
    return is_guarded(cell, risk_in_truth)


def unguarded_value(cell: str) -> str:
    return unguarded(cell, risk_in_truth)


def is_unlabelled(cell: str) -> bool:
    return cell.strip().lower() == UNCHECKED


def cell_text(field: FieldDef, label: Label) -> str:
    """Returns a label's value, written so that it is read back the same under any schema and locale."""
    return plain_text(field, label) + (TWO_WAYS if value_of(field, label).ambiguous else "")


def locale_in(cell: str, where: str) -> Locale:
    try:
        return locale_named(cell) if cell.strip() else UNKNOWN
    except Refusal as refusal:
        raise Refusal(f"{where}: {refusal}") from None


def holds_locales(cells: Iterable[str]) -> bool:
    """Whether any of the cells is a locale's tag, so that the column is not about something else."""
    for cell in set(cells):
        with suppress(Refusal):
            if locale_in(cell, "").tag:
                return True
    return False


def refuse_unclear_cell(field: FieldDef, cell: str, where: str) -> None:
    """Refuses a cell that a spreadsheet has damaged, or that may mean absent as well as unknown."""
    text = cell.strip()
    if not text or is_guarded_value(cell):
        return
    if isinstance(cell, Uncalculated):
        raise Refusal(f"{where}: the formula was saved without its result. Open it in a spreadsheet and save it.")
    if isinstance(cell, CellDate) and field.base_kind in ("code", "money", "number"):
        raise Refusal(f"{where}: the spreadsheet made a date of it ({cell}). Format it as text and type it again.")
    refuse_spreadsheet_damage(text, field.kind, where, UNCHECKED)
    looks_empty = is_no_value(text) or not text.strip("-")
    if looks_empty and not _is_an_option(field, text):
        raise Refusal(
            f"{where}: {text} may mean absent or unknown. Leave the cell empty if it is absent, "
            f"write {UNCHECKED} if it is unknown, or '{text} if that is what is printed."
        )


def _is_an_option(field: FieldDef, text: str) -> bool:
    has_options = bool(field.choices) or field.kind == "checkbox"
    return has_options and read(own_rules(field), text).fits
