"""Whether two values are the same. Scoring, row pairing, review, merging and the audit all ask here.

What a field's looser rules let pass besides is for `verdicts.FieldScorer` to say, and only of a reader's answer.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Literal

from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.limits import LONGEST_TYPED
from schema.locales import UNKNOWN, Locale, language_data
from schema.normalise import AMOUNTS, BY_CONVENTION, Rules, Value, amounts, normalise, own_rules, read, rules_of, units
from schema.normalise.text_keys import text_key
from schema.text import clean, plain
from schema.values.conventions import is_dotted
from schema.values.loose import is_loose
from schema.values.stored import accepted_value, stored_form, stored_key, stored_value, value_of

Match = Literal["same", "different", "undecided"]
"""`undecided` where one of them reads two ways, and only one of those is the other."""
LocaleSource = Callable[[], Locale]
"""Gives a locale that takes time to work out. It is asked only where an outcome turns on it."""

_LONGEST_NO_ANSWER = 40
_THREE_DIGITS = re.compile(r"[0-9] ?[.,] ?[0-9]{3}")


def no_locale() -> Locale:
    return UNKNOWN


def compare(a: Value, b: Value) -> Match:
    if a.unit != b.unit and not units.agree(a.unit, b.unit):
        return "different"
    if a.cased != b.cased and units.differ_in_case(a.cased, b.cased):
        return "different"
    if a.readings or b.readings or a.open_keys or b.open_keys:
        return _compare_unsettled(a, b)
    return "same" if a.key == b.key else "different"


def _compare_unsettled(a: Value, b: Value) -> Match:
    ours, theirs = _keys(a), _keys(b)
    if ours == theirs:
        return "same"
    return "different" if set(ours).isdisjoint(theirs) else "undecided"


def matches(a: Value, b: Value) -> bool:
    """Returns whether they are surely the same."""
    return compare(a, b) == "same"


def may_match(a: Value, b: Value) -> bool:
    """Returns whether some reading makes them the same.

    That is enough for finding a value, and never for scoring it.
    """
    return compare(a, b) != "different"


def labels_match(field: FieldDef, a: Label, b: Label) -> bool:
    """Returns whether two labels surely have the same value, or are both absent."""
    return matches(value_of(field, a), value_of(field, b))


def says(schema: Schema, field: FieldDef, text: str, label: Label | None) -> bool:
    """Returns whether text that is typed or printed surely is the label's value."""
    true = value_of(field, label)
    return bool(true.text) and matches(normalise(schema, field, text), true)


def _keys(value: Value) -> list[str]:
    return [each.key for each in value.readings] or list(value.open_keys) or [value.key]


