import random

from schema.geometry import Box
from schema.labels import Place


def test_a_place_has_its_box_clamped_however_many_digits_that_came_with():
    chance = random.Random(0)

    def edge():
        return chance.choice([round(chance.uniform(-0.05, 1.05), chance.randint(0, 9))] * 9 + [-0.0, 1e-7, 1e300])

    for _ in range(3000):
        (left, right), (top, bottom) = sorted([edge(), edge()]), sorted([edge(), edge()])
        box = Box(left, top, right, bottom)
        assert repr(Place(page=1, box=box).box) == repr(box.clamped())
