"""Older and diverged copies of one package, and clocks that are wrong."""

import pytest

from projects.teams.merging import merge
from projects.teams.packages.travelling import pack
from schema.fields import FieldDef
from schema.opinions import Opinion
from tests.projects.store.sample import SCHEMA, cells, table
from tests.projects.teams.team import (
    add,
    add_field,
    bring,
    dump,
    hand_out,
    label,
    put,
    rename,
    rename_column,
    set_clock,
    set_columns,
    twin,
)


def set_details(project, key, tags, type, turn, locale, words_from):
    project.documents.set_tags(key, tags)
    project.documents.set_type(key, type)
    project.documents.set_turn(key, 1, turn)
    project.documents.set_locale([key], locale)
    project.documents.set_words_from([key], words_from)


def details(project, key):
    document = project.documents.get(key)
    return sorted(document.tags), document.type, document.pages[0].turn, document.locale, document.pages[0].words_from


def as_released(*packages):
    """Released versions keep no log of details."""
    for package in packages:
        with package.database.transaction():
            package.database.execute("DELETE FROM settings WHERE key LIKE 'details of %'")


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("order", ["old new old", "new old", "new+old"])
@pytest.mark.parametrize("last", [(["b"], "mixed_pdf", 180, "fr-FR", "text"), ([], "photo", 0, None, "")])
def test_an_older_copy_reverts_no_detail(project, tmp_path, order, last, released):
    key = add(project, "scan", ".pdf").id
    (new,) = hand_out(project, "ann")
    set_details(new, key, ["a"], "scan_pdf", 90, "de-DE", "ocr")
    copies = {"new": new, "old": twin(new, tmp_path / "old")}
    set_details(new, key, *last)
    if released:
        as_released(*copies.values())
    for names in order.split():
        bring(project, *(copies[name] for name in names.split("+")))
    assert details(project, key) == last


@pytest.mark.parametrize("back", [False, True])
def test_an_older_copy_reverts_no_label_opinion_or_schema(project, tmp_path, back):
    put(project, "lead", items=table({"what": "Tea"}))
    (ann,) = hand_out(project, "ann")
    rename(ann, "tax", "vat")
    rename_column(ann, "what", "article")
    add_field(ann, "phone")
    ann.schemas.change(ann.schema.but(date_order="DMY"), "ann")
    put(ann, "ann", vat="1.00", phone="555")
    ann.opinions.add(rejection := Opinion(document_id=1, name="vendor", kind="rejection", who="ann"))
    ann.opinions.settle(rejection.uid, "ann")
    old = twin(ann, tmp_path / "old")
    ann.opinions.reopen(rejection.uid)
    put(ann, "ann", vat="2.00")
    rename(ann, "vat", "tax" if back else "gst")
    rename_column(ann, "article", "what" if back else "thing")
    ann.schemas.change(ann.schema.but(fields=ann.schema.fields[:3], date_order=None), "ann", accept_losses=True)
    bring(project, ann)
    before = dump(project)
    assert bring(project, old).summary() == "Nothing new to merge." and dump(project) == before


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("step", [1, -1])
def test_two_copies_that_went_their_own_ways_both_arrive(project, tmp_path, step, released):
    put(project, "lead", items=table({"what": "Tea", "price": "1.00"}))
    (one,) = hand_out(project, "ann")
    rename(one, "tax", "vat")
    put(one, "ann", vat="1.00", items=table({"what": "Tee", "price": "2.00"}))
    other = twin(one, tmp_path / "other")
    rename(one, "vat", "gst")
    add_field(one, "phone")
    put(one, "ann", phone="555", items=table({"what": "Tee", "price": "3.00"}))
    one.documents.set_tags(1, ["a"])
    one.documents.set_turn(1, 1, 90)
    add_field(other, "fax")
    put(other, "ann", fax="556", vat="2.00", items=table({"what": "Chai", "price": "2.00"}))
    other.documents.set_tags(1, ["b"])
    if released:
        as_released(one, other)
    for copy in [one, other][::step] * 2:
        assert not bring(project, copy).conflicts
    assert [label(project, name)[0] for name in ("gst", "phone", "fax")] == ["2.00", "555", "556"]
    assert cells(project) == [{"what": "Chai", "price": "3.00"}]
    assert details(project, 1)[:3] == (["a", "b"], "photo", 90)


