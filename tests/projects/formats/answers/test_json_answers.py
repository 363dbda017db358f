import json
from decimal import Decimal

import pytest

from projects.formats.answers.answer_lines import AnswerLines
from projects.formats.answers.json_answers import JsonAnswers
from projects.formats.answers_json import answers_line, as_decoded
from projects.formats.schema_sources import read_schema
from projects.formats.shaped_answers import shaped_reading
from projects.names.answered import rows_catalogue, rows_named
from schema.answers import Answer, Spent
from schema.errors import Refusal
from schema.schema_file import parse_schema
from tests.projects.formats.replies import reading_of
from tests.schema.nesting.samples import MEET, MEET_JSON, TRAVEL

MEET_READING = shaped_reading(MEET, as_decoded(MEET_JSON))


def folder_of(tmp_path, files):
    for name, content in files.items():
        path = tmp_path / "out" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return tmp_path / "out"


def read_json_answers(source, schema, classes, root=None):
    answers = JsonAnswers(source, rows_catalogue(classes))
    rows = rows_named(answers.names, classes, answers.path)
    found = answers.read(schema, {name: classes[row] for name, row in rows.items()}, root)
    return found._replace(readings={rows.get(name, name): reading for name, reading in found.readings.items()})


def read(tmp_path, files, schema=MEET, root=None, names="ab"):
    return read_json_answers(folder_of(tmp_path, files), schema, dict.fromkeys(names), root).readings


def values(reading):
    return reading.but(reply=None, spent=None)


@pytest.mark.parametrize("file", ["a.json", "A.JSON", "a.pdf.json", "a.pred.json", "a.gold.json", "a/result.json"])
def test_a_file_is_named_after_its_document(tmp_path, file):
    assert values(read(tmp_path, {file: MEET_JSON, ".DS_Store": "x"})["a"]) == MEET_READING


def test_a_file_past_the_limit_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setattr("projects.formats.files.MAX_ANNOTATION_BYTES", 100)
    assert "b.json: it is larger than the limit" in read(tmp_path, {"a.json": {}, "b.json": MEET_JSON})["b"].error
    with pytest.raises(Refusal, match="larger than the limit"):
        read(tmp_path, {"a.json": MEET_JSON})


def test_a_gold_file_beside_an_answer_is_passed_over(tmp_path):
    assert values(read(tmp_path, {"a.gold.json": {}, "a.json": MEET_JSON})["a"]) == MEET_READING


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"a": MEET_JSON, "b": {}}),
        json.dumps([{"document": "a.pdf", **MEET_JSON}, {"document": "b"}]),
        json.dumps({"doc_id": "a", **MEET_JSON}) + '\n{"doc_id": "b"}',
    ],
)
def test_one_file_may_answer_several_documents(tmp_path, text):
    readings = read_json_answers(folder_of(tmp_path, {"all.json": text}) / "all.json", MEET, {"a": None, "b": None})[0]
    assert values(readings["a"]) == MEET_READING
    assert not readings["b"].fields


@pytest.mark.parametrize(
    ("root", "given"),
    [
        ("data", {"status": "ok", "score": 1, "data": MEET_JSON}),
        ("result.fields", {"result": {"fields": MEET_JSON}}),
        (
            "choices.0.message.content",
            {"choices": [{"message": {"content": f"```json\n{json.dumps(MEET_JSON)}\n```"}}]},
        ),
    ],
)
def test_the_root_is_named_and_then_followed(tmp_path, root, given):
    for wrong in (None, "answer"):
        with pytest.raises(Refusal, match=f"--root {root}"):
            read(tmp_path, {"a.json": given}, root=wrong)
    assert values(read(tmp_path, {"a.json": given}, root=root)["a"]) == MEET_READING
    notes = read_json_answers(tmp_path / "out", MEET, {"a": None}, ".").warnings
    assert f"every value counts as missing. The values are under {root}" in notes[0]


def test_an_item_of_a_list_is_no_root_where_the_answer_has_values_beside_it(tmp_path):
    given = {"officials": ["Ada Reed"], "days": [{"event": MEET_JSON["event"], "heats": MEET_JSON["heats"]}]}
    assert list(read(tmp_path, {"a.json": given})["a"].tables) == ["officials"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ('{"data": {"event', "b.json: not valid JSON"),
        ("", "b.json: it is empty"),
        ("[" * 300 + "]" * 300, "the limit is 200 levels"),
        ({"data": None}, "data is null"),
        ({"other": 1}, "no member data"),
        ({"data": {}, "status": "FAILED"}, 'status is "FAILED"'),
        ({"data": MEET_JSON, "error": {"message": "Overloaded"}}, "failure: Overloaded"),
        ({"success": False}, "success is false"),
    ],
)
def test_a_broken_or_failed_file_is_that_documents_error(tmp_path, given, cause):
    readings = read(tmp_path, {"a.json": {"data": MEET_JSON, "error": None}, "b.json": given}, root="data")
    assert values(readings["a"]) == MEET_READING
    assert cause in readings["b"].error


