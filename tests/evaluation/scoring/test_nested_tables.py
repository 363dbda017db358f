import copy
import json
import random
from collections import Counter
from itertools import permutations

import pytest

from evaluation.files.truths import truth_of_files
from evaluation.files.view import ANSWERS, scored_view
from evaluation.scoring.cases import Selection
from evaluation.scoring.field_cases import case, select
from evaluation.scoring.loading import score_run
from projects.formats.answers_json import DECODER
from projects.formats.shaped_answers import shaped_reading
from projects.pairing import partners
from projects.pairing.row_pairing import pair_rows
from schema.labels import Label, Row, Slot
from tests.schema.nesting.samples import MEET, MEET_JSON


def read_rows(name, items):
    return shaped_reading(MEET, DECODER.decode(json.dumps({name: items}))).tables[name]


def true_rows(name, items):
    return [
        Row(
            cells={column: Label(value=answer.value) for column, answer in row.items() if answer.value},
            starts=[start for answer in row.values() for start in answer.starts],
        )
        for row in read_rows(name, items)
    ]


def cells(name, true, read, **settings):
    pairs = pair_rows(MEET, MEET.table(name).but(**settings), true_rows(name, true), read_rows(name, read))
    return [
        (cell.verdict, cell.label.value if cell.label else cell.answer.value)
        for pair in pairs
        for cell in pair.cells.values()
    ]


def failures(*arguments, **settings):
    return [cell for cell in cells(*arguments, **settings) if cell[0] != "match"]


def test_one_wrong_inner_value_is_the_only_failure():
    read = copy.deepcopy(MEET_JSON["heats"])[::-1]
    read[1]["results"][1]["rank"] = 3
    assert failures("heats", MEET_JSON["heats"], read) == [("wrong", "2")]


def test_a_value_under_the_wrong_parent_is_missing_and_extra():
    read = copy.deepcopy(MEET_JSON["heats"])
    first, second = read[0]["results"]
    second["records"] = [first["records"].pop()]
    assert failures("heats", MEET_JSON["heats"], read) == [("missing", "CR"), ("extra", "CR")]


def test_a_dropped_parent_takes_its_items_with_it():
    assert failures("heats", MEET_JSON["heats"], MEET_JSON["heats"][:1]) == [("missing", "1"), ("missing", "Ed Brook")]


def test_a_wrong_heading_does_not_fail_the_items_under_it():
    read = copy.deepcopy(MEET_JSON["heats"])
    read[0]["age_group"] = "Masters"
    assert failures("heats", MEET_JSON["heats"], read) == [("wrong", "25-29")]


NAMES = ["Ada Reed", "Bo Lund", "Cy Marsh", "Di Ford"]


def test_order_counts_only_where_the_schema_says_so():
    moved = [*NAMES[1:], NAMES[0]]
    assert failures("officials", NAMES, moved) == []
    assert failures("officials", NAMES, moved, ordered=True) == [("missing", "Ada Reed"), ("extra", "Ada Reed")]
    assert failures("officials", NAMES, NAMES[1:], ordered=True) == [("missing", "Ada Reed")]


def test_a_long_ordered_list_that_is_right_is_within_the_limit(monkeypatch):
    monkeypatch.setattr(partners, "MOST_PAIRS", 4)
    assert failures("officials", NAMES, [*NAMES[:3], "Di Fort"], ordered=True) == [("wrong", "Di Ford")]


def random_heats(dice):
    def result():
        return {"rank": dice.randint(1, 2), "records": dice.choices(["WR", "NR"], k=dice.randint(0, 3))}

    def heat():
        return {"age_group": dice.choice([None, "young"]), "results": [result() for _ in range(dice.randint(1, 3))]}

    return [heat() for _ in range(dice.randint(1, 3))]


def most_matches(true, read):
    """Tries every pairing."""
    if isinstance(true, dict):
        return sum(most_matches(true[key], read[key]) for key in true)
    if not isinstance(true, list):
        return true is not None and true == read
    shorter, longer = sorted((true, read), key=len)
    return max(sum(map(most_matches, shorter, order)) for order in permutations(longer, len(shorter)))


def shuffled(given, dice):
    if isinstance(given, dict):
        return {key: shuffled(value, dice) for key, value in given.items()}
    return [shuffled(item, dice) for item in dice.sample(given, len(given))] if isinstance(given, list) else given


@pytest.mark.parametrize("seed", range(4))
def test_as_many_cells_match_as_can_in_any_order(seed):
    dice = random.Random(seed)
    for _ in range(25):
        true, read = random_heats(dice), random_heats(dice)
        assert failures("heats", true, shuffled(true, dice)) == []
        assert Counter(verdict for verdict, _ in cells("heats", true, read))["match"] == most_matches(true, read)


def test_a_document_that_only_a_table_keeps_from_being_complete_is_shown_at_that_table():
    names = {"type": "array", "items": {"type": "string"}}
    schema = {
        "type": "object",
        "properties": {"shop": {"type": "string"}, "staff": names},
        "required": ["shop", "staff"],
    }
    truth = truth_of_files(schema, {"a": {"shop": "Inn", "staff": ["Ada"]}})
    scores = score_run(scored_view(truth, {"a": {"shop": "Inn", "staff": ["Bo"]}}), ANSWERS)
    (key,) = select(scores, Selection("documents"))
    shown = case(scores, key)
    assert (shown.slot, shown.why) == (Slot("staff"), "the table Staff has failing cells")
