"""Finding values and captions in a page's text."""

from collections.abc import Iterable

import regex
from rapidfuzz import fuzz

from evaluation.metrics.text.printed import Printed
from evaluation.metrics.text.structure import Stretch, Structure
from schema.fields import FieldDef, Schema
from schema.normalise import find_spans
from schema.stored import value_of
from schema.text import code_key, find_phrase, is_word_edge, keyed, letters, plain

_LEAST_ALIKE = 80
_SHORTEST_ALIKE = 5
"""Anything shorter is like too much else."""
_SHORTEST_GLUED = 6
_LONGEST_LITERAL = 300


class Search(Structure):
    def __init__(self, schema: Schema, text: str) -> None:
        super().__init__(text)
        self.schema = schema
        self._shaped: dict[str, list[tuple[Stretch, str]]] = {}

    def shaped(self, field: FieldDef) -> list[tuple[Stretch, str]]:
        """Everything that could be a value of the field, with its key."""
        rules = field.but(name="").to_json()
        if rules not in self._shaped:
            self._shaped[rules] = [
                (Stretch(cell, cell.start + start, cell.start + end), value.key)
                for cell in self.cells
                for start, end, value in find_spans(self.schema, field, cell.text)
            ]
        return self._shaped[rules]

    def occurrences(self, value: Printed) -> list[Stretch]:
        field, key = value.field, value_of(value.field, value.label).key
        found = [stretch for stretch, its_key in self.shaped(field) if its_key == key]
        if field.kind == "checkbox":
            return found
        for spelling in dict.fromkeys((value.text, value.label.value or "")):
            if field.kind in ("text", "choice") and any(map(str.isalpha, spelling)):
                more = self._worded(spelling) or self._wrapped(spelling, max(field.lines, len(value.label.places)))
            else:
                more = self._literal(spelling, signed=field.kind in ("money", "number"))
            found += [each for each in more if not any(each.overlaps(other) for other in found)]
        return sorted(found, key=lambda stretch: stretch.start)

    def _worded(self, text: str) -> list[Stretch]:
        """A long text may have lost the spaces around it, but not so that it cuts a number."""
        wanted = letters(text)
        if len(wanted) < _SHORTEST_GLUED or find_phrase(self.text, text):
            return [self.stretch(*span) for span in find_phrase(self.text, text)]
        key, starts, ends = keyed(self.text)
        spans = ((starts[each.start()], ends[each.end() - 1]) for each in regex.finditer(regex.escape(wanted), key))
        return [self.stretch(*span) for span in spans if all(map(self._may_be_glued, span))]

    def _may_be_glued(self, at: int) -> bool:
        pair = self.text[at - 1 : at + 1]
        return is_word_edge(self.text, at) or pair[0].isdecimal() != pair[1].isdecimal()

    def _wrapped(self, text: str, lines: int) -> list[Stretch]:
        """Over several lines, with a neighbouring column's words in between."""
        words = [word for word in text.split() if letters(word)]
        if lines < 2 or len(words) < 2:
            return []
        for first in (self.stretch(*span) for span in find_phrase(self.text, words[0])):
            left, end = words, first.end
            for row in self.rows[first.cell.rows.start :][: 2 * lines]:
                line = " ".join(cell.text for cell in row)
                taken = next((n for n in range(len(left)) if not find_phrase(line, " ".join(left[: n + 1]))), len(left))
                left, end = left[taken:], self.whole(row[-1]).end if row else end
                if not left:
                    return [first._replace(end=max(end, first.end))]
        return []

    def _literal(self, text: str, *, signed: bool) -> list[Stretch]:
        characters = code_key(text)[:_LONGEST_LITERAL]
        if not characters:
            return []
        # A space between two digits of an amount would make two amounts of it.
        gaps = [r" ?" if not signed or " " in text or not each.isdecimal() else "" for each in characters]
        body = "".join(regex.escape(each) + gap for each, gap in zip(characters, [*gaps[:-1], ""], strict=True))
        before, after = (r"(?<![-(]\p{Sc}?)", r"(?!-(?![\w-]))") if signed else ("", "")
        pattern = rf"(?<!\d[.,:/-]?){before}{body}(?![.,:/-]?\d){after}"
        spans = (match.span() for match in regex.finditer(pattern, plain(self.text), flags=regex.IGNORECASE))
        return [self.stretch(*span) for span in spans if signed or all(is_word_edge(self.text, at) for at in span)]

    def alike(self, text: str) -> Stretch | None:
        """The stretch that reads most like the text, if any reads much like it."""
        wanted, (key, starts, ends) = letters(text)[:_LONGEST_LITERAL], keyed(self.text)
        if len(wanted) < _SHORTEST_ALIKE or 100 * len(key) < _LEAST_ALIKE * len(wanted):
            return None
        near = fuzz.partial_ratio_alignment(wanted, key, score_cutoff=_LEAST_ALIKE)
        if near is None or near.dest_start == near.dest_end:
            return None
        start, end = starts[near.dest_start], ends[near.dest_end - 1]
        while not is_word_edge(self.text, start):
            start -= 1
        while not is_word_edge(self.text, end):
            end += 1
        return self.stretch(start, end)

    def phrases(self, phrases: Iterable[str]) -> list[Stretch]:
        """Words in neighbouring cells make no phrase."""
        found = (self.stretch(*span) for phrase in phrases for span in find_phrase(self.text, phrase))
        return [each for each in found if each.end <= self.whole(each.cell).end]

    def captions(self, phrases: Iterable[str], others: list[Stretch], *, misread: bool = False) -> list[Stretch]:
        """But for those inside one of the `others`: "due date" is not also "date"."""
        phrases = list(phrases)
        found = [each for each in self.phrases(phrases) if not any(_within(each, other) for other in others)]
        if found or not misread:
            return found
        return [
            near
            for phrase in phrases
            if (near := self.alike(phrase))
            and _digits(self.read(near)) == _digits(phrase)
            and not any(near.overlaps(other) for other in others)
            and near.end <= self.whole(near.cell).end
        ]

    def fills(self, stretch: Stretch) -> bool:
        return letters(self.read(stretch)) == letters(stretch.cell.text)


def _within(inner: Stretch, outer: Stretch) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and inner[1:] != outer[1:]


def _digits(text: str) -> list[str]:
    return regex.findall(r"\b\d+\b", text)
