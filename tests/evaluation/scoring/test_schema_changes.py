"""What a change of schema does to labels and to the scores of earlier runs."""

import random

import pytest
from PIL import Image

from evaluation.comparing.comparer import compare_runs
from evaluation.comparing.gates.gated_score import gated_score
from evaluation.comparing.gates.regression import regression_gate
from evaluation.comparing.gates.thresholds import Thresholds
from evaluation.scoring.loading import score_run
from evaluation.scoring.matrix import matrix_text
from evaluation.testsets.against import truth_of
from evaluation.testsets.content import counted_content
from labeler import api
from projects.adding import add_files
from projects.editing.document_labels import DocumentLabels
from projects.project import Project
from projects.system.progress import Monitor
from projects.teams.merging import merge
from projects.teams.packages.splitting import split
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import ExtraField, Label, Row, TableLabel
from schema.normalise import normalise
from schema.runs import Setup
from schema.values.renames import Renames
from schema.values.stored import label_of, value_of
from schema.values.verdicts import score_answer
from tests.evaluation.scoring.from_files import score_files
from tests.projects.teams.team import set_clock


def schema(fields=("shop",), columns=("what",), required=False, **kinds):
    def defined(names):
        return tuple(FieldDef(name=name, kind=kinds.get(name, "text")) for name in names)

    tables = (TableDef(name="items", columns=defined(columns), required=required),) if columns else ()
    return Schema(fields=defined(fields), tables=tables)


def make(folder, first):
    project = Project.create(folder / "project", first)
    Image.new("L", (60, 60), 200).save(folder / "a.png")
    add_files(project, [folder / "a.png"])
    return project


def label(project, **values):
    def entry(value):
        if isinstance(value, str):
            return Label(value=value)
        return TableLabel(rows=tuple(Row(cells={key: Label(value=v) for key, v in row.items()}) for row in value))

    project.labels.save(1, {name: entry(value).checked_by("ann") for name, value in values.items()}, "ann")


def run(project, name, items=None, **fields):
    def answers(values):
        return {key: Answer(value=value) for key, value in values.items()}

    reading = Reading(fields=answers(fields), tables={"items": tuple(map(answers, items))} if items else {})
    project.runs.store(project.runs.start(name, Setup(reader="text"), [1]).id, 1, reading)


def table(project):
    return project.labels.get(1).tables["items"]


def status(project):
    return project.documents.get(1).progress.status


def passes(project, name, metric=None, **thresholds):
    return gated_score(project, name, Thresholds(thresholds), metric=metric).gate.passed


@pytest.fixture
def project(tmp_path):
    with make(tmp_path, schema()) as project:
        label(project, shop="Kiosk", items=[{"what": "Tea"}, {"what": "Bun"}])
        yield project


WIDER = schema(columns=("what", "price"), price="money")
PRICED = [{"what": "Tea", "price": "2.00"}, {"what": "Bun", "price": "3.00"}]


def test_a_new_column_is_unlabelled_and_left_out_of_scores(project):
    assert status(project) == "checked"
    project.schemas.change(schema(columns=("what", "price"), required=True), "ann")
    run(project, "new", [*PRICED, {"what": "Jam", "price": "1.00"}], shop="Kiosk")
    result = score_run(project, "new").to_json()
    assert result["tables"]["cells"] == {"true": 2, "match": 2, "wrong": 0, "missing": 0, "extra": 1}
    assert result["tables"]["left_out"] == {"unlabelled_cells": 2}
    assert "Left out: 2 unlabelled cells." in matrix_text(score_run(project, "new"))
    assert (status(project), result["documents"]["judged"]) == ("started", 0)
    assert project.labels.get(1).only_checked().tables == {}


def test_only_a_word_on_the_cell_or_its_row_labels_it(project):
    project.schemas.change(WIDER, "ann")

    def sheet():
        return DocumentLabels(project.schema, project.labels.get(1))

    first, second = (row.id for row in table(project).rows)
    project.labels.save(1, sheet().all_checked_by("bo"), "bo")
    assert [row.unlabelled for row in table(project).rows] == [("price",), ("price",)]
    project.labels.save(1, {"items": sheet().tables["items"].with_cell(first, "price", None)}, "ann")
    assert (status(project), sheet().next_open(None).row) == ("started", second)
    project.labels.save(1, {"items": sheet().tables["items"].with_row_checked(second, "ann")}, "ann")
    assert status(project) == "checked"


