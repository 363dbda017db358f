import random

import pytest

from schema.labels import Label, Row
from schema.per_row import per_row


def line(number):
    return Row(cells={"n": Label(value=str(number))})


@pytest.mark.parametrize("size", [5, 199, 300])
def test_results_follow_the_rows_and_what_is_given_and_only_new_rows_are_worked_out(size):
    chance, rows, worked_out = random.Random(size), [line(number) for number in range(size)], []

    def times(factor):
        def compute(row):
            worked_out.append(row)
            return int(row.cells["n"].value) * factor

        worked_out.clear()
        assert per_row(rows, compute, factor) == [int(row.cells["n"].value) * factor for row in rows]

    for factor in (1, 2):
        times(factor)
        assert worked_out == rows
        for number in range(30):
            at, new = chance.randrange(len(rows)), [line(-number)] * chance.randint(0, 1)
            rows[at : at + chance.randint(0, 1)] = new
            times(factor)
            assert worked_out == new
            rows.insert(chance.randrange(len(rows) + 1), line(number))
            times(factor)


def test_a_changed_copy_keeps_no_result_and_results_are_no_part_of_a_row():
    def size(row):
        return len(row.cells)

    row = line(1)
    twin = Row.model_validate_json(row.to_json())
    assert per_row([row], size) == [1]
    assert per_row([row.but(cells={})], size) == [0]
    assert (row, row.to_json()) == (twin, twin.to_json())
