"""What a document's own pages say of its labels. For worker processes."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from projects.editing.warnings import box_warning
from projects.pages.source import Source
from projects.pages.words import cached_words, page_words
from projects.review.audit.clues import AuditedLabel, Clue, Rival, quoted
from projects.review.audit.slips import difference
from projects.suggest.rules import Candidate, candidates
from projects.suggest.rules.weights import ENOUGH
from schema.fields import Schema
from schema.labels import Place, Slot
from schema.locale.localising import for_document
from schema.locales import Locale
from schema.normalise import Value, find_spans, normalise
from schema.page.finding import other_unit
from schema.page.locate import locate, locate_matches
from schema.page.picking import Found, pick, words_in
from schema.values.compare import is_no_answer, matches, may_match, means_absent
from schema.values.stored import value_of
from schema.words import PageWords

FIRST_PAGES = 5
"""These are read, with the last page and any that has a label's box."""
_MISSING, _OTHER_VALUE, _OTHER_DIGIT, _OTHER_WORDS, _OTHER_LETTERS, _WRONG_BOX = 2.5, 3.5, 3.0, 1.5, 0.6, 2.0
_MISCAPTIONED = 1.0
_LOOKALIKE_CAPTION = 0.85
"""`locate` scores an exact match lower than this only beside a caption that marks something else."""
_CLOSE = 0.1
_TYPED = ("date", "money", "number")


class PageEvidence(NamedTuple):
    clues: tuple[Clue, ...] = ()
    answer: Rival | None = None
    """What the rules take the field to be."""
    contested: bool = False
    """The rules find the label nearly as likely as their answer."""
    places: tuple[Place, ...] = ()
    """Where a value that has no box seems to be printed."""
    is_printed: bool = False
    """The value is on the page, character for character."""
    from_text: bool = False
    """The words came from a text layer, not from OCR."""


class _Words(NamedTuple):
    value: Value
    printed: str
    places: tuple[Place, ...]


class Seen(NamedTuple):
    locale: Locale
    sights: dict[Slot, PageEvidence]


def look(schema: Schema, source: Source, labels: Sequence[AuditedLabel]) -> Seen:
    boxed = {place.page for subject in labels for place in subject.label.places}
    wanted = boxed | {*source.page_numbers[:FIRST_PAGES], len(source.pages)}
    read = ((page_words if number in wanted else cached_words)(source, number) for number in source.page_numbers)
    pages = [page for page in read if page]
    schema = for_document(schema, pages, source.locale)
    return Seen(schema.locale, look_at_words(schema, pages, labels, whole=len(pages) == len(source.pages)))


def look_at_words(
    schema: Schema, pages: Sequence[PageWords], labels: Sequence[AuditedLabel], *, whole: bool = True
) -> dict[Slot, PageEvidence]:
    """Without the `whole` document, a value that isn't found may be on another page."""
    if not any(page.words for page in pages):
        return {}
    whole = whole and not any(page.unread for page in pages)
    from_text = all(page.source == "text" for page in pages)
    return {subject.slot: _sight(schema, pages, subject, whole)._replace(from_text=from_text) for subject in labels}


def _sight(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel, whole: bool) -> PageEvidence:
    field, label = subject.field, subject.label
    ranked = [] if subject.slot.row or label.test else candidates(schema, field, pages)
    answer, contested = _answer(schema, subject, ranked)
    if label.state != "found" or field.kind == "checkbox" or any(place.text for place in label.places):
        return PageEvidence((), answer, contested)
    if any(page.has_unread(place.box) for place in label.places for page in pages if page.page == place.page):
        return PageEvidence((), answer, contested)
    # A choice or an alias is printed in other words than it is stored in.
    is_spelt_so = field.kind in _TYPED or matches(normalise(schema, field, label.printed or ""), subject.value)
    found = locate(schema, field, pages, subject.value, label.printed if is_spelt_so else None)
    exact = [each for each in found if _is_exact(schema, subject, each)]
    boxed = _boxed(schema, pages, subject)
    differs = boxed is not None and bool(box_warning(schema, field, label, pages))
    clues = [*_settled(schema, subject), *_other_unit(schema, pages, subject)]
    if boxed and differs:
        clues.append(_differing(schema, pages, subject, boxed, "Its box reads", elsewhere=bool(exact)))
    elif not boxed and not exact and found:
        seen = _Words(normalise(schema, field, found[0].printed), found[0].printed, found[0].places)
        clues.append(_differing(schema, pages, subject, seen, "The page has", elsewhere=False))
    elif not boxed and not exact and whole and not field.add_up:
        clues += _missing(schema, pages, subject)
    if exact and field.kind in _TYPED and not subject.slot.row and exact[0].score < _LOOKALIKE_CAPTION:
        clues.append(Clue(_MISCAPTIONED, "Its caption on the page seems to mark something else."))
    places = () if label.places or not found else found[0].places
    return PageEvidence(tuple(clues), answer, contested, places, bool(exact) or (boxed is not None and not differs))


def _is_exact(schema: Schema, subject: AuditedLabel, found: Found) -> bool:
    """Whether those words are the label's value, and not only like it."""
    there = normalise(schema, subject.field, found.printed)
    is_worded = subject.field.kind in ("text", "code")
    return may_match(there, subject.value) or not (is_worded or (there.fits and subject.field.kind in _TYPED))


