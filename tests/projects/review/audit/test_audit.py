import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from labeler import api
from labeler.cli import main
from projects.copies import near_duplicates
from projects.pages.words import page_words
from projects.project import Project
from projects.review.audit import mending
from projects.review.audit.evidence import readers
from projects.review.audit.evidence.clues import Rival, audited_labels
from projects.review.audit.evidence.misreading import difference
from projects.review.audit.evidence.oddness import Oddness
from projects.review.audit.evidence.page import PageEvidence, examine_words
from projects.review.audit.evidence.weights import SUSPECT
from projects.review.audit.ranking import audit_project
from projects.store.kept import KeptLabels
from schema.answers import Answer, Reading
from schema.geometry import Box
from schema.labels import ExtraField, Label, Row, Slot, TableLabel, Truth
from schema.normalise import normalise
from schema.page.locate import locate
from schema.runs import Setup
from schema.schema_file import parse_schema
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = parse_schema("""
date_order = "DMY"
field = [{ name = "date", kind = "date" }, { name = "total", kind = "money" }, { name = "order", kind = "code" }]
table = [{ name = "items", column = [{ name = "name" }, { name = "amount", kind = "money" }] }]
sum = [{ total = "total", parts = ["items.amount"] }]
""")


def lines(at):
    items = [f"Tea {at}1.25", "Bun 2.00", f"Total: {at}3.25", "Cash 99.00"]
    return ["Corner Bakery on the High Street", f"Date: 0{at}/11/2026", f"Order: A{at}77", *items]


def items(*amounts):
    rows = zip(("Tea", "Bun"), amounts, strict=True)
    return TableLabel(
        rows=tuple(Row(id=name, cells={"name": Label(value=name), "amount": Label(value=each)}) for name, each in rows)
    )


@pytest.fixture
def project(tmp_path):
    """Documents 1 to 4, rightly labelled. The fourth is a copy of the first."""
    numbers = (1, 2, 3, 1)
    files = [write_pdf(tmp_path / f"d{at}.pdf", lines(n), fontsize=9 + at) for at, n in enumerate(numbers, 1)]
    with Project.open(make_project(tmp_path / "project", files, SCHEMA)) as opened:
        for at, n in enumerate(numbers, 1):
            values = {"date": f"2026-11-0{n}", "total": f"{n}3.25", "order": f"A{n}77"}
            labels = {name: Label(value=value) for name, value in values.items()}
            opened.labels.save(at, labels | {"items": items(f"{n}1.25", "2.00")}, "Ada")
        yield opened


def listed(project):
    return {(each.document.id, each.title): each for each in audit_project(project).suspects()}


def test_right_labels_are_not_suspect_and_a_copy_is_found(project):
    assert listed(project) == {}
    assert near_duplicates(project) == [{1, 4}]


def test_each_kind_of_error_has_its_reason_and_mend(project):
    pages = [page_words(project.source(project.documents.get(3)), 1)]
    box = locate(SCHEMA, SCHEMA.field("order"), pages, normalise(SCHEMA, SCHEMA.field("order"), "A377"))[0].places
    test = Label(value="Corner Butcher and Grill", test=ExtraField(number=1))
    project.labels.save(1, {"total": Label(value="99.00")}, "Ada")
    project.labels.save(2, {"date": Label(value="2026-02-11"), "order": Label.absent(), "shop": test}, "Ada")
    project.labels.save(3, {"order": Label(value="A378", places=box), "items": items("31.25", "2.50")}, "Ada")
    found = listed(project)
    for spot, words, proposed in [
        ((1, "total"), "d4 seems to be a copy", "13.25"),
        ((1, "total"), "would add up if this were 13.25", "13.25"),
        ((2, "date"), "Day and month are swapped", "2026-11-02"),
        ((3, "order"), "Its box reads “A377”", "A377"),
    ]:
        assert words in " ".join(found[spot].reasons)
        assert (found[spot].proposed.value, bool(found[spot].places)) == (proposed, True)
    total = found[1, "total"]
    assert total.to_json()["reasons"][0].startswith("items.amount 13.25, but total is")
    assert total.titled_reasons[0].startswith("Items › Amount 13.25, but Total is")
    assert "marked absent, but Truthdesk reads “A277”" in found[2, "order"].reasons[0]
    assert found[2, "order"].proposed is None  # three documents are too few to bet on the rules
    assert "not found on the page" in found[2, "shop"].reasons[0]
    assert mending.mended(SCHEMA, found[2, "shop"], "Corner Bakery").test == test.test
    cell = found[3, "items row 2 amount"]
    assert cell.score == max(each.score for (at, _), each in found.items() if at == 3 and each.slot.row)
    truth = project.labels.get(3)
    changed = mending.changes(SCHEMA, truth, cell.slot, mending.mended(SCHEMA, cell, "2"))["items"]
    assert [row.cells["amount"].value for row in changed.rows] == ["31.25", "2.00"]


