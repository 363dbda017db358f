import pytest

from projects.formats.exporting import export_set
from tests.projects.store.sample import checked, labelled_project, table


@pytest.mark.parametrize(("format", "name"), [("csv", "out.csv"), ("xlsx", "out.xlsx"), ("json", "out")])
def test_an_export_names_the_values_that_do_not_fit_their_field(tmp_path, format, name):
    with labelled_project(tmp_path / "p") as project:
        assert not export_set(project, tmp_path / name, format).misfits
        project.labels.save(1, {"total": checked("soon"), "items": table({"price": "1.00"}, {"price": "Tea"})}, "ann")
        details = export_set(project, tmp_path / name, format, force=True).details()
    assert "(2 values): first total “soon”, first items row 2 price “Tea”." in details
