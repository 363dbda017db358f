"""Values read is as strict as scoring, and never fails a text that is true to its page."""

import pytest

from evaluation.metrics.boxes import transcription
from evaluation.metrics.boxes.geometry import CheckedPlace
from evaluation.metrics.text import values_read
from evaluation.metrics.text.printed import printed_values
from evaluation.metrics.text.program import grade_page
from projects.pages.words import page_words
from projects.project import Project
from projects.system.progress import Monitor
from schema.answers import PageText, Reading
from schema.labels import Label, Row, TableLabel, Truth
from schema.page.locate import locate
from schema.runs import Setup
from schema.schema_file import parse_schema
from schema.values.stored import value_of
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = parse_schema("""
date_order = "DMY"
field = [
  { name = "status" }, { name = "dose" }, { name = "total", kind = "money" }, { name = "weight", kind = "number" },
  { name = "date", kind = "date" },
]
table = [{ name = "items", column = [{ name = "item" }, { name = "unit" }, { name = "amount", kind = "money" }] }]
""")


def verdicts(text, truth):
    return [grade.verdict for grade in grade_page(SCHEMA, text, printed_values(SCHEMA, truth))]


@pytest.mark.parametrize(
    ("name", "value", "printed", "right", "wrong"),
    [
        ("dose", "2.5 mg", None, "Dose: 2.5mg", "Dose: 25 mg"),
        ("dose", "5 mg", None, "Take 5 mg, daily", "Take 2.5 mg daily"),
        ("dose", "5.00", None, "Dose: 5.00", "Dose: -5.00"),
        ("dose", "Salt 10", None, "Dose: Salt 10.", "Dose: Salt 10%"),
        ("total", "5.00", None, "Total 5.00", "Total -5.00"),
        ("total", "100.00", "100.00 USD", "Total 100.00", "Total 100.00 EUR"),
        ("weight", "5", "5 kg", "Weight: 5kg", "Weight: 5 g"),
        ("date", "2019-05-12", "05/12/2019", "Date: 05/12/2019", "Date: 05/13/2019"),
        ("status", "paid", None, "Status: PAID  Thank you", "Status: not paid"),
        ("status", "paid", None, "Status: paid Payment terms: none", "Status: paid in part"),
        ("status", "paid", None, "| Status | paid |\n| a | b |", "| Status | not paid |\n| a | b |"),
    ],
)
def test_a_value_is_read_only_in_what_scoring_takes_for_it(name, value, printed, right, wrong):
    label = Label(value=value, printed=printed).checked_by("Ada")
    assert verdicts(right, Truth(fields={name: label})) == ["correct"]
    assert verdicts(wrong, Truth(fields={name: label})) != ["correct"]
    if name != "status":
        field, target = SCHEMA.field(name), CheckedPlace(label)
        held = [transcription.answer(SCHEMA, field, target, [PageText(text=text)])[1] for text in (right, wrong)]
        assert held == [True, False]


@pytest.mark.parametrize(
    ("text", "is_read"),
    [
        ("Steel bolt, zinc box 12.00\nplated, 2.5 mm", True),
        ("Steel bolt, zinc\nbox 12.00\nplated, 2.5 mm", True),
        ("Steel bolt, box 12.00\nzinc pla-\nted, 2.5 mm", True),
        ("| Steel bolt, zinc | box | 12.00 |\n| plated, 2.5 mm | | |", True),
        ("Steel bolt, box 12.00\nplated, 2.5 mm", False),
        ("Steel bolt, zinc box 12.00\ncoated, 2.5 mm", False),
        ("Steel bolt, zinc box 12.00\nplated, 25 mm", False),
        ("Steel bolt, zinc box 12.00\nnot plated, 2.5 mm", False),
        ("Steel bolt, zinc box 12.00\nBrass nut, plated, 2.5 mm box 3.00", False),
    ],
)
def test_a_cell_that_wraps_is_read_and_a_changed_one_is_not(text, is_read):
    values = {"item": "Steel bolt, zinc plated, 2.5 mm", "unit": "box", "amount": "12.00"}
    table = TableLabel(rows=(Row(cells={name: Label(value=value) for name, value in values.items()}),))
    item, *rest = verdicts(text, Truth(tables={"items": table.checked_by("Ada")}))
    assert (item == "correct") == is_read and rest == ["correct", "correct"]


PAGE = ["Total 90.00", "Zu zahlen 95.00", "Status: now paid"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (PAGE, ["correct", "correct"]),
        (["Total 90.00", "Zu zahlen 96.00", "Tip 95.00", "Status: not paid"], ["wrong", "wrong"]),
    ],
)
@pytest.mark.parametrize("boxed", [True, False])
def test_the_page_tells_a_caption_that_the_schema_lacks(tmp_path, lines, expected, boxed):
    with Project.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "a.pdf", PAGE)], SCHEMA)) as project:
        pages = [page_words(project.source(project.documents.get(1)), 1)]
        for name, value in (("status", "paid"), ("total", "95.00")):
            field, label = SCHEMA.field(name), Label(value=value)
            places = locate(SCHEMA, field, pages, value_of(field, label))[0].places if boxed else ()
            project.labels.save(1, {name: label.but(places=places).checked_by("Ada")}, "Ada")
        run = project.runs.start("text", Setup(reader="text"), [1])
        project.runs.store(run.id, 1, Reading(pages=(PageText(page=1, text="\n".join(lines)),)))
        result = values_read.measure(project, run, values_read.Options(), Monitor())
    assert [each.verdict for each in result.grades] == expected


def test_an_equal_amount_elsewhere_does_not_stand_in_for_a_misread_one(tmp_path):
    file = write_pdf(tmp_path / "a.pdf", ["Zu zahlen 95.00", "Bar 95.00"])
    with Project.open(make_project(tmp_path / "project", [file], SCHEMA)) as project:
        pages, field = [page_words(project.source(project.documents.get(1)), 1)], SCHEMA.field("total")
        label = locate(SCHEMA, field, pages, value_of(field, Label(value="95.00")))[0].label()
        project.labels.save(1, {"total": label.checked_by("Ada")}, "Ada")
        run = project.runs.start("text", Setup(reader="text"), [1])
        project.runs.store(run.id, 1, Reading(pages=(PageText(page=1, text="Zu zahlen 96.00\nBar 95.00"),)))
        (grade,) = values_read.measure(project, run, values_read.Options(), Monitor()).grades
    assert (grade.verdict, grade.read) == ("wrong", "96.00")
