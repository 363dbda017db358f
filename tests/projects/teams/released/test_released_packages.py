"""Packages that older versions split, and merged once, still merge. See keeping.py for what was done in them."""

import zipfile

import pytest

from projects.editing.editor import Editor
from projects.project import Project
from projects.review.disagreements import disagreements, keep, take
from projects.teams.merging import merge
from tests.projects.teams.released.keeping import HERE
from tests.projects.teams.team import dump, label


def prices(project, key):
    table = project.labels.get(key).tables["items"]
    assert table.checked and [row.cells["article"].value for row in table.rows] == ["Tea", "Cake", "Soup"]
    return [row.cells["price"].value for row in table.rows]


@pytest.mark.parametrize("kept", sorted(HERE.glob("*.zip")), ids=lambda path: path.stem)
@pytest.mark.parametrize(("how", "price"), [(keep, "2.00"), (take, "7.00")])
def test_they_merge_by_cell_and_an_older_copy_reverts_nothing(tmp_path, kept, how, price):
    with zipfile.ZipFile(kept) as archive:
        archive.extractall(tmp_path)
    with Project.open(tmp_path / "project") as project:
        assert [each.document for each in merge(project, [tmp_path / "out"]).conflicts] == ["disputed"]
        assert prices(project, 1) == prices(project, 2) == ["2.00", "3.00", "6.00"]
        document = project.documents.get(1)
        assert (list(document.tags), document.pages[0].turn, label(project)) == (["second"], 90, ("11.00", ["ann"]))

        (case,) = disagreements(project)
        how(project, Editor(project), case, "judge")
        assert prices(project, 3) == [price, "3.00", "4.00"]
        before = dump(project)
        assert not merge(project, [tmp_path / "ann-older"]).conflicts
        assert not merge(project, [tmp_path / "out"]).conflicts and dump(project) == before
