"""Each service's other kinds of answer, in made-up responses."""

import math
import struct
from base64 import b64encode, urlsafe_b64encode

import pytest

from projects.adding import add_files
from projects.project import Project
from schema.documents import Page
from schema.errors import Refusal
from schema.schema_file import parse_schema
from tests.projects.formats.answers.sample import expense, imported, project_of, saved, textract, values

FORM = parse_schema("""
field = [
    { name = "total", kind = "money" }, { name = "name" }, { name = "address" }, { name = "customer_address" },
    { name = "married", kind = "checkbox" }, { name = "single", kind = "checkbox" }, { name = "born", kind = "date" },
    { name = "home.city" },
]
table = [{ name = "tags", plain = true, column = [{ name = "value" }] }]
""")
INK = (60, 40, 180, 80)
"""On a page of 600 by 400."""
COS, SIN = math.cos(0.1), math.sin(0.1)
HALF_TURN = [-1, 0, 600, 0, -1, 400]
QUARTER_TURN = [0, -1, 400, 1, 0, 0]
SKEW = [COS, -SIN, 320 - 300 * COS + 200 * SIN, SIN, COS, 230 - 300 * SIN - 200 * COS]
CROP = [1, 0, -50, 0, 1, -10]


@pytest.fixture
def load(tmp_path):
    def read(format, response, suffix=".png", page=(600, 400)):
        with project_of(tmp_path / "project", FORM, names=()) as project:
            project.documents.insert("a", "hash-a", suffix, "photo", [Page(*page)])
            readings, report = imported(project, saved(tmp_path / "in", {"a.json": response}), format)
        return readings["a"], report.details()

    return read


