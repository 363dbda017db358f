"""The cause of one failure, from the two values, the boxes, and the page's words as far as they are known."""

from collections.abc import Sequence

from evaluation.metrics.causes import values
from evaluation.metrics.causes.cause import Diagnosis, Failure, quoted
from evaluation.metrics.causes.difference import LONGEST_COMPARED
from evaluation.scoring.outcomes import FAILURES, DocumentScore
from schema.fields import Schema
from schema.labels import Place
from schema.locale.localising import locale_of
from schema.normalise import BY_CONVENTION, Value, normalise
from schema.page.at_place import caption_above, caption_at, covers, text_at, touch
from schema.page.captions import is_caption_of
from schema.page.locate import locate
from schema.page.picking import Found
from schema.values.compare import may_match
from schema.values.verdicts import NO_ANSWER
from schema.words import PageWords

Pages = Sequence[PageWords]
_NO_WORDS = "The values alone show no cause, and the page's words have not been read."


def failure_of(schema: Schema, document: DocumentScore, name: str) -> Failure | None:
    """None unless the field is wrong, missing or invented."""
    field, verdict = schema.field(name) or document.extra_fields.get(name), document.verdicts.get(name)
    if field is None or verdict is None or verdict.outcome not in FAILURES:
        return None
    schema = document.answers_schema(schema, name)
    label, answer = document.truth.fields[name], document.answers.get(name, NO_ANSWER)
    return Failure(schema, field, label, answer, document.truth, document.subject.locale)


def diagnose(failure: Failure, pages: Pages | None = None) -> Diagnosis:
    """`pages` is the words of every page, or None where they are not known."""
    if pages and failure.field.kind in BY_CONVENTION:
        locale = locale_of(pages, failure.locale).completed_by(failure.schema.locale)
        failure = failure._replace(schema=failure.schema.in_locale(locale))
    return _allowing_for_unread(_cause(failure, pages), failure, pages or ())._replace(given=failure.given)


def _allowing_for_unread(found: Diagnosis, failure: Failure, pages: Pages) -> Diagnosis:
    """That the words lack a value says little where they leave writing out."""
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
    if not failure.given.text:
        return _missing(failure, pages)
    if failure.field.kind == "checkbox":
        return _checkbox(failure)
    printings = _printings(failure, pages, failure.true, failure.label.printed)
    right = [*failure.label.places, *(place for each in printings for place in each.places)]
    sources = _printings(failure, pages, failure.given, failure.answer.value)
    if failure.answer.places:
        return _with_box(failure, pages, right, sources)._replace(places=failure.answer.places, ours=False)
    return _without_box(failure, pages, right, sources)


def _printings(failure: Failure, pages: Pages | None, value: Value, printed: str | None) -> list[Found]:
    if not (pages and value.text) or len(value.text) > LONGEST_COMPARED:
        return []
    return locate(failure.schema, failure.field, pages, value, printed and printed[:LONGEST_COMPARED])


def _with_box(failure: Failure, pages: Pages | None, right: list[Place], sources: list[Found]) -> Diagnosis:
    own, slip, edits = failure.answer.places, values.slip(failure), values.characters_off(failure)
    if failure.field.add_up and len(own) > 1 and not any(touch(each.places, own) for each in sources):
        return Diagnosis("elsewhere", f"It is worked out from the amounts in {len(own)} places.")
    if touch(own, right):
        apart = [each for each in sources if not touch(each.places, right)]
        if not slip and edits is None and apart and len(apart) == len(sources):  # a loose box, or a mistaken one
            found = _elsewhere(failure, pages, apart[0].places)
            return found._replace(why=f"Its box is on the true value, but the answer is printed apart. {found.why}")
        if slip and slip.cause == "cut_or_run_on" and edits == 1 and covers(own, failure.label.places):
            slip = None  # it took the whole value, and lost a character in reading it
        return _in_place(failure, pages, slip)
    if not right and failure.label.value:  # nothing says where the right place is
        if slip or edits is not None:
            return slip or Diagnosis("misread", f"{values.misreading(edits or 0)} The label has no place to compare.")
        if pages is None and not values.twins(failure):
            return Diagnosis("unknown", _NO_WORDS)
    if pages is not None and not any(touch(each.places, own) for each in sources):
        if slip:
            return slip
        there = text_at(pages, own)
        if not sources and not there:
            return Diagnosis("nowhere", f"{_whose(pages)} has no words in its box, nor this value anywhere else.")
    return _elsewhere(failure, pages, own)


