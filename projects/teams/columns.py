"""Following a table's columns through renames. They have no ids, so the history of their cells has to show it."""

import json
from collections.abc import Iterable, Mapping

from projects.project import Project
from projects.store.labels import CHANGE_COLUMNS
from projects.teams.package import Package
from schema.labels import Entry, TableLabel


def renamed_in_package(package: Package, table: str) -> dict[str, str]:
    events = (event for work in package.works for uid, event in work.history if uid in package.own_events)
    return _renames(
        (each.at, each.before, each.after) for each in events if (each.name, each.action) == (table, CHANGE_COLUMNS)
    )


def renamed_in_project(project: Project, table_id: int, since: str) -> dict[str, str]:
    """With those that earlier merges brought."""
    query = "SELECT at, before, after FROM whole_history WHERE field_id = ? AND action = ? AND at >= ?"
    rows = project.database.execute(query, [table_id, CHANGE_COLUMNS, since])
    read = TableLabel.model_validate_json
    return chained(remembered(project, table_id), _renames((at, read(old), read(new)) for at, old, new in rows))


def remembered(project: Project, table_id: int) -> dict[str, str]:
    return json.loads(project.database.setting(f"former columns {table_id}") or "{}")


def remember(project: Project, table_id: int, former: Mapping[str, str]) -> None:
    if former != remembered(project, table_id):
        project.database.set_setting(f"former columns {table_id}", json.dumps(former))


def chained(first: Mapping[str, str], then: Mapping[str, str]) -> dict[str, str]:
    """Each name that a column has had, with its last."""
    both = {old: then.get(new, new) for old, new in first.items()} | dict(then)
    return {old: new for old, new in both.items() if old != new}


def _renames(changes: Iterable[tuple[str, Entry | None, Entry | None]]) -> dict[str, str]:
    former: dict[str, str] = {}
    for _, before, after in sorted(changes, key=lambda change: change[0]):
        if isinstance(before, TableLabel) and isinstance(after, TableLabel):
            former = chained(former, before.renamed_columns(after))
    return former
