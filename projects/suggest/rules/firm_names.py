"""What words say of being a firm's name: legal forms, greetings and headings, and the document's other mentions."""

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

import regex
from rapidfuzz import fuzz

from schema.fields import FieldDef
from schema.locale.languages import bare_words, common_words
from schema.locales import captions_meaning, language_data
from schema.page.lines import Line, LinePart
from schema.text import has_digit
from schema.values.meanings import words_of_name

_WORDS = language_data("firms")
_FORMS = "|".join(_WORDS["legal_forms"])
_CAPITAL_FORMS = "|".join(_WORDS["legal_forms_in_capitals"])
_LEADING_FORMS = "|".join(_WORDS["leading_legal_forms"])
_LEGAL_FORM = regex.compile(
    rf"(?<!\p{{L}})(?:(?i:{_FORMS})|(?<=\p{{Ll}},? )(?:{_CAPITAL_FORMS}))\W*$"
    r"|(?<=\p{Ll})(?:GmbH|Ltd|AG|KG)\W*$"  # OCR loses spaces
    rf"|^(?:{_LEADING_FORMS})\b(?=\W+\p{{L}})|{'|'.join(_WORDS['unspaced_legal_forms'])}"
)
_ONLY_FORM = regex.compile(rf"(?i)(?:\W*(?:{_FORMS}|\(\p{{L}}+\)))+\W*")
_REGISTRATION = regex.compile(r"\s*\((?=(?:[^)]*\d){4})[^)]*\)?\W*$|\s+\p{L}{0,3}\d{5,}(?:-?\p{L})?\W*$")
_BRANCH = "|".join(_WORDS["branch_words"])
_BRANCH_NUMBER = regex.compile(rf"(?i)[\s,-]*(?:\b(?:{_BRANCH})\b\W*)?#\s?\S*\d.*|[\s,-]+(?:{_BRANCH})\b\W*\d+\W*$")
_BARE_BRANCH_NUMBER = regex.compile(r"(?<=\p{L}) (?:0\d\d+|(?!1[89]|20)\d{4})$")
"""Too long for a house number, and no year."""
_LEADING_NUMBER = regex.compile(r"#?\d+ [-–] ")
_GREETING = regex.compile(rf"(?i)(?<!\p{{L}})(?:{'|'.join(_WORDS['greetings'])})(?:(?<=\p{{Han}})|(?!\p{{L}}))[\s:]*")
_ASIDE = regex.compile(r" [-–|·•] |, ")
_END_OF_NAME = regex.compile(rf"{_ASIDE.pattern}| (?=\(?\d{{4}})")
_STREET = regex.compile(r"\p{L}[\p{L} .-]{4,30} \d{1,3}\b|\d{1,4},? \p{L}{2,} \p{L}")
_DECORATION = " *=~_-–—<>|·•!®™©°"
_DOMAIN = regex.compile(
    r"(?i)(?:w{2,3}\. ?|@|https?://)((?:[a-z\d-]{2,63}\. ?){1,3})[a-z]{2}|([a-z\d-]{3,63})\.(?:com|net|org|co\.)"
)
_WEB_ADDRESS = regex.compile(r"(?i)\bwww\. ?([a-z][a-z\d-]{1,62})\.")
_TRADES = frozenset(bare_words(_WORDS["trades"]))
_HEADINGS = frozenset(bare_words(_WORDS["headings"]))
_HEADING_ENDS = tuple(bare_words(_WORDS["heading_endings"]))
_SHARE_OF_HEADING = 0.6
_SAME_NAME = 90
_SHORTEST_INSIDE = 4
"""Fewer letters turn up inside other words by chance."""
_MOST_DOMAIN_WORDS = 4


def has_legal_form(text: str) -> bool:
    return bool(_LEGAL_FORM.search(text))


def is_only_legal_form(text: str) -> bool:
    return bool(_ONLY_FORM.fullmatch(text))


def is_cut_between(start: str, rest: str) -> bool:
    """Returns whether a name plainly goes on in the next line: at an ampersand, a legal form or inside brackets."""
    is_in_brackets = start.count("(") > start.count(")") and ")" in rest
    return is_in_brackets or is_only_legal_form(rest) or start.endswith("&") or rest.startswith("&")


def names_a_trade(text: str) -> bool:
    return not _TRADES.isdisjoint(bare_words(text))


def is_only_trade(text: str) -> bool:
    """Returns whether it says just what kind of business it is, as Bistro Bar and Trading Ltd do."""
    words = bare_words(_LEGAL_FORM.sub("", text))
    return bool(words) and _TRADES.issuperset(words)


def is_heading(text: str) -> bool:
    """Returns whether it is mostly words that any receipt prints, such as Customer Copy or Dine In."""
    words = [word for word in bare_words(text) if not word.isdecimal()]
    if has_legal_form(text) or names_a_trade(text):
        return False
    joined = "".join(words)
    if joined in _HEADINGS or joined.endswith(_HEADING_ENDS):
        return True
    usual = sum(word in _usual_words() or word.endswith(_HEADING_ENDS) for word in words)
    return usual >= _SHARE_OF_HEADING * len(words)


