"""Weighs the clues to a document's country, and keeps every country that they leave possible."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from schema.locale.clues import FAIR, STRONG, WEAK, CountryClue, countries, country_clues
from schema.locale.currencies import CurrencySign, currencies_in
from schema.locale.languages import Language
from schema.locales import DateOrder, DecimalMark, language_data

CLEAR_LEAD = 3
"""One side leads clearly with this many times the other's evidence."""

_LEAD_OVER_ADDRESS = 5
"""The party with fewer details on the page may still be the one that wrote it."""
_ELSEWHERE = ""


class CountryGuess(NamedTuple):
    """Where a document may be from."""

    countries: tuple[str, ...]
    """Likeliest first. An empty code stands for all the countries that aren't listed."""
    clues: tuple[CountryClue, ...] = ()
    """Those for the likeliest, strongest first."""

    def conventions(self, name: str) -> set[Any]:
        """Returns the countries' values of `order`, `mark` or `currency`, with None for any that has no single one."""
        return {countries().get(code, {}).get(name) for code in self.countries}

    def date_orders(self, year_may_be_first: bool, has_slashes: bool) -> set[DateOrder | None]:
        """Returns the orders in which the countries would write such dates, with None for any that is mixed."""
        conventions = language_data("conventions")
        orders: set[DateOrder | None] = set()
        for code in self.countries:
            is_either = code in conventions["countries_of_year_or_day_first"]
            if is_either and (has_slashes or not year_may_be_first):
                orders.add("DMY")
            if year_may_be_first or not is_either:
                orders.add(countries().get(code, {}).get("order"))
            if year_may_be_first and code in conventions["countries_that_may_put_year_first"]:
                orders.add("YMD")
        return orders

    def shared(self, name: str) -> Any:
        """Returns the convention that all the countries have, or None."""
        values = self.conventions(name)
        return values.pop() if len(values) == 1 else None

    @property
    def support(self) -> float:
        return _weight(self.clues)

    @property
    def why(self) -> str:
        return ", ".join(clue.phrase for clue in self.clues[:2])


def origin_of(
    text: str, language: Language | None, signs: Sequence[CurrencySign], mark: DecimalMark | None
) -> CountryGuess:
    """Returns the countries that no other clearly leads. `mark` is the one that the amounts show."""
    support = _by_country(_all_clues(text, language, signs, mark))
    ranked = sorted(support, key=lambda code: (-_weight(support[code].values()), _is_minor(code)))
    best = support[ranked[0]]
    if _weight(best.values()) < STRONG:
        hinted = [code for code in ranked if any(_is_hint(code, clue) for clue in support[code].values())]
        return CountryGuess((_ELSEWHERE, *hinted))
    rivals = [code for code in ranked[1:] if not _is_beaten(code, support[code], best)]
    return CountryGuess((ranked[0], *rivals), tuple(best.values()))


def _all_clues(
    text: str, language: Language | None, signs: Sequence[CurrencySign], mark: DecimalMark | None
) -> list[CountryClue]:
    clues = country_clues(text) + [_clue_of_sign(sign, signs[0]) for sign in signs]
    if language and language.countries:
        clues.append(CountryClue("language", language.code, language.countries, STRONG))
    if mark == ",":  # a point says nothing, since tills everywhere print it
        with_comma = frozenset(code for code, country in countries().items() if country.get("mark") != ".")
        clues.append(CountryClue("decimal mark", ",", with_comma, WEAK))
    return clues


def _by_country(clues: list[CountryClue]) -> dict[str, dict[str, CountryClue]]:
    """Returns each country's strongest clue of each group."""
    support: dict[str, dict[str, CountryClue]] = {code: {} for code in (_ELSEWHERE, *countries())}
    for clue in sorted(clues, key=lambda clue: (-clue.weight, len(clue.countries))):
        for code in clue.countries:
            support[code].setdefault(clue.group, clue)
    return support


def _weight(clues: Iterable[CountryClue]) -> float:
    return sum(clue.weight for clue in clues)


def _is_beaten(code: str, own: dict[str, CountryClue], best: dict[str, CountryClue]) -> bool:
    """Returns whether the best country clearly leads this one, by the clues that they don't share."""
    against = sum(clue.weight for clue in best.values() if code not in clue.countries)
    in_favour = sum(clue.weight for clue in own.values() if not _is_shared(clue, best))
    if not in_favour:
        return against >= FAIR or _is_minor(code)
    return against >= _lead_needed(code, own, best) * in_favour


def _lead_needed(code: str, own: dict[str, CountryClue], best: dict[str, CountryClue]) -> int:
    has_address = "address" in own and own["address"].weight >= FAIR and not _is_shared(own["address"], best)
    has_other_language = "language" in best and code not in best["language"].countries
    return _LEAD_OVER_ADDRESS if has_address and not has_other_language else CLEAR_LEAD


def _is_shared(clue: CountryClue, best: dict[str, CountryClue]) -> bool:
    return clue in best.values() or (clue.group in best and best[clue.group].countries <= clue.countries)


def _is_hint(code: str, clue: CountryClue) -> bool:
    return clue.weight >= FAIR and (len(clue.countries) == 1 or not _is_minor(code))


def _is_minor(code: str) -> bool:
    return bool(countries().get(code, {}).get("minor"))


def _clue_of_sign(sign: CurrencySign, commonest: CurrencySign) -> CountryClue:
    homes = frozenset(code for code in countries() if sign.currencies.intersection(currencies_in(code)))
    is_worldwide = not sign.currencies.isdisjoint(language_data("country_marks")["world_currencies"])
    weight = STRONG if sign.times > 1 else FAIR  # OCR makes up a sign now and then
    if is_worldwide:
        weight = WEAK if "USD" in sign.currencies else FAIR
    is_aside = sign.times < commonest.times and sign.currencies.isdisjoint(commonest.currencies)
    if sign.may_be_word or is_aside:
        weight = WEAK
    return CountryClue("currency", sign.printed, homes, weight)