def test_an_older_copy_that_was_worked_in_for_longer_reverts_nothing(project, tmp_path):
    (ann,) = hand_out(project, "ann")
    old = twin(ann, tmp_path / "old")
    ann.documents.set_tags(1, ["a"])
    bring(project, ann)
    for total in ("1.00", "2.00", "3.00"):
        put(old, "ann", total=total)
    bring(project, old)
    assert (details(project, 1)[0], label(project)[0]) == (["a"], "3.00")
    ann.documents.set_tags(1, [])
    bring(project, ann)
    assert details(project, 1)[0] == []


@pytest.mark.parametrize("in_package", [False, True])
def test_renamed_columns_are_followed_though_the_clock_goes_back(project, monkeypatch, in_package):
    put(project, "lead", items=table({"what": "Tea"}))
    ann, bob = hand_out(project, "ann", "bob")
    put(bob, "bob", items=table({"what": "Coffee"}))
    for year, old, new in ((2001, "what", "article"), (2000, "article", "thing")):
        set_clock(monkeypatch, year)
        rename_column(ann if in_package else project, old, new)
    assert not bring(project, ann, bob).conflicts and cells(project) == [{"thing": "Coffee"}]


@pytest.mark.parametrize("blind", [False, True])
def test_a_rename_before_the_split_is_not_taken_for_a_later_one(project, monkeypatch, blind):
    put(project, "lead", 2, items=table({"what": "Tea"}))
    set_clock(monkeypatch, 2090)
    rename_column(project, "what", "article")
    set_columns(project, (*project.schema.tables[0].columns, FieldDef(name="what")))
    set_clock(monkeypatch, 2000)
    (ann,) = hand_out(project, "ann", blind=blind)
    rename_column(project, "article", "thing")
    put(ann, "ann", items=table({"what": "Hot", "article": "Tea"}))
    bring(project, ann)
    assert cells(project) == [{"what": "Hot", "thing": "Tea"}]


@pytest.mark.parametrize("years", [(2000, 2090), (2090, 2000)])
def test_clocks_do_not_choose_what_a_conflict_shows_or_who_settled_one(project, monkeypatch, years):
    project.opinions.add(rejection := Opinion(document_id=1, name=SCHEMA.fields[0].name, kind="rejection", who="cy"))
    team = hand_out(project, "ann", "bob")
    for package, year, total in zip(team, years, ("1.00", "2.00"), strict=True):
        set_clock(monkeypatch, year)
        put(package, package.name, total=total)
        package.opinions.settle(rejection.uid, package.name)
    bring(project, *team)
    assert (label(project), project.opinions.all("rejection")[0].settled_by) == (("1.00", []), "ann")


@pytest.mark.parametrize("order", ["old new old", "new old"])
def test_an_older_packed_file_reverts_nothing(project, tmp_path, order):
    (ann,) = hand_out(project, "ann")
    for name, total in (("old", "1.00"), ("new", "2.00")):
        ann.documents.set_tags(1, [name])
        put(ann, "ann", total=total, items=table({ann.schema.tables[0].columns[0].name: name}))
        rename_column(ann, ann.schema.tables[0].columns[0].name, name)
        pack(ann, tmp_path / f"{name}.zip")
    for name in order.split():
        assert not merge(project, [tmp_path / f"{name}.zip"]).conflicts
    assert (details(project, 1)[0], label(project)[0], cells(project)) == (["new"], "2.00", [{"new": "new"}])
