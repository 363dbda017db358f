"""A field's options in running text: the spans of the likeliest sentences, each with its features."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, pairwise

import numpy as np
import regex
from scipy.sparse import csr_array

from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.example import TrainingExample
from projects.suggest.learning.features import Bag, bag, flags, matrix, measures, shape, step
from projects.suggest.learning.options import Option, is_free_text
from projects.suggest.learning.prose.question import Question
from projects.suggest.learning.prose.spans import ProseSpan, as_printed, spans_in
from projects.suggest.learning.prose.text import Prose, Sentence
from schema.fields import FieldDef, Schema

_MOST_SPANS = 300
_MOST_REMEMBERED, _MOST_PRINTINGS = 100, 10
_MOST_FLANKS = 5
_STRONG, _MIDDLING, _WEAK = 2.0, 1.4, 0.9
"""The weights of features. They are greater than a form's, since sentences have fewer words in common."""
_LIKEST = 30
"""The taught documents whose sentences pick this one's."""


def prose_options(
    schema: Schema, field: FieldDef, document: DocumentText, examples: Sequence[TrainingExample], more: Sequence[Option]
) -> tuple[list[Option], csr_array]:
    """Returns the options and their features, the likeliest first. `more` adds values that no span has."""
    prose = document.prose
    assert prose
    question = document.once(("question", field.name), lambda: Question(field, prose))
    placed = [example for example in examples if example.places]
    sentences = _likeliest_sentences(document, prose, question, placed[:_LIKEST])
    spans = list(islice(_spans_of(schema, field, document, prose, sentences), _MOST_SPANS))
    if is_free_text(field):
        spans += _remembered(schema, field, prose, placed[:_MOST_REMEMBERED])
        spans += _flanked(schema, field, prose, placed[:_MOST_FLANKS], sentences[:_MOST_FLANKS])
    known = {span.value.key for span in spans}
    for option in more:
        if option.value.key not in known and (stretch := prose.stretch(option.parts)):
            spans.append(ProseSpan(*stretch, option.value, "other"))
    distinct = {(span.start, span.value.key): span for span in reversed(spans) if span.value.text}
    weighed = sorted(
        ((question.evidence(span), span) for span in distinct.values()), key=lambda each: -each[0]["prose"]
    )
    options = [Option(span.value, prose.parts(span.start, span.end)) for _, span in weighed]
    of_values = _of_values(prose, list(distinct.values()))
    rows = [
        [measures(evidence), *_described(document, prose, span), *of_values[span.value.key]]
        for evidence, span in weighed
    ]
    return options, matrix(rows)


def _likeliest_sentences(
    document: DocumentText, prose: Prose, question: Question, examples: Sequence[TrainingExample]
) -> list[Sentence]:
    """Returns the sentences, those first that are most like the field's help or a checked value's sentence."""
    scores = np.array([question.bearing(sentence) for sentence in prose.sentences])
    if examples and prose.sentences:
        rows = document.once("sentences", lambda: matrix([[_whole(prose, each)] for each in prose.sentences]))
        likeness = np.max([(rows @ example.anchors.T).max(axis=1).toarray().ravel() for example in examples], axis=0)
        scores += 2 * likeness / (likeness.max() or 1)
    return [prose.sentences[at] for at in np.argsort(-scores, kind="stable")]


def _spans_of(
    schema: Schema, field: FieldDef, document: DocumentText, prose: Prose, sentences: Sequence[Sentence]
) -> Iterator[ProseSpan]:
    is_plain = is_free_text(field) and not (field.aliases or field.choices or field.case_counts)
    for sentence in sentences:
        spans = spans_in(schema, field, prose, sentence)
        yield from document.once(("spans", "" if is_plain else field.name, sentence.start), partial(list, spans))


def _remembered(
    schema: Schema, field: FieldDef, prose: Prose, examples: Sequence[TrainingExample]
) -> Iterator[ProseSpan]:
    """Yields the printings of values that were checked on other documents."""
    for value in dict.fromkeys(example.value or "" for example in examples):
        words = r"\s".join(map(regex.escape, value.split()))
        for match in islice(regex.finditer(rf"(?i)(?<!\w){words}(?!\w)", prose.text), _MOST_PRINTINGS):
            yield as_printed(schema, field, prose, *match.span(), "other")


