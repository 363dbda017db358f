"""A team mends tables at random, under wrong clocks, and leaves older copies about. A model says what is right."""

from collections import defaultdict
from contextlib import ExitStack
from random import Random

import pytest

from projects.editing.editor import Editor
from projects.review.disagreements import disagreements, keep, take
from schema.fields import FieldDef
from schema.labels import Label, Row, TableLabel
from tests.projects.teams.team import (
    bring,
    dump,
    hand_out,
    make,
    put,
    remove_and_add_column,
    rename_column,
    set_clock,
    set_columns,
    twin,
)

DOCUMENTS, ROWS, COLUMNS = range(1, 9), "wxyz", "abc"
"""A column is known by its first letter, which no rename changes."""


def first_value(row, column):
    return row + column


def first_table():
    rows = (Row(id=row, cells={each: Label(value=first_value(row, each)) for each in COLUMNS}) for row in ROWS)
    return TableLabel(rows=tuple(rows))


def column_names(project):
    return {each.name[0]: each.name for each in project.schema.tables[0].columns}


def table_of(project, document):
    return project.labels.get(document).tables["items"]


def cells_of(project, document):
    rows = table_of(project, document).rows
    return {row.id: {name[0]: cell for name, cell in row.cells.items()} for row in rows}


class Person:
    """Works in one package, or in the project."""

    def __init__(self, who, project, random):
        self.who, self.project, self._random = who, project, random
        self.forgotten = None

    def forget_a_column(self):
        self.forgotten = self._random.choice(COLUMNS)
        remove_and_add_column(self.project, self.forgotten)

    def rename(self, letter):
        old = column_names(self.project)[letter]
        rename_column(self.project, old, old + "r")

    def add_a_column(self):
        set_columns(self.project, (*self.project.schema.tables[0].columns, FieldDef(name="d")))

    def work(self):
        random, documents = self._random, self.project.documents
        with self.project.database.transaction():
            for document in random.choices(DOCUMENTS, k=4):
                table = table_of(self.project, document)
                rows = random.choices([self._mended, self._with_a_new_row, self._without_a_row], [8, 1, 1])[0]
                self.project.labels.save(document, {"items": table.but(rows=rows(table.rows))}, self.who)
            if self.who == "ann":
                for document in random.choices(DOCUMENTS, k=4):
                    documents.set_tags(document, random.sample("pqr", random.randrange(3)))
                    documents.set_type(document, random.choice(["photo", "scan_pdf"]))
                    documents.set_turn(document, 1, random.choice([0, 90, 180]))

    def _cell(self, value):
        return Label(value=value).checked_by(self.who)

    def _mended(self, rows):
        row, name = self._random.choice(rows), self._random.choice(list(column_names(self.project).values()))
        mended = row.but(cells=row.cells | {name: self._cell(row.id + name[0] + self._random.choice("12"))})
        return tuple(mended.with_unlabelled(row.unlabelled) if each is row else each for each in rows)

    def _with_a_new_row(self, rows):
        key, at = f"{self.who}{self._random.getrandbits(32)}", self._random.randint(0, len(rows))
        new = Row(id=key, cells={name: self._cell(key + name[0]) for name in column_names(self.project).values()})
        return (*rows[:at], new, *rows[at:])

    def _without_a_row(self, rows):
        gone = self._random.choice(rows) if len(rows) > 2 else None
        return tuple(each for each in rows if each is not gone)


