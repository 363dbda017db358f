"""Everything on a document that could be a field's value."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise, product, takewhile
from typing import NamedTuple

import numpy as np
import regex
from scipy.sparse import csr_array, vstack

from projects.suggest.learning.document_text import DocumentText
from projects.suggest.prose import wording
from projects.suggest.prose.question import Question
from projects.suggest.prose.spans import ProseSpan, flanked_by, printings_of, spans_in
from projects.suggest.prose.text import Prose, Sentence
from projects.suggest.ranking.example import TrainingExample
from projects.suggest.ranking.features import Bag, bag, matrix, measures
from schema.fields import FieldDef, Schema
from schema.labels import Place
from schema.normalise import Value, normalise
from schema.page.lines import Line, LinePart, lines_of
from schema.page.picking import words_in

USUAL_LINES = 6
_MOST_RUNS, _MOST_RUNS_IN_PROSE = 1500, 300
"""On a long document, runs of lines get shorter rather than more."""
_MOST_CODE_WORDS = 4
_MOST_SPANS, _MOST_FLANKS = 300, 5
(_SHAPELESS,), _ = bag("sort", ["other"])
"""The feature of a span that is no name, quantity, date or sentence."""
_LIKEST = 60
"""The taught documents whose sentences and values are looked for in running text."""
_WORD = regex.compile(r"\S+")
_ASIDE = regex.compile(r"\s*[(\[（]|\s+[-–|/]\s|\s+(?=\S*\d{4})|\s+(?=\p{L}[\p{L}.]*\s?[:：])")
_LEAD = regex.compile(r"[:：#]\s*(?=\S)")
_SMUDGED = regex.compile(r"(?<![\d.,:/-])\d+(?:[-:;'·] ?| [.,] ?|[.,] )\d\d(?![\d.,:/-])")
_SMUDGED_THOUSANDS = regex.compile(r"(?<![\d.,:/-])[1-9]\d{0,2}(?:[:;·] ?| [.,] ?|[.,] )\d{3}(?![\d.,:/-])")


class Option(NamedTuple):
    value: Value
    parts: tuple[LinePart, ...]
    way: str = ""
    """How the value was read from the parts, if not plainly."""
    checkbox: Place | None = None
    """Where it is a checkbox, which is not among the words."""
    why: str = ""
    """For a person: how the value follows from the parts, if it is inferred rather than printed there."""

    @property
    def printed(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def places(self) -> tuple[Place, ...]:
        return (self.checkbox,) if self.checkbox else tuple(part.place for part in self.parts)


def is_free_text(field: FieldDef) -> bool:
    return field.kind == "text" and not field.pattern


def worded(schema: Schema, field: FieldDef, parts: Sequence[LinePart]) -> Option:
    """Returns the option that is just the words of these parts."""
    return Option(normalise(schema, field, " ".join(part.text for part in parts)), tuple(parts))


def options_of(schema: Schema, field: FieldDef, document: DocumentText) -> Iterator[Option]:
    """Yields the options outside paragraphs. Those inside are for `prose_options`."""
    lines = document.outside_paragraphs
    for line in lines:
        yield from _shaped(schema, field, line)
    if field.kind == "checkbox":
        for place, ticked in document.checkboxes:
            yield Option(normalise(schema, field, "yes" if ticked else "no"), (), checkbox=place)
    elif is_free_text(field):
        for parts in _runs(document, lines, max(field.lines, USUAL_LINES)):
            yield worded(schema, field, parts)
    elif field.kind == "code" and not field.pattern:
        for part in _short_parts(lines):
            yield worded(schema, field, [part])


def prose_options(
    schema: Schema, field: FieldDef, document: DocumentText, examples: Sequence[TrainingExample], more: Sequence[Option]
) -> tuple[list[Option], csr_array]:
    """Returns the options in running text and their features, the likeliest first. `more` adds values that none has."""
    prose = document.prose
    assert prose
    question = document.once(("question", field.name), lambda: Question(field, prose))
    placed = [example for example in examples if example.places][:_LIKEST]
    spans = _spans(schema, field, document, _likeliest_sentences(document, prose, question, placed), placed)
    evidence = {span: question.evidence(span) for span in _distinct(document, prose, spans, more)}
    spans = sorted(evidence, key=lambda span: -evidence[span]["prose"])
    of_values = {key: _bags(each) for key, each in wording.of_values(prose, spans).items()}
    rows = [[measures(evidence[span]), *_around(document, prose, span), *of_values[span.value.key]] for span in spans]
    return [Option(span.value, prose.parts(span.start, span.end)) for span in spans], matrix(rows)


def parts_at(document: DocumentText, places: Sequence[Place]) -> tuple[LinePart, ...]:
    """Returns the whole words that these boxes cover, line by line."""
    parts = []
    for page in document.pages:
        covered: set[int] = set()
        for place in places:
            if place.page == page.page:
                covered.update(words_in(page, place.box))
        for line in lines_of(page):
            if ranges := [line.word_ranges[index] for index in line.indices if index in covered]:
                parts.append(LinePart(line, ranges[0][0], ranges[-1][1]))
    return tuple(parts)


def between(line: Line, before: str, after: str, count: int) -> Iterator[LinePart]:
    """Yields what follows one word, or leads up to another, as a checked value of `count` words once did."""
    words = list(_WORD.finditer(line.text))
    for at, word in enumerate(words):
        if word[0] == before and at + 1 < len(words):
            start = words[at + 1].start()
            yield LinePart(line, start, words[min(at + count, len(words) - 1)].end())
            ends = (each.end() for each, following in pairwise(words[at + 1 :]) if following[0] == after)
            yield LinePart(line, start, next(ends, line.segment_at(start).end))
        elif word[0] == after and at and not before:
            end = words[at - 1].end()
            yield LinePart(line, line.segment_at(end).start, end)


def _shaped(schema: Schema, field: FieldDef, line: Line) -> Iterator[Option]:
    """Yields what has the shape of the field's values, and amounts that would have it but for a misread mark."""
    for part, value in line.whole.values(schema, field):
        yield Option(value, (part,))
    if field.kind == "money" and not field.pattern:
        for smudged, mark in ((_SMUDGED, "."), (_SMUDGED_THOUSANDS, "")):
            for match in smudged.finditer(line.text):
                value = normalise(schema, field, mark.join(regex.findall(r"\d+", match[0])), number=True)
                if value.fits:
                    yield Option(value, (LinePart(line, *match.span()),), "smudged mark")


