import base64
import csv
import io
import re
from collections import Counter
from importlib.resources import files
from itertools import product

import pytest
from click.testing import CliRunner
from PIL import Image

from evaluation.html.crops import Framer, make_pictures
from evaluation.metrics.causes.cause import TITLES
from evaluation.metrics.titles import heading
from evaluation.reports import casebook, failure_crops, html_report, set_name
from evaluation.reports.field_index import FieldIndex
from evaluation.reports.writing import write_report
from evaluation.scoring import table_cases
from evaluation.scoring.cases import Selection
from evaluation.scoring.field_cases import select
from evaluation.scoring.loading import score_run
from evaluation.scoring.outcomes import FAILURES
from labeler import api
from labeler.cli import main
from projects.project import Project
from projects.store.queries.scoreboards import ScoreboardLog
from projects.system.progress import Cancelled, Monitor
from schema.answers import Reading
from schema.errors import Refusal
from schema.labels import Label
from tests.evaluation.comparing.sets import add_run, make_set
from tests.evaluation.reports.sample import FIELD, OTHER, RUN, TOTAL, data_of

GRADER = "a program, from the reading's text"


def page_of(project, *runs):
    written = write_report(project, runs, project.folder.parent / "report.html", force=True)
    return written.path.read_text(encoding="utf-8")


def mend(project, value, who="Ada"):
    project.labels.save(1, {"total": Label(value=value, places=(TOTAL,)).checked_by(who)}, who)


def test_every_figure_lists_as_many_cases_as_it_counts(project):
    project.runs.store(project.runs.get("good").id, 3, Reading(error="It broke."))
    page = page_of(project)
    lists = data_of(page)["lists"]
    figures = re.findall(r'data-cases="(\d+)"[^>]*>[−×+!]?(?:\d+/)?(\d+)(?! more| fewer)[ <]', page)
    assert len(figures) > 60
    for number, count in figures:
        listed = lists[int(number)]
        # A cell's list also holds its errors, and numeric recall's has a case for each value.
        with_errors = listed["run"] == "good" and listed["title"].startswith(("Total", FIELD, "All fields"))
        assert listed["total"] == int(count) or (with_errors and listed["total"] > int(count)), listed
    assert "diagnostic" in page and "Key points" in page and "too few documents" in page


def test_the_page_opens_with_the_answer_and_has_no_empty_scoreboard(tmp_path):
    with Project.open(make_set(tmp_path, 25)) as project:
        add_run(project, "nearly", "x" + "." * 24)
        add_run(project, "all", "." * 25)
        page, alone = page_of(project), page_of(project, "nearly")
    assert re.search(r"</h1>\s*<section[^>]*>\s*<p[^>]*>“all” ranks first, but its lead over “nearly”", page)
    assert "nearly reads 24 of 25 values correctly and completes 24 of 25 documents." in alone
    assert 'id="board-' not in page and 'id="differences"' not in alone
    shades = {text: shade for shade, text in re.findall(r'<td class="([^"]+)">\s*<button[^>]*>(2\d/25)', page)}
    assert shades == {"25/25": "all", "24/25": "failed-9"}


def test_every_shade_has_its_style():
    style = (files("resources") / "reports" / "report.css").read_text(encoding="utf-8")
    assert all(f".{html_report._shade(share / 1000)} {{" in style for share in range(1001))


def test_a_failure_has_its_cause_its_differing_characters_and_both_boxes(project):
    cases = [each for each in data_of(page_of(project, RUN))["cases"] if each.get("cause") and each["field"] == "Total"]
    misread, elsewhere = cases[:2]
    assert (misread["cause"], misread["read"][:2]) == ("misread in the right place", ["1", "8"])
    assert [[box[0] for box in crop["boxes"]] for crop in misread["crops"]] == [["true", "read"]]
    assert [[box[0] for box in crop["boxes"]] for crop in elsewhere["crops"]] == [["true"], ["read"]]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_box_lies_on_its_value_however_the_page_is_turned(project, turn):
    project.documents.set_turn(1, 1, turn)
    crop = Framer(project, project.documents.get(1)).around([[TOTAL], [OTHER]])[0]
    uri = make_pictures(project, [crop], Monitor()).made[crop]
    picture = Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2])))
    left, top, width, height = crop.pixels(TOTAL)
    ink = picture.convert("L").point(lambda level: 255 * (level < 128)).getbbox()
    assert ink == pytest.approx((left, top, left + width, top + height), abs=2)


def test_the_page_says_what_it_leaves_out(project, monkeypatch):
    monkeypatch.setattr(failure_crops, "MOST_CROPPED", 2)
    monkeypatch.setattr(casebook, "MOST_LISTED", 2)
    project.source(project.documents.get(2)).path.unlink()
    page = page_of(project)
    assert page.count("data:image/jpeg") <= 2
    assert "have no crop" in page and "Only the first 2 cases" in page
    monkeypatch.setattr(failure_crops, "MOST_CROPPED", 100)
    page = page_of(project)
    assert "could not be drawn" in page and str(project.folder) not in page