def _flanked(
    schema: Schema, field: FieldDef, prose: Prose, examples: Sequence[TrainingExample], sentences: Sequence[Sentence]
) -> Iterator[ProseSpan]:
    """Yields what stands between the words that flanked a checked value, and is about as long."""
    for example in examples:
        before, after = map(regex.escape, example.flanks)
        count = len((example.value or "").split())
        if before and after:
            pattern = regex.compile(
                rf"(?<=(?<!\w){before} ?)\w(?:\S* ){{{count // 2},{2 * count}}}?\S*?(?= ?{after}(?!\w))"
            )
            for match in chain.from_iterable(pattern.finditer(prose.text, each.start, each.end) for each in sentences):
                yield as_printed(schema, field, prose, *match.span(), "other")


def _of_values(prose: Prose, spans: Sequence[ProseSpan]) -> dict[str, list[Bag]]:
    """Describes each value by all its printings: whoever is named at the start often signs at the end."""
    printings = defaultdict(list)
    for span in spans:
        printings[span.value.key].append(prose.tokens(span.start, span.end))
    described = {}
    for key, all_tokens in printings.items():
        before = (each for tokens in all_tokens for each in prose.stems_of(tokens.start - 3, tokens.start))
        after = (each for tokens in all_tokens for each in prose.stems_of(tokens.stop, tokens.stop + 3))
        quarters = {4 * tokens.start // len(prose.stems) for tokens in all_tokens}
        described[key] = [
            bag("somewhere after", before, _MIDDLING),
            bag("somewhere before", after, _MIDDLING),
            flags(
                f"printed {step(len(all_tokens), 2, 3, 6)}",
                f"at the ends {0 in quarters} {3 in quarters}",
                weight=_MIDDLING,
            ),
        ]
    return described


def _whole(prose: Prose, sentence: Sentence) -> Bag:
    return bag("sentence", prose.stems_of(sentence.tokens.start, sentence.tokens.stop), _STRONG)


def _described(document: DocumentText, prose: Prose, span: ProseSpan) -> list[Bag]:
    sentence = prose.sentence_at(span.start)
    of_sentence = document.once(("sentence", sentence.start), partial(_of_sentence, prose, sentence))
    return of_sentence + document.once(("span", span), partial(_of_span, prose, sentence, span))


def _of_sentence(prose: Prose, sentence: Sentence) -> list[Bag]:
    first = sentence.tokens.start
    return [
        _whole(prose, sentence),
        bag("sentence starts", prose.stems_of(first, first + 4), _MIDDLING),
        bag("heading", prose.stems_of(sentence.heading.start, sentence.heading.stop), _MIDDLING),
        flags(
            f"sentence length {step(len(sentence.tokens), 8, 20, 40, 80)}",
            f"tokens before {step(first, 60, 150, 400)}",
            f"share before {4 * first // len(prose.stems)}",
            weight=_WEAK,
        ),
    ]


def _of_span(prose: Prose, sentence: Sentence, span: ProseSpan) -> list[Bag]:
    tokens = prose.tokens(span.start, span.end)
    before = prose.stems_of(max(sentence.tokens.start, tokens.start - 15), tokens.start)
    after = prose.stems_of(tokens.stop, min(sentence.tokens.stop, tokens.stop + 15))
    printed = prose.text[span.start : span.end]
    return [
        flags(f"sort {span.sort}", weight=_STRONG),
        flags(f"words {step(printed.count(' '), 1, 2, 4, 8)}", f"span shape {shape(printed)[:4]}", weight=_WEAK),
        bag("span holds", prose.stems_of(tokens.start, tokens.stop), _WEAK),
        bag("led by", [" ".join(before[-count:]) for count in (1, 2, 3)], _STRONG),
        bag("followed by", [" ".join(after[:count]) for count in (1, 2, 3)], _STRONG),
        bag("pairs before", map(" ".join, pairwise(before[-10:])), _STRONG),
        bag("close before", before[-6:], _STRONG),
        bag("close after", after[:6], _MIDDLING),
        bag("far before", before, _STRONG),
        bag("far after", after, _MIDDLING),
    ]
