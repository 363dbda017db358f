from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.scoring.cases import Selection
from evaluation.scoring.outcomes import score_document
from evaluation.scoring.tables import TableScores
from projects.answer_locales import ScoredDocument
from projects.pairing import partners
from schema.answers import Answer, Reading
from schema.labels import Label, Place, Row, TableLabel, Truth
from schema.schema_file import parse_schema

SCHEMA = parse_schema("""
[[table]]
name = "items"
column = [{ name = "name", kind = "text" }, { name = "count", kind = "number" }, { name = "price", kind = "money" }]
""")
COLUMNS = ("name", "count", "price")
FOUR = [("Bread", "1", "4.50"), ("Milk", "2", "2.20"), ("Apples", "6", "3.00"), ("Coffee beans", "1", "9.90")]
SUBJECT = ScoredDocument(1, "r1", "photo")


def cells(kind, row):
    """A fourth member is the top of the row's boxes."""
    places = tuple(Place(page=1, box=(0.1, top, 0.9, top + 0.05)) for top in row[3:])
    return {name: kind(value=value, places=places) for name, value in zip(COLUMNS, row, strict=False) if value}


def truth(rows, checked=True):
    table = TableLabel(rows=tuple(Row(cells=cells(Label, row)) for row in rows))
    return Truth(tables={"items": table.checked_by("Ada") if checked else table})


def reading(rows):
    return Reading(tables={"items": tuple(cells(Answer, row) for row in rows)})


def scored(true, read):
    return table_scores((truth(true), reading(read)))


def table_scores(*documents):
    scored = (score_document(SCHEMA, SUBJECT._replace(key=key), *each) for key, each in enumerate(documents, 1))
    return TableScores(SCHEMA, {each.subject.key: each for each in scored})


def failures(scores):
    return [(each["row"], each["column"], each["verdict"]) for each in scores.to_json()["failures"]]


def test_four_rows_with_one_wrong_cell_list_just_that_cell():
    scores = scored(FOUR, [*FOUR[:2], ("APPLES", "6", "8.00"), FOUR[3]])
    assert failures(scores) == [(3, "price", "wrong")]
    [failed] = [each for each in scores.select(Selection()) if each.failed]
    assert (failed.true, failed.read, failed.slot.row) == ("3.00", "8.00", scores.compared_in(1)[0].pairs[2].true.id)
    assert scores.rows() == {"true": 4, "found": 4, "whole": 3, "missing": 0, "extra": 0}


def test_a_lost_row_spoils_no_other_and_a_stranger_is_not_its_partner():
    scores = scored(FOUR, [FOUR[1], ("Total", "", "14.50"), *FOUR[2:]])
    assert [pair.verdict for pair in scores.compared_in(1)[0].pairs] == ["missing", "whole", "extra", "whole", "whole"]
    assert scores.cells() == {"true": 12, "match": 9, "wrong": 0, "missing": 3, "extra": 2}


def test_near_texts_and_then_boxes_break_ties():
    near = scored([("Green tea", "1", ""), ("Black coffee", "1", "")], [("Blck cofee", "1", ""), ("Gren te", "1", "")])
    placed = scored([("", "1", "5.00", 0.1), ("", "1", "6.00", 0.2)], [("", "1", "7.00", 0.2), ("", "1", "8.00", 0.1)])
    for scores in (near, placed):
        assert [pair.read_number for pair in scores.compared_in(1)[0].pairs] == [2, 1]


def test_a_row_misread_in_every_cell_is_found_by_its_box():
    assert scored([("Tea", "1", "5.00", 0.1)], [("7cq", "", "6.80", 0.1)]).rows()["found"] == 1
    assert scored([("Tea", "1", "5.00", 0.1)], [("7cq", "", "6.80", 0.5)]).rows()["found"] == 0


def test_only_checked_tables_count_and_errors_stand_apart():
    documents = [
        (truth([]), reading(FOUR[:1])),
        (truth(FOUR, checked=False), reading(FOUR)),
        (Truth(), reading(FOUR)),
        (truth(FOUR), None),
        (truth(FOUR), Reading(error="timeout")),
    ]
    result = table_scores(*documents).to_json()
    assert result["cells"] == {"true": 0, "match": 0, "wrong": 0, "missing": 0, "extra": 3}
    assert (result["left_out"], result["errors"]) == ({"unchecked": 1, "unlabelled": 1, "unread": 1}, {"r1": "timeout"})


