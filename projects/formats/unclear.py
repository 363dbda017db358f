"""Columns of typed values whose meaning can't be told, and would be scored as something that nobody meant."""

from collections.abc import Iterable, Sequence

import regex

from schema.answers import Reading
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.normalise import normalise

NOTHING = {"NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "None"}
_EXPONENT = regex.compile(r"-?\d(?:[.,]\d+)?[eE][+-]\d+")
_DAY_AND_MONTH = regex.compile(r"(\d\d?)[-/. ](\d\d?)[-/. ]\d{2,4}\b")


def refuse_unclear_column(schema: Schema, field: FieldDef, cells: Sequence[tuple[int, str]], title: str) -> None:
    """`cells` are line numbers with what is written there."""
    for line, cell in cells:
        where, text = f"{title}, line {line}, {field.name}", cell.strip()
        if text in NOTHING and not (field.choices and normalise(schema, field, text).fits):
            raise Refusal(f"{where}: {text} may mean absent or unknown. Leave the cell empty, or write (unchecked).")
        if field.kind != "text" and _EXPONENT.fullmatch(text):
            raise Refusal(f"{where}: {text} has an exponent and may have lost digits. Format the column as text.")
    if field.kind == "date":
        order = field.date_order or schema.date_order
        if telling := _against_order(order, cells):
            raise Refusal(
                f"{title}, line {telling[0]}, {field.name}: {telling[1]} is not in the schema's date order ({order}), "
                "so other dates here can be read in two ways. Write them as YYYY-MM-DD, or set date_order."
            )


def date_order_warnings(schema: Schema, readings: Iterable[Reading]) -> list[str]:
    """A reader's own answers are scored as they are, so dates the other way round are only pointed out."""
    warnings, readings = [], list(readings)
    for field in (each for each in schema.fields if each.kind == "date"):
        order = field.date_order or schema.date_order
        answers = (reading.fields.get(field.name) for reading in readings)
        if telling := _against_order(order, [(0, answer.value) for answer in answers if answer and answer.value]):
            warnings.append(
                f"{field.name}: the answer {telling[1]} is not in the schema's date order ({order}), so others may "
                "have had their day and month swapped. Have dates answered as YYYY-MM-DD."
            )
    return warnings


def _against_order(order: str | None, cells: Sequence[tuple[int, str]]) -> tuple[int, str] | None:
    """A cell which shows that the column is written the other way round, if that swaps days and months unseen."""
    if order not in ("DMY", "MDY"):
        return None
    matches = ((line, cell, _DAY_AND_MONTH.match(cell.strip())) for line, cell in cells)
    month_at, day_at = (2, 1) if order == "DMY" else (1, 2)
    dates = [(line, cell, int(parts[day_at]), int(parts[month_at])) for line, cell, parts in matches if parts]
    against = [(line, cell) for line, cell, day, month in dates if day <= 12 < month]
    agreeing = sum(month <= 12 < day for _, _, day, month in dates)
    if len(against) > agreeing and any(day != month and max(day, month) <= 12 for _, _, day, month in dates):
        return against[0]
    return None
