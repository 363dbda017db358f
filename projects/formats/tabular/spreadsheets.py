"""What spreadsheets and data frames do to a cell, and the apostrophe that keeps them from it."""

import re
from collections.abc import Callable

from schema.errors import Refusal
from schema.fields import Kind
from schema.locales import language_data

UNCHECKED = "(unchecked)"
"""The cell of a field that has no checked label. An empty cell would say that it is absent."""
FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")

_NO_VALUE = frozenset(language_data("sheets")["empty_cells"])
_NO_VALUE_LOWER = frozenset(word.lower() for word in _NO_VALUE)
_DATE_SERIAL = re.compile(r"[1-6][0-9]{4}([.,][0-9]+)?")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[eE][+-]\d+")
_NUMERIC = re.compile(r"[0-9][0-9.,/:-]*([eE][+-]?[0-9]+)?")

Risk = Callable[[str], bool]
"""Tells which texts need an apostrophe besides formulas, which always do."""


def is_no_value(text: str, *, any_case: bool = False) -> bool:
    """Whether it is what a database or a data frame writes for an empty cell."""
    return text.lower() in _NO_VALUE_LOWER if any_case else text in _NO_VALUE


def risk_in_truth(text: str) -> bool:
    """Whether a spreadsheet would convert the text, or reading it back would take it for no value."""
    return is_no_value(text) or text in FORMULA_ERRORS or bool(_NUMERIC.fullmatch(text))


def risk_in_answers(kind: Kind) -> Risk:
    """Returns the narrower risk for answers, which stay as given unless they look damaged or empty."""
    return lambda text: bool(_damage(text, kind)) or is_no_value(text, any_case=True)


def needs_apostrophe(text: str, risk: Risk | None = None) -> bool:
    """Whether a spreadsheet would run the text as a formula, it looks like `UNCHECKED`, or it runs the risk."""
    bare = text.lstrip("'").strip()
    if bare.startswith(("=", "+", "-", "@")) or bare.lower() == UNCHECKED:
        return True
    return risk is not None and risk(bare)


def guarded(text: str, risk: Risk | None = None) -> str:
    """Returns the text with an apostrophe before it, if it needs one."""
    return f"'{text}" if needs_apostrophe(text, risk) else text


def is_guarded(cell: str, risk: Risk | None = None) -> bool:
    """Whether the cell begins with an apostrophe that is no part of its text."""
    return cell.startswith("'") and needs_apostrophe(cell, risk)


def unguarded(cell: str, risk: Risk | None = None) -> str:
    """Returns the cell without the apostrophe that `guarded` gave it."""
    return cell[1:] if is_guarded(cell, risk) else str(cell)


def refuse_spreadsheet_damage(cell: str, kind: Kind, where: str, otherwise: str) -> None:
    """Refuses a cell that a spreadsheet has damaged, since a reader would be blamed for a right answer."""
    if damage := _damage(cell, kind):
        raise Refusal(f"{where}: {cell} {damage.format(otherwise=otherwise)}")


def _damage(cell: str, kind: Kind) -> str:
    """Returns what a spreadsheet has done to the cell and how to mend it, or nothing."""
    if cell in FORMULA_ERRORS:
        return "is a spreadsheet's error. Put the value there, or {otherwise}."
    if kind == "date" and _DATE_SERIAL.fullmatch(cell):
        return "is a spreadsheet's number for a date. Format the column as YYYY-MM-DD."
    if kind != "text" and _EXPONENT.fullmatch(cell):
        return "has an exponent and may have lost digits. Format the column as text."
    return ""
