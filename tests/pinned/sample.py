"""Six receipts, their labels and two readers' answers. Every byte is written here, so no library can change one."""

import csv
import json
from decimal import Decimal
from pathlib import Path

from labeler import api

WIDTH, HEIGHT, SIZE = 400, 500, 10
COLUMNS = {"description": 30, "quantity": 190, "unit_price": 240, "line_total": 320}
RECEIPTS = {
    "r1": ("Corner Cafe", "A-1001", "2024-03-14", "Visa", [("Green tea", 2, "3.50"), ("Scone", 1, "2.80")]),
    "r2": ("Corner Cafe", None, "2024-03-21", "Cash", [("Espresso", 3, "2.10"), ("Bagel", 1, "4.40")]),
    "r3": ("Bolt Hardware", "B-77", "2024-04-19", "Debit", [("Hammer", 1, "18.00"), ("Wood glue", 2, "5.25")]),
    "r4": ("Bolt Hardware", "B-78", "2024-05-23", None, [("Ladder", 1, "120.00")]),
    "r5": ("Haus Berlin", None, "2024-06-17", "Cash", [("Brezel", 4, "1.20"), ("Saft", 2, "2.60")]),
    "r6": ("Paper Moon", "P-5", "2024-07-30", "Amex", [("Notebook", 2, "6.00"), ("Ink", 1, "9.90")]),
}
GERMAN = "r5"
AT = "2024-08-01T09:00:00Z"


def check(who="Ann", place=True):
    return {"by": who, "at": AT, "value": True, "place": place}


class Receipt:
    """What is printed on one page, and the labels that say so."""

    def __init__(self, name):
        self.name, self.printed, self.fields, self.rows = name, [], {}, []
        vendor, order, date, payment, items = RECEIPTS[name]
        self.fields["vendor"] = self._label(vendor, 30, 40)
        self._field("order_number", "Order no", order, 70)
        self._field("date", "Date", date, 90)
        self._field("currency", "Currency", "EUR", 110)
        for heading, left in zip(("Description", "Qty", "Price", "Amount"), COLUMNS.values(), strict=True):
            self._print(heading, left, 150)
        for number, (description, quantity, price) in enumerate(items):
            values = (description, str(quantity), price, str(quantity * Decimal(price)))
            cells = zip(COLUMNS.items(), values, strict=True)
            self.rows.append({column: self._label(value, left, 170 + 20 * number) for (column, left), value in cells})
        subtotal = sum(quantity * Decimal(price) for _, quantity, price in items)
        tax = round(subtotal / 10, 2)
        self._field("subtotal", "Subtotal", str(subtotal), 250)
        self._field("shipping", "Shipping", None, 270)
        self._field("tax", "Tax", str(tax), 290)
        self._field("total", "Total", str(subtotal + tax), 310)
        self._field("payment_method", "Paid by", payment, 340)

    def _print(self, text, left, baseline):
        right = left + 0.6 * SIZE * len(text)
        box = [left / WIDTH, (baseline - SIZE) / HEIGHT, right / WIDTH, (baseline + 3) / HEIGHT]
        self.printed.append((text, left, baseline, [round(edge, 4) for edge in box]))
        return self.printed[-1][-1]

    def _label(self, value, left, baseline):
        text = value.replace(".", ",") if self.name == GERMAN else value
        place = {"page": 1, "box": self._print(text, left, baseline)}
        return {"value": value, "printed": text, "places": [place], "checks": [check()]}

    def _field(self, name, caption, value, baseline):
        if value is None:
            self.fields[name] = {"state": "absent", "reason": "not_printed", "checks": [check(place=False)]}
        else:
            self._print(caption, 30, baseline)
            self.fields[name] = self._label(value, 140, baseline)

    def pdf(self):
        text = "\n".join(f"BT /F {SIZE} Tf {x} {HEIGHT - y} Td ({words}) Tj ET" for words, x, y, _ in self.printed)
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            "<</Type/Pages/Kids[3 0 R]/Count 1>>",
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {WIDTH} {HEIGHT}]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
            f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
            "<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
        ]
        body, index = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
        for number, content in enumerate(objects, 1):
            index += f"{len(body):010} 00000 n \n"
            body += f"{number} 0 obj\n{content}\nendobj\n"
        return f"{body}{index}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()

    def record(self):
        rows = [{"id": f"{self.name}-{number}", "cells": cells} for number, cells in enumerate(self.rows)]
        about = {"document": self.name, "file": f"documents/{self.name}.pdf", "type": "digital_pdf"}
        about["tags"] = ["food" if self.name in ("r1", "r2", "r5") else "supplies"]
        about["locale"] = "de-DE" if self.name == GERMAN else None
        return about | {"fields": self.fields, "tables": {"items": {"rows": rows, "checks": [check(place=False)]}}}

    def right_answers(self):
        boxes = [{"text": text, "box": box} for text, _, _, box in self.printed]
        return {
            "document": self.name,
            "fields": {name: _answer(label) for name, label in self.fields.items()},
            "tables": {"items": [{name: _answer(label) for name, label in row.items()} for row in self.rows]},
            "pages": [{"page": 1, "text": "\n".join(box["text"] for box in boxes), "boxes": boxes}],
            "usage": {"input_tokens": 1200, "output_tokens": 40},
        }


