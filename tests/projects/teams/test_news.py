"""A merge reads only the documents that bring something, and ends just as one that reads them all."""

import shutil
import sqlite3
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from random import Random

import pytest

from projects.project import Project
from projects.safety.restoring import restore
from projects.store.database import backups, files
from projects.store.labels import Labels
from projects.store.set_words import GivenWords
from projects.teams import merging
from projects.teams.merging import merge
from projects.teams.packages import archive, reading
from projects.teams.packages.travelling import pack
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Label, Row, TableLabel
from schema.opinions import Opinion
from schema.values.renames import Renames
from tests.projects.teams.released.keeping import HERE as RELEASED
from tests.projects.teams.team import add, add_field, bring, hand_out, label, make, put, rename

TABLES = ("labels", "table_rows", "history", "history_rows", "opinions", "documents", "tags", "set_words", "schemas")
NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
VALUES = ("1.00", "2.00", "3.00")


class Person:
    """Does at random all that can be done in a project or a package."""

    def __init__(self, project, random):
        self.project, self.random, self.who = project, random, project.name
        self.key = random.choice(project.documents.ids())

    def label(self):
        field = self.random.choice([each for each in self.project.schema.fields if each.kind != "choice"])
        new = self.random.choice([*VALUES, None])
        put(self.project, self.who, self.key, **{field.name: new})

    def edit_table(self):
        table = self.project.schema.tables[0]
        rows = self.project.labels.get(self.key).rows(table.name)
        new = Row(cells={column.name: Label(value=self.random.choice(VALUES)) for column in table.columns})
        put(self.project, self.who, self.key, **{table.name: TableLabel(rows=(*rows[-2:], new))})

    def choose_class(self):
        if classes := self.project.schema.classes:
            put(self.project, self.who, self.key, sort=self.random.choice(classes))

    def reject(self):
        for name, entry in list(self.project.labels.get(self.key).entries.items())[:1]:
            uid = self.random.randbytes(12).hex()
            opinion = Opinion(uid=uid, document_id=self.key, name=name, kind="rejection", who=self.who, against=entry)
            self.project.opinions.add(opinion)

    def settle(self):
        for opinion in self.project.opinions.open()[:2]:
            self.project.opinions.settle(opinion.uid, self.who)

    def tag(self):
        self.project.documents.set_tags(self.key, self.random.choice([[], ["a"], ["b"]]))

    def tag_without_a_log(self):
        with self.project.database.transaction():
            if not self.project.database.execute("DELETE FROM tags").rowcount:
                self.project.database.execute("INSERT INTO tags VALUES (?, 'old')", [self.key])

    def turn(self):
        self.project.documents.set_turn(self.key, 1, self.random.choice([0, 90]))

    def give_words(self):
        self.project.set_words.save(self.key, GivenWords(pages=((),)))

    def add_document(self):
        add(self.project, f"new{self.random.randrange(3)}")

    def remove_document(self):
        if len(self.project.documents.ids()) > 2:
            self.project.documents.remove(self.key)

    def back_up(self):
        backups.back_up(self.project.folder)

    def change_schema(self):
        change = self.random.choice([self._add_field, self._rename_field, self._remove_field, self._rename_column])
        with suppress(Refusal):
            self.random.choice([change, change, change, self._rename_class])()

    def _new_name(self):
        return f"name{self.random.randrange(10**6)}"

    def _add_field(self):
        add_field(self.project, self._new_name())

    def _rename_field(self):
        rename(self.project, self.project.schema.fields[0].name, self._new_name())

    def _remove_field(self):
        schema = self.project.schema
        fields = [each for each in schema.fields if each.name != "tax"]
        self.project.schemas.change(schema.but(fields=tuple(fields)), self.who, accept_losses=True)

    def _rename_column(self):
        old, new = self.project.schema.tables[0].columns[0].name, self._new_name()
        self._replace(old, new, Renames(columns={"items": {old: new}}))

    def _rename_class(self):
        if "bill" in self.project.schema.classes:
            self._replace("bill", "invoice", Renames(choices={"sort": {"bill": "invoice"}}))

    def _replace(self, old, new, renames):
        schema = Schema.model_validate_json(self.project.schema.to_json().replace(f'"{old}"', f'"{new}"'))
        self.project.schemas.change(schema, self.who, renames)


DEEDS = [deed for name, deed in vars(Person).items() if not name.startswith("_")] + [Person.label] * 3


def work_in(folder, random, deeds):
    with Project.open(folder) as project:
        for deed in random.choices(DEEDS, k=deeds):
            deed(Person(project, random))
    if (known := backups.listed(folder)) and random.random() < 0.3:
        restore(folder, random.choice(known))


def copied(folder, to):
    shutil.copytree(folder, to, ignore=shutil.ignore_patterns(files.BACKUPS_NAME))
    return to