def _short_parts(lines: Sequence[Line]) -> Iterator[LinePart]:
    """Yields each segment, and what follows a caption in it, if that is short enough to be a code."""
    for line in lines:
        for segment in line.segments:
            yield from (part for part in (segment, *_tails(segment)) if part.text.count(" ") < _MOST_CODE_WORDS)


def _runs(document: DocumentText, lines: Sequence[Line], longest: int) -> Iterator[tuple[LinePart, ...]]:
    """Yields lines and segments, alone and with those beneath."""
    starts = sum(len(line.segments) + 1 for line in lines)
    longest = max(2, min(longest, (_MOST_RUNS_IN_PROSE if document.prose else _MOST_RUNS) // max(1, starts)))
    for line in lines:
        whole_lines = _up_to_a_paragraph(document, [each.whole for each in (line, *line.following(longest - 1))])
        yield from _runs_from_top(whole_lines)
        for segment in line.segments:
            column = _up_to_a_paragraph(document, document.downwards(segment, longest))
            if column != whole_lines[: len(column)]:
                yield from _runs_from_top(column)


def _up_to_a_paragraph(document: DocumentText, column: list[LinePart]) -> list[LinePart]:
    return list(takewhile(lambda part: not document.in_paragraph([part]), column))


def _runs_from_top(column: list[LinePart]) -> Iterator[tuple[LinePart, ...]]:
    """Yields the first part, the first two and so on: whole, and with a caption or an aside cut off."""
    for count in range(1, len(column) + 1):
        run = column[:count]
        yield tuple(run)
        most_tails = 3 if count == 1 else 1
        for tail in _tails(run[0])[:most_tails]:
            yield (tail, *run[1:])
        most_heads = 3 if count <= 2 else 1
        for head in _heads(run[-1])[:most_heads]:
            yield (*run[:-1], head)


def _tails(part: LinePart) -> list[LinePart]:
    """Returns what follows each colon or number sign."""
    return [part._replace(start=part.start + lead.end()) for lead in _LEAD.finditer(part.text)]


def _heads(part: LinePart) -> list[LinePart]:
    """Returns what comes before each aside, longest first."""
    cuts = [aside.start() for aside in _ASIDE.finditer(part.text) if aside.start() > 1]
    return [part._replace(end=part.start + cut) for cut in reversed(cuts)]


def _likeliest_sentences(
    document: DocumentText, prose: Prose, question: Question, examples: Sequence[TrainingExample]
) -> list[Sentence]:
    """Returns the sentences, those first that are most like the field's help or a checked value's sentence."""

    def describe() -> csr_array:
        return matrix([[bag(*wording.whole_sentence(prose, sentence))] for sentence in prose.sentences])

    scores = np.array([question.bearing(sentence) for sentence in prose.sentences])
    if examples and prose.sentences:
        anchors = vstack([example.anchors for example in examples])
        likeness = (document.once("sentences", describe) @ anchors.T).toarray().max(axis=1)
        scores += 2 * likeness / (likeness.max() or 1)
    return [prose.sentences[at] for at in np.argsort(-scores, kind="stable")]


def _spans(
    schema: Schema,
    field: FieldDef,
    document: DocumentText,
    sentences: Sequence[Sentence],
    examples: Sequence[TrainingExample],
) -> list[ProseSpan]:
    """Returns the spans of the first sentences, and for text also those that are like a checked value."""
    prose = document.prose
    assert prose
    is_plain = is_free_text(field) and not (field.aliases or field.choices or field.case_counts)
    spans: list[ProseSpan] = []
    for sentence in sentences:
        found = spans_in(schema, field, prose, sentence)
        spans += document.once(("spans", "" if is_plain else field.name, sentence.start), partial(list, found))
        if len(spans) >= _MOST_SPANS:
            break
    if is_free_text(field):
        spans += _like_checked(schema, field, prose, sentences[:_MOST_FLANKS], examples)
    return spans


def _like_checked(
    schema: Schema, field: FieldDef, prose: Prose, sentences: Sequence[Sentence], examples: Sequence[TrainingExample]
) -> Iterator[ProseSpan]:
    """Yields checked values wherever they are printed, and what these sentences have between their flanking words."""
    for value in dict.fromkeys(example.value or "" for example in examples):
        yield from printings_of(schema, field, prose, value)
    # Between the words that flanked a name or a quantity, any other words are only noise.
    shapeless = [each for each in examples if all(each.flanks) and each.anchors[0, _SHAPELESS]]
    for example, sentence in product(shapeless[:_MOST_FLANKS], sentences):
        yield from flanked_by(schema, field, prose, sentence, example.flanks, len((example.value or "").split()))


def _distinct(
    document: DocumentText, prose: Prose, spans: Sequence[ProseSpan], more: Sequence[Option]
) -> list[ProseSpan]:
    """Returns each value once at each place, and those of `more` in paragraphs that no span has."""
    distinct: dict[tuple[int, str], ProseSpan] = {}
    for span in spans:
        distinct.setdefault((span.start, span.value.key), span)
    known = {key for _, key in distinct}
    for option in more:
        is_new = option.value.text and option.value.key not in known and not option.why
        if is_new and document.in_paragraph(option.parts) and (stretch := prose.stretch(option.parts)):
            distinct[stretch[0], option.value.key] = ProseSpan(*stretch, option.value, "other")
    return list(distinct.values())


def _around(document: DocumentText, prose: Prose, span: ProseSpan) -> list[Bag]:
    """Describes a span and its sentence, once for all fields."""
    sentence = prose.sentence_at(span.start)
    of_sentence = document.once(("sentence", sentence.start), lambda: _bags(wording.of_sentence(prose, sentence)))
    return of_sentence + document.once(("span", span), lambda: _bags(wording.of_span(prose, span)))


def _bags(wordings: Sequence[wording.Wording]) -> list[Bag]:
    return [bag(*each) for each in wordings]
