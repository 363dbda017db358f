"""A made-up form with labels, blanks, checkboxes and a table under two levels of headings."""

import pymupdf

from projects.pages.source import Source
from schema.documents import Page
from schema.geometry import Box
from schema.labels import Place

WIDTH, HEIGHT = 612, 792


def write_form(path, *, ruled=True, rotation=0):
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=WIDTH, height=HEIGHT)

        def text(x, y, words, size=10):
            page.insert_text((x, y), words, fontsize=size)

        text(50, 50, "ODD LOAN COSTS", 22)
        text(50, 90, "Borrower:")
        text(115, 90, "Ines Okafor")
        page.draw_line((105, 93), (260, 93))
        text(300, 90, "Co-borrower:")
        page.draw_line((365, 93), (520, 93))
        page.draw_rect((50, 110, 250, 142))
        text(54, 120, "Closing date", 7)
        text(54, 136, "14 April 2026")
        text(50, 175, "Escrow?")
        for x, label in ((110, "Yes"), (170, "No")):
            page.draw_rect((x, 166, x + 10, 176))
            text(x + 15, 175, label)
        page.draw_line((109, 165), (122, 178))
        page.draw_line((109, 177), (122, 164))
        for x, label in ((300, "Purchase"), (400, "Refinance")):
            page.draw_circle((x + 5, 171), 5)
            text(x + 15, 175, label)
        page.draw_circle((405, 171), 2.5, fill=(0, 0, 0))
        text(275, 262, "Borrower-Paid")
        text(450, 262, "Seller-Paid")
        for x, heading in zip((235, 315, 405, 485), ["At Closing", "Before Closing"] * 2, strict=True):
            text(x, 278, heading)
        rows = [("01 Application fee", {240: "$300.00"}), ("02 Credit report", {335: "$29.80", 500: "$12.00"})]
        for y, (name, cells) in zip((294, 310, 326), [*rows, ("03 Appraisal fee", {240: "$405.00"})], strict=True):
            text(54, y, name)
            for x, amount in cells.items():
                text(x, y, amount)
        if ruled:
            for y in range(250, 331, 16):
                page.draw_line((50, y), (560, y))
            for x, top in ((50, 250), (225, 250), (305, 266), (395, 250), (475, 266), (560, 250)):
                page.draw_line((x, top), (x, 330))
        page.set_rotation(rotation)
        pdf.save(path)
    return path


def source_of(path, cache):
    with pymupdf.open(path) as pdf:
        return Source(path, tuple(Page(width=page.rect.width, height=page.rect.height) for page in pdf), cache)


def at(left, top, right=None, bottom=None):
    """A box in points, or a click."""
    return Place(page=1, box=Box(left / WIDTH, top / HEIGHT, (right or left) / WIDTH, (bottom or top) / HEIGHT))
