import pytest

from labeler.window.schema_editor.draft import SchemaDraft
from schema.fields import FieldDef, Schema
from schema.schema_file import built_in_names, load_schema
from tests.projects.store.sample import SCHEMA
from tests.schema.nesting.samples import MEET, TRAVEL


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


def named(draft, name):
    return next(part for part in draft.parts() if part.name == name)


@pytest.mark.parametrize("schema", [MEET, TRAVEL])
def test_nesting_and_classes_come_through_the_editor_whole(schema):
    assert SchemaDraft(schema).schema() == schema


def test_renaming_an_inner_list_renames_what_is_in_it():
    draft = SchemaDraft(MEET)
    named(draft, "results").set("name", "times")
    heats = draft.schema().table("heats")
    assert heats.list_names == ["", "times", "times.records"]
    assert draft.renames().columns["heats"]["results.swimmer.name"] == "times.swimmer.name"
    assert heats.column("times.records").within == "times.records"


def test_removing_a_group_removes_its_fields_and_its_cost_is_theirs():
    draft = SchemaDraft(MEET)
    group = named(draft, "event")
    assert draft.saved_without(group).names == ["officials", "heats"]
    draft.remove(group)
    assert draft.schema().names == ["officials", "heats"]


def test_a_field_does_not_pass_to_every_class_when_its_own_is_removed():
    draft = SchemaDraft(TRAVEL)
    hotel, train = draft.root.classes
    draft.remove_class(train)
    assert [part.name for part in draft.problems()] == ["seat"]
    draft.remove_class(hotel)
    assert (draft.schema().class_field, draft.schema().names) == (None, ["total", "nights", "seat", "charges"])
