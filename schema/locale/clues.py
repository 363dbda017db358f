"""Finds what on a page points to a country: addresses, phone numbers, domains, tax numbers and names."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from schema.locale.languages import bare_words
from schema.locales import language_data

STRONG, FAIR, WEAK = 3, 2, 1
"""A strong clue settles a country alone, a fair one with any other, and a weak one only tips the scale."""

_WEIGHTS = {"address": STRONG, "street": FAIR, "phone": FAIR, "term": FAIR, "tax": WEAK}
_ZIP = re.compile(r"(?<=[A-Za-z.,])\s?(\d\d)\d{3}(?:-\d{4})?(?![\d/]|[.,-]\d)")
_TOWN_AND_STATE = re.compile(
    r"(?:^|, ?)((?:[A-Z][A-Za-z.]{1,15} ){0,2}[A-Z][A-Za-z]{2,15}), ?([A-Z]{2})$", re.MULTILINE
)
_PHONE_ABROAD = re.compile(r"(?<![\w+])\+ ?\(?([2-9]\d{0,2})\)?[\d ()./-]{7,16}")
_PHONE_AMERICAN = re.compile(
    r"(?<![\w+.-])(?:\+?1[ .-]?)?(?:\(?([2-9]\d\d)\) ?-?|([2-9]\d\d)[.-])[2-9]\d\d[ .-]\d{4}(?![\d-])"
)
_PHONE_PLUS_ONE = re.compile(r"\+1[ .-]?([2-9]\d\d)() ?[2-9]\d\d ?\d{4}(?!\d)")
_DOMAIN = re.compile(r"(?:www\.|@|https?://)(?:[a-z\d-]{1,63}\.){1,4}([a-z]{2})(?![\w-]|\.\w)", re.IGNORECASE)
_REGISTERED = re.compile(r"\b([A-Z]{2})[ -]?([A-Z]?[ -]?\d[\dA-Z .-]{6,42})")
_LINE_END = re.compile(
    r"(?:^|(, ?|\d{4} |\d{3} \d\d |\d\d-\d{3} |\d ?[A-Z]{2} | [-·|] ))([^\W\d_][^\d,\n]{1,28}?)[., ]*$", re.MULTILINE
)
_POSTCODE = re.compile(r"(?<![\d.,/-])\d{4,6}(?![\d./]|,\d)|\d ?\d?[A-Z]{2}\b|\d[A-Z]\d\b")


class CountryClue(NamedTuple):
    kind: str
    printed: str
    countries: frozenset[str]
    weight: float

    @property
    def is_printed(self) -> bool:
        """Whether `printed` stands on the page, rather than naming something of the whole document."""
        return self.kind not in ("language", "date order", "locale")

    @property
    def phrase(self) -> str:
        return f"{self.kind} “{self.printed}”"

    @property
    def group(self) -> str:
        """The group of which only the strongest clue counts, as two phone numbers say no more than one."""
        return self.printed if self.kind == "term" else self.kind


def countries() -> dict[str, dict[str, Any]]:
    """Returns what is known of each country, by its code."""
    known: dict[str, dict[str, Any]] = language_data("countries")["countries"]
    return known


def country_clues(text: str) -> list[CountryClue]:
    """Returns every clue in the text, whose lines end in line breaks."""
    finders = (
        _american_addresses,
        _american_towns,
        _shapes,
        _international_phones,
        _american_phones,
        _domains,
        _registered_numbers,
        _names,
        _terms,
    )
    return [clue for find in finders for clue in find(text)]


def _clue(kind: str, printed: str, codes: Iterable[str], weight: int) -> CountryClue:
    return CountryClue(kind, " ".join(printed.strip(" ,.").split()), frozenset(codes), weight)


def _american_addresses(text: str) -> Iterator[CountryClue]:
    marks = language_data("country_marks")
    for zip_code in _ZIP.finditer(text):
        before = text[max(0, zip_code.start() - 24) : zip_code.start()]
        state = _state_at_end().search(before)
        if state and zip_code[1] in _zip_starts().get(state[2].upper(), ()):
            may_be_word = state[2].upper() in marks["state_codes"]["words"] and "," not in state[1]
            yield _clue("address", f"{state[2]} {zip_code[0]}", ["US"], WEAK if may_be_word else STRONG)


def _american_towns(text: str) -> Iterator[CountryClue]:
    """Yields a clue for each town and state without a ZIP code, such as Las Vegas, NV."""
    marks = language_data("country_marks")
    codes = marks["state_codes"]
    for town in _TOWN_AND_STATE.finditer(text):
        state = town[2]
        known_in = _cities().get(" ".join(bare_words(town[1])))
        if state not in marks["states"]:
            continue
        if known_in:  # Toronto, CA is in Canada, but Dublin, CA is not in Ireland
            yield _clue("address", town[0], {"US", known_in}, STRONG if known_in == "US" else FAIR)
        else:
            is_doubtful = state in codes["words"] + codes["doubtful"] or town[1].isupper()
            yield _clue("address", town[0], ["US", *codes["also"].get(state, [])], FAIR if is_doubtful else STRONG)


@cache
def _zip_starts() -> dict[str, list[str]]:
    """Returns the digits with which ZIP codes start, by a state's code and by its name in capitals."""
    starts = {}
    for code, state in language_data("country_marks")["states"].items():
        starts[code] = starts[state.rstrip("0123456789 .").upper()] = re.findall(r"\d\d", state)
    return starts


