"""What a document's own pages say of its labels. For worker processes."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

from projects.editing.warnings import box_warning
from projects.pages.source import Source
from projects.pages.words import cached_words, page_words
from projects.review.audit import weights
from projects.review.audit.clues import AuditedLabel, Clue, Rival, quoted
from projects.review.audit.misreading import Misreading, difference
from projects.suggest.rules import Candidate, candidates
from projects.suggest.rules.weights import ENOUGH
from schema.fields import Schema
from schema.labels import Place, Slot, first_printing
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
_LOOKALIKE_CAPTION = 0.85
"""`locate` scores an exact match lower than this only beside a caption that marks something else."""
_CLOSE = 0.1
"""A candidate whose score is this near the best one's contests it."""
_PARSED = ("date", "money", "number", "percent", "currency")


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


NO_EVIDENCE = PageEvidence()


class DocumentEvidence(NamedTuple):
    locale: Locale
    labels: dict[Slot, PageEvidence]


class _PrintedValue(NamedTuple):
    value: Value
    printed: str
    places: tuple[Place, ...]


def examine(schema: Schema, source: Source, labels: Sequence[AuditedLabel]) -> DocumentEvidence:
    """Reads a document's pages, and returns what they say of its labels."""
    boxed = {place.page for subject in labels for place in subject.label.places}
    wanted = boxed | {*source.page_numbers[:FIRST_PAGES], len(source.pages)}
    pages = []
    for number in source.page_numbers:
        page = page_words(source, number) if number in wanted else cached_words(source, number)
        if page:
            pages.append(page)
    schema = for_document(schema, pages, source.locale)
    return DocumentEvidence(schema.locale, examine_words(schema, pages, labels, whole=len(pages) == len(source.pages)))


def examine_words(
    schema: Schema, pages: Sequence[PageWords], labels: Sequence[AuditedLabel], *, whole: bool = True
) -> dict[Slot, PageEvidence]:
    """Returns what these pages say of each label. Unless they are the `whole` document, a value may be on another."""
    if not any(page.words for page in pages):
        return {}
    whole = whole and not any(page.unread for page in pages)
    return {subject.slot: _evidence(schema, pages, subject, whole) for subject in labels}


def _evidence(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel, whole: bool) -> PageEvidence:
    is_schema_field = not (subject.slot.row or subject.label.test)
    ranked = candidates(schema, subject.field, pages) if is_schema_field else []
    answer, contested = _rules_answer(schema, subject, ranked)
    evidence = _by_printed_value(schema, pages, subject, whole) if _is_comparable(pages, subject) else NO_EVIDENCE
    return evidence._replace(answer=answer, contested=contested, from_text=_is_text_layer(pages))


def _is_text_layer(pages: Sequence[PageWords]) -> bool:
    return all(page.source == "text" for page in pages)


def _is_comparable(pages: Sequence[PageWords], subject: AuditedLabel) -> bool:
    """Returns whether the label's value should be among the words that were read."""
    label = subject.label
    if label.state != "found" or subject.field.kind == "checkbox" or any(place.text for place in label.places):
        return False
    return not any(page.has_unread(place.box) for place in label.places for page in pages if page.page == place.page)


def _by_printed_value(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel, whole: bool) -> PageEvidence:
    """Compares a label with the words in its box or, if there are none, with the words most like it."""
    found = _locate(schema, pages, subject)
    exact = next((each for each in found if _is_exact(schema, subject, each)), None)
    is_printed = exact is not None
    clues = [*_settled(schema, subject), *_other_unit(schema, pages, subject)]
    if boxed := _boxed(schema, pages, subject):
        if box_warning(schema, subject.field, subject.label, pages):
            clues.append(_differing(schema, pages, subject, boxed, "Its box reads", is_elsewhere=is_printed))
        else:
            is_printed = True
    elif not exact:
        clues += _not_printed(schema, pages, subject, found, whole)
    if exact and _has_other_caption(subject, exact):
        clues.append(Clue(weights.OTHER_CAPTION, "Its caption on the page seems to mark something else."))
    places = found[0].places if found and not subject.label.places else ()
    return PageEvidence(tuple(clues), places=places, is_printed=is_printed)


