"""One project with American, German and unplaceable receipts, all printed with the same digits."""

import pymupdf
import pytest

from evaluation.runs.running import run_reader
from evaluation.scoring.loading import LiveScorer, score_run
from evaluation.testsets.freezing import freeze
from labeler import api
from projects.adding import add_files
from projects.pages.words import page_words
from projects.project import Project
from projects.suggest.learning import service
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Row, TableLabel, Truth
from schema.runs import Setup
from schema.values.readings import ReadingChoices
from schema.values.renames import Renames

SCHEMA = Schema(
    fields=[FieldDef(name="date", kind="date"), FieldDef(name="price", kind="money")],
    tables=[TableDef(name="days", columns=[FieldDef(name="day", kind="date")])],
)
PAGES = {
    "american": [
        "Bay Fuel",
        "500 Mission St",
        "San Francisco, CA 94105",
        "Date 05/12/2019",
        "Price 1.459",
        "Paid 14.59",
    ],
    "german": ["Tankstelle Nord GmbH", "Tel. +49 30 1234567", "Date 05/12/2019", "Price 1.459", "Summe 14,59 EUR"],
    "nowhere": ["Fuel stop on the long road", "Date 05/12/2019", "Price 1.459", "Or 12/05/2019 and 1,459"],
}
TRUE = {"american": ("2019-05-12", "1.459"), "german": ("2019-12-05", "1459.00"), "nowhere": ("2019-05-12", "1459.00")}


@pytest.fixture
def project(tmp_path):
    for name, lines in PAGES.items():
        with pymupdf.open() as pdf:
            pdf.new_page().insert_text((72, 72), "\n".join(lines))
            pdf.save(tmp_path / f"{name}.pdf")
    with Project.create(tmp_path / "project", SCHEMA) as project:
        add_files(project, sorted(tmp_path.glob("*.pdf")))
        yield project


def key(project, name):
    return project.documents.named(name).id


def check(project, name):
    day, price = (Label(value=value) for value in TRUE[name])
    entries = {"date": day, "price": price, "days": TableLabel(rows=(Row(cells={"day": day}),))}
    project.labels.save(key(project, name), {field: each.checked_by("Ada") for field, each in entries.items()}, "Ada")


def service_suggestions(project, name):
    page_words(project.source(project.documents.named(name)), 1)
    return service.suggest(project.folder, key(project, name)).fields


def suggested(project, name):
    fields = service_suggestions(project, name)
    return [(fields[field][0].label.value, fields[field][0].label.two_ways) for field in ("date", "price")]


def copying_run(project):
    for name in PAGES:
        check(project, name)
    day = Answer(value="05/12/2019")
    reading = Reading(fields={"date": day, "price": Answer(value="1.459")}, tables={"days": ({"day": day},)})
    run = project.runs.start("copy", Setup(reader="text"), [1, 2, 3])
    for document in (1, 2, 3):
        project.runs.store(run.id, document, reading)


def outcomes(scores):
    return {name: list(each["fields"].values()) for name, each in scores.to_json()["per_document"].items()}


def test_each_document_is_suggested_in_its_own_locale_whatever_others_taught(project):
    assert suggested(project, "german") == [("2019-12-05", False), ("1459.00", False)]
    check(project, "german")
    assert suggested(project, "american") == [("2019-05-12", False), ("1.459", False)]
    unsettled = service_suggestions(project, "nowhere")
    for field in SCHEMA.fields:  # each comes in its likelier reading, and can't be checked without a choice
        assert unsettled[field.name][0].doubtful
        assert len(ReadingChoices(SCHEMA, Truth()).to_choose(field, unsettled[field.name][0].label)) == 2
    project.documents.set_locale([key(project, "nowhere")], "fr-FR")
    assert suggested(project, "nowhere") == [("2019-12-05", False), ("1459.00", False)]


def test_a_document_comes_before_the_schema(project):
    project.schemas.change(SCHEMA.but(date_order="DMY", decimal_mark=","), "Ada")
    assert suggested(project, "american") == [("2019-05-12", False), ("1.459", False)]
    assert suggested(project, "nowhere") == [("2019-12-05", False), ("1459.00", False)]


def test_the_rules_answer_in_each_locale_or_as_printed(project):
    run = run_reader(project, Setup(reader="text"), "text", all_documents=True)
    answers = [
        [(each.value, each.number) for each in one.fields.values()] for one in project.runs.readings(run.id).values()
    ]
    assert answers == [
        [("2019-05-12", False), ("1.459", True)],
        [("2019-12-05", False), ("1459.00", False)],
        [("05/12/2019", False), ("1.459", False)],
    ]


