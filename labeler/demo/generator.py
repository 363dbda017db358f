"""Makes one of the demo's receipts, with its truth under the built-in `receipt` schema."""

from io import BytesIO
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from labeler.demo import page_layouts, roll_layouts
from labeler.demo.catalogue import PLANS, DemoDocument, DocumentType, tags_of
from labeler.demo.sale import Sale
from labeler.demo.sheet import A4, DemoPaper, DrawnValue, Key

FIELDS = ("vendor", "order_number", "date", "currency", "subtotal", "shipping", "tax", "total", "payment_method")
COLUMNS = ("description", "quantity", "unit_price", "line_total")
_LAYOUTS = {
    "web_order": page_layouts.web_order,
    "email": page_layouts.email,
    "statement": page_layouts.statement,
    "till": roll_layouts.till,
    "slip": roll_layouts.slip,
}
_SUFFIXES = {"scan_image": ".png", "photo": ".jpg"}
_PIXELS_A_POINT = {"scan_pdf": 2, "mixed_pdf": 2, "scan_image": 3, "photo": 3}


class Receipt(NamedTuple):
    file: Path
    type: DocumentType
    tags: tuple[str, ...]
    truth: dict[str, Any]
    """Plain data in the shape of `schema.labels.Truth`, with no checks."""


def make_receipt(number: int, folder: str | Path) -> Receipt:
    """Writes receipt `number` (an index of `PLANS`) into the folder, the same every time. It loads PyMuPDF."""
    plan = PLANS[number]
    random = Random(plan.name)
    sale = Sale.invent(plan.shop, plan.items, random)
    sheet = DemoPaper()
    with sheet.pdf:
        _LAYOUTS[plan.shop.layout](sheet, sale)
        marks, lost = sheet.marks(), dict[Key, str]()
        if plan.type != "digital_pdf":
            picture, marks, lost = _capture_last_page(sheet, marks, plan, random)
        file = Path(folder) / (plan.name + _SUFFIXES.get(plan.type, ".pdf"))
        file.parent.mkdir(parents=True, exist_ok=True)
        if plan.type in _SUFFIXES:
            picture.save(file, quality=82, compress_level=3)
        else:
            if plan.type != "digital_pdf":
                _replace_last_page(sheet, picture)
            file.write_bytes(sheet.pdf.tobytes(garbage=3, deflate=True, no_new_id=True))
    return Receipt(file, plan.type, tags_of(plan), _truth(marks, lost, len(sale.items)))


def _capture_last_page(
    sheet: DemoPaper, marks: list[DrawnValue], plan: DemoDocument, random: Random
) -> tuple[Any, list[DrawnValue], dict[Key, str]]:
    """Returns the picture, the values as they now lie, and why each that can no longer be read is absent."""
    from labeler.demo import capture

    last = len(sheet.pdf)
    page = sheet.picture(last, _PIXELS_A_POINT[plan.type])
    lost: dict[Key, str] = {}
    shown = 1.0
    for mark in marks:
        if mark.value.key == plan.smudged:
            capture.smudge(page, mark.corners, random)
            lost[mark.value.key] = "unreadable"
        if mark.value.key == plan.cut_after:
            (_, top), _, (_, bottom), _ = mark.corners
            shown = round((bottom + (bottom - top) * 0.7) * page.height) / page.height
    lost |= {mark.value.key: "cut_off" for mark in marks if mark.corners[0][1] > shown}
    if plan.type == "photo":
        picture, move = capture.photo(page, plan.angle, random, shown)
    else:
        picture, move = capture.scan(page, plan.angle, random)
    moved = [mark._replace(corners=tuple(map(move, mark.corners))) if mark.page == last else mark for mark in marks]
    return picture, [mark for mark in moved if mark.value.key not in lost], lost


def _replace_last_page(sheet: DemoPaper, picture: Any) -> None:
    jpeg = BytesIO()
    picture.save(jpeg, "JPEG", quality=72)
    sheet.pdf.delete_page(len(sheet.pdf) - 1)
    page = sheet.pdf.new_page(width=A4[0], height=A4[0] * picture.height / picture.width)
    page.insert_image(page.rect, stream=jpeg.getvalue(), keep_proportion=False)


def _truth(marks: list[DrawnValue], lost: dict[Key, str], row_count: int) -> dict[str, Any]:
    by_key: dict[Key, list[DrawnValue]] = {}
    for mark in marks:
        by_key.setdefault(mark.value.key, []).append(mark)
    labels = {key: _label(pieces) for key, pieces in by_key.items()}
    fields = {
        name: labels.get(name) or {"state": "absent", "reason": lost.get(name, "not_printed"), "origin": "generated"}
        for name in FIELDS
    }
    rows = [
        {"id": f"row{row + 1}", "cells": {column: labels[row, column] for column in COLUMNS if (row, column) in labels}}
        for row in range(row_count)
    ]
    return {"fields": fields, "tables": {"items": {"rows": rows, "origin": "generated"}}}


def _label(marks: list[DrawnValue]) -> dict[str, Any]:
    places, first_printing, printing = [], [], -1
    for mark in marks:
        printing += not mark.value.continues
        xs, ys = zip(*mark.corners, strict=True)
        box = [round(edge, 5) for edge in (min(xs), min(ys), max(xs), max(ys))]
        places.append({"page": mark.page, "box": box, "printing": printing})
        if printing == 0:
            first_printing.append(mark.value.text)
    value = marks[0].value
    return {
        "state": "inferred" if value.inferred else "found",
        "value": value.value,
        "printed": " ".join(first_printing),
        "places": places,
        "origin": "generated",
    }
