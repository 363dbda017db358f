import gc
import json
import shutil

import pytest

from evaluation.reports import set_name
from evaluation.testsets.against import truth_of
from evaluation.testsets.content import counted_content
from evaluation.testsets.freezing import freeze
from evaluation.testsets.manifest import sealed
from evaluation.testsets.verifying import open_set, verify
from labeler import api
from projects.editing.extra_fields import changes_for
from projects.project import Project
from projects.system.hashing import file_hash
from projects.system.progress import Cancelled, Monitor
from schema.answers import Reading
from schema.errors import Refusal
from schema.labels import Label
from schema.runs import Setup
from schema.values.renames import Renames
from tests.evaluation.reports.sample import DOCUMENT, FIELD, RUN
from tests.labeler.cli.test_commands import truthdesk


def relabel(project, key, value):
    project.labels.save(key, {"total": Label(value=value).checked_by("Bo")}, "Bo")


def reseal(path, change):
    body = json.loads(path.read_text())
    del body["seal"]
    change(body)
    path.write_bytes(sealed(body))


def test_a_set_imports_as_native_and_freezes_to_the_same_hash(folder):
    assert api.import_set(folder / "other", folder / "v1", "native")["failed"] == {}
    again = api.freeze(folder / "other", folder / "again", "another name", split={"test": 0.98, "train": 0.02})
    assert again["hash"] == api.verify(folder / "v1")["hash"]
    assert again["splits"] == {"test": 2, "train": 1}
    assert api.diff(folder / "v1", folder / "again")["same"]


def test_an_open_set_keeps_no_label_and_no_answer_parsed(project, folder):
    def alive():
        gc.collect()
        return sum(type(each) in (Label, Reading) for each in gc.get_objects())

    before = alive()
    with truth_of(project, folder / "v1") as view:
        assert alive() <= before
        assert view.labels.get(1).fields["total"].value == "19.00"
        assert view.runs.reading(view.runs.get(RUN).id, 1).fields["total"].value == "18.00"


def test_what_does_not_count_is_left_out_and_named(project, folder):
    project.schemas.change(project.schema.but(checks_needed=2), "Bo")
    with pytest.raises(Refusal, match=r"nothing to freeze.*second check"):
        freeze(project, folder / "v2", "v2")
    twice = project.labels.get(2).fields["total"].checked_by("Bo")
    project.labels.save(2, {"total": twice, FIELD: Label(value="a guess"), "items": None}, "Bo")
    frozen = freeze(project, folder / "v2", "v2")
    assert (frozen.version.documents, frozen.version.labels) == (1, 1)
    assert frozen.left_out.unchecked == [f"1 {FIELD}"]
    assert frozen.left_out.unchecked_documents == [DOCUMENT, "2"]
    assert len(frozen.left_out.awaiting_second_check) == 6
    assert not any(b"a guess" in path.read_bytes() for path in (folder / "v2").glob("*.*"))
    assert set_name.test_set_name(project, Monitor()).endswith(f"{frozen.version.hash[:12]}, as frozen in v2)")
    difference = api.diff(folder / "v1", "V2", project=project.folder)
    assert [each["document"] for each in difference["documents"]["removed"]] == ["2", DOCUMENT]
    assert [each["name"] for each in difference["labels"]["removed"]] == [FIELD, "items"]


