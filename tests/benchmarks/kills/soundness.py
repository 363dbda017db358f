"""What must be true of any project, and what it holds in a form that can be compared."""

import hashlib
import re

_VOLATILE = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+\+00:00|\b[0-9a-f]{24}\b")
"""Times and uids."""
_SETTINGS = "SELECT * FROM settings WHERE key NOT IN ('revision', 'writer') AND key NOT LIKE 'saved/%'"


def unsound(project):
    """What the doctor finds, and the same asked directly, in case the doctor is wrong."""
    from projects.safety.doctor import examine

    yield from (f"Doctor: {each.what}" for each in examine(project.folder).findings if each.problem)
    database = project.database
    yield from (f"SQLite: {said}" for said in database.column("PRAGMA integrity_check") if said != "ok")
    yield from (f"A row of {table} refers to nothing." for table in database.column("PRAGMA foreign_key_check"))
    for document in project.documents:
        last = {event.name: event.after for event in project.labels.history(document.id)}
        if {name: entry for name, entry in last.items() if entry} != project.labels.get(document.id).entries:
            yield f"The labels of {document.name} are not what its history ends with."
        path = project.source(document).path
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != document.hash:
            yield f"The file of {document.name} is missing or has changed."


def leftovers(folder):
    """Drafts are hidden, or have a suffix that says so."""
    drafts = (path for path in folder.rglob("*") if path.name.startswith(".") or path.suffix in (".new", ".part"))
    return [path.relative_to(folder).as_posix() for path in drafts if path.name not in (".lock", ".locks")]


def steady(value):
    return _VOLATILE.sub("_", str(value))


def rows(project, query):
    return sorted(map(steady, project.database.execute(query)))


def every_table(project):
    names = [name for _, name, kind, *_ in project.database.execute("PRAGMA main.table_list") if kind == "table"]
    found = {name: rows(project, f"SELECT * FROM {name}") for name in names if not name.startswith("sqlite_")}
    return found | {
        "settings": rows(project, _SETTINGS),
        "format": rows(project, "SELECT name, sql FROM sqlite_schema") + project.database.column("PRAGMA user_version"),
    }
