"""From a value to the label that stores it, and back. What a label means follows from no locale and no setting."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from schema.answers import Answer
from schema.fields import FieldDef, Kind, TableDef
from schema.labels import Label
from schema.normalise import AMOUNTS, BY_CONVENTION, Rules, Value, own_rules, read
from schema.normalise.text_keys import text_key
from schema.text import code_key, unmistakable

NO_VALUE = Value("", "", False)

_WHOLE = r"(?:0|-?[1-9][0-9]{0,39})"
_NOTHING = re.compile("(?!)")
_PLAIN_TEXT = re.compile(r"[!-~]+(?: [!-~]+)*")
_NUMBER = re.compile(rf"{_WHOLE}(?:\.[0-9]{{0,39}}[1-9])?")
_STORED_FORMS = {
    "text": _PLAIN_TEXT,
    "code": _PLAIN_TEXT,
    "money": re.compile(rf"{_WHOLE}\.[0-9]{{2}}(?:[0-9]{{0,37}}[1-9])?"),
    "number": _NUMBER,
    "percent": _NUMBER,
    "date": re.compile(r"(?:19|20)[0-9]{2}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"),
}


def label_of(value: Value, **members: Any) -> Label:
    """Returns the label that stores a value. One that reads two ways stays so until a person chooses."""
    return Label(value=value.text, two_ways=value.ambiguous, **members)


def answer_of(field: FieldDef, label: Label, **members: Any) -> Answer:
    """Returns a label's value as a reader's answer.

    An amount such as 1.459 goes as a number, which no locale reads anew.
    """
    text = label.value or ""
    is_mistakable = field.kind in AMOUNTS and not label.two_ways and unmistakable(text) != text
    return Answer(value=label.value, number=is_mistakable, places=label.places, **members)


def row_answers(table: TableDef, cells: Mapping[str, Label | None], **members: Any) -> dict[str, Answer]:
    """Returns `answer_of` each cell of a row."""
    labels = ((column, cells.get(column.name)) for column in table.columns)
    return {column.name: answer_of(column, label, **members) for column, label in labels if label}


def value_of(field: FieldDef, label: Label | None) -> Value:
    """Returns what a label says. Its text is empty if it is absent, or if there is no label."""
    if label is None or label.value is None:
        return NO_VALUE
    return stored_value(own_rules(field), label.value, label.printed, label.two_ways)


def stored_value(rules: Rules, text: str, printed: str | None = None, two_ways: bool = False) -> Value:
    """Returns what `value_of` does, from a label's bare members and its field's `own_rules`."""
    if rules.contains and rules.aliases and rules.kind != "choice" and not rules.names.whole(text):
        rules = rules._replace(aliases=())  # Sea Shell Restaurant is not Shell
    if rules.kind not in AMOUNTS:
        return read(rules, text)
    value = read(rules, text) if two_ways else _stored_amount(rules, text)
    return _with_printed_unit(value, read(rules, printed)) if printed and not value.unit else value


def accepted_value(rules: Rules, text: str, own: Value) -> Value:
    """Returns what one of a label's accepted values says. An amount without a unit has that of the label's `own`."""
    value = stored_value(rules, text)
    return value if value.unit else value._replace(unit=own.unit)


def _stored_amount(rules: Rules, text: str) -> Value:
    if not is_in_stored_form(rules, text):
        return read(rules, text, True)
    return Value(text, stored_key(rules.kind, text))


def stored_key(kind: Kind, text: str) -> str:
    """Returns the key of a text that `is_in_stored_form`."""
    if kind in AMOUNTS:
        return text.rstrip("0").rstrip(".") if "." in text else text
    if kind == "text":
        return text_key(text)
    return code_key(text) if kind == "code" else text


def _with_printed_unit(value: Value, as_printed: Value) -> Value:
    """Returns the value with the unit of its print, if that can be the same amount."""
    if any(each.key == value.key for each in as_printed.readings or (as_printed,)):
        return value._replace(unit=as_printed.unit)
    return value


def is_in_stored_form(rules: Rules, text: str) -> bool:
    """Returns whether the text plainly fits its field, and is its own value.

    That spares scoring most of its reading.
    """
    return stored_form(rules).fullmatch(text) is not None


@lru_cache(1000)
def stored_form(rules: Rules) -> re.Pattern[str]:
    if rules.choices or rules.aliases or (rules.pattern and (rules.contains or rules.kind not in BY_CONVENTION)):
        return _NOTHING
    form = _STORED_FORMS.get(rules.kind, _NOTHING)
    return re.compile(f"(?!-){form.pattern}") if rules.unsigned else form


def with_reading(label: Label, reading: Value) -> Label:
    """Returns a label that read two ways, now that one of them is chosen."""
    return label.but(value=reading.text, printed=label.printed or label.value, two_ways=False)
