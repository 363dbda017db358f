import shutil
import tomllib

import pytest

from projects.adding import add_files
from projects.formats.answers.importing import mapping_text
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box
from tests.projects.formats.answers.sample import expense, imported, project_of, saved, textract, values

BOX = Box(0.5, 0.25, 0.75, 0.5)
FLAT = [6, 5, 4, 5, 4, 2.5, 6, 2.5]
POINTS = [{"x": x, "y": y} for x, y in zip(FLAT[::2], FLAT[1::2], strict=True)]
SIZE = {"width": 8, "height": 10}
REST = {
    "modelId": "prebuilt-receipt",
    "pages": [{"pageNumber": 2, **SIZE, "words": [{"content": "Tea", "polygon": FLAT}]}],
    "documents": [{"fields": {
        "Total": {"type": "currency", "content": "$8.40", "confidence": 0.97,
                  "valueCurrency": {"amount": 8.4, "currencyCode": "USD"},
                  "boundingRegions": [{"pageNumber": 2, "polygon": FLAT}]},
        "TransactionDate": {"type": "date", "content": "1/2/26", "valueDate": "2026-02-01"},
        "Tip": {"type": "currency"},
        "Items": {"type": "array", "valueArray": [
            {"type": "object", "valueObject": {"Description": {"type": "string", "valueString": "Tea"}}}]},
    }}],
}  # fmt: skip
OLD_SDK = {
    "model_id": "prebuilt-receipt",
    "pages": [{"page_number": 2, **SIZE, "words": [{"content": "Tea", "polygon": POINTS}]}],
    "documents": [{"fields": {
        "Total": {"value_type": "float", "value": 8.4, "content": "$8.40", "confidence": 0.97,
                  "bounding_regions": [{"page_number": 2, "polygon": POINTS}]},
        "TransactionDate": {"value_type": "date", "value": "2026-02-01", "content": "1/2/26"},
        "Items": {"value_type": "list", "value": [
            {"value_type": "dictionary", "value": {"Description": {"value_type": "string", "value": "Tea"}}}]},
    }}],
}  # fmt: skip
V2 = {
    "readResults": [{"page": 2, **SIZE, "lines": [{"text": "Tea", "words": [{"text": "Tea", "boundingBox": FLAT}]}]}],
    "documentResults": [{"fields": {
        "Total": {"type": "number", "valueNumber": 8.4, "text": "$8.40", "confidence": 0.97,
                  "page": 2, "boundingBox": FLAT},
        "TransactionDate": {"type": "date", "valueDate": "2026-02-01", "text": "1/2/26"},
        "Tax": None,
        "Items": {"type": "array", "valueArray": [
            {"type": "object", "valueObject": {"Name": {"type": "string", "text": "Tea"}}}]},
    }}],
}  # fmt: skip
TOTAL = textract(expense("TOTAL", "9.00"))


@pytest.fixture
def project(tmp_path):
    with project_of(tmp_path / "project") as project:
        yield project


@pytest.fixture
def load(project, tmp_path_factory):
    return lambda format, files, **more: imported(project, saved(tmp_path_factory.mktemp("in"), files), format, **more)


@pytest.mark.parametrize("response", [{"status": "succeeded", "analyzeResult": REST}, REST, OLD_SDK, V2])
def test_every_spelling_of_azure_gives_the_same_answers(load, response):
    readings, report = load("azure", {"a.pdf.json": response})
    reading, total = readings["a"], readings["a"].fields["total"]
    assert (total.value, total.number, total.confidence) == ("8.4", True, 0.97)
    assert [(place.page, place.box) for place in total.places] == [(2, BOX)]
    assert reading.fields["date"].value == "2026-02-01"
    assert list(map(values, reading.tables["items"])) == [{"description": "Tea"}]
    assert [(page.page, page.text, page.boxes[0].box) for page in reading.pages] == [(2, "Tea", BOX)]
    assert "Nothing in these files maps to vendor, invoice_number" in report.details()


