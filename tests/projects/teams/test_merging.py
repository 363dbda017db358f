import shutil

import pytest

from evaluation.comparing.agreement import agreement
from projects.covered import HIDDEN
from projects.editing.editor import Editor
from projects.review.disagreements import disagreements, keep
from projects.system.progress import Cancelled, Monitor
from projects.teams.packages.splitting import deal, split
from schema.errors import Refusal
from schema.fields import FieldDef, SumDef
from schema.labels import ExtraField
from schema.opinions import Opinion
from schema.values.renames import Renames
from tests.projects.store.sample import SCHEMA, cells, table
from tests.projects.teams.team import add, add_field, at, bring, conflicts, dump, hand_out, label, make, put, rename


def remove_tax(project):
    project.schemas.change(project.schema.but(fields=SCHEMA.fields[:2]), "x", accept_losses=True)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_dealing_is_even_seeded_and_overlaps_as_asked(tmp_path):
    documents = list(make(tmp_path, 20).documents)
    shares = deal(documents, 3, 0.3, 1)
    assert sorted(map(len, shares)) == [8, 9, 9]
    assert {each.id for share in shares for each in share} == {each.id for each in documents}
    assert all(set(shares[a]) & set(shares[b]) for a, b in ((0, 1), (0, 2), (1, 2)))
    assert shares == deal(documents[::-1], 3, 0.3, 1) != deal(documents, 3, 0.3, 2)


def test_split_leaves_out_checked_documents_and_replaces_nothing(project, tmp_path):
    put(project, "lead", vendor="A", total="1.00", tax="0.10")
    report = split(project, tmp_path / "out", ["../up"])
    assert (report.left_out, [each.name for each in (tmp_path / "out").iterdir()]) == (1, ["_._up"])
    for out, packages, cause in (("out", 1, "never replaced"), ("b", 2, "empty"), ("b", ["Al", "al"], "named al")):
        with pytest.raises(Refusal, match=cause):
            split(project, tmp_path / out, packages)


def test_a_stopped_split_leaves_nothing(project, tmp_path):
    (monitor := Monitor()).cancel()
    with pytest.raises(Cancelled):
        split(project, tmp_path / "out", 2, monitor=monitor)
    assert [each.name for each in tmp_path.iterdir()] == ["project"]


def test_a_change_on_one_side_wins_and_everything_comes_back(project):
    put(project, "lead", vendor="Old", total="1.00", tax="0.10")
    (ann,) = hand_out(project, "ann")
    put(ann, "ann", total="2.00", tax=None, due=at("soon").but(test=ExtraField(number=1)), items=table({"what": "Tea"}))
    put(project, "lead", vendor="New")
    put(ann, "ann", add(ann, "extra").id, total="7.00")
    ann.documents.set_tags(1, ["faint"])
    ann.documents.set_type(1, "scan_image")
    ann.documents.set_turn(1, 1, 90)
    ann.opinions.add(Opinion(document_id=1, name="vendor", kind="rejection", who="ann", comment="Which?"))
    ann.close()
    untouched, before = files(ann.folder), dump(project)
    preview = bring(project, ann, dry_run=True)
    assert dump(project) == before and len(files(project.folder / "documents")) == 2
    assert bring(project, ann).packages == preview.packages
    found = [label(project, name) for name in ("vendor", "total", "tax", "due")]
    assert found == [("New", ["lead"]), ("2.00", ["ann"]), None, ("soon", ["ann"])]
    assert cells(project) == [{"what": "Tea"}] and label(project, document=3) == ("7.00", ["ann"])
    assert project.source(project.documents.named("extra")).path.read_bytes() == b"extra"
    first = project.documents.get(1)
    assert (first.tags, first.type, first.pages[0].turn) == (("faint",), "scan_image", 90)
    assert [each.comment for each in project.opinions.open()] == ["Which?"]
    assert files(ann.folder) == untouched
    project.documents.set_tags(1, [])
    assert bring(project, ann).summary() == "Nothing new to merge." and not project.documents.get(1).tags


def test_where_a_page_has_its_words_from_comes_back_unless_both_sides_chose(project):
    key = add(project, "scan", ".pdf", pages=3).id
    project.documents.set_words_from([key], "text", 3)
    (ann,) = hand_out(project, "ann")
    ann.documents.set_words_from([key], "ocr")
    ann.documents.set_words_from([key], "", 3)
    project.documents.set_words_from([key], "text", 2)
    bring(project, ann)
    assert [page.words_from for page in project.documents.get(key).pages] == ["ocr", "text", ""]


