"""Classes, groups and outlines on their way through packages, frozen sets, exports and renames."""

import json

import pytest

from labeler import api
from labeler.window.by_field.items import TileItem
from labeler.window.by_field.tile import item_title
from labeler.window.schema_editor.draft import SchemaDraft
from projects.project import Project
from projects.review.disagreements import disagreements
from projects.store.queries.by_field import FieldOrColumn
from projects.teams.merging import merge
from schema.errors import Refusal
from schema.fields import TableDef
from schema.labels import Label, Row, TableLabel
from schema.values.carrying import carried, is_read_alike
from tests.labeler.window.person import write_pdf

TEXT, NUMBER = {"type": ["string", "null"]}, {"type": ["number", "null"]}


def object_of(**members):
    return {"type": "object", "properties": members}


def list_of(items):
    return {"type": ["array", "null"], "items": items}


RESULT = object_of(rank=NUMBER, swimmer=object_of(name=TEXT), records=list_of({"type": "string"}))
SCHEMAS = {
    "meet": object_of(
        event=object_of(title=TEXT),
        fee=NUMBER,
        officials=list_of({"type": "string"}),
        heats=list_of(object_of(age=TEXT, results=list_of(RESULT))),
    ),
    "bill": object_of(fee=TEXT, shop=TEXT),
}


def result(rank, name, records):
    return {"rank": rank, "swimmer": {"name": name}, "records": records}


MEET = {
    "event": {"title": "Spring  Open"},
    "fee": 12.5,
    "officials": ["Ada Reed", "Bo Lund"],
    "heats": [
        {"age": "Masters", "results": [result(1, "Cy Marsh", ["WR", "CR"]), result(2, "Di Ford", None)]},
        {"age": None, "results": [result(3, "Ed Brook", []), {"rank": None, "records": ["NR"]}]},
    ],
}
GOLD = {"a": MEET, "b": {"fee": "waived", "shop": "Corner Bakery"}}
LINES = [
    "Spring Open",
    "Fee 12.50",
    "Ada Reed",
    "Bo Lund",
    "Masters",
    "1 Cy Marsh WR CR",
    "2 Di Ford",
    "3 Ed Brook",
    "NR",
]


def replaced(given, names):
    text = json.dumps(given)
    for old, new in names.items():
        text = text.replace(f'"{old}"', f'"{new}"')
    return json.loads(text)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    for name, schema in SCHEMAS.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(schema))
    api.init(folder, [tmp_path / f"{name}.json" for name in SCHEMAS])
    bill = write_pdf(tmp_path / "b.pdf", ["Corner Bakery", "The fee is waived today, with our thanks"])
    api.add(folder, write_pdf(tmp_path / "a.pdf", LINES), bill)
    api.import_set(folder, GOLD, checked_by="Ada")
    answers = {"a": replaced(MEET, {"Di Ford": "Di Fort"}) | {"class": "meet"}, "b": GOLD["b"] | {"class": "bill"}}
    api.import_run(folder, answers, "run")
    return folder


RENAMES = {"meet": "gala", "event": "occasion", "results": "places", "swimmer": "athlete"}


def rename(folder, names=RENAMES):
    """Renames classes, groups and inner lists, as the schema editor does."""
    with Project.open(folder) as opened:
        draft = SchemaDraft(opened.schema)
        for each in draft.root.classes:
            each.name = names.get(each.name, each.name)
        for part in list(draft.parts()):
            if part.members["name"] in names:
                part.set("name", names[part.members["name"]])
        opened.schemas.change(draft.schema(), "Ada", draft.renames())


def outcomes(folder, **against):
    return sorted(
        (row["outcome"], str(row["true"]), str(row["read"])) for row in api.outcomes(folder, "run", **against)
    )


def test_renames_change_no_label_and_no_outcome(project):
    before = outcomes(project)
    rename(project)
    assert api.labels(project, nested=True) == replaced(GOLD, RENAMES)
    assert outcomes(project) == [tuple(each) for each in replaced(before, RENAMES)]


def test_a_frozen_set_scores_alike_before_and_after_renames(project, tmp_path):
    before = outcomes(project)
    api.freeze(project, tmp_path / "v1", "v1")
    assert api.verify(tmp_path / "v1")["intact"]
    assert outcomes(project, against="v1") == before
    scored = api.score(project, "run", against="v1")
    rename(project)
    rename(project, {"gala": "bill", "bill": "gala"})
    assert outcomes(project, against="v1") == before
    assert api.score(project, "run", against="v1") == scored


def test_a_set_that_is_frozen_after_a_rename_is_not_carried_back(project, tmp_path):
    rename(project, {"meet": "bill", "bill": "meet"})
    api.freeze(project, tmp_path / "v1", "v1")
    assert outcomes(project, against="v1") == outcomes(project)


def with_empty_lists(gold):
    return json.loads(json.dumps(gold).replace('"records": null', '"records": []'))


@pytest.mark.parametrize("format", ["native", "json", "label-studio", "docile"])
def test_an_export_comes_back_as_it_went(project, tmp_path, format):
    api.export_set(project, tmp_path / "out", format)
    options = {"documents": tmp_path} if format == "json" else {}
    api.import_set(tmp_path / "back", tmp_path / "out", format, checked_by="Bo", options=options)
    assert with_empty_lists(api.labels(tmp_path / "back", nested=True)) == with_empty_lists(GOLD)


