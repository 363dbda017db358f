"""Writes a native set of generated digital invoices with 20 fields and 10 rows of 4 cells, and two readers' answers.

    python -m tests.benchmarks.support.big_set FOLDER --documents 10000

The set is of version 1, so that every release imports it. Names, codes and amounts seldom repeat, so a cache of values
gains no more than it would on real invoices.
"""

import argparse
import json
import random
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import pymupdf
import tomli_w

FIELDS = {
    "vendor": "text",
    "vendor_address": "text",
    "vendor_tax_id": "code",
    "customer": "text",
    "customer_address": "text",
    "contact": "text",
    "invoice_number": "code",
    "order_number": "code",
    "customer_number": "code",
    "date": "date",
    "due_date": "date",
    "delivery_date": "date",
    "payment_terms": "text",
    "payment_method": "text",
    "currency": "code",
    "subtotal": "money",
    "shipping": "money",
    "tax": "money",
    "total": "money",
    "amount_due": "money",
}
COLUMNS = {"description": "text", "quantity": "number", "unit_price": "money", "line_total": "money"}
SCHEMA = {
    "name": "invoices",
    "date_order": "DMY",
    "field": [{"name": name, "kind": kind, "required": name in ("vendor", "total")} for name, kind in FIELDS.items()],
    "table": [{"name": "items", "column": [{"name": name, "kind": kind} for name, kind in COLUMNS.items()]}],
    "sum": [
        {"total": "total", "parts": ["subtotal", "shipping", "tax"]},
        {"total": "subtotal", "parts": ["items.line_total"]},
    ],
}
READERS = {"good": 0.9, "poor": 0.8}
"""The share of values that each has right."""
ROWS, LAYOUTS = 10, 40
WIDTH, HEIGHT, SIZE, LEADING = 595, 842, 9, 16
_OPTIONAL = ("contact", "order_number", "delivery_date", "shipping")
_CHECKED = {"by": "generator", "at": "2026-01-01T00:00:00.000+00:00"}


class Value(NamedTuple):
    stored: str
    printed: str
    box: list[float] | None = None


class Invoice(NamedTuple):
    fields: dict[str, Value | None]
    rows: list[dict[str, Value]]
    texts: list[tuple[str, float, float]]
    """All that is printed, with its left edge and baseline in points."""


def invoices(count, seed=0):
    chance = random.Random(seed)
    for _ in range(count):
        rows = [_row(chance) for _ in range(ROWS)]
        yield _laid_out(_fields(chance, rows), rows, random.Random(chance.randrange(LAYOUTS)))


def _name(chance, words):
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
    return " ".join("".join(chance.choices(syllables, k=chance.randint(2, 4))).title() for _ in range(words))


def _money(cents):
    return Value(f"{cents / 100:.2f}", f"{cents / 100:,.2f}")


def _row(chance):
    description, quantity, price = (
        _name(chance, chance.randint(2, 4)),
        chance.randint(1, 12),
        chance.randint(50, 40_000),
    )
    cells = (
        Value(description, description),
        Value(f"{quantity}", f"{quantity}"),
        _money(price),
        _money(quantity * price),
    )
    return dict(zip(COLUMNS, cells, strict=True))


