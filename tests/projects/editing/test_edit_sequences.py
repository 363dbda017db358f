"""Two people edit, check, undo, redo and reopen one project in any order, against a model of plain dictionaries."""

import shutil
from contextlib import nullcontext
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from projects.editing.batch_editor import BatchEditor
from projects.project import Project
from projects.store.labels import ChangedElsewhere
from schema.documents import Page
from schema.labels import Label, Row, TableLabel, Truth, unchecked
from tests.projects.store.sample import SCHEMA

DOCUMENTS = (1, 2)
PEOPLE = st.sampled_from(["ann", "bob"])
NAMES = ("vendor", "total", "tax", "items")
VALUES = st.sampled_from(["1", "2"])
LABELS = st.one_of(VALUES.map(lambda value: Label(value=value)), st.just(Label.absent()), st.none())


class Seat:
    """One person's open project, what their screen shows, and the model of their undo and redo."""

    def __init__(self, folder, labels):
        self.project = Project.open(folder)
        self.editor = BatchEditor(self.project)
        self.screen = dict(labels)
        self.done, self.undone = [], []


def truth(labels, document):
    return Truth().changed({name: labels.get((document, name)) for name in NAMES})


class Editing(RuleBasedStateMachine):
    """The model's step is a document with its labels before and after. Undo takes a list of steps."""

    def __init__(self, folder, met):
        super().__init__()
        self.folder, self.met = folder, met
        self.labels, self.history = {}, []
        self.seats = {who: Seat(folder, {}) for who in ("ann", "bob")}

    def write(self, who, document, old, new, shown=()):
        """Whether the model takes it."""
        if any(self.labels.get((document, name)) != entry for name, entry in {**old, **dict(shown)}.items()):
            return False
        for name, entry in new.items():
            self.history.append((document, name, who, old[name], entry))
            self.labels[document, name] = self.seats[who].screen[document, name] = entry
        return True

    def apply(self, who, document, changes):
        """The steps that it made: one or none."""
        seat = self.seats[who]
        seen = truth(seat.screen, document)
        shown = {name: seen.entries.get(name) for name in changes}
        new = {name: entry for name, entry in changes.items() if entry != shown[name]}
        old = {name: shown[name] for name in new}
        is_taken = self.write(who, document, old, new, shown)
        with nullcontext() if is_taken else pytest.raises(ChangedElsewhere):
            seat.editor.apply(document, seen, changes, who, "edit")
        self.met.add("edit" if is_taken else "stale edit")
        return [(document, old, new)] if is_taken and new else []

    def edit(self, who, document, changes):
        self.record(who, self.apply(who, document, changes))

    def record(self, who, steps):
        if steps:
            self.seats[who].done.append(steps)
            self.seats[who].undone.clear()

    @rule(who=PEOPLE, document=st.sampled_from(DOCUMENTS), name=st.sampled_from(NAMES[:3]), label=LABELS)
    def label(self, who, document, name, label):
        self.edit(who, document, {name: label})

    @rule(who=PEOPLE, document=st.sampled_from(DOCUMENTS), price=st.one_of(VALUES, st.none()))
    def add_or_delete_a_row(self, who, document, price):
        rows = (self.seats[who].screen.get((document, "items")) or TableLabel()).rows
        rows = (*rows, Row(cells={"price": Label(value=price)})) if price else rows[1:]
        self.edit(who, document, {"items": TableLabel(rows=rows)})

    @rule(who=PEOPLE, document=st.sampled_from(DOCUMENTS), takes_back=st.booleans())
    def check_a_document(self, who, document, takes_back):
        entries = truth(self.seats[who].screen, document).entries.items()
        self.edit(who, document, {name: unchecked(e) if takes_back else e.checked_by(who) for name, e in entries})

    @rule(who=PEOPLE, value=VALUES)
    def check_every_total_at_once(self, who, value):
        changes = {"total": Label(value=value).checked_by(who)}
        with self.seats[who].editor.batch():
            self.record(who, [step for document in DOCUMENTS for step in self.apply(who, document, changes)])

    def replay(self, who, verb, stack, other):
        steps = stack.pop()[::-1]
        taken = [(document, new, old) for document, old, new in steps if self.write(who, document, new, old)]
        with nullcontext() if len(taken) == len(steps) else pytest.raises(ChangedElsewhere):
            getattr(self.seats[who].editor, verb)(who)
        other += [taken] if taken else []
        self.met.add(f"{verb} {len(taken)} of {len(steps)}")

    @precondition(lambda self: any(seat.done for seat in self.seats.values()))
    @rule(who=PEOPLE, times=st.integers(1, 3))
    def undo(self, who, times):
        for _ in range(min(times, len(self.seats[who].done))):
            self.replay(who, "undo", self.seats[who].done, self.seats[who].undone)

    @precondition(lambda self: any(seat.undone for seat in self.seats.values()))
    @rule(who=PEOPLE, times=st.integers(1, 3))
    def redo(self, who, times):
        for _ in range(min(times, len(self.seats[who].undone))):
            self.replay(who, "redo", self.seats[who].undone, self.seats[who].done)

    @precondition(lambda self: self.seats["ann"].done)
    @rule(label=LABELS)
    def bob_changes_what_ann_would_undo(self, label):
        document, _, new = self.seats["ann"].done[-1][-1]
        self.look_again("bob")
        self.edit("bob", document, {name: None if name == "items" else label for name in new})
        self.undo("ann", 1)

    @rule(who=PEOPLE)
    def look_again(self, who):
        self.seats[who].screen = dict(self.labels)

    @rule(people=st.sets(PEOPLE, min_size=1))
    def reopen(self, people):
        for who in people:
            self.seats[who].project.close()
        self.seats |= {who: Seat(self.folder, self.labels) for who in people}

    @invariant()
    def both_read_the_model(self):
        for seat in self.seats.values():
            assert (seat.editor.can_undo, seat.editor.can_redo) == (bool(seat.done), bool(seat.undone))
            for document in DOCUMENTS:
                expected = truth(self.labels, document)
                assert seat.project.labels.get(document).entries == expected.entries
                checked = sum(entry.checked for entry in expected.entries.values())
                assert seat.project.documents.get(document).progress.checked == checked

    def the_history_has_every_change(self):
        labels = self.seats["ann"].project.labels
        stored = [(key, e.name, e.who, e.before, e.after) for key in DOCUMENTS for e in labels.history(key)]
        assert stored == sorted(self.history, key=lambda event: event[0])

    def teardown(self):
        try:
            self.the_history_has_every_change()
        finally:
            for seat in self.seats.values():
                seat.project.close()


def test_any_order_of_edits_keeps_to_the_model(tmp_path):
    with Project.create(tmp_path / "empty", SCHEMA) as project:
        for name in map(str, DOCUMENTS):
            project.documents.insert(name, f"hash-{name}", ".png", "photo", [Page(100, 200)])
    numbers, met = count(), set()

    def machine():
        return Editing(shutil.copytree(tmp_path / "empty", tmp_path / str(next(numbers))), met)

    run_state_machine_as_test(machine, settings=settings(max_examples=25, stateful_step_count=30))
    assert met >= {"edit", "stale edit", "undo 1 of 1", "redo 1 of 1", "undo 0 of 1", "undo 2 of 2"}
