"""What a document's own pages say of its labels. For worker processes."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

from projects.editing.warnings import box_warning
from projects.pages import word_cache
from projects.pages.source import Source
from projects.pages.words import cached_words, page_words
from projects.review.audit.evidence import weights
from projects.review.audit.evidence.captions import Captioned, captioned_values
from projects.review.audit.evidence.clues import AuditedLabel, Clue, Doubt, Rival, quoted
from projects.review.audit.evidence.date_orders import DateReading, date_reading
from projects.review.audit.evidence.misreading import Misreading, difference
from projects.review.audit.evidence.slips import PrintedSlip, printed_slips
from projects.suggest.rules import Candidate, candidates
from projects.suggest.rules.reading import sole_captioned
from projects.suggest.rules.weights import ENOUGH
from projects.system.collector import without_collector
from schema.fields import Schema
from schema.labels import Place, Slot, first_printing
from schema.locale.localising import for_document
from schema.locales import Locale
from schema.normalise import Value, find_spans, normalise
from schema.page.finding import other_unit
from schema.page.flows import page_flow
from schema.page.locate import locate, locate_matches
from schema.page.picking import Found, pick, words_in
from schema.text import letters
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
    slips: tuple[PrintedSlip, ...] = ()
    """For a value that is not printed."""
    date: DateReading | None = None


NO_EVIDENCE = PageEvidence()


class DocumentEvidence(NamedTuple):
    locale: Locale
    labels: dict[Slot, PageEvidence]
    captioned: dict[str, Captioned]
    entries: word_cache.Entries = ()
    """What the cache held of its words when they were read."""


class _PrintedValue(NamedTuple):
    value: Value
    printed: str
    places: tuple[Place, ...]


@without_collector()  # it saves a tenth, and one search afterwards finds the pages' cycles
def examine(schema: Schema, source: Source, labels: Sequence[AuditedLabel]) -> DocumentEvidence:
    """Reads a document's pages, and returns what they say of its labels."""
    boxed = {place.page for subject in labels for place in subject.label.places}
    wanted = boxed | {*source.page_numbers[:FIRST_PAGES], len(source.pages)}
    read = {number: page_words(source, number) for number in source.page_numbers if number in wanted}
    entries = word_cache.entries(source)
    pages = [page for number in source.page_numbers if (page := read.get(number) or cached_words(source, number))]
    schema = for_document(schema, pages, source.locale)
    evidence = examine_words(schema, pages, labels, whole=len(pages) == len(source.pages))
    fields = (subject.field for subject in labels if not subject.slot.row)
    return DocumentEvidence(schema.locale, evidence, captioned_values(schema, pages, fields), entries)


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
    ranked = _candidates(schema, pages, subject) if is_schema_field else []
    answer, contested = _rules_answer(schema, subject, ranked)
    follows = any(best.why and matches(best.value, subject.value) for best in ranked[:1])
    evidence = NO_EVIDENCE
    if _is_comparable(pages, subject) and not follows:
        evidence = _by_printed_value(schema, pages, subject, whole)
        if read_otherwise := (*_settled(schema, subject), *_other_unit(schema, pages, subject)):
            evidence = evidence._replace(clues=(*read_otherwise, *evidence.clues), is_printed=False)
    return evidence._replace(answer=answer, contested=contested, from_text=_is_text_layer(pages))