def test_overlap_gives_second_checks_blind_labels_and_conflicts(project):
    ann, bob = hand_out(project, "ann", "bob")
    put(ann, "ann", total="9.00", tax="1.00", vendor="Shop")
    put(bob, "bob", total=at("9.00", 0.11), tax="7.00", vendor=at("Shop", 0.6))
    report = bring(project, ann, bob)
    assert label(project) == ("9.00", ["ann", "bob"]) and label(project, "tax") == ("1.00", [])
    assert [(each.field, each.who) for each in report.conflicts] == [("tax", "bob"), ("vendor", "bob")]
    assert [(each.who, each.against.checked) for each in project.opinions.all("blind")] == [("bob", True)] * 3


def test_a_conflict_is_unsettled_until_upheld_and_then_gets_its_checks_back(project):
    ann, bob = hand_out(project, "ann", "bob")
    put(ann, "ann", total="1.00")
    put(bob, "bob", total="2.00")
    bring(project, ann, bob)
    assert agreement(project).errors.unsettled == 1
    (case,) = disagreements(project)
    keep(project, Editor(project), case, "lead")
    assert label(project) == ("1.00", ["ann", "lead"])
    assert agreement(project).errors.unsettled == 0


def test_a_settled_conflict_stays_settled_and_later_work_still_arrives(project):
    ann, bob = hand_out(project, "ann", "bob")
    put(ann, "ann", total="1.00")
    put(bob, "bob", total="2.00")
    bring(project, ann, bob)
    put(project, "lead", total="1.00")
    project.opinions.settle(conflicts(project)[0].uid, "lead")
    put(bob, "cy", total=bob.labels.get(1).fields["total"], tax="0.50")
    bring(project, bob, ann)
    assert (label(project), label(project, "tax"), conflicts(project)) == (("1.00", ["lead"]), ("0.50", ["cy"]), [])
    put(bob, "bob", total="3.00")
    assert len(bring(project, bob).conflicts) == 1


def test_mending_a_label_in_its_package_ends_the_conflict(project):
    ann, bob = hand_out(project, "ann", "bob")
    put(ann, "ann", total="1.00")
    put(bob, "bob", total="2.00")
    bring(project, ann, bob)
    put(bob, "bob", total="1.00")
    assert not bring(project, bob).conflicts and label(project) == ("1.00", ["ann", "bob"])


def test_a_check_that_was_taken_back_stays_so(project):
    put(project, "ann", total="1.00")
    ann, bob = hand_out(project, "ann", "bob")
    ann.labels.save(1, {"total": at("1.00")}, "ann")
    put(bob, "bob", total=bob.labels.get(1).fields["total"])
    bring(project, ann, bob)
    assert label(project) == ("1.00", ["bob"])


def test_a_blind_package_shows_nothing_and_removes_nothing(project):
    put(project, "lead", total="1.00", tax="0.10")
    (ann,) = hand_out(project, "ann", blind=True)
    assert not ann.labels.history(1) and not ann.labels.get(1).entries
    put(ann, "ann", total="1.00")
    bring(project, ann)
    assert (label(project), label(project, "tax")) == (("1.00", ["ann", "lead"]), ("0.10", ["lead"]))


def test_every_way_of_a_sum_follows_a_rename_on_the_other_side(project):
    (ann,) = hand_out(project, "ann")
    rename(project, "tax", "vat")
    rule = SumDef(total="total", parts=("items.price",), other_ways=(("items.price", "-tax"),), needs=("tax",))
    ann.schemas.change(ann.schema.but(sums=(rule,)), "ann")
    bring(project, ann)
    assert project.schema.sums == (rule.but(other_ways=(("items.price", "-vat"),), needs=("vat",)),)


def test_schemas_are_reconciled_by_ids(project):
    ann, bob = hand_out(project, "ann", "bob")
    rename(project, "total", "amount")
    add_field(project, "order")
    rename(ann, "tax", "vat")
    add_field(ann, "phone")
    fields = (ann.schema.fields[0].but(required=True), *ann.schema.fields[1:])
    ann.schemas.change(ann.schema.but(fields=fields, sums=(SumDef(total="total", parts=("vat",)),)), "ann")
    put(ann, "ann", total="9.00", vat="1.00", phone="555")
    put(bob, "bob", tax="1.00")
    bring(project, ann, bob)
    assert project.schema.names == ["vendor", "amount", "vat", "order", "phone", "items"]
    assert project.schema.fields[0].required and str(project.schema.sums[0]) == "vat = amount"
    assert (label(project, "amount"), label(project, "vat")) == (("9.00", ["ann"]), ("1.00", ["ann", "bob"]))
    rename(project, "phone", "tel")
    put(ann, "ann", phone="556")
    bring(project, ann)
    assert label(project, "tel") == ("556", ["ann"]) and "phone" not in project.schema.names


