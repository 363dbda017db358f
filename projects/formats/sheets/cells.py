"""What one cell of a sheet says, and how a value is written so that a spreadsheet leaves it alone."""

import re
from collections.abc import Sequence

from projects.formats.csv_rows import FORMULA_ERRORS, UNCHECKED, guarded, refuse_spreadsheet_damage
from projects.formats.unclear import NOTHING, refuse_unclear_column
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.normalise import normalise

_NUMERIC = re.compile(r"[0-9][0-9.,/:-]*([eE][+-]?[0-9]+)?")
_SAFE_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")
_AMOUNT = re.compile(r"-?(0|[1-9][0-9]*)([.,][0-9]+)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Number(str):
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


def protected(field: FieldDef, value: str) -> str:
    """With an apostrophe before it, unless it comes through a spreadsheet as it is."""
    usual = {"money": _AMOUNT, "number": _AMOUNT, "date": _ISO_DATE}.get(field.kind, _SAFE_NUMBER)
    return f"'{value}" if is_fragile(value) and not usual.fullmatch(value) else value


def is_unlabelled(cell: str) -> bool:
    return cell.strip().lower() == UNCHECKED


def refuse_damaged_column(schema: Schema, field: FieldDef, cells: Sequence[tuple[int, str]], title: str) -> None:
    """`cells` are line numbers with what is written there."""
    cells = [(line, cell) for line, cell in cells if cell.strip() and not is_protected(cell)]
    for line, cell in cells:
        where = f"{title}, line {line}, {field.name}"
        if isinstance(cell, Uncalculated):
            raise Refusal(f"{where}: the formula was saved without its result. Open it in a spreadsheet and save it.")
        if isinstance(cell, Day) and field.kind in ("code", "money", "number"):
            raise Refusal(f"{where}: the spreadsheet made a date of it ({cell}). Format it as text and type it again.")
        refuse_spreadsheet_damage(cell.strip(), field.kind == "date", where, UNCHECKED)
    refuse_unclear_column(schema, field, cells, title)


def written(schema: Schema, field: FieldDef, cell: str) -> str:
    """The cell's value, to be read by the schema's conventions."""
    if isinstance(cell, Number) and field.kind in ("money", "number"):
        return normalise(schema, field, cell, number=True).text
    return cell[1:] if is_protected(cell) else str(cell)
