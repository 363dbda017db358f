"""Reading a field as what it means, where its schema says less: a JSON Schema's date is often just a text."""

from functools import lru_cache

import regex

from projects.suggest.rules.candidate import Candidate
from schema.fields import FieldDef, Kind, Schema
from schema.normalise import normalise
from schema.values.meanings import Meaning, meaning_of, means, usual_word, words_of_name

_ISO_DATE = regex.compile(r"(?i)YYYY-MM-DD|\bISO\b")
_KINDS_BY_WORD = {"date": "date", "number": "code", "code": "code"}
"""By the last word of a name."""
_NOT_ONE_WORD = ("tax_id", "iban", "currency")
"""The codes that are not simply the word after a caption."""
_ADDRESS_LINES = 4


def as_meant(field: FieldDef) -> FieldDef:
    """Returns the field with the kind, position and lines that its meaning has, where it has no rules of its own."""
    if any((field.pattern, field.choices, field.aliases)):
        return field
    meaning = meaning_of(field)
    position = meaning.position if meaning and not field.captions else None
    lines = _ADDRESS_LINES if field.lines == 1 and _last_word(field.name) == "address" else field.lines
    meant = field.but(kind=_kind_meant(field, meaning), position=field.position or position, lines=lines)
    return field if meant == field else meant  # lines remember their captions by the very field


def as_stated(schema: Schema, field: FieldDef, meant: FieldDef, candidate: Candidate) -> Candidate:
    """Returns a candidate that was found `as_meant`, with its value in the field's own kind."""
    if meant.kind == field.kind:
        return candidate
    is_rewritten = field.kind == "number" or (meant.kind == "date" and _ISO_DATE.search(field.help))
    if is_rewritten and not candidate.value.ambiguous:
        return candidate._replace(value=normalise(schema, field, candidate.value.text, number=field.kind == "number"))
    return candidate._replace(value=normalise(schema, field, candidate.printed))


def _kind_meant(field: FieldDef, meaning: Meaning | None) -> Kind:
    said = meaning.kind if meaning else _KINDS_BY_WORD.get(_last_word(field.name))
    if field.kind == "number" and said == "money":
        return "money"
    if field.kind != "text":
        return field.kind
    if said == "date" or "YYYY-MM-DD" in field.help:
        return "date"
    return "code" if said == "code" and not means(field, *_NOT_ONE_WORD) else "text"


@lru_cache(maxsize=1024)
def _last_word(name: str) -> str:
    return usual_word("".join(words_of_name(name)[-1:]))
