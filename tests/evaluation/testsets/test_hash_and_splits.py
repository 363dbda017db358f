from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from evaluation.testsets import pictures, splits
from evaluation.testsets.content import Member, SetContent
from evaluation.testsets.difference import changes
from evaluation.testsets.pictures import place_badges
from schema.documents import Document, Page
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel, Truth

VENDOR = FieldDef(name="vendor")
SCHEMA = Schema(fields=(VENDOR,), tables=(TableDef(name="items", columns=(FieldDef(name="item"),)),))
HERE, THERE = (Place(page=1, box=Box(0, top, 0.5, 0.6)) for top in (0.1, 0.2))
PUBLISHED = "d7a7cc28d26056b5b2154af286f7226a53a0d375a7cb79c8bd6b037816f365a6"
"""If this has to change, every set that anyone has frozen stops verifying."""


def member(key, vendor="A", places=(HERE,), items=("Tea",), split=None, who="Ada", place=True, **about):
    document = Document(id=1, name=key, hash=key, suffix=".png", type="photo", pages=(Page(1, 1),)).but(**about)
    table = TableLabel(rows=tuple(Row(cells={"item": Label(value=each)}) for each in items)).checked_by(who)
    label = Label(value=vendor, places=places).checked_by(who, place=place)
    return Member.of(document, Truth(fields={"vendor": label}, tables={"items": table}), split=split)


def test_the_hash_ignores_order_names_people_and_guessed_places():
    one = SetContent(SCHEMA, [member("a"), member("b", places=())])
    other = [member("b", place=False, who="Bo", id=7), member("a", name="renamed", tags=("x",))]
    assert SetContent(SCHEMA.but(name="other", checks_needed=2), other).hash == one.hash
    assert one.hash == PUBLISHED


def members(key):
    return st.builds(
        member,
        st.just(key),
        vendor=st.sampled_from("AB"),
        places=st.sampled_from([(), (HERE,), (THERE,)]),
        items=st.lists(st.sampled_from(["Tea", "Jam"]), max_size=3),
        split=st.sampled_from([None, "test"]),
        place=st.booleans(),
        type=st.sampled_from(["photo", "scan_image"]),
    )


@given(members("a"), members("a"), st.sampled_from([SCHEMA, SCHEMA.but(fields=(VENDOR.but(required=True),))]))
def test_there_are_differences_just_when_the_hashes_differ(one, other, schema):
    before, after = SetContent(SCHEMA, [one]), SetContent(schema, [other])
    assert bool(list(changes(before, after))) == (before.hash != after.hash)
    assert not list(changes(after, after))


def test_differences_say_what_changed_and_line_rows_up():
    before = SetContent(SCHEMA, [member("a", items=("Tea", "Jam")), member("b"), member("c")])
    after = [member("a", "B", (THERE,), ("Egg", "Tea", "Jam")), member("x", name="b"), member("d")]
    found = changes(before, SetContent(SCHEMA.but(date_order="DMY"), after))
    assert [(each.part, each.kind, each.document, each.name) for each in found] == [
        ("schema", "added", None, "date_order"),
        ("labels", "changed", "a", "vendor"),
        ("places", "changed", "a", "vendor"),
        ("labels", "added", "a", "items row 1 item"),
        ("documents", "changed", "b", "file"),
        ("documents", "added", "d", None),
        ("documents", "removed", "c", None),
    ]


@pytest.mark.parametrize(
    "text", ["train=0.8,test=0.2", "train = 80% , test = 20%", "train=0,8; test=0,2", "train:80 test:20"]
)
def test_shares_as_people_type_them(text):
    assert splits.parse_shares(text) == {"train": Fraction(4, 5), "test": Fraction(1, 5)}


@pytest.mark.parametrize("text", ["", "test=1", "a=0.8,b=0.3", "a=1,b=0", "a=.5,A=.5", "a=.5,../b=.5", "a=nan,b=1"])
def test_shares_that_make_no_sense(text):
    with pytest.raises(Refusal):
        splits.parse_shares(text)


def test_vendors_and_copies_chain():
    content = SetContent(
        SCHEMA, [member(*each) for each in zip("abcde", ["Acme Ltd.", "ACME  ltd", "Z", "Y", "X"], strict=True)]
    )
    ties = [*splits.sharing_a_value(content, VENDOR), {"b", "left out"}, {"left out", "c"}]
    assert splits.joined("abcde", ties) == [["a", "b", "c"], ["d"], ["e"]]


@given(
    st.lists(st.sets(st.sampled_from([f"d{n}" for n in range(30)]), max_size=3), max_size=12),
    st.integers(),
    st.randoms(),
)
def test_ties_stay_on_one_side_in_any_order(ties, seed, random):
    keys, shares = [f"d{n}" for n in range(30)], splits.parse_shares("train=.7,dev=.1,test=.2")
    groups = splits.joined(keys, ties)
    chosen = splits.assign(groups, shares, seed)
    assert all(len({chosen[key] for key in tie}) <= 1 for tie in ties)
    assert set(chosen.values()) == set(shares)
    assert abs(Counter(chosen.values())["train"] - 21) < max(map(len, groups))
    random.shuffle(keys)
    assert splits.assign(splits.joined(keys, ties[::-1]), dict(reversed(shares.items())), seed) == chosen


def test_another_seed_gives_another_split():
    groups, shares = [[str(n)] for n in range(40)], splits.parse_shares("a=.5,b=.5")
    assert splits.assign(groups, shares, 1) != splits.assign(groups, shares, 2)


@given(st.lists(st.tuples(*[st.integers(0, 1000), st.integers(0, 100)] * 2), max_size=12))
def test_a_badge_covers_no_box_and_no_badge(corners):
    boxes = [Box.around([each[:2], each[2:]]) for each in corners]
    badges = place_badges(boxes, range(95, 95 + len(boxes)), 100, lambda _: 0)
    assert not any(badge.overlap(other) for at, badge in enumerate(badges) for other in (*boxes, *badges[:at]))


def test_a_badge_keeps_off_print():
    box, caption = Box(500, 100, 600, 130), Box(300, 100, 499, 130)
    assert place_badges([box], [1], 500, lambda spot: spot.overlap(caption) / spot.area)[0].left >= box.right


@given(st.integers(-9, 24), st.integers(-9, 24), st.integers(0, 9), st.integers(0, 9))
def test_the_print_under_a_badge_is_that_of_the_whole_pages_edges(left, top, width, height):
    image = Image.frombytes("RGB", (20, 20), Random(0).randbytes(1200))
    spot = left, top, left + width, top + height
    levels = image.convert("L").filter(ImageFilter.FIND_EDGES).crop(spot).tobytes()
    assert pictures._ink(image, *spot) == sum(level > 60 for level in levels) / (len(levels) or 1)