def test_a_copied_answer_is_read_by_the_page_or_left_out_and_named(project):
    copying_run(project)
    scores = score_run(project, "copy")
    assert outcomes(scores) == {"american": ["correct"] * 2, "german": ["correct"] * 2, "nowhere": ["undecided"] * 2}
    result = scores.to_json()
    assert (result["totals"]["printed"], result["left_out"]["undecided"], result["documents"]["judged"]) == (4, 2, 2)
    assert "nowhere date (05/12/2019)" in result["warnings"][0]
    assert (result["tables"]["cells"]["match"], result["tables"]["cells"]["true"], scores.tables().undecided) == (
        2,
        2,
        1,
    )


def test_setting_a_locale_settles_the_score_and_changes_no_label(project):
    copying_run(project)
    scorer, before = LiveScorer(project, "copy"), project.labels.get(3)
    project.documents.set_locale([3], "en-US")
    scorer.refresh()
    assert outcomes(scorer.scores)["nowhere"] == ["correct", "wrong"]
    assert project.labels.get(3) == before


@pytest.mark.parametrize(
    ("order", "other", "outcome"),
    [(None, "12/25/2019", "correct"), (None, "25/12/2019", "undecided"), ("MDY", "25/12/2019", "undecided")],
)
def test_a_readers_other_answers_tell_how_it_writes_dates(project, order, other, outcome):
    project.schemas.change(SCHEMA.but(date_order=order), "Ada")
    check(project, "nowhere")
    run = project.runs.start("own", Setup(reader="text"), [1, 3])
    project.runs.store(run.id, 3, Reading(fields={"date": Answer(value="05/12/2019")}))
    scorer = LiveScorer(project, "own")
    project.runs.store(run.id, 1, Reading(fields={"date": Answer(value=other)}))
    scorer.refresh()
    assert outcomes(scorer.scores)["nowhere"][0] == outcomes(score_run(project, "own"))["nowhere"][0] == outcome


def test_a_renamed_column_keeps_its_answers_against_a_version(project, tmp_path):
    copying_run(project)
    freeze(project, tmp_path / "v1", "v1")
    renamed = TableDef(name="trips", columns=[FieldDef(name="when", kind="date")])
    renames = Renames({"days": "trips"}, {"days": {"day": "when"}})
    project.schemas.change(SCHEMA.but(tables=(renamed,)), "Ada", renames)
    cells = api.score(project.folder, "copy", against="v1")["tables"]["cells"]
    assert (cells["match"], cells["true"]) == (2, 2)


def test_a_copy_of_the_print_is_correct_though_only_the_label_tells_how_to_read_it(tmp_path):
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 72), "Fuel stop on the long road\nDate 05/12/2019\nPrice 1.459")
        pdf.save(tmp_path / "nowhere.pdf")
    with Project.create(tmp_path / "project", SCHEMA) as project:
        add_files(project, [tmp_path / "nowhere.pdf"])
        check(project, "nowhere")
        for name, day, price in (("copy", "05/12/2019", "1.459"), ("swapped", "12/05/2019", "2.459")):
            run = project.runs.start(name, Setup(reader="text"), [1])
            project.runs.store(run.id, 1, Reading(fields={"date": Answer(value=day), "price": Answer(value=price)}))
        assert [outcomes(score_run(project, name))["nowhere"] for name in ("copy", "swapped")] == [
            ["correct"] * 2,
            ["wrong"] * 2,
        ]


def imported(project, tmp_path, rows, **options):
    (tmp_path / "truth.csv").write_text("\n".join(["document;date;price", *rows]), encoding="utf-8")
    api.import_set(project.folder, tmp_path / "truth.csv", "csv", checked_by="Ada", options=options)
    return api.labels(project.folder)["american"]


def test_a_page_overrules_what_a_sheets_other_cells_suggest_but_not_a_person(project, tmp_path):
    rows = ["american;05/12/2019;1.459", "german;25/12/2019;14,59"]
    for _ in ("first", "again"):
        assert imported(project, tmp_path, rows) == {"date": "2019-05-12", "price": "1.459"}
    assert len(project.labels.history(1)) == 2
    project.labels.save(1, {"date": None, "price": None}, "Ada")
    assert imported(project, tmp_path, rows, date_order="DMY")["date"] == "2019-12-05"


@pytest.mark.parametrize(
    ("rows", "tag", "cause"),
    [
        (["american;05/12/2019;1", "german;25.12.2019;1"], None, "Nothing in the sheet tells"),
        (["american;05/12/2019;1", "german;25/12/2019;1"], "en-US", "The locale en-US says one"),
        (["american;2019-05-12;12.50", "german;2019-05-12;60.000"], None, "no third decimal"),
    ],
)
def test_another_documents_cell_settles_only_what_it_can_speak_for(project, tmp_path, rows, tag, cause):
    project.documents.set_locale([1], tag)
    with pytest.raises(api.Refusal, match=cause):
        imported(project, tmp_path, rows)
