"""A set and a project whose schemas differ only in a field's choices."""

import pytest

from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.labels import Label
from schema.schema_file import parse_schema
from tests.projects.teams import team

FEWER, MORE = ["Visa", "Cash"], ["Visa", "Cash", "Other"]


def schema_with(choices):
    return parse_schema(f"field = [{{ name = 'paid', kind = 'choice', choices = {choices} }}]")


@pytest.mark.parametrize(("theirs", "own"), [(FEWER, MORE), (MORE, FEWER)])
def test_every_label_arrives_and_a_choice_that_the_project_lacks_is_named(tmp_path, theirs, own):
    with Project.create(tmp_path / "theirs", schema_with(theirs)) as source:
        team.add(source, "d", ".pdf")
        team.put(source, "ann", paid=Label(value=theirs[-1]))
        export_set(source, tmp_path / "set", "native")
    with Project.create(tmp_path / "own", schema_with(own)) as project:
        report = import_set(project, tmp_path / "set", "native")
        assert (team.label(project, "paid"), project.schema) == ((theirs[-1], ["ann"]), schema_with(own))
        assert any("Other" in note for note in report.notes) == (theirs == MORE)