def _candidates(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> list[Candidate]:
    """Returns what the rules find. They look no further if the field's captions lead to the label and nowhere else."""
    sole = sole_captioned(schema, subject.field, pages)
    if sole and matches(sole.value, subject.value):  # on invoices, this halves the rules' time
        return [sole]
    return candidates(schema, subject.field, pages)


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
    box_differs = bool(box_warning(schema, subject.field, subject.label, pages))
    if not box_differs and _has_words(pages, subject):
        if subject.field.kind != "date" and not _has_captions(subject):
            return PageEvidence(is_printed=True)  # searching for each cell would double the audit's time
        return _by_printings(schema, pages, subject, _locate(schema, pages, subject))._replace(is_printed=True)
    found = _locate(schema, pages, subject)
    evidence = _by_printings(schema, pages, subject, found)
    if box_differs and (boxed := _boxed(schema, pages, subject)):
        against = [_differing(schema, pages, subject, boxed, "Its box reads", is_elsewhere=evidence.is_printed)]
    else:
        against = [] if evidence.is_printed else _not_printed(schema, pages, subject, found, whole)
    slips = printed_slips(schema, pages, subject) if against and not evidence.is_printed else ()
    return evidence._replace(clues=(*evidence.clues, *against), slips=slips)


def _by_printings(
    schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel, found: list[Found]
) -> PageEvidence:
    """Returns what the value's own printings say. `found` also holds words that are only like it."""
    exact = [each for each in found if _is_exact(schema, subject, each)]
    clues = []
    if exact and _has_captions(subject) and exact[0].score < _LOOKALIKE_CAPTION:
        reason = "The caption beside it on the page seems to belong to another field."
        clues.append(Clue(weights.OTHER_CAPTION, reason, doubt=Doubt.OTHER_CAPTION))
    places = found[0].places if found and not subject.label.places else ()
    date = date_reading(schema, pages, subject, exact)
    return PageEvidence(tuple(clues), places=places, is_printed=bool(exact), date=date)


def _has_words(pages: Sequence[PageWords], subject: AuditedLabel) -> bool:
    """Returns whether any words were read in the label's first printing."""
    return any(_words_at(page, first_printing(subject.label.places)) for page in pages)


def _locate(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> list[Found]:
    field, printed = subject.field, subject.label.printed
    # A choice or an alias is printed in other words than it is stored in.
    is_spelt_so = field.kind in _PARSED or matches(normalise(schema, field, printed or ""), subject.value)
    return locate(schema, field, pages, subject.value, printed if is_spelt_so else None)


def _has_captions(subject: AuditedLabel) -> bool:
    return subject.field.kind in _PARSED and not subject.slot.row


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
    return [_missing(schema, pages, subject)]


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
        weight = _weight_of_other_value(pages) * _legibility(pages, first.places)
        yield Clue(weight, f"The page has {quoted(printed)}.", rival)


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
    return subject.rival(best.value, best.places, best.printed)._replace(is_inferred=bool(best.why)), contested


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
        clue = _other_value(subject, seen, opening, _weight_of_other_value(pages))
    else:
        clue = _other_text(schema, pages, subject, seen, opening, is_elsewhere=is_elsewhere)
    return clue._replace(weight=clue.weight * _legibility(pages, seen.places))


def _weight_of_other_value(pages: Sequence[PageWords]) -> float:
    return weights.OTHER_VALUE if _is_text_layer(pages) else weights.OTHER_VALUE_BY_OCR


def _other_value(subject: AuditedLabel, seen: _PrintedValue, opening: str, weight: float) -> Clue:
    if not seen.value.fits:
        reason = f"{opening} {quoted(seen.printed)}, which doesn't fit this field's kind ({subject.field.kind})."
        return Clue(weights.OTHER_LETTERS, reason, doubt=Doubt.OTHER_WORDS)
    rival = subject.rival(seen.value, seen.places, seen.printed)
    return Clue(weight, f"{opening} {quoted(seen.printed)}.", rival, Doubt.OTHER_VALUE)


def _other_text(
    schema: Schema,
    pages: Sequence[PageWords],
    subject: AuditedLabel,
    seen: _PrintedValue,
    opening: str,
    *,
    is_elsewhere: bool,
) -> Clue:
    misreading = difference(subject.label.value or "", seen.value.text)
    weight = _weight_of(misreading, len(subject.value.key), is_elsewhere)
    if _is_text_layer(pages) and not _is_cut_short(subject, seen.value):  # it makes no slips
        weight = max(weight, weights.OTHER_VALUE if misreading.digits else weights.OTHER_DIGIT)
    rival = subject.rival(normalise(schema, subject.field, misreading.mended), seen.places)
    doubt = Doubt.OTHER_DIGIT if misreading.digits else Doubt.OTHER_WORDS
    return Clue(weight, misreading.sentence(opening), rival, doubt)


def _is_cut_short(subject: AuditedLabel, seen: Value) -> bool:
    """Returns whether a text is printed without its last letters, as where a form has no room for a name."""
    rest = subject.value.key.removeprefix(seen.key)
    return subject.field.kind == "text" and rest != subject.value.key and any(map(str.isalpha, rest))


def _weight_of(misreading: Misreading, length: int, is_elsewhere: bool) -> float:
    """Returns the weight of a difference from a text of this length. A digit counts less amid other slips."""
    if misreading.digits + misreading.others > max(2, length // 5):
        return weights.WRONG_BOX if is_elsewhere else weights.OTHER_WORDS
    if misreading.digits:
        return weights.OTHER_DIGIT / (1 + 0.1 * misreading.others)
    return weights.OTHER_LETTERS if misreading.others else 0


def _missing(schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel) -> Clue:
    trust = fmean(word.confidence for page in pages for word in page.words) ** 2
    weight = weights.NOT_ON_PAGE * trust
    texts = (" ".join(word.text for word in page.words) for page in pages)
    if subject.field.kind in _PARSED and not any(find_spans(schema, subject.field, text) for text in texts):
        weight *= weights.SHARE_IF_NONE_OF_ITS_KIND
    elif subject.field.kind == "text" and _has_its_words(pages, subject):
        weight *= weights.SHARE_IF_WORDS_ARE_THERE
    return Clue(weight, "This value was not found on the page.", doubt=Doubt.NOWHERE)


def _has_its_words(pages: Sequence[PageWords], subject: AuditedLabel) -> bool:
    """Returns whether a line of the pages has the label's numbers, and words that make up half of its letters."""
    own = set(map(letters, subject.value.text.split()))
    numbers = set(filter(str.isdecimal, own))
    for page in pages:
        for line in page_flow(page).text.split("\n"):
            shared = own.intersection(map(letters, line.split()))
            if numbers <= shared and 2 * len("".join(shared)) >= len("".join(own)):
                return True
    return False


def _legibility(pages: Sequence[PageWords], places: Sequence[Place]) -> float:
    """Returns how far to trust the words at these places, from 0 to 1."""
    confidences = []
    for page, place in product(pages, places):
        if place.page == page.page:
            confidences += [page.words[index].confidence for index in words_in(page, place.box)]
    return fmean(confidences) ** 4 if confidences else 1.0
