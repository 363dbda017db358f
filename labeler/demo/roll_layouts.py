"""Narrow receipts from a till's roll. They have a transaction number, but no order number and no shipping."""

from functools import partial
from random import Random

from labeler.demo import phrases
from labeler.demo.phrases import figure, with_symbol
from labeler.demo.sale import CENT, Sale
from labeler.demo.sheet import BLACK, DemoPaper

ROLL = (227, 800)
LEFT, MIDDLE, RIGHT = 14, 113.5, 213


def till(sheet: DemoPaper, sale: Sale) -> None:
    """Draws a till roll in fixed-width capitals. A single item has no quantity or unit price."""
    write = partial(sheet.write, font="cobo", size=10)
    centre, right = partial(write, MIDDLE, align="centre"), partial(write, RIGHT, align="right")
    sheet.new_page(*ROLL)
    centre(38, phrases.vendor(sale, capitals=True), size=15)
    centre(55, sale.shop.address[0].upper())
    centre(68, sale.shop.address[1].upper())
    write(LEFT, 94, phrases.date(sale))
    right(94, f"{sale.when:%H:%M}")
    write(LEFT, 108, f"TRANS# {sale.number}")
    right(108, "REG 02")
    sheet.rule(LEFT, RIGHT, 118, dashed=True)
    y = 135
    for row, item in enumerate(sale.items):
        write(LEFT, y, phrases.description(sale, row))
        right(y, figure(sale, (row, "line_total"), item.line_total))
        if item.quantity > 1:
            y += 14
            write(LEFT + 12, y, phrases.quantity(sale, row), " @ ", figure(sale, (row, "unit_price"), item.unit_price))
        y += 15
    sheet.rule(LEFT, RIGHT, y - 4, dashed=True)
    for caption, amount in phrases.charges(sale):
        y += 15
        write(LEFT, y, caption.upper())
        right(y, amount)
    write(LEFT, y + 22, "TOTAL", size=14)
    right(y + 22, *with_symbol(sale, phrases.total(sale), shows_currency=True), size=14)
    y += 44
    if sale.payment == "Cash":
        tendered = ((sale.total // 20 + 1) * 20).quantize(CENT)
        write(LEFT, y, phrases.payment(sale, capitals=True))
        right(y, sale.figure(tendered))
        write(LEFT, y + 15, "CHANGE")
        right(y + 15, sale.figure(tendered - sale.total))
    else:
        write(LEFT, y, phrases.payment(sale, capitals=True), f" ****{sale.card}")
        write(LEFT, y + 15, "APPROVED")
    centre(y + 40, f"TOTAL ITEMS {sum(item.quantity for item in sale.items)}")
    _bars(sheet, y + 52, Random(sale.number))
    centre(y + 96, "A MADE-UP RECEIPT", size=8)
    sheet.tear_off(y + 116)


def slip(sheet: DemoPaper, sale: Sale) -> None:
    """Draws a card terminal's slip: no unit prices, and the date at the foot."""
    write = partial(sheet.write, size=10.5)
    centre, right = partial(write, MIDDLE, align="centre"), partial(write, RIGHT, align="right")
    sheet.new_page(*ROLL)
    centre(44, phrases.vendor(sale), font="tibi", size=21)
    centre(62, ", ".join(sale.shop.address), size=9)
    write(LEFT, 92, f"Transaction {sale.number}")
    right(92, "Table 4")
    sheet.rule(LEFT, RIGHT, 102)
    y = 122
    for row, item in enumerate(sale.items):
        write(LEFT, y, phrases.quantity(sale, row))
        write(LEFT + 20, y, phrases.description(sale, row))
        right(y, *with_symbol(sale, figure(sale, (row, "line_total"), item.line_total)))
        y += 19
    sheet.rule(LEFT, RIGHT, y - 6)
    for caption, amount in phrases.charges(sale):
        write(LEFT, y + 14, caption)
        right(y + 14, *with_symbol(sale, amount, shows_currency=not sheet.has("currency")))
        y += 19
    write(LEFT, y + 18, "Total", font="hebo", size=14)
    right(y + 18, *with_symbol(sale, phrases.total(sale)), font="hebo", size=14)
    write(LEFT, y + 42, "Paid with ", phrases.payment(sale))
    centre(y + 74, phrases.date(sale), f"  {sale.when:%H:%M}")
    centre(y + 92, "A made-up receipt", font="heit", size=8.5)
    sheet.tear_off(y + 116)


def _bars(sheet: DemoPaper, top: float, random: Random) -> None:
    x = 44.0
    while x < 182:
        width = random.choice((0.8, 0.8, 1.6, 2.4))
        sheet.fill(x, top, x + width, top + 28, BLACK)
        x += width + random.choice((0.9, 1.7))
