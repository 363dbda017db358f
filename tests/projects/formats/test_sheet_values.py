"""A sheet's cells mean the same to `import` and to `score`, and none is read by a guess."""

import csv
import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.scoring.loading import LiveScorer
from projects.formats.answers.importing import import_run
from projects.formats.exporting import export_set
from projects.formats.registry import read_set
from projects.formats.storing.importing import store_set
from projects.formats.storing.previewing import preview_set
from projects.formats.tabular.truth_table import read_truth_table
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import Page
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Label
from tests.evaluation.scoring.from_files import score_files

SCHEMA = Schema(
    fields=[
        FieldDef(name="shop", aliases={"Shell": ["Shell Oil"]}),
        FieldDef(name="paid", kind="choice", choices=["Visa", "Cash"], aliases={"Cash": ["bar"]}),
        FieldDef(name="order", kind="code"),
        FieldDef(name="date", kind="date"),
        FieldDef(name="due", kind="date"),
        FieldDef(name="price", kind="money"),
        FieldDef(name="total", kind="money"),
        FieldDef(name="weight", kind="number"),
    ]
)


def make_project(folder, schema=SCHEMA):
    project = Project.create(folder, schema)
    for digit, name in enumerate("abc"):
        project.documents.insert(name, str(digit) * 64, ".pdf", "digital_pdf", (Page(1, 1),), None)
    return project


def sheet(tmp_path, text):
    header, *rows = text.split("|")
    lines = [f"document;{header}", *(f"{name};{row}" for name, row in zip("abc", rows, strict=False))]
    (path := tmp_path / "truth.csv").write_text("\n".join(lines), encoding="utf-8")
    return path


def meaning(truth):
    return {name: (label.value, label.printed, label.two_ways) for name, label in truth.fields.items()}


@pytest.mark.parametrize(
    ("text", "setting", "value"),
    [
        ("price|1.459|9.50", {}, "1.459"),
        ("price|1.459|9,50", {}, "1459.00"),
        ("price|1,459|9,50", {"decimal_mark": "."}, "1.459"),
        ("price;total|1.459;60.02", {}, "1.459"),
        ("price;total|1.459;60,02", {"decimal_mark": "."}, "1459.00"),
        ("price|1.459", {"decimal_mark": "."}, "1.459"),
        ("price|1.459", {"decimal_mark": ","}, "1459.00"),
        ("price|1459", {}, "1459.00"),
        ("price|1.4590", {"decimal_mark": ","}, "1.459"),
        ("price;locale|1.459;de-DE", {"decimal_mark": "."}, "1459.00"),
        ("price;locale|60,000;id-ID", {}, "60000.00"),
        ("price;locale|1.459;de-DE|9.50;de-DE", {}, "1.459"),
        ("price;total;locale|1.459;60.02;de-DE", {}, "1.459"),
        ("price;locale|1,459;de-DE|9.50;en-US|9,50;de-DE", {}, "1.459"),
        ("weight|41.375", {}, "41.375"),
        ("weight|41.375", {"decimal_mark": ","}, "41375"),
        ("date|05/12/2019|12/25/2019", {"date_order": "DMY"}, "2019-05-12"),
        ("date;due|05/12/2019;25/12/2019", {}, "2019-12-05"),
        ("date|05/12/2019", {"date_order": "MDY"}, "2019-05-12"),
        ("date|19/12/05|20/01/07", {"date_order": "YMD"}, "2019-12-05"),
        ("date;locale|05/12/2019;en-US", {"date_order": "DMY"}, "2019-05-12"),
        ("date;locale|05.12.2019;de-DE|12/25/2019;en-US", {}, "2019-12-05"),
        ("date;locale|05/12/2019;de-DE|12/25/2019;de-DE", {}, "2019-05-12"),
    ],
)
def test_the_first_cell_is_settled_by_the_best_evidence(tmp_path, text, setting, value):
    schema, path, name = SCHEMA.but(**setting), sheet(tmp_path, text), text.split("|")[0].split(";")[0]
    scored = read_truth_table(path, schema)[0].truth
    assert scored.fields[name].value == value
    with make_project(tmp_path / "project", schema) as project:
        assert meaning(read_set(project, path, "csv").items[0].truth) == meaning(scored)


@pytest.mark.parametrize(
    ("text", "setting", "cause"),
    [
        ("price|1.459|12", {}, "line 2, price: 1.459 can be read in two ways, as 1.459 or 1459.00.* 1.4590 or 1459.00"),
        ("weight|1,459", {}, "Nothing in the sheet tells"),
        ("weight|1.450", {}, "as 1.45 or 1450"),
        ("weight|1.459|9.5|9,5", {}, "in both ways: 9.5 on line 3 and 9,5 on line 4"),
        ("price|1.459|9.50|9,50", {"decimal_mark": "."}, "in both ways"),
        ("price|$1,459|9,50", {}, "Its currency"),
        ("price;locale|1.459;de-DE|9.50;en-US", {}, "de-DE says one, and 9.50 on line 3 the other"),
        ("date|05/12/2019", {}, "as 2019-12-05 or 2019-05-12.* column headed locale"),
        ("date;locale|2019-05-12;de-DE|2019-05-12;Germany", {}, "line 3: 'Germany' is not a locale"),
    ],
)
def test_what_nothing_settles_is_refused_with_the_cause(tmp_path, text, setting, cause):
    schema, path = SCHEMA.but(**setting), sheet(tmp_path, text)
    with pytest.raises(Refusal, match=cause):
        read_truth_table(path, schema)
    with make_project(tmp_path / "project", schema) as project, pytest.raises(Refusal, match=cause):
        read_set(project, path, "csv")


