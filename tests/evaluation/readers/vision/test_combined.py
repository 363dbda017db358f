from decimal import Decimal

import pymupdf
import pytest

from evaluation.readers.combined import CombinedReader
from evaluation.readers.from_words import read_words
from evaluation.runs.approval import NeedsApproval, approve
from evaluation.runs.running import run_reader
from projects.adding import add_files
from projects.formats.answers_json import answers_line
from projects.pages.words import text_words
from projects.suggest.rules import arithmetic
from schema.errors import Refusal
from schema.runs import Prices, Setup
from tests.evaluation.loopback import Loopback, completion, failure
from tests.projects.formats.replies import reading_of

CLEAR = """Harbour Books Ltd
Date: 2026-09-23

Description    Qty   Price   Amount
Atlas            2    3.00     6.00
Diary            1    4.00     4.00

Subtotal                      10.00
VAT                            2.00
Total EUR                     12.00
"""
UNCAPTIONED = CLEAR.replace("Total EUR", "Zorbl EUR")


@pytest.fixture
def naive_rules(monkeypatch):
    """Keeps the rules from telling a total by its sums, so that they leave gaps and errors to mend."""
    monkeypatch.setattr(arithmetic, "weigh_totals", lambda schema, found, amounts: found)


def combined(server=None):
    return Setup(reader="combined", options={"vision": server.setup().model_dump(mode="json")} if server else {})


def read(project, setup):
    return CombinedReader().read(project.source(next(iter(project.documents))), project.schema, setup)


def test_the_model_is_asked_only_about_gaps_and_only_once_approved(make_project):
    project = make_project([CLEAR], [UNCAPTIONED + "\nSpent this year               80.00"])
    with Loopback(completion({"total": "12.00"})) as server:
        setup = combined(server).but(prices=Prices(input_tokens=1))
        with pytest.raises(NeedsApproval, match=server.url):
            run_reader(project, setup, "both", all_documents=True)
        approve(setup)
        run = run_reader(project, setup, "both", all_documents=True, concurrency=1)
    assert len(server.requests) == 1
    assert [request.cost for request in project.runs.requests(run.id)] == [0, Decimal("0.0009")]
    for reading in project.runs.readings(run.id).values():
        assert reading.fields["total"].value == "12.00"
        assert [row["description"].value for row in reading.tables["items"]] == ["Atlas", "Diary"]
        (place,) = reading.fields["total"].places
        assert [word.text for word in reading.pages[0].boxes if place.box.contains(*word.box.centre)] == ["12.00"]


def test_a_box_found_for_the_models_value_is_marked_as_ours(make_project, naive_rules):
    with Loopback(completion({"total": "12.00", "subtotal": "10.00"})) as server:
        reading = read(make_project([UNCAPTIONED]), combined(server))
    assert [name for name, answer in reading.fields.items() if answer.located] == ["total"]
    assert reading_of(answers_line("a", reading)).fields["total"].located


def test_it_takes_its_vision_setups_prices_for_tokens():
    def prices(own, theirs):
        vision = Setup(reader="vision", prices=theirs).model_dump(mode="json")
        return CombinedReader().prices(Setup(reader="combined", prices=own, options={"vision": vision}))

    one, two = Prices(input_tokens=1), Prices(input_tokens=2)
    assert (prices(None, two), prices(one, two), prices(None, Prices(page=1))) == (two, one, None)


def test_a_value_that_is_not_on_the_page_is_dropped_with_a_reason(make_project, naive_rules):
    said = {"total": "13.00", "order_number": "A-77", "subtotal": "6.00", "shipping": {"reason": "not_printed"}}
    with Loopback(completion(said)) as server:
        fields = read(make_project([UNCAPTIONED]), combined(server)).fields
    assert fields["total"].value is None and "13.00 was not found" in fields["total"].reason
    assert fields["order_number"].value is None and "not_printed" in fields["shipping"].reason
    assert fields["subtotal"].value == "10.00"


def test_a_printed_amount_that_would_break_a_sum_is_not_taken(make_project):
    with Loopback(completion({"shipping": "4.00"})) as server:
        fields = read(make_project([CLEAR.replace("EUR", "   ")]), combined(server)).fields
    assert server.requests and fields["shipping"].value is None and "sum" in fields["shipping"].reason


def test_an_optional_field_is_a_gap_when_an_amount_is_unexplained(make_project):
    with Loopback(completion({"shipping": None})) as server:
        read(make_project([CLEAR + "Kurier                         5.00"]), combined(server))
    assert len(server.requests) == 1


def test_a_sum_chooses_among_candidates(make_project, naive_rules):
    project = make_project([CLEAR + "\n\nGrand total                  112.00"])
    words = text_words(project.source(next(iter(project.documents))), 1)
    assert read_words(project.schema, [words]).fields["total"].value == "112.00"
    assert read(project, combined()).fields["total"].value == "12.00"


def test_a_sum_lets_the_model_overturn_the_rules(make_project, naive_rules):
    project = make_project([UNCAPTIONED + "\n\nTotal                         50.00"])
    assert read(project, combined()).fields["total"].value == "50.00"
    with Loopback(completion({"total": 12})) as server:
        assert read(project, combined(server)).fields["total"].value == "12.00"


def test_a_failed_request_is_an_error(make_project, naive_rules):
    with Loopback(failure(500)) as server:
        reading = read(make_project([UNCAPTIONED]), combined(server))
    assert "HTTP 500" in reading.error and not reading.fields and reading.reply.retry_after


def test_only_a_vision_setup_that_asks_for_fields_will_do():
    with pytest.raises(Refusal, match="not of ocr"):
        CombinedReader().check(Setup(reader="combined", options={"vision": {"reader": "ocr"}}))


def test_each_page_is_read_from_its_best_source(make_project, tmp_path):
    project = make_project()
    with pymupdf.open() as pdf, pymupdf.open() as paper:
        paper.new_page(width=300, height=100).insert_text((20, 40), "Thank you for your visit\nTotal 12.00")
        pdf.new_page().insert_text((20, 40), "Harbour Books Ltd\nDate: 2026-09-23")
        pdf.new_page(width=300, height=100).insert_image((0, 0, 300, 100), pixmap=paper[0].get_pixmap(dpi=200))
        pdf.save(tmp_path / "mixed.pdf")
    add_files(project, [tmp_path / "mixed.pdf"])
    run = run_reader(project, combined(), "combined", all_documents=True, concurrency=1)
    (reading,) = project.runs.readings(run.id).values()
    fields = reading.fields
    assert [(fields[name].value, fields[name].places[0].page) for name in ("date", "total")] == [
        ("2026-09-23", 1),
        ("12.00", 2),
    ]
