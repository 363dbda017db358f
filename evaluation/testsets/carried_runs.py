"""A project's runs as they stand against a frozen version: on its documents, and under its names."""

from collections.abc import Mapping, Sequence

from evaluation.scoring.in_memory import RepeatInMemory
from evaluation.testsets import versions
from evaluation.testsets.verifying import FrozenSet
from projects.project import Project
from projects.store.asked import Addition, Additions, Asked
from projects.store.queries import for_test_sets
from projects.teams.versions.columns import renamed_in_project
from schema.answers import Reading
from schema.fields import TableDef
from schema.labels import Truth
from schema.model import now
from schema.runs import Round, Run
from schema.values.renames import Renames, rekeyed
from schema.values.unasked import Unasked

NOT_READ = "The run has no answers for this document of the test set."


class RunCarrier:
    """Carries runs over to a version, whose `truths` go by the project's document ids."""

    def __init__(self, project: Project, frozen: FrozenSet, truths: Mapping[int, Truth]) -> None:
        self._database = project.database
        self._schema = frozen.content.schema
        self._truths = truths
        self._back = _names_in_version(project, frozen)
        self._additions = self._additions_in_version()

    def repeat(self, run: Run, number: int) -> tuple[RepeatInMemory, list[int]]:
        """Returns one repeat's answers, and the documents that it has not read. Each of those counts as an error."""
        finished = for_test_sets.finished_readings(self._database, run.id, Round(number), self._truths)
        asked = Asked(self._database, run.id, number, self._additions)
        readings, unasked = {}, {}
        for key in self._truths:
            if key not in finished:
                readings[key] = Reading(error=NOT_READ)
                continue
            reading, schema_id = finished[key]
            readings[key] = self._back.reading(reading) if self._back else reading
            if reading.error is None:
                later = self._with_extra_fields(asked.after(schema_id), run, number, key)
                unasked[key] = later.unanswered_in(readings[key])
        return RepeatInMemory(readings, unasked), [key for key in self._truths if key not in finished]

    def counted(self, run: Run, repeats: list[RepeatInMemory]) -> Run:
        """Returns the run with its counts of documents and errors as they are in the version."""
        size = len(self._truths)
        errors, *later_errors = (sum(each.error is not None for each in one.readings.values()) for one in repeats)
        later_unfinished = 0
        for level in set(run.measure):
            sweep = for_test_sets.finished_readings(self._database, run.id, Round(sweep=level), self._truths)
            later_unfinished += size - len(sweep)
            later_errors.append(sum(each.reading.error is not None for each in sweep.values()))
        return run.but(
            planned=size,
            finished=size,
            errors=errors,
            later_unfinished=later_unfinished,
            later_errors=sum(later_errors),
        )

    def _with_extra_fields(self, later: Unasked, run: Run, repeat: int, document_id: int) -> Unasked:
        """Adds the document's extra fields that came after its reading, and takes out those that came before."""
        names = set(later.names)
        for name, label in self._truths[document_id].fields.items():
            if not label.test:
                continue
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
        known = set(self._schema.names).union(*(truth.fields for truth in self._truths.values()))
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
