"""Seeded splits that keep related documents on one side."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate

from evaluation.testsets.content import SetContent, digest
from projects.names.fields import Names
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.text import letters
from schema.values.stored import value_of

Shares = dict[str, Fraction]
_EXAMPLE = "Write the splits as in train=0.8,test=0.2."
_SLACK = Fraction(1, 100)
"""Thirds are typed as 0.33."""
_PART = re.compile(r"\s*([\w-]{1,40})\s*[=:]\s*(\d{1,3}(?:[.,]\d{1,20})?|\.\d{1,20})\s*(%?)\s*(?:[,;]|\s|$)\s*")


def parse_shares(given: str | Mapping[str, float]) -> Shares:
    """Reads shares that add up to 1, or percentages that add up to 100."""
    text = given if isinstance(given, str) else ",".join(f"{name}={share}" for name, share in given.items())
    shares = _as_written(text)
    total = sum(shares.values(), Fraction())
    if not all(shares.values()) or min(abs(total - 1), abs(total / 100 - 1)) > _SLACK:
        raise Refusal(f"Each share must be above 0, and all must add up to 1; these make {float(total):g}. {_EXAMPLE}")
    return {name: share / total for name, share in shares.items()}


def _as_written(text: str) -> Shares:
    parts = list(_PART.finditer(text))
    if len(parts) < 2 or "".join(part[0] for part in parts) != text:
        raise Refusal(f"{text!r} is not two or more splits with their shares. {_EXAMPLE}")
    shares = {part[1]: Fraction(part[2].replace(",", ".")) / (100 if part[3] else 1) for part in parts}
    if len({name.casefold() for name in shares}) < len(parts):
        raise Refusal("A split is named twice. Give each its own name.")
    return shares


def group_field(schema: Schema, typed: str) -> FieldDef:
    names = [field.name for field in schema.fields]
    if field := schema.field(Names(names).find(typed) or ""):
        return field
    raise Refusal(f"There is no field named {typed} to group by. The fields are: {', '.join(names) or 'none'}.")


def sharing_a_value(content: SetContent, field: FieldDef) -> list[set[str]]:
    """Returns the documents, by hash, that have each value. One without a value is in none of the sets."""
    alike = defaultdict(set)
    for member in content.members:
        if (label := member.truth.fields.get(field.name)) and label.value:
            key = value_of(field, label).key
            alike[(field.kind == "text" and letters(key)) or key].add(member.document.hash)
    return list(alike.values())


def joined(documents: Iterable[str], ties: Iterable[set[str]]) -> list[list[str]]:
    """Returns the documents in groups. Ties chain, also through a document that is not among them."""
    leaders: dict[str, str] = {}

    def leader(key: str) -> str:
        while (above := leaders.get(key, key)) != key:
            leaders[key] = leaders.get(above, above)
            key = above
        return key

    for tie in ties:
        heads = {leader(key) for key in tie}
        leaders.update(dict.fromkeys(heads, min(heads, default="")))
    groups = defaultdict(list)
    for key in sorted(documents):
        groups[leader(key)].append(key)
    return list(groups.values())


def assign(groups: Sequence[Sequence[str]], shares: Shares, seed: int) -> dict[str, str]:
    """Returns each document's split. Lots are drawn from hashes, so they are the same in any order and anywhere."""
    if len(groups) < len(shares):
        raise Refusal(
            f"{len(shares)} splits need as many groups of documents that may be parted, and there are {len(groups)}. "
            "Ask for fewer splits, group by nothing, or check more documents."
        )
    room = _targets(sum(map(len, groups)), shares)
    sizes = Counter[str]()
    splits = {}
    lots = {min(group): int(digest([seed, min(group)]), 16) for group in groups}
    # The largest go first, so that the small ones can even out the sizes.
    for done, group in enumerate(sorted(groups, key=lambda each: (-len(each), lots[min(each)]))):
        empty = [name for name in room if not sizes[name]]
        open_ = empty if len(empty) == len(groups) - done else list(room)
        fitting = {name: room[name] for name in open_ if room[name] >= len(group)}
        chosen = _drawn(fitting, lots[min(group)]) if fitting else max(open_, key=room.__getitem__)
        room[chosen] -= len(group)
        sizes[chosen] += len(group)
        splits.update(dict.fromkeys(group, chosen))
    return splits


def _targets(total: int, shares: Shares) -> dict[str, int]:
    """Returns each split's size. What rounding down leaves over goes to those that lost most by it."""
    targets = {name: int(shares[name] * total) for name in sorted(shares)}
    left_over = total - sum(targets.values())
    by_loss = sorted(targets, key=lambda name: -(shares[name] * total % 1))
    for name in by_loss[:left_over]:
        targets[name] += 1
    return targets


def _drawn(weights: Mapping[str, int], lot: int) -> str:
    """Returns the name on which the lot falls, where each has as many chances as its weight."""
    ends = list(accumulate(weights.values()))
    return list(weights)[bisect_right(ends, lot % ends[-1])]


def sizes_reached(content: SetContent, shares: Mapping[str, float]) -> str:
    sizes, total = Counter(each.split for each in content.members), len(content.members)
    return ", ".join(
        f"{name} {sizes[name]:,} ({sizes[name] / total:.0%}; asked {share:.0%})" for name, share in shares.items()
    )
