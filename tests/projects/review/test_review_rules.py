import json
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from evaluation.comparing.agreement import agreement
from labeler import api
from labeler.cli import main
from projects.covered import CoveredProject
from projects.editing.editor import Editor, restored
from projects.project import Project
from projects.review import blind, second_check
from projects.review.blind import BlindDrafts, SamplePlan
from projects.review.disagreements import disagreements, keep, rejections, take
from projects.review.likeness import differing_cells, likeness
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel, counts
from schema.opinions import Opinion
from schema.values.renames import Renames
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = Schema(
    fields=(FieldDef(name="shop"), FieldDef(name="total", kind="money")),
    tables=(TableDef(name="items", columns=(FieldDef(name="what"), FieldDef(name="price", kind="money"))),),
)


def label(value, top=0.1, **more):
    return Label(value=value, places=(Place(page=1, box=Box(0.1, top, 0.3, top + 0.05)),), **more)


def table(*rows):
    return TableLabel(rows=tuple(Row(cells={"what": label(what), "price": label(price)}) for what, price in rows))


@pytest.fixture(scope="module")
def unlabelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("receipts")
    files = [write_pdf(folder / f"r{number}.pdf", [f"Total {number}"]) for number in range(6)]
    return make_project(folder / "project", files, SCHEMA)


@pytest.fixture
def project(unlabelled, tmp_path):
    """Six receipts whose fields Ada has checked."""
    with Project.open(shutil.copytree(unlabelled, tmp_path / "project")) as project:
        for key in project.documents.ids():
            fields = {"shop": label("Bakery"), "total": label("9.00", 0.5, origin="accepted")}
            project.labels.save(key, {name: each.checked_by("Ada") for name, each in fields.items()}, "Ada")
        yield project


def stored(project, name, key=1):
    return project.labels.get(key).entries.get(name)


def label_blind(project, who="Bo", **entries):
    blind.choose(project, who, SamplePlan(6))
    key = blind.sample(project, who).to_do[0]
    entries = {"shop": label("BAKERY"), "total": label("9", 0.5)} | entries
    BlindDrafts(project, who).save(key, {name: each.checked_by(who) for name, each in entries.items()}, who)
    blind.hand_in(project, key, who)
    return key


@given(st.lists(st.sampled_from(["Ada", "ada ", "Bo", "Cy"]), max_size=4), st.sampled_from([1, 2]))
def test_a_label_counts_with_enough_different_people(names, needed):
    for entry in (label("x"), table(("tea", "1")), TableLabel()):
        for name in names:
            entry = entry.checked_by(name)
        assert counts(entry, needed) == (len({name.strip().lower() for name in names}) >= needed)


def test_a_required_second_check_holds_for_progress_runs_scores_and_exports(project, tmp_path):
    folder = project.folder
    project.labels.save(1, {"items": table(("tea", "1")).checked_by("Ada")}, "Ada")
    answers = {"fields": {"shop": "Bakery", "total": "9"}, "tables": {"items": [{"what": "tea", "price": "1"}]}}
    api.run(folder, lambda _: answers, name="before")
    tables = api.score(folder, "before", metric="tables")
    second_check.require(project, True, "Ada")
    assert project.documents.counts().checked == 0 and api.labels(folder) == {}
    assert api.score(folder, "before", metric="tables") != tables
    assert len(project.labels.documents_with_a_check()) == 6 and project.labels.lacks_only_second_checks(1)

    for name in ("shop", "total", "items"):
        second_check.confirm(project, Editor(project), 1, name, stored(project, name), "Bo")
    assert project.documents.counts().checked == 1 and list(api.labels(folder)) == ["r0"]
    assert api.score(folder, "before")["totals"]["correct"] == 2
    assert api.export_set(folder, tmp_path / "out", "native")["labels"] == 3
    assert len(api.answers(folder, api.run(folder, lambda _: answers, name="after"))) == 1

    second_check.require(project, False, "Ada")
    assert api.score(folder, "before")["totals"]["correct"] == 12


def test_the_queue_holds_what_only_others_have_checked(project):
    assert second_check.queue(project, "ADA") == []
    second_check.confirm(project, Editor(project), 1, "shop", stored(project, "shop"), "Bo")
    assert len(second_check.queue(CoveredProject(project, {2}), "Bo")) == 9
    assert second_check.queue(project, "Cy")[-1].checked_by == ("Ada", "Bo")


def test_a_rejected_label_stops_counting_until_it_is_upheld_or_mended(project):
    editor, before = Editor(project), stored(project, "total")
    with pytest.raises(Refusal, match="Say what is wrong"):
        second_check.reject(project, editor, 1, "total", before, " ", "Bo")
    second_check.reject(project, editor, 1, "total", before, "the subtotal", "Bo")
    assert api.labels(project.folder)["r0"] == {"shop": "Bakery"}
    assert [each.comment for each in rejections(project, 1, project.labels.get(1))] == ["the subtotal"]
    editor.undo("Bo")
    assert stored(project, "total") == before and not disagreements(project)
    editor.redo("Bo")

    keep(project, editor, *disagreements(project), "Cy")
    assert [check.by for check in stored(project, "total").checks] == ["Ada", "Cy"] and not disagreements(project)
    editor.undo("Cy")
    assert len(disagreements(project)) == 1
    project.labels.save(1, {"total": label("9.90").checked_by("Ada")}, "Ada")
    assert not disagreements(project) and len(disagreements(project, settled=True)) == 1