class Comparator:
    """Holds answers against one field's labels.

    The schema is in the locale that a person set for the document. `habit` gives how this reader writes dates and
    amounts, as far as its other answers show that.
    """

    def __init__(self, schema: Schema, field: FieldDef, habit: LocaleSource = no_locale) -> None:
        self._schema, self._field, self._habit = schema, field, habit
        self._own, self._rules = own_rules(field), rules_of(schema, field)
        self._conventions = self._own.conventions
        self._is_stored = stored_form(self._own).fullmatch
        self.is_loose = is_loose(field)
        self._folds_case = field.kind in ("text", "code") and not field.case_counts

    def true(self, value: str, printed: str | None = None, two_ways: bool = False) -> Value:
        """Returns a label's value, from its bare members."""
        return stored_value(self._own, value, printed, two_ways)

    def accepted(self, text: str, true: Value) -> Value:
        return accepted_value(self._own, text, true)

    def is_plainly_same(self, value: str, answer: str) -> bool:
        """Returns whether the answer is a settled label's value letter for letter, so that neither has to be read.

        Without this short cut, scoring a run that is mostly right takes 1.4 times as long.
        """
        is_same = answer == value or (
            self._folds_case and answer.lower() == value.lower() and not units.cased_symbols(value)
        )
        return is_same and self._is_stored(value) is not None

    def true_key(self, value: str, two_ways: bool = False) -> str:
        if self._is_stored(value) and not two_ways:
            return stored_key(self._own.kind, value)
        return self.true(value, None, two_ways).key

    def only_key(self, answer: str, number: bool) -> str | None:
        """Returns the one of `possible_keys`, if the answer is written as a label is stored and plainly has no more."""
        kind = self._own.kind
        if self.is_loose or not self._is_stored(answer):
            return None
        # Many digits may be a float's noise.
        has_more = len(answer) > 9 or _THREE_DIGITS.search(answer) if kind in AMOUNTS else number
        return None if has_more else stored_key(kind, answer)

    def given(self, answer: str | None, number: bool = False) -> Value:
        return read(self._rules, answer or "", number)

    def possible_keys(self, answer: str, number: bool) -> set[str]:
        """Returns the keys of all the labels that an answer could be the same as."""
        values = [self.given(answer, number), self.true(answer)]
        if self.is_loose or self._may_turn_on_convention(answer):
            values += [read(rules, answer, number) for rules in self._conventions]
        if number:
            values += self._whole_numbers(answer)
        keys = set()
        for value in values:
            keys.add(value.key)
            if value.readings or value.open_keys:
                keys.update(_keys(value))
        return keys

    def readings(self, answer: str, number: bool) -> list[Value]:
        """Returns all that an answer may mean by any convention. Text that doesn't fit its field is just that."""
        values = [self.given(answer, number), *(read(rules, answer, number) for rules in self._conventions)]
        fitting = {each.key: each for value in values for each in value.readings or (value,) if each.fits}
        return list(fitting.values()) or values[:1]

    def _whole_numbers(self, answer: str) -> list[Value]:
        """Returns the texts that a whole JSON number stands for in a field that isn't a number's: 1, 1.0 and 1.00.

        Other zeros may mean something, as in the code 007, the section 1.10 or the thousand 1.000.
        """
        number = None if self._field.kind in BY_CONVENTION else amounts.parse_json_number(answer.strip())
        if number is None or number != number.to_integral_value():
            return []
        return [self.given(f"{int(number)}{zeros}") for zeros in ("", ".0", ".00")]

    def is_no_answer(self, answer: str | None) -> bool:
        """Returns whether it is blank, or a word such as N/A that is none of the field's choices and aliases."""
        text = clean(answer or "")
        if not text:
            return True
        if len(text) > _LONGEST_NO_ANSWER or text[-1].isdecimal() or text_key(text.strip("<>")) not in _no_answers():
            return False
        return self._own.names.whole(text) is None

    def means_absent(self, answer: str | None, number: bool = False) -> bool:
        """Returns whether it is right where the field is absent: no answer, or the field's `absent_means`."""
        if self.is_no_answer(answer):
            return True
        stand_in = self._field.absent_means
        return stand_in is not None and matches(self.true(stand_in), self.given(answer, number))

    def compare(
        self,
        true: Value,
        printed: str | None,
        answer: str,
        number: bool,
        shown: LocaleSource = no_locale,
        own: Value | None = None,
    ) -> tuple[Match, bool]:
        """Holds an answer against a label's value and its text as printed.

        `shown` gives the locale of the document's pages. The flag says whether that or the habit played a part.
        Where `true` is only a value that the label allows, `own` is the one that is printed.
        """
        if answer == true.text and not (number and true.ambiguous):
            return "same", False
        given = self.given(answer, number)
        match = compare(true, given)
        if match == "same":
            if answer == printed:
                return "same", False
        elif self._is_same_otherwise(true, answer, number):
            return "same", False
        if number or not self._may_turn_on_convention(answer):
            return self._by_currency(match, true, given, shown)
        return self._compare_readings(true, own or true, printed, answer, given, shown)

    def _by_currency(self, match: Match, true: Value, given: Value, shown: LocaleSource) -> tuple[Match, bool]:
        """Returns the match as it is, unless it turns on a sign such as $, which the pages may settle."""
        if match != "undecided" or not given.open_keys:
            return match, False
        return compare(true, normalise(self._schema.in_locale(shown()), self._field, given.text)), True

    def _is_same_otherwise(self, true: Value, answer: str, number: bool) -> bool:
        if self._own.contains and matches(true, self.true(answer)):
            return True  # an alias inside both must not set the same text apart
        return number and any(matches(true, each) for each in self._whole_numbers(answer))

    def _may_turn_on_convention(self, answer: str) -> bool:
        if self._field.kind in AMOUNTS:
            return _THREE_DIGITS.search(plain(answer[:LONGEST_TYPED])) is not None and not amounts.usual(answer)
        return self._field.kind == "date"

    def _compare_readings(
        self, true: Value, own: Value, printed: str | None, answer: str, given: Value, shown: LocaleSource
    ) -> tuple[Match, bool]:
        """Compares an answer that may read two ways, such as 05/12/2019. It is first read as the label's print is."""
        if true.ambiguous:  # no locale settles a label
            return compare(true, read(self._own, answer)), False
        if not units.agree(true.unit, given.unit):
            return "different", False
        if given.ambiguous and true.unit and not given.unit:  # 12.500 is dinars if the label is
            answer = f"{answer} {true.unit}"
        right_by = self._giving(true, answer)
        if len(right_by) in (0, len(self._conventions)):
            return compare(true, self.given(answer)), False
        printed_by = self._giving(own, printed or "")
        if printed_by and printed_by <= right_by:
            return "same", False
        return self._by_locales(true, answer, self._contradicts_print(true, printed_by, right_by), shown), True

    def _contradicts_print(self, true: Value, printed_by: set[Rules], right_by: set[Rules]) -> bool:
        """Returns whether the answer is right only by conventions that the label's print doesn't follow."""
        # Where 60.000 is printed, 60,000 may group the same thousands in the reader's own way.
        is_whole_amount = self._field.kind in AMOUNTS and "." not in true.key
        return bool(printed_by) and printed_by.isdisjoint(right_by) and not is_whole_amount

    def _by_locales(self, true: Value, answer: str, contradicts_print: bool, shown: LocaleSource) -> Match:
        """Compares an answer that is right by some conventions only.

        It is read by the locale that was set, and is right if the schema makes it so. Only then are the pages asked.
        """
        by_schema = compare(true, self.given(answer))
        by_habit = self._in(self._habit(), true, answer)
        by_document = self._in(self._schema.locale, true, answer)
        if by_document is None:
            if not contradicts_print and by_schema == "same" and by_habit in (None, "same"):
                return "same"
            by_document = self._in(shown(), true, answer)
        if by_document is None and not contradicts_print:
            return self._by_habit(true, answer, by_habit, by_schema)
        if by_document is None or by_document == "different":
            return "undecided" if by_habit == "same" else "different"
        return by_document

    def _by_habit(self, true: Value, answer: str, by_habit: Match | None, by_schema: Match) -> Match:
        """Compares an answer where the document tells nothing.

        The reader's habit can make it right but not wrong, since the answer may as well be a copy of the print.
        """
        is_stated = bool(self._rules.order or self._rules.mark)
        if by_habit is None and not is_stated:
            by_habit = self._by_usual_habit(true, answer)
        if by_habit == "same":
            return "same"
        return "different" if is_stated and by_schema == "different" else "undecided"

    def _by_usual_habit(self, true: Value, answer: str) -> Match | None:
        """Compares an answer as most readers would mean it, if there is such a way.

        Programs write a decimal point, and nobody writes 05.12.2019 with the month first.
        """
        if self._field.kind in AMOUNTS or is_dotted(answer):
            return self._in(Locale(date_order="DMY", decimal_mark="."), true, answer)
        return None

    def _in(self, locale: Locale, true: Value, answer: str) -> Match | None:
        """Returns what the answer comes to in a locale. None if that has no convention for this kind."""
        if self._field.kind == "date":
            is_known = locale.date_order is not None
        else:
            is_known = locale.decimal_mark is not None or (self._field.kind == "money" and locale.decimals == 0)
        return compare(true, normalise(self._schema.in_locale(locale), self._field, answer)) if is_known else None

    def _giving(self, true: Value, text: str) -> set[Rules]:
        """Returns the conventions by which the text is surely the true value."""
        return {rules for rules in self._conventions if _keys(read(rules, text)) == [true.key]}


def is_no_answer(schema: Schema, field: FieldDef, answer: str | None) -> bool:
    return Comparator(schema, field).is_no_answer(answer)


def means_absent(schema: Schema, field: FieldDef, answer: str | None, *, number: bool = False) -> bool:
    return Comparator(schema, field).means_absent(answer, number)


@cache
def _no_answers() -> frozenset[str]:
    return frozenset(map(text_key, language_data("values")["no_answer"]))
