"""The quick way from the store gives what the plain way gives, whatever is cached or changed."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.metrics.slices import Slicing
from evaluation.reports.csv_and_markdown import matrix_csv, matrix_markdown
from evaluation.scoring import matrix, verdict_cache
from evaluation.scoring.intervals import clustered_share, share
from evaluation.scoring.loading import LiveScorer, score_run
from evaluation.scoring.outcomes import PRINTED, score_document
from evaluation.scoring.scores import Scores
from projects.answer_locales import ScoredDocument
from projects.editing.extra_fields import changes_for
from schema.answers import Answer, PageText, Reading, Reply
from schema.fields import FieldDef, Schema
from schema.labels import Label, Row, TableLabel, Truth
from schema.normalise import Value, amounts, dates, own_rules, read, text_keys
from schema.runs import Round, Setup
from schema.text import letters
from schema.values import stored
from schema.values.compare import Comparator
from schema.values.renames import Renames
from tests.benchmarks.support.big_project import RUN, SCHEMA, make_project


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(verdict_cache, "WORTH_CACHING", 1)
    with make_project(tmp_path / "project", 40) as made:
        yield made


def plainly(project):
    readings = project.runs.readings(project.runs.get(RUN).id)
    documents = (
        score_document(
            project.schema, ScoredDocument(d.id, d.name, d.type), project.labels.get(d.id), readings.get(d.id)
        )
        for d in project.documents
    )
    scores = Scores(project.schema)
    for each in documents:
        scores.put(each)
    return scores.to_json()


def label(project, document, **labels):
    project.labels.save(document, {name: each.checked_by("Ada") for name, each in labels.items()}, "Ada")


def test_cache_and_refresh_follow_every_kind_of_change(project):
    scorer = LiveScorer(project, RUN)
    as_text = tuple(field.but(kind="text") if field.name == "total" else field for field in SCHEMA.fields)
    renamed = tuple(field.but(name="shop") if field.name == "vendor" else field for field in SCHEMA.fields)
    for change in (
        lambda: label(project, 1, total=Label.absent()),
        lambda: project.labels.save(2, {"total": Label(value="1.00")}, "Ada"),
        lambda: project.runs.store(1, 3, Reading(error="timeout")),
        lambda: project.runs.store(1, 3, Reading(fields={"TOTAL": Answer(value="1.000", number=True)})),
        lambda: project.documents.set_type(4, "digital_pdf"),
        lambda: project.documents.remove(5),
        lambda: project.schemas.change(SCHEMA.but(fields=as_text, sums=()), "Ada"),
        lambda: project.schemas.change(SCHEMA.but(fields=renamed), "Ada", Renames({"vendor": "shop"})),
    ):
        before = scorer.scores.to_json()
        change()
        assert scorer.refresh()
        assert before != scorer.scores.to_json() == score_run(project, RUN).to_json() == plainly(project)


@pytest.mark.parametrize("damage", [b"", b"[1, 2", b"{}", b"7"])
def test_a_damaged_cache_changes_nothing(project, damage):
    score_run(project, RUN)
    (file,) = (project.cache / "verdicts").iterdir()
    file.write_bytes(damage)
    assert score_run(project, RUN).to_json() == plainly(project)


def test_only_what_changed_is_judged_again(project, monkeypatch):
    scorer, judged, judge = LiveScorer(project, RUN), [], LiveScorer._score
    monkeypatch.setattr(LiveScorer, "_score", lambda self, each: judged.append(each.id) or judge(self, each))
    label(project, 7, total=Label.absent())
    scorer.refresh()
    assert scorer.scores.documents[7].truth == project.labels.get(7)
    score_run(project, RUN)
    assert judged == [7, 7]


def test_a_repeat_is_scored_and_page_text_is_kept_apart(project):
    run = project.runs.start("twice", Setup(reader="text"), [1], repeats=2)
    scorer = LiveScorer(project, "twice", 2)
    total = Answer(value=project.labels.get(1).fields["total"].value)
    reading = Reading(fields={"total": total}, pages=(PageText(text="TOTAL"),), reply=Reply(raw="{}"))
    project.runs.store(run.id, 1, reading, Round(2))
    assert scorer.refresh()
    assert (scorer.scores.counts().correct, score_run(project, "twice").counts().correct) == (1, 0)
    assert project.runs.reading(run.id, 1, 2) == project.runs.readings(run.id, 2)[1] == reading
    assert scorer.scores.documents[1].inputs.reading == Reading(fields={"total": total})


def test_a_test_newer_than_the_run_is_left_out(project):
    changes = changes_for(SCHEMA, project.labels.get(1), "Ada", name="Cashier", kind="text", text="Bo")
    project.labels.save(1, changes, "Ada")
    scores = score_run(project, RUN)
    assert (scores.documents[1].verdicts["Cashier"].outcome, scores.document_counts().unread) == ("unread", 0)
    assert "Left out: 1 extra field not asked." in matrix.matrix_text(scores)
    project.runs.store(project.runs.start("later", Setup(reader="text"), [1]).id, 1, Reading())
    assert score_run(project, "later").documents[1].verdicts["Cashier"].outcome == "missing"


def test_shares_carry_intervals_and_small_slices_are_marked(project):
    scores = score_run(project, RUN)
    outcomes = [[verdict.outcome for verdict in each.verdicts.values()] for each in scores.documents.values()]
    expected = clustered_share((each.count("correct"), sum(map(PRINTED.__contains__, each))) for each in outcomes)
    result = scores.to_json()
    assert result["shares"]["correct"] == expected.to_json()
    assert all(cell["share"] == share(cell["correct"], cell["printed"]).to_json() for cell in result["cells"])
    assert [cell[0].small_mark for cell in matrix.by_type(scores).rows[0].cells] == ["*", "*", "", ""]
    assert expected.text in matrix.matrix_text(scores)


def test_tables_and_misfits_show_in_the_plain_score(project):
    assert "tables" not in score_run(project, RUN).to_json()
    rows = (Row(cells={"description": Label(value="Tea"), "line_total": Label(value="2.00")}),)
    label(project, 1, items=TableLabel(rows=rows), total=Label(value="see over"))
    project.runs.store(1, 1, Reading(tables={"items": ({"description": Answer(value="TEA")},)}))
    scores = score_run(project, RUN)
    assert scores.to_json()["tables"]["cells"] == {"true": 2, "match": 1, "wrong": 0, "missing": 1, "extra": 0}
    assert "Tables: 1 of 2 cells match" in matrix.matrix_text(scores)
    assert [warning[:19] for warning in scores.warnings] == ["total: 1 true value"]


def test_exports_keep_names_as_text():
    name = "=A1|<b>[x](y)"
    schema, truth = Schema(fields=(FieldDef(name=name),)), Truth(fields={name: Label(value="a").checked_by("Ada")})
    table = matrix.by_type(Scores(schema, [score_document(schema, ScoredDocument(1, "a", "photo"), truth, Reading())]))
    first = next(csv.DictReader(io.StringIO(matrix_csv(table))))
    assert (first["row"], first["count"], first["of"], first["small"]) == (f"'{name}", "0", "1", "yes")
    assert matrix_markdown(table).splitlines()[2].startswith(r"| =A1\|\<b\>\[x\](y) | 0/1 -1 (0–80%)\* |")


@given(st.from_regex(amounts._USUAL, fullmatch=True), st.sampled_from([None, ".", ","]), st.booleans())
def test_the_short_cut_for_amounts_agrees(text, mark, money):
    rules = own_rules(FieldDef(name="a", kind="money" if money else "number"))._replace(mark=mark)
    if amounts.usual(text):
        amount = amounts.parse(text, rules.amount_style)
        (number,) = amount.readings
        assert read(rules, text) == Value(amounts.write(number, money=money), amounts.key(number), unit=amount.unit)


@given(st.dates(), st.sampled_from(["%d/%m/", "%m-%d-", "%d.%m."]), st.sampled_from([None, "DMY", "MDY", "YMD"]))
def test_the_short_cut_for_dates_agrees(day, shape, order):
    text = f"{day:{shape}}{1700 + day.year % 1000}"
    assert dates.parse(text, order) == next(iter(dates.find(text, order)), None)


@given(st.data(), st.sampled_from(sorted(stored._STORED_FORMS)))
def test_the_short_cut_for_stored_values_agrees(data, kind):
    text = data.draw(st.from_regex(stored._STORED_FORMS[kind], fullmatch=True).filter(lambda each: len(each) < 11))
    rules = own_rules(FieldDef(name="a", kind=kind))
    assert stored.stored_value(rules, text) == read(rules, text, True)
    assert read(rules, text, True)[:3] == (text, stored.stored_key(kind, text), True)


@given(
    st.sampled_from(["text", "code", "money", "date"]),
    st.sampled_from(["1.50", "-1.50", "1.505", "0.00", "2019-05-12", "A-1 b", "N/A"]),
    st.sampled_from([None, "$1.50", "1,50 €"]),
    st.sampled_from(["1.50", "$1.50", "€1.50", "$1.51", "$0.00", "2019-05-12", "a-1 B", "n/a"]),
)
@settings(max_examples=400)
def test_the_short_cut_for_verdicts_agrees(kind, value, printed, answer):
    comparator = Comparator(Schema(decimal_mark=","), FieldDef(name="a", kind=kind))
    in_full, _ = comparator.compare(comparator.true(value, printed), printed, answer, False)
    assert in_full == "same" or not comparator.is_plainly_same(value, answer)


@given(st.from_regex(text_keys._ONLY_WORDS.pattern, fullmatch=True))
def test_the_short_cut_for_keys_agrees(raw):
    assert text_keys.text_key(f"é {raw}") == "é" + letters(raw) or "www." in raw.lower()


@pytest.mark.parametrize("by", ["type", "tag", "pages", "reason"])
def test_slices_follow_edits_as_if_sliced_anew(project, by):
    scorer = LiveScorer(project, RUN)
    project.documents.set_tags(2, ["faded", "torn"])
    slicing = Slicing(scorer.scores, by, project)
    before = slicing.sliced().to_json()
    for change in (
        lambda: label(project, 2, total=Label.absent("cut_off"), tax=Label(value="0.01")),
        lambda: project.documents.set_type(2, "digital_pdf"),
        lambda: project.labels.save(2, {"total": Label.absent("cut_off")}, "Ada"),
        lambda: project.documents.remove(2),
    ):
        change()
        scorer.refresh()
        anew = Scores(project.schema, scorer.scores.documents.values())
        assert slicing.sliced().to_json() == Slicing(anew, by, project).sliced().to_json()
    assert slicing.sliced().to_json() != before