class Model:
    """What each person left in one document's table."""

    def __init__(self, people, document):
        self.mends, self.deleted, self.retyped, self.rows = defaultdict(set), set(), set(), set(ROWS)
        for person in people:
            rows = cells_of(person.project, document)
            self.deleted |= set(ROWS) - rows.keys()
            self.rows |= rows.keys()
            for row, cells in rows.items():
                for column, cell in cells.items():
                    if cell.value != first_value(row, column) or row not in ROWS:
                        self.mends[row, column].add(cell.value)
                        self.retyped |= {(row, column)} if column == person.forgotten and row in ROWS else set()
        self.disputed_rows = self.deleted & {row for row, _ in self.mends}

    def values(self, row, column):
        """Returns those that the cell may end with. Whoever types into a column anew has not seen the first value."""
        first = {first_value(row, column) if row in ROWS and column in COLUMNS else None}
        mends = self.mends.get((row, column), set())
        return mends | first if not mends or (row, column) in self.retyped else mends

    @property
    def must_conflict(self):
        return bool(self.disputed_rows) or any(len(values) > 1 for values in self.mends.values())

    def check(self, rows):
        assert self.rows - self.deleted == rows.keys() - self.disputed_rows
        for row, cells in rows.items():
            for column in (*COLUMNS, "d"):
                cell = cells.get(column)
                assert (cell and cell.value) in self.values(row, column), (row, column)
                assert cell is None or cell.checked, (row, column)


def details(project):
    return [(sorted(each.tags), each.type, each.pages[0].turn) for each in project.documents]


def outcome(project):
    tables = [list(cells_of(project, document).items()) for document in DOCUMENTS]
    disputes = {(case.opinion.document_id, slot) for case in disagreements(project) for slot in case.dispute.slots}
    return tables, disputes, details(project), sorted(column_names(project).values())


def work_at_random(people, random, monkeypatch, copy):
    """Returns the older copies that were left of the packages."""
    older = []
    renamers = {letter: random.choice(people) for letter in "ab"}
    random.choice(people[1:]).forget_a_column()
    for round in range(3):
        for person in people:
            set_clock(monkeypatch, random.randrange(1990, 2090))
            if round and person is not people[0]:
                older.append(copy(person.project, f"{person.who}{round}"))
            for letter, renamer in renamers.items():
                if renamer is person and letter != person.forgotten and random.random() < 0.6:
                    person.rename(letter)
            if (round, person) == (1, people[-1]):
                person.add_a_column()
            person.work()
    return older


@pytest.mark.parametrize("seed", range(2))
def test_every_mend_arrives_whatever_the_order_the_copies_and_the_clocks(tmp_path, monkeypatch, seed):
    random = Random(seed)
    with ExitStack() as stack:

        def copy(project, name):
            return stack.enter_context(twin(project, tmp_path / name))

        project = stack.enter_context(make(tmp_path, len(DOCUMENTS)))
        set_columns(project, (FieldDef(name=name) for name in COLUMNS))
        for document in DOCUMENTS:
            put(project, "lead", document, items=first_table())
        packages = [stack.enter_context(each) for each in hand_out(project, "ann", "bob")]
        packages.append(copy(packages[1], "cy"))  # a copy of bob's, which goes its own way
        people = [
            Person(who, each, random)
            for who, each in zip(("lead", "ann", "bob", "cy"), (project, *packages), strict=True)
        ]
        older = work_at_random(people, random, monkeypatch, copy)
        models = {document: Model(people, document) for document in DOCUMENTS}

        other, arrivals = copy(project, "other"), random.sample([*packages, *older], len(packages) + len(older))
        bring(project, *packages)
        for package in arrivals:
            set_clock(monkeypatch, random.randrange(1990, 2090))
            bring(other, package)
        assert outcome(other) == outcome(project)
        assert details(other) == details(packages[0])

        in_conflict = {case.opinion.document_id for case in disagreements(other)}
        for document, model in models.items():
            assert (document in in_conflict) == model.must_conflict or (model.retyped and not model.must_conflict)
            assert not (document in in_conflict and table_of(other, document).checked)
        while cases := disagreements(other):
            random.choice([keep, take])(other, Editor(other), cases[0], "judge")
        for document, model in models.items():
            model.check(cells_of(other, document))
        settled = dump(other)
        assert not bring(other, *arrivals).conflicts and dump(other) == settled
