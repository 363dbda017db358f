"""Text with no caption, found by where it stands: a name, or a block of lines such as the address under it."""

from collections.abc import Iterator, Set
from itertools import islice
from statistics import median

import regex
from rapidfuzz.distance import Levenshtein

from projects.suggest.rules import captions, firm_names, weights
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.firm_names import Mentions, has_legal_form, is_only_legal_form, is_only_trade
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.locale.clues import is_place
from schema.normalise import dates, normalise
from schema.page.lines import Line, LinePart
from schema.text import digit_count, has_digit, letters
from schema.values.meanings import means
from schema.words import PageWords

_DEPTH = 12
"""How many lines from the edge of the document a letterhead reaches."""
_MOST_NAME_WORDS = 9
_LARGER_TYPE = 1.6
"""A line that is this many times as high as the one above starts something else."""
_LOGO = 1.5
"""From this many times the usual height, lines of one size are one name."""
_WIDEST_ROLL = 36
"""In heights of its type. A letter is half as wide again."""
_SAME_TYPE = 1.3
_MOST_NAME_LINES = 3
_SHORTEST_NAME = 4
_LEGIBLE = 0.85
_MOST_SLIPS = 2
_Scored = tuple[list[LinePart], float]
_POSTCODE = regex.compile(r"(?<![\d-])\d{4,6}(?![\d-])|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\b")
_NAME_AND_BRANCH = regex.compile(r"[^\d,]+#\s?[A-Z-]*\d+")
_COLON = regex.compile("[:：]")
_SPACED_OUT = regex.compile(r"(?<!\S)\p{Lu} \p{Lu}")
_ZIP_CODE = regex.compile(r" \d{4,6}$")
_PRICED = regex.compile(r" \p{Sc}?\d+[.,]\d\d(?: ?[A-Z€*]| \d| EUR)?$")
_LONG_NUMBER = regex.compile(r"\d{7}|\d{6}-\p{L}\b|(?<![\d-])\(?\d{2,4}\)?[ .-]{1,3}\d{3,4}[ .-]?\d{4}|@|\.com\b")


def letterhead(schema: Schema, field: FieldDef, lines: list[Line], taken: Set[LinePart]) -> Iterator[Candidate]:
    """Yields the names or blocks at the field's position. `taken` holds other fields' captions and texts."""
    near = lines[:_DEPTH] if field.position == "top" else lines[::-1][:_DEPTH]
    found = _Names(field, lines).scored(near) if field.lines == 1 else _blocks(field, near)
    for parts, score in found:
        first = parts[0]
        if not any(part.line is first.line and first.start <= part.start < first.end for part in taken):
            value = normalise(schema, field, " ".join(part.text for part in parts))
            yield Candidate(value, tuple(parts), score)


def weigh_captioned_name(field: FieldDef, candidate: Candidate) -> Candidate:
    """Marks down what follows a caption such as Seller or Merchant if it looks like a clerk's name or a number."""
    if not (candidate.beside and means(field, "seller")):
        return candidate
    text = candidate.printed
    is_doubtful = not has_legal_form(text) and (has_digit(text) or " " not in text)
    return candidate.plus(weights.CLERK_OR_NUMBER) if is_doubtful else candidate