def test_unlabelled_columns_follow_renames_and_removals_and_enter_the_hash(project):
    project.schemas.change(WIDER, "ann")
    partial = counted_content(project, Monitor()).hash
    marked = table(project)
    project.labels.save(1, {"items": marked.but(rows=tuple(row.but(unlabelled=()) for row in marked.rows))}, "ann")
    assert counted_content(project, Monitor()).hash != partial
    project.labels.save(1, {"items": marked}, "ann")
    project.schemas.change(schema(columns=("what", "cost")), "ann", Renames(columns={"items": {"price": "cost"}}))
    assert table(project).unlabelled == {"cost"}
    project.schemas.change(schema(), "ann")
    assert (table(project).unlabelled, status(project)) == (set(), "checked")


def test_imported_rows_are_unlabelled_in_a_column_that_their_set_lacks(project, tmp_path):
    api.export_set(project.folder, tmp_path / "set", "native")
    Project.create(tmp_path / "wider", WIDER).close()
    api.import_set(tmp_path / "wider", tmp_path / "set", "native")
    with Project.open(tmp_path / "wider") as wider:
        assert (table(wider).unlabelled, table(wider).checked) == ({"price"}, True)


@pytest.mark.parametrize("added_in_package", [False, True])
@pytest.mark.parametrize("edited_in_package", [False, True])
def test_a_column_added_on_one_side_merges_without_conflict(project, tmp_path, added_in_package, edited_in_package):
    split(project, tmp_path / "out", ["bo"], everything=True)
    with Project.open(tmp_path / "out" / "bo") as package:
        edited = package if edited_in_package else project
        label(edited, items=[{"what": "Coffee"}])
        (package if added_in_package else project).schemas.change(WIDER, "ann")
    assert merge(project, [tmp_path / "out"]).conflicts == []
    assert [(row.cells["what"].value, row.unlabelled) for row in table(project).rows] == [("Coffee", ("price",))]


def test_a_field_added_after_a_run_was_not_asked(project):
    run(project, "old", shop="Kiosk")
    run(project, "eager", shop="Kiosk", Till="7")
    stopped = project.runs.start("resumed", Setup(reader="text"), [1])
    project.schemas.change(schema(("shop", "till")), "ann")
    project.schemas.change(schema(("shop", "desk")), "ann", Renames({"till": "desk"}))
    project.schemas.change(schema(("shop", "till")), "ann", Renames({"desk": "till"}))
    label(project, till="7")
    run(project, "new", shop="Kiosk")
    project.runs.plan(stopped, [1])
    project.runs.store(stopped.id, 1, Reading())
    scores = {name: score_run(project, name) for name in project.runs.names()}
    outcomes = {name: each.documents[1].verdicts["till"].outcome for name, each in scores.items()}
    assert outcomes == {"old": "unread", "eager": "correct", "new": "missing", "resumed": "missing"}
    assert scores["old"].documents[1].complete is None
    assert scores["old"].to_json()["left_out"]["not_asked"] == 1
    assert "1 value of till not asked" in matrix_text(scores["old"])
    assert not passes(project, "old", min_correct="1%")
    assert not passes(project, "old", max={"fields.till.missing": 0})
    assert passes(project, "old", min={"fields.shop.correct": 1})
    assert not regression_gate(compare_runs(project, ["new", "old"])).passed


def test_a_column_added_after_a_run_was_not_asked_in_any_comparison_or_version(project):
    run(project, "old", [{"what": "Tea"}, {"what": "Bun"}], shop="Kiosk")
    project.schemas.change(WIDER, "ann")
    label(project, items=PRICED)
    run(project, "new", [PRICED[0], {"what": "Bun"}], shop="Kiosk")
    old = score_run(project, "old").to_json()["tables"]
    assert (old["cells"]["missing"], old["left_out"]) == (0, {"cells_not_asked": 2})
    assert score_run(project, "new").to_json()["tables"]["cells"]["missing"] == 1
    comparison = compare_runs(project, ["new", "old"])
    assert comparison.standing("old").tables.shape() == comparison.standing("new").tables.shape()
    assert not regression_gate(comparison).passed
    assert not passes(project, "old", "tables", min_correct="1%")
    api.freeze(project.folder, project.folder.parent / "v1", "v1")
    with truth_of(project, "v1") as view:
        assert score_run(view, "old").to_json()["tables"]["left_out"] == {"cells_not_asked": 2}