def matrix(numbers, type=6, encode=lambda data: b64encode(data).decode()):
    data = struct.pack(f"<{len(numbers)}{'BbHhifde'[type]}", *numbers)
    return {"rows": len(numbers) // 3, "cols": 3, "type_": type, "data": encode(data)}


def straightened(steps, size, **how):
    left, top, right, bottom = INK
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    for step in steps:
        a, b, c, d, e, f, g, h, i = [*step, 0, 0, 1][:9]
        corners = [((a * x + b * y + c) / (w := g * x + h * y + i), (d * x + e * y + f) / w) for x, y in corners]
    polygon = {"normalized_vertices": [{"x": x / size[0], "y": y / size[1]} for x, y in corners]}
    token = {"layout": {"text_anchor": {"text_segments": [{"end_index": "4"}]}, "bounding_poly": polygon}}
    page = {"dimension": {"width": size[0], "height": size[1]}, "tokens": [token]}
    page["transforms"] = [matrix(step, **how) for step in steps]
    total = {
        "type_": "total_amount",
        "mention_text": "9.00",
        "page_anchor": {"page_refs": [{"bounding_poly": polygon}]},
    }
    return {"text": "9.00", "pages": [page], "entities": [total]}


@pytest.mark.parametrize(
    ("response", "document"),
    [
        (straightened([HALF_TURN], (600, 400)), ()),
        (straightened([HALF_TURN], (600, 400)), (".png", (1800, 1200))),
        (straightened([QUARTER_TURN], (400, 600), type=5), ()),
        (straightened([QUARTER_TURN], (400, 600), type=4), (".pdf", (300, 200))),
        (straightened([HALF_TURN], (600, 400), type=3, encode=lambda data: {"data": list(data)}), ()),
        (straightened([SKEW], (640, 460), encode=lambda data: urlsafe_b64encode(data).decode().strip("=")), ()),
        (straightened([SKEW], (640, 460)), (".pdf", (300, 200))),
        (straightened([QUARTER_TURN, [2, 0, 0, 0, 2, 0], CROP], (700, 1000)), ()),
        (straightened([[1, 0.1, 5, 0, 1, 8, 0.0002, 0, 1]], (590, 400)), ()),
    ],
)
def test_google_s_straightening_is_undone(load, response, document):
    reading, _ = load("google", response, *document)
    for box in (reading.fields["total"].places[0].box, reading.pages[0].boxes[0].box):
        assert box == pytest.approx((0.1, 0.1, 0.3, 0.2), abs=1e-4)


@pytest.mark.parametrize(
    ("response", "document"),
    [
        (straightened([CROP], (300, 380)), (".pdf", (300, 200))),
        (straightened([[1, 0, 0, 1, 0, 0]], (600, 400)), ()),
        (straightened([HALF_TURN], (600, 400), encode=lambda data: "AAAA"), ()),
    ],
)
def test_boxes_with_no_way_back_are_left_out_and_named(load, response, document):
    reading, details = load("google", response, *document)
    assert (reading.fields["total"].value, reading.fields["total"].places) == ("9.00", ())
    assert "can't be undone: a" in details


def form_field(name, value, **more):
    layouts = [{"textAnchor": {"content": text}, "confidence": sure} for text, sure in ((name, 0.7), (value, 0.9))]
    return {"fieldName": layouts[0], "fieldValue": layouts[1], **more}


def test_google_s_form_parser_answers_by_caption(load):
    ticks = [
        form_field("Married", "", valueType="filled_checkbox"),
        form_field("Single", "", value_type="unfilled_checkbox"),
    ]
    unnamed = {"type": "generic_entities", "properties": [{"type": "price", "mentionText": "1"}]}
    page = {"formFields": [form_field("Total:\n", "9.00\n"), *ticks]}
    reading, _ = load("google", {"text": "Total: 9.00", "pages": [page], "entities": [unnamed]})
    assert values(reading.fields) == {"total": "9.00", "married": "yes", "single": "no"}
    assert reading.fields["total"].confidence == 0.7


def test_a_form_s_values_do_not_fill_in_for_a_model_s_fields(load):
    entities = [{"type": "name", "mentionText": "Ann"}]
    response = {"text": "Ann", "pages": [{"formFields": [form_field("Total", "9.00")]}], "entities": entities}
    reading, details = load("google", response)
    assert values(reading.fields) == {"name": "Ann"}
    assert "FORM:Total" in details


@pytest.mark.parametrize("groups", [("VENDOR", "RECEIVER"), ("VENDOR_REMIT_TO", "RECEIVER_BILL_TO"), (None, None)])
def test_textract_s_address_is_without_the_name(load, groups):
    fields = []
    for party, group, street in zip(("VENDOR", "RECEIVER"), groups, ("1 Mill Lane", "2 High Road"), strict=True):
        fields.append(expense(f"{party}_ADDRESS", f"Somebody\n{street}", 99))
        fields.append(expense("ADDRESS_BLOCK", street, GroupProperties=[{"Types": [group]}] if group else []))
    reading, _ = load("textract", textract(*fields))
    assert values(reading.fields) == {"address": "1 Mill Lane", "customer_address": "2 High Road"}


def block(type, id, related=None, **more):
    relationships = [{"Type": kind, "Ids": ids} for kind, ids in (related or {}).items()]
    return {"BlockType": type, "Id": id, "Relationships": relationships, **more}


def pair(name, child):
    return [
        block(
            "KEY_VALUE_SET", f"k{name}", {"VALUE": [f"v{name}"], "CHILD": [name]}, EntityTypes=["KEY"], Confidence=80
        ),
        block("KEY_VALUE_SET", f"v{name}", {"CHILD": [child["Id"]]}, EntityTypes=["VALUE"], Confidence=90),
        block("WORD", name, Text=name),
        child,
    ]


def test_textract_s_queries_and_forms_across_paged_results(load):
    geometry = {"BoundingBox": {"Left": 0.5, "Top": 0.25, "Width": 0.25, "Height": 0.25}}
    blocks = [
        *pair("Total:", block("WORD", "w1", Text="1.00")),
        *pair("Married", block("SELECTION_ELEMENT", "s1", SelectionStatus="SELECTED", Confidence=70)),
        *pair("Single", block("SELECTION_ELEMENT", "s2", SelectionStatus="NOT_SELECTED")),
        *pair("NAME", block("WORD", "w2", Text="Ann")),
        block("QUERY", "q0", Query={"Text": "Born?"}),
        block("QUERY", "q1", {"ANSWER": ["r1", "r2"]}, Query={"Text": "What is the total?", "Alias": "total"}),
        block("QUERY_RESULT", "r1", Text="2.00", Confidence=40),
        block("QUERY_RESULT", "r2", Text="9.00", Confidence=60, Geometry=geometry, Page=2),
    ]
    reading, _ = load("textract", [{"Blocks": blocks[:-1], "NextToken": "more"}, {"Blocks": blocks[-1:]}])
    assert values(reading.fields) == {"total": "9.00", "married": "yes", "single": "no", "name": "Ann", "born": None}
    assert [(place.page, place.box) for place in reading.fields["total"].places] == [(2, (0.5, 0.25, 0.75, 0.5))]
    assert reading.fields["married"].confidence == 0.7


def test_textract_s_identity_documents(load):
    born = expense("BORN", "03/14/1990")
    born["ValueDetection"]["NormalizedValue"] = {"Value": "1990-03-14T00:00:00", "ValueType": "Date"}
    reading, _ = load(
        "textract", {"IdentityDocuments": [{"IdentityDocumentFields": [born, expense("ADDRESS", "Here")]}]}
    )
    assert values(reading.fields) == {"born": "1990-03-14", "address": "Here"}


@pytest.mark.parametrize(
    ("format", "response"),
    [
        ("textract", {"Blocks": [block("PAGE", "p")]}),
        ("azure", {"pages": [], "documents": []}),
        ("google", {"entities": []}),
    ],
)
def test_a_response_that_gives_nothing_is_refused(load, format, response):
    with pytest.raises(Refusal, match=r"a\.json: it gives no values and no text"):
        load(format, response)


def test_a_response_with_only_text_says_so(load):
    reading, details = load("textract", {"Blocks": [block("LINE", "l", Text="Total 9.00")]})
    assert reading.pages[0].text == "Total 9.00"
    assert "text, but no values: a" in details


def test_azure_s_other_types(load):
    fields = {
        "Married": {"type": "signature", "valueSignature": "signed"},
        "Single": {"value_type": "signature", "value": "unsigned"},
        "Name": {"type": "selectionGroup", "valueSelectionGroup": ["Mr"], "content": ":selected: Mr :unselected: Ms"},
        "Home": {"type": "address", "valueAddress": {"city": "Leeds", "road": "Mill Lane"}},
        "Tags": {"type": "array", "valueArray": [{"type": "string", "valueString": text} for text in "ab"]},
    }
    reading, _ = load("azure", {"documents": [{"fields": fields}]})
    assert values(reading.fields) == {"married": "yes", "single": "no", "name": "Mr", "home.city": "Leeds"}
    assert list(map(values, reading.tables["tags"])) == [{"value": "a"}, {"value": "b"}]


PAIRS = [
    {"key": {"content": "Total:"}, "value": {"content": "9.00"}},
    {"key": {"text": "Married"}, "value": {"text": ":selected:"}},
    {"key": {"content": "Name"}},
]


@pytest.mark.parametrize("result", [{"keyValuePairs": PAIRS}, {"pageResults": [{"page": 1, "keyValuePairs": PAIRS}]}])
def test_azure_s_key_value_pairs(load, result):
    reading, _ = load("azure", {"analyzeResult": {"pages": [], **result}})
    assert values(reading.fields) == {"total": "9.00", "married": ":selected:", "name": None}


def test_the_forms_that_azure_s_older_sdk_lists(load):
    def form(page, **fields):
        pages = [{"page_number": page, "width": 600, "height": 400, "unit": "pixel", "lines": [{"text": "Hi"}]}]
        return {"form_type": "custom:form", "model_id": None, "pages": pages, "fields": fields}

    data = {"text": "$45.10", "page_number": 2, "bounding_box": [{"x": 60, "y": 40}, {"x": 180, "y": 80}]}
    unlabelled = {"value_type": "string", "value": "Ann", "label_data": {"text": "Name:"}}
    total = {"value_type": "float", "value": 45.1, "value_data": data}
    reading, _ = load("azure", [form(1, **{"field-0": unlabelled}), form(2, Total=total)])
    assert values(reading.fields) == {"name": "Ann", "total": "45.1"}
    assert [(place.page, place.box) for place in reading.fields["total"].places] == [(2, (0.1, 0.1, 0.3, 0.2))]
    assert [page.page for page in reading.pages] == [1, 2]


@pytest.mark.parametrize(
    ("folder", "name", "value"),
    [
        ("google-transform", "total", "45.10"),
        ("textract-address", "address", "12 Example Road\nExampletown"),
        ("textract-queries", "total", "45.10"),
        ("azure-v21-sdk", "total", "45.1"),
    ],
)
def test_the_shared_responses(shared_data, tmp_path, folder, name, value):
    faults = shared_data.parent / "faults" / "formats"
    if not faults.is_dir():
        pytest.skip("the shared faults are not here")
    with Project.create(tmp_path / "project", FORM) as project:
        add_files(project, list((faults / folder).glob("*.png")) or [faults / "azure-comb" / "a.png"])
        answer = imported(project, faults / folder, folder.partition("-")[0])[0]["a"].fields[name]
    assert answer.value == value
    if folder == "google-transform":
        assert answer.places[0].box == pytest.approx((0.115, 0.13, 0.233, 0.177), abs=0.001)
