"""Finding values and captions in a page's text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import regex
from rapidfuzz import fuzz

from evaluation.metrics.text.printed import PrintedValue
from evaluation.metrics.text.setting import all_among, words_of
from evaluation.metrics.text.structure import CellStretch, Structure
from evaluation.metrics.text.wrapping import wrapped
from schema.fields import FieldDef, Schema
from schema.normalise import AMOUNTS, Value, find_spans
from schema.page.copied import Shown, is_copy, is_spelt, other_unit
from schema.text import code_key, find_phrase, is_word_edge, keyed, letters, plain
from schema.values.compare import Comparator, no_locale
from schema.values.stored import value_of

_LEAST_ALIKE = 80
_SHORTEST_ALIKE = 5
"""Anything shorter is like too much else."""
_SHORTEST_GLUED = 6
_LONGEST_LITERAL = 300
_FROM_FIGURE, _TO_FIGURE = regex.compile(r"\d.*"), regex.compile(r".*\d")
_OPENING, _CLOSING = regex.compile(r"(?r)[^\w\s]*\Z"), regex.compile(r"[^\w\s]*")


class Search(Structure):
    def __init__(
        self, schema: Schema, text: str, values: Sequence[PrintedValue] = (), shown: Shown = no_locale
    ) -> None:
        super().__init__(text)
        self.schema, self._values, self._shown = schema, values, shown
        self._shaped: dict[str, list[tuple[CellStretch, Value]]] = {}
        self._by_key: dict[str, dict[str, list[tuple[CellStretch, Value]]]] = {}

    def shaped(self, field: FieldDef) -> list[tuple[CellStretch, Value]]:
        """Everything that could be a value of the field."""
        rules = field.but(name="").to_json()
        if rules not in self._shaped:
            self._shaped[rules] = [
                (CellStretch(cell, cell.start + start, cell.start + end), value)
                for cell in self.cells
                for start, end, value in find_spans(self.schema, field, cell.text)
            ]
        return self._shaped[rules]

    def _with_key(self, field: FieldDef, key: str) -> list[tuple[CellStretch, Value]]:
        """Those of `shaped` that have this key by some reading."""
        rules = field.but(name="").to_json()
        if rules not in self._by_key:
            comparator, self._by_key[rules] = Comparator(self.schema, field), defaultdict(list)
            for stretch, value in self.shaped(field):
                for each in {value.key, *comparator.possible_keys(self.read(stretch), False)}:
                    self._by_key[rules][each].append((stretch, value))
        return self._by_key[rules][key]

    def occurrences(self, value: PrintedValue) -> list[CellStretch]:
        field, label, true = value.field, value.label, value_of(value.field, value.label)
        found = [
            stretch
            for stretch, read in self._with_key(field, true.key)
            if is_copy(self.schema, field, label, self.read(stretch), read, self._shown)
        ]
        if field.kind == "checkbox":
            return found
        for spelling in dict.fromkeys((value.text, label.value or "")):
            if field.kind in ("text", "choice") and any(map(str.isalpha, spelling)):
                more = self._worded(spelling)
                more += self._wrapped(value, spelling) if value.slot.row or not more else []
            else:
                more = self._literal(spelling, signed=field.kind in AMOUNTS)
            if field.kind == "text":
                more = [each for each in more if each.rest or is_spelt(spelling, self.text, each.start, each.end)]
            for each in more:
                found += [] if any(map(each.overlaps, found)) else [each]
        found = [each for each in found if not other_unit(true, self.text, each.start, each.end)]
        return sorted(found, key=lambda stretch: stretch.start)

    def _worded(self, text: str) -> list[CellStretch]:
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

    def _wrapped(self, value: PrintedValue, text: str) -> list[CellStretch]:
        """Over several lines. Words that touch a break must be another column's, or they have changed the value."""
        is_known_to_wrap = len(value.label.places) > 1 or (value.field.lines > 1 and not value.slot.row)
        known = self.neighbours(value) + [word for each in value.settings for word in words_of(each.between)]

        def may_break(upper: CellStretch, lower: CellStretch) -> bool:
            after, before = self.beside(upper)[1].partition("\t")[0], self.beside(lower)[0].rpartition("\t")[2]
            touching = words_of(_FROM_FIGURE.sub("", after) + " " + _TO_FIGURE.sub("", before))
            skipped = self.rows[upper.cell.rows.stop : lower.cell.rows.start]
            touching += words_of(" ".join(cell.text for row in skipped for cell in row))
            return is_known_to_wrap or all_among(touching, known)

        found = wrapped(self, text, may_break)
        return [each for each in found if is_spelt(text, whole := self._joined(each), 0, len(whole))]

    def _joined(self, stretch: CellStretch) -> str:
        """Its pieces, each with the punctuation that clings to it."""
        spans = (
            (_OPENING.search(self.text, 0, each.start), _CLOSING.match(self.text, each.end)) for each in stretch.pieces
        )
        return " ".join(self.text[opening.start() : closing.end()] for opening, closing in spans if opening and closing)

    def neighbours(self, value: PrintedValue) -> list[str]:
        """The words of the other cells of its row or, for a field, of the other fields."""
        others = (each for each in self._values if each.slot.row == value.slot.row and each.slot != value.slot)
        return [word for each in others for word in words_of(each.text)]

    def _literal(self, text: str, *, signed: bool) -> list[CellStretch]:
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

    def alike(self, text: str) -> CellStretch | None:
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

    def phrases(self, phrases: Iterable[str]) -> list[CellStretch]:
        """Words in neighbouring cells make no phrase."""
        found = (self.stretch(*span) for phrase in phrases for span in find_phrase(self.text, phrase))
        return [each for each in found if each.end <= self.whole(each.cell).end]

    def captions(
        self, phrases: Iterable[str], others: list[CellStretch], *, misread: bool = False
    ) -> list[CellStretch]:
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

    def fills(self, stretch: CellStretch) -> bool:
        return letters(self.read(stretch)) == letters(stretch.cell.text)


def _within(inner: CellStretch, outer: CellStretch) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and inner[1:3] != outer[1:3]


def _digits(text: str) -> list[str]:
    return regex.findall(r"\b\d+\b", text)
