"""How one document writes things, and the conventions that a language tag such as de-DE stands for."""

import re
import tomllib
from collections.abc import Container
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal

from schema.errors import Refusal
from schema.model import Model

DateOrder = Literal["DMY", "MDY", "YMD"]
DecimalMark = Literal[".", ","]


class Locale(Model):
    """Whatever is None is not known."""

    tag: str = ""
    """A language and perhaps a country, such as de-DE."""
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    currency: str | None = None
    """An ISO 4217 code."""
    decimals: int | None = None
    """How many decimals its amounts of money have: 0 for yen, 3 for dinars."""
    evidence: tuple[str, ...] = ()
    """What on the page shows all this, for a person to read."""

    @property
    def country(self) -> str:
        last = self.tag.rpartition("-")[2]
        return last if last.isupper() else ""

    def completed_by(self, other: "Locale") -> "Locale":
        """Returns it with the other's date order and decimal mark, where it has none."""
        order, mark = self.date_order or other.date_order, self.decimal_mark or other.decimal_mark
        return self.but(date_order=order, decimal_mark=mark)


UNKNOWN = Locale()


@cache
def language_data(name: str) -> dict[str, Any]:
    """Returns the lists in `resources/locales/NAME.toml`."""
    return tomllib.loads(files("resources").joinpath("locales", f"{name}.toml").read_text(encoding="utf-8"))


def captions_meaning(name: str, languages: Container[str] | None = None) -> list[str]:
    """Returns the captions of an entry of `meanings.toml` in these languages, or in all, best first."""
    entry = language_data("meanings")["meaning"][name]
    lists = [each for language, each in entry.get("captions", {}).items() if not languages or language in languages]
    # Each caption stands as far down the whole list as it does in its own language's.
    placed = [((at + 0.5) / len(each), caption) for each in lists for at, caption in enumerate(each)]
    merged = [caption for _, caption in sorted(placed, key=lambda pair: pair[0])]
    return list(dict.fromkeys(merged + language_data("extras").get(entry.get("extra"), [])))


@lru_cache(maxsize=1024)
def locale_named(tag: str) -> Locale:
    """Returns the conventions of a tag, in any letter case and with `-` or `_`. An unknown one is refused."""
    import babel

    try:
        known = babel.Locale.parse(tag.strip().replace("-", "_"))
    except (ValueError, babel.UnknownLocaleError):
        raise Refusal(f"{tag!r} is not a locale. Give a language and a country, such as de-DE or en-US.") from None
    country = known.territory or ""
    unsettled = language_data("conventions")
    is_too_wide = not country and known.language in unsettled["languages_of_many_conventions"]
    has_order = not is_too_wide and country not in unsettled["countries_of_mixed_date_order"]
    currency = currency_of(country)
    mark: DecimalMark = "," if known.number_symbols["latn"]["decimal"] == "," else "."
    return Locale(
        tag=str(known).replace("_", "-"),
        date_order=_date_order(known.date_formats["short"].pattern) if has_order else None,
        decimal_mark=None if is_too_wide else mark,
        currency=currency,
        decimals=decimals_of(currency) if currency else None,
    )


def currency_of(country: str) -> str | None:
    from babel.numbers import get_territory_currencies

    return next(iter(get_territory_currencies(country)), None) if country else None


def decimals_of(currency: str) -> int:
    """Returns how many decimals a currency's amounts are printed with."""
    from babel.numbers import get_currency_precision

    if currency in language_data("conventions")["currencies_printed_whole"]:
        return 0
    return get_currency_precision(currency)


def _date_order(pattern: str) -> DateOrder:
    first = re.findall("[dMy]", re.sub("'.*?'", "", pattern))[0]
    orders: dict[str, DateOrder] = {"d": "DMY", "M": "MDY", "y": "YMD"}
    return orders[first]
