"""Loose matches in a project: paired, counted, listed, cached and carried along."""

import pytest

from evaluation.reports.csv_and_markdown import markdown_report
from evaluation.scoring import verdict_cache
from evaluation.scoring.loading import score_run
from evaluation.scoring.matrix import matrix_text
from evaluation.testsets.content import said
from labeler import api
from projects.editing.accepted import stored_accepted, with_accepted
from projects.pairing.row_pairing import pair_rows
from projects.project import Project
from projects.system.progress import Monitor
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Row, TableLabel
from schema.runs import Setup
from schema.schema_file import parse_schema
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = parse_schema("""
field = [{ name = "shop" }, { name = "total", kind = "money", tolerance = 0.05 }, { name = "note" }]
table = [{ name = "items", column = [{ name = "name", likeness = 0.5 }] }]
""")


@pytest.fixture
def project(tmp_path):
    with Project.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "r1.pdf", ["x"])], SCHEMA)) as project:
        entries = {
            "shop": Label(value="IBM", also=("Big Blue",)),
            "total": Label(value="19.00"),
            "note": Label(value="Thanks"),
            "items": TableLabel(rows=(Row(cells={"name": Label(value="Milk")}),)),
        }
        project.labels.save(1, {name: each.checked_by("Ada") for name, each in entries.items()}, "Ada")
        fields = {
            "shop": Answer(value="big blue"),
            "total": Answer(value="19.05"),
            "note": Answer(value='["Thanks"]', wrong_shape=True),
        }
        run = project.runs.start("run", Setup(reader="imported"), [1])
        project.runs.store(run.id, 1, Reading(fields=fields, tables={"items": ({"name": Answer(value="Mint")},)}))
        yield project


def test_loose_matches_are_correct_and_listed_apart_from_the_cache_too(project, monkeypatch):
    monkeypatch.setattr(verdict_cache, "WORTH_CACHING", 1)
    scored, cached = (score_run(project, "run").to_json() for _ in range(2))
    assert scored == cached
    assert [scored["totals"][key] for key in ("correct", "loose", "exact", "wrong")] == [2, 2, 0, 1]
    assert [each.get("loose") for each in scored["fields"]] == [1, 1, None]
    assert scored["loose"] == [
        {"document": "r1", "field": "shop", "rule": "also", "true": "IBM", "read": "big blue"},
        {"document": "r1", "field": "total", "rule": "tolerance", "true": "19.00", "read": "19.05"},
    ]
    assert scored["tables"]["cells"] == {"true": 1, "match": 1, "wrong": 0, "missing": 0, "extra": 0, "loose": 1}
    assert scored["tables"]["loose"] == [
        {"document": "r1", "field": "items.name", "row": 1, "rule": "likeness", "true": "Milk", "read": "Mint"}
    ]


def test_the_terminal_and_reports_show_them(project):
    lines = [line.split() for line in matrix_text(score_run(project, "run")).splitlines()]
    assert ["r1", "total", "19.00", "19.05", "tolerance"] in lines
    assert ["r1", "items.name", "Milk", "Mint", "likeness"] in lines
    assert markdown_report(project, ["run"], Monitor()).text.count("| loose |") == 2


def test_accepted_values_go_through_the_native_format_and_into_a_sets_hash(project, tmp_path):
    api.export_set(project.folder, tmp_path / "set", "native")
    api.import_set(tmp_path / "other", tmp_path / "set", "native")
    with Project.open(tmp_path / "other") as other:
        label = other.labels.get(1).fields["shop"]
    assert label.also == ("Big Blue",)
    assert said(label) != said(label.but(also=())) == ["found", "IBM", None, None, None]


@pytest.mark.parametrize(
    ("settings", "true", "read", "expected"),
    [
        (
            {"kind": "money", "tolerance": 1},
            ["10.00", "50.00"],
            ["49.50", "7", "9.00"],
            [(3, "tolerance"), (1, "tolerance")],
        ),
        ({"kind": "money", "tolerance": 1}, ["9.50", "10.00"], ["10", "9.5"], [(2, None), (1, None)]),
        ({"kind": "money", "tolerance": 1}, ["10.00", "11.00"], ["11", "12"], [(1, "tolerance"), (2, "tolerance")]),
        ({"kind": "date", "tolerance": 1}, ["2020-01-31"], ["2020-01-13", "1 Feb 2020"], [(2, "tolerance")]),
        ({}, ["IBM|Big Blue", "Acme"], ["Acme", "big blue"], [(2, "also"), (1, None)]),
        ({"case_counts": True}, ["ab", "AB"], ["AB", "ab"], [(2, None), (1, None)]),
    ],
)
def test_rows_pair_by_the_looser_rules_and_a_strict_match_wins_a_tie(settings, true, read, expected):
    table = TableDef(name="t", columns=(FieldDef(name="c", **settings),))
    rows = [Row(cells={"c": Label(value=value, also=also)}) for value, *also in (each.split("|") for each in true)]
    pairs = pair_rows(Schema(tables=(table,)), table, rows, [{"c": Answer(value=each)} for each in read])
    assert [(pair.read_number, pair.cells["c"].loose) for pair in pairs if pair.verdict == "whole"] == expected


def test_an_accepted_value_is_stored_with_one_meaning_and_checks_nothing_that_was_unchecked():
    field, label = FieldDef(name="weight", kind="number"), Label(value="5", printed="5 kg")
    assert [stored_accepted(Schema(), field, label, each) for each in ("5,5 kg", "5000 g")] == ["5.5", "5000 g"]
    with pytest.raises(Refusal, match="can be"):
        stored_accepted(Schema(), field, label, "1.459")
    assert not with_accepted(label, ["6"], "Ada").checked
