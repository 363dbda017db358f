"""Following a table's columns through renames. They have no ids, so the history of their cells has to show it."""

import json
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import reduce
from itertools import pairwise

from projects.project import Project
from projects.store.database import setting_keys
from projects.store.labels import Event
from projects.store.queries.packages import column_changes
from projects.teams.packages.package import Package, field_ids
from projects.teams.packages.reading import distrusting
from schema.fields import Schema, TableDef
from schema.labels import TableLabel


def renamed_in_package(package: Package, table: str, known: Container[str] = ()) -> dict[str, str]:
    """Returns the renames that were made in the package, but for those whose history rows are `known`, by uid."""
    with distrusting(package):
        table_id = field_ids(package.copy)[table]
        documents = {document.id for document in package.documents}
        rows = column_changes(package.copy.database, table_id, package.origin.last_event)
        new = [(document_id, uid) for document_id, uid in rows if document_id in documents and uid not in known]
        return reduce(chained, _renames_in(package.copy, new), {})


def renamed_since_split(project: Project, table_id: int, package: Package) -> dict[str, str]:
    """Returns the project's renames since the package was made, with those that earlier merges brought.

    A package has the history of its own documents only, so the schemas tell which of the later rows came after it.
    """
    steps = list(pairwise(record.parsed() for record in project.schemas.records(package.first_schema)))
    changes = _changes(project, table_id, package.origin.last_event) if steps else ()
    since = (renames for renames in changes if any(_can_have_made(renames, *step) for step in steps))
    return chained(remembered(project, table_id), reduce(chained, since, {}))


def renamed_in_project(project: Project, table_id: int, since: int | str) -> dict[str, str]:
    """Returns the renames after a row of the history, or else since a time, with those that merges brought."""
    return chained(remembered(project, table_id), reduce(chained, _changes(project, table_id, since), {}))


def _changes(project: Project, table_id: int, since: int | str) -> Iterator[dict[str, str]]:
    return _renames_in(project, column_changes(project.database, table_id, since))


def _renames_in(project: Project, rows: Iterable[tuple[int, str]]) -> Iterator[dict[str, str]]:
    """Yields what each of these rows of the history renamed. A row is given by its document and its uid."""
    for document_id, uid in rows:
        events = dict(project.labels.history_with_uids(document_id))
        yield _renames(events[uid])


def _can_have_made(renames: Mapping[str, str], before: Schema, after: Schema) -> bool:
    """Whether this change of schema can have made the renames, in a table that may have been renamed too."""
    for old in before.tables:
        namesake = after.table(old.name)
        successors = [namesake] if namesake else after.tables
        if any(_explains(renames, old, new) for new in successors):
            return True
    return False


def _explains(renames: Mapping[str, str], old: TableDef, new: TableDef) -> bool:
    """Whether the renames lead from the old table's columns to the new one's, and not just as well back."""
    were = {column.name for column in old.columns}
    are = {column.name for column in new.columns}
    sources, targets = set(renames), set(renames.values())
    leads_forwards = sources <= were and targets <= are
    leads_back = sources <= are and targets <= were
    is_swap = sources == targets
    return leads_forwards and (is_swap or not leads_back)


def remembered(project: Project, table_id: int) -> dict[str, str]:
    """Returns the renames that merges have brought."""
    return json.loads(project.database.setting(setting_keys.former_columns(table_id)) or "{}")


def remember(project: Project, table_id: int, former: Mapping[str, str]) -> None:
    if former != remembered(project, table_id):
        project.database.set_setting(setting_keys.former_columns(table_id), json.dumps(former))


def chained(first: Mapping[str, str], then: Mapping[str, str]) -> dict[str, str]:
    """Returns each name that a column has had in two successive sets of renames, with its last."""
    both = {old: then.get(new, new) for old, new in first.items()} | dict(then)
    return {old: new for old, new in both.items() if old != new}


def _renames(event: Event) -> dict[str, str]:
    before, after = event.before, event.after
    return before.renamed_columns(after) if isinstance(before, TableLabel) and isinstance(after, TableLabel) else {}
