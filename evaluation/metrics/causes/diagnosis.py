"""The cause of one failure, from the two values, the boxes, and the page's words as far as they are known."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import groupby

from evaluation.metrics.causes import values
from evaluation.metrics.causes.cause import Cause, Diagnosis, Failure, quoted
from evaluation.metrics.causes.difference import LONGEST_COMPARED
from evaluation.scoring.outcomes import FAILURES, DocumentScore
from schema.fields import Schema
from schema.labels import Label, Place
from schema.locale.evidence import FIRST_PAGES, document_locale
from schema.normalise import BY_CONVENTION, Value, normalise
from schema.page.at_place import caption_above, caption_at, covers, text_at, touch
from schema.page.captions import is_caption_of
from schema.page.layout import per_page
from schema.page.locate import locate
from schema.page.picking import Found
from schema.text import clean
from schema.values.compare import may_match
from schema.values.verdicts import NO_ANSWER
from schema.words import PageWords

Pages = Sequence[PageWords]
_NO_WORDS = "The values alone show no cause, and the page's words have not been read."
_locale_of = lru_cache(1)(document_locale)  # it takes longer than the rest of a diagnosis


class _Evidence:
    """What is known of an answer that is wrong or invented. The pages are searched only if the cause turns on that."""

    def __init__(self, failure: Failure, pages: Pages | None) -> None:
        self.failure = failure
        self.pages = pages
        self.slip = values.slip(failure)
        self.edits = values.characters_off(failure)
        """How many characters differ, if few enough for a misreading."""

    @cached_property
    def true_places(self) -> list[Place]:
        """The label's, and wherever else the true value is printed."""
        label = self.failure.label
        printings = _printings(self.failure, self.pages, self.failure.true, label.printed)
        return [*label.places, *(place for each in printings for place in each.places)]

    @property
    def has_true_place(self) -> bool:
        return bool(self.failure.label.places or self.true_places)

    @cached_property
    def printings(self) -> list[Found]:
        """Of the answer."""
        return _printings(self.failure, self.pages, self.failure.given, self.failure.answer.value)

    @property
    def is_printed_in_box(self) -> bool:
        return _first_at(self.printings, self.failure.answer.places) is not None


def failure_of(schema: Schema, document: DocumentScore, name: str) -> Failure | None:
    """Returns the field's failure, or None unless it is wrong, missing or invented."""
    verdict = document.verdicts.get(name)
    if verdict is None or verdict.outcome not in FAILURES:
        return None
    field, truth = schema.field(name) or document.extra_fields.get(name), document.truth
    if field is None or name not in truth.fields:  # the label may have been removed since it was scored
        return None
    schema, answer = document.answers_schema(schema, name), document.answers.get(name, NO_ANSWER)
    return Failure(schema, field, truth.fields[name], answer, truth, document.subject.locale)


def diagnose(failure: Failure, pages: Pages | None = None) -> Diagnosis:
    """Finds the failure's cause. `pages` is the words of every page, or None where they are not known."""
    if pages and failure.field.kind in BY_CONVENTION:
        locale = _locale_of(tuple(pages[:FIRST_PAGES]), failure.locale).completed_by(failure.schema.locale)
        failure = replace(failure, schema=failure.schema.in_locale(locale))
    return _allowing_for_unread(_cause(failure, pages), failure, pages or ())._replace(given=failure.given)


def cause_of(failure: Failure, pages: Pages | None) -> Cause:
    """Returns the cause that `diagnose` finds, without the evidence."""
    label = failure.label
    is_missing = not (failure.answer.value or failure.answer.wrong_shape)
    # Where exactly it is printed matters only to the evidence, and finding that is half of the time.
    if pages and is_missing and label.state == "found" and failure.field.kind != "checkbox":
        printed = f" {clean(label.printed or label.value or '')} "
        if any(printed in line for page in pages for line in _lines(page)):
            return "overlooked"
    return diagnose(failure, pages).cause


@per_page
def _lines(page: PageWords) -> list[str]:
    """Returns the runs of words as their source saw them, with a space before and after each word."""
    runs = groupby(page.words, lambda word: word.line)
    return [f" {' '.join(word.text for word in words)} " for _, words in runs]


def _allowing_for_unread(found: Diagnosis, failure: Failure, pages: Pages) -> Diagnosis:
    """Softens a cause that rests on the words lacking a value, where they leave writing out."""
    places = failure.answer.places if found.cause == "nowhere" else failure.label.places
    for page in pages:
        is_there = any(page.has_unread(place.box) for place in places if place.page == page.page)
        if is_there or (page.unread and not places):
            if found.cause == "nowhere":
                return found._replace(cause="unknown", why=f"It may stand in writing that is unread. {page.notice}")
            if found.cause == "illegible":
                return found._replace(why=f"{found.why} {page.notice}")
    return found