def test_readers_count_by_their_independence(project):
    def score_with(*readers):
        for name in project.runs.names():
            project.runs.delete(name)
        for at, reader in enumerate(readers):
            run = project.runs.start(f"run{at}", Setup(reader=reader), [2])
            project.runs.store(run.id, 2, Reading(fields={"order": Answer(value="B9")}))
        return next(
            each.score
            for each in audit_project(project, everything=True).ranked
            if (each.document.id, each.title) == (2, "order")
        )

    alone = score_with("ocr")
    assert score_with() < alone == score_with("ocr", "ocr_prepared") < score_with("ocr", "tesseract")
    assert score_with("ocr", "tesseract") < score_with("ocr", "vision")


def test_a_label_stays_kept_until_it_changes(project):
    kept, slot, label = KeptLabels(project.database), Slot("order"), Label(value="Z1")
    kept.add(2, slot, label)
    project.labels.save(2, {"order": label.checked_by("Bo")}, "Bo")
    assert listed(project) == {}
    project.labels.save(2, {"order": Label(value="Z2")}, "Bo")
    assert list(listed(project)) == [(2, "order")]


def test_look_alikes_are_slips_and_a_mend_changes_one_word():
    assert difference("LOT 105, MILL ROAD", "L0T 1O5 Mill Road")[:2] == (0, 0)
    gap = difference("LOT 185, MILL ROAD, LEEDS", "Lot 135 Mill Rcad Leeds")
    assert (gap.digits, gap.others, gap.mended) == (1, 1, "LOT 135, MILL ROAD, LEEDS")


def test_the_command_goes_on_past_a_missing_file(project):
    project.labels.save(2, {"date": Label(value="2026-02-11"), "order": Label.absent()}, "Ada")
    project.source(project.documents.get(3)).path.unlink()
    result = CliRunner().invoke(main, ["audit", str(project.folder), "--json", "--limit", "1"])
    said = json.loads(result.stdout)
    assert (result.exit_code, list(said["unread"]), said["suspect"]) == (1, ["d3"], 2)
    assert [(each["document"], each["field"], each["proposed"]) for each in said["suspects"]] == [
        ("d2", "date", "2026-11-02")
    ]
    assert api.audit(project.folder, limit=1) == said


def ranked(project, document_id, title):
    return next(
        each
        for each in audit_project(project, everything=True).ranked
        if (each.document.id, each.title) == (document_id, title)
    )


def answer(project, reader, field, values):
    run = project.runs.start(reader, Setup(reader=reader), list(values))
    for key, value in values.items():
        project.runs.store(run.id, key, Reading(fields={field: Answer(value=value)}))


def test_a_run_of_the_rules_is_not_named_as_a_second_witness(project):
    project.labels.save(2, {"total": Label(value="99.00")}, "Ada")
    answer(project, "text", "total", {2: "23.25"})
    assert "Truthdesk reads “23.25”." in ranked(project, 2, "total").reasons