def _without_box(failure: Failure, pages: Pages | None, right: list[Place], sources: list[Found]) -> Diagnosis:
    slip, edits, twins = values.slip(failure), values.characters_off(failure), values.twins(failure)
    if at_home := next((each for each in sources if touch(each.places, failure.label.places or right)), None):
        return _in_place(failure, pages, slip)._replace(places=at_home.places, ours=True)
    if slip and not twins and not (sources and slip.cause == "cut_or_run_on"):
        return slip
    twin_places = [place for _, label in twins for place in label.places]
    if sources and (right or twins or edits is None):
        source = next((each for each in sources if touch(each.places, twin_places)), sources[0])
        found = _elsewhere(failure, pages, source.places)
        more = f" It is printed {len(sources)} times, so the box is our guess." if len(sources) > 1 else ""
        return found._replace(why=found.why + more, places=source.places, ours=True)
    if twins:
        return Diagnosis("elsewhere", f"It is the true value of {twins[0][0]}.", twins[0][1].places, True)
    if edits is not None:
        rest = "Judged by the values alone." if pages is None else "It is printed in no other place."
        places = sources[0].places if sources else ()
        return Diagnosis("misread", f"{values.misreading(edits)} {rest}".strip(), places, bool(places))
    if pages is None or not any(page.words for page in pages):
        return Diagnosis("unknown", _NO_WORDS if pages is None else "No words could be read on the page.")
    return Diagnosis("nowhere", f"{_whose(pages)} has no such value on any page.")


def _in_place(failure: Failure, pages: Pages | None, slip: Diagnosis | None) -> Diagnosis:
    label = failure.label
    if label.value is None:
        return Diagnosis("misread", f"It reads a value where the label says {(label.reason or '').replace('_', ' ')}.")
    there = text_at(pages or (), label.places)
    agrees = bool(there) and may_match(normalise(failure.schema, failure.field, there), failure.given)
    if agrees and not slip and pages and label.state == "found" and not _by_ocr(pages):
        return Diagnosis("doubtful_label", f"In the label's place the PDF says {quoted(there)}. Check the label.")
    if slip:
        return slip
    second = "Our OCR reads the same there: see if the print or the label is at fault." if agrees else ""
    edits = values.characters_off(failure)
    first = "It is in the right place, but little of it is right." if edits is None else values.misreading(edits)
    return Diagnosis("misread", f"{first} {second}".strip())


def _elsewhere(failure: Failure, pages: Pages | None, places: tuple[Place, ...]) -> Diagnosis:
    caption = caption_at(pages or (), places[0])
    side, caption = ("after", caption) if caption else ("under", caption_above(pages or (), places[0]))
    where = f"It stands {side} {quoted(caption)}" if caption else f"It stands {_region(pages or (), places[0])}"
    page = f" on page {places[0].page}" if places[0].page > 1 else ""
    parts = [f"{where}{page}."]
    twins = values.twins(failure)
    if twin := next((name for name, label in twins if touch(label.places, places) or not label.places), None):
        parts.append(f"It is the true value of {twin}.")
    elif owner := next((name for name, label in values.other_labels(failure) if touch(label.places, places)), None):
        parts.append(f"That is the place of {owner}.")
    elif failure.label.value is None and is_caption_of(failure.field, caption):
        parts.append("That is a caption of this field, so check the label.")
    return Diagnosis("elsewhere", " ".join(parts))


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
    printings = _printings(failure, pages, failure.true, label.printed)
    at_home = [each for each in printings if touch(each.places, label.places)]
    if found := next(iter(at_home or printings), None):
        caption = caption_at(pages, found.places[0])
        where = f" after {quoted(caption)}" if caption else ""
        other = ", though not in the label's place" if label.places and not at_home else ""
        places = () if at_home else found.places
        return Diagnosis(
            "overlooked", f"{_whose(pages)} has {quoted(found.printed)}{where}{other}.", places, bool(places)
        )
    there = text_at(pages, label.places)
    if not _by_ocr(pages):
        return Diagnosis(
            "unknown", "The PDF's text doesn't hold the true value. It may be in a picture, or mislabelled."
        )
    if there:
        return Diagnosis("illegible", f"In the label's place our OCR reads {quoted(there)}.")
    return Diagnosis("illegible", "Our OCR doesn't find the true value on the page either.")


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
    if any(page.source == "hidden" for page in pages):
        return "The PDF's hidden text"
    return "Our OCR" if _by_ocr(pages) else "The PDF's text"
