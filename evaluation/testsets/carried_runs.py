"""A project's runs as they stand against a frozen version: on its documents, and under its names."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from evaluation.scoring.in_memory import RepeatInMemory
from evaluation.testsets import versions
from evaluation.testsets.content import Member
from evaluation.testsets.verifying import FrozenSet
from projects.project import Project
from projects.store.asked import Addition, Additions, Asked
from projects.store.queries import for_test_sets
from projects.system.parking import ParkedDict
from projects.teams.versions.columns import renamed_in_project
from schema.answers import Reading
from schema.fields import TableDef
from schema.model import now
from schema.runs import Round, Run
from schema.values.renames import Renames, rekeyed
from schema.values.unasked import Unasked

NOT_READ = "The run has no answers for this document of the test set."


class CarriedRepeat(NamedTuple):
    answers: RepeatInMemory
    unread: list[int]
    """The documents that it has not read. Each of those counts as an error."""
    errors: int


class RunCarrier:
    """Carries runs over to a version, whose `members` go by the project's document ids."""

    def __init__(self, project: Project, frozen: FrozenSet, members: Mapping[int, Member]) -> None:
        self._database = project.database
        self._schema = frozen.content.schema
        self._members = members
        self._back = _names_in_version(project, frozen)
        self._additions = self._additions_in_version()

    def repeat(self, run: Run, number: int) -> CarriedRepeat:
        asked = Asked(self._database, run.id, number, self._additions)
        readings = ParkedDict[int, Reading]()
        unasked, unread, errors = {}, [], 0
        for key in self._members:
            finished = for_test_sets.finished_reading(self._database, run.id, Round(number), key)
            if finished is None:
                unread.append(key)
            reading, schema_id = finished or (Reading(error=NOT_READ), None)
            reading = self._back.reading(reading) if self._back else reading
            readings[key] = reading
            if reading.error is None:
                later = self._with_extra_fields(asked.after(schema_id), run, number, key)
                unasked[key] = later.unanswered_in(reading)
            else:
                errors += 1
        return CarriedRepeat(RepeatInMemory(readings, unasked), unread, errors)

    def counted(self, run: Run, repeats: list[CarriedRepeat]) -> Run:
        """Returns the run with its counts of documents and errors as they are in the version."""
        errors, *later_errors = (each.errors for each in repeats)
        later_unfinished = failed_in_sweeps = 0
        for level, key in product(set(run.measure), self._members):
            finished = for_test_sets.finished_reading(self._database, run.id, Round(sweep=level), key)
            if finished is None:
                later_unfinished += 1
            elif finished.reading.error is not None:
                failed_in_sweeps += 1
        return run.but(
            planned=len(self._members),
            finished=len(self._members),
            errors=errors,
            later_unfinished=later_unfinished,
            later_errors=sum(later_errors) + failed_in_sweeps,
        )

    def _with_extra_fields(self, later: Unasked, run: Run, repeat: int, document_id: int) -> Unasked:
        """Adds the document's extra fields that came after its reading, and takes out those that came before."""
        names = set(later.names)
        for name in self._members[document_id].extra_fields:
            added = for_test_sets.first_labelled(self._database, document_id, name) or now()
            asked = for_test_sets.last_asked(self._database, run.id, repeat, document_id) or run.started
            if added > asked and not self._schema.field(name):
                names.add(name)
            else:
                names.discard(name)
        return later._replace(names=frozenset(names))

    def _additions_in_version(self) -> list[Addition]:
        """Returns when the version's fields and columns came into the project, under the version's names."""
        back = self._back
        taken = set(back.names.values())
        known = set(self._schema.names).union(*(each.extra_fields for each in self._members.values()))
        return [
            each._replace(name=back.name(each.name), column=back.column(each.name, each.column))
            for each in Additions(self._database).all()
            if (each.name in back.names or each.name not in taken) and back.name(each.name) in known
        ]


def _names_in_version(project: Project, frozen: FrozenSet) -> Renames:
    """Returns the renames from the project's names to those that it froze the set with.

    There are none if the set came from elsewhere.
    """
    version = next((each for each in versions.versions(project) if each.hash == frozen.manifest.hash), None)
    if version is None:
        return Renames()
    today = {key: name for name, key in project.schemas.field_ids().items()}
    since = version.frozen if version.last_event is None else version.last_event
    names, columns = {}, {}
    for name, key in version.field_ids.items():
        if key not in today:
            continue
        if today[key] != name:
            names[today[key]] = name
        if table := frozen.content.schema.table(name):
            columns[today[key]] = _columns_back(table, renamed_in_project(project, key, since))
    schema = frozen.content.schema
    classes = _classes_back(schema.classes, project.schemas.class_renames()[version.class_renames :])
    choices = {project.schema.class_field: classes} if project.schema.class_field else {}
    return Renames(names, columns, choices).with_lists(project.schema, schema)


def _classes_back(classes: Sequence[str], later_renames: Sequence[Mapping[str, str]]) -> dict[str, str]:
    back = {name: name for name in classes}
    for renamed in later_renames:
        back = rekeyed(back, renamed)
    return {today: then for today, then in back.items() if today != then}


def _columns_back(table: TableDef, renamed: Mapping[str, str]) -> dict[str, str]:
    return {new: old for old, new in renamed.items() if table.column(old)}