class _Names:
    """The names on a document that could be its issuer's."""

    def __init__(self, field: FieldDef, lines: list[Line]) -> None:
        self._field = field
        self._lines = lines
        self._mentions = Mentions(lines)

    def scored(self, near: list[Line]) -> list[_Scored]:
        """Returns the names on the lines near the edge, and those that stand out further along their page."""
        found = list(self._in_letterhead(near))
        for line in near[0].page_lines:
            for name in self._standing_out(line):
                found.append(([name], weights.NAME_ELSEWHERE + self._weight_of_words([name])))
        addresses = filter(None, map(firm_names.in_web_address, near[0].page_lines))
        found += [([name], weights.NAME_IN_WEB_ADDRESS) for name in islice(addresses, 1)]
        found = _in_plainest_print(found)
        if _is_till_roll(near[0].page) and not firm_names.asks_for_legal_name(self._field):
            return self._with_shop_first(found)
        return found

    def _with_shop_first(self, found: list[_Scored]) -> list[_Scored]:
        """Returns the names with legal ones trailing a well-attested name above them, which is the one people know."""
        shops = [(parts, score) for parts, score in found if score >= weights.NAME and self._is_shops_name(parts)]
        ranked = []
        for parts, score in found:
            above = [lead for shop, lead in shops if shop[-1].line.number < parts[0].line.number]
            if above and has_legal_form(parts[-1].text):
                score = min(score, max(above) + weights.UNDER_SHOPS_NAME)
            ranked.append((parts, score))
        return ranked

    def _is_shops_name(self, parts: list[LinePart]) -> bool:
        is_large = parts[0].height >= _LOGO * usual_height(parts[0].line.page)
        attested = self._weight_of_words(parts) + (weights.WITH_TRADE if is_large else 0.0)
        return attested > 0 and not has_legal_form(parts[-1].text)

    def _in_letterhead(self, near: list[Line]) -> Iterator[_Scored]:
        """Yields what could be a name. One that comes early, before the address, and is set large scores best."""
        usual = usual_height(near[0].page)
        continuing: set[LinePart] = set()
        for name, place in self._by_order(near):
            if name in continuing:
                yield [name], place + weights.PART_OF_NAME
                continue
            size = max(-1.0, min(1.0, name.height / usual - 1))
            for parts, score in self._forms_of(name, is_large=size >= _LOGO - 1):
                continuing.update(parts[1:])
                yield parts, place + weights.LARGE_TYPE * size + score

    def _by_order(self, near: list[Line]) -> Iterator[tuple[LinePart, float]]:
        """Yields each name with its score by what comes before it: other names, an address or prices."""
        earlier_names, passed = 0, 0.0
        for line in near:
            if _PRICED.search(line.text):
                passed = weights.AFTER_PRICES
                continue
            for name in self._names_on(line):
                yield name, weights.NAME + weights.PER_EARLIER_NAME * earlier_names + passed
                earlier_names += not firm_names.is_heading(name.text)
                if earlier_names > 1 and self._is_like_address(name):
                    passed = min(passed, weights.AFTER_ADDRESS)

    def _is_like_address(self, name: LinePart) -> bool:
        if has_legal_form(name.text) or self._mentions.is_domain(name.text) or _is_short_over_street(name):
            return False
        rest = name.line.text[name.end : name.line.segment_at(name.start).end]
        with_postcode = name.text + rest if _ZIP_CODE.fullmatch(rest) else name.text
        return _starts_address(name) or (is_place(with_postcode) and not firm_names.names_a_trade(name.text))

    def _names_on(self, line: Line) -> list[LinePart]:
        names = map(firm_names.name_in, line.segments)
        return [name for name in names if _could_be_name(self._field, name) and not is_only_legal_form(name.text)]

    def _forms_of(self, name: LinePart, *, is_large: bool) -> Iterator[_Scored]:
        """Yields the name with the lines that continue it, and as runners-up without them or without an aside."""
        segment = name.line.segment_at(name.start)
        parts, under = self._with_further_lines(name, segment, is_large=is_large)
        score = _weight_of_surroundings(parts, segment, under)
        whole = self._weight_of_words(parts)
        if self._is_like_address(name) and not has_legal_form(parts[-1].text):
            score, whole = 0.0, whole + weights.LIKE_ADDRESS  # a street stands over its town, too
        yield parts, score + whole
        if len(parts) > 1:
            yield [name], score + min(whole, self._weight_of_words([name])) + weights.PART_OF_NAME
        elif (head := firm_names.before_aside(name)) and not has_digit(head.text):
            is_named = self._mentions.shares_domain(head.text) or self._mentions.is_repeated([head])
            if is_named and not is_place(head.text):
                yield [head], score + max(whole, self._weight_of_words([head])) + weights.WITHOUT_BRANCH
            else:
                yield [head], score + whole + weights.PART_OF_NAME

    def _with_further_lines(
        self, name: LinePart, segment: LinePart, *, is_large: bool
    ) -> tuple[list[LinePart], LinePart | None]:
        """Returns a name's lines, and the segment under the last of them."""
        parts, under = [name], segment.under()
        while under and len(parts) < _MOST_NAME_LINES:
            rest = firm_names.without_number(under)
            if not (_could_be_name(self._field, rest) and self._continues(parts, rest, is_large=is_large)):
                break
            parts.append(rest)
            under = under.under()
        return parts, under

    def _continues(self, parts: list[LinePart], rest: LinePart, *, is_large: bool) -> bool:
        text = " ".join(part.text for part in parts)
        if firm_names.is_cut_between(text, rest.text):
            return True
        if has_legal_form(text) or self._is_like_address(rest) or any(map(firm_names.is_heading, (text, rest.text))):
            return False
        if is_only_trade(text) or _is_set_alike(parts[-1], rest, is_large=is_large):
            return not rest.text.casefold().startswith(text.casefold())
        return self._mentions.is_repeated([*parts, rest]) or self._mentions.is_domain(f"{text} {rest.text}")

    def _standing_out(self, line: Line) -> Iterator[LinePart]:
        """Yields the names on a line that a domain, a greeting or a legal form marks as such."""
        yield from self._mentions.domain_names(line)
        yield from (name for name in self._names_on(line) if has_legal_form(name.text) or firm_names.is_greeted(name))

    def _weight_of_words(self, parts: list[LinePart]) -> float:
        """Returns what a name's own words, and their other mentions, say for it or against it."""
        text = " ".join(part.text for part in parts)
        score = weights.ILLEGIBLE * (1 - parts[0].legibility)
        if has_legal_form(text):
            score += weights.LEGAL_FORM
        if firm_names.is_greeted(parts[0]):
            score += weights.GREETED
        if firm_names.is_heading(text):
            score += weights.HEADING
        elif self._mentions.is_repeated(parts):
            score += weights.NAME_REPEATED
        if is_only_trade(text):
            return score + weights.HALF_A_NAME
        if firm_names.names_a_trade(text):
            score += weights.WITH_TRADE
        return score + (weights.IN_DOMAIN if self._mentions.shares_domain(text) else _weight_of_spelling(text))


