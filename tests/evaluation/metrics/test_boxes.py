import pytest
from PIL import Image

from evaluation.metrics.boxes.geometry import CheckedPlace, closeness
from evaluation.metrics.boxes.grading import GRADES
from evaluation.metrics.registry import measure
from projects.project import Project
from schema.answers import Answer, PageText, Reading, TextBox
from schema.documents import Page
from schema.geometry import Box, Grid
from schema.labels import ExtraField, Label, Place, Row, TableLabel
from schema.runs import Setup
from schema.schema_file import parse_schema
from tests.labeler.window.person import make_project, receipt_lines, write_pdf

SCHEMA = parse_schema("""
field = [{ name = "shop", kind = "text" }, { name = "total", kind = "money" }]
[[table]]
name = "items"
column = [{ name = "name", kind = "text" }, { name = "price", kind = "money" }]
""")
VALUE, LINE, BLOCK = Box(0.7, 0.5, 0.8, 0.52), Box(0.1, 0.498, 0.8, 0.523), Box(0.1, 0.476, 0.8, 0.52)
ELSEWHERE = Box(0.7, 0.8, 0.8, 0.82)
PHOTO, PDF = 1, 2


def at(*boxes, **more):
    return tuple(Place(**{"page": 1, "box": box, **more}) for box in boxes)


def label(value, *boxes, **more):
    return Label(value=value, places=at(*boxes), **more).checked_by("Ada")


def grade(target, *boxes, page=1):
    return closeness(target, at(*boxes, page=page), [Page(1000, 1000)] * 2, [0, 0])


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize(
    ("box", "expected"),
    [
        (VALUE, "own"),
        (VALUE.padded(0.03, 0.008), "own"),
        (LINE, "row"),
        (BLOCK, "block"),
        (Box(0, 0, 1, 1), "block"),
        (ELSEWHERE, "wrong_place"),
        (Box(0.7, 0.516, 0.8, 0.536), "wrong_place"),
        (Box(0.75, 0.51, 0.75, 0.51), "wrong_place"),
    ],
)
def test_grades_whichever_way_the_page_lies(box, expected, turn):
    page = Page(1400, 1000) if turn % 180 else Page(1000, 1400)
    assert closeness(CheckedPlace(label("9", VALUE.turned(-turn))), at(box.turned(-turn)), [page], [turn]) == expected


def test_any_printing_counts_but_only_on_its_page():
    twice = CheckedPlace(Label(value="9", places=at(VALUE) + at(ELSEWHERE, printing=1)))
    assert [grade(twice, VALUE), grade(twice, ELSEWHERE), grade(twice, VALUE, page=9)] == ["own", "own", "wrong_place"]


def test_a_wrapped_value_may_have_one_box_or_one_a_line():
    lines = (Box(0.1, 0.1, 0.5, 0.12), Box(0.1, 0.125, 0.3, 0.145))
    target = CheckedPlace(label("a b", *lines), at(*lines))
    assert grade(target, *lines) == grade(target, Box.union(lines)) == "own"


def test_a_box_that_takes_in_a_neighbouring_value_is_not_its_own():
    neighbour, wide = Box(0.67, 0.5, 0.69, 0.52), Box(0.665, 0.5, 0.8, 0.52)
    assert grade(CheckedPlace(label("9", VALUE)), wide) == "own"
    assert grade(CheckedPlace(label("9", VALUE), at(neighbour, VALUE)), wide) == "row"