def test_a_table_added_after_a_run_was_not_asked(tmp_path):
    with make(tmp_path, schema(columns=())) as project:
        run(project, "old", shop="Kiosk")
        project.schemas.change(schema(required=True), "ann")
        label(project, shop="Kiosk", items=[{"what": "Tea"}])
        result = score_run(project, "old").to_json()
        assert (result["tables"]["left_out"], result["documents"]["judged"]) == ({"not_asked": 1}, 0)


def test_with_no_required_field_every_field_is_required(project, tmp_path):
    run(project, "none", shop="Other")
    assert score_run(project, "none").document_counts()[:3] == (1, 1, 0)
    (tmp_path / "truth.csv").write_text("document,shop\na,Kiosk\nb,Deli\n")
    (tmp_path / "answers.jsonl").write_text(
        '{"document": "a", "fields": {"shop": "Other"}}\n{"document": "b", "fields": {"shop": "Deli"}}\n'
    )
    scores = score_files(schema(columns=()), tmp_path / "truth.csv", tmp_path / "answers.jsonl")
    assert [each.complete for each in scores.documents.values()] == [False, True]


@pytest.mark.parametrize(
    ("fields", "required", "complete"),
    [(("shop",), False, True), (("shop",), True, False), ((), True, False), ((), False, False)],
)
def test_a_required_table_decides_whether_a_document_is_complete(tmp_path, fields, required, complete):
    with make(tmp_path, schema(fields, required=required)) as project:
        label(project, items=[{"what": "Tea"}, {"what": "Bun"}], **dict.fromkeys(fields, "Kiosk"))
        run(project, "half", [{"what": "Tea"}], shop="Kiosk")
        run(project, "all", [{"what": "Tea"}, {"what": "Bun"}], shop="Kiosk")
        assert [score_run(project, name).documents[1].complete for name in ("half", "all")] == [complete, True]


@pytest.mark.parametrize(("text", "kind"), [("1.459", "money"), ("1,459", "number"), ("03/04/2026", "date")])
def test_what_was_only_text_reads_two_ways_under_a_new_kind(project, text, kind):
    label(project, shop=text, items=[{"what": text}])
    project.labels.save(1, {"till": Label(value=text, test=ExtraField(number=1)).checked_by("ann")}, "ann")
    project.schemas.change(schema(("shop", "till"), shop=kind, what=kind, till=kind), "ann")
    for each in (*project.labels.get(1).fields.values(), table(project).rows[0].cells["what"]):
        assert (each.value, each.two_ways, each.checked) == (text, True, True)


AMOUNTS = ("1.459", "1,459", "41.375", "1.234,50", "1,234.50", "12", "0.125", "-2.500")
DATES = ("03/04/2026", "13/04/2026", "2026-04-03", "04/13/2026")
ANSWERS = {
    "amount": ("1.4590", "1459", "41.3750", "41375", "1234.50", "12", "0.125", "-2.50", "-2500"),
    "date": ("2026-04-03", "2026-03-04", "2026-04-13"),
}


def random_schema(rng, names, kind):
    def conventions():
        return {"decimal_mark": rng.choice([None, ".", ","]), "date_order": rng.choice([None, "DMY", "MDY"])}

    def field(name, kind):
        return FieldDef(name=name, kind=kind, **conventions())

    items = TableDef(name="items", columns=(field(names["amount"], kind),))
    fields = field(names["amount"], kind), field(names["date"], "date" if kind != "text" else kind)
    return Schema(fields=fields, tables=(items,), **conventions())


