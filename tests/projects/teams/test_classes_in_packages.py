import pytest

from projects.review import second_check
from projects.review.audit.ranking import audit_project
from projects.teams.merging import merge
from schema.errors import Refusal
from schema.values.renames import Renames
from tests.projects.teams.team import hand_out
from tests.projects.travel import label, labelled_travel
from tests.schema.nesting.samples import TRAVEL


@pytest.fixture
def project(tmp_path):
    with labelled_travel(tmp_path) as project:
        yield project


def rename_train(project):
    schema = type(TRAVEL).model_validate_json(TRAVEL.to_json().replace('"train"', '"rail"'))
    project.schemas.change(schema, "ann", Renames(choices={"class": {"train": "rail"}}))


def progress(project):
    return [(each.class_name, each.progress.status) for each in project.documents]


def test_a_package_has_the_classes_and_brings_new_ones_back(project):
    (package,) = hand_out(project, "bo")
    with package:
        assert progress(package) == progress(project)
        label(package, 3, "train", total="1.00", seat="C3")
    merge(project, [package.folder])
    assert progress(project)[2] == ("train", "checked")


def test_new_work_in_a_renamed_class_waits_until_the_package_has_the_name_too(project):
    (package,) = hand_out(project, "bo")
    with package:
        label(package, 3, "train")
        rename_train(project)
        with pytest.raises(Refusal, match="new documents of the class train"):
            merge(project, [package.folder])
        rename_train(package)
    merge(project, [package.folder])
    assert ([name for name, _ in progress(project)], project.opinions.open()) == (["hotel", "rail", "rail"], [])


def test_review_leaves_out_other_classes_labels(project):
    label(project, 3, "hotel")
    waiting = {(each.document_id, each.name) for each in second_check.queue(project, "bo")}
    assert waiting == {
        (1, "class"),
        (1, "total"),
        (1, "nights"),
        (1, "charges"),
        (2, "class"),
        (2, "total"),
        (2, "seat"),
    }
    audited = {(each.document.id, each.slot.name) for each in audit_project(project, everything=True).ranked}
    assert audited == {pair for pair in waiting if pair[1] != "class"}
