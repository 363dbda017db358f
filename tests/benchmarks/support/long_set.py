"""A generated bank statement of any length, with its terms after it, between two receipts in a project."""

import random
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from projects.adding import add_files
from projects.pages.words import page_words
from projects.project import Project
from schema.fields import FieldDef, Schema, SumDef, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel

TO_DO, ROWS_A_PAGE, WIDTH, HEIGHT = 20, 50, 600, 800
STATEMENT = 2
"""Its id."""
COLUMNS = {"day": "date", "payee": "text", "reference": "code", "amount": "money"}
FIELDS = {"holder": "text", "total": "money", "clause": "text", "fee": "money"}
LINES = TableDef(name="lines", columns=tuple(FieldDef(name=name, kind=kind) for name, kind in COLUMNS.items()))
SCHEMA = Schema(
    fields=tuple(FieldDef(name=name, kind=kind) for name, kind in FIELDS.items()),
    tables=(LINES,),
    sums=(SumDef(total="total", parts=("lines.amount",)),),
)
ON_LAST_PAGE = {"clause": "Winding up", "fee": "98765.43"}
"""Printed there alone, and not labelled."""
_WORDS = (
    "the of and to in any such shall bank account holder payment notice may under this agreement by or with "
    "interest charge period written days party terms which be not for balance statement service, law. due"
)


class Size(NamedTuple):
    rows: int
    pages: int = 0
    """Pages of dense text follow the rows, up to this many."""
    proposed: int = 0
    """The last rows, which are not labelled."""
    scanned: bool = False


def statement(folder, size):
    """Makes the project. The last labelled rows are not yet checked, and all but a scan's words are read."""
    folder.mkdir(parents=True)
    sizes = {"a": Size(TO_DO + 3), "b": size, "c": Size(TO_DO + 4)}
    labels = [_write_pdf(folder / f"{name}.pdf", each) for name, each in sizes.items()]
    with Project.create(folder / "project", SCHEMA) as project:
        add_files(project, sorted(folder.glob("*.pdf")))
        for document, own in zip(project.documents, labels, strict=True):
            project.labels.save(document.id, own, "Ada")
            source = project.source(document)
            for page in () if sizes[document.name].scanned else source.page_numbers:
                page_words(source, page)
    return folder / "project"


class _Printer:
    def __init__(self, pdf):
        import pymupdf

        self._pdf, self._font = pdf, pymupdf.Font("helv")
        self._writer = pymupdf.TextWriter((0, 0, WIDTH, HEIGHT))

    def put(self, x, y, text):
        """Prints the text, and returns its label."""
        _, end = self._writer.append((x, y), text, self._font, fontsize=9)
        box = Box(x / WIDTH, (y - 9) / HEIGHT, end.x / WIDTH, (y + 2) / HEIGHT)
        return Label(value=text, printed=text, places=(Place(page=len(self._pdf) + 1, box=box),), origin="picked")

    def end_page(self):
        self._writer.write_text(self._pdf.new_page(width=WIDTH, height=HEIGHT))
        self._writer = type(self._writer)(self._writer.rect)


def _write_pdf(path, size):
    """Returns the labels."""
    import pymupdf

    with pymupdf.open() as pdf:
        printer = _Printer(pdf)
        holder = printer.put(40, 24, "Ada Byron")
        printer.put(340, 24, "Larkfield Savings")
        rows = _print_rows(printer, size.rows)
        _print_terms(pdf, size.pages - 1)
        printer.put(400, 60, "Total")
        total = printer.put(480, 60, str(sum(Decimal(row.cells["amount"].value) for row in rows)))
        printer.put(40, 90, "{clause} costs {fee}".format(**ON_LAST_PAGE))
        printer.end_page()
        (_scanned(pdf) if size.scanned else pdf).save(path)
    rows = rows[: size.rows - size.proposed]
    rows[:-TO_DO] = [row.checked_by("Bo") for row in rows[:-TO_DO]]
    return {"holder": holder, "total": total, "lines": TableLabel(rows=rows)}


def _print_rows(printer, count):
    rows, lefts = [], (40, 140, 340, 480)
    for first in range(0, count, ROWS_A_PAGE):
        for name, x in zip(COLUMNS, lefts, strict=True):
            printer.put(x, 46, name.title())
        for number in range(first, min(first + ROWS_A_PAGE, count)):
            day, amount = date(2024, 1, 1) + timedelta(number // 6), (number * 7919 % 90_000 + 100) / 100
            texts = (day.isoformat(), f"Larkfield store {number % 97}", f"R{number:06}", f"{amount:.2f}")
            cells = [printer.put(x, 60 + (number - first) * 14, text) for x, text in zip(lefts, texts, strict=True)]
            rows.append(Row(cells=dict(zip(COLUMNS, cells, strict=True))))
        printer.end_page()
    return rows


def _print_terms(pdf, last_page):
    """Adds pages of 700 words, with an amount in every fifth line."""
    chance, words = random.Random(0), _WORDS.split()
    while len(pdf) < last_page:
        lines = [" ".join(chance.choices(words, k=14)) for _ in range(50)]
        lines[::5] = [f"{line} {chance.randrange(90_000) / 100:.2f}" for line in lines[::5]]
        pdf.new_page(width=WIDTH, height=HEIGHT).insert_text((40, 50), lines, fontsize=10)


def _scanned(pdf):
    """Returns pictures of the pages. To be quick, those between the second and the last repeat the second."""
    scan, repeated = type(pdf)(), 0
    for number, page in enumerate(pdf):
        sheet = scan.new_page(width=WIDTH, height=HEIGHT)
        if 1 < number < len(pdf) - 1:
            sheet.insert_image(sheet.rect, xref=repeated)
        else:
            repeated = sheet.insert_image(sheet.rect, stream=page.get_pixmap(dpi=150).tobytes("jpg"))
    return scan
