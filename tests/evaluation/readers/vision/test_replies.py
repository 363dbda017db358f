import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.readers.vision import boxes, prompts
from evaluation.readers.vision.options import VisionOptions
from evaluation.readers.vision.replies import parse_answers
from evaluation.readers.vision.request import Sent
from evaluation.readers.vision.respelling import Respelling
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.schema_file import load_schema

RECEIPT = load_schema("receipt")
OPTIONS = VisionOptions(base_url="http://127.0.0.1/v1", model="m")


def parse(text, schema=RECEIPT, convention="none"):
    return parse_answers(text, schema, Respelling(convention, [Sent((2000, 1000))]))


@pytest.mark.parametrize(
    "text",
    [
        '{"total": 189.00}',
        'Here it is {as asked}:\n```json\n{"Total": {"value": 189.00, "reason": null}}\n```\nAnything else?',
        '<think>Perhaps {"total": 1}, or {"total": </think>{"total": 189.00}',
        'Perhaps {"total": 1}.</think>\n[{"total": 189.00}]',
        '[THINK]Perhaps {"total": 1}[/THINK]{"total": 189.00}',
        '◁think▷{"total": 1}◁/think▷\n{"total": 189.00}',
        '{"total": 1} is a draft.[/THINK]{"total": 189.00}',
        'Well. <think>{"total": 1}</think><seed:think>{"total": 2}</seed:think>{"total": 189.00}<think>Or 3?</think>',
        '<|channel|>analysis<|message|>{"total": 1}<|end|><|channel|>final<|message|>{"total": 189.00}',
        '<|channel>thought {"total": 1}<channel|>```json\n{"vendor": "[think]", "total": 189.00}\n```',
        '<tool_call>{"name": "document", "arguments": "{\\"total\\": 189.00}"}</tool_call>',
        '{"receipt": {"fields": {"total": 189.00}}}',
        '{"vendor": "A } </think> \\" {", "total": 189.00}',
    ],
)
def test_what_surrounds_the_json_is_forgiven_and_numbers_stay_as_written(text):
    total = parse(text).fields["total"]
    assert (total.value, total.number) == ("189.00", True)


@pytest.mark.parametrize(
    "text",
    [
        '<think>Perhaps {"total": 1}',
        '[THINK]{"total": 1}',
        'Let me see. ◁think▷{"total": 1}',
        '<think>No.</think><think>{"total": 1}',
        '{"vendor": oops, "items": [{"total": "1"}]}',
        '{"total": "1"} or {"total": "2"}',
        '{"total": "1", "total": "2"}',
        '{"page 1": {"total": "1"}, "page 2": {"total": "2"}}',
        '{"a":' * 5000,
        "{}",
    ],
    ids=lambda text: text[:30],
)
def test_a_broken_or_two_minded_reply_is_refused(text):
    with pytest.raises(Refusal):
        parse(text)


def test_rows_reasons_and_lines():
    reading = parse(
        '{"vendor": ["Harbour", "Books"], "tax": {"value": null, "reason": "cut_off"}, "Order Number": "A1",'
        '"items": [{"description": "Tea", "Line total": 2.50}, {"description": null}]}'
    )
    assert {name: answer.value or answer.reason for name, answer in reading.fields.items()} == {
        "vendor": "Harbour Books",
        "order_number": "A1",
        "tax": "cut_off",
    }
    assert [[cell.value for cell in row.values()] for row in reading.tables["items"]] == [["Tea", "2.50"]]


KEYS = st.sampled_from(["total", "items", "value", "page", "box", "fields", "description", "reason", "rows"])
LEAVES = st.none() | st.booleans() | st.floats(allow_subnormal=False) | st.integers() | st.text(max_size=4)


@given(st.dictionaries(KEYS, st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))))
def test_any_json_gives_a_storable_reading_or_a_refusal(record):
    with suppress(Refusal):
        assert json.loads(parse(json.dumps(record), convention="qwen3").to_json()) is not None


@pytest.mark.parametrize(
    ("convention", "written"),
    [
        ("gemini", {"box_2d": [300, 100, 400, 300]}),
        ("qwen3", {"bbox_2d": [100, 300, 300, 400]}),
        ("qwen2.5", {"bbox_2d": [200, 300, 600, 400]}),
        ("qwen2", {"box": "<|box_start|>(100,300),(300,400)<|box_end|>"}),
    ],
)
def test_each_convention_gives_the_same_box(convention, written):
    (place,) = parse(json.dumps({"total": {"value": "9", **written}}), convention=convention).fields["total"].places
    assert place.box == (0.1, 0.3, 0.3, 0.4)
    assert f'"{next(iter(written))}"' in prompts.render("plain", RECEIPT, OPTIONS.but(boxes=convention))


@pytest.mark.parametrize("box", [[0, 0, 0, 0], [1, 2, 3], [300, 100, 200, 400], [0, 0, 1900, 90], [0.1, 0.1, 0.5, 0.5]])
def test_a_senseless_box_is_dropped_and_the_value_stands(box):
    total = parse(json.dumps({"total": {"value": "9", "bbox_2d": box}}), convention="qwen3").fields["total"]
    assert (total.value, total.places) == ("9", ())


@given(st.integers(1, 9000), st.integers(1, 9000))
def test_qwen_gets_an_image_that_needs_no_resizing(width, height):
    width, height = boxes.sent_size((width, height), 2048, "qwen2.5")
    assert width % 28 == height % 28 == 0
    assert boxes.LEAST_PIXELS <= width * height <= boxes.MOST_PIXELS


@given(st.lists(st.text('aA _"\\\n{}名', min_size=1).map(str.strip).filter(bool), min_size=1, unique_by=str.casefold))
def test_names_of_any_spelling_come_back(names):
    schema = Schema(fields=[FieldDef(name=name) for name in names])
    asked = prompts.response_format(schema, OPTIONS)["json_schema"]["schema"]["required"]
    assert not any(mark in key for key in asked for mark in '"\\\n')
    reading = parse(json.dumps({key: {"value": str(at)} for at, key in enumerate(asked)}), schema)
    assert [reading.fields[name].value for name in names] == [str(at) for at in range(len(names))]


def test_the_precise_prompt_is_built_from_the_schema_and_its_format_is_strict():
    text = prompts.render("precise", RECEIPT, OPTIONS)
    assert all(part in text for part in (RECEIPT.field("total").help, '"Mastercard"', '"line_total"', "cut_off"))
    objects = []
    shape = prompts.response_format(RECEIPT, OPTIONS.but(boxes="gemini"))
    json.loads(json.dumps(shape), object_hook=lambda each: objects.append(each) or each)
    strict = [each for each in objects if each.get("type") == "object"]
    assert len(strict) > len(RECEIPT.fields)
    assert all(each["required"] == list(each["properties"]) and not each["additionalProperties"] for each in strict)
    assert prompts.response_format(RECEIPT, OPTIONS.but(structured=False)) is None


def test_a_template_only_fills_its_placeholders():
    schema = Schema(fields=[FieldDef(name="{{format}}")])
    assert prompts.render('Give {{ names }} as {"a": {0.x}}', schema) == 'Give "{{format}}" as {"a": {0.x}}'
    with pytest.raises(Refusal, match="feilds"):
        prompts.render("Give {{feilds}}", schema)
    with pytest.raises(Refusal, match="no prompt named presice"):
        prompts.render("presice", schema)
