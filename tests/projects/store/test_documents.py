import pytest

from projects.store.documents import Filter
from schema.documents import Page
from schema.labels import TableLabel
from tests.projects.store.sample import values


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [
        (Filter(), [1, 2, 3]),
        (Filter(statuses=("started", "unlabelled")), [2, 3]),
        (Filter(type="photo"), [1, 3]),
        (Filter(type="photo", statuses=("checked",)), [1]),
        (Filter(tag="blurry"), [3]),
        (Filter(with_checked_labels=True), [1]),
        (Filter(text="MÜLLER"), [1]),
        (Filter(text="tea"), [1]),
        (Filter(text="4.50"), [2]),
        (Filter(text="blur"), [3]),
        (Filter(text="IR"), [1, 3]),
        (Filter(text='"a OR b*'), []),
    ],
)
def test_filters(project, wanted, ids):
    project.documents.set_tags(3, [" blurry ", ""])
    assert project.documents.ids(wanted) == ids


def test_progress_counts_a_table_once_it_is_begun(project):
    assert [tuple(each.progress) for each in project.documents] == [
        (4, 4, "checked"),
        (0, 3, "started"),
        (0, 3, "unlabelled"),
    ]
    project.labels.save(1, {"items": TableLabel()}, "ann")
    assert project.documents.get(1).progress == (3, 4, "started")
    project.labels.save(1, {"items": None}, "ann")
    assert project.documents.get(1).progress == (3, 3, "checked")


def test_names_are_made_unique_whatever_their_case(project):
    assert project.documents.insert("FIRST", "other", ".png", "photo", [Page(1, 1)]).name == "FIRST-2"


def test_a_removed_document_returns_with_its_labels(project):
    before = values(project)
    project.documents.remove(1)
    assert project.documents.counts() == (2, 0)
    assert project.documents.ids(Filter(text="Müller")) == []
    assert list(project.labels.all(checked_only=True)) == []
    again = project.documents.insert("renamed", "hash-first", ".png", "photo", [Page(100, 200)])
    assert (again.id, again.progress.status, values(project)) == (1, "checked", before)