@pytest.mark.parametrize("in_package", [True, False])
def test_a_renamed_column_keeps_its_cells(project, in_package):
    put(project, "lead", items=table({"what": "Tea"}))
    ann, bob = hand_out(project, "ann", "bob")
    (items,), side = SCHEMA.tables, ann if in_package else project
    renamed = items.but(columns=(FieldDef(name="article"), items.columns[1]))
    side.schemas.change(SCHEMA.but(tables=(renamed,)), "x", Renames(columns={"items": {"what": "article"}}))
    put(bob, "bob", items=table({"what": "Coffee"}))
    for _ in range(2):
        assert not bring(project, ann, bob).conflicts and cells(project) == [{"article": "Coffee"}]


@pytest.mark.parametrize(
    ("here", "there", "cause"),
    [
        (lambda p: rename(p, "tax", "vat"), lambda p: rename(p, "tax", "gst"), "'vat' here and 'gst' there"),
        (lambda p: add_field(p, "due", "date"), lambda p: add_field(p, "due"), "date here and as text there"),
        (remove_tax, lambda p: put(p, "bob", tax="1.00"), "new labels for tax"),
        (lambda p: add_field(p, "vat"), lambda p: rename(p, "tax", "vat"), "used twice"),
    ],
)
def test_a_schema_that_does_not_fit_is_refused_before_anything_is_written(project, here, there, cause):
    ann, bob = hand_out(project, "ann", "bob")
    add_field(ann, "phone")
    put(ann, "ann", total="1.00")
    here(project)
    there(bob)
    before = dump(project)
    with pytest.raises(Refusal, match=cause):
        bring(project, ann, bob)
    assert dump(project) == before


def test_a_field_removed_in_a_package_stays(project):
    put(project, "lead", tax="1.00")
    (ann,) = hand_out(project, "ann")
    remove_tax(ann)
    assert "stays here" in bring(project, ann).details() and label(project, "tax") == ("1.00", ["lead"])


def sql(statement):
    def spoil(package):
        with package.database.transaction():
            package.database.execute(statement)

    return spoil


def cut_short(package):
    package.close()
    (path := package.folder / "project.db").write_bytes(path.read_bytes()[:9000])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda p: p.source(p.documents.get(2)).path.write_bytes(b"other"), "d1 doesn't match its hash"),
        (lambda p: shutil.rmtree(p.folder / "documents"), "lacks the file"),
        (sql("UPDATE documents SET suffix = '/../../x.png'"), "not named by its hash"),
        (sql("UPDATE labels SET body = '{'"), "damaged"),
        (sql("DELETE FROM settings WHERE key = 'package'"), "no work package"),
        (sql("UPDATE settings SET value = json_set(value, '$.project', 'x') WHERE key = 'package'"), "another project"),
        (cut_short, "ann"),
    ],
)
def test_a_bad_package_is_refused(project, spoil, cause):
    (ann,) = hand_out(project, "ann")
    put(ann, "ann", total="1.00")
    spoil(ann)
    before = dump(project)
    with pytest.raises(Refusal, match=cause):
        bring(project, ann)
    assert dump(project) == before


def test_accepted_values_come_with_a_package_and_two_lists_are_a_conflict(project):
    put(project, "lead", vendor="A", total="1.00")
    ann, bob = hand_out(project, "ann", "bob")
    put(ann, "ann", vendor=at("A").but(also=("B",)), total=at("1.00").but(also=("2.00",)))
    put(bob, "bob", total=at("1.00").but(also=("3.00",)))
    bring(project, ann, bob)
    assert project.labels.get(1).fields["vendor"].also == ("B",)
    (conflict,) = conflicts(project)
    assert {conflict.entry.also, conflict.against.also} == {("2.00",), ("3.00",)}


def test_a_hidden_conflict_says_neither_value(project):
    ann, bob = hand_out(project, "ann", "bob")
    put(ann, "ann", total="1.00")
    put(bob, "bob", total="2.00")
    (conflict,) = bring(project, ann, bob).conflicts
    assert conflict.line() == "  d0, total: 1.00 or, from bob, 2.00"
    assert conflict.hidden().line() == f"  d0, total: {HIDDEN} or, from bob, {HIDDEN}"
    assert conflict.hidden().shape().values == [HIDDEN, HIDDEN]
