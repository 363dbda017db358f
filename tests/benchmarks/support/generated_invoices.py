"""Made-up German and French invoices. Their truth is generated.

A layout is a typewritten page: each stretch of text is printed at its column, large after `^` and small after `~`.
`---` starts a page, and `...` skips to its foot. The rules were written against `studied.txt`. `unseen.txt` was written
before them and is for figures alone.
"""

import datetime
import random
import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import pymupdf
from babel.dates import format_date

from schema.geometry import Box
from schema.words import PageWords, Word

WIDTH, HEIGHT, MARGIN, COLUMN, LEADING, FOOT = 595, 842, 30, 5.2, 13, 57
SIZES = {"^": 14, "~": 6.5}
FIELDS = ("vendor", "invoice_number", "date", "due_date", "order_number", "customer", "subtotal", "tax", "total")
WORDS = {
    "de": {
        "firm": ["Nordlicht GmbH", "Kranich & Sohn KG", "Weber Bau GmbH & Co. KG", "Tafelwerk AG", "Atelier Funke"],
        "person": ["Jana Roth", "Timo Berger"],
        "street": ["Lindenstraße 12", "Am Markt 3a", "Gewerbering 108"],
        "town": ["89073 Ulm", "04109 Leipzig", "60311 Frankfurt am Main"],
        "item": ["Druckerpapier A4", "Wartung Heizung", "Kaffee 500 g", "Beratung"],
        "dates": ["dd.MM.yyyy", "dd.MM.yyyy", "d. MMMM yyyy", "dd.MM.yy"],
        "rates": ["19", "7"],
        "thousands": [".", ".", ""],
    },
    "fr": {
        "firm": ["Verdier SARL", "SAS Clair Matin", "Papeterie du Pont", "Roux et Fils SA", "Brûlerie Nomade"],
        "person": ["Luc Perrin", "Noé Garnier"],
        "street": ["12 rue des Lilas", "3 bis, avenue Foch", "108 chemin du Lac"],
        "town": ["69003 Lyon", "44000 NANTES", "75011 Paris Cedex 11"],
        "item": ["Ramette A4", "Entretien chaudière", "Café 500 g", "Conseil"],
        "dates": ["dd/MM/yyyy", "dd/MM/yyyy", "d MMMM yyyy", "dd/MM/yy"],
        "rates": ["20", "5.5"],
        "thousands": [" ", " ", ""],
    },
}


class Printed(NamedTuple):
    text: str
    left: float
    baseline: float
    size: float


class Invoice(NamedTuple):
    name: str
    sheets: list[list[Printed]]
    truth: dict[str, str | None]

    def pages(self):
        """Returns its words, about where the PDF has them."""
        return [
            PageWords(number, tuple(word for at, each in enumerate(sheet) for word in _words(each, at)), WIDTH / HEIGHT)
            for number, sheet in enumerate(self.sheets, 1)
        ]

    def write_pdf(self, path):
        with pymupdf.open() as pdf:
            for sheet in self.sheets:
                writer = pymupdf.TextWriter(pdf.new_page(width=WIDTH, height=HEIGHT).rect)
                for text, left, baseline, size in sheet:
                    writer.append((left, baseline), text, fontsize=size)
                writer.write_text(pdf[-1])
            pdf.save(path)


def invoices(half, seeds):
    """Yields an invoice for each layout of `studied` or `unseen`, and each seed."""
    text = (Path(__file__).parent / "invoice_layouts" / f"{half}.txt").read_text(encoding="utf-8")
    for layout in text.split("=== ")[1:]:
        title, _, body = layout.partition("\n")
        language, name, *options = title.split()
        for seed in seeds:
            shown, true = _values(random.Random(f"{title} {seed}"), language, "two-rates" in options)
            truth = {field: true[field] if "{" + field in body else None for field in FIELDS}
            if not truth["customer"]:
                truth["customer"] = shown["person"]
            sheets = [list(_printed(sheet, shown)) for sheet in body.split("---\n")]
            yield Invoice(f"{language}-{name}-{seed}", sheets, truth | {"currency": "EUR"})


def _values(draw, language, has_two_rates):
    """Returns what is printed for each name in a layout, and its true value."""
    words = WORDS[language]
    texts = {"person": draw.choice(words["person"]), "other": str(draw.randrange(10000, 99999))}
    pairs = {"firm": "vendor customer", "street": "v_street c_street", "town": "v_town c_town", "item": "item1 item2"}
    for kind, names in pairs.items():
        texts |= zip(names.split(), draw.sample(words[kind], 2), strict=True)
    serial = draw.randrange(100, 9999)
    texts["invoice_number"] = draw.choice([f"47{serial}", f"RE-2024-{serial}", f"F2024/{serial}", f"FA{serial:06}"])
    texts["order_number"] = draw.choice([f"PO{serial + 7}", f"4500{serial + 7}", f"B-{serial + 7}"])
    texts |= {"qty1": str(draw.randint(1, 12)), "qty2": str(draw.randint(1, 12))}
    issued = datetime.date(2024, 1, 1) + datetime.timedelta(draw.randrange(330))
    offsets = {"date": 0, "earlier": -6, "soon": 10, "due_date": 30}
    days = {name: issued + datetime.timedelta(offset) for name, offset in offsets.items()}
    amounts = _amounts(draw, texts, words["rates"] if has_two_rates else words["rates"][:1] * 2)
    pattern, marks = draw.choice(words["dates"]), {ord(","): draw.choice(words["thousands"]), ord("."): ","}
    shown = texts | {name: format_date(day, pattern, locale=language) for name, day in days.items()}
    shown |= {name: f"{amount:,.2f}".translate(marks) for name, amount in amounts.items()}
    return shown, texts | {name: str(value) for name, value in (days | amounts).items()}


def _amounts(draw, texts, rates):
    amounts = {}
    for row, rate in enumerate(rates, 1):
        price = Decimal(draw.randrange(200, 40000)).scaleb(-2)
        line = price * int(texts[f"qty{row}"])
        tax = round(line * Decimal(rate) / 100, 2)
        amounts |= {f"price{row}": price, f"line{row}": line, f"tax{row}": tax, f"gross{row}": line + tax}
    subtotal, tax = amounts["line1"] + amounts["line2"], amounts["tax1"] + amounts["tax2"]
    paid = round((subtotal + tax) * Decimal("0.3"), 2)
    amounts |= {"subtotal": subtotal, "tax": tax, "total": subtotal + tax}
    return amounts | {"paid": paid, "rest": subtotal + tax - paid}


def _printed(sheet, shown):
    row = 0
    for line in sheet.splitlines():
        row = FOOT if line == "..." else row + 1
        for stretch in re.finditer(r"\S+(?: \S+)*", line.removeprefix("...")):
            text = stretch[0].lstrip("^~").format(**shown)
            size = SIZES.get(stretch[0][0], 8.5)
            yield Printed(text, MARGIN + COLUMN * stretch.start(), MARGIN + LEADING * row, size)


def _words(printed, line):
    top = (printed.baseline - 0.75 * printed.size) / HEIGHT
    for word in re.finditer(r"\S+", printed.text):
        descent = 0.2 if re.search("[gjpqy,]", word[0]) else 0
        bottom = (printed.baseline + descent * printed.size) / HEIGHT
        left, right = ((printed.left + 0.48 * printed.size * at) / WIDTH for at in word.span())
        yield Word(word[0], Box(left, top, right, bottom), line)
