"""The pieces of a sale as every layout prints them, each tied to its true value."""

from collections.abc import Iterator
from decimal import Decimal

from resources.demo.sale import Sale
from resources.demo.sheet import Key, Value

Parts = tuple[str | Value, ...]
DISCLAIMER = "A made-up receipt. Not valid for any purpose."


def vendor(sale: Sale, *, capitals: bool = False) -> Value:
    name = sale.shop.name
    return Value("vendor", name.upper() if capitals else name, name)


def order_number(sale: Sale) -> Value:
    return Value("order_number", sale.number, sale.number)


def date(sale: Sale) -> Value:
    return Value("date", sale.printed_date, sale.when.date().isoformat())


def payment(sale: Sale, *, capitals: bool = False) -> Value:
    return Value("payment_method", sale.payment.upper() if capitals else sale.payment, sale.payment)


def currency(sale: Sale) -> Value:
    return Value("currency", sale.shop.currency, sale.shop.currency)


def description(sale: Sale, row: int) -> Value:
    text = sale.items[row].description
    return Value((row, "description"), text, text)


def quantity(sale: Sale, row: int) -> Value:
    text = str(sale.items[row].quantity)
    return Value((row, "quantity"), text, text)


def figure(sale: Sale, key: Key, amount: Decimal) -> Value:
    return Value(key, sale.figure(amount), str(amount))


def with_symbol(sale: Sale, amount: Value, *, shows_currency: bool = False) -> Parts:
    """With `shows_currency`, this sign is what the currency is inferred from, unless the shop prints its code."""
    shop = sale.shop
    sign: str | Value = shop.symbol
    if shows_currency and not shop.prints_currency:
        sign = Value("currency", shop.symbol, shop.currency, inferred=True)
    return (amount, " ", sign) if shop.language == "fr" else (sign, amount)


def charges(sale: Sale) -> Iterator[tuple[str, Value]]:
    """The lines that add up to the total, with their captions."""
    yield sale.say("Subtotal"), figure(sale, "subtotal", sale.subtotal)
    if sale.shipping is not None:
        yield sale.say("Shipping"), figure(sale, "shipping", sale.shipping)
    lines = sale.tax_lines
    for index, (caption, amount) in enumerate(lines):
        yield caption, Value("tax", sale.figure(amount), str(sale.tax), inferred=len(lines) > 1, continues=index > 0)


def total(sale: Sale) -> Value:
    return figure(sale, "total", sale.total)
