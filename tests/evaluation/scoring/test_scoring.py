import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.scoring import matrix
from evaluation.scoring.field_cases import case, select
from evaluation.scoring.loading import LiveScorer, score_run
from evaluation.scoring.outcomes import score_document
from projects.answer_locales import ScoredDocument
from projects.project import Project
from schema.answers import Answer, Reading
from schema.documents import Page
from schema.fields import KINDS, FieldDef, Schema
from schema.labels import Label, Truth
from schema.runs import Setup
from schema.schema_file import load_schema
from schema.text import clean
from schema.values.verdicts import score_answer
from tests.evaluation.scoring.from_files import score_files

SCHEMA = Schema(
    fields=(
        FieldDef(name="total", kind="money", required=True),
        FieldDef(name="shipping", kind="money", absent_means="0.00"),
        FieldDef(name="date", kind="date"),
    )
)

# Published by Nextia Learning. The exact counts of the four amounts are higher here: JSON numbers stay as written.
PUBLISHED = """
vendor         | 21/21    | 7/7 | 10/10  | 13/14    | 1/1 | 21/53
order_number   | 16/16 +5 | 5/6 | 7/7 +3 | 11/12 +3 | 1/1 | 40/42
date           | 21/21    | 6/7 | 10/10  | 12/14    | 1/1 | 50/53
currency       | 21/21    | 7/7 | 10/10  | 14/15    | 1/1 | 53/54
subtotal       | 21/21    | 7/7 | 10/10  | 14/15    | 1/1 | 53/54
shipping       | 10/10    | 2/2 | 3/3    | 4/4      | 0/0 | 19/19
tax            | 21/21    | 7/7 | 10/10  | 14/15    | 1/1 | 53/54
total          | 21/21    | 7/7 | 10/10  | 13/14    | 1/1 | 52/53
payment_method | 21/21    | 7/7 | 10/10  | 13/14    | 1/1 | 15/53
"""


@pytest.fixture
def course(shared_data):
    folder = shared_data / "course"
    return score_files(load_schema(folder / "schema.toml"), folder / "truth.csv", folder / "vision_v1.jsonl")


def checked(value):
    return (Label.absent() if value is None else Label(value=value)).checked_by("Ada")


def reading(**values):
    return Reading(fields={name: Answer(value=value) for name, value in values.items()})


def test_the_published_table_cell_by_cell(course):
    result = course.to_json()
    ours = {}
    for cell in result["cells"]:
        invented = f" +{cell['invented']}" if cell["invented"] else ""
        ours.setdefault(cell["field"], []).append(f"{cell['correct']}/{cell['printed']}{invented}")
    for field in result["fields"]:
        ours[field["field"]].append(f"{field['exact']}/{field['printed']}")
    rows = [[part.strip() for part in line.split("|")] for line in PUBLISHED.strip().splitlines()]
    assert ours == {name: cells for name, *cells in rows}
    assert [(each["slice"], each["complete"], each["judged"]) for each in result["slices"]] == [
        ("digital_pdf", 16, 21),
        ("scan_pdf", 6, 7),
        ("scan_image", 7, 10),
        ("photo", 10, 15),
        ("mixed_pdf", 1, 1),
    ]
    incomplete = [int(name[1:]) for name, each in result["per_document"].items() if not each["complete"]]
    assert incomplete == [3, 7, 13, 17, 18, 21, 28, 33, 34, 36, 42, 46, 48, 49]
    assert result["totals"] == {name: sum(cell[name] for cell in result["cells"]) for name in result["totals"]}
    assert matrix.matrix_text(course).startswith(
        "424 of 435 printed values correct, 8 missing, 3 wrong, 11 invented, 0 errors, 40 of 54 documents complete"
    )


def test_every_count_lists_that_many_cases_failures_first(course):
    rows = matrix.by_type(course).rows + matrix.by_outcome(course).rows
    for figure in matrix.headline(course) + [figure for row in rows for cell in row.cells for figure in cell]:
        cases = [case(course, key) for key in select(course, figure.selection)]
        assert [each.failed for each in cases] == sorted((each.failed for each in cases), reverse=True)
        if figure.text.isdecimal():
            assert len(cases) == int(figure.text)
        elif figure.caption == "documents complete":
            assert figure.text == f"{sum(not each.failed for each in cases)}/{len(cases)}"


@pytest.mark.parametrize(
    ("field", "truth", "answer", "outcome", "exact"),
    [
        ("total", "9.00", " 9.00 ", "correct", True),
        ("total", "9.00", "$9", "correct", False),
        ("total", "9.00", "9.01", "wrong", False),
        ("total", "9.00", None, "missing", False),
        ("total", "9.00", " ", "missing", False),
        ("total", "smudge", "blot", "wrong", False),
        ("total", None, None, "correct_absent", False),
        ("total", None, "0.00", "invented", False),
        ("shipping", None, "0", "correct_absent", False),
        ("shipping", None, "4.00", "invented", False),
        ("shipping", "0.00", None, "missing", False),
        ("shipping", "4.00", "0.00", "wrong", False),
    ],
)
def test_outcomes(field, truth, answer, outcome, exact):
    assert score_answer(SCHEMA, SCHEMA.field(field), checked(truth), Answer(value=answer))[:2] == (outcome, exact)


