"""Columns of typed values whose meaning can't be told, and would be scored as something that nobody meant."""

from collections.abc import Sequence

import regex

from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.normalise import normalise

_NOTHING = {"NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "None"}
_EXPONENT = regex.compile(r"-?\d(?:[.,]\d+)?[eE][+-]\d+")
_DAY_AND_MONTH = regex.compile(r"(\d\d?)[-/. ](\d\d?)[-/. ]\d{2,4}\b")


def refuse_unclear_column(schema: Schema, field: FieldDef, cells: Sequence[tuple[int, str]], title: str) -> None:
    """`cells` are line numbers with what is written there."""
    for line, cell in cells:
        where, text = f"{title}, line {line}, {field.name}", cell.strip()
        if text in _NOTHING and not (field.choices and normalise(schema, field, text).fits):
            raise Refusal(f"{where}: {text} may mean absent or unknown. Leave the cell empty, or write (unchecked).")
        if field.kind != "text" and _EXPONENT.fullmatch(text):
            raise Refusal(f"{where}: {text} has an exponent and may have lost digits. Format the column as text.")
    if field.kind == "date":
        _refuse_other_order(field.date_order or schema.date_order, field, cells, title)


def _refuse_other_order(order: str | None, field: FieldDef, cells: Sequence[tuple[int, str]], title: str) -> None:
    """A column written the other way round than the schema says would have its days and months swapped unseen."""
    if order not in ("DMY", "MDY"):
        return
    matches = ((line, cell, _DAY_AND_MONTH.match(cell.strip())) for line, cell in cells)
    month_at, day_at = (2, 1) if order == "DMY" else (1, 2)
    dates = [(line, cell, int(parts[day_at]), int(parts[month_at])) for line, cell, parts in matches if parts]
    against = [(line, cell) for line, cell, day, month in dates if day <= 12 < month]
    agreeing = sum(month <= 12 < day for _, _, day, month in dates)
    if len(against) > agreeing and any(day != month and max(day, month) <= 12 for _, _, day, month in dates):
        line, cell = against[0]
        raise Refusal(
            f"{title}, line {line}, {field.name}: {cell} is not in the schema's date order ({order}), so other dates "
            "here can be read in two ways. Write them as YYYY-MM-DD, or change date_order."
        )