def _in_plainest_print(found: list[_Scored]) -> list[_Scored]:
    """Returns the names, with one from a logo that is spaced out or hard to read at a plain printing if it has one."""
    plain = {_letters_of(parts): parts for parts, _ in reversed(found) if not _is_garbled(parts)}
    printed = []
    for parts, score in found:
        own = _letters_of(parts)
        slips = min(_MOST_SLIPS, len(own) // _SHORTEST_NAME) if parts[0].legibility < _LEGIBLE else 0
        alike = (other for key, other in plain.items() if Levenshtein.distance(key, own) <= slips)
        printed.append((next(alike, parts) if _is_garbled(parts) else parts, score))
    return printed


def _letters_of(parts: list[LinePart]) -> str:
    return letters(" ".join(part.text for part in parts))


def _is_garbled(parts: list[LinePart]) -> bool:
    return any(_SPACED_OUT.search(part.text) or part.legibility < _LEGIBLE for part in parts)


def usual_height(page: PageWords) -> float:
    return median([word.box.height for word in page.upright.words] or [0]) or 1e-9


def _is_till_roll(page: PageWords) -> bool:
    """Returns whether the print is as narrow as a till's, whatever the shape of the scan or photo."""
    printed = Box.union([word.box for word in page.upright.words])
    return printed.width * page.upright.aspect < _WIDEST_ROLL * usual_height(page)


def _weight_of_spelling(text: str) -> float:
    if text.islower() or firm_names.is_sentence(text):
        return weights.LOWER_CASE
    return weights.SCRAP if text.isascii() and len(text) < _SHORTEST_NAME else 0.0


def _is_set_alike(last: LinePart, rest: LinePart, *, is_large: bool) -> bool:
    """Returns whether lines in one type read as one name: the words of a logo, or a name over its trade."""
    is_alike = max(rest.height, last.height) < _SAME_TYPE * min(rest.height, last.height)
    adds_trade = is_only_trade(rest.text) and not firm_names.names_a_trade(last.text)
    return is_alike and (adds_trade or (is_large and " " not in last.text))


def _weight_of_surroundings(parts: list[LinePart], segment: LinePart, under: LinePart | None) -> float:
    """Returns the gain for an address under a name, and for a number of its own."""
    score = 0.0
    if _is_address(under):
        score = weights.OVER_ADDRESS
    elif under and (
        _is_address(under.under()) or _is_firms_number(under.under())
    ):  # an owner or a branch may come between
        score = weights.NEAR_ADDRESS
    has_own_number = has_digit(segment.line.text[parts[0].end : segment.end]) and not _ZIP_CODE.search(segment.text)
    if has_own_number or _is_firms_number(under):
        score += weights.WITH_REGISTRATION
    return score


def _is_short_over_street(name: LinePart) -> bool:
    """Returns whether a name with a number, such as Pier 39, can't be the street because that comes next."""
    under = name.under() if name.text.count(" ") < 2 and "," not in name.text else None
    return under is not None and firm_names.is_street(under.text)


def _is_firms_number(part: LinePart | None) -> bool:
    return part is not None and _is_number(part) and not dates.find(part.text, None, certain=True)


def _is_address(part: LinePart | None) -> bool:
    return part is not None and (_starts_address(part) or is_place(part.text))


def _could_be_name(field: FieldDef, part: LinePart) -> bool:
    count = sum(map(str.isalpha, part.text))
    if count < 2 or count < 2 * digit_count(part.text) or len(part.text.split()) > _MOST_NAME_WORDS:
        return False
    return (
        not _COLON.search(part.text) and not captions.is_ruled_out(field, part) and not _LONG_NUMBER.search(part.text)
    )


def _is_number(part: LinePart) -> bool:
    """Returns whether it is a registration, tax or phone number, with or without its caption."""
    if _LONG_NUMBER.search(part.text):
        return True
    return digit_count(part.text) > 4 and not regex.search(r"\p{L}{3}", part.text)


def _starts_address(part: LinePart) -> bool:
    text = part.text
    if _is_number(part) or dates.find(text, None, certain=True) or not regex.search(r"\p{L}{3}", text):
        return False
    return (has_digit(text) or "," in text) and not _PRICED.search(text)


def _blocks(field: FieldDef, lines: list[Line]) -> Iterator[_Scored]:
    """Yields what could be an address, with its score."""
    taken: set[Line] = set()
    for at, line in enumerate(lines):
        first = max(line.segments, key=lambda segment: len(segment.text))
        if line in taken or not _starts_block(field, first):
            continue
        parts = _block_from(field, first)
        score = weights.BLOCK
        if _has_postcode(parts) and _may_have_town(parts):
            score += weights.WITH_POSTCODE
        if len(parts) > 1:
            score += weights.SEVERAL_LINES
        score += weights.PER_LINE_FROM_EDGE * at
        if taken:
            score += weights.LATER_BLOCK
        yield parts, score
        taken.update(part.line for part in parts)


def _may_have_town(parts: list[LinePart]) -> bool:
    """Returns whether a block is more than one line with a number, such as an invoice's or a clerk's."""
    return len(parts) > 1 or "," in parts[0].text or is_place(parts[0].text)


def _starts_block(field: FieldDef, part: LinePart) -> bool:
    """Returns whether a part starts an address, and is no firm's name with a number."""
    if not _starts_address(part) or _NAME_AND_BRANCH.fullmatch(part.text) or captions.is_ruled_out(field, part):
        return False
    name = firm_names.without_number(part)
    return not (has_legal_form(name.text) or (name != part and "(" in part.text))


def _block_from(field: FieldDef, first: LinePart) -> list[LinePart]:
    """Returns an address's lines, down to a gap, a caption, or the end of what follows the postcode."""
    parts = [first]
    for part in first.downwards(field.lines)[1:]:
        last = parts[-1]
        is_apart = part.box.top - last.box.bottom > last.height or part.height > _LARGER_TYPE * last.height
        if is_apart or not _could_be_address(field, part):
            break
        if _has_postcode(parts[1:]) and (last.text.endswith(".") or has_digit(part.text)):
            break
        parts.append(part)
    return parts


def _could_be_address(field: FieldDef, part: LinePart) -> bool:
    if _is_number(part) or ":" in part.text or captions.is_ruled_out(field, part):
        return False
    return any(map(str.isalnum, part.text)) and not dates.find(part.text, None, certain=True)


def _has_postcode(parts: list[LinePart]) -> bool:
    return any(_POSTCODE.search(part.text) for part in parts)