def test_what_a_checker_replaced_is_not_proposed_again(project):
    project.labels.save(2, {"total": Label(value="99.00").checked_by("Bo")}, "Bo")
    suspect = ranked(project, 2, "total")
    assert suspect.proposed is None and "Bo replaced “23.25”" in " ".join(suspect.reasons)
    project.labels.save(2, {"total": Label(value="99.00", origin="imported").checked_by("a set")}, "Bo")
    assert ranked(project, 2, "total").proposed.value == "23.25"


@pytest.mark.parametrize(("read", "is_doubted"), [("C8-1234", False), ("CS-1284", True)])
def test_our_ocr_is_no_witness_against_letters_retyped_over_it(read, is_doubted):
    label = Label(value="CS-1234").checked_by("Ada")
    (subject,) = audited_labels(SCHEMA, 1, Truth(fields={"order": label}))
    votes = [readers.Vote(2.0, readers.RULES, Rival(read, normalise(SCHEMA, subject.field, read)))]
    assert bool(readers._clue_against(SCHEMA, subject, votes, PageEvidence())) == is_doubted


def test_a_taught_reader_is_heard_on_where_a_text_ends(project):
    shop = Label(value="Corner Bakery", origin="accepted", source="learned", test=ExtraField(number=1))
    for key in (1, 3, 4):
        project.labels.save(key, {"shop": shop}, "Ada")
    project.labels.save(2, {"shop": shop.but(value="Corner Bakery on the High Street", source=None)}, "Ada")
    answer(project, "learned", "shop", dict.fromkeys(range(1, 5), "Corner Bakery"))
    reasons = {spot: each.reasons for spot, each in listed(project).items()}
    assert reasons == {(2, "shop"): ("The run “learned” reads “Corner Bakery”.",)}


@pytest.mark.parametrize(("reason", "is_listed"), [("not_printed", True), ("cut_off", False)])
def test_a_rare_absence_alone_is_suspect_unless_it_is_explained(reason, is_listed):
    schema = SCHEMA.but(fields=(SCHEMA.field("order").but(absent=("not_printed", "cut_off")),))
    labels = [Label.absent(reason), *[Label(value="A1")] * 20]
    column = [audited_labels(schema, at, Truth(fields={"order": label}))[0] for at, label in enumerate(labels)]
    oddness = Oddness()
    oddness.count(column)
    assert (sum(clue.weight for _, clue in oddness.clues(column[:1], {})) >= SUSPECT) == is_listed


def test_a_value_that_may_stand_in_unread_writing_is_no_suspect(project):
    page = page_words(project.source(project.documents.get(1)), 1)
    labels = audited_labels(SCHEMA, 1, Truth(fields={"order": Label(value="Ж-4410").checked_by("Ada")}))
    with_unread = replace(page, unread=(Box(0.1, 0.8, 0.9, 0.85),))
    clues = [examine_words(SCHEMA, [each], labels)[Slot("order")].clues for each in (page, with_unread)]
    assert [len(each) for each in clues] == [1, 0]


@pytest.mark.parametrize(("more", "is_weighed"), [([], False), (["Grand total: 15.00"], True)])
def test_the_rules_look_further_only_where_captions_lead_to_another_value(tmp_path, monkeypatch, more, is_weighed):
    weighed = []
    monkeypatch.setattr("projects.review.audit.evidence.page.candidates", lambda *given: weighed.append(given) or [])
    with Project.open(make_project(tmp_path / "p", [write_pdf(tmp_path / "d.pdf", lines(1) + more)], SCHEMA)) as opened:
        page = page_words(opened.source(opened.documents.get(1)), 1)
    labels = audited_labels(SCHEMA, 1, Truth(fields={"total": Label(value="13.25")}))
    answer = examine_words(SCHEMA, [page], labels)[Slot("total")].answer
    assert (bool(weighed), answer and answer.value) == (is_weighed, None if is_weighed else "13.25")
