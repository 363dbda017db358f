"""Who sent a letter, such as an invoice, and who receives it: by headings, and by where the addresses stand."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from projects.suggest.rules import addresses, weights
from projects.suggest.rules.addresses import Address, could_be_name, one_liner, role_of
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captions import hits
from projects.suggest.rules.firm_names import has_legal_form
from projects.suggest.rules.letterhead import usual_height
from schema.fields import FieldDef, Schema
from schema.locales import language_data
from schema.normalise import normalise
from schema.page import layout
from schema.page.lines import Line, LinePart, lines_of
from schema.text import letters
from schema.values.meanings import meaning_of
from schema.words import PageWords

_WORDS = {name: tuple(words) for name, words in language_data("letters").items()}
_ROLES = {role: role for role in addresses.ROLES} | {"seller_address": "seller", "buyer_address": "buyer"}
"""Whose name or address each meaning is."""
_NARROWEST_LETTER = 0.6
"""A page's width over its height. A till's roll has no recipient."""
_WIDEST_SLIP = 42
"""A page's width in heights of its type, since a short receipt has a letter's shape."""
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
    if meaning is None or meaning.name not in _ROLES:
        return found
    own = [party for party in _parties(page) if party.role == _ROLES[meaning.name]]
    weighed = _with_others_down(found, own, _parties(page)) if own else list(found)
    if meaning.name == "buyer":  # its captions also mark the customer's number
        weighed = [each for each in weighed if could_be_name(each.parts[0])]
    return weighed + list(_candidates(schema, field, own, is_name=meaning.name in ("seller", "buyer")))


def _candidates(schema: Schema, field: FieldDef, parties: list[Party], *, is_name: bool) -> Iterator[Candidate]:
    for _, address, score in parties:
        if parts := address.name if is_name else address.rest:
            yield Candidate(normalise(schema, field, " ".join(part.text for part in parts)), parts, score)


def _with_others_down(found: list[Candidate], own: list[Party], parties: list[Party]) -> list[Candidate]:
    own_names = {_key(party.address) for party in own}
    others = [party.address for party in parties if _key(party.address) not in own_names]
    taken = [part for address in others for part in (*address.name, *address.rest)]
    return [each.plus(weights.OTHER_PARTY) if _is_within(each.parts[0], taken) else each for each in found]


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
    if page.upright.aspect < max(_NARROWEST_LETTER, _WIDEST_SLIP * usual_height(page)):
        return headed
    small_print = list(_in_small_print(lines, blocks))
    upper = sorted((block for block in plain if block.top < _WINDOW_BOTTOM), key=lambda block: block.top)
    return headed + (_by_return_address(upper, small_print) or _by_place(upper, headed, small_print))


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


def _by_return_address(upper: list[Address], small_print: list[Address]) -> list[Party]:
    """Returns the sender and the recipient of a letter that has the one's address in a line over the other's."""
    for block in upper:
        if sender := block.over and one_liner(block.over):
            same = [each for each in (*upper, *small_print) if _key(each) == _key(sender)]
            sellers = [Party("seller", each, weights.RETURN_ADDRESS) for each in (*same, sender)]
            return [*sellers, Party("buyer", block, weights.UNDER_RETURN_ADDRESS)]
    return []


def _by_place(upper: list[Address], headed: list[Party], small_print: list[Address]) -> list[Party]:
    """Returns the parties that no heading names. A sender counts only on a page that has a recipient."""
    named = {party.role: party.address for party in headed}
    upper = _other_than(upper, list(named.values()))
    sender = named.get("seller") or _senders_block(upper, small_print, has_recipient="buyer" in named)
    recipient = named.get("buyer") or next(iter(_other_than(upper, [sender])), None)
    if recipient is None:
        return []
    found = [
        ("buyer", recipient, weights.IN_WINDOW),
        ("seller", sender, weights.SENDERS_BLOCK),
        ("seller", next(iter(_other_than(small_print, [recipient])), None), weights.IN_SMALL_PRINT),
    ]
    return [Party(role, address, score) for role, address, score in found if address and role not in named]


def _other_than(some: list[Address], others: Sequence[Address | None]) -> list[Address]:
    names = {_key(other) for other in others if other}
    return [address for address in some if _key(address) not in names]


def _senders_block(upper: list[Address], small_print: list[Address], *, has_recipient: bool) -> Address | None:
    """Returns the block that the small print repeats, or that has a phone number, or else the first if any can be."""
    marked = [block for block in upper if _is_repeated(block, small_print)] or list(filter(_has_contacts, upper))
    if marked or not upper:
        return next(iter(marked), None)
    is_letterhead = upper[0].top < _WINDOW_TOP and not small_print
    return upper[0] if any((len(upper) > 1, has_recipient, is_letterhead)) else None


def _is_repeated(block: Address, small_print: list[Address]) -> bool:
    return any(_key(block) in _key(each) or _key(each) in _key(block) for each in small_print)


def _has_contacts(block: Address) -> bool:
    beneath = block.rest[-1].downwards(_CONTACT_LINES + 1)[1:]
    return any(hit.part.overlaps(part) for part in beneath for hit in hits(part.line, _WORDS["contacts"]))
