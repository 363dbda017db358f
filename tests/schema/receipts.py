"""Receipts in a line or two, for tests of sums."""

from schema.geometry import Box
from schema.labels import Label, Row, TableLabel, Truth
from schema.words import PageWords, Word


def labelled(amounts, items=""):
    """The amounts are the subtotal, the tax and the total, with - for one that is not printed."""
    values = dict(zip(("subtotal", "tax", "total"), amounts.split(), strict=True), shipping="-")
    fields = {name: Label.absent() if value == "-" else Label(value=value) for name, value in values.items()}
    rows = tuple(Row(cells={"line_total": Label(value=value)}) for value in items.split())
    return Truth(fields=fields, tables={"items": TableLabel(rows=rows)} if rows else {})


def pages_of(text):
    """One page, with a line for each part between bars."""
    words = [
        Word(word, Box(0.1 * at, 0.04 * number, 0.1 * at + 0.09, 0.04 * number + 0.03), number)
        for number, line in enumerate(text.split("|"))
        for at, word in enumerate(line.split())
    ]
    return [PageWords(1, tuple(words))] if words else []