def _settled(schema: Schema, subject: AuditedLabel) -> Iterator[Clue]:
    """The reading that this document gives to a label which still has two."""
    if subject.value.ambiguous and not (read := normalise(schema, subject.field, subject.value.text)).ambiguous:
        printed = subject.label.printed or subject.value.text
        yield Clue(_OTHER_VALUE, f"On this document it is {read.text}.", subject.rival(read, (), printed))


def _other_unit(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> Iterator[Clue]:
    """The page has the number, but only with another currency or unit."""
    true = subject.value
    found = locate_matches(schema, subject.field, pages, true) if true.unit and not true.ambiguous else []
    others = [other_unit(true, match.flow.text, match.start, match.end) for _, match in found]
    if others and all(others):
        first = found[0][0]
        printed = f"{first.printed} {others[0]}"
        rival = subject.rival(true._replace(unit=others[0]), first.places, printed)
        yield Clue(_OTHER_VALUE * _legibility(pages, first.places), f"The page has {quoted(printed)}.", rival)


def _answer(schema: Schema, subject: AuditedLabel, ranked: list[Candidate]) -> tuple[Rival | None, bool]:
    if not ranked or (best := ranked[0]).score < ENOUGH:
        return None, False
    if subject.label.value is None and means_absent(schema, subject.field, best.value.text):
        return None, False
    if not matches(best.value, subject.value) and is_no_answer(schema, subject.field, best.value.text):
        return None, False
    contested = any(may_match(each.value, subject.value) and each.score >= best.score - _CLOSE for each in ranked[1:])
    return subject.rival(best.value, best.places, best.printed), contested


def _boxed(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> _Words | None:
    """What the words in the label's first printing would give."""
    own = [place for place in subject.label.places if place.printing == subject.label.places[0].printing]
    picks = [
        pick(schema, subject.field, page, indices)
        for page in pages
        if (indices := sorted({at for place in own if place.page == page.page for at in words_in(page, place.box)}))
    ]
    if not picks:
        return None
    printed = " ".join(each.printed for each in picks)
    if len(picks) == 1 and picks[0].value.strip():
        return _Words(value_of(subject.field, picks[0].label()), printed, tuple(own))
    return _Words(normalise(schema, subject.field, printed), printed, tuple(own))


def _differing(
    schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel, seen: _Words, has: str, *, elsewhere: bool
) -> Clue:
    field, ours, value = subject.field, subject.label.value or "", seen.value
    if not value.text or may_match(value, subject.value):
        return Clue(0)
    trust = _legibility(pages, seen.places)
    if field.kind in _TYPED or field.kind == "choice":
        if not value.fits:
            return Clue(_OTHER_LETTERS * trust, f"{has} {quoted(seen.printed)}, which is no {field.kind} value.")
        swapped = " Day and month are swapped." if _swapped(subject) == value.text else ""
        rival = subject.rival(value, seen.places, seen.printed)
        return Clue(_OTHER_VALUE * trust, f"{has} {quoted(seen.printed)}.{swapped}", rival)
    gap = difference(ours, value.text)
    is_small = gap.digits + gap.others <= max(2, len(subject.value.key) // 5)
    if gap.digits and is_small:
        weight = _OTHER_DIGIT / (1 + 0.1 * gap.others)
    elif not is_small:
        weight = _WRONG_BOX if elsewhere else _OTHER_WORDS
    else:
        weight = _OTHER_LETTERS if gap.others else 0
    if all(page.source == "text" for page in pages):  # a text layer makes no slips
        weight = max(weight, _OTHER_DIGIT)
    mended = normalise(schema, field, gap.mended)
    return Clue(weight * trust, gap.said(has), subject.rival(mended, seen.places))


def _missing(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> Iterator[Clue]:
    field = subject.field
    if (swapped := _swapped(subject)) and (found := locate(schema, field, pages, normalise(schema, field, swapped))):
        rival = subject.rival(normalise(schema, field, swapped), found[0].places)
        yield Clue(_OTHER_VALUE, f"The page has {quoted(found[0].printed)}. Day and month are swapped.", rival)
        return
    trust = fmean(word.confidence for page in pages for word in page.words) ** 2
    # Where OCR found nothing of the kind, it more likely missed the value.
    has_kind = field.kind not in _TYPED or any(
        find_spans(schema, field, " ".join(word.text for word in page.words)) for page in pages
    )
    yield Clue(_MISSING * trust * (1 if has_kind else 0.5), "The value is nowhere among the page's words.")


def _swapped(subject: AuditedLabel) -> str | None:
    parts = (subject.label.value or "").split("-")
    if subject.field.kind != "date" or subject.value.ambiguous or len(parts) != 3:
        return None
    if parts[1] == parts[2] or parts[2] > "12":
        return None
    return f"{parts[0]}-{parts[2]}-{parts[1]}"


def _legibility(pages: Sequence[PageWords], places: Sequence[Place]) -> float:
    sure = [
        page.words[index].confidence
        for page in pages
        for place in places
        if place.page == page.page
        for index in words_in(page, place.box)
    ]
    return fmean(sure) ** 4 if sure else 1.0