def _fields(chance, rows):
    absent = {name for name in _OPTIONAL if chance.random() < 0.3}
    texts = {
        "vendor": f"{_name(chance, 2)} {chance.choice(('Ltd', 'Trading', 'and Sons'))}",
        "vendor_address": f"{chance.randint(1, 200)} {_name(chance, 1)} Road, {_name(chance, 1)}",
        "vendor_tax_id": f"GB{chance.randrange(10**9):09}",
        "customer": _name(chance, 2),
        "customer_address": f"{chance.randint(1, 200)} {_name(chance, 1)} Lane, {_name(chance, 1)}",
        "contact": _name(chance, 2),
        "invoice_number": f"INV-{chance.randrange(10**7):07}",
        "order_number": f"PO-{chance.randrange(10**6):06}",
        "customer_number": f"C{chance.randrange(10**5):05}",
        "payment_terms": f"Net {chance.choice((7, 14, 30, 60))}",
        "payment_method": chance.choice(("Visa", "Bank transfer", "Direct debit")),
        "currency": chance.choice(("GBP", "EUR", "USD")),
    }
    issued = date(2020, 1, 1) + timedelta(chance.randrange(2000))
    days = {"date": issued, "due_date": issued + timedelta(30), "delivery_date": issued - timedelta(3)}
    subtotal = sum(round(float(row["line_total"].stored) * 100) for row in rows)
    shipping = 0 if "shipping" in absent else chance.randint(100, 2000)
    cents = {"subtotal": subtotal, "shipping": shipping, "tax": subtotal // 5}
    cents["total"] = cents["amount_due"] = sum(cents.values())
    values = {name: Value(text, text) for name, text in texts.items()}
    values |= {name: Value(day.isoformat(), f"{day:%d/%m/%Y}") for name, day in days.items()}
    values |= {name: _money(amount) for name, amount in cents.items()}
    return {name: None if name in absent else values[name] for name in FIELDS}


def _laid_out(fields, rows, layout):
    """Prints the fields beside their captions, in the layout's order, with the amounts below the table."""
    texts, placed, margin = [], dict.fromkeys(fields), layout.randint(30, 70)

    def put(value, left, line):
        baseline = 50 + line * LEADING
        texts.append((value.printed, left, baseline))
        right = left + pymupdf.get_text_length(value.printed, "helv", SIZE)
        edges = left / WIDTH, (baseline - SIZE) / HEIGHT, right / WIDTH, (baseline + 2) / HEIGHT
        return value._replace(box=[round(edge, 5) for edge in edges])

    def put_fields(names, left, first_line):
        for line, name in enumerate(filter(fields.get, names), first_line):
            put(Value("", name.replace("_", " ").capitalize() + ":"), left, line)
            placed[name] = put(fields[name], left + 100, line)

    amounts = [name for name, kind in FIELDS.items() if kind == "money"]
    put_fields(layout.sample([name for name in FIELDS if name not in amounts], len(FIELDS) - len(amounts)), margin, 0)
    lefts = dict(zip(COLUMNS, (margin, 320, 390, 470), strict=True))
    for name, left in lefts.items():
        put(Value("", name.replace("_", " ").capitalize()), left, 17)
    rows = [{name: put(cell, lefts[name], line) for name, cell in row.items()} for line, row in enumerate(rows, 18)]
    put_fields(amounts, 370, 19 + ROWS)
    return Invoice(placed, rows, texts)


def pdf(invoice):
    with pymupdf.open() as document:
        page = document.new_page(width=WIDTH, height=HEIGHT)
        page.insert_text((0, 0), " ", fontname="helv")  # gives the page its font and a stream
        lines = (f"BT /helv {SIZE} Tf {x} {HEIGHT - y} Td ({text}) Tj ET" for text, x, y in invoice.texts)
        document.update_stream(page.get_contents()[0], "\n".join(lines).encode())
        return document.tobytes(no_new_id=True)


def _label(value):
    checked = {"origin": "generated", "checks": [_CHECKED | {"place": bool(value)}]}
    if value is None:
        return {"state": "absent", "reason": "not_printed"} | checked
    return {"value": value.stored, "printed": value.printed, "places": [{"page": 1, "box": value.box}]} | checked


def labels(invoice):
    rows = [
        {"id": f"row{number}", "cells": {name: _label(cell) for name, cell in row.items()}}
        for number, row in enumerate(invoice.rows, 1)
    ]
    table = {"rows": rows, "origin": "generated", "checks": [_CHECKED]}
    return {"fields": {name: _label(value) for name, value in invoice.fields.items()}, "tables": {"items": table}}


def answers(invoice, right, chance):
    """Right answers are as printed or as stored. Rows are now and then dropped, doubled or out of order."""
    rows = [row for row in invoice.rows if chance.random() < 0.97]
    rows += [row for row in invoice.rows if chance.random() < 0.01]
    if chance.random() < 0.1:
        chance.shuffle(rows)
    return {
        "fields": {name: _answer(value, right, chance) for name, value in invoice.fields.items()},
        "tables": {"items": [{name: _answer(cell, right, chance) for name, cell in row.items()} for row in rows]},
    }


def _answer(value, right, chance):
    is_right = chance.random() < right
    if value is None:
        return None if is_right else {"value": "7.50"}
    if not is_right and chance.random() < 0.3:
        return None
    text = chance.choice((value.stored, value.printed))
    if not is_right:
        text = text[:-1] + ("2" if text[-1] == "1" else "1")
    return {"value": text, "page": 1, "box": value.box, "confidence": round(chance.uniform(0.5, 1), 2)}


def write_set(folder, count):
    """Writes `set/`, and a file of answers for each reader, such as `good.jsonl`."""
    (documents := folder / "set" / "documents").mkdir(parents=True)
    (folder / "set" / "schema.toml").write_text(tomli_w.dumps(SCHEMA), encoding="utf-8")
    chance = random.Random(1)
    for number, invoice in enumerate(invoices(count), 1):
        name = f"I{number:06}"
        (documents / f"{name}.pdf").write_bytes(pdf(invoice))
        about = {"document": name, "file": f"documents/{name}.pdf", "type": "digital_pdf"}
        _append(folder / "set" / "labels.jsonl", about | labels(invoice))
        for reader, right in READERS.items():
            _append(folder / f"{reader}.jsonl", {"document": name} | answers(invoice, right, chance))
    (folder / "set" / "history.jsonl").touch()
    _append(folder / "set" / "truthdesk-set.json", {"format": "truthdesk", "version": 1, "documents": count})


def _append(path, line):
    with path.open("a", encoding="utf-8") as file:
        print(json.dumps(line), file=file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--documents", type=int, default=10_000)
    arguments = parser.parse_args()
    write_set(arguments.folder, arguments.documents)
