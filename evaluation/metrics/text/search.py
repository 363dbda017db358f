"""Finding values and captions among the cells of a page's text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import regex

from evaluation.metrics.text.printed import PrintedValue
from evaluation.metrics.text.structure import CellStretch, Structure
from evaluation.metrics.text.surroundings import all_among, words_of
from evaluation.metrics.text.wrapping import wrapped
from schema.fields import FieldDef, Schema
from schema.normalise import Span
from schema.page.captions import find_captions
from schema.page.finding import RunningText, Strictness, ValueMatch, WantedValue, find_value, is_spelt
from schema.page.misread import most_alike
from schema.text import letters
from schema.values.compare import Comparator, LocaleSource, no_locale
from schema.values.stored import value_of

_FROM_FIGURE, _TO_FIGURE = regex.compile(r"\d.*"), regex.compile(r".*\d")
_OPENING, _CLOSING = regex.compile(r"(?r)[^\w\s]*\Z"), regex.compile(r"[^\w\s]*")


class _IndexedText(RunningText):
    """A text that keeps its spans by their keys, since a long table asks for thousands of values."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._spans: dict[str, list[Span]] = {}
        self._by_key: dict[str, dict[str, list[Span]]] = {}

    def spans(self, schema: Schema, field: FieldDef) -> list[Span]:
        rules = _rules_key(field)
        if rules not in self._spans:
            self._spans[rules] = super().spans(schema, field)
        return self._spans[rules]

    def candidates(self, wanted: WantedValue) -> list[Span]:
        """Returns the spans that have the value's key by some reading."""
        rules = _rules_key(wanted.field)
        if rules not in self._by_key:
            comparator = Comparator(wanted.schema, wanted.field)
            self._by_key[rules] = defaultdict(list)
            for span in self.spans(wanted.schema, wanted.field):
                text = " ".join(self.text[span.start : span.end].split())
                for key in {span.value.key, *comparator.possible_keys(text, False)}:
                    self._by_key[rules][key].append(span)
        return self._by_key[rules][wanted.value.key]


class Transcript(Structure):
    """A reader's text of one page, with the values that the page prints."""

    def __init__(
        self, schema: Schema, text: str, values: Sequence[PrintedValue] = (), shown_locale: LocaleSource = no_locale
    ) -> None:
        super().__init__(text)
        self.schema = schema
        self._values = values
        self._shown_locale = shown_locale
        self._indexed = _IndexedText(self.text)
        self._shaped: dict[str, list[CellStretch]] = {}

    def shaped(self, field: FieldDef) -> list[CellStretch]:
        """Returns everything that could be a value of the field."""
        rules = _rules_key(field)
        if rules not in self._shaped:
            spans = self._indexed.spans(self.schema, field)
            self._shaped[rules] = [self.stretch(span.start, span.end) for span in spans]
        return self._shaped[rules]

    def occurrences(self, value: PrintedValue) -> list[CellStretch]:
        """Returns where the text has the value, in order."""
        field, label = value.field, value.label
        spellings = (value.text, label.value or "")
        wanted = WantedValue(self.schema, field, value_of(field, label), spellings, label.printed, self._shown_locale)
        found = find_value([self._indexed], wanted, Strictness.TRANSCRIPT, partial(self._wrapped, value))
        return [self._stretch_of(match) for match in sorted(found, key=lambda match: match.start)]

    def _stretch_of(self, match: ValueMatch[_IndexedText]) -> CellStretch:
        rest = tuple(self.stretch(start, end) for start, end in match.rest)
        return self.stretch(match.start, match.end)._replace(rest=rest)

    def _wrapped(self, value: PrintedValue, spelling: str, is_found: bool) -> Iterator[ValueMatch[_IndexedText]]:
        """Yields where a spelling runs over several lines. A cell may do so even if another row has it whole."""
        if is_found and not value.slot.row:
            return
        is_known_to_wrap = len(value.label.places) > 1 or (value.field.lines > 1 and not value.slot.row)
        known = self.neighbours(value) + [word for each in value.surroundings for word in words_of(each.between)]

        def may_break(upper: CellStretch, lower: CellStretch) -> bool:
            # Words that touch a break must be another column's, or they have changed the value.
            return is_known_to_wrap or all_among(self._words_at_break(upper, lower), known)

        for stretch in wrapped(self, spelling, may_break):
            whole = self._joined(stretch)
            if is_spelt(spelling, whole, 0, len(whole)):
                rest = tuple((piece.start, piece.end) for piece in stretch.rest)
                yield ValueMatch(1.0, self._indexed, stretch.start, stretch.end, rest)

    def _words_at_break(self, upper: CellStretch, lower: CellStretch) -> list[str]:
        """Returns the words that touch the end of one piece or the start of the next, and those of rows between."""
        after = self.beside(upper)[1].partition("\t")[0]
        before = self.beside(lower)[0].rpartition("\t")[2]
        touching = words_of(_FROM_FIGURE.sub("", after) + " " + _TO_FIGURE.sub("", before))
        skipped = self.rows[upper.cell.rows.stop : lower.cell.rows.start]
        return touching + words_of(" ".join(cell.text for row in skipped for cell in row))

    def _joined(self, stretch: CellStretch) -> str:
        """Returns its pieces as one text, each with the punctuation that clings to it."""
        texts = []
        for piece in stretch.pieces:
            opening, closing = _OPENING.search(self.text, 0, piece.start), _CLOSING.match(self.text, piece.end)
            if opening and closing:
                texts.append(self.text[opening.start() : closing.end()])
        return " ".join(texts)

    def neighbours(self, value: PrintedValue) -> list[str]:
        """Returns the words of the other cells of its row or, for a field, of the other fields."""
        others = (each for each in self._values if each.slot.row == value.slot.row and each.slot != value.slot)
        return [word for each in others for word in words_of(each.text)]

    def alike(self, text: str) -> CellStretch | None:
        """Returns the stretch that reads most like the text, if any reads much like it."""
        near = most_alike(self.text, text)
        return self.stretch(*near) if near else None

    def captions(self, captions: Iterable[str], longer: Sequence[CellStretch] = ()) -> list[CellStretch]:
        """Returns where the captions stand within a cell, but not inside a `longer` one: "due date" is not "date"."""
        found = (self.stretch(match.start, match.end) for match in find_captions(self.text, captions))
        return [each for each in found if self._is_in_one_cell(each) and not any(map(each.is_inside, longer))]

    def misread_caption(self, caption: str, others: Sequence[CellStretch]) -> list[CellStretch]:
        """Returns the stretch that reads most like a caption, if it has the same numbers and is none of the others."""
        near = self.alike(caption)
        if not near or _numbers(self.read(near)) != _numbers(caption) or any(map(near.overlaps, others)):
            return []
        return [near] if self._is_in_one_cell(near) else []

    def _is_in_one_cell(self, stretch: CellStretch) -> bool:
        return stretch.end <= self.whole(stretch.cell).end

    def fills(self, stretch: CellStretch) -> bool:
        """Returns whether its cell has no other letters or digits."""
        return letters(self.read(stretch)) == letters(stretch.cell.text)


def _rules_key(field: FieldDef) -> str:
    """Returns a text that is equal for fields that are read alike."""
    return field.but(name="").to_json()


def _numbers(text: str) -> list[str]:
    return regex.findall(r"\b\d+\b", text)