def _cause(failure: Failure, pages: Pages | None) -> Diagnosis:
    if failure.answer.wrong_shape:
        return Diagnosis("wrong_shape", "The reader's JSON doesn't follow the schema here.")
    if not failure.given.text:
        return _missing(failure, pages)
    if failure.field.kind == "checkbox":
        return _checkbox(failure)
    evidence = _Evidence(failure, pages)
    if failure.answer.places:
        return _with_box(evidence)._replace(places=failure.answer.places, ours=False)
    return _without_box(evidence)


def _printings(failure: Failure, pages: Pages | None, value: Value, printed: str | None) -> list[Found]:
    if not (pages and value.text) or len(value.text) > LONGEST_COMPARED:
        return []
    return locate(failure.schema, failure.field, pages, value, printed and printed[:LONGEST_COMPARED])


def _first_at(printings: list[Found], places: Sequence[Place]) -> Found | None:
    return next((each for each in printings if touch(each.places, places)), None)


def _with_box(evidence: _Evidence) -> Diagnosis:
    """Finds the cause where the reader says where it looked."""
    failure, pages = evidence.failure, evidence.pages
    boxes = failure.answer.places
    if failure.field.add_up and len(boxes) > 1 and not evidence.is_printed_in_box:
        return Diagnosis("elsewhere", f"It is worked out from the amounts in {len(boxes)} places.")
    if touch(boxes, failure.label.places) or touch(boxes, evidence.true_places):
        return _boxed_on_true_value(evidence)
    found = None
    if failure.label.value and not evidence.has_true_place:
        found = _with_no_true_place(evidence)
    if found is None and not evidence.is_printed_in_box:
        found = _not_printed_in_box(evidence)
    return found or _elsewhere(failure, pages, boxes)


def _boxed_on_true_value(evidence: _Evidence) -> Diagnosis:
    failure, pages, slip = evidence.failure, evidence.pages, evidence.slip
    is_unlike = not slip and evidence.edits is None
    if is_unlike and evidence.printings and not _first_at(evidence.printings, evidence.true_places):
        # A loose box, or a mistaken one.
        found = _elsewhere(failure, pages, evidence.printings[0].places)
        return found._replace(why=f"Its box is on the true value, but the answer is printed apart. {found.why}")
    is_one_off = slip and slip.cause == "cut_or_run_on" and evidence.edits == 1
    if is_one_off and covers(failure.answer.places, failure.label.places):
        slip = None  # it took the whole value, and lost a character in reading it
    return _in_place(failure, pages, slip)


def _with_no_true_place(evidence: _Evidence) -> Diagnosis | None:
    if evidence.slip:
        return evidence.slip
    if evidence.edits is not None:
        return Diagnosis("misread", f"{values.misreading(evidence.edits)} The label has no place to compare.")
    if evidence.pages is None and not values.twins(evidence.failure):
        return Diagnosis("unknown", _NO_WORDS)
    return None


def _not_printed_in_box(evidence: _Evidence) -> Diagnosis | None:
    pages = evidence.pages
    if pages is None:
        return None
    if evidence.slip or evidence.printings or text_at(pages, evidence.failure.answer.places):
        return evidence.slip
    return Diagnosis("nowhere", f"{_whose(pages)} has no words in its box, nor this value anywhere else.")


def _without_box(evidence: _Evidence) -> Diagnosis:
    """Finds the cause from where the answer is printed, or else from the values."""
    failure, slip = evidence.failure, evidence.slip
    if in_place := _first_at(evidence.printings, failure.label.places or evidence.true_places):
        return _in_place(failure, evidence.pages, slip)._replace(places=in_place.places, ours=True)
    twins = values.twins(failure)
    if slip and not twins and not (evidence.printings and slip.cause == "cut_or_run_on"):
        return slip
    return _taken_from_elsewhere(evidence, twins) or _misread_or_nowhere(evidence)


def _taken_from_elsewhere(evidence: _Evidence, twins: list[tuple[str, Label]]) -> Diagnosis | None:
    printings = evidence.printings
    if printings and (twins or evidence.edits is None or evidence.has_true_place):
        twin_places = [place for _, label in twins for place in label.places]
        source = _first_at(printings, twin_places) or printings[0]
        found = _elsewhere(evidence.failure, evidence.pages, source.places)
        guess = f" It is printed {len(printings)} times, so the box is our guess." if len(printings) > 1 else ""
        return found._replace(why=found.why + guess, places=source.places, ours=True)
    if twins:
        name, label = twins[0]
        return Diagnosis("elsewhere", f"It is the true value of {name}.", label.places, ours=True)
    return None


def _misread_or_nowhere(evidence: _Evidence) -> Diagnosis:
    pages = evidence.pages
    if evidence.edits is not None:
        rest = "Judged by the values alone." if pages is None else "It is printed in no other place."
        places = evidence.printings[0].places if evidence.printings else ()
        return Diagnosis("misread", f"{values.misreading(evidence.edits)} {rest}".strip(), places, ours=bool(places))
    if pages is None:
        return Diagnosis("unknown", _NO_WORDS)
    if not any(page.words for page in pages):
        return Diagnosis("unknown", "No words could be read on the page.")
    return Diagnosis("nowhere", f"{_whose(pages)} has no such value on any page.")