def test_textract_takes_the_most_confident_of_a_repeated_type_and_says_so(load):
    response = textract(
        expense("TOTAL", "1.00", 60),
        expense("TOTAL", "", 99),
        expense("TOTAL", "9.00", 80, Currency={"Code": "EUR"}),
        expense("AMOUNT_DUE", "0.00", 99),
        expense("NAME", "Ann", GroupProperties=[{"Types": ["RECEIVER"]}]),
        expense("NAME", "Shop", GroupProperties=[{"Types": ["VENDOR"]}]),
        rows=[[expense("ITEM", "Tea"), expense("EXPENSE_ROW", "Tea 9.00")]],
    )
    readings, report = load("textract", {"a.json": response})
    assert values(readings["a"].fields) == {"total": "9.00", "currency": "EUR", "customer": "Ann", "vendor": "Shop"}
    total = readings["a"].fields["total"]
    assert (total.confidence, total.places[0].box) == (0.8, BOX)
    assert list(map(values, readings["a"].tables["items"])) == [{"description": "Tea"}]
    assert "TOTAL (1)" in report.details()


FIRST = textract(rows=[[expense("ITEM", "Tea")]], JobStatus="SUCCEEDED", NextToken="more")
LAST = textract(index=2, rows=[[expense("ITEM", "Jam")]], JobStatus="SUCCEEDED")


@pytest.mark.parametrize(
    "files",
    [{"a-9.json": FIRST, "a-10.json": LAST}, {"a/1": FIRST, "a/2": LAST}, {"a.json": [FIRST, LAST]}],
)
def test_paged_results_are_joined(load, files):
    readings, _ = load("textract", files)
    assert [row["description"].value for row in readings["a"].tables["items"]] == ["Tea", "Jam"]


def test_a_numbered_whole_response_is_not_taken_for_another_document_s_part(load):
    readings, report = load("textract", {"a-2.json": TOTAL, "b.json": TOTAL})
    assert (list(readings), report.unknown_documents) == (["b"], ["a-2"])


def shard(index, text, entity):
    info = {"shardCount": "2"} | ({"shard_index": "1", "text_offset": "4"} if index else {})
    page = {"pageNumber": index + 1, "layout": {"textAnchor": {"textSegments": [{"endIndex": str(len(text))}]}}}
    return {"text": text, "shardInfo": info, "pages": [page], "entities": [entity]}


def test_google_s_shards_and_left_out_zeros(load):
    anchor = {"pageRefs": [{"boundingPoly": {"normalizedVertices": [{}, {"x": 0.5}, {"x": 0.5, "y": 0.25}]}}]}
    vendor = {"type_": "supplier_name", "text_anchor": {"text_segments": [{"end_index": "4"}]}, "page_anchor": anchor}
    total = {"type": "total_amount", "normalizedValue": {"moneyValue": {"units": "-8", "nanos": -400000000}}}
    files = {"a-0.json": {"document": shard(0, "Tea\n", total)}, "a-1.json": shard(1, "Shop\n", vendor)}
    reading = load("google", files)[0]["a"]
    assert values(reading.fields) == {"total": "-8.4", "vendor": "Shop"}
    assert [(place.page, place.box) for place in reading.fields["vendor"].places] == [(2, Box(0, 0, 0.5, 0.25))]
    assert [(page.page, page.text) for page in reading.pages] == [(1, "Tea"), (2, "Shop")]


@pytest.mark.parametrize(
    ("format", "response", "cause"),
    [
        ("azure", {"status": "running"}, "running"),
        ("azure", {"status": "failed", "error": {"code": "InvalidRequest", "message": "Too big"}}, "Too big"),
        ("textract", {"JobStatus": "IN_PROGRESS"}, "IN_PROGRESS"),
        ("textract", {"JobId": "1"}, "no result"),
        ("textract", {"__type": "ThrottlingException", "Message": "Slow down"}, "Slow down"),
        ("textract", FIRST, "NextToken"),
        ("textract", [TOTAL, TOTAL], "Keep one"),
        ("google", shard(0, "Tea\n", {}), "1 of its 2 shards"),
        ("google", {"error": {"code": 429, "message": "Quota"}}, "429: Quota"),
    ],
)
def test_a_failed_or_unfinished_response_is_an_error(load, format, response, cause):
    reading = load(format, {"a.json": response})[0]["a"]
    assert cause in reading.error
    assert not reading.fields


