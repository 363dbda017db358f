"""One field's options on one document, with the evidence for each: the page, the rules, and like documents."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from scipy.sparse import csr_array, vstack

from projects.suggest import rules
from projects.suggest.learning.context import describe
from projects.suggest.learning.example import Near
from projects.suggest.learning.features import matrix, measures, step, table
from projects.suggest.learning.options import USUAL_LINES, Option, between, is_free_text, options_of, parts_at, worded
from projects.suggest.learning.printed import DocumentText
from projects.suggest.learning.ranker import Floats
from projects.suggest.learning.spelling import ALIKE
from projects.suggest.rules.candidate import ENOUGH
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.normalise import own_rules
from schema.normalise.text_keys import text_key
from schema.page.locate import locate
from schema.values.stored import stored_value

NEIGHBOURS = 5
"""The likest documents, which serve as templates."""
_REMEMBERED = 200
"""The likest documents whose values are looked for on the page."""
_SAME_LAYOUT = 0.35


class CandidateSet(NamedTuple):
    """The rows of `features` are the options, then the recalled values, then absence, then none of these."""

    options: list[Option]
    recalled: list[str]
    """Values that like documents had without printing them."""
    described: csr_array
    features: csr_array


def candidate_set_of(
    schema: Schema, field: FieldDef, printed: DocumentText, near: Near, more: Sequence[Option] = ()
) -> CandidateSet:
    ruled = printed.once(("rules", field.name), lambda: rules.candidates(schema, field, printed.pages))
    extra = [
        *(Option(each.value, each.parts) for each in ruled),
        *_like_neighbours(schema, field, printed, near),
        *more,
    ]
    if is_free_text(field):
        # Every plain text has the same runs of lines to choose from, so they are described once.
        name = ("text", field.name if field.aliases or field.choices else "", max(field.lines, USUAL_LINES))
        usual = options_of(schema, field, printed) if near or more else iter(())
        options, described = printed.once((*name, bool(near or more)), lambda: _described(field, printed, [*usual]))
        known = {_identity(option) for option in options}
        others, theirs = _described(field, printed, [each for each in extra if _identity(each) not in known])
        options, described = options + others, vstack([described, theirs], format="csr")
    else:
        typed = printed.once(("options", field.name), lambda: list(options_of(schema, field, printed)))
        options, described = _described(field, printed, [*typed, *extra])
    evidence = _by_rules(options, ruled) | _by_anchors(printed, options, described, near[:NEIGHBOURS])
    if field.kind in ("text", "choice"):
        evidence |= _by_memory(options, near[:_REMEMBERED])

    votes = _votes(field, near[:NEIGHBOURS])
    recalled = [value for value in votes if value]
    rest = [{"off the page": 1.0, "neighbours agree": votes[value]} for value in recalled]
    rest.append({"absent": -1.0 if field.required else 1.0, "no value": 1.0, "neighbours agree": votes[None]})
    rest.append({"missed": 1.0, f"missed among {step(len(options), 1, 2, 5)}": 0.5})
    features = vstack([described + table(evidence), matrix([[measures(each)] for each in rest])], format="csr")
    return CandidateSet(options, recalled, described, features)


def located(schema: Schema, field: FieldDef, printed: DocumentText, value: str) -> Iterator[Option]:
    for found in locate(schema, field, printed.pages, stored_value(own_rules(field), value))[:2]:
        if parts := parts_at(printed, found.places):
            yield worded(schema, field, parts)


def _identity(option: Option) -> tuple[object, ...]:
    return option.value.key, option.parts, option.mark


def _described(field: FieldDef, printed: DocumentText, found: Sequence[Option]) -> tuple[list[Option], csr_array]:
    distinct: dict[object, Option] = {}
    for option in found:
        if option.value.text:
            distinct.setdefault(_identity(option), option)
    options = list(distinct.values())
    return options, matrix(describe(field, printed, options))


def _like_neighbours(schema: Schema, field: FieldDef, printed: DocumentText, near: Near) -> Iterator[Option]:
    """Where the likest documents had it: in the same words, between the same words, or in the same boxes."""
    if field.kind not in ("text", "code") or field.pattern:
        return
    alike = [example for example, likeness in near[:3] if likeness >= _SAME_LAYOUT and example.places]
    if field.kind == "text":
        for value in dict.fromkeys(example.value for example in alike):
            yield from located(schema, field, printed, value or "")
    for example in alike:
        if printed.pages and not printed.pages[0].is_scanned and (parts := parts_at(printed, example.places)):
            yield worded(schema, field, parts)
        if any(example.flanks) and len(example.places) == 1:
            count = len((example.value or "").split())
            for line in printed.lines:
                yield from (worded(schema, field, [part]) for part in between(line, *example.flanks, count))


def _votes(field: FieldDef, near: Near) -> dict[str | None, float]:
    """For absence, and for text that is not printed. An amount, a date or a code is never recalled."""
    votes: dict[str | None, float] = defaultdict(float)
    total = sum(likeness**2 for _, likeness in near) + _SAME_LAYOUT
    for example, likeness in near:
        if example.value is None or (not example.places and field.kind in ("text", "choice")):
            votes[example.value] += likeness**2 / total
    return votes


def _by_rules(options: Sequence[Option], ruled: Sequence[rules.Candidate]) -> dict[str, Floats]:
    by_key = {each.value.key: each for each in ruled}
    scores, is_first = np.zeros((2, len(options)))
    crowd = np.full(len(options), math.log1p(len(options)) / 2)
    for at, option in enumerate(options):
        if candidate := by_key.get(option.value.key):
            scores[at] = max(0.0, min(1.2, candidate.score))
            is_first[at] = candidate is ruled[0] and candidate.score >= ENOUGH
            crowd[at] *= candidate.parts != option.parts or candidate.score < ENOUGH
    return {"rules": scores, "rules' first": is_first, "crowd": crowd}


def _by_anchors(
    printed: DocumentText, options: Sequence[Option], described: csr_array, near: Near
) -> dict[str, Floats]:
    """How like each option is to where the value stood in the likest documents."""
    if not options or not near:
        return {}
    squares = csr_array((described.data**2, described.indices, described.indptr), shape=described.shape)
    lengths = np.sqrt(squares.sum(axis=1)) + 1e-9
    pages, lefts, tops, rights, _ = np.array([_start(printed, option) for option in options]).T
    like, likest, close = np.zeros((3, len(options)))
    total = sum(likeness**4 for _, likeness in near) + 1e-9
    for example, likeness in near:
        if not example.places:
            continue
        weight = likeness**5 / total
        cosines = np.max([described @ each / np.linalg.norm(each) for each in example.anchors.toarray()], axis=0)
        cosines /= lengths
        like += weight * (cosines - 0.5)
        likest += weight * np.exp(20 * (cosines - cosines.max())) * cosines
        page, box = example.places[0].page, example.places[0].box
        across = np.abs([lefts - box.left, rights - box.right, (lefts + rights) / 2 - box.centre[0]]).min(axis=0)
        close += weight * (pages == page) * np.exp(-across / 0.05 - np.abs(tops - box.top) / 0.03)
    return {"like the anchor": like, "likest the anchor": likest, "at the anchor": close}


def _start(printed: DocumentText, option: Option) -> tuple[float, ...]:
    """The page and the box of its first line."""
    if option.mark:
        return option.mark.page, *option.mark.box
    page = option.parts[0].line.page
    box: Box = printed.box(option.parts[0]).turned(-page.turn)
    return page.page, *box


def _by_memory(options: Sequence[Option], near: Near) -> dict[str, Floats]:
    """How like each option is to a value that was checked before, above all on a like layout."""
    layouts = {text_key(example.value): likeness for example, likeness in reversed(near) if example.value}
    if not layouts or not options:
        return {}
    keys = [option.value.key for option in options]
    ratios = process.cdist(keys, list(layouts), scorer=fuzz.ratio, score_cutoff=ALIKE - 10) / 100
    # Only the best match of a value counts fully: with a line more or less, it is still much like it.
    matches = ratios**4 * np.exp(30 * (ratios - ratios.max(axis=0)))
    return {
        "remembered": matches.max(axis=1),
        "neighbour's value": (matches * np.array(list(layouts.values()))).max(axis=1),
        "like a checked value": ratios.max(axis=1),
    }