@cache
def _usual_words() -> frozenset[str]:
    captions = (caption for name in language_data("meanings")["meaning"] for caption in captions_meaning(name))
    of_captions = (word for word in bare_words(" ".join(captions)) if len(word) >= _SHORTEST_INSIDE)
    return _HEADINGS.union(common_words(), of_captions)


def asks_for_legal_name(field: FieldDef) -> bool:
    return not set(_WORDS["fields_for_legal_names"]).isdisjoint(words_of_name(f"{field.name} {field.help}"))


def is_sentence(text: str) -> bool:
    """Returns whether it reads like a slogan or a message."""
    words = text.split()
    if len(words) < 3:
        return False
    return (words[0].isalpha() and words[0].islower()) or 2 * sum(word.islower() for word in words) > len(words)


def name_in(segment: LinePart) -> LinePart:
    """Returns the segment without decoration, a greeting, a branch's or register's number, or a following address."""
    name = segment.trimmed(_DECORATION)
    if lead := _GREETING.search(name.text) or _LEADING_NUMBER.match(name.text):
        name = name._replace(start=name.start + lead.end())
        name = name.trimmed(_DECORATION if has_legal_form(name.text) else f"{_DECORATION}.,")
    for mark in _END_OF_NAME.finditer(name.text):
        if _ends_name(name.text[: mark.start()], name.text[mark.end() :]):
            return name._replace(end=name.start + mark.start())
    name = without_number(name)
    branch = _BARE_BRANCH_NUMBER.search(name.text)
    return name._replace(end=name.start + branch.start()) if branch else name


def _ends_name(start: str, rest: str) -> bool:
    if has_legal_form(start):
        return not is_only_legal_form(rest)
    return not has_digit(start) and is_street(rest)


def is_street(text: str) -> bool:
    """Returns whether it starts like a street with a house number, before or after it."""
    return bool(_STREET.match(text))


def before_aside(name: LinePart) -> LinePart | None:
    """Returns what comes before a dash or a comma, which a branch or an address may follow."""
    mark = _ASIDE.search(name.text)
    return name._replace(end=name.start + mark.start()) if mark and not has_legal_form(name.text) else None


def without_number(part: LinePart) -> LinePart:
    """Returns the part without the number of a branch or in a register."""
    number = _BRANCH_NUMBER.search(part.text) or _REGISTRATION.search(part.text)
    return part._replace(end=part.start + number.start()) if number and number.start() else part


def in_web_address(line: Line) -> LinePart | None:
    """Returns the name in a web address, which is all that is left where OCR couldn't read a logo."""
    found = _WEB_ADDRESS.search(line.text)
    return LinePart(line, *found.span(1)) if found and not is_heading(found[1]) else None


def is_greeted(name: LinePart) -> bool:
    """Returns whether words such as "Welcome to" lead up to it, on its line or at the end of the one above."""
    line = name.line
    before = line.text[: name.start].strip(_DECORATION)
    if not before and line.number:
        before = line.page_lines[line.number - 1].text.strip(_DECORATION)
    return any(found.end() == len(before) for found in _GREETING.finditer(before))


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    return "".join(bare_words(text))


class Mentions:
    """How the rest of a document bears a name out."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines

    @cached_property
    def _domains(self) -> set[str]:
        found = (match for line in self._lines for match in _DOMAIN.finditer(line.text))
        labels = {_key(label) for match in found for label in (match[1] or match[2]).split(".")}
        return {label for label in labels if len(label) > 1 and not is_heading(label)}

    @cached_property
    def _without_domains(self) -> dict[Line, str]:
        return {line: _key(_DOMAIN.sub(" ", line.text)) for line in self._lines}

    def is_domain(self, text: str) -> bool:
        """Returns whether a web or mail address is named just so."""
        key = _key(_LEGAL_FORM.sub("", text))
        return any(fuzz.ratio(key, domain) >= _SAME_NAME for domain in self._domains)

    def shares_domain(self, text: str) -> bool:
        """Returns whether a web or mail address has the name in it, or is the name's start."""
        key = _key(_LEGAL_FORM.sub("", text))
        if self.is_domain(text) or not self._domains.isdisjoint(bare_words(text)[:1]):
            return True
        long = [domain for domain in self._domains if len(domain) >= _SHORTEST_INSIDE]
        return len(key) >= _SHORTEST_INSIDE and any(key in domain or key.startswith(domain) for domain in long)

    def is_repeated(self, parts: list[LinePart]) -> bool:
        """Returns whether another line prints the name too."""
        key = _key(_LEGAL_FORM.sub("", " ".join(part.text for part in parts)))
        own = {part.line for part in parts}
        others = (text for line, text in self._without_domains.items() if line not in own)
        return len(key) >= _SHORTEST_INSIDE and any(key in text for text in others)

    def domain_names(self, line: Line) -> Iterator[LinePart]:
        """Yields the runs of capitalised words on a line that spell a domain, as in "Help Blue Fox and win"."""
        if not any(domain in self._without_domains[line] for domain in self._domains):
            return
        words = list(regex.finditer(r"\S+", line.text))
        for at, first in enumerate(words):
            for last in words[at : at + _MOST_DOMAIN_WORDS]:
                part = LinePart(line, first.start(), last.end()).trimmed(f"{_DECORATION}.,:")
                if part.text[:1].isupper() and _key(part.text) in self._domains:
                    yield part
