"""A field's kind, from the cells of its column."""

import re
from collections.abc import Sequence

from projects.formats.tabular.cells import TWO_WAYS, CellNumber, is_protected, is_unlabelled
from schema.fields import FieldDef, Kind, Schema
from schema.normalise import normalise

SAMPLE_CELLS = 500
SHARE_THAT_FITS = 0.9

_CODE_HEADING = re.compile(r"(?i)(?<![a-z])(id|no|nr|number|code|ref|reference|zip|phone|sku)(?![a-z])|#")
_MONEY_HEADING = re.compile(r"(?i)total|amount|price|tax|cost|fee|discount|shipping|paid|due")


def guess_field(name: str, cells: Sequence[str]) -> FieldDef:
    filled = [cell for cell in cells if cell.strip() and not is_unlabelled(cell)][:SAMPLE_CELLS]
    values = [cell.removesuffix(TWO_WAYS) if cell.endswith(TWO_WAYS) else cell for cell in filled]
    return FieldDef(name=name, kind=_kind(name, values) if values else "text")


def _kind(name: str, values: list[str]) -> Kind:
    schema = Schema()

    def fit(kind: Kind) -> bool:
        field = FieldDef(name=name, kind=kind)
        fitting = (normalise(schema, field, cell, number=isinstance(cell, CellNumber)).fits for cell in values)
        return sum(fitting) >= SHARE_THAT_FITS * len(values)

    has_digits = [any(map(str.isdecimal, cell)) for cell in values]
    if not any(has_digits):
        return "checkbox" if fit("checkbox") else "text"
    is_code = any(is_protected(cell) or re.match(r"0[0-9]+$|[0-9]{12}", cell) for cell in values)
    if not is_code and not all(cell.isdecimal() for cell in values) and fit("date"):
        return "date"
    if not is_code and not _CODE_HEADING.search(name) and fit("money"):
        has_cents = any(re.search(r"[.,][0-9]{2}\b|[^-0-9., ]", cell) for cell in values)
        return "money" if has_cents or _MONEY_HEADING.search(name) else "number"
    return "code" if all(has_digits) and not any(" " in cell.strip() for cell in values) else "text"