def test_refusals_leave_everything_as_it_was(project, folder):
    before = sorted(folder.iterdir())
    with pytest.raises(Refusal, match="v1 already names other content"):
        freeze(project, folder / "v1", "V1", force=True)
    with pytest.raises(Refusal, match="--force"):
        freeze(project, folder / "v1", "v2")
    with pytest.raises(Refusal, match="never replaced"):
        freeze(project, folder, "v2", force=True)
    with pytest.raises(Refusal, match="inside the test set"):
        freeze(project, folder / "v1" / "inner", "v2")
    with pytest.raises(Refusal, match="3 splits need as many groups"):
        freeze(project, folder / "v2", "v2", split="a=0.33,b=0.33,c=0.33", group_by="Total")
    monitor = Monitor(lambda _done, _total, doing: doing == "Hashing" and monitor.cancel())
    with pytest.raises(Cancelled):
        freeze(project, folder / "v1", "v2", force=True, monitor=monitor)
    project.source(project.documents.get(2)).path.unlink()
    project.source(project.documents.get(2)).path.write_bytes(b"rot")
    with pytest.raises(Refusal, match="copy of 1 is damaged"):
        freeze(project, folder / "v2", "v2")
    assert sorted(folder.iterdir()) == before
    assert verify(folder / "v1").intact
    assert [each["name"] for each in api.versions(project.folder)] == ["v1"]


def test_verify_names_every_file_that_changed_or_is_missing(folder):
    out = folder / "v1"
    for path in [each for each in out.rglob("*") if each.is_file()]:
        name, data = path.relative_to(out).as_posix(), path.read_bytes()
        path.write_bytes(data + b" ")
        assert verify(out).faults() == [f"changed: {name}"]
        path.unlink()
        assert verify(out).faults() == [f"missing: {name}"]
        path.write_bytes(data)
    assert truthdesk("verify", out).exit_code == 0
    (out / "pages" / ".DS_Store").touch()
    assert open_set(out).manifest.name == "v1"
    (out / "manifest.json").write_text((out / "manifest.json").read_text().replace('"v1"', '"v9"'))
    result = truthdesk("verify", out, status=1)
    assert "changed: manifest.json\nadded: pages/.DS_Store" in result.stdout


def test_a_manifest_made_to_fit_does_not_hide_a_change(folder):
    labels = folder / "v1" / "labels.jsonl"
    labels.write_bytes(labels.read_bytes().replace(b"19.00", b"18.00"))
    reseal(folder / "v1" / "manifest.json", lambda body: body["files"].update({labels.name: file_hash(labels)}))
    assert verify(folder / "v1").changed == ["manifest.json"]
    with pytest.raises(Refusal, match=r"changed: manifest\.json"):
        api.score(folder / "project", "good", against=folder / "v1")


def test_names_and_links_do_not_lead_out_of_the_folder(folder):
    outside, page = folder / "0.png", folder / "v1" / "index.html"
    names = ["../0.png", str(outside)]
    reseal(page.with_name("manifest.json"), lambda body: body["files"].update(dict.fromkeys(names, file_hash(outside))))
    assert verify(folder / "v1").missing == names
    page.symlink_to(page.rename(folder / "moved.html"))
    assert verify(folder / "v1").changed == ["index.html"]


def test_the_published_hash_is_required_if_given(folder):
    assert verify(folder / "v1", api.verify(folder / "v1")["hash"][:12].upper()).intact
    assert "It holds v1" in truthdesk("verify", folder / "v1", "--hash", "0" * 12, status=1).stdout


def test_a_score_against_a_version_outlives_changes_to_the_project(project, folder):
    live = api.score(project.folder, RUN)
    relabel(project, 1, "18.00")
    project.documents.remove(2)
    renamed = project.schema.but(fields=(project.schema.fields[0].but(name="sum"), project.schema.fields[1]))
    project.schemas.change(renamed, "Bo", Renames({"total": "sum"}))
    frozen = api.score(project.folder, RUN, against="v1")
    assert frozen.pop("test_set") == {
        "name": "v1",
        "hash": verify(folder / "v1").manifest.hash,
        "split": None,
        "documents": 3,
    }
    assert frozen == live != api.score(project.folder, RUN)
    tested = api.score(project.folder, RUN, against="v1", split="Test")
    assert sorted(tested["per_document"]) == json.loads((folder / "v1" / "splits.json").read_text())["test"]
    with pytest.raises(Refusal, match="Its splits are: train, test"):
        api.score(project.folder, RUN, against="v1", split="dev")


