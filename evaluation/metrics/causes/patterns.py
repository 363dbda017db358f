"""How a correct answer is written differently from its label."""

from typing import NamedTuple

import regex

from evaluation.scoring.cases import shortened
from schema.fields import FieldDef
from schema.labels import Label
from schema.normalise import BY_CONVENTION
from schema.normalise.text_keys import text_key
from schema.text import clean, code_key, fold

_DIGIT, _NINES = regex.compile(r"\d"), regex.compile(r"9+")
_MONTH, _THOUSANDS = regex.compile(r"\p{L}{3,}"), regex.compile(r"([.,' ]999)\1+")
_UNIT, _SEPARATOR = regex.compile(r"[\p{L}\p{Sc}%]+"), regex.compile(r"(?<=9)[.,' ](?=9)")


class SpellingPattern(NamedTuple):
    field: str
    how: str
    """For the terminal and JSON. It may hold masks, with 9 for any digit."""
    words: str = ""
    """The same for a person who sees an example beside it, if `how` won't do."""

    @property
    def title(self) -> str:
        return f"{self.field}: {self.how}"


def pattern_of(field: FieldDef, label: Label, answer: str, row: str) -> SpellingPattern:
    """Returns how a correct answer is written: a date or an amount by its shape, a name by what differs."""
    read, true = clean(answer), clean(label.value or "")
    if field.kind in BY_CONVENTION:
        read_shape, true_shape = _shape(field, read), _shape(field, true)
        if read_shape != true_shape:
            masks = f"read {shortened(read_shape)}, true {shortened(true_shape)}"
            return SpellingPattern(row, masks, _in_words(field, shortened(read_shape), shortened(true_shape)))
        words = "in another order or with other zeros"
        return SpellingPattern(row, f"both like {shortened(read_shape)}, {words}", words)
    if read == true:
        return SpellingPattern(row, "only line breaks or spaces differ")
    if fold(read) == fold(true):
        return SpellingPattern(row, "only letter case differs")
    if code_key(read) == code_key(true):
        return SpellingPattern(row, "only spaces or letter case differ")
    if text_key(read) == text_key(true):
        return SpellingPattern(row, "punctuation differs")
    return SpellingPattern(row, f"read {shortened(read)}, true {shortened(true)}", "spelled another way")


def _in_words(field: FieldDef, read: str, true: str) -> str:
    """Says what differs between two shapes."""
    if field.kind == "date":
        return "another date format"
    if _UNIT.findall(read) != _UNIT.findall(true):
        return "with a currency or unit" if _UNIT.search(read) else "without its currency or unit"
    if _SEPARATOR.findall(read) != _SEPARATOR.findall(true) and _SEPARATOR.search(read):
        return "other separators"
    return "more or fewer decimals" if read.strip("9.") == true.strip("9.") else "written another way"


def _shape(field: FieldDef, text: str) -> str:
    """Returns the text with every digit as 9. An amount's size is left out, and so is which month it is."""
    text = _DIGIT.sub("9", text)
    if field.kind == "date":
        return _MONTH.sub(lambda month: "Mon" if len(month[0]) == 3 else "Month", text)
    return _NINES.sub("9", _THOUSANDS.sub(r"\1", text), count=1)