@cache
def _state_at_end() -> re.Pattern[str]:
    return re.compile(rf"[a-z](\.?,\s?|\.?\s)({'|'.join(map(re.escape, _zip_starts()))})[.,]?$", re.IGNORECASE)


def _shapes(text: str) -> Iterator[CountryClue]:
    for shape in language_data("country_marks")["shapes"]:
        if found := re.search(shape["pattern"], text, re.MULTILINE):
            yield _clue(shape["kind"], found[0], shape["countries"], _WEIGHTS[shape["kind"]])


def _international_phones(text: str) -> Iterator[CountryClue]:
    for phone in _PHONE_ABROAD.finditer(text):
        is_whole = sum(map(str.isdecimal, phone[0])) >= 9 and not re.search(r"\d\.\d\d\b(?!\.)", phone[0][:8])
        codes = [code for code, country in countries().items() if phone[1].startswith(country["phone"])]
        if is_whole:  # a country that isn't listed still speaks against the others
            yield _clue("phone", phone[0], codes or [""], STRONG)


def _american_phones(text: str) -> Iterator[CountryClue]:
    areas = language_data("country_marks")["area_codes"]
    for phone in (*_PHONE_AMERICAN.finditer(text), *_PHONE_PLUS_ONE.finditer(text)):
        area = phone[1] or phone[2]
        if area in areas["elsewhere"].split():
            continue
        if area in areas["toll_free"].split():
            yield _clue("phone", phone[0], ["US", "CA"], FAIR)
        else:
            yield _clue("phone", phone[0], ["CA" if area in areas["CA"].split() else "US"], FAIR)


def _domains(text: str) -> Iterator[CountryClue]:
    for domain in _DOMAIN.finditer(text):
        code = domain[1].upper().replace("UK", "GB")
        if code in countries() and code.lower() not in language_data("country_marks")["domains_that_say_nothing"]:
            yield _clue("domain", domain[0], [code], FAIR)


def _registered_numbers(text: str) -> Iterator[CountryClue]:
    shapes = language_data("country_marks")["vat_numbers"]
    for found in _REGISTERED.finditer(text):
        code, number = found[1], re.sub("[ .-]", "", found[2])
        if code in countries() and _starts_with_iban(code, number):
            yield _clue("IBAN", f"{code}{number[:2]}…", [code], STRONG)
        elif code in shapes and (vat := re.match(rf"(?:{shapes[code]})(?!\d)", number)):
            is_only_digits = vat[0].isdecimal()  # as an order's number may be
            yield _clue("VAT number", code + vat[0], [code], FAIR if is_only_digits else STRONG)


def _starts_with_iban(code: str, number: str) -> bool:
    """Returns whether the check digits hold where the number ends, before any letters that follow it."""
    if not (iban := re.match(r"([0-9]{2})([0-9A-Z]{10,29}[0-9])(?![0-9])", number)):
        return False
    return int("".join(str(int(each, 36)) for each in iban[2] + code + iban[1])) % 97 == 1


def _names(text: str) -> Iterator[CountryClue]:
    """Yields a clue for each country or city that ends a line of an address. Alone, Colombia may be a coffee."""
    names, cities = _phrases("names"), _cities()
    for end in _LINE_END.finditer(text):
        name = " ".join(bare_words(end[2]))
        follows_address = bool(end[1])
        if name in names:
            line_before = text[max(0, end.start() - 40) : end.start()].rstrip("\n").rpartition("\n")[2]
            is_sure = follows_address or _POSTCODE.search(line_before)
            yield _clue("address", end[2], [names[name]], FAIR if is_sure else WEAK)
        elif name in cities and follows_address:
            yield _clue("address", end[2], [cities[name]], FAIR)


def is_place(line: str) -> bool:
    """Returns whether a line is just a city or a country, or has a town with its state or postcode."""
    name = " ".join(bare_words(line))
    found = (*_american_addresses(line), *_american_towns(line), *_shapes(line), *_names(line))
    return name in _cities() or any(clue.kind in ("address", "street") for clue in found)


def cities_in(text: str) -> Iterator[CountryClue]:
    """Yields a weak clue for each city that a line without a price names, as in Edinburgh Airport."""
    unpriced = " ".join(line for line in text.splitlines() if not re.search(r"\d[.,]\d\d$", line))
    words = f" {' '.join(bare_words(unpriced))} "
    for city, code in _cities().items():
        if f" {city} " in words:
            yield _clue("address", city.title(), [code], WEAK)


@cache
def _cities() -> dict[str, str]:
    cities = language_data("countries")["cities"]
    return {" ".join(bare_words(city)): code for code, names in cities.items() for city in names}


def _terms(text: str) -> Iterator[CountryClue]:
    words = f" {' '.join(bare_words(text))} "
    for term, code in _phrases("terms").items():
        is_unspaced = term[0] >= "\u2e80"
        if (term if is_unspaced else f" {term} ") in words:
            yield _clue("term", term, [code], FAIR)


@cache
def _phrases(kind: str) -> dict[str, str]:
    return {" ".join(bare_words(each)): code for code, country in countries().items() for each in country.get(kind, ())}
