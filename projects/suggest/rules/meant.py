"""Reading a field as what it means, where its schema says less: a JSON Schema's date is often just a text."""

from functools import lru_cache

import regex

from projects.suggest.rules.candidate import Candidate
from schema.fields import FieldDef, Kind, Schema
from schema.normalise import normalise
from schema.values.meanings import meaning_of, usual_word, words_of_name

_ISO_DATE = regex.compile(r"(?i)YYYY-MM-DD|\bISO\b")
_SPACED_CODES = ("tax_id", "iban", "currency")
_ADDRESS_LINES = 4


def as_meant(field: FieldDef) -> FieldDef:
    """Returns the field with the kind, position and lines that its meaning has, where it has no rules of its own."""
    if field.pattern or field.choices or field.aliases or field.kind not in ("text", "number", "date"):
        return field
    meaning = meaning_of(field)
    is_address = field.kind == "text" and field.lines == 1 and _last_word(field.name) == "address"
    return field.but(
        kind=_kind_meant(field),
        position=field.position or (meaning.position if meaning and not field.captions else None),
        lines=_ADDRESS_LINES if is_address else field.lines,
    )


def as_stated(schema: Schema, field: FieldDef, meant: FieldDef, candidate: Candidate) -> Candidate:
    """Returns a candidate that was found `as_meant`, with its value in the field's own kind."""
    if meant.kind == field.kind:
        return candidate
    is_rewritten = field.kind == "number" or (meant.kind == "date" and _ISO_DATE.search(field.help))
    if is_rewritten and not candidate.value.ambiguous:
        return candidate._replace(value=normalise(schema, field, candidate.value.text, number=field.kind == "number"))
    return candidate._replace(value=normalise(schema, field, candidate.printed))


def _kind_meant(field: FieldDef) -> Kind:
    meaning = meaning_of(field)
    if field.kind != "text":
        return "money" if meaning and meaning.kind == "money" else field.kind
    if (meaning and meaning.kind == "date") or _last_word(field.name) == "date" or "YYYY-MM-DD" in field.help:
        return "date"
    if meaning:
        return "code" if meaning.kind == "code" and meaning.name not in _SPACED_CODES else "text"
    return "code" if _last_word(field.name) in ("number", "code") else "text"


@lru_cache(maxsize=1024)
def _last_word(name: str) -> str:
    return usual_word("".join(words_of_name(name)[-1:]))
