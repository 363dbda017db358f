"""Guessing a new field's kind from its values.

The guesses differ in how far their texts can be trusted: one value on a page, all the values of another tool's field,
a printed column with totals and misread cells, and a sheet's column with its heading.
"""

import re
from collections.abc import Callable, Sequence

import regex

from schema.fields import FieldDef, Kind, Schema
from schema.locales import language_data
from schema.normalise import normalise
from schema.text import clean, has_digit, letters

MOST_PRINTED_CELLS = 0.7
"""The share of a printed column's cells that decides its kind; the rest may be totals or misread."""
MOST_SHEET_CELLS = 0.9

_TICK = regex.compile(r"[xX☐☑☒✓✔✗✘□■]|\[ ?[xX]? ?\]")
_FIGURE = regex.compile(r"[-−+(]?\s*\d+([.,' ]\d{3})*([.,]\d+)?\s*[%)]?")
_WITH_CURRENCY_CODE = regex.compile(r"[A-Z]{2,3} ?[\d.,]+[.,]\d\d|[\d.,]+ [A-Z]{3}")
_CURRENCY_OR_CENTS = regex.compile(r"\p{Sc}|\b\p{Lu}{3}\b|\d[.,]\d\d\)?$")

NumberTest = Callable[[str], bool]
"""Tells the texts that were stored as numbers, whose point is a decimal mark."""


def share_fitting(schema: Schema, field: FieldDef, texts: Sequence[str], is_number: NumberTest | None = None) -> float:
    """Returns the share of the texts that can be read as the field's values."""
    return _share(texts, lambda text: normalise(schema, field, text, number=bool(is_number and is_number(text))).fits)


def likely_kind(text: str) -> Kind:
    """Returns the kind that one printed value looks like."""
    text = clean(text)
    if _TICK.fullmatch(text):
        return "checkbox"
    if not has_digit(text):
        return "text"
    if kind := _evident_kind([text]):
        return kind
    if len(regex.findall(r"\p{L}+", text)) <= 2 and _fits("date", text):
        return "date"
    if kind := _amount_kind(text):
        return kind
    return "code" if " " not in text or not regex.search(r"\p{L}", text) else "text"


def common_kind(texts: Sequence[str]) -> Kind:
    """Returns a kind that every value has beyond doubt. Bare digits may be a code, so they don't make a number."""
    kinds = set(map(likely_kind, texts))
    if kinds in ({"date"}, {"percent"}, {"iban"}):
        return kinds.pop()
    if kinds - {"number"} == {"money"}:
        return "money"
    return "code" if kinds and kinds <= {"code", "number", "percent", "iban"} else "text"


def printed_column_kind(schema: Schema, cells: Sequence[str]) -> Kind:
    """Returns the kind of most cells in a column of a table on a page."""
    cells = list(filter(letters, cells))

    def most_fit(kind: Kind) -> bool:
        return share_fitting(schema, _of_kind(kind), cells) >= MOST_PRINTED_CELLS

    if most_fit("date"):
        return "date"
    if kind := _evident_kind(cells, MOST_PRINTED_CELLS):
        return kind
    if _share(cells, regex.compile(r"0\d+|\d{9,}").fullmatch) and all(map(str.isalnum, cells)):
        return "code"  # as a number it would lose its zeros
    if _share(cells, _CURRENCY_OR_CENTS.search) >= MOST_PRINTED_CELLS and most_fit("money"):
        return "money"
    if most_fit("number"):
        return "number"
    are_coded = _share(cells, regex.compile(r"\S*\d\S*").fullmatch) >= MOST_PRINTED_CELLS
    return "code" if are_coded and _share(cells, regex.compile(r"\p{L}").search) else "text"


def sheet_column_kind(heading: str, cells: Sequence[str], is_number: NumberTest, *, has_text_cells: bool) -> Kind:
    """Returns the kind of most cells in a sheet's column. `has_text_cells` says that some are marked as no numbers."""

    def most_fit(kind: Kind) -> bool:
        return share_fitting(Schema(), _of_kind(kind), cells, is_number) >= MOST_SHEET_CELLS

    if kind := _evident_kind(cells, MOST_SHEET_CELLS):
        return kind
    if not any(map(has_digit, cells)):
        return "checkbox" if most_fit("checkbox") else "text"
    if has_text_cells or any(map(re.compile(r"0[0-9]+$|[0-9]{12}").match, cells)):
        return _code_or_text(cells)
    if not all(map(str.isdecimal, cells)) and most_fit("date"):
        return "date"
    if not _is_code_heading(heading) and most_fit("money"):
        return _money_or_number(heading, cells)
    return _code_or_text(cells)


def _evident_kind(texts: Sequence[str], least_share: float = 1) -> Kind | None:
    """Returns a kind that the texts show by themselves: with a percent sign, or with check digits that hold."""
    if _share(texts, lambda text: "%" in text and _fits("percent", text)) >= least_share:
        return "percent"
    return "iban" if _share(texts, lambda text: _fits("iban", text)) >= least_share else None


def _amount_kind(text: str) -> Kind | None:
    is_figure = _FIGURE.fullmatch(regex.sub(r"\p{Sc}", "", text).strip())
    if is_figure and not regex.match(r"0\d|\d{9}", text):
        kind: Kind = "money" if regex.search(r"\p{Sc}|\d[.,]\d\d\)?$", text) else "number"
        if _fits(kind, text):
            return kind
    return "money" if _WITH_CURRENCY_CODE.fullmatch(text) and _fits("money", text) else None


def _is_code_heading(heading: str) -> bool:
    return bool(re.search(f"(?i)(?<![a-z])({_any_of('code_headings')})(?![a-z])|#", heading))


def _money_or_number(heading: str, cells: Sequence[str]) -> Kind:
    has_cents_or_currency = any(re.search(r"[.,][0-9]{2}\b|[^-0-9., ]", cell) for cell in cells)
    return "money" if has_cents_or_currency or re.search(f"(?i){_any_of('money_headings')}", heading) else "number"


def _code_or_text(cells: Sequence[str]) -> Kind:
    return "code" if all(has_digit(cell) and " " not in cell.strip() for cell in cells) else "text"


def _any_of(word_list: str) -> str:
    return "|".join(map(re.escape, language_data("sheets")[word_list]))


def _share(texts: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(text)) for text in texts) / len(texts) if texts else 0.0


def _fits(kind: Kind, text: str) -> bool:
    return normalise(Schema(), _of_kind(kind), text).fits


def _of_kind(kind: Kind) -> FieldDef:
    return FieldDef(name="value", kind=kind)