@pytest.mark.parametrize(
    ("around", "spent"),
    [
        ({"time_sec": "1.5E+0", "cost": 0.02}, Spent(seconds=1.5, cost=Decimal("0.02"))),
        ({"meta": {"latencyMs": 250, "cost_usd": 2e-05}}, Spent(seconds=0.25, cost=Decimal("0.00002"), currency="USD")),
        ({"cost": {"total": "0.5", "currency": "eur"}}, Spent(cost=Decimal("0.5"), currency="EUR")),
        ({"status": "ok", "error": None, "cost": None, "doc_id": "a"}, None),
    ],
)
def test_time_and_cost_are_kept(tmp_path, around, spent):
    meta = {"metadata": {"model": "m-1", "usage": {"input_tokens": 7, "output_tokens": 3}}}
    reading = read(tmp_path, {"a.json": MEET_JSON | around | meta})["a"]
    assert values(reading) == MEET_READING
    assert (reading.spent, reading.reply.model, reading.reply.output_tokens) == (spent, "m-1", 3)


def test_what_only_looks_like_the_runs_is_an_unknown_member(tmp_path):
    given = {"time": 1790000000, "state": "CA", "cost": "high", "metadata": {"author": "Ada"}}
    reading = read(tmp_path, {"a.json": MEET_JSON | given})["a"]
    assert (reading.spent, reading.fields.keys() - MEET_READING.fields.keys()) == (None, given.keys())


def test_a_member_of_the_schema_is_never_taken_for_the_runs(tmp_path):
    schema = parse_schema('field = [{ name = "cost" }, { name = "status" }, { name = "model" }]')
    reading = read(tmp_path, {"a.json": {"cost": 900, "status": "failed", "model": "Civic"}}, schema)["a"]
    assert (reading.error, reading.spent, reading.reply.model) == (None, None, None)
    assert [answer.value for answer in reading.fields.values()] == ["900", "failed", "Civic"]


def test_leaves_and_lists_may_come_with_confidences(tmp_path):
    given = {
        "event": {"title": {"_value": "Open", "_confidence": 0.9}, "day": {"value": "x", "box": [9, 9, 90, 90]}},
        "officials": {"value": [{"value": "Ada", "confidence": 0.5}], "confidence": 0.7},
    }
    reading = read(tmp_path, {"a.json": given})["a"]
    assert reading.fields == {"event.title": Answer(value="Open", confidence=0.9), "event.day": Answer(value="x")}
    assert reading.tables == {"officials": ({"value": Answer(value="Ada", confidence=0.5)},)}


def test_the_shape_is_the_labels_else_the_answers_else_the_best_fit():
    charges = {"charges": [{"what": "Room"}]}
    answers = {"labelled": charges | {"class": "hotel"}, "named": charges | {"class": "Train"}, "fitted": charges}
    readings = read_json_answers(answers, TRAVEL, {"labelled": "train", "named": None, "fitted": None}).readings
    assert [name for name, reading in readings.items() if reading.tables] == ["fitted"]


def test_a_document_may_be_a_list_and_a_file_may_be_fenced(tmp_path):
    schema = read_schema({"type": "array", "items": {"type": "object", "properties": {"n": {"type": "string"}}}}).schema
    rows = {schema.tables[0].name: ({"n": Answer(value="x")},)}
    assert read(tmp_path, {"a.json": '```json\n[{"n": "x"}]\n```'}, schema)["a"].tables == rows
    alone = read_json_answers(folder_of(tmp_path, {"new.json": [{"n": "x"}]}) / "new.json", schema, {"a": None})
    assert alone.readings["new"].tables == rows
    assert reading_of('[{"n": "x"}]', schema).tables == rows
    with pytest.raises(Refusal, match="--root data"):
        read(tmp_path, {"a.json": {"data": [{"n": "x"}]}}, schema)


def test_json_lines_and_programs_may_nest_their_fields(tmp_path):
    nested = json.dumps({"document": "a", "fields": MEET_JSON})
    for line in (nested, answers_line("a", MEET_READING)):
        assert list(AnswerLines(folder_of(tmp_path, {"a.jsonl": line}) / "a.jsonl").readings(MEET, {})) == [
            ("a", MEET_READING)
        ]
        assert reading_of(line, MEET) == MEET_READING
    assert reading_of(json.dumps(MEET_JSON), MEET) == MEET_READING


def test_a_value_of_the_wrong_shape_fails_alone():
    fields = reading_of('{"fields": {"event": {"title": ["a", "b"], "day": "x", "hall": 2}}}', MEET).fields
    assert fields == {
        "event.title": Answer(value='["a", "b"]', wrong_shape=True),
        "event.day": Answer(value="x"),
        "event.hall": Answer(value="2", number=True),
    }
