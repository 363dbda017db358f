"""Ranking each field's candidates, and answering only where one stands out."""

from collections.abc import Sequence

from projects.suggest.rules import weights
from projects.suggest.rules.arithmetic import weigh_amounts
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captioned import captioned
from projects.suggest.rules.captions import likely_lines, own_hits
from projects.suggest.rules.dating import weigh_dates
from projects.suggest.rules.inferring import currencies
from projects.suggest.rules.letterhead import letterhead, weigh_captioned_name
from projects.suggest.rules.meant import as_meant, as_stated
from projects.suggest.rules.parties import with_parties
from projects.suggest.rules.tax_marks import tax_marks
from projects.suggest.rules.ticks import is_ticked
from projects.suggest.rules.titles import numbers_by_title
from projects.suggest.rules.uncaptioned import is_catch_all, uncaptioned
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema
from schema.normalise import AMOUNTS
from schema.page.lines import Line, LinePart, lines_of
from schema.text import has_digit
from schema.values.meanings import means
from schema.words import PageWords

_MOST_REPEATS = 3


def read_fields(schema: Schema, pages: Sequence[PageWords]) -> Reading:
    """Returns the answers for the schema's fields. Like `candidates`, it takes the schema in the document's locale."""
    if not any(page.words for page in pages):
        return Reading(fields={field.name: Answer(reason="No text was found.") for field in schema.fields})
    return Reading(fields={field.name: _answer(field, candidates(schema, field, pages)) for field in schema.fields})


def candidates(schema: Schema, field: FieldDef, pages: Sequence[PageWords]) -> list[Candidate]:
    """Returns each value that the field may have, once, at its best place. The likeliest comes first."""
    lines = [line for page in pages for line in lines_of(page)]
    if not lines:
        return []
    by_value: dict[str, list[Candidate]] = {}
    for candidate in sorted(_found_as_meant(schema, field, lines), key=lambda each: -each.score):
        by_value.setdefault(candidate.value.key, []).append(candidate)
    ranked = sorted(map(_pooled, by_value.values()), key=lambda each: -each.score)
    excess = max(0.0, ranked[0].score - weights.MOST) if ranked else 0.0
    return [each.plus(-excess) for each in ranked]


def sole_captioned(schema: Schema, field: FieldDef, pages: Sequence[PageWords]) -> Candidate | None:
    """Returns the value that the field's captions lead to, if they lead to no other and it shares its line with none.

    No further evidence is weighed.
    """
    meant = as_meant(field)
    found = _with_captions(schema, meant, [line for page in pages for line in lines_of(page)])
    may_add_up = len(found) > 1 and (field.add_up or means(meant, "tax"))
    if may_add_up or len({each.value.key for each in found}) != 1:
        return None
    best = max(found, key=lambda each: each.score)
    first = best.parts[0]
    is_alone = not has_digit(first.line.text[: first.start] + first.line.text[first.end :])
    return as_stated(schema, field, meant, best) if best.beside and is_alone and best.score >= weights.ENOUGH else None


def _found_as_meant(schema: Schema, field: FieldDef, lines: list[Line]) -> list[Candidate]:
    meant = as_meant(field)
    found = [as_stated(schema, field, meant, each) for each in _every_candidate(schema, meant, lines)]
    if meant.kind == "code" and field.kind == "text":  # it may have spaces, or no digit
        found += [each.plus(weights.TEXT_FOR_CODE) for each in _with_captions(schema, field, lines)]
    return found


def _every_candidate(schema: Schema, field: FieldDef, lines: list[Line]) -> list[Candidate]:
    found = _with_captions(schema, field, lines)
    if means(field, "currency"):
        return list(currencies(schema, field, lines, found))
    found += uncaptioned(schema, field, lines)
    found += tax_marks(schema, field, lines)
    if field.kind == "text" and field.position and not field.pattern:
        found = [weigh_captioned_name(field, each) for each in found]
        found += letterhead(schema, field, lines, _taken_by_others(schema, field, lines))
    elif field.kind in AMOUNTS:
        found = weigh_amounts(schema, field, found, lines)
    return _with_meaning(schema, field, found, lines)


def _with_meaning(schema: Schema, field: FieldDef, found: list[Candidate], lines: list[Line]) -> list[Candidate]:
    """Returns the candidates with those that stand where a letter has what the field means."""
    if field.kind == "date":
        return weigh_dates(schema, field, found, lines)
    if field.kind == "text" and not field.pattern:
        return with_parties(schema, field, found, lines[0].page)
    if means(field, "invoice_number"):
        return [*found, *numbers_by_title(schema, field, lines)]
    return found


def _with_captions(schema: Schema, field: FieldDef, lines: list[Line]) -> list[Candidate]:
    found = [candidate for line in likely_lines(field, lines) for candidate in captioned(schema, field, line)]
    return [each for each in found if field.kind != "choice" or _may_be_chosen(field, each.parts[0])]


def _may_be_chosen(field: FieldDef, choice: LinePart) -> bool:
    if (ticked := is_ticked(choice)) is not None:
        return ticked
    rest = choice.line.text[choice.end : choice.line.segment_at(choice.start).end]
    return not (is_catch_all(field, choice) and any(map(str.isalpha, rest)))


def _taken_by_others(schema: Schema, field: FieldDef, lines: list[Line]) -> set[LinePart]:
    """Returns what belongs to other fields: a caption that starts its segment, and a text that has a caption."""
    others = [other for other in schema.fields if other.name != field.name]
    taken: set[LinePart] = set()
    for other in others:
        for line in likely_lines(other, lines):
            if other.kind == "text":
                taken.update(*(candidate.parts for candidate in captioned(schema, other, line)))
            taken.update(filter(_stands_as_caption, (hit.part for hit in own_hits(schema, other, line) if hit.exact)))
    return taken


def _stands_as_caption(part: LinePart) -> bool:
    """Returns whether the words start their segment, and either fill it or have a number after them."""
    segment = part.line.segment_at(part.start)
    return part.start == segment.start and (part == segment or has_digit(part.line.text[part.end :]))


def _pooled(same: list[Candidate]) -> Candidate:
    """Returns the best of one value's candidates, with a little more for each time that it is found again."""
    repeats = len({each.parts[0].line for each in same if each.score >= weights.ENOUGH}) - 1
    return same[0].plus(weights.PER_REPEAT * max(0, min(repeats, _MOST_REPEATS)))


def _answer(field: FieldDef, ranked: list[Candidate]) -> Answer:
    if not ranked or ranked[0].score < weights.ENOUGH:
        return Answer(reason="No caption on the page names this field.")
    best = ranked[0]
    if len(ranked) > 1 and best.score - ranked[1].score < weights.TIE:
        return Answer(reason=f"It could be {best.printed} or {ranked[1].printed}.")
    return best.answer(field)
