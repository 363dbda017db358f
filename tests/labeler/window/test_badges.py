import random
from itertools import combinations

import pytest

from labeler.window.canvas.badges import LOWEST, TALLEST, Badged, place_badges
from schema.geometry import Box

PAPER = Box(0, 0, 400, 900)
ROOM = PAPER.padded(140, 30)


def receipt(chance, pitch, tilt):
    """Returns lines of words' boxes, from the left margin to the right one."""
    lines = []
    for number in range(25):
        left, words = chance.uniform(4, 50), []
        while (right := left + chance.uniform(1, 5) * pitch) < PAPER.right:
            top = 60 + number * pitch + tilt * left
            words.append(Box(left, top, right, top + 0.85 * pitch))
            left = right + chance.choice((4, 4, 40))
        lines.append(words)
    return lines


def is_level(badge, box):
    return box.top <= badge.centre[1] <= box.bottom


@pytest.mark.parametrize("pitch", [5, 9, 13, 30])
@pytest.mark.parametrize("tilt", [0, 0.06, -0.06])
def test_badges_are_level_on_no_print_and_for_rows_in_one_column(pitch, tilt):
    for seed in range(10):
        chance = random.Random(seed)
        lines = receipt(chance, pitch, tilt)
        words = [word for line in lines for word in line]
        fields = [Badged([chance.choice(line)], TALLEST) for line in lines[:4] + lines[20:]]
        rows = [Badged(line, 28, "items", current=line is lines[9]) for line in lines[4:20]]
        placed = place_badges(fields + rows, words, PAPER, ROOM)
        shown = [(each, badge) for each, badge in zip(fields + rows, placed, strict=True) if badge]
        assert all(is_level(badge, each.boxes[0]) for each, badge in shown), seed
        assert not any(badge.overlap(word) for _, badge in shown for word in words)
        assert not any(one.overlap(other) for (_, one), (_, other) in combinations(shown, 2))
        assert len({badge.left for each, badge in shown if each.column}) == 1
        assert all(
            badge or (each.column and not each.current) for each, badge in zip(fields + rows, placed, strict=True)
        )
        assert all(placed) or pitch < LOWEST + 50 * abs(tilt)


def test_a_badge_stands_next_to_its_box_where_there_is_room():
    box, caption = Box(200, 100, 240, 112), Box(150, 100, 195, 112)
    alone, crowded = (place_badges([Badged([box], TALLEST)], words, PAPER, ROOM)[0] for words in ([], [caption]))
    assert box.left - alone.right == crowded.left - box.right == 3


@pytest.mark.parametrize(("margin", "beside", "left"), [(60, 140, 26), (10, 140, -31), (10, 5, 306)])
def test_a_column_stands_in_the_margin_or_beside_the_paper_or_else_at_the_right(margin, beside, left):
    row = [Box(margin, 100, 200, 114), Box(260, 100, 300, 114)]
    assert place_badges([Badged(row, 28, "items")], row, PAPER, PAPER.padded(beside, 30))[0].left == left


def test_on_a_page_that_lies_on_its_side_the_rows_badges_stand_in_a_line():
    rows = [[Box(100 + 40 * number, 50, 114 + 40 * number, 300)] for number in range(4)]
    placed = place_badges([Badged(row, 28, "items") for row in rows], [], PAPER, ROOM, sideways=True)
    assert [badge.centre[0] for badge in placed] == [row[0].centre[0] for row in rows]
    assert {badge.bottom for badge in placed} == {44}
