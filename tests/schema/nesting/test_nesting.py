import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from projects.formats.answers_json import DECODER
from projects.formats.shaped_answers import shaped_reading
from schema.errors import Refusal
from schema.labels import Label, Row, TableLabel, Truth
from schema.nesting.flattening import flatten
from schema.nesting.nested import nested
from schema.nesting.outline import read_outline, true_outline
from schema.nesting.tree import tree_of
from schema.schema_file import parse_schema, schema_toml
from tests.schema.nesting.samples import MEET, MEET_JSON, TRAVEL


def labels(values):
    return {name: Label(value=json.dumps(value)) for name, value in values.items() if value is not None}


def truth_of(schema, document):
    flat = flatten(tree_of(schema), document)
    tables = {}
    for name, rows in flat.tables.items():
        own = [Row(cells=labels(row.cells), starts=row.starts, null_lists=row.null_lists) for row in rows or ()]
        tables[name] = TableLabel(rows=own, null=rows is None)
    return Truth(fields=labels(flat.fields), tables=tables)


def there_and_back(schema, document):
    return nested(tree_of(schema), truth_of(schema, document), lambda _, label: json.loads(label.value))


def reading_of(schema, document):
    return shaped_reading(schema, DECODER.decode(json.dumps(document)))


def test_lists_inside_rows_are_laid_out_as_they_are_printed():
    rows = flatten(tree_of(MEET), MEET_JSON).tables["heats"]
    assert [list(row.cells.values()) for row in rows] == [
        ["25-29"],
        [1, "Cy Marsh", "WR"],
        ["CR"],
        [2, "Di Ford"],
        [1, "Ed Brook"],
    ]
    assert [row.starts for row in rows] == [[], [], [], [], [""]]


WORDS = st.sampled_from(["a", "b"])
RECORDS = st.none() | st.lists(WORDS, max_size=3)
RESULTS = st.fixed_dictionaries(
    {"rank": st.none() | st.integers(1, 3), "swimmer": st.none() | st.builds(dict, name=WORDS), "records": RECORDS}
).filter(lambda result: any(result.values()))
HEATS = st.fixed_dictionaries(
    {"age_group": st.none() | WORDS, "results": st.none() | st.lists(RESULTS, max_size=3)}
).filter(lambda heat: any(heat.values()))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(officials=RECORDS, heats=st.none() | st.lists(HEATS, max_size=3))
def test_a_document_comes_back_equal_and_a_reader_has_the_same_outline(officials, heats):
    document = {"event": None, "officials": officials, "heats": heats}
    assert there_and_back(MEET, document) == document
    table = MEET.table("heats")
    true = true_outline(table, truth_of(MEET, document).rows("heats"))
    assert read_outline(table, reading_of(MEET, document).tables["heats"]) == true


def test_a_list_of_lists_keeps_its_inner_lists_apart():
    schema = parse_schema("""[[table]]
        name = "grid"
        plain = true
        list = [{ name = "line", plain = true }]
        column = [{ name = "cell", within = "line" }]""")
    assert there_and_back(schema, {"grid": [[1, 2], [3]]}) == {"grid": [[1, 2], [3]]}


def test_keys_may_have_another_case_or_be_dotted():
    flat = flatten(tree_of(MEET), {"Event": {"TITLE": "Open"}, "event.day": "2026-03-14", "pool": {"lanes": 8}})
    assert flat.fields == {"event.title": "Open", "event.day": "2026-03-14"}
    assert flat.unknown == {"pool": {"lanes": 8}}


def test_a_dot_that_parts_nothing_or_whose_way_is_barred_stays_in_the_key():
    schema = parse_schema('field = [{ name = "tax.rate" }, { name = "tax" }, { name = "Amt. due" }, { name = "No." }]')
    assert list(tree_of(schema).members) == ["tax.rate", "tax", "Amt. due", "No."]


def test_a_wrong_shape_fails_only_its_own_value():
    given = {
        "event": {"title": ["Open"], "day": "2026-03-14"},
        "officials": "Ada",
        "heats": [{"lane": 4, "results": 7}],
    }
    reading = reading_of(MEET, given)
    assert (reading.fields["event.title"].value, reading.fields["event.title"].wrong_shape) == ('["Open"]', True)
    assert not reading.fields["event.day"].wrong_shape
    assert reading.tables["officials"][0]["value"].wrong_shape
    assert reading.tables["heats"][0]["results.rank"].wrong_shape
    assert "heats[].lane" in reading.fields


def test_a_class_has_its_own_fields_help_and_sums():
    train = TRAVEL.of_class("train")
    assert train.names == ["class", "total", "seat"]
    assert (train.field("total").help, train.sums) == ("The fare", ())
    assert TRAVEL.of_class("hotel").sums == TRAVEL.sums
    assert TRAVEL.of_class(None).names == ["class", "total"]
    truth = Truth(fields={"class": Label(value="train"), "seat": Label(value="12A"), "nights": Label(value="2")})
    assert list(truth.in_its_class(TRAVEL).fields) == ["class", "seat"]


@pytest.mark.parametrize("schema", [MEET, TRAVEL])
def test_nesting_and_classes_survive_toml(schema):
    assert parse_schema(schema_toml(schema)) == schema


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('field = [{ name = "a", classes = ["x"] }]', "no choice of the class_field"),
        ('class_field = "a"\nfield = [{ name = "a" }]', "must be a choice field"),
        ('table = [{ name = "t", column = [{ name = "a", within = "x" }] }]', "none of its lists"),
        ('table = [{ name = "t", plain = true, column = [{ name = "a" }, { name = "b" }] }]', "just one column"),
        ('table = [{ name = "t", list = [{ name = "x" }], column = [{ name = "a" }] }]', "has no column"),
    ],
)
def test_nesting_or_classes_that_do_not_fit_are_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        parse_schema(text)
