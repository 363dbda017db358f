import random

import pytest
from click.testing import CliRunner

from evaluation.testsets.content import counted_content
from evaluation.testsets.left_out import left_out_of
from labeler import api
from labeler.cli import main
from projects.covered import CoveredProject
from projects.overview import status_json
from projects.store.documents import Filter
from projects.store.queries import by_field
from projects.store.schemas import Loss
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.values.renames import Renames
from tests.projects.travel import CHARGES, label, labelled_travel, store_run, travel_project, write_pdfs
from tests.schema.nesting.samples import TRAVEL


@pytest.fixture
def project(tmp_path):
    with labelled_travel(tmp_path) as project:
        yield project


def progress(project):
    return [(each.class_name, *each.progress) for each in project.documents]


def with_classes(new_names):
    """Returns the schema with its classes renamed, and without those that get no name."""

    def renamed(part):
        return part.but(classes=tuple(new_names[name] for name in part.classes))

    fields = [renamed(field) for field in TRAVEL.fields if set(field.classes) <= new_names.keys()]
    fields[0] = fields[0].but(choices=tuple(new_names.values()))
    return TRAVEL.but(fields=tuple(fields), tables=tuple(map(renamed, TRAVEL.tables)))


def test_progress_counts_only_what_the_class_has(project):
    assert progress(project) == [("hotel", 4, 4, "checked"), ("train", 3, 3, "checked"), (None, 0, 2, "unlabelled")]
    label(project, 2, "hotel")
    assert progress(project)[1] == ("hotel", 3, 4, "started")
    label(project, 2, "train")
    assert progress(project)[1] == ("train", 3, 3, "checked")


def test_a_class_alone_begins_nothing_and_a_document_without_one_is_never_done(project):
    label(project, 3, "train")
    assert progress(project)[2] == ("train", 0, 3, "unlabelled")
    assert project.documents.ids(Filter(with_checked_labels=True)) == [1, 2]
    label(project, 3, "no such class", total="1.00")
    assert progress(project)[2] == (None, 1, 2, "started")


def test_a_class_with_nothing_else_to_label_finishes_its_document(tmp_path):
    fields = (TRAVEL.fields[0], FieldDef(name="nights", classes=("hotel",)))
    with travel_project(tmp_path, "hotel", "train", schema=Schema(class_field="class", fields=fields)) as project:
        label(project, 1, "hotel")
        label(project, 2, "train")
        assert progress(project) == [("hotel", 0, 2, "unlabelled"), ("train", 1, 1, "checked")]


def test_sql_and_the_vocabulary_agree_on_what_is_in_a_class(project):
    chance = random.Random(1)
    for _ in range(20):
        key = chance.randint(1, 3)
        given = {"total": "1.00", "nights": "2", "seat": "B1", "charges": CHARGES}
        label(project, key, chance.choice(["hotel", "train", "ship"]), **dict(chance.sample(sorted(given.items()), 2)))
        whole = project.labels.get(key)
        assert project.labels.counted(key) == whole.in_its_class(TRAVEL) == dict(project.labels.all_counted())[key]
        assert project.documents.get(key).class_name == whole.class_name(TRAVEL)


def test_documents_and_check_by_field_go_by_class(project):
    found = {name: project.documents.ids(Filter(class_name=name)) for name in ("hotel", "train", "")}
    assert found == {"hotel": [1], "train": [2], "": [3]}
    assert list(project.documents.listing(Filter(class_name="train"))) == [2]

    def documents(*target):
        return [key for key, _ in by_field.spots(project.database, by_field.FieldOrColumn(*target), "all", 0, 9)]

    assert (documents("seat"), documents("charges", "what"), documents("class")) == ([2], [1], [1, 2, 3])


def test_a_blind_sample_covers_the_class(project):
    assert [each.class_name for each in CoveredProject(project, [1]).documents] == [None, "train", None]


def test_progress_follows_a_field_into_another_class(project):
    fields = tuple(field.but(classes=()) if field.name == "nights" else field for field in TRAVEL.fields)
    project.schemas.change(TRAVEL.but(fields=fields), "ann")
    assert progress(project)[1] == ("train", 3, 4, "started")


def test_classes_can_swap_names_with_their_labels_and_answers(project):
    store_run(project, "named", {"class": "HOTEL"}, {"class": "hotel"})
    swap = {"hotel": "train", "train": "hotel"}
    swapped = with_classes(swap)
    swapped = swapped.but(class_field="kind", fields=(swapped.fields[0].but(name="kind"), *swapped.fields[1:]))
    project.schemas.change(swapped, "ann", Renames({"class": "kind"}, choices={"class": swap}))
    assert progress(project)[:2] == [("train", 4, 4, "checked"), ("hotel", 3, 3, "checked")]
    outcomes = [each["fields"]["kind"] for each in api.score(project.folder, "named")["per_document"].values()]
    assert outcomes == ["correct", "wrong"]


def test_removing_a_class_costs_its_class_labels_and_is_asked_first(project):
    hotels = with_classes({"hotel": "hotel"})
    assert Loss("class · train", 1, 1) in project.schemas.losses(hotels)
    with pytest.raises(Refusal, match="class · train"):
        project.schemas.change(hotels, "ann")
    project.schemas.change(hotels, "ann", accept_losses=True)
    assert progress(project)[1] == (None, 1, 2, "started")
    assert set(project.labels.get(2).entries) == {"total", "charges"}


def test_without_the_class_field_every_label_counts(project):
    project.schemas.change(TRAVEL.without_classes(), "ann", accept_losses=True)
    assert progress(project)[:2] == [(None, 4, 4, "checked"), (None, 3, 4, "started")]


def test_exports_and_frozen_sets_leave_out_other_classes_labels(project, tmp_path):
    api.export_set(project.folder, tmp_path / "truth.csv", "csv")
    written = (tmp_path / "truth.csv").read_text("utf-8-sig")
    assert "A2" in written
    assert "Z9" not in written
    label(project, 2, "train", checked=False)
    label(project, 3, "train")
    content = counted_content(project, Monitor())
    assert [set(each.truth.entries) for each in content.members] == [{"class", "total", "nights", "charges"}, {"total"}]
    left_out = left_out_of(project, Monitor())
    assert (left_out.awaiting_class, left_out.unchecked) == (["train-2 seat"], ["train-2 class"])
    assert (left_out.unlabelled, left_out.unlabelled_documents) == ([], ["menu-3"])


def test_adding_sets_the_class_in_any_case_and_refuses_an_unknown_one(project, tmp_path):
    (new,), known = write_pdfs(tmp_path, "train"), tmp_path / "train-2.pdf"
    result = CliRunner().invoke(main, ["add", str(project.folder), str(new), "--class", "ship"])
    assert "There is no class named ship. The classes are: hotel, train." in result.output
    assert project.documents.counts().documents == 3
    result = CliRunner().invoke(main, ["add", str(project.folder), str(new), str(known), "--class", "HOTEL"])
    assert "Kept the class that 1 duplicate had already." in result.output
    api.add(project.folder, tmp_path / "menu-3.pdf", class_name="Train")
    assert progress(project)[1:] == [
        ("train", 3, 3, "checked"),
        ("train", 0, 3, "unlabelled"),
        ("hotel", 0, 3, "unlabelled"),
    ]
    assert status_json(project)["classes"] == {"hotel": 2, "train": 2}