def test_the_printed_text_is_exact_too():
    label = Label(value="9.00", printed="RM 9.00")
    assert score_answer(SCHEMA, SCHEMA.field("total"), label, Answer(value="RM 9.00")).exact


VALUES = st.none() | st.text(max_size=20).filter(clean) | st.from_regex(r"-?\d{1,4}([.,/]\d{1,4}){0,2}", fullmatch=True)


@given(st.lists(st.tuples(st.sampled_from(KINDS), VALUES), min_size=1, max_size=8), st.sampled_from([None, ",", "."]))
def test_any_truth_against_itself_has_no_failure(labels, mark):
    fields = [
        FieldDef(name=f"f{n}", kind=kind, required=True, choices=("a", "b")) for n, (kind, _) in enumerate(labels)
    ]
    values = {f"f{n}": value for n, (_, value) in enumerate(labels)}
    truth = Truth(fields={name: checked(value) for name, value in values.items()})
    scored = score_document(
        Schema(fields=fields, decimal_mark=mark), ScoredDocument(1, "a", "photo"), truth, reading(**values)
    )
    assert scored.complete
    assert all(verdict.exact or verdict.outcome == "correct_absent" for verdict in scored.verdicts.values())


def test_files_report_what_does_not_match(tmp_path):
    (tmp_path / "truth.csv").write_text("document,total,shipping,date\na,1.00,,2026-03-04\nb,2.00,,\n")
    lines = [
        {"document": "A", "fields": {"TOTAL": "1", "tip": "3", "Date": "03/04/2026"}},
        {"document": "z", "fields": {"total": "1"}},
    ]
    (tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, lines)))
    result = score_files(SCHEMA, tmp_path / "truth.csv", tmp_path / "answers.jsonl").to_json()
    assert result["per_document"]["a"]["fields"] == {
        "total": "correct",
        "shipping": "correct_absent",
        "date": "undecided",
    }
    assert result["documents"] == {"scored": 2, "complete": 1, "errors": 1, "judged": 2}
    assert (result["totals"]["printed"], result["totals"]["missing"], result["totals"]["correct_absent"]) == (1, 0, 1)
    date, field, document = result["warnings"]
    assert "a date (03/04/2026)" in date and "for tip." in field and "for z." in document


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project", SCHEMA) as project:
        for name in "abcd":
            document = project.documents.insert(name, name, ".png", "photo", [Page(10, 10)])
            labels = {"total": checked("1.00"), "shipping": checked(None), "date": checked("2026-01-02")}
            project.labels.save(document.id, labels, "Ada")
        project.labels.save(2, {"shipping": Label(value="3.00"), "date": None}, "Ada")
        run = project.runs.start("r", Setup(reader="text"), [1, 2, 3, 4])
        project.runs.store(run.id, 1, reading(total="1.00"))
        project.runs.store(run.id, 2, reading(total="1.00", shipping="9", date="2026-01-02"))
        project.runs.store(run.id, 3, Reading(error="timeout"))
        yield project


def test_only_checked_labels_of_read_documents_count(project):
    scores = score_run(project, "r")
    result = scores.to_json()
    assert result["per_document"] == {
        "a": {"complete": True, "fields": {"total": "correct", "shipping": "correct_absent", "date": "missing"}},
        "b": {"complete": None, "fields": {"total": "correct"}},
        "c": {"complete": False, "fields": dict.fromkeys(SCHEMA.names, "error"), "error": "timeout"},
    }
    assert result["documents"] == {"scored": 3, "complete": 1, "errors": 1, "judged": 2}
    assert "Left out: 1 unchecked label, 1 unlabelled field, 1 checked document not read." in matrix.matrix_text(scores)
    assert [len(select(scores, figure.selection)) for figure in matrix.left_out(scores)] == [1, 1, 1]


def test_catching_up_gives_what_scoring_afresh_gives(project):
    scorer = LiveScorer(project, "r")
    for change in (
        lambda: project.labels.save(1, {"total": checked("2.00")}, "Ada"),
        lambda: project.runs.store(1, 4, reading(shipping="5")),
        lambda: project.runs.store(1, 3, reading(total="1")),
        lambda: project.documents.set_type(1, "scan_pdf"),
        lambda: project.documents.remove(2),
        lambda: project.documents.insert("e", "e", ".png", "photo", [Page(10, 10)]),
        lambda: project.schemas.change(SCHEMA.but(fields=(*SCHEMA.fields, FieldDef(name="tax"))), "Ada"),
        lambda: project.runs.start("r", Setup(reader="text"), [1], replace=True),
    ):
        before = scorer.scores.to_json()
        change()
        assert scorer.refresh()
        assert before != scorer.scores.to_json() == score_run(project, "r").to_json()
        assert not scorer.refresh()
