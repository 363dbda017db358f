import pytest

from labeler.window.schema_editor.draft import SchemaDraft
from schema.fields import FieldDef, Schema
from schema.schema_file import built_in_names, load_schema
from tests.projects.store.sample import SCHEMA


@pytest.mark.parametrize("name", built_in_names())
def test_an_untouched_draft_is_the_schema(name):
    draft = SchemaDraft(load_schema(name))
    assert draft.schema() == draft.saved
    assert not draft.changed


def test_members_that_the_editor_does_not_know_survive():
    class Later(FieldDef):
        weights: dict[str, float] = {}

    part = SchemaDraft(Schema(fields=[Later(name="a", weights={"x": 1})])).root.children[0]
    part.set("name", "b")
    assert part.build() == Later(name="b", weights={"x": 1})


def test_another_kind_sets_members_aside_until_it_returns():
    draft = SchemaDraft(Schema(fields=[FieldDef(name="paid", kind="choice", choices=("cash",))]))
    part = draft.root.children[0]
    part.set("kind", "money")
    assert part.build().choices == ()
    part.set("kind", "choice")
    assert not draft.changed


def test_swapping_names_is_a_change_though_the_schema_reads_the_same():
    draft = SchemaDraft(SCHEMA)
    _, total, tax, _ = draft.root.children
    total.set("name", "tax")
    tax.set("name", "total")
    draft.move(tax, -1)
    assert draft.schema() == SCHEMA
    assert draft.changed


def test_loading_keeps_a_rename_already_made():
    draft = SchemaDraft(SCHEMA)
    draft.root.children[0].set("name", "shop")
    draft.load(draft.schema())
    assert draft.renames().names == {"vendor": "shop"}
    draft.load(SCHEMA)
    assert not draft.changed
    assert draft.gone() == []
