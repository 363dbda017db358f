"""What follows from a document's country rather than from its print: its currency, and how a two-way value reads."""

from collections.abc import Iterator, Sequence

import regex

from projects.editing.suggestions import Suggestion
from projects.suggest.rules import weights
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.uncaptioned import by_name
from schema.fields import FieldDef, Schema
from schema.locale.clues import CountryClue
from schema.locale.currencies import is_known_sign
from schema.locale.evidence import locale_text
from schema.locale.guessing import CurrencyGuess, likely_currencies, likely_date_order
from schema.locale.languages import bare_words
from schema.locales import Locale
from schema.normalise import Value, normalise, own_rules, read
from schema.normalise.units import is_currency
from schema.page.lines import Line, LinePart
from schema.values.stored import value_of, with_reading
from schema.words import PageWords

_FAINT = 0.05
"""A currency with less of a chance is not worth a person's glance."""
_LIKELY = 0.7
_NOT_INSIDE_WORD = r"(?!(?<=\p{Latin})\p{Latin})"
_PRICE = regex.compile(r"\d[.,]\d\d")
_MOST_CLUES = 2
_MOST_FOR_A_READING = 0.75
"""The chance of a two-way value's likelier reading. What the locale leaves open stays doubtful."""


def currencies(schema: Schema, field: FieldDef, lines: list[Line], captioned: list[Candidate]) -> Iterator[Candidate]:
    """Yields the currencies that signs and the country speak for. `captioned` is what follows the field's captions."""
    named = [each.printed for each in captioned if regex.fullmatch("[A-Z]{3}", each.printed)]
    for guess in likely_currencies(_text_of(lines), schema.locale.country, list(filter(is_currency, named))):
        if guess.chance >= _FAINT and (value := _as_value(schema, field, guess)):
            yield _currency(value, guess, lines)
    yield from _known_to_schema(schema, field, lines)


def _known_to_schema(schema: Schema, field: FieldDef, lines: list[Line]) -> Iterator[Candidate]:
    """Yields the field's own choices and aliases, for a currency that the lists of countries lack."""
    for line in lines if field.choices or field.aliases else ():
        yield from (each for each in by_name(schema, field, line) if not is_known_sign(each.printed))


def own_currency(schema: Schema, lines: list[Line]) -> str | None:
    """Returns the currency that the document's prices are most likely in, if one stands out."""
    guesses = likely_currencies(_text_of(lines), schema.locale.country)
    return guesses[0].code if guesses and guesses[0].chance >= _LIKELY else None


def _text_of(lines: list[Line]) -> str:
    return locale_text(list({line.page.page: line.page for line in lines}.values()))


def with_likelier_reading(
    field: FieldDef, suggestion: Suggestion, pages: Sequence[PageWords], locale: Locale
) -> Suggestion:
    """Returns a suggestion that reads two ways in its likelier reading. The window still asks, and puts that first."""
    value = value_of(field, suggestion.label)
    if not value.ambiguous:
        return suggestion
    key, chance = value.key, _MOST_FOR_A_READING
    if field.kind == "date":
        order, of_order = likely_date_order(locale_text(pages), locale.country)
        key, chance = read(own_rules(field)._replace(order=order), value.text).key, min(chance, of_order)
    reading = next((each for each in value.readings if each.key == key), value.readings[0])
    confidence = round(chance * (suggestion.confidence or 0), 3)
    return suggestion.but(label=with_reading(suggestion.label, reading), confidence=confidence)


def _as_value(schema: Schema, field: FieldDef, guess: CurrencyGuess) -> Value | None:
    """Returns the currency by its code, or by its sign if the field's choices or pattern ask for that."""
    spellings = [guess.code, guess.sign.printed] if guess.sign else [guess.code]
    values = (normalise(schema, field, spelling) for spelling in spellings)
    return next((value for value in values if value.fits), None)


def _currency(value: Value, guess: CurrencyGuess, lines: list[Line]) -> Candidate:
    """Returns a currency at its printed code, or else inferred from its sign and the clues to its country."""
    sign, clues, score = guess.sign, guess.clues, guess.chance
    if sign:
        if sign.printed == value.text and (code := _printing(sign.printed, lines)):
            return Candidate(value, (code,), score)
        if len(sign.currencies) == 1:
            clues = ()
        elif not clues:
            score = min(score, weights.SIGN_WITHOUT_COUNTRY)
        clues = (CountryClue("sign", sign.printed, frozenset(), 0), *clues)
    return _inferred(value, clues[:_MOST_CLUES], score, lines)


def _inferred(value: Value, clues: Sequence[CountryClue], score: float, lines: list[Line]) -> Candidate:
    """Returns a value at its clues on the first page. With none there, the letterhead stands for the document."""
    found = (_printing(clue.printed, lines[0].page_lines) for clue in clues if clue.is_printed)
    parts = tuple(dict.fromkeys(filter(None, found))) or (lines[0].whole,)
    return Candidate(value, parts, score, why=f"Follows from the {' and '.join(clue.phrase for clue in clues)}.")


def _printing(printed: str, lines: list[Line]) -> LinePart | None:
    """Returns where a clue stands: preferably beside an amount, and as its whole segment if it is spelt otherwise."""
    spaced = r"\s*".join(map(regex.escape, printed.rstrip("…").split()))
    pattern = regex.compile(f"(?i){_NOT_INSIDE_WORD}{spaced}{_NOT_INSIDE_WORD}")
    found = [LinePart(line, *match.span()) for line in lines if (match := pattern.search(line.text))]
    found.sort(key=lambda part: not _PRICE.search(part.line.text))
    return found[0] if found else _segment_with(printed, lines)


def _segment_with(printed: str, lines: list[Line]) -> LinePart | None:
    words = "".join(bare_words(printed))
    segments = (segment for line in lines for segment in line.segments)
    return next((each for each in segments if words and words in "".join(bare_words(each.text))), None)