def test_a_large_report_counts_all_and_lists_all_failures_but_few_other_cases(project, monkeypatch):
    whole = data_of(page_of(project))["lists"]
    monkeypatch.setattr(casebook, "MOST_VALUES_IN_FULL", 5)
    monkeypatch.setattr(casebook, "_SHORTER", (1,))
    page = page_of(project)
    lists = data_of(page)["lists"]
    assert [each["total"] for each in lists] == [each["total"] for each in whole]
    longer = {each["title"] for each in lists if len(each["cases"]) > 1}
    assert "All failures" in longer and longer <= set(map(heading, ("all failures", *TITLES.values())))
    assert "Only the first 1 cases" in page and "go on to 1,000" in page


def test_a_report_pairs_a_documents_rows_once_for_all_its_lists(project, monkeypatch):
    paired = Counter()
    plain = table_cases._compared_tables

    def counting(document, failed):
        paired[id(document)] += not failed
        return plain(document, failed)

    monkeypatch.setattr(table_cases, "_compared_tables", counting)
    page_of(project)
    assert 0 < max(paired.values()) <= 2  # and once to grade its boxes


def test_the_index_selects_what_a_pass_over_the_documents_does(project):
    project.runs.store(project.runs.get(RUN).id, 3, Reading(error="It broke."))
    project.labels.save(2, {"total": Label.absent("unreadable").checked_by("Ada")}, "Ada")
    scores = score_run(project, RUN)
    index = FieldIndex(scores)
    choices = {
        "field": (None, *scores.rows),
        "verdicts": ((), FAILURES, ("correct", "unchecked")),
        "slice": (None, "scan_pdf", *scores.slices),
        "among": (None, frozenset({1, 2})),
        "reason": (None, "unreadable"),
        "loose": (False, True),
    }
    selections = [Selection(**dict(zip(choices, each, strict=True))) for each in product(*choices.values())]
    assert [index.select(each) for each in selections] == [list(select(scores, each)) for each in selections]
    assert len(index.select(Selection(reason="unreadable"))) == 1


def test_the_log_grows_only_when_counts_change(project):
    log = ScoreboardLog(project.database, "values read", GRADER)
    page_of(project)
    revision = project.database.revision
    page_of(project)
    page_of(project, "good")
    assert [each.run for each in log.entries()] == ["good", RUN] and project.database.revision == revision
    mend(project, "18.00")
    page = page_of(project, RUN)
    assert len(log.entries()) == 3
    assert re.search(r"correct (\d+) → (?!\1)\d+.*The test set became", page)


def test_a_project_that_cannot_be_written_gets_its_report(project):
    project.database.execute("PRAGMA query_only = ON")
    page = page_of(project)
    assert "First counted" in page and "are not saved" in page
    assert not ScoreboardLog(project.database, "values read", GRADER).entries()


def test_the_sets_name_follows_the_checked_truth_alone(project):
    name = set_name.test_set_name(project, Monitor())
    assert name.startswith("project (3 documents, 9 checked labels, ")
    mend(project, "19.00", who="Bo")
    assert set_name.test_set_name(project, Monitor()) == name
    mend(project, "19.50")
    assert set_name.test_set_name(project, Monitor()) != name


def test_a_cancelled_report_leaves_the_earlier_file(project, tmp_path):
    (out := tmp_path / "out" / "report.html").parent.mkdir()
    out.write_text("earlier")
    monitor = Monitor(lambda done, total, doing: doing == "Cropping pages" and monitor.cancel())
    with pytest.raises(Cancelled):
        write_report(project, [], out, force=True, monitor=monitor)
    assert list(out.parent.iterdir()) == [out] and out.read_text() == "earlier"


def test_the_command_writes_matrices_and_refuses_what_it_cannot_do(project, tmp_path):
    def report(*arguments):
        return CliRunner().invoke(main, ["report", str(project.folder), *map(str, arguments)])

    assert report(tmp_path / "m.CSV").exit_code == 0
    rows = list(csv.DictReader(io.StringIO((tmp_path / "m.CSV").read_text(encoding="utf-8"))))
    wrong = {each["run"]: each["count"] for each in rows if (each["row"], each["column"]) == ("total", "wrong")}
    assert wrong == {"good": "0", f"'{RUN}": "2"}
    assert report(RUN, "--out", tmp_path / "m.txt", "--format", "markdown").exit_code == 0
    markdown = (tmp_path / "m.txt").read_text(encoding="utf-8")
    assert "| total | 1/3" in markdown and "good" not in markdown and not re.search(r"(?<!\\)<", markdown)
    refused = {
        "--force": [tmp_path / "m.CSV"],
        "shows no format": ["--out", tmp_path / "m.pdf"],
        "--out": ["good"],
        "no run named": ["nobody", tmp_path / "new.html"],
        "belongs to the project": ["--out", project.folder / "project.db", "--format", "csv", "--force"],
    }
    for why, arguments in refused.items():
        assert (result := report(*arguments)).exit_code and why in result.output


def test_from_python(project, tmp_path):
    assert api.report(project.folder, tmp_path / "r.md", "good")["runs"] == ["good"]
    with pytest.raises(Refusal, match="formats are"):
        api.report(project.folder, tmp_path / "r.pdf", format="pdf")
