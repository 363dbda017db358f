"""One field's options on one document, with the evidence for each: the page, the rules, and like documents."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from scipy.sparse import csr_array, vstack

from projects.suggest import rules
from projects.suggest.learning.captioning import by_wording
from projects.suggest.learning.context import describe
from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.options import (
    USUAL_LINES,
    Option,
    between,
    is_free_text,
    options_of,
    parts_at,
    prose_options,
    worded,
)
from projects.suggest.learning.spelling import ROUGHLY_ALIKE
from projects.suggest.ranking.corrections import is_a_name
from projects.suggest.ranking.example import Neighbours, TrainingExample
from projects.suggest.ranking.features import matrix, measures, step, table, words_of
from projects.suggest.rules.weights import ENOUGH
from projects.suggest.softmax import Floats
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.normalise import own_rules
from schema.normalise.text_keys import text_key
from schema.page.lines import LinePart
from schema.page.locate import locate
from schema.values.meanings import means
from schema.values.stored import stored_value

TEMPLATES = 5
"""The likest documents, which serve as templates."""
_REMEMBERED = 200
"""The likest documents whose values are looked for on the page."""
_COPIED = 3
"""The likest documents whose places and flanking words are tried on the page."""
_SAME_LAYOUT = 0.35
_MOST_RULES_SCORE = 1.2
_ANCHOR_SHARPNESS, _MEMORY_SHARPNESS = 20, 30
"""How quickly an option's credit falls as it is less alike than the best one."""
_NEAR_ACROSS, _NEAR_DOWN = 0.05, 0.03
"""The shares of the page within which an option stands where a checked value stood."""

ABSENT_ROW, MISSED_ROW = -2, -1


class CandidateSet(NamedTuple):
    """All that a field's value could be on one document.

    The rows of `features` are the options, then the recalled values, then absence, then none of these.
    """

    options: list[Option]
    recalled: list[str]
    """Values that like documents had without printing them."""
    described: csr_array
    """The options' features that come from the page alone."""
    features: csr_array


def candidate_set_of(
    schema: Schema, field: FieldDef, document: DocumentText, neighbours: Neighbours, more: Sequence[Option] = ()
) -> CandidateSet:
    """Returns all that the field's value could be, with the features of each. `more` adds to the options."""
    ruled = document.once(("rules", field.name), lambda: rules.candidates(schema, field, document.pages))
    if means(field, "currency"):
        return _currencies(field, document, ruled, neighbours)
    ruled = [each for each in ruled if not _is_stray(field, document, each)]
    extra = [Option(each.value, each.parts, why=each.why) for each in ruled]
    extra += _like_neighbours(schema, field, document, neighbours)
    extra += more
    options, described = _laid_out(schema, field, document, extra, with_runs=bool(neighbours or more))
    spans: list[Option] = []
    if document.prose:
        spans, of_spans = prose_options(schema, field, document, [each for each, _ in neighbours], extra)
        options, described = spans + options, vstack([of_spans, described], format="csr")
    evidence = _evidence(field, document, options, ruled, neighbours, len(spans))
    evidence |= _by_anchors(document, options, described, neighbours[:TEMPLATES])
    return _with_rows_off_the_page(field, options, described, evidence, neighbours)


def _evidence(
    field: FieldDef,
    document: DocumentText,
    options: Sequence[Option],
    ruled: Sequence[rules.Candidate],
    neighbours: Neighbours,
    spans: int,
) -> dict[str, Floats]:
    """Returns what speaks for each option as this field's value. The first `spans` of them are inside sentences."""
    is_laid_out = (np.arange(len(options)) >= spans).astype(float)
    evidence = _by_rules(options, ruled) | by_wording(field, document, options) | {"on the page": is_laid_out}
    evidence["crowd"] *= is_laid_out  # a span's own score allows for that
    if is_free_text(field):
        evidence["words of the form"] = _of_the_form(options, neighbours[:TEMPLATES]) * is_laid_out
    if is_a_name(field):
        evidence |= _by_memory(options, neighbours[:_REMEMBERED])
    return evidence


def _is_stray(field: FieldDef, document: DocumentText, candidate: rules.Candidate) -> bool:
    """Returns whether a text only follows its caption's word in some sentence, with no colon to mark it."""
    if not (is_free_text(field) and document.in_paragraph(candidate.parts)):
        return False
    first = candidate.parts[0]
    return not first.line.text[: first.start].rstrip().endswith(":")


def _currencies(
    field: FieldDef, document: DocumentText, ruled: Sequence[rules.Candidate], neighbours: Neighbours
) -> CandidateSet:
    """Returns just the currencies that the rules find or infer, since no other word is one."""
    options, described = _described(field, document, [Option(each.value, each.parts, why=each.why) for each in ruled])
    evidence = _by_rules(options, ruled) | {"on the page": np.ones(len(options))}
    return _with_rows_off_the_page(field, options, described, evidence, neighbours)


