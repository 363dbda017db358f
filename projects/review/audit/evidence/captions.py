"""Labels that are not what their page prints at the caption where the field stands in other documents."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import regex

from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import AuditedLabel, Clue, Clues, Peers, quoted
from schema.fields import FieldDef, Schema
from schema.normalise import Rules, Span, rules_of
from schema.page.flows import Flow, page_flow
from schema.values.compare import means_absent
from schema.words import PageWords

_SHAPED = ("date", "money", "number", "code")
_FIRST_PAGES = 2
"""These are looked at, and the last."""
_MOST_VALUES = 2
"""A caption with more heads a table's column or repeats in its rows."""
_REACH = 70
_FIGURE = regex.compile(r"\d[\d.,:/-]*")
_WORDS, _FIGURES = r"(?:\p{L}[\p{L}\p{M}]*[ ./#-]*){1,3}", r"(?:[^\p{L}0]*0){0,3}"
_CAPTION = regex.compile(rf"(?r)(?P<words>{_WORDS})(?P<figures>{_FIGURES})[^\p{{L}}0]*\Z")
"""The last words of a text whose figures are each written 0, and the figures after them."""


Caption = str
"""Its words, how many figures stand between it and the value, such as a range's first date, and whether it is above."""
_FIRST: Caption = ""
"""Stands for being the document's first date."""
Captioned = dict[Caption, tuple[str, ...]]
"""The keys of the values that each of a document's captions has."""


class _Printing(NamedTuple):
    flow: Flow
    span: Span
    caption: str
    """As printed."""


def captioned_values(schema: Schema, pages: Sequence[PageWords], fields: Iterable[FieldDef]) -> dict[str, Captioned]:
    """Returns, by field, what the captions have that might be its value. Fields that are read alike share one."""
    by_rules: dict[Rules, Captioned] = {}
    by_field = {}
    for field in fields:
        if field.base_kind in _SHAPED:
            rules = rules_of(schema, field)
            if rules not in by_rules:
                by_rules[rules] = {caption: _keys(found) for caption, found in _printings(schema, field, pages).items()}
            by_field[field.name] = by_rules[rules]
    return by_field


class UsualCaptions:
    """How often each caption has a field's label."""

    def __init__(self) -> None:
        self._hits: dict[Peers, Counter[Caption]] = defaultdict(Counter)
        self._seen: dict[tuple[Peers, ...], Counter[Caption]] = defaultdict(Counter)
        """How often each is printed at all, for the fields that are read alike."""

    def count(self, labels: Sequence[AuditedLabel], captioned: Mapping[str, Captioned]) -> None:
        alike: dict[int, list[AuditedLabel]] = defaultdict(list)
        for subject, captions in _with_captions(labels, captioned):
            key = subject.value.key
            self._hits[subject.peers].update([each for each, keys in captions.items() if key in keys])
            alike[id(captions)].append(subject)
        for subjects in alike.values():
            self._seen[tuple(each.peers for each in subjects)].update(captioned[subjects[0].slot.name].keys())

    @cached_property
    def _records(self) -> dict[Peers, dict[Caption, tuple[int, int]]]:
        """Of each caption that ever has a field's label: how often, and how often it is printed."""
        printed: Counter[tuple[Peers, Caption]] = Counter()
        for alike, seen in self._seen.items():
            for peers in alike:
                printed.update({(peers, each): seen[each] for each in seen.keys() & self._hits[peers].keys()})
        return {
            peers: {each: (count, printed[peers, each]) for each, count in hits.items()}
            for peers, hits in self._hits.items()
        }

    def clues(
        self,
        schema: Schema,
        labels: Sequence[AuditedLabel],
        captioned: Mapping[str, Captioned],
        pages: Callable[[], Sequence[PageWords]],
    ) -> Clues:
        """Yields clues by how often each caption has the field's label in the other documents."""
        for subject, captions in _with_captions(labels, captioned):
            known = self._records[subject.peers]
            worths = {each: _worth(subject, each, captions[each], *known[each]) for each in captions if each in known}
            usual, lead = _leading(subject, captions, worths)
            if lead < 0:
                yield subject.slot, Clue(weights.SHARE_IF_BACKING * max(lead, -weights.MOST_FOR_A_READER))
            elif lead >= weights.TO_GIVE_A_REASON:
                found = _printings(schema, subject.field, pages()).get(usual)  # few places are wanted, so none is kept
                if not found or (subject.is_absent and means_absent(schema, subject.field, found[0].span.value.text)):
                    continue
                yield subject.slot, _clue(subject, found, lead, self._hits[subject.peers][usual])