def test_documents_match_by_hash_and_one_that_the_run_lacks_is_an_error(project, folder):
    with Project.create(folder / "other", project.schema) as other:
        own, run = project.documents.get(3), project.runs.get("good")
        added = other.documents.insert("1", own.hash, own.suffix, own.type, own.pages)
        other.runs.store(
            other.runs.start("r", Setup(reader="ocr"), [added.id]).id, added.id, project.runs.reading(run.id, 3)
        )
    result = api.score(folder / "other", "r", against=folder / "v1")
    assert {name: each["complete"] for name, each in result["per_document"].items()} == {
        "2": True,
        "1": False,
        DOCUMENT: False,
    }
    assert result["documents"]["errors"] == 2
    assert "no answers for 2 documents" in result["warnings"][-1]
    truthdesk("score", folder / "other", "r", "--against", folder / "v1", "--max-errors", "0", status=1)


def test_every_output_names_the_version(project, folder):
    digest, against = verify(folder / "v1").manifest.hash, ("--against", folder / "v1")
    relabel(project, 1, "18.00")
    (answers := folder / "answers.jsonl").write_text(
        truthdesk("answers", project.folder, "good").stdout, encoding="utf-8"
    )
    for command in (
        ("score", project.folder, "good"),
        ("score", project.folder, "good", "--metric", "tables"),
        ("score", "--answers", answers, "--split", "test"),
        ("compare", project.folder),
    ):
        assert digest in truthdesk(*command, *against).stdout.splitlines()[0]
        assert json.loads(truthdesk(*command, *against, "--json").stdout)["test_set"]["hash"] == digest
    assert api.score_against(folder / "v1", answers)["documents"]["complete"] == 3
    for name in ("report.html", "report.md", "report.csv"):
        assert truthdesk("report", project.folder, folder / name, *against).exit_code == 0
        assert digest in (folder / name).read_text(encoding="utf-8")
    truthdesk("score", project.folder, "good", "--split", "test", status=2)


def test_a_version_whose_folder_holds_another_is_refused(project, folder):
    relabel(project, 1, "18.00")
    freeze(project, folder / "v2", "v2")
    assert counted_content(project, Monitor()).hash == verify(folder / "v2").manifest.hash
    shutil.rmtree(folder / "v2")
    with pytest.raises(Refusal, match="no longer in"):
        api.score(project.folder, "good", against="v2")
    (folder / "v1").rename(folder / "v2")
    with pytest.raises(Refusal, match="It holds v1"):
        api.score(project.folder, "good", against="v2")


def test_freezing_counts_the_printed_values_that_have_no_box(project, tmp_path):
    def count(name):
        notes = [each for each in freeze(project, tmp_path / name, name).notes if each.startswith("With no box")]
        return int(notes[0].split(": ")[1].split()[0]) if notes else 0

    key, name = project.documents.ids()[0], project.schema.fields[0].name
    project.labels.save(key, {name: Label(value="7", state="inferred").checked_by("Ada")}, "Ada")
    before = count("v2")
    project.labels.save(key, {name: Label(value="7").checked_by("Ada")}, "Ada")
    assert count("v3") == before + 1


def test_a_test_that_is_newer_than_the_run_is_not_asked_against_a_version_either(project, folder):
    run = project.runs.names()[0]
    document = next(each for each in project.documents if project.runs.reading(project.runs.get(run).id, each.id))
    changes = changes_for(project.schema, project.labels.get(document.id), "Ada", name="Newer", kind="text", text="Bo")
    project.labels.save(document.id, changes, "Ada")
    freeze(project, folder / "v2", "v2")
    live, frozen = (api.score(project.folder, run, against=version) for version in (None, "v2"))
    outcomes = [each["per_document"][document.name]["fields"] for each in (live, frozen)]
    assert (outcomes[1]["Newer"], outcomes[1]) == ("unread", outcomes[0])