def _with_rows_off_the_page(
    field: FieldDef, options: list[Option], described: csr_array, evidence: dict[str, Floats], neighbours: Neighbours
) -> CandidateSet:
    votes = _votes(field, neighbours[:TEMPLATES])
    recalled = [value for value in votes if value]
    off_the_page = _off_the_page(field, recalled, votes, len(options))
    features = vstack([described + table(evidence), off_the_page], format="csr")
    return CandidateSet(options, recalled, described, features)


def located(schema: Schema, field: FieldDef, document: DocumentText, value: str) -> Iterator[Option]:
    """Yields the words at the two best places where a stored value is found."""
    for found in locate(schema, field, document.pages, stored_value(own_rules(field), value))[:2]:
        if parts := parts_at(document, found.places):
            yield worded(schema, field, parts)


def _text_options(
    schema: Schema, field: FieldDef, document: DocumentText, extra: Sequence[Option], *, with_runs: bool
) -> tuple[list[Option], csr_array]:
    """Returns a text's options and their features. Plain texts share their runs of lines, which are described once."""

    def describe_runs() -> tuple[list[Option], csr_array]:
        return _described(field, document, list(options_of(schema, field, document)) if with_runs else [])

    owner = field.name if field.aliases or field.choices else ""
    runs, of_runs = document.once(("text", owner, max(field.lines, USUAL_LINES), with_runs), describe_runs)
    known = set(map(_identity, runs))
    others, of_others = _described(field, document, [each for each in extra if _identity(each) not in known])
    return runs + others, vstack([of_runs, of_others], format="csr")


def _laid_out(
    schema: Schema, field: FieldDef, document: DocumentText, extra: Sequence[Option], *, with_runs: bool
) -> tuple[list[Option], csr_array]:
    """Returns the options that are judged by their place on the page, and their features. Like fields share them."""
    extra = [each for each in extra if each.why or not document.in_paragraph(each.parts)]
    if is_free_text(field):
        return _text_options(schema, field, document, extra, with_runs=with_runs)
    found = [*document.once(("options", field.name), lambda: list(options_of(schema, field, document))), *extra]
    identities = tuple(dict.fromkeys(map(_identity, found)))
    return document.once(("shaped", field.kind, identities), lambda: _described(field, document, found))


def _off_the_page(field: FieldDef, recalled: list[str], votes: dict[str | None, float], options: int) -> csr_array:
    """Returns the features of the recalled values, of absence, and of none of these."""
    rows = [{"off the page": 1.0, "neighbours agree": votes[value]} for value in recalled]
    rows.append({"absent, though required" if field.required else "absent": 1.0, "neighbours agree": votes[None]})
    rows.append({"missed": 1.0, f"missed among {step(options, 1, 2, 5)}": 0.5})
    return matrix([[measures(row)] for row in rows])


def _identity(option: Option) -> tuple[object, ...]:
    return option.value.key, option.parts, option.checkbox


def _described(field: FieldDef, document: DocumentText, found: Sequence[Option]) -> tuple[list[Option], csr_array]:
    """Returns the distinct options that have a value, and their features."""
    distinct: dict[object, Option] = {}
    for option in found:
        if option.value.text:
            distinct.setdefault(_identity(option), option)
    options = list(distinct.values())
    return options, matrix(describe(field, document, options))


def _like_neighbours(
    schema: Schema, field: FieldDef, document: DocumentText, neighbours: Neighbours
) -> Iterator[Option]:
    """Yields what stands where the likest documents had the value."""
    if field.kind not in ("text", "code") or field.pattern:
        return
    alike = [example for example, likeness in neighbours[:_COPIED] if likeness >= _SAME_LAYOUT and example.places]
    if field.kind == "text":
        for value in dict.fromkeys(example.value or "" for example in alike):
            yield from located(schema, field, document, value)
    for example in alike:
        yield from (worded(schema, field, parts) for parts in _placed_like(example, document))


def _placed_like(example: TrainingExample, document: DocumentText) -> Iterator[Sequence[LinePart]]:
    """Yields the words in the example's boxes, and those between the words that flanked its value."""
    if document.pages and not document.pages[0].is_scanned and (parts := parts_at(document, example.places)):
        yield parts
    if any(example.flanks) and len(example.places) == 1:
        count = len((example.value or "").split())
        for line in document.lines:
            yield from ([part] for part in between(line, *example.flanks, count))