def _in_place(failure: Failure, pages: Pages | None, slip: Diagnosis | None) -> Diagnosis:
    """Finds the cause where the reader looked in the right place."""
    label, pages = failure.label, pages or ()
    if label.value is None:
        return Diagnosis("misread", f"It reads a value where the label says {(label.reason or '').replace('_', ' ')}.")
    if slip:
        return slip
    there = text_at(pages, label.places)
    if not (there and may_match(normalise(failure.schema, failure.field, there), failure.given)):
        return Diagnosis("misread", _how_misread(failure))
    if label.state == "found" and not _by_ocr(pages):
        return Diagnosis("doubtful_label", f"In the label's place the PDF says {quoted(there)}. Check the label.")
    doubt = "Our OCR reads the same there: see if the print or the label is at fault."
    return Diagnosis("misread", f"{_how_misread(failure)} {doubt}".strip())


def _how_misread(failure: Failure) -> str:
    edits = values.characters_off(failure)
    return "It is in the right place, but little of it is right." if edits is None else values.misreading(edits)


def _elsewhere(failure: Failure, pages: Pages | None, places: tuple[Place, ...]) -> Diagnosis:
    """Says where on the page the answer was taken from."""
    pages, place = pages or (), places[0]
    if caption := caption_at(pages, place):
        where = f"after {quoted(caption)}"
    elif caption := caption_above(pages, place):
        where = f"under {quoted(caption)}"
    else:
        where = _region(pages, place)
    if place.page > 1:
        where += f" on page {place.page}"
    return Diagnosis("elsewhere", f"It stands {where}. {_whose_place(failure, places, caption)}".strip())


def _whose_place(failure: Failure, places: tuple[Place, ...], caption: str) -> str:
    """Returns a sentence on the label that these places belong to, or nothing."""
    for name, label in values.twins(failure):
        if touch(label.places, places) or not label.places:
            return f"It is the true value of {name}."
    for name, label in values.other_labels(failure):
        if touch(label.places, places):
            return f"That is the place of {name}."
    if failure.label.value is None and is_caption_of(failure.field, caption):
        return "That is a caption of this field, so check the label."
    return ""


def _region(pages: Pages, place: Place) -> str:
    turn = next((page.turn for page in pages if page.page == place.page), 0)
    third = min(2, int(3 * place.box.turned(turn).centre[1]))
    return f"in the {('top', 'middle', 'bottom')[third]} third"


def _missing(failure: Failure, pages: Pages | None) -> Diagnosis:
    label = failure.label
    if label.state == "inferred":
        return Diagnosis("not_inferred", "The value is not printed as such, but follows from what is.")
    if failure.field.kind == "checkbox":
        return Diagnosis("unknown", "The page's words don't show whether a box is ticked.")
    if pages is None:
        return Diagnosis("unknown", _NO_WORDS)
    if printings := _printings(failure, pages, failure.true, label.printed):
        return _overlooked(label, pages, printings)
    if not _by_ocr(pages):
        return Diagnosis(
            "unknown", "The PDF's text doesn't hold the true value. It may be in a picture, or mislabelled."
        )
    if there := text_at(pages, label.places):
        return Diagnosis("illegible", f"In the label's place our OCR reads {quoted(there)}.")
    return Diagnosis("illegible", "Our OCR doesn't find the true value on the page either.")


def _overlooked(label: Label, pages: Pages, printings: list[Found]) -> Diagnosis:
    in_place = _first_at(printings, label.places)
    found = in_place or printings[0]
    why = f"{_whose(pages)} has {quoted(found.printed)}"
    if caption := caption_at(pages, found.places[0]):
        why += f" after {quoted(caption)}"
    if in_place:
        return Diagnosis("overlooked", f"{why}.")
    if label.places:
        why += ", though not in the label's place"
    return Diagnosis("overlooked", f"{why}.", found.places, ours=bool(found.places))


def _checkbox(failure: Failure) -> Diagnosis:
    own, right = failure.answer.places, failure.label.places
    if own and right and not touch(own, right):
        return Diagnosis("elsewhere", "Its box is on another part of the page.", own)
    if own and right:
        return Diagnosis("misread", "It takes the mark in the other way.", own)
    return Diagnosis("unknown", "The page's words don't show which box it looked at.", own)


def _by_ocr(pages: Pages) -> bool:
    return any(page.source != "text" for page in pages)


def _whose(pages: Pages) -> str:
    """Names what the pages' words came from, to start a sentence with."""
    if any(page.source == "hidden" for page in pages):
        return "The PDF's hidden text"
    return "Our OCR" if _by_ocr(pages) else "The PDF's text"
