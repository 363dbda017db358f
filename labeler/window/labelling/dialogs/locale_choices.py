"""The locales that a person can choose from, with their names and how each writes a date and an amount."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

import babel
from babel.core import get_global, parse_locale
from babel.dates import format_date
from babel.localedata import locale_identifiers
from babel.numbers import format_decimal

from schema.locales import locale_named
from schema.text import letters


class LocaleChoice(NamedTuple):
    tag: str | None
    name: str


FROM_THE_PAGE = LocaleChoice(None, "From the page")


def locale_title(tag: str) -> str:
    """Returns a name such as German (Germany)."""
    language, country, script, *_ = parse_locale(tag, sep="-")
    english = babel.Locale("en")
    details = [english.scripts.get(script, script), english.territories.get(country, country)]
    name = english.languages.get(language, language)
    detail = ", ".join(filter(None, details))
    return f"{name} ({detail})" if detail else name


@cache
def locale_example(tag: str) -> str:
    """Returns a date and an amount as the locale writes them, but for what it leaves to the page."""
    locale, known = locale_named(tag), babel.Locale.parse(tag, sep="-")
    pattern = re.sub("y+", "y", known.date_formats["short"].pattern)
    day = format_date(date(2026, 12, 31), pattern, known) if locale.date_order else "dates from the page"
    amount = format_decimal(1234.5, "#,##0.00", known) if locale.decimal_mark else "amounts from the page"
    return f"{day}  ·  {amount}".replace("\u200f", "")  # a right-to-left mark would shuffle the line


def locale_choices(search: str, first: Sequence[str]) -> list[LocaleChoice]:
    """Returns those with words that start as the search's do. An exact tag leads, then `first`, then the usual."""
    leading = [FROM_THE_PAGE, *(LocaleChoice(tag, locale_title(tag)) for tag in first)]
    wanted = _words(search)
    found = []
    for choice in dict.fromkeys([*leading, *_every_locale()]):
        words = _words(f"{choice.name} {choice.tag or ''}")
        if all(any(word.startswith(start) for word in words) for start in wanted):
            found.append(choice)
    return sorted(found, key=lambda choice: bool(wanted) and _words(choice.tag or "") != wanted)


@cache
def _words(text: str) -> list[str]:
    return [word for word in map(letters, re.split(r"[\W_]+", text)) if word]


@cache
def _every_locale() -> list[LocaleChoice]:
    """Returns all locales: a country's main language before its others, a language's own country before the rest."""
    ranked = []
    for identifier in locale_identifiers():
        language, country, script, variant, *_ = parse_locale(identifier)
        if not country or not country.isalpha() or variant:
            continue
        spoken = get_global("territory_languages").get(country, {})
        main = max(spoken, key=lambda each: spoken[each]["population_percent"], default="")
        is_at_home = get_global("likely_subtags").get(language, "").endswith(f"_{country}")
        tag = identifier.replace("_", "-")
        ranked.append((main.partition("_")[0] != language, not is_at_home, bool(script), locale_title(tag), tag))
    return [LocaleChoice(tag, name) for *_, name, tag in sorted(ranked)]
