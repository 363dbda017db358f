"""What typed text means, in every locale."""

from decimal import Decimal
from random import Random

import pytest

from projects.editing import gestures
from schema.fields import FieldDef, Schema
from schema.labels import Label, Truth
from schema.locales import UNKNOWN, locale_named
from schema.normalise import amounts
from schema.values.readings import ReadingChoices, in_words
from schema.values.stored import value_of

PRICE, DATE = FieldDef(name="price", kind="money"), FieldDef(name="date", kind="date")
TAGS = ("", "en-US", "de-DE", "ja-JP", "id-ID", "ar-KW")


def schema_in(tag):
    return Schema(fields=(PRICE, DATE)).in_locale(locale_named(tag) if tag else UNKNOWN)


@pytest.mark.parametrize("tag", TAGS)
def test_an_amount_in_the_windows_form_never_silently_becomes_another(tag):
    random, schema = Random(tag), schema_in(tag)
    for _ in range(100):
        number = Decimal(random.randrange(1, 10**6)).scaleb(-random.randrange(4))
        text = amounts.write(number, money=True)
        fresh = gestures.typed_value(schema, PRICE, None, text)
        assert number in [each.number for each in fresh.readings or (fresh,)]
        for old, edited in ((Label(value=text), False), (Label(value="7.125"), True)):
            value = gestures.typed_value(schema, PRICE, old, text, edited=edited)
            label = gestures.typed(schema, PRICE, old, text, (), value)
            assert (value_of(PRICE, label).number, ReadingChoices(schema, Truth()).to_choose(PRICE, label)) == (
                number,
                (),
            )


@pytest.mark.parametrize(
    ("tag", "origin", "offered"),
    [
        ("", "picked", ["12 May 2019", "5 December 2019"]),
        ("", "imported", []),
        ("en-US", "picked", []),
        ("en-GB", "picked", ["5 December 2019", "12 May 2019"]),
        ("en-GB", "imported", ["5 December 2019", "12 May 2019"]),
    ],
)
def test_an_unchecked_label_is_asked_about_unless_its_locale_or_its_set_gives_its_value(tag, origin, offered):
    label, readings = (
        Label(value="2019-05-12", printed="05/12/2019", origin=origin),
        ReadingChoices(schema_in(tag), Truth()),
    )
    assert [in_words(each) for each in readings.to_choose(DATE, label)] == offered
    assert readings.to_choose(DATE, label.checked_by("Ada")) == ()