def test_an_import_follows_its_settings_and_then_the_projects_locales(tmp_path):
    path = sheet(tmp_path, "price|1.459")
    with make_project(tmp_path / "project") as project:
        project.documents.set_locale([1], "de-DE")
        assert read_set(project, path, "csv").items[0].truth.fields["price"].value == "1459.00"
        (item,) = read_set(project, path, "csv", options={"decimal_mark": "."}).items
        assert item.truth.fields["price"].value == "1.459"


def test_another_unit_is_another_value(tmp_path):
    with make_project(tmp_path / "project") as project:
        project.labels.save(1, {"weight": Label(value="5", printed="5 kg").checked_by("ann")}, "ann")
        assert preview_set(project, sheet(tmp_path, "weight|5 g"), "csv").conflicts
        assert not preview_set(project, sheet(tmp_path, "weight|5"), "csv").conflicts


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@pytest.mark.parametrize("setting", [{}, {"decimal_mark": ",", "date_order": "MDY"}, {"date_order": "YMD"}])
def test_an_export_means_the_same_under_any_schema_and_locale(tmp_path, format, setting):
    labels = {
        "date": Label(value="05/12/2019", two_ways=True),
        "due": Label(value="2019-05-12"),
        "price": Label(value="1.459", two_ways=True),
        "total": Label(value="-1.459"),
        "weight": Label(value="41.375"),
    }
    out, schema = tmp_path / f"truth.{format}", SCHEMA.but(**setting)
    with make_project(tmp_path / "source") as source, make_project(tmp_path / "other", schema) as other:
        source.labels.save(1, {name: label.checked_by("ann") for name, label in labels.items()}, "ann")
        source.documents.set_locale([1], "de-DE")
        export_set(source, out, format)
        (item,), (row,) = read_set(other, out, format).items, read_truth_table(out, schema)
        assert preview_set(source, out, format).labels == {"unchanged": 5}
    assert item.file.locale == row.locale == "de-DE"
    for truth in (item.truth, row.truth):
        assert {name: (each.value, each.two_ways) for name, each in truth.fields.items()} == {
            name: (each.value, each.two_ways) for name, each in labels.items()
        }


DATES = ["2019-05-12", "05/12/2019", "12.05.2019", "25/12/2019", "12/25/2019", "12 May 2019", "soon"]
AMOUNTS = ["1.459", "1,459", "1459", "1.4590", "9.5", "9,50", "$9.50", "100.00 USD", "100.00 EUR", "1.234,50"]
SPELLINGS = {
    "shop": ["Shell", "SHELL  OIL", "Sea Shell", "'N/A"],
    "paid": ["Visa", "VISA ****1234", "bar", "cash", "cheque"],
    "order": ["A-1", "a1", "'007"],
    "date": DATES,
    "total": AMOUNTS,
    "weight": ["5", "5 kg", "5 g", "41.375", "2,5"],
}
CELLS = st.fixed_dictionaries({name: st.sampled_from([*each, ""]) for name, each in SPELLINGS.items()})
LOCALES = st.sampled_from(["", "", "de-DE", "en-US"])


def test_the_same_truth_and_answers_count_the_same_from_files_and_in_a_project(tmp_path):
    numbers, scored = itertools.count(), []
    truth, answers = tmp_path / "truth.csv", tmp_path / "answers.jsonl"

    @settings(max_examples=40, deadline=None, derandomize=True)
    @given(st.lists(st.tuples(CELLS, LOCALES, CELLS), min_size=1, max_size=3), st.sampled_from([None, "DMY"]))
    def holds(documents, order):
        schema, lines = SCHEMA.but(date_order=order), []
        with truth.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["document", "locale", *SPELLINGS])
            for name, (true, locale, answered) in zip("abc", documents, strict=False):
                table.writerow([name, locale, *(true[field] for field in SPELLINGS)])
                fields = {field: text.lstrip("'") for field, text in answered.items()}
                lines.append(json.dumps({"document": name, "fields": fields}))
        answers.write_text("\n".join(lines), encoding="utf-8")
        with make_project(tmp_path / str(next(numbers)), schema) as project:
            try:
                from_files = score_files(schema, truth, answers).to_json()
            except Refusal:
                with pytest.raises(Refusal, match="two ways"):
                    read_set(project, truth, "csv")
                return
            labelled = read_set(project, truth, "csv")
            labelled.has_places = True  # these documents have no pages to search
            store_set(project, labelled, "ann", False, Monitor())
            import_run(project, answers, "run")
            in_project = LiveScorer(project, "run", may_read=False).scores.to_json()
        assert (in_project["totals"], in_project["fields"]) == (from_files["totals"], from_files["fields"])
        scored.append(from_files["totals"])

    holds()
    assert len(scored) > 10
