"""A score blames what is wrong, and nothing else."""

import json

from projects.project import Project
from schema.labels import Label, Row, TableLabel
from schema.schema_file import parse_schema, schema_toml
from tests.labeler.known_faults.desk_work import truthdesk
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = parse_schema("""
field = [
  { name = "shop", kind = "text", required = true },
  { name = "order", kind = "code" },
  { name = "date", kind = "date" },
  { name = "total", kind = "money", required = true },
  { name = "shipping", kind = "money", absent_means = "0.00" },
  { name = "weight", kind = "number" },
  { name = "paid", kind = "choice", choices = ["cash", "card"] },
  { name = "signed", kind = "checkbox" },
]
table = [{ name = "items", column = [{ name = "what", kind = "text" }, { name = "price", kind = "money" }] }]
""")
ITEMS = [("Bread", "4.50"), ("Butter", "3.20"), ("Honey", "7.00"), ("Milk", "2.20")]
AWKWARD = {
    "plain": (["Corner Bakery", "AB-1", "2026-03-04", "19.00", "4.00", "1.5", "cash", "yes"], ITEMS),
    "absent": ([None] * 8, []),
    "zeros": (["0", "007", "2026-01-01", "0.00", "0.00", "0", "card", "no"], [("Tea", "0.00")] * 3),
    "unparsed": (["---", "?", "smudged", "free", "n/a", "some", "barter", "maybe"], [("?", "free"), ("Tea", None)]),
    "scripts": (["東京 متجر ß", "=1+1", "2026-12-31", "-1234.567", None, "1234.567", None, None], [(None, "1.00")]),
}


def checked_project(tmp_path, documents):
    def label(value):
        return Label.absent() if value is None else Label(value=value)

    files = [write_pdf(tmp_path / f"{name}.pdf", [f"The receipt named {name}"]) for name in documents]
    with Project.open(make_project(tmp_path / "p", files, SCHEMA)) as project:
        for name, (values, items) in documents.items():
            entries = {field.name: label(value) for field, value in zip(SCHEMA.fields, values, strict=True)}
            cells = ({"what": label(what), "price": label(price)} for what, price in items)
            entries["items"] = TableLabel(rows=tuple(Row(id=f"r{n}", cells=each) for n, each in enumerate(cells)))
            checked = {key: entry.checked_by("Ada") for key, entry in entries.items()}
            project.labels.save(project.documents.named(name).id, checked, "Ada")
    return tmp_path / "p"


def import_answers(tmp_path, documents):
    with (tmp_path / "answers.jsonl").open("w", encoding="utf-8") as file:
        for name, (values, items) in documents.items():
            fields = {field.name: value for field, value in zip(SCHEMA.fields, values, strict=True)}
            rows = [{"what": what, "price": price} for what, price in items]
            print(json.dumps({"document": name, "fields": fields, "tables": {"items": rows}}), file=file)
    truthdesk("import-run", tmp_path / "p", tmp_path / "answers.jsonl", "--name", "theirs")


def show_tables(ada, project):
    ada.open(project).window.show_tab("Evaluate")
    panel = ada.window.evaluate
    ada.wait(lambda: panel.scores)
    panel.setFocus()
    while panel.views.title != "Tables":
        ada.press("F6")
    ada.wait(lambda: panel.views.view.result)
    return panel


def test_the_one_wrong_cell_of_four_rows_is_listed_as_wrong(person, tmp_path):
    """stickler 275"""
    values = AWKWARD["plain"][0]
    project = checked_project(tmp_path, {"plain": (values, ITEMS)})
    import_answers(tmp_path, {"plain": (values, [*ITEMS[:2], ("Honey", "1.00"), ITEMS[3]])})
    panel = show_tables(person, project)
    person.wait(lambda: panel.listing.items)
    listed = [(each.slot.row, each.slot.column, each.verdict, each.true, each.read) for each in panel.listing.items]
    assert listed == [("r2", "price", "wrong", "7.00", "1.00")]
    assert panel.views.view.headline.buttons[0].text() == "7/8 cells match"


def test_a_truth_scored_against_itself_has_no_failure(person, tmp_path):
    """stickler 233"""
    project = checked_project(tmp_path, AWKWARD)
    import_answers(tmp_path, AWKWARD)
    (tmp_path / "schema.toml").write_text(schema_toml(SCHEMA), encoding="utf-8")
    truthdesk("export", project, tmp_path / "truth.csv", "--format", "csv")
    files = ["--schema", tmp_path / "schema.toml", "--truth", tmp_path / "truth.csv"]
    for arguments in ([project, "theirs"], [*files, "--answers", tmp_path / "answers.jsonl"]):
        score = json.loads(truthdesk("score", *arguments, "--json").stdout)
        totals = score["totals"]
        assert (totals["printed"], totals["correct"], totals["exact"], totals["correct_absent"]) == (29, 29, 29, 11)
        assert score["documents"]["complete"] == 5
    panel = show_tables(person, project)
    assert (panel.views.view.headline.buttons[0].text(), list(panel.listing.items)) == ("18/18 cells match", [])
