from contextlib import suppress

from projects.store.people import People
from schema.documents import Page
from schema.labels import Label
from tests.projects.store.test_listing import check, many_documents, steps


def test_people_follow_edits_removals_and_rollbacks(tmp_path):
    with many_documents(tmp_path, 3) as project:
        people = project.labels.people

        def rolled_back():
            with suppress(KeyError), project.database.transaction():
                check(project, 3, "cy")
                people.by_document()
                raise KeyError
            check(project, 2, "dee")

        for change in (
            lambda: check(project, 1),
            lambda: project.documents.remove(1),
            lambda: project.documents.insert("back", "1", "", "photo", [Page(9, 9)]),
            rolled_back,
            lambda: project.labels.save(1, {"shop": Label(value="Inn")}, "bo"),
        ):
            earlier = people.by_document()
            change()
            assert people.by_document() == People(project.database).by_document() != earlier
        assert people.by_document() == {2: (((1, ("dee",)),), ("dee",))}


def test_after_an_edit_only_its_document_is_read(tmp_path):
    with many_documents(tmp_path, 100) as project, project.database.transaction():
        for key in range(1, 101):
            check(project, key)
        first = steps(project, lambda project: project.labels.people.by_document())
        check(project, 5, "bo")
        assert steps(project, lambda project: project.labels.people.by_document()) < first / 20
