from labeler.window.schema_editor.draft import SchemaDraft
from labeler.window.schema_editor.misfits import misfit_note
from tests.evaluation.scoring.test_schema_changes import label, make, schema


def test_it_counts_the_values_that_would_not_fit_and_those_that_would_read_two_ways(tmp_path):
    with make(tmp_path, schema()) as project:
        label(project, items=[{"what": value} for value in ("1.459", "4.50", "Tea")])
        draft = SchemaDraft(project.schema)
        column = next(part for part in draft.parts() if part.name == "what")
        column.set("kind", "money")
        note = misfit_note(project, draft, column)
    assert "1 of its 3 values would not fit as money, such as “Tea”" in note
    assert "1 of its 3 values would read two ways as money, such as “1.459”" in note


def test_match_is_offered_only_with_a_choice_an_alias_or_a_pattern():
    field = next(part for part in SchemaDraft(schema()).parts() if part.name == "shop")
    assert not field.shows("match")
    field.set("pattern", r"\d+")
    assert field.shows("match")
