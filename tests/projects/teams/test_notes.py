"""Notes, skips and guidelines: beside the labels, through packages and sets, and never in what says it lacks them."""

import pytest

from evaluation.testsets.content import counted_content, fingerprint
from evaluation.testsets.freezing import freeze
from evaluation.testsets.left_out import left_out_of
from projects.covered import CoveredProject
from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.overview import status_json
from projects.project import Project
from projects.store.documents import Filter
from projects.store.notes.guidelines import GENERAL
from projects.sub_folders import with_classes
from projects.system.progress import Monitor
from projects.teams.merging import merge
from projects.teams.packages.splitting import split
from projects.teams.packages.travelling import pack
from projects.teams.replies import read_replies, write_replies
from schema.errors import Refusal
from schema.labels import ExtraField, Label, Slot
from tests.projects.teams import team

TOTAL = Slot("total")


@pytest.fixture
def project(tmp_path):
    with team.make(tmp_path, 0) as made:
        for pages in (1, 2):
            team.add(made, f"d{pages}", ".pdf", pages)
        yield made


def said(project, document=1):
    return [[note.text for note in thread.said] for thread in project.notes.of(document)]


def status(project, document=1):
    return project.documents.get(document).progress.status


def test_a_note_or_a_skip_changes_no_label_and_no_hash(project):
    team.put(project, "ann", total="9.00")
    before = project.labels.get(1), project.labels.history(1), fingerprint(project, Monitor())
    project.notes.start(1, "question", "With tax?", "ann", TOTAL)
    project.notes.skip(1, "Torn", "ann")
    project.guidelines.save({TOTAL: "With tax."})
    assert (project.labels.get(1), project.labels.history(1), fingerprint(project, Monitor())) == before
    assert [key for key, _ in project.labels.all_counted()] == [1]


def test_a_skipped_document_is_not_to_do_until_it_is_taken_up_or_finished(project):
    project.notes.skip(1, "Torn", "ann")
    team.put(project, "ann", total="9.00")
    assert (status(project), project.documents.skipped_count()) == ("skipped", 1)
    assert project.documents.ids(Filter(statuses=("skipped",))) == [1]
    assert {"skipped_documents": 1, "open_notes": 1}.items() <= status_json(project).items()
    assert project.documents.ids(Filter(type="photo")) == [1, 2]
    project.notes.resolve(project.notes.open()[0], "bob")
    assert (status(project), project.notes.open()) == ("skipped", [])
    project.notes.take_up(1, "bob")
    assert status(project) == "started"
    project.notes.skip(1, "Still torn", "ann")
    team.put(project, "ann", **{field.name: Label.absent() for field in project.schema.fields})
    assert (status(project), project.notes.open()) == ("checked", [])
    with pytest.raises(Refusal, match="finished"):
        project.notes.skip(1, "Torn", "ann")


@pytest.mark.parametrize("text", ["", " \n", "x" * 4001])
def test_an_empty_or_endless_note_is_refused(project, text):
    with pytest.raises(Refusal):
        project.notes.start(1, "note", text, "ann")


def test_notes_and_guidelines_follow_renames_and_notes_outlive_their_field(project):
    project.notes.start(1, "note", "a", "ann", TOTAL)
    project.notes.start(1, "note", "b", "ann", Slot("items", "r1", "price"))
    project.guidelines.save({TOTAL: "x", Slot("items", "", "price"): "y"})
    team.rename(project, "total", "sum")
    team.rename_column(project, "price", "cost")
    assert [each.slot for each in project.notes.of(1)] == [Slot("sum"), Slot("items", "r1", "cost")]
    assert project.guidelines.all() == {Slot("sum"): "x", Slot("items", "", "cost"): "y"}
    team.remove_and_add_column(project, "cost")
    fields = tuple(each for each in project.schema.fields if each.name != "sum")
    project.schemas.change(project.schema.but(fields=fields), "x")
    assert [each.slot for each in project.notes.of(1)] == [Slot(""), Slot("items", "r1")]
    assert project.guidelines.all() == {}


def test_a_note_follows_a_renamed_extra_field(project):
    till = Label(value="7", test=ExtraField(number=1))
    project.labels.save(1, {"till": till}, "ann")
    project.notes.start(1, "note", "a", "ann", Slot("till"))
    project.labels.save(1, {"till": None, "desk": till}, "ann")
    assert project.notes.of(1)[0].slot == Slot("desk")


def test_a_question_comes_in_a_packed_package_once_and_its_answer_goes_out_again(project, tmp_path):
    project.guidelines.save({GENERAL: "As printed."})
    (ann,) = team.hand_out(project, "ann")
    assert ann.guidelines.all() == {GENERAL: "As printed."}
    ann.notes.start(1, "question", "With tax?", "ann", TOTAL)
    ann.notes.skip(2, "Duplicate", "ann")
    team.rename(project, "total", "sum")
    pack(ann, tmp_path / "back.zip")
    assert merge(project, [tmp_path / "back.zip"]).packages[0].comments == 2
    merged = team.dump(project)
    assert team.bring(project, ann).summary() == "Nothing new to merge."
    assert team.dump(project) == merged
    assert (project.notes.of(1)[0].slot, status(project, 2)) == (Slot("sum"), "skipped")
    assert tuple(project.notes.open_counts()) == (1, 0, 1)
    project.notes.reply(project.notes.of(1)[0], "Yes", "bob")
    assert "as skipped: 1" in split(project, tmp_path / "next", ["ann"]).details()
    with Project.open(tmp_path / "next" / "ann") as again:
        assert said(again) == [["With tax?", "Yes"]]
    project.notes.take_up(2, "bob")
    team.bring(project, ann)
    assert status(project, 2) == "unlabelled"