def outcome(folder, packages, monkeypatch, seed, *, in_full):
    """Merges with a clock that stands and uids that follow from the seed, and returns all that came of it."""
    random, connect = Random(seed), sqlite3.connect

    def seeded(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.create_function("randomblob", 1, random.randbytes)
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", seeded)
        patch.setattr("schema.model.datetime", type("Clock", (), {"now": lambda _: NOON}))
        if in_full:
            patch.setattr(merging, "hashes_with_news", lambda _, package, __: {each.hash for each in package.documents})
        with Project.open(folder) as project:
            try:
                report = merge(project, packages).to_json()
            except Refusal as refusal:
                report = str(refusal)
            rows = [project.database.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES]
            records = project.database.execute("SELECT * FROM settings WHERE key LIKE 'merged document %'").fetchall()
    return report, rows, records


def merge_both_ways_in_rounds(folder, project, packages, random, monkeypatch):
    for number in range(4):
        for side in (project, *packages):
            work_in(side, random, random.choice([0, 1, 3]))
        if random.random() < 0.5:
            packages = [*packages, copied(random.choice(packages), folder / f"copy{number}")]
        arriving = random.sample(packages, random.randint(1, len(packages)))
        seed = random.random()
        in_full = outcome(copied(project, folder / f"twin{number}"), arriving, monkeypatch, seed, in_full=True)
        assert outcome(project, arriving, monkeypatch, seed, in_full=False) == in_full


@pytest.mark.parametrize("seed", range(10))
def test_it_ends_as_the_full_merge_does(tmp_path, monkeypatch, seed):
    random = Random(seed)
    with make(tmp_path, 6) as project:
        fields = (*project.schema.fields, FieldDef(name="sort", kind="choice", choices=("bill", "ticket")))
        project.schemas.change(project.schema.but(fields=fields, class_field="sort"), "lead")
        for deed in [Person.label, Person.edit_table, Person.choose_class, Person.reject] * 4:
            deed(Person(project, random))
        packages = hand_out(project, "ann", "bob", blind=seed % 3 == 2)
        backups.back_up(project.folder)
    for package in packages:
        package.close()
    merge_both_ways_in_rounds(tmp_path, project.folder, [each.folder for each in packages], random, monkeypatch)


@pytest.mark.parametrize("kept", sorted(RELEASED.glob("*.zip")), ids=lambda path: path.stem)
def test_released_packages_end_as_in_the_full_merge(tmp_path, monkeypatch, kept):
    with zipfile.ZipFile(kept) as zipped:
        zipped.extractall(tmp_path)
    project, packages = tmp_path / "project", [tmp_path / "out/ann", tmp_path / "out/bob", tmp_path / "ann-older"]
    Project.open(project).close()
    for seed in range(2):  # while the packages are still in their old format
        in_full = outcome(copied(project, tmp_path / f"first{seed}"), packages, monkeypatch, seed, in_full=True)
        assert outcome(project, packages, monkeypatch, seed, in_full=False) == in_full
    merge_both_ways_in_rounds(tmp_path, project, packages, Random(kept.stem), monkeypatch)


@pytest.fixture
def touched(monkeypatch):
    """The documents whose history is read, and the files that are hashed or unpacked."""
    seen = {"read": set(), "hashed": [], "unpacked": []}

    def spy(owner, name, note):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *arguments: (note(*arguments), real(*arguments))[1])

    spy(Labels, "history_with_uids", lambda _, key: seen["read"].add(key))
    spy(reading, "document_hash", seen["hashed"].append)
    spy(archive, "_extract", lambda _, __, names, ___: seen["unpacked"].extend(names))
    return seen


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize("zipped", [False, True])
def test_only_what_is_new_since_the_last_merge_is_read(project, tmp_path, touched, zipped, dry_run):
    put(project, "lead", 1, total="1.00")
    (ann,) = hand_out(project, "ann")
    put(ann, "ann", 1, total="2.00")
    ann.documents.set_tags(1, ["seen"])
    bring(project, ann)
    put(ann, "ann", 2, total="3.00")
    if zipped:
        pack(ann, tmp_path / "ann.zip")
    for each in touched.values():
        each.clear()
    (counts,) = merge(project, [tmp_path / "ann.zip" if zipped else ann.folder], dry_run=dry_run).packages
    file = ann.source(ann.documents.get(2)).path.name
    assert (counts.labels, touched["read"], [path.name for path in touched["hashed"]]) == (1, {2}, [file])
    assert touched["unpacked"] == (["project.db", f"documents/{file}"] if zipped else [])


def test_an_untouched_package_needs_no_backup(project, monkeypatch, touched):
    put(project, "lead", total="1.00")
    (ann,) = hand_out(project, "ann")
    monkeypatch.setattr(backups, "take", None)
    assert bring(project, ann).summary() == "Nothing new to merge." and not any(touched.values())


def test_work_that_a_restore_took_back_comes_again(project):
    (ann,) = hand_out(project, "ann")
    put(ann, "ann", total="2.00")
    bring(project, ann)
    restore(project.folder, backups.listed(project.folder)[0])
    with Project.open(project.folder) as restored:
        assert label(restored) is None
        bring(restored, ann)
        assert label(restored) == ("2.00", ["ann"])


def test_an_untouched_package_brings_back_a_missing_file(project):
    (ann,) = hand_out(project, "ann")
    file = project.source(project.documents.get(2)).path
    file.unlink()
    bring(project, ann)
    assert file.read_bytes() == b"d1"
