"""Receipts on A4: a web order's confirmation, a printed email, and a supplier's statement that may run over."""

import textwrap
from functools import partial

from labeler.demo import phrases
from labeler.demo.phrases import DISCLAIMER, figure, with_symbol
from labeler.demo.sale import Sale
from labeler.demo.sheet import A4, DemoPaper, DemoValue

WHITE, PALE, LINE, GREY = (1, 1, 1), (0.95, 0.95, 0.94), (0.78, 0.78, 0.78), (0.36, 0.36, 0.36)
LEFT, RIGHT = 50, 545
ROWS_A_PAGE = 16


def web_order(sheet: DemoPaper, sale: Sale) -> None:
    shop, say, write = sale.shop, sale.say, sheet.write
    sheet.new_page(*A4)
    sheet.fill(0, 0, A4[0], 104, shop.colour)
    sheet.shape([(LEFT + x, 36 + y) for x, y in shop.logo], WHITE)
    write(106, 56, phrases.vendor(sale), font="hebo", size=22, colour=WHITE)
    write(106, 73, ", ".join(shop.address), size=9.5, colour=WHITE)
    write(LEFT, 152, say("Order confirmation"), font="hebo", size=18)
    write(LEFT, 171, say("Thank you. Your order is on its way."), size=11, colour=GREY)
    sheet.fill(LEFT, 192, RIGHT, 252, PALE)
    for x, caption, parts in (
        (64, "Order number", (phrases.order_number(sale),)),
        (215, "Order date", (phrases.date(sale),)),
        (385, "Payment method", (phrases.payment(sale), f" **** {sale.card}")),
    ):
        write(x, 215, say(caption), size=9.5, colour=GREY)
        write(x, 234, *parts, font="hebo", size=12)
    write(LEFT, 292, say("Description"), font="hebo")
    for x, caption in ((350, "Qty"), (450, "Unit price"), (RIGHT, "Amount")):
        write(x, 292, say(caption), font="hebo", align="right")
    sheet.rule(LEFT, RIGHT, 301, shop.colour)
    y, right = 322, partial(write, size=11, align="right")
    for row, item in enumerate(sale.items):
        write(LEFT, y, phrases.description(sale, row), size=11)
        right(350, y, phrases.quantity(sale, row))
        right(450, y, *with_symbol(sale, figure(sale, (row, "unit_price"), item.unit_price)))
        right(RIGHT, y, *with_symbol(sale, figure(sale, (row, "line_total"), item.line_total)))
        sheet.rule(LEFT, RIGHT, y + 11, LINE)
        y += 30
    y += 10
    for caption, amount in phrases.charges(sale):
        write(350, y, caption, size=11, colour=GREY)
        right(RIGHT, y, *with_symbol(sale, amount))
        y += 23
    sheet.rule(350, RIGHT, y - 9, shop.colour)
    code: list[str | DemoValue] = []
    if shop.prints_currency:
        code = [" (", phrases.currency(sale), ")"]
    elif shop.language == "fr":
        code = [" TTC"]
    write(350, y + 13, "Total", *code, font="hebo", size=14)
    right(RIGHT, y + 13, *with_symbol(sale, phrases.total(sale), shows_currency=True), font="hebo", size=14)
    write(LEFT, y + 62, say("Ship to"), font="hebo")
    write(LEFT, y + 78, say("Receiving desk"))
    write(LEFT, y + 93, say("58 Juniper Court"))
    sheet.rule(LEFT, RIGHT, 778, LINE)
    write(LEFT, 796, say("Returns are free within 30 days."), size=8.5, colour=GREY)
    write(RIGHT, 796, say(DISCLAIMER), size=8.5, colour=GREY, align="right")


