"""Following a table's columns through renames. They have no ids, so the history of their cells has to show it."""

import json
from collections.abc import Container, Iterator, Mapping
from functools import reduce
from itertools import pairwise

from projects.project import Project
from projects.store.database import setting_keys
from projects.store.labels import CHANGE_COLUMNS, Event
from projects.teams.packages.package import Package
from schema.fields import Schema, TableDef
from schema.labels import TableLabel
from schema.limits import STORED


def renamed_in_package(package: Package, table: str, known: Container[str] = ()) -> dict[str, str]:
    """Leaves out the history rows whose uids are `known`."""
    numbers = package.own_events
    changes = {
        numbers[uid]: _renames(event)
        for work in package.works
        for uid, event in work.history
        if (event.name, event.action) == (table, CHANGE_COLUMNS) and uid in numbers and uid not in known
    }
    return reduce(chained, (changes[number] for number in sorted(changes)), {})


def renamed_since_split(project: Project, table_id: int, package: Package) -> dict[str, str]:
    """With those that earlier merges brought.

    A package has the history of its own documents only, so the schemas tell which of the later rows came after it.
    """
    bodies = project.database.column("SELECT body FROM schemas WHERE id >= ? ORDER BY id", [package.first_schema])
    steps = list(pairwise(Schema.model_validate_json(body, context=STORED) for body in bodies))
    changes = _changes(project, table_id, "id > ?", package.origin.last_event) if steps else ()
    since = (each for each in changes if any(_fits(each, *step) for step in steps))
    return chained(remembered(project, table_id), reduce(chained, since, {}))


def renamed_in_project(project: Project, table_id: int, since: int | str) -> dict[str, str]:
    """Returns the renames after a row of the history, or else since a time, with those that merges brought."""
    changes = _changes(project, table_id, "id > ?" if isinstance(since, int) else "at >= ?", since)
    return chained(remembered(project, table_id), reduce(chained, changes, {}))


def _changes(project: Project, table_id: int, condition: str, since: str | int) -> Iterator[dict[str, str]]:
    query = f"SELECT document_id, uid FROM history WHERE field_id = ? AND action = ? AND {condition} ORDER BY id"
    for document_id, uid in project.database.execute(query, [table_id, CHANGE_COLUMNS, since]).fetchall():
        yield _renames(dict(project.labels.history_with_uids(document_id))[uid])


def _fits(renames: Mapping[str, str], before: Schema, after: Schema) -> bool:
    """Whether this change of schema can have made them."""

    def fits(old: TableDef, new: TableDef) -> bool:
        was, now = ({column.name for column in each.columns} for each in (old, new))
        is_swap = renames.keys() == set(renames.values())
        is_moved = is_swap or not (renames.keys() <= now and was.issuperset(renames.values()))
        return renames.keys() <= was and now.issuperset(renames.values()) and is_moved

    pairs = ((old, new) for old in before.tables for new in after.tables if after.table(old.name) in (new, None))
    return any(fits(*pair) for pair in pairs)


def remembered(project: Project, table_id: int) -> dict[str, str]:
    return json.loads(project.database.setting(setting_keys.former_columns(table_id)) or "{}")


def remember(project: Project, table_id: int, former: Mapping[str, str]) -> None:
    if former != remembered(project, table_id):
        project.database.set_setting(setting_keys.former_columns(table_id), json.dumps(former))


def chained(first: Mapping[str, str], then: Mapping[str, str]) -> dict[str, str]:
    """Each name that a column has had, with its last."""
    both = {old: then.get(new, new) for old, new in first.items()} | dict(then)
    return {old: new for old, new in both.items() if old != new}


def _renames(event: Event) -> dict[str, str]:
    before, after = event.before, event.after
    return before.renamed_columns(after) if isinstance(before, TableLabel) and isinstance(after, TableLabel) else {}