def _locate(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> list[Found]:
    field, printed = subject.field, subject.label.printed
    # A choice or an alias is printed in other words than it is stored in.
    is_spelt_so = field.kind in _PARSED or matches(normalise(schema, field, printed or ""), subject.value)
    return locate(schema, field, pages, subject.value, printed if is_spelt_so else None)


def _has_other_caption(subject: AuditedLabel, found: Found) -> bool:
    return subject.field.kind in _PARSED and not subject.slot.row and found.score < _LOOKALIKE_CAPTION


def _not_printed(
    schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel, alike: list[Found], whole: bool
) -> list[Clue]:
    """Returns the clue, if any, against a value that the pages don't print. `alike` holds what is like it."""
    if alike:
        best = alike[0]
        seen = _PrintedValue(normalise(schema, subject.field, best.printed), best.printed, best.places)
        return [_differing(schema, pages, subject, seen, "The page has", is_elsewhere=False)]
    if not whole or subject.field.add_up:
        return []
    return [_printed_swapped(schema, pages, subject) or _missing(schema, pages, subject)]


def _is_exact(schema: Schema, subject: AuditedLabel, found: Found) -> bool:
    """Returns whether those words are the label's value, and not only like it."""
    there = normalise(schema, subject.field, found.printed)
    is_worded = subject.field.kind in ("text", "code", "iban")
    return may_match(there, subject.value) or not (is_worded or (there.fits and subject.field.kind in _PARSED))


def _settled(schema: Schema, subject: AuditedLabel) -> Iterator[Clue]:
    """Yields the reading that this document gives to a label which still has two."""
    if not subject.value.ambiguous:
        return
    read = normalise(schema, subject.field, subject.value.text)
    if not read.ambiguous:
        printed = subject.label.printed or subject.value.text
        yield Clue(weights.OTHER_VALUE, f"On this document it is {read.text}.", subject.rival(read, (), printed))


def _other_unit(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> Iterator[Clue]:
    """Yields a clue if the page has the number, but only with another currency or unit."""
    true = subject.value
    found = locate_matches(schema, subject.field, pages, true) if true.unit and not true.ambiguous else []
    others = [other_unit(true, match.flow.text, match.start, match.end) for _, match in found]
    if others and all(others):
        first = found[0][0]
        printed = f"{first.printed} {others[0]}"
        rival = subject.rival(true._replace(unit=others[0]), first.places, printed)
        yield Clue(weights.OTHER_VALUE * _legibility(pages, first.places), f"The page has {quoted(printed)}.", rival)


def _rules_answer(schema: Schema, subject: AuditedLabel, ranked: list[Candidate]) -> tuple[Rival | None, bool]:
    """Returns the rules' answer if they have one, and whether they find the label nearly as likely."""
    if not ranked or ranked[0].score < ENOUGH:
        return None, False
    best = ranked[0]
    if subject.label.value is None and means_absent(schema, subject.field, best.value.text):
        return None, False
    if not matches(best.value, subject.value) and is_no_answer(schema, subject.field, best.value.text):
        return None, False
    contested = any(may_match(each.value, subject.value) and each.score >= best.score - _CLOSE for each in ranked[1:])
    return subject.rival(best.value, best.places, best.printed), contested


def _boxed(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> _PrintedValue | None:
    """Returns the value that the words in the label's first printing would give."""
    own = first_printing(subject.label.places)
    picks = [pick(schema, subject.field, page, indices) for page in pages if (indices := _words_at(page, own))]
    if not picks:
        return None
    printed = " ".join(each.printed for each in picks)
    if len(picks) == 1 and picks[0].value.strip():
        return _PrintedValue(value_of(subject.field, picks[0].label()), printed, tuple(own))
    return _PrintedValue(normalise(schema, subject.field, printed), printed, tuple(own))


def _words_at(page: PageWords, places: Sequence[Place]) -> list[int]:
    return sorted({index for place in places if place.page == page.page for index in words_in(page, place.box)})


def _differing(
    schema: Schema,
    pages: Sequence[PageWords],
    subject: AuditedLabel,
    seen: _PrintedValue,
    opening: str,
    *,
    is_elsewhere: bool,
) -> Clue:
    """Returns the clue that other words give. `is_elsewhere` says that the label's own value is printed too."""
    if not seen.value.text or may_match(seen.value, subject.value):
        return Clue(0)
    if subject.field.kind in (*_PARSED, "choice"):
        clue = _other_value(subject, seen, opening)
    else:
        misreading = difference(subject.label.value or "", seen.value.text)
        weight = _weight_of(misreading, len(subject.value.key), is_elsewhere)
        if _is_text_layer(pages):  # which makes no slips
            weight = max(weight, weights.OTHER_DIGIT)
        mended = normalise(schema, subject.field, misreading.mended)
        clue = Clue(weight, misreading.sentence(opening), subject.rival(mended, seen.places))
    return clue._replace(weight=clue.weight * _legibility(pages, seen.places))


def _other_value(subject: AuditedLabel, seen: _PrintedValue, opening: str) -> Clue:
    if not seen.value.fits:
        return Clue(weights.OTHER_LETTERS, f"{opening} {quoted(seen.printed)}, which is no {subject.field.kind} value.")
    reason = f"{opening} {quoted(seen.printed)}."
    if _swapped(subject) == seen.value.text:
        reason += " Day and month are swapped."
    return Clue(weights.OTHER_VALUE, reason, subject.rival(seen.value, seen.places, seen.printed))


def _weight_of(misreading: Misreading, length: int, is_elsewhere: bool) -> float:
    """Returns the weight of a difference from a text of this length. A digit counts less amid other slips."""
    if misreading.digits + misreading.others > max(2, length // 5):
        return weights.WRONG_BOX if is_elsewhere else weights.OTHER_WORDS
    if misreading.digits:
        return weights.OTHER_DIGIT / (1 + 0.1 * misreading.others)
    return weights.OTHER_LETTERS if misreading.others else 0


def _printed_swapped(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> Clue | None:
    """Returns a clue if the pages print the label's date with its day and month swapped."""
    swapped = _swapped(subject)
    if swapped is None:
        return None
    value = normalise(schema, subject.field, swapped)
    found = locate(schema, subject.field, pages, value)
    if not found:
        return None
    reason = f"The page has {quoted(found[0].printed)}. Day and month are swapped."
    return Clue(weights.OTHER_VALUE, reason, subject.rival(value, found[0].places))


def _missing(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> Clue:
    trust = fmean(word.confidence for page in pages for word in page.words) ** 2
    weight = weights.NOT_ON_PAGE * trust
    texts = (" ".join(word.text for word in page.words) for page in pages)
    if subject.field.kind in _PARSED and not any(find_spans(schema, subject.field, text) for text in texts):
        weight *= weights.SHARE_IF_NONE_OF_ITS_KIND
    return Clue(weight, "The value is nowhere among the page's words.")


def _swapped(subject: AuditedLabel) -> str | None:
    """Returns the label's date with its day and month swapped, if that is another date."""
    parts = (subject.label.value or "").split("-")
    if subject.field.kind != "date" or subject.value.ambiguous or len(parts) != 3:
        return None
    year, month, day = parts
    return f"{year}-{day}-{month}" if month != day and day <= "12" else None


def _legibility(pages: Sequence[PageWords], places: Sequence[Place]) -> float:
    """Returns how far to trust the words at these places, from 0 to 1."""
    confidences = []
    for page, place in product(pages, places):
        if place.page == page.page:
            confidences += [page.words[index].confidence for index in words_in(page, place.box)]
    return fmean(confidences) ** 4 if confidences else 1.0