def test_a_cut_off_file_is_its_document_s_error_and_the_raw_reply_is_kept(load):
    readings, _ = load("textract", {"a.json": '{"ExpenseDocuments": [', "b.json": TOTAL})
    assert "not valid JSON" in readings["a"].error
    assert '"9.00"' in readings["b"].reply.raw


@pytest.mark.parametrize("format", [None, "jsonl", "azure"])
def test_the_wrong_format_names_the_right_one(project, tmp_path, format):
    for path in (saved(tmp_path / "in", {"a.json": TOTAL}), tmp_path / "in" / "a.json"):
        with pytest.raises(Refusal, match="--format textract"):
            imported(project, path, format)


def test_a_mapping_is_edited_and_remembered(project, load, tmp_path):
    files = {"a.json": textract(expense("TOTAL", "9.00"), expense("AMOUNT_PAID", "5.00"), expense("TAX", "1.00"))}
    (mapping := tmp_path / "mine.toml").write_text(mapping_text(project, "textract"))
    assert tomllib.loads(mapping.read_text())["LineItems.PRICE"] == "items.line_total"
    assert values(load("textract", files, mapping=mapping)[0]["a"].fields) == {"total": "9.00", "tax": "1.00"}
    mapping.write_text('amount_paid = "Total"\nTAX = ""\nLineItems.ITEM = "items.description"')
    assert values(load("textract", files, mapping=mapping)[0]["a"].fields) == {"total": "5.00"}
    readings, report = load("textract", files)
    assert values(readings["a"].fields) == {"total": "5.00"}
    assert "remembers" in report.details()
    for line, cause in (('TAX = "vta"', "schema lacks"), ('TAX = "items.quantity"', "single value"), ("TAX", "TOML")):
        mapping.write_text(line)
        with pytest.raises(Refusal, match=cause):
            load("textract", files, mapping=mapping)


def test_like_names_map_for_any_schema(tmp_path):
    lines = TableDef(name="lines", columns=(FieldDef(name="Item"), FieldDef(name="tax rate")))
    schema = Schema(fields=(FieldDef(name="Payment terms"), FieldDef(name="amount_due")), tables=(lines,))
    row = [expense("ITEM", "Tea"), expense("TAX_RATE", "5%")]
    response = textract(expense("PAYMENT_TERMS", "30 days"), expense("AMOUNT_DUE", "1"), rows=[row])
    with project_of(tmp_path / "project", schema) as project:
        reading = imported(project, saved(tmp_path / "in", {"a.json": response}), "textract")[0]["a"]
    assert values(reading.fields) == {"Payment terms": "30 days", "amount_due": "1"}
    assert values(reading.tables["lines"][0]) == {"Item": "Tea", "tax rate": "5%"}


@pytest.mark.parametrize(
    ("format", "expected", "rows"),
    [
        ("textract", {"total": "$6231.09", "invoice_number": "123PQR456", "customer": "XZY Company"}, 4),
        ("google", {"total": "2140", "currency": "USD", "date": "1970-01-01", "tax": "140"}, 3),
    ],
)
def test_recorded_invoices(project, shared_data, tmp_path, format, expected, rows):
    shutil.copy(shared_data / "cloud-answers" / f"{format}-invoice.json", tmp_path / "a.json")
    reading = imported(project, tmp_path / "a.json", format)[0]["a"]
    assert {name: reading.fields[name].value for name in expected} == expected
    assert reading.fields["total"].places
    assert ["line_total" in row for row in reading.tables["items"]] == [True] * rows


def test_recorded_azure_layouts_give_their_text(shared_data, tmp_path):
    with project_of(tmp_path / "project", names=()) as project:
        add_files(project, (shared_data / "azure-labels").glob("*.pdf"))
        readings, report = imported(project, shared_data / "azure-labels", "azure")
    assert (len(readings), report.run.errors, report.unknown_documents) == (5, 0, [])
    assert readings["Invoice_1"].pages[0].text.startswith("Contoso, Ltd.")