def _votes(field: FieldDef, neighbours: Neighbours) -> dict[str | None, float]:
    """Returns the neighbours' votes for absence and for an unprinted text or currency. No other kind is recalled."""
    votes: dict[str | None, float] = defaultdict(float)
    total = sum(likeness**2 for _, likeness in neighbours) + _SAME_LAYOUT
    for example, likeness in neighbours:
        if example.value is None or (not example.places and is_a_name(field)):
            votes[example.value] += likeness**2 / total
    return votes


def _by_rules(options: Sequence[Option], ruled: Sequence[rules.Candidate]) -> dict[str, Floats]:
    """Returns what the rules think of each option. All but their own finds count as one of a crowd."""
    by_key = {each.value.key: each for each in ruled}
    scores, is_best, is_at_place = np.zeros((3, len(options)))
    for at, option in enumerate(options):
        if candidate := by_key.get(option.value.key):
            scores[at] = max(0.0, min(_MOST_RULES_SCORE, candidate.score))
            is_best[at] = candidate is ruled[0]
            is_at_place[at] = candidate.parts == option.parts
    is_answer = (scores >= ENOUGH).astype(float)
    return {
        "rules": scores,
        "rules' first": is_best * is_answer,
        "rules' best guess": is_best * (1 - is_answer),
        "rules' place": is_at_place * scores,
        "crowd": (1 - is_at_place * is_answer) * math.log1p(len(options)) / 2,
    }


def _by_anchors(
    document: DocumentText, options: Sequence[Option], described: csr_array, neighbours: Neighbours
) -> dict[str, Floats]:
    """Returns how like each option is to where the value stood in the likest documents."""
    if not options or not neighbours:
        return {}
    squares = csr_array((described.data**2, described.indices, described.indptr), shape=described.shape)
    lengths = np.sqrt(squares.sum(axis=1)) + 1e-9
    pages, lefts, tops, rights, _ = np.array([_start(document, option) for option in options]).T
    like, likest, close = np.zeros((3, len(options)))
    total = sum(likeness**4 for _, likeness in neighbours) + 1e-9
    for example, likeness in neighbours:
        if not example.places:
            continue
        weight = likeness**5 / total
        cosines = np.max([described @ each / np.linalg.norm(each) for each in example.anchors.toarray()], axis=0)
        cosines /= lengths
        like += weight * (cosines - 0.5)
        likest += weight * np.exp(_ANCHOR_SHARPNESS * (cosines - cosines.max())) * cosines
        page = example.places[0].page
        box = example.places[0].box
        across = np.abs([lefts - box.left, rights - box.right, (lefts + rights) / 2 - box.centre[0]]).min(axis=0)
        close += weight * (pages == page) * np.exp(-across / _NEAR_ACROSS - np.abs(tops - box.top) / _NEAR_DOWN)
    return {"like the anchor": like, "likest the anchor": likest, "at the anchor": close}


def _start(document: DocumentText, option: Option) -> tuple[float, ...]:
    """Returns the page and the box of the option's first line."""
    if option.checkbox:
        return option.checkbox.page, *option.checkbox.box
    page = option.parts[0].line.page
    box: Box = document.box(option.parts[0]).turned(-page.turn)
    return page.page, *box


def _of_the_form(options: Sequence[Option], neighbours: Neighbours) -> Floats:
    """Returns how much of each option like documents print too, outside their value: a caption, or a fixed text."""
    fixed: dict[str, float] = defaultdict(float)
    total = sum(likeness**2 for _, likeness in neighbours) + _SAME_LAYOUT**2
    for example, likeness in neighbours:
        if example.places:
            for word in example.layout.difference(words_of(example.printed)):
                fixed[word] += likeness**2 / total
    texts = (words_of(option.value.text) for option in options)
    return np.array([sum(map(fixed.__getitem__, words)) / (len(words) or 1) for words in texts])


def _by_memory(options: Sequence[Option], neighbours: Neighbours) -> dict[str, Floats]:
    """Returns how like each option is to a value that was checked before, above all on a like layout."""
    likenesses = {text_key(example.value): likeness for example, likeness in reversed(neighbours) if example.value}
    if not likenesses or not options:
        return {}
    keys = [option.value.key for option in options]
    ratios = process.cdist(keys, list(likenesses), scorer=fuzz.ratio, score_cutoff=ROUGHLY_ALIKE) / 100
    # Only the best match of a value counts fully: with a line more or less, it is still much like it.
    matches = ratios**4 * np.exp(_MEMORY_SHARPNESS * (ratios - ratios.max(axis=0)))
    return {
        "remembered": matches.max(axis=1),
        "neighbour's value": (matches * np.array(list(likenesses.values()))).max(axis=1),
        "like a checked value": ratios.max(axis=1),
    }