def test_names_match_in_any_case_and_the_rest_are_named():
    said = Reading(tables={" Items": ({"NAME": Answer(value="bread"), "colour": Answer(value="x")}, {}), "taxes": ()})
    scores = table_scores((truth([("Bread", "", "")]), said))
    assert (scores.cells()["match"], failures(scores)) == (1, [])
    assert "items.colour, taxes" in scores.text()


def test_a_reader_without_tables_misses_every_row_and_is_told_so():
    scores = table_scores((truth(FOUR), Reading()))
    assert scores.rows()["missing"] == 4
    assert "may not read tables" in scores.text()


def test_a_statement_with_one_row_too_many_is_scored():
    rows = [(f"Payee {number}", "", f"{number}.25") for number in range(2000)]
    scores = scored(rows, [("Brought forward", "", "0.10"), *rows])
    assert not scores.errors
    assert (scores.rows()["whole"], scores.rows()["extra"]) == (2000, 1)


def test_the_limit_is_on_rows_that_differ(monkeypatch):
    read = [FOUR[3], ("Milk", "2", "2.90"), FOUR[0], FOUR[0], ("Aples", "6", "3.00")]
    expected = scored(FOUR, read).to_json()
    monkeypatch.setattr(partners, "MOST_PAIRS", 6)
    assert [scored(FOUR, read).to_json()[part] for part in ("cells", "rows")] == [expected["cells"], expected["rows"]]


def test_too_many_rows_are_that_documents_error_and_the_score_says_why(monkeypatch):
    monkeypatch.setattr(partners, "MOST_PAIRS", 15)
    monkeypatch.setattr(partners, "_FEW_PAIRS", 15)
    scores = scored(FOUR, [(name, count, "0.01") for name, count, _ in FOUR])
    assert "the limit is 15 pairs" in scores.errors[0].why
    assert "r1 counts as an error. items has too many rows to pair" in scores.text()


ROW = st.tuples(
    *map(st.sampled_from, (["", "Tea", "Teas", "Toast", "茶"], ["", "1", "2"], ["", "1.00", "2.00", "tbd"]))
)
ROWS = st.lists(ROW.filter(any), max_size=5)
quickly = settings(max_examples=60, deadline=None)


@quickly
@given(ROWS, st.data())
def test_truth_against_itself_has_no_failure(rows, data):
    scores = scored(rows, data.draw(st.permutations(rows)))
    assert (failures(scores), scores.rows()["whole"]) == ([], len(rows))


@quickly
@given(ROWS, ROWS, st.data())
def test_row_order_does_not_matter(true, read, data):
    shuffled = scored(data.draw(st.permutations(true)), data.draw(st.permutations(read)))
    assert shuffled.to_json()["tables"] == scored(true, read).to_json()["tables"]


@quickly
@given(ROWS, ROWS)
def test_no_pairing_matches_more_cells_and_every_cell_is_counted_once(true, read):
    padded = read + [("", "", "")] * (len(true) - len(read))
    best = max(
        sum(
            bool(a) and a == b
            for own, theirs in zip(true, order, strict=True)
            for a, b in zip(own, theirs, strict=True)
        )
        for order in permutations(padded, len(true))
    )
    counts = scored(true, read).cells()
    assert counts["match"] == best
    assert counts["true"] == sum(bool(value) for row in true for value in row)
    assert counts["match"] + counts["wrong"] + counts["extra"] == sum(bool(value) for row in read for value in row)


@pytest.mark.parametrize("read", [FOUR, FOUR[1:], [("Bread", "", "4.00"), ("Tip", "1", "1.00"), ("Bag", "", "0.10")]])
def test_every_figure_lists_what_it_counts(read):
    scores = scored(FOUR, read)
    for figure in [*scores.headline(), *(cell[0] for row in scores.matrix().rows for cell in row.cells)]:
        cases = scores.select(figure.selection)
        verdicts = [each.verdict for each in cases]
        if figure.caption in ("precision", "recall"):
            assert figure.share == verdicts.count("match") / len(cases)
        elif figure.caption == "F1":
            assert figure.share == 2 * verdicts.count("match") / (
                len(cases) + sum(map(verdicts.count, ("match", "wrong")))
            )
        else:
            assert len(cases) == int(figure.text.split("/")[-1])