def _with_captions(
    labels: Sequence[AuditedLabel], captioned: Mapping[str, Captioned]
) -> list[tuple[AuditedLabel, Captioned]]:
    return [(each, captioned[each.slot.name]) for each in labels if each.slot.name in captioned]


def _leading(subject: AuditedLabel, captions: Captioned, worths: dict[Caption, float]) -> tuple[Caption, float]:
    """Returns the best caption that has another value, and how much more it is worth than the label's own best."""
    others = {each: worth for each, worth in worths.items() if subject.value.key not in captions[each]}
    own = max((worth for each, worth in worths.items() if each not in others), default=0)
    usual = max(others, key=others.__getitem__, default=_FIRST)
    return usual, others.get(usual, 0) - own


def _worth(subject: AuditedLabel, caption: Caption, keys: tuple[str, ...], hits: int, printed: int) -> float:
    """Returns the logarithm of the odds that the caption has the label in other documents, or 0 if they are against."""
    if caption == _FIRST and subject.is_absent:
        return 0
    right = hits - (subject.value.key in keys)
    odds = (right + 0.25) / (printed - 1 - right + 0.5)
    most = weights.MOST_FOR_FIRST_DATE if caption == _FIRST else weights.MOST_FOR_A_CAPTION
    return min(max(0.0, math.log(odds)), most)


def _clue(subject: AuditedLabel, found: list[_Printing], weight: float, hits: int) -> Clue:
    flow, (start, end, value), caption = found[0]
    printed = flow.text[start:end]
    others = "In another document" if hits == 1 else f"In {hits:,} other documents"
    where = f"stands beside {quoted(caption)}" if caption else "is the first date"
    reason = f"{others} this field {where}. Here that is {quoted(printed)}."
    if subject.is_absent and subject.label.reason != "not_printed":
        weight *= weights.SHARE_IF_EXPLAINED
    rival = subject.rival(value, flow.places(start, end), printed) if len(found) == 1 else None
    return Clue(weight, reason, rival, is_own_guess=True)


def _printings(schema: Schema, field: FieldDef, pages: Sequence[PageWords]) -> dict[Caption, list[_Printing]]:
    """Returns the first printing of each of a caption's values, for the captions that have few."""
    found: dict[Caption, dict[str, _Printing]] = defaultdict(dict)
    for flow in map(page_flow, [*pages[:_FIRST_PAGES], *pages[_FIRST_PAGES:][-1:]]):
        for span in flow.spans(schema, field):
            for words, figures, is_above in _captions_at(flow, span.start):
                caption = f"{words.casefold()} {figures} {is_above:d}"
                found[caption].setdefault(span.value.key, _Printing(flow, span, words))
            if field.kind == "date" and not found[_FIRST]:
                found[_FIRST][span.value.key] = _Printing(flow, span, "")
    return {caption: list(values.values()) for caption, values in found.items() if len(values) <= _MOST_VALUES}


def _captions_at(flow: Flow, start: int) -> Iterator[tuple[str, int, bool]]:
    """Yields the words before a value on its row and, unless those are in its own segment, the words above it."""
    before = _FIGURE.sub("0", flow.text[max(0, start - _REACH) : start].rpartition("\n")[2])
    if beside := _CAPTION.search(before):
        yield beside["words"].strip(" ./#-"), beside["figures"].count("0"), False
    in_segment = before.rpartition("\t")[2]
    if not any(map(str.isalpha, in_segment)) and (above := flow.above(start)) and not _FIGURE.search(above):
        yield above.strip(" :"), in_segment.count("0"), True


def _keys(found: list[_Printing]) -> tuple[str, ...]:
    values = [each.span.value for each in found]
    return tuple(reading.key for value in values for reading in value.readings or (value,))