def test_replies_reach_a_package_that_is_still_out_and_no_other(project, tmp_path):
    ann, bob = team.hand_out(project, "ann", "bob", blind=True)
    ann.notes.start(1, "question", "Is it 9.00?", "ann", TOTAL)
    ann.notes.skip(2, "Torn", "ann")
    team.bring(project, ann)
    team.rename(project, "total", "sum")
    project.notes.resolve(project.notes.of(1)[0], "cy", "Yes")
    project.notes.take_up(2, "cy", "Do what you can")
    project.guidelines.save({Slot("sum"): "With tax."})
    file = tmp_path / "replies.json"
    assert write_replies(project, file) == 2
    secrets = ("9.00", "Torn", "Do what you can", *project.notes.thread_uids())
    assert not any(secret in file.read_text() for secret in secrets)
    assert [read_replies(each, file) for each in (ann, ann, bob)] == [2, 0, 0]
    assert (said(ann), ann.notes.of(1)[0].slot, status(ann, 2)) == ([["Is it 9.00?", "Yes"]], TOTAL, "unlabelled")
    assert (said(bob), bob.guidelines.all()) == ([], {TOTAL: "With tax."})
    assert team.bring(project, ann).packages[0].comments == 0
    with pytest.raises(Refusal, match="another project"):
        read_replies(project, file)
    file.write_text("[1]")
    with pytest.raises(Refusal, match="holds no replies"):
        read_replies(ann, file)


def test_a_reply_that_the_resolver_had_not_seen_keeps_the_thread_open_and_an_erasure_stays(project):
    thread = project.notes.start(1, "question", "With tax?", "ann", TOTAL)
    mistake = project.notes.start(2, "note", "Oops", "ann")
    ann, bob = team.hand_out(project, "ann", "bob")
    project.notes.resolve(thread, "cy")
    ann.notes.reply(thread, "And the tip?", "ann")
    ann.notes.erase(mistake.first)
    team.bring(project, ann, bob)
    assert [each.uid for each in project.notes.open()] == [thread.uid]
    assert said(project, 2) == []
    ann.notes.resolve(ann.notes.of(1)[0], "ann")
    team.bring(project, bob, ann)
    assert (project.notes.open(), len(project.notes.resolved())) == ([], 1)


def test_a_blind_package_or_sample_has_the_guidelines_and_no_notes(project):
    project.notes.start(1, "note", "I read 9.00", "ann", TOTAL)
    project.notes.skip(1, "9.00 is torn", "ann")
    project.guidelines.save({TOTAL: "With tax."})
    (bob,) = team.hand_out(project, "bob", blind=True)
    assert status(bob) == "unlabelled"
    for blind in (bob, CoveredProject(project, [1])):
        assert blind.notes.of(1) == blind.notes.open() == blind.notes.resolved() == []
        assert blind.documents.ids(Filter(with_open_threads=True)) == []
        assert blind.guidelines.all() == {TOTAL: "With tax."}


def test_only_an_export_of_everything_has_them_and_it_imports_twice_as_once(project, tmp_path):
    team.put(project, "ann", total="9.00")
    project.notes.reply(project.notes.start(1, "question", "SECRET", "ann", Slot("items", "r", "price")), "Yes", "bob")
    project.notes.skip(2, "SECRET", "ann")
    project.guidelines.save({GENERAL: "SECRET", Slot("items", "", "price"): "Net"})
    export_set(project, tmp_path / "checked", "native")
    freeze(project, tmp_path / "frozen", "v1", history=True)
    written = [*(tmp_path / "checked").glob("*.*"), *(tmp_path / "frozen").glob("*.*")]
    assert not [file for file in written if b"SECRET" in file.read_bytes()]
    for _ in range(2):
        export_set(project, tmp_path / "all", "native", everything=True, force=True)
        import_set(tmp_path / "copy", tmp_path / "all", "native")
    with Project.open(tmp_path / "copy") as copy:
        assert [copy.notes.of(key) for key in (1, 2)] == [project.notes.of(key) for key in (1, 2)]
        assert (copy.guidelines.all(), status(copy, 2)) == (project.guidelines.all(), "skipped")
        copy.guidelines.save({GENERAL: "Ours"})
        assert "keeps its own" in " ".join(import_set(copy, tmp_path / "all", "native").notes)
        assert copy.guidelines.all()[GENERAL] == "Ours"


def test_skipping_puts_no_document_with_only_a_class_into_a_test_set(project):
    project.schemas.change(with_classes(project.schema, ["bill"]), "x")
    for document in (1, 2):
        team.put(project, "ann", document, **{"class": Label(value="bill")})
    team.put(project, "ann", 1, total="9.00")

    def frozen():
        members = counted_content(project, Monitor()).members
        return fingerprint(project, Monitor()), len(members), left_out_of(project, Monitor())

    before = frozen()
    for document in (1, 2):
        project.notes.skip(document, "Torn", "ann")
    assert frozen() == before