def email(sheet: DemoPaper, sale: Sale) -> None:
    """Draws an email, whose values sit inside sentences and whose total is printed twice."""
    shop, write = sale.shop, partial(sheet.write, font="tiro", size=12)
    left, right, middle = 120, 475, A4[0] / 2
    sheet.new_page(*A4)
    write(middle, 92, phrases.vendor(sale), font="tibo", size=28, align="centre", colour=shop.colour)
    write(middle, 112, ", ".join(shop.address), font="tiit", size=11, align="centre", colour=GREY)
    sheet.rule(left, right, 130, shop.colour)
    write(left, 166, "Thanks for your order!", font="tibo", size=15)
    write(left, 190, "Order no. ", phrases.order_number(sale), " was placed on ", phrases.date(sale), ".")
    charged = with_symbol(sale, phrases.total(sale))
    write(left, 208, "We have charged ", *charged, " to your ", phrases.payment(sale), f" ending {sale.card}.")
    y = 258
    for row, item in enumerate(sale.items):
        sheet.fill(left, y - 14, left + 26, y + 20, LINE)
        write(left + 40, y, phrases.description(sale, row), font="tibo")
        each = with_symbol(sale, figure(sale, (row, "unit_price"), item.unit_price))
        write(left + 40, y + 17, phrases.quantity(sale, row), " × ", *each, size=11, colour=GREY)
        write(right, y, *with_symbol(sale, figure(sale, (row, "line_total"), item.line_total)), align="right")
        y += 50
    sheet.rule(left, right, y - 12, LINE)
    for caption, amount in phrases.charges(sale):
        y += 21
        write(left, y - 8, {"Shipping": "Delivery"}.get(caption, caption))
        write(right, y - 8, *with_symbol(sale, amount), align="right")
    write(left, y + 22, "Order total", font="tibo", size=14)
    total = with_symbol(sale, phrases.total(sale), shows_currency=True)
    write(right, y + 22, *total, font="tibo", size=14, align="right")
    sheet.rule(left, right, y + 42, shop.colour)
    write(middle, y + 70, "Spend £75.00 next time and delivery is on us.", font="tiit", size=11, align="centre")
    write(middle, 796, DISCLAIMER, size=9, align="centre", colour=GREY)


def statement(sheet: DemoPaper, sale: Sale) -> None:
    """Draws a statement, whose items run on to a second page that repeats the heading and has the totals."""
    write, right = sheet.write, partial(sheet.write, align="right")
    page_count = -(-len(sale.items) // ROWS_A_PAGE)
    y = 0
    for row, item in enumerate(sale.items):
        if row % ROWS_A_PAGE == 0:
            y = _statement_heading(sheet, sale, row // ROWS_A_PAGE + 1, page_count)
        right(78, y, phrases.quantity(sale, row))
        right(455, y, figure(sale, (row, "unit_price"), item.unit_price))
        right(RIGHT - 8, y, figure(sale, (row, "line_total"), item.line_total))
        for index, line in enumerate(textwrap.wrap(item.description, 50)):
            y += 14 * bool(index)
            write(100, y, phrases.description(sale, row)._replace(text=line, continues=index > 0))
        sheet.rule(LEFT, RIGHT, y + 10, LINE)
        y += 28
    write(LEFT, y + 12, "Paid by: ", phrases.payment(sale))
    write(LEFT, y + 32, "All amounts in ", phrases.currency(sale))
    for caption, amount in phrases.charges(sale):
        right(455, y + 12, f"{caption}:")
        right(RIGHT - 8, y + 12, amount)
        y += 20
    sheet.fill(345, y + 2, RIGHT, y + 28, PALE)
    right(455, y + 20, "Total paid:", font="hebo", size=12)
    right(RIGHT - 8, y + 20, *with_symbol(sale, phrases.total(sale)), font="hebo", size=12)
    right(455, y + 48, "Balance owing:")
    right(RIGHT - 8, y + 48, "0.00")


def _statement_heading(sheet: DemoPaper, sale: Sale, page: int, page_count: int) -> int:
    shop, write = sale.shop, sheet.write
    sheet.new_page(*A4)
    write(LEFT, 70, phrases.vendor(sale), font="tibo", size=20, colour=shop.colour)
    write(LEFT, 89, shop.address[0], size=9.5)
    write(LEFT, 103, shop.address[1], size=9.5)
    write(RIGHT, 70, "RECEIPT", font="hebo", size=16, align="right", colour=GREY)
    for y, caption, value in (
        (124, "Order #:", phrases.order_number(sale)),
        (141, "Date:", phrases.date(sale)),
        (158, "Account:", f"C-{sale.card[::-1]}"),
    ):
        write(410, y, caption, font="hebo")
        write(RIGHT, y, value, align="right")
    sheet.fill(LEFT, 182, RIGHT, 206, shop.colour)
    write(100, 198, "Item", font="hebo", colour=WHITE)
    for x, caption in ((78, "Qty"), (455, "Price"), (RIGHT - 8, "Amount")):
        write(x, 198, caption, font="hebo", colour=WHITE, align="right")
    write(LEFT, 796, DISCLAIMER, size=8.5, colour=GREY)
    write(RIGHT, 796, f"Page {page} of {page_count}", size=8.5, colour=GREY, align="right")
    return 226
