"""What a receipt says: a seeded purchase whose sums add up, and its wording."""

import datetime
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from random import Random
from typing import NamedTuple

from labeler.demo.catalogue import Shop

CENT = Decimal("0.01")
_MONTHS = {
    "en": "January February March April May June July August September October November December",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
}
_FRENCH = {
    "Order confirmation": "Confirmation de commande",
    "Thank you. Your order is on its way.": "Merci ! Votre commande est en route.",
    "Order number": "N° de commande",
    "Order date": "Date de commande",
    "Payment method": "Mode de paiement",
    "Ship to": "Adresse de livraison",
    "Description": "Désignation",
    "Qty": "Qté",
    "Unit price": "Prix unitaire",
    "Amount": "Montant",
    "Subtotal": "Sous-total",
    "Shipping": "Livraison",
    "Returns are free within 30 days.": "Retours gratuits sous 30 jours.",
    "A made-up receipt. Not valid for any purpose.": "Reçu fictif, sans aucune valeur.",
    "Receiving desk": "Service réception",
    "58 Juniper Court": "58, allée des Genévriers",
}


class SaleItem(NamedTuple):
    description: str
    quantity: int
    unit_price: Decimal

    @property
    def line_total(self) -> Decimal:
        return self.quantity * self.unit_price


@dataclass(frozen=True)
class Sale:
    shop: Shop
    number: str
    """The order's number, or the till's transaction number."""
    when: datetime.datetime
    items: tuple[SaleItem, ...]
    shipping: Decimal | None
    payment: str
    card: str

    @classmethod
    def invent(cls, shop: Shop, item_count: int, random: Random) -> "Sale":
        ships = shop.order_prefix is not None
        chosen = random.sample(sorted(shop.goods.items()), item_count)
        return cls(
            shop=shop,
            number=f"{shop.order_prefix or ''}{random.randrange(100_000, 1_000_000)}",
            when=datetime.datetime(2026, 1, 5, 8)
            + datetime.timedelta(days=random.randrange(270), minutes=random.randrange(660)),
            items=tuple(SaleItem(name, random.choice((1, 1, 1, 2, 2, 3)), cents * CENT) for name, cents in chosen),
            shipping=random.choice((495, 750, 1200)) * CENT if ships else None,
            payment=random.choice(("Visa", "Mastercard", "Amex") if ships else ("Visa", "Debit", "Cash")),
            card=str(random.randrange(1000, 10_000)),
        )

    @property
    def subtotal(self) -> Decimal:
        return sum((item.line_total for item in self.items), Decimal())

    @property
    def tax_lines(self) -> list[tuple[str, Decimal]]:
        return [
            (f"{caption} {self.figure(rate)}%", (self.subtotal * Decimal(rate) / 100).quantize(CENT, ROUND_HALF_UP))
            for caption, rate in self.shop.taxes
        ]

    @property
    def tax(self) -> Decimal:
        return sum((amount for _, amount in self.tax_lines), Decimal())

    @property
    def total(self) -> Decimal:
        return self.subtotal + (self.shipping or 0) + self.tax

    @property
    def printed_date(self) -> str:
        month = _MONTHS[self.shop.language].split()[self.when.month - 1]
        return self.shop.date_format.format(
            y=self.when.year, m=self.when.month, d=self.when.day, month=month, mon=month[:3]
        )

    def figure(self, number: Decimal | str) -> str:
        """Writes a number with the shop's thousands separator and decimal mark."""
        text = f"{Decimal(number):,}"
        return text.replace(",", " ").replace(".", ",") if self.shop.language == "fr" else text

    def say(self, english: str) -> str:
        return _FRENCH.get(english, english) if self.shop.language == "fr" else english
