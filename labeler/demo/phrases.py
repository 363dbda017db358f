"""The pieces of a sale as every layout prints them, each tied to its true value."""

from collections.abc import Iterator
from decimal import Decimal

from labeler.demo.sale import Sale
from labeler.demo.sheet import DemoValue, Key

Parts = tuple[str | DemoValue, ...]
DISCLAIMER = "A made-up receipt. Not valid for any purpose."


def vendor(sale: Sale, *, capitals: bool = False) -> DemoValue:
    name = sale.shop.name
    return DemoValue("vendor", name.upper() if capitals else name, name)


def order_number(sale: Sale) -> DemoValue:
    return DemoValue("order_number", sale.number, sale.number)


def date(sale: Sale) -> DemoValue:
    return DemoValue("date", sale.printed_date, sale.when.date().isoformat())


def payment(sale: Sale, *, capitals: bool = False) -> DemoValue:
    return DemoValue("payment_method", sale.payment.upper() if capitals else sale.payment, sale.payment)


def currency(sale: Sale) -> DemoValue:
    return DemoValue("currency", sale.shop.currency, sale.shop.currency)


def description(sale: Sale, row: int) -> DemoValue:
    text = sale.items[row].description
    return DemoValue((row, "description"), text, text)


def quantity(sale: Sale, row: int) -> DemoValue:
    text = str(sale.items[row].quantity)
    return DemoValue((row, "quantity"), text, text)


def figure(sale: Sale, key: Key, amount: Decimal) -> DemoValue:
    return DemoValue(key, sale.figure(amount), str(amount))


def with_symbol(sale: Sale, amount: DemoValue, *, shows_currency: bool = False) -> Parts:
    """Writes an amount with its currency's sign.

    With `shows_currency`, the currency is inferred from this sign, unless the shop prints its code.
    """
    shop = sale.shop
    sign: str | DemoValue = shop.symbol
    if shows_currency and not shop.prints_currency:
        sign = DemoValue("currency", shop.symbol, shop.currency, inferred=True)
    return (amount, " ", sign) if shop.language == "fr" else (sign, amount)


def charges(sale: Sale) -> Iterator[tuple[str, DemoValue]]:
    """Returns the lines that add up to the total, with their captions."""
    yield sale.say("Subtotal"), figure(sale, "subtotal", sale.subtotal)
    if sale.shipping is not None:
        yield sale.say("Shipping"), figure(sale, "shipping", sale.shipping)
    lines = sale.tax_lines
    for index, (caption, amount) in enumerate(lines):
        yield (
            caption,
            DemoValue("tax", sale.figure(amount), str(sale.tax), inferred=len(lines) > 1, continues=index > 0),
        )


def total(sale: Sale) -> DemoValue:
    return figure(sale, "total", sale.total)