def test_rows_from_azure_are_not_taken_for_an_outline(project, tmp_path):
    api.export_set(project, tmp_path / "out", "azure")
    with pytest.raises(Refusal, match="heats has lists inside its rows, which the set can't show"):
        api.import_set(project, tmp_path / "out", "azure")


def test_the_words_of_a_plain_list_are_tagged_with_its_name(project, tmp_path):
    with Project.open(project) as opened:
        entries = opened.labels.get(1).entries
        opened.labels.save(1, {name: each.checked_by("Ada") for name, each in entries.items()}, "Ada")
    api.export_set(project, tmp_path / "out.jsonl", "tagged")
    line = json.loads((tmp_path / "out.jsonl").read_text())
    tags = dict(zip(line["words"], line["tags"], strict=True))
    assert (tags["Ada"], tags["Cy"]) == (["B-officials"], ["B-results.swimmer.name"])


def test_a_label_with_another_value_forgets_the_json_that_it_came_as(project, tmp_path):
    with Project.open(project) as opened:
        title = opened.labels.get(1).fields["event.title"]
        assert title.moved(()).given == '"Spring  Open"'
        opened.labels.save(1, {"event.title": title.but(value="Autumn Open", printed=None)}, "Ada")
    api.export_set(project, tmp_path / "out", "label-studio")
    assert "Spring" not in (tmp_path / "out" / "tasks.json").read_text()


def mend(folder, old, new):
    with Project.open(folder) as opened:
        document = opened.documents.named("a").id
        table = opened.labels.get(document).tables["heats"]
        mended = Label(value=new).checked_by("Bo")
        rows = [
            row.but(cells={name: mended if cell.value == old else cell for name, cell in row.cells.items()})
            for row in table.rows
        ]
        opened.labels.save(document, {"heats": table.but(rows=tuple(rows))}, "Bo")


@pytest.mark.parametrize("where", ["project", "out/bo"])
def test_an_outline_merges_although_one_side_has_renamed_its_parts(project, tmp_path, where):
    package = tmp_path / "out" / "bo"
    api.split(project, package.parent, ["bo"], everything=True)
    mend(package, "NR", "ER")
    mend(project, "Cy Marsh", "Cy March")
    rename(tmp_path / where)
    if where != "project":
        with pytest.raises(Refusal, match="class meet was removed or renamed there"):
            api.merge(project, package)
        rename(project, {"meet": "gala"})
    api.merge(project, package)
    assert api.labels(project, nested=True) == replaced(GOLD, RENAMES | {"NR": "ER", "Cy Marsh": "Cy March"})
    assert [each[1] for each in outcomes(project) if each[0] in ("wrong", "missing")] == ["ER", "Cy March", "Di Ford"]


def test_a_disputed_cell_has_its_number_in_the_outline(project, tmp_path):
    api.split(project, tmp_path / "out", ["bo"], everything=True)
    mend(tmp_path / "out" / "bo", "Ed Brook", "Ed Brooks")
    mend(project, "Ed Brook", "Ted Brook")
    with Project.open(project) as opened:
        [conflict] = merge(opened, [tmp_path / "out" / "bo"]).conflicts
        assert "heats, row 2.1, results.swimmer.name" in conflict.line()
        [dispute] = [each.dispute for each in disagreements(opened)]
        heats, truth = opened.schema.table("heats"), opened.labels.get(1)
        [(row, column)] = dispute.slots
        target = FieldOrColumn("heats", column)
        item = TileItem(opened.schema, opened.documents.named("a"), truth, target, heats.column(column), row)
        assert item_title(item) == "a · row 2.1"


def test_a_backup_undoes_renames(project):
    before, backup = outcomes(project), api.back_up(project)
    rename(project)
    api.restore(project, backup)
    assert (api.labels(project, nested=True), outcomes(project)) == (GOLD, before)


def test_a_trade_says_why_fewer_correct_values_lead_on_fields(tmp_path):
    schema = object_of(shop=TEXT, town=TEXT, notes=list_of({"type": "string"})) | {"required": ["shop"]}
    schema["properties"]["shop"] = {"type": "string"}
    gold = {"a": {"shop": "Mill", "town": "Ely", "notes": ["x"]}, "b": {"shop": "Inn", "town": "Rye", "notes": ["y"]}}
    runs = {"whole": replaced(gold, {"Ely": "", "Rye": "", "x": "z"}), "most": replaced(gold, {"Inn": "Pub"})}
    said = (
        "“whole” completes more documents (2 against 1), "
        "and “most” has fewer failing cells, invented ones included (0 against 2)."
    )
    assert said in api.compare_files(schema, gold, runs)["summary"]


def test_a_row_goes_on_starting_an_inner_list_whose_columns_keep_their_names():
    def table(inner):
        return TableDef(name="heats", list=[{"name": inner}], column=[{"name": "rank", "within": inner}])

    label = TableLabel(rows=(Row(starts=("", "results"), null_lists=("results",)),))
    [row] = carried(label, table("results"), table("places")).rows
    assert (row.starts, row.null_lists) == (("", "places"), ("places",))
    assert not is_read_alike(table("results"), table("places"))