def test_a_cell_is_a_tests_own_or_a_grids_or_reaches_to_its_neighbours():
    cell, row, own = Box(0.5, 0.45, 0.9, 0.55), Box(0.1, 0.45, 0.9, 0.55), label("9", VALUE)
    test = CheckedPlace(own.but(test=ExtraField(number=1, cell=at(cell)[0])))
    gridded = CheckedPlace(own, grids=[Grid(page=1, xs=(0.1, 0.5, 0.9), ys=(0.35, 0.45, 0.55))])
    for target in (test, gridded):
        assert [grade(target, box) for box in (cell, row, Box(0.1, 0.35, 0.9, 0.55))] == ["own", "row", "block"]
    assert grade(CheckedPlace(own), cell) == "block"
    beside = CheckedPlace(own, row=at(Box(0.1, 0.5, 0.4, 0.52)))
    assert [grade(beside, Box(0.45, 0.5, 0.8, 0.52)), grade(beside, LINE)] == ["own", "row"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boxes")
    Image.effect_noise((400, 400), 60).save(folder / "a.png")
    files = [folder / "a.png", write_pdf(folder / "b.pdf", receipt_lines(1))]
    row = Row(cells={"name": label("Tea", Box(0.1, 0.3, 0.2, 0.32)), "price": label("2.00", Box(0.7, 0.3, 0.8, 0.32))})
    labels = {
        "shop": label("Corner Bakery", Box(0.3, 0.1, 0.6, 0.12)),
        "total": label("9.00", VALUE),
        "till": label("7", Box(0.1, 0.9, 0.12, 0.92), test=ExtraField(number=1, kind="number")),
        "clerk": Label(value="Bo", places=at(ELSEWHERE), test=ExtraField(number=2)).checked_by("Ada", place=False),
        "items": TableLabel(rows=(row,)).checked_by("Ada"),
    }
    with Project.open(make_project(folder / "project", files, SCHEMA)) as project:
        assert project.documents.named("b").id == PDF
        for document in (PHOTO, PDF):
            project.labels.save(document, labels, "Ada")
        yield project


def graded(project, reading, setup=None, document=PHOTO, **options):
    run = project.runs.start("r", setup or Setup(reader="ocr"), [document], replace=True)
    project.runs.store(run.id, document, reading)
    return measure(project, "r", "boxes", options)


def grades(result):
    return {line: grade for line, counts in result.counts().items() if line for grade in GRADES if counts[grade]}


TOTAL = Reading(fields={"total": Answer(value="9", places=at(VALUE))})


def test_a_box_that_truthdesk_located_is_not_the_readers(project):
    answer = Answer(value="9.00", places=at(VALUE))
    assert grades(graded(project, Reading(fields={"total": answer})))["total"] == "own"
    assert grades(graded(project, Reading(fields={"total": answer.but(located=True)})))["total"] == "no_box"


def test_fields_tests_and_cells_are_graded_where_the_place_is_checked(project):
    fields = {
        "Shop": Answer(value="corner bakery"),
        "total": Answer(value="8.00", places=at(VALUE)),
        "till": Answer(value="7", places=at(ELSEWHERE) + at(Box(0.1, 0.9, 0.12, 0.92), printing=1)),
        "clerk": Answer(value="Bo", places=at(ELSEWHERE)),
    }
    row = {
        "name": Answer(value="Tea", places=at(Box(0.1, 0.3, 0.8, 0.32))),
        "price": Answer(value="2", places=at(Box(0.7, 0.3, 0.8, 0.32))),
    }
    words = PageText(text="Corner Bakery", boxes=(TextBox(text="Corner Bakery", box=Box(0.3, 0.1, 0.6, 0.12)),))
    result = graded(project, Reading(fields=fields, tables={"items": (row,)}, pages=(words,)))
    assert grades(result) == {
        "shop": "no_box",
        "total": "not_read",
        "(added tests)": "wrong_place",
        "items.name": "row",
        "items.price": "own",
    }
    assert result.to_json()["left_out"] == {"unchecked": 2, "inferred": 0, "not_image": 0, "unread": 1}
    for figure in [*result.left_out_figures(), *(cell[0] for row in result.matrix().rows for cell in row.cells)]:
        assert len(result.select(figure.selection)) == int(figure.text.split("/")[-1])


def test_a_transcription_is_graded_by_its_finest_box_that_holds_the_value(project):
    boxes = [
        ("Corner Bakery Tea 2.00 Total 9.00", Box(0, 0, 1, 0.6)),
        ("CORNER", Box(0.3, 0.1, 0.44, 0.12)),
        ("BAKERY", Box(0.46, 0.1, 0.6, 0.12)),
        ("Total: $9.00", LINE),
        ("9.00", ELSEWHERE),
        ("Tea", ELSEWHERE),
        ("Till 77", Box(0.1, 0.9, 0.12, 0.92)),
    ]
    page = PageText(text=" ".join(text for text, _ in boxes), boxes=[TextBox(text=t, box=box) for t, box in boxes])
    assert grades(graded(project, Reading(pages=(page,)))) == {
        "shop": "own",
        "total": "row",
        "(added tests)": "not_read",
        "items.name": "block",
        "items.price": "block",
    }


@pytest.mark.parametrize(("box", "expected"), [(ELSEWHERE, "wrong_place"), (Box(0.7, 0.3, 0.8, 0.32), "not_read")])
def test_a_transcribed_value_at_another_values_place_is_not_this_one(project, box, expected):
    page = PageText(text="9.00", boxes=[TextBox(text="9.00", box=box)])
    assert grades(graded(project, Reading(pages=(page,))))["total"] == expected


@pytest.mark.parametrize(
    ("setup", "document", "options", "why"),
    [
        (Setup(reader="text"), PDF, {}, "text layer"),
        (Setup(reader="learned"), PDF, {}, "text layer"),
        (Setup(reader="command"), PDF, {}, "given the PDF"),
        (Setup(reader="imported"), PDF, {}, "page_images=true"),
        (Setup(reader="vision", input="pdf"), PDF, {"page_images": True}, "given the PDF"),
        (Setup(reader="imported"), PDF, {"page_images": True}, None),
        (Setup(reader="command", input="images"), PDF, {}, None),
        (Setup(reader="command"), PHOTO, {}, None),
        (Setup(reader="ocr"), PDF, {}, None),
    ],
)
def test_only_readings_of_the_page_image_are_graded(project, setup, document, options, why):
    result = graded(project, TOTAL, setup, document, **options).to_json()
    assert result["totals"]["own"] == (why is None)
    assert why in result["not_graded"] if why else result["not_graded"] is None


def test_a_run_without_boxes_is_not_graded_and_an_error_stands_apart(project):
    assert "no boxes of its own" in graded(project, Reading(fields={"total": Answer(value="9.00")})).text()
    result = graded(project, Reading(error="timeout")).to_json()
    assert (result["errors"], result["totals"]["graded"]) == ({"a": "timeout"}, 0)