def _answer(label):
    return {"value": label["value"], **label["places"][0], "confidence": 0.9} if "value" in label else None


def _old_answers():
    """Has each of the five outcomes, several causes, faults in tables, boxes and text, and an error."""
    r1, r2, r3, r4, r5, _ = (Receipt(name).right_answers() for name in RECEIPTS)
    r1["fields"]["total"] = r1["fields"]["subtotal"] | {"confidence": 0.4}
    r1["fields"]["date"]["value"] = "14 March 2024"
    r1["tables"]["items"].pop()
    r2["fields"]["order_number"] = {"value": "Z-999", "confidence": 0.2}
    r2["fields"]["tax"] = None
    r2["tables"]["items"].append({"description": "Tip", "line_total": "1.00"})
    r3["fields"]["vendor"] |= {"value": "Bo1t Hardware", "confidence": 0.6}
    r3["fields"]["date"]["box"] = [0.7, 0.8, 0.9, 0.85]
    r3["pages"][0]["text"] = r3["pages"][0]["text"].replace("Bolt", "Bo1t").replace("Hammer\n", "")
    r3["tables"]["items"].reverse()
    r4["fields"]["total"]["value"] = 13200
    r4["fields"]["shipping"] = "0.00"
    r4["tables"]["items"][0]["quantity"]["value"] = "7"
    r5["fields"]["total"]["value"] = "11,00 €"
    return [r1, r2, r3, r4, r5, {"document": "r6", "error": "timeout"}]


def _new_answers():
    answers = [Receipt(name).right_answers() for name in RECEIPTS]
    answers[1]["fields"]["date"]["value"] = "2024-03-12"
    answers[2]["fields"]["vendor"]["value"] = "Bo1t Hardware"
    return answers


def write_lines(path, records):
    Path(path).write_bytes("".join(json.dumps(record) + "\n" for record in records).encode())


def write_set(folder, schema, records, files):
    """Writes a Truthdesk set. `files` has the bytes of each record's file."""
    (folder / "documents").mkdir(parents=True)
    (folder / "schema.toml").write_bytes(schema.encode())
    write_lines(folder / "truthdesk-set.json", [{"format": "truthdesk", "version": 1, "documents": len(records)}])
    write_lines(folder / "labels.jsonl", records)
    for record, content in zip(records, files, strict=True):
        (folder / record["file"]).write_bytes(content)


def write_inputs():
    """Writes the set, the answers and the other inputs into the current folder."""
    api.init("empty", "receipt")
    api.export_set("empty", "empty-set", "native")
    schema = Path("empty-set/schema.toml").read_text(encoding="utf-8")
    receipts = [Receipt(name) for name in RECEIPTS]
    receipts[0].fields["total"]["checks"].append(check("Ben"))
    receipts[3].fields["tax"]["value"] = "21.00"  # a slip, for the audit to find
    receipts[5].fields["payment_method"]["checks"] = []
    write_set(Path("set"), schema, [each.record() for each in receipts], [each.pdf() for each in receipts])
    write_lines("old.jsonl", _old_answers())
    write_lines("new.jsonl", _new_answers())
    _write_csv("fixes.csv", [("document", "tax", "total"), ("r4", "12.00", "132.00"), ("r9", "1.00", "2.00")])
    _write_csv("bens.csv", [("document", "vendor"), *((name, "Corner Cafe") for name in RECEIPTS)])


def _write_csv(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