def test_the_sample_is_seeded_grows_and_leaves_out_a_persons_own_documents(project):
    project.labels.save(1, {"items": TableLabel()}, "bo")
    drawn = {}
    for plan in (SamplePlan(2, 1), SamplePlan(9, 1), SamplePlan(9, 2)):
        blind.choose(project, "Bo", plan)
        drawn[plan] = blind.sample(project, "Bo").to_do
    assert drawn[9, 1][:2] == drawn[2, 1] and sorted(drawn[9, 1]) == sorted(drawn[9, 2]) == [2, 3, 4, 5, 6]
    blind.choose(project, "Ada", SamplePlan(9))
    assert blind.sample(project, "Ada").to_do == []
    with pytest.raises(Refusal, match="no longer in your blind sample"):
        blind.hand_in(project, 2, "Ada")


def test_blind_labels_give_checks_disagreements_and_an_error_rate(project):
    agreed = label_blind(project)
    wrong, upheld = (label_blind(project, total=label(value, 0.5)) for value in ("9.90", "8.00"))
    moved = label_blind(project, total=label("9.00", 0.8))
    assert counts(stored(project, "total", agreed), 2) and not counts(stored(project, "total", wrong), 2)
    assert [check.place for check in stored(project, "total", moved).checks] == [True, False]
    cases = disagreements(project)
    assert [(case.opinion.document_id, case.about) for case in cases] == [
        (wrong, "value"),
        (upheld, "value"),
        (moved, "place"),
    ]
    result = agreement(project)
    assert [(line.value[:2], line.place[:2]) for line in result.fields] == [((4, 4), (4, 4)), ((2, 4), (3, 4))]
    assert [(line.name, line.value.hits) for line in result.people] == [("Ada", 6), ("Bo", 6)]
    assert result.errors[:3] == (8, 0, 2) and (result.errors.least.value, result.errors.rate.value) == (0, 0.25)

    for how, case in zip((take, keep, take), cases, strict=True):
        how(project, Editor(project), case, "Cy")
    assert stored(project, "total", wrong).value == "9.90" and not disagreements(project)
    assert {check.by for check in stored(project, "total", moved).checks} == {"Ada", "Bo", "Cy"}
    printed = json.loads(CliRunner().invoke(main, ["agreement", str(project.folder), "--json"]).stdout)
    assert printed == api.agreement(project.folder)
    assert (printed["errors"]["rate"]["value"], printed["accepted_errors"]["rate"]["value"]) == (1 / 8, 1 / 4)
    assert "1 wrong and 0 unsettled of 8" in CliRunner().invoke(main, ["agreement", str(project.folder)]).stdout


def test_tables_differ_cell_by_cell():
    one, other = table(("tea", "1"), ("bun", "2"), ("jam", "3")), table(("Tea", "1.00"), ("bun", "7"), ("jam", "3"))
    assert likeness(SCHEMA, "items", one, other) == (False, True)
    assert differing_cells(SCHEMA, "items", one, other) == {(one.rows[1].id, "price")}
    assert likeness(SCHEMA, "items", one, one.but(rows=one.rows[::-1])).value


def test_opinions_follow_renames_and_travel_in_the_native_format(project, tmp_path):
    label_blind(project, total=label("1"))
    conflict = Opinion(document_id=1, name="items", kind="conflict", who="Cy", entry=table(("tea", "1")))
    assert project.opinions.add(conflict) and not project.opinions.add(conflict)
    columns = (FieldDef(name="name"), FieldDef(name="price", kind="money"))
    renames = Renames(names={"items": "lines"}, columns={"items": {"what": "name"}})
    project.schemas.change(SCHEMA.but(tables=(TableDef(name="lines", columns=columns),)), "Ada", renames)
    assert list(project.opinions.open()[-1].entry.rows[0].cells) == ["name", "price"]
    with pytest.raises(Refusal, match="no longer has the column what"):
        restored(project.schema, "lines", conflict.entry, project.schema)

    api.export_set(project.folder, tmp_path / "set", "native", everything=True)
    for _ in range(2):
        api.import_set(tmp_path / "copy", tmp_path / "set", "native")
    with Project.open(tmp_path / "copy") as copy:
        here, there = (
            {
                each.uid: (dict(each) | {"document_id": one.documents.get(each.document_id).name})
                for each in one.opinions.all()
            }
            for one in (project, copy)
        )
    assert here == there


def test_a_second_check_never_vouches_for_a_value_that_reads_two_ways(unlabelled, tmp_path):
    with Project.open(shutil.copytree(unlabelled, tmp_path / "project")) as project:
        project.labels.save(1, {"total": label("1.459", two_ways=True).checked_by("Ada")}, "Ada")
        seen = project.labels.get(1).fields["total"]
        with pytest.raises(Refusal, match=r"can be 1\.459 or 1459\.00"):
            second_check.confirm(project, Editor(project), 1, "total", seen, "Bo")
        assert project.labels.get(1).fields["total"] == seen


def test_a_cell_that_one_person_has_yet_to_label_is_no_disagreement():
    ours = TableLabel(rows=(Row(cells={"what": label("Tea")}, unlabelled=("price",)),))
    theirs = table(("Tea", "2.00"))
    assert likeness(SCHEMA, "items", ours, theirs).agrees
    assert differing_cells(SCHEMA, "items", theirs, ours) == set()


def test_handing_in_does_not_draw_the_sample_again(project, monkeypatch):
    pending = blind.Pending(project)
    blind.choose(project, "Bo", SamplePlan(3))
    first, *rest = pending.draw("Bo").to_do
    monkeypatch.setattr(project.documents, "hashes_with_a_check", None)
    BlindDrafts(project, "Bo").save(first, {"shop": label("BAKERY").checked_by("Bo")}, "Bo")
    blind.hand_in(project, first, "Bo", pending)
    assert (pending.draw("Bo").done, pending.draw("Bo").to_do) == ([first], rest)