def meanings(project, names):
    truth, own = project.labels.get(1), project.schema
    labels = [(role, truth.fields[name]) for role, name in names.items()]
    labels.append(("amount", table(project).rows[0].cells[names["amount"]]))
    found = []
    for role, each in labels:
        field = own.field(names[role])
        value = value_of(field, each)
        verdicts = [
            score_answer(
                Schema(),
                field.but(decimal_mark=None, date_order=None),
                each,
                Answer(value=answer, number=role == "amount"),
            ).outcome
            for answer in ANSWERS[role]
        ]
        found.append((each.checked, {reading.key for reading in value.readings or (value,)}, verdicts))
    return found


@pytest.mark.parametrize("seed", range(10))
def test_no_change_of_schema_or_locale_alters_what_a_label_means(tmp_path, seed):
    rng, names = random.Random(seed), {"amount": "sum", "date": "day"}
    project = make(tmp_path, random_schema(rng, names, "money"))

    def stored(role, texts):
        printed, own = rng.choice(texts), project.schema
        origin = rng.choice(["typed", "picked", "imported"])
        value = normalise(own, own.field(names[role]), printed)
        return label_of(value, origin=origin, printed=None if origin == "typed" else printed).checked_by("ann")

    items = TableLabel(rows=(Row(cells={"sum": stored("amount", AMOUNTS)}),)).checked_by("ann")
    project.labels.save(1, {"sum": stored("amount", AMOUNTS), "day": stored("date", DATES), "items": items}, "ann")
    meant = meanings(project, names)
    for step in range(8):
        kind, out = rng.choice(["money", "number", "text"]), tmp_path / f"step-{step}"
        what = rng.choice(["schema", "locale", "rename", "native", "team"])
        if what == "locale":
            project.documents.set_locale([1], rng.choice(["de-DE", "en-US", None]))
        elif what == "rename":
            renamed = {name: f"{name}{step}" for name in names.values()}
            columns = {"items": {names["amount"]: renamed[names["amount"]]}}
            names = {role: renamed[name] for role, name in names.items()}
            project.schemas.change(random_schema(rng, names, kind), "ann", Renames(renamed, columns))
        elif what == "native":
            api.export_set(project.folder, out / "set", "native")
            project.close()
            project = Project.create(out / "project", random_schema(rng, names, kind))
            api.import_set(project.folder, out / "set", "native")
        elif what == "team":
            split(project, out, ["bo"], everything=True)
            with Project.open(out / "bo") as package:
                entries = package.labels.get(1).entries
                package.labels.save(1, {name: each.checked_by(f"bo{step}") for name, each in entries.items()}, "bo")
                rng.choice([package, project]).schemas.change(random_schema(rng, names, kind), "bo")
            assert merge(project, [out]).conflicts == []
        else:
            project.schemas.change(random_schema(rng, names, kind), "ann")
        if project.schema.fields[0].kind != "text":
            assert meanings(project, names) == meant, (step, what)
    project.schemas.change(random_schema(rng, names, "money"), "ann")
    assert meanings(project, names) == meant
    project.close()


def test_a_native_set_keeps_a_table_with_unlabelled_cells(project, tmp_path):
    project.schemas.change(WIDER, "ann")
    api.export_set(project.folder, tmp_path / "set", "native")
    api.import_set(tmp_path / "copy", tmp_path / "set", "native")
    with Project.open(tmp_path / "copy") as copy:
        assert table(copy) == table(project)


def test_docile_leaves_out_what_was_not_asked(project):
    run(project, "old", shop="Kiosk")
    project.schemas.change(schema(("shop", "till")), "ann")
    label(project, till="7")
    assert "1 that the run was not asked for" in gated_score(project, "old", Thresholds(), metric="docile").text()


def test_a_version_keeps_the_answers_of_a_column_renamed_after_the_clock_went_back(tmp_path, monkeypatch):
    with make(tmp_path, schema()) as project:
        label(project, shop="Kiosk", items=[{"what": "Tea"}])
        run(project, "first", items=[{"what": "Tea"}], shop="Kiosk")
        api.freeze(project.folder, tmp_path / "v1", "v1")
        before = api.score(project.folder, "first", against="v1")["tables"]
        set_clock(monkeypatch, 2000)
        project.schemas.change(schema(columns=("article",)), "ann", Renames(columns={"items": {"what": "article"}}))
        assert before and api.score(project.folder, "first", against="v1")["tables"] == before
