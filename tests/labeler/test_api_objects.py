"""`labeler.api` with dicts, pydantic models and async callables."""

import asyncio
import datetime
import json
import shlex
import sys
from decimal import Decimal
from itertools import cycle

import pymupdf
import pytest
from pydantic import BaseModel, Field

from labeler import api


class Line(BaseModel):
    what: str
    amount: Decimal


class Shop(BaseModel):
    name: str = Field(alias="shopName")


class Bill(BaseModel):
    shop: Shop
    day: datetime.date | None = None
    tags: list[str] = []
    lines: list[Line] = []


BILL = Bill(
    shop=Shop(shopName="Corner Bakery"),
    day=datetime.date(2026, 3, 4),
    tags=["food"],
    lines=[Line(what="Tea", amount=Decimal("1.459"))],
)
AS_JSON = {
    "shop": {"shopName": "Corner Bakery"},
    "day": "2026-03-04",
    "tags": ["food"],
    "lines": [{"what": "Tea", "amount": 1.459}],
}


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "p"
    api.init(folder, Bill)
    for name in "ab":
        with pymupdf.open() as pdf:
            pdf.new_page().insert_text((72, 72), f"Corner Bakery, bill {name}\nTea 1.459\nThank you for coming")
            pdf.save(tmp_path / f"{name}.pdf")
        api.add(folder, tmp_path / f"{name}.pdf")
    assert api.import_set(folder, {"a": BILL, "b.pdf": AS_JSON}, checked_by="Ann")["labels"] == 8
    return folder


def failures(project, run):
    rows = api.outcomes(project, run)
    assert len(rows) >= 5
    return [(row["document"], row["field"], row["outcome"]) for row in rows if row["outcome"] != "correct"]


def test_labels_come_back_flat_with_tables_or_in_their_shape(project):
    fields = {"shop.shopName": "Corner Bakery", "day": "2026-03-04"}
    assert api.labels(project)["a"] == fields
    tables = {"tags": [{"value": "food"}], "lines": [{"what": "Tea", "amount": "1.459"}]}
    assert api.labels(project, tables=True)["a"] == fields | tables
    assert api.labels(project, nested=True) == {"a": AS_JSON, "b": AS_JSON}


def test_truth_that_cannot_be_used_is_named(project):
    outcome = api.import_set(project, {"a": BILL, "b": "Tea", "z": BILL})
    assert (list(outcome["failed"]), [name[0] for name in outcome["unmatched"]]) == (["b"], ["z"])
    with pytest.raises(api.Refusal, match="json format"):
        api.import_set(project, {"a": BILL}, "csv")


def test_answers_are_imported_from_models_and_exceptions(project):
    late = BILL.model_copy(update={"day": datetime.date(2026, 4, 3)})
    api.import_run(project, {"a": late, "b": AS_JSON}, "models")
    assert failures(project, "models") == [("a", "day", "wrong")]
    api.import_run(project, {"a": {"data": BILL}, "b": TimeoutError("slow")}, "gathered", root="data")
    assert api.answers(project, "gathered")[1]["error"] == "The answer reports a failure: TimeoutError: slow"


def test_an_async_reader_keeps_one_loop_even_under_a_running_one(project):
    loops = set()
    shapes = cycle([BILL, {"fields": BILL, "usage": {"input_tokens": 9}}])

    async def read(path, asked):
        loops.add(asyncio.get_running_loop())
        assert [table["name"] for table in asked["tables"]] == ["tags", "lines"]
        await asyncio.sleep(0)
        return next(shapes)

    async def notebook():
        return api.run(project, read)

    assert failures(project, asyncio.run(notebook())) == []
    assert failures(project, api.run(project, lambda path, asked: read(path, asked), name="again")) == []
    assert len(loops) == 1


def test_an_async_call_past_its_deadline_is_cancelled(project):
    cancelled = []

    async def hang(path):
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.append(path)

    async def leave(path):
        while len(cancelled) < 2:
            await asyncio.sleep(0.01)
        sys.exit("gone")

    assert list(api.summary(project, api.run(project, hang, timeout=0.2))["errors_by_cause"].values()) == [["a", "b"]]
    assert [each["error"] for each in api.answers(project, api.run(project, leave))] == ["SystemExit: gone"] * 2


def test_a_command_prints_the_users_shape_with_its_cost(project):
    printed = json.dumps(AS_JSON | {"cost_usd": 0.5, "usage": {"promptTokenCount": 7}})
    run = api.run(project, command=shlex.join([sys.executable, "-c", f"print({printed!r})"]) + " {}")
    assert failures(project, run) == []
    timing = api.summary(project, run)["timing"]
    assert (timing["cost"], timing["currency"], timing["input_tokens"]) == (1, "USD", 14)
