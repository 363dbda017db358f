"""Who sent a letter, such as an invoice, and who receives it: by headings, and by where the addresses stand."""

from collections.abc import Iterator
from typing import NamedTuple

from projects.suggest.rules import addresses, weights
from projects.suggest.rules.addresses import Address, could_be_name, one_liner, role_of
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captions import hits
from projects.suggest.rules.firm_names import has_legal_form
from projects.suggest.rules.letterhead import is_till_roll
from schema.fields import FieldDef, Schema
from schema.locales import language_data
from schema.normalise import normalise
from schema.page import layout
from schema.page.lines import Line, LinePart, lines_of
from schema.text import letters
from schema.values.meanings import meaning_of
from schema.words import PageWords

_WORDS = {name: tuple(words) for name, words in language_data("letters").items()}
_NAMES = {"seller": "seller", "buyer": "buyer"}
_ADDRESSES = {"seller_address": "seller", "buyer_address": "buyer", "delivery_address": "delivery_address"}
"""Whose name or address each meaning is."""
_NARROWEST_LETTER = 0.6
"""A page's width over its height. A till's roll has no recipient."""
_WINDOW_TOP, _WINDOW_BOTTOM, _FOOT = 0.11, 0.45, 0.84
"""How far down the page a recipient's address may start, and where the small print does."""
_SECTION_LINES = 8
_SECTION_INDENT = 0.08
_CONTACT_LINES = 3


class Party(NamedTuple):
    role: str
    address: Address
    score: float


def with_parties(schema: Schema, field: FieldDef, found: list[Candidate], page: PageWords) -> list[Candidate]:
    """Returns the candidates for a party's name or address with the first page's, and another party's marked down."""
    meaning = meaning_of(field)
    role = (_NAMES | _ADDRESSES).get(meaning.name) if meaning else None
    if not meaning or not role:
        return found
    is_name = meaning.name in _NAMES
    parties = _parties(page)
    own = [party for party in parties if party.role == role]
    own_names = {_key(party.address) for party in own}
    others = [party.address for party in parties if _key(party.address) not in own_names]
    taken = [part for address in others for part in (*address.name, *address.rest)] if own else []
    weighed = [each.plus(weights.OTHER_PARTY) if _is_within(each.parts[0], taken) else each for each in found]
    if is_name and role == "buyer":
        weighed = [each for each in weighed if could_be_name(each.parts[0])]
    for _, address, score in own:
        if parts := address.name if is_name else address.rest:
            weighed.append(Candidate(normalise(schema, field, " ".join(part.text for part in parts)), parts, score))
    return weighed


def _is_within(part: LinePart, others: list[LinePart]) -> bool:
    return any(part.line is other.line and part.overlaps(other) for other in others)


def _key(address: Address) -> str:
    return letters(" ".join(part.text for part in address.name))


@layout.per_page
def _parties(page: PageWords) -> list[Party]:
    lines = lines_of(page)
    blocks = list(addresses.blocks(lines))
    headed = list(_in_sections(lines))
    plain = []
    for block in blocks:
        if role := block.over and role_of(block.over):
            headed.append(Party(role, block, weights.UNDER_HEADING))
        else:
            plain.append(block)
    if page.upright.aspect < _NARROWEST_LETTER or is_till_roll(page):
        return headed
    return headed + _by_place(plain, headed, list(_in_small_print(lines, blocks)))


def _in_sections(lines: list[Line]) -> Iterator[Party]:
    """Yields what follows a caption such as Name, under a heading that says whose it is."""
    for line in lines:
        for heading in line.segments:
            if (role := role_of(heading)) and (name := _name_under(heading)):
                yield Party(role, Address((name,), ()), weights.NAMED_IN_SECTION)


def _name_under(heading: LinePart) -> LinePart | None:
    for line in heading.line.following(_SECTION_LINES):
        for segment in line.segments:
            if abs(segment.box.left - heading.box.left) > _SECTION_INDENT:
                continue
            if role_of(segment):
                return None
            if name := _after_name_caption(segment):
                return name
    return None


def _after_name_caption(segment: LinePart) -> LinePart | None:
    line = segment.line
    for hit in hits(line, _WORDS["name_captions"]):
        rest = LinePart(line, hit.part.end, segment.end)
        if hit.part.start == segment.start and rest.text.lstrip()[:1] in ("", ":"):
            further = (each.trimmed() for each in (rest, *line.segments) if each.start >= rest.start)
            name = next((each for each in further if each.text), None)
            return name if name and could_be_name(name) else None
    return None


def _in_small_print(lines: list[Line], blocks: list[Address]) -> Iterator[Address]:
    """Yields the names at the foot of the page that have an address or a legal form."""
    yield from (block for block in blocks if block.top > _FOOT)
    for line in lines:
        for segment in line.segments if line.whole.box.top > _FOOT else ():
            name = addresses.leading_name(segment)
            if address := one_liner(segment):
                yield address
            elif name and (has_legal_form(name.text) or _has_register(segment, name)):
                yield Address((name,), ())


def _has_register(segment: LinePart, name: LinePart) -> bool:
    """Returns whether small print goes on from a name to the firm's capital or number."""
    marks = hits(segment.line, _WORDS["after_name"] + _WORDS["registers"])
    return bool(marks) and name.end <= min(mark.part.start for mark in marks) < segment.end


def _by_place(blocks: list[Address], headed: list[Party], small_print: list[Address]) -> list[Party]:
    """Returns the parties that no heading names. A letter has its sender first, over the recipient or at its foot."""
    upper = sorted((each for each in blocks if each.top < _WINDOW_BOTTOM), key=lambda each: each.top)
    for block in upper:
        if sender := block.over and one_liner(block.over):
            same = [each for each in (*upper, *small_print) if _key(each) == _key(sender)]
            sellers = [Party("seller", each, weights.RETURN_ADDRESS) for each in (*same, sender)]
            return [*sellers, Party("buyer", block, weights.UNDER_RETURN_ADDRESS)]
    named = {party.role: _key(party.address) for party in headed}
    upper = [block for block in upper if _key(block) not in named.values()]
    own = None if "seller" in named else _senders_block(upper, small_print, has_recipient="buyer" in named)
    recipients = [block for block in upper if own is None or _key(block) != _key(own)]
    parties = [Party("buyer", each, weights.IN_WINDOW) for each in recipients[:1] if "buyer" not in named]
    if "seller" in named or not (parties or "buyer" in named):
        return parties
    buyers = {named.get("buyer"), *map(_key, recipients)}
    parties += [Party("seller", each, weights.IN_SMALL_PRINT) for each in small_print[:1] if _key(each) not in buyers]
    return [*parties, Party("seller", own, weights.SENDERS_BLOCK)] if own else parties


def _senders_block(upper: list[Address], small_print: list[Address], *, has_recipient: bool) -> Address | None:
    """Returns the block that the small print repeats, or that has a phone number, or else the first if any can be."""
    for block in upper:
        if any(_key(block) in _key(each) or _key(each) in _key(block) for each in small_print):
            return block
    if block_with_contacts := next(filter(_has_contacts, upper), None):
        return block_with_contacts
    if not upper:
        return None
    is_letterhead = upper[0].top < _WINDOW_TOP and not small_print
    return upper[0] if len(upper) > 1 or has_recipient or is_letterhead else None


def _has_contacts(block: Address) -> bool:
    beneath = block.rest[-1].downwards(_CONTACT_LINES + 1)[1:]
    return any(hit.part.overlaps(part) for part in beneath for hit in hits(part.line, _WORDS["contacts"]))
