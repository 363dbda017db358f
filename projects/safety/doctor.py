"""Checking a project, and repairing what follows from the rest of it."""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from projects.pages.document_files import is_intact
from projects.project import Project
from projects.safety import derived
from projects.safety.findings import REPAIR, RESTORE, Diagnosis, Examination
from projects.store import summaries
from projects.store.database import backups, faults, files
from projects.store.database.faults import Damaged
from projects.store.set_words import GivenWords
from projects.system.progress import Monitor
from schema.answers import Reading
from schema.fields import Schema
from schema.labels import Entry, Label, Row, TableLabel, counts
from schema.model import Model
from schema.runs import Request, Setup

_ONLY_AN_INDEX = re.compile(r"missing from index|entries in index|FTS5")
_LABELS = """
WITH last AS (SELECT document_id, field_id, max(id) AS event FROM history GROUP BY 1, 2),
     pairs AS (SELECT document_id, field_id FROM labels UNION SELECT document_id, field_id FROM last)
SELECT document_id, field_id, documents.name || ' · ' || fields.name, role, labels.checked,
       (SELECT CAST(body AS BLOB) FROM whole_labels
        WHERE document_id = pairs.document_id AND field_id = pairs.field_id),
       (SELECT CAST(after AS BLOB) FROM whole_history WHERE id = event)
FROM pairs LEFT JOIN labels USING (document_id, field_id) LEFT JOIN last USING (document_id, field_id)
JOIN documents ON documents.id = document_id JOIN fields ON fields.id = field_id WHERE role != 'removed'
"""
_RECORDS: tuple[tuple[str, str, type[Model]], ...] = (
    ("schemas", "body", Schema),
    ("setups", "body", Setup),
    ("runs", "setup", Setup),
    ("readings", "body", Reading),
    ("readings", "transcript", Reading),
    ("requests", "body", Request),
    ("set_words", "body", GivenWords),
    ("history_rows", "body", Row),
)
_ENTRIES = (("history", "before"), ("history", "after"), ("opinions", "entry"), ("opinions", "against"))
_EVERY = 500


def examine(folder: str | Path, *, repair: bool = False, monitor: Monitor | None = None) -> Examination:
    """Others may go on working meanwhile. A repair is one transaction, after a backup."""
    monitor, folder = monitor or Monitor(), backups.folder_of(folder)
    try:
        with Project.open(folder) as project:
            with project.passing_copy(monitor) as copy:
                doctor = _Doctor(copy, monitor)
                before = doctor.examine()
            if not (repair and any(finding.repairable for finding in before.findings)):
                return before
            doctor.repair(project)
            with project.passing_copy(monitor) as copy:
                after = _Doctor(copy, monitor).examine()
    except Damaged as damage:
        return Examination([Diagnosis("database", "The database can't be opened", _way_back(folder), [damage.cause])])
    left = {finding.check for finding in after.findings}
    after.repaired = [finding for finding in before.findings if finding.repairable and finding.check not in left]
    return after


def _way_back(folder: Path) -> str:
    if backups.listed(folder):
        return RESTORE
    return "There is no backup. Put back a copy of your own, or export what can be read, in the format native."


class _Doctor:
    def __init__(self, project: Project, monitor: Monitor) -> None:
        self._project, self._database, self._monitor = project, project.database, monitor
        self._stream = project.database.connection.execute
        """For tables too big to fetch at once. The database is a copy, so no one waits."""
        self._found = Examination()
        self._restore = _way_back(project.folder)
        self._unreadable: set[int] = set()
        """This and `_stale` are documents."""
        self._stale: set[int] = set()
        self._from_history: dict[tuple[int, int], Entry] = {}

    def examine(self) -> Examination:
        if self._pages_are_sound():
            try:
                documents = self._database.execute("SELECT id, name, hash, suffix, status FROM documents").fetchall()
                self._found.counts["document"] = sum(row[4] != "removed" for row in documents)
                self._references()
                if self._records():
                    self._labels()
                    self._summaries({row[0]: row[1] for row in documents})
                    self._runs()
            except sqlite3.DatabaseError as error:
                if fault := faults.explained(error, self._database.path):
                    raise fault from error
                self._add("database", "The database lacks a part, or holds nonsense", self._restore, [str(error)])
                return self._found
            self._files(documents)
        self._backups()
        return self._found

    def _add(self, check: str, what: str, fix: str, items: Iterable[str], *, problem: bool = True) -> None:
        if items := list(items):
            self._found.findings.append(Diagnosis(check, what, fix, items, problem))

    def _pages_are_sound(self) -> bool:
        flaws = backups.flaws(self._database.connection, self._monitor)
        if all(map(_ONLY_AN_INDEX.search, flaws)):
            self._add("indexes", "The database's indexes are damaged", f"{REPAIR}\n{self._restore}", flaws)
        else:
            self._add("database", "The database is damaged", self._restore, flaws)
        return not flaws

    def _references(self) -> None:
        broken = self._database.execute("PRAGMA foreign_key_check")
        rows = (f"{table}{f' row {row}' if row else ''} to {parent}" for table, row, parent, _ in broken)
        self._add("references", "Rows refer to something that is gone", self._restore, rows)

    def _records(self) -> bool:
        """False if the schema or a run's setup can't be read, which the other checks rest on."""
        broken = []
        for table, column, model in _RECORDS:
            query = f"SELECT rowid, CAST({column} AS BLOB) FROM {table} WHERE {column} NOT NULL"
            for row, body in self._stream(query):
                self._pace(row, f"Checking {table}")
                try:
                    model.model_validate_json(body)
                except ValueError:
                    broken.append(f"{table} row {row}")
        for table, column in _ENTRIES:
            # A removed field no longer says whether it was a table, and nothing reads its rows.
            for row, role, body in self._stream(
                f"SELECT {table}.id, role, CAST({column} AS BLOB) FROM {table} JOIN fields ON fields.id = field_id"
                f" WHERE {column} NOT NULL AND role != 'removed'"
            ):
                self._pace(row, f"Checking {table}")
                if _parsed(role, body) is None:
                    broken.append(f"{table} row {row}")
        self._add("records", "Stored records can't be read", self._restore, dict.fromkeys(broken))
        return not any(each.startswith(("schemas", "runs")) for each in broken)

    def _pace(self, row: int, doing: str) -> None:
        if row % _EVERY == 0:
            self._monitor.report(0, 0, doing)

    def _labels(self) -> None:
        needed, total = self._project.labels.checks_needed, self._database.value("SELECT count(*) FROM labels")
        mendable, lost, differing, miscounted = (list[str]() for _ in range(4))
        self._found.counts["label"] = self._database.value(backups.COUNTS["labels"])
        for done, (document, field, name, role, checked, body, last) in enumerate(self._stream(_LABELS)):
            if done % _EVERY == 0:
                self._monitor.report(min(done, total), total, "Checking labels")
            entry = _parsed(role, body)
            recorded = entry if body == last else _parsed(role, last)
            if body is not None and entry is None:
                self._unreadable.add(document)
                if recorded:
                    self._from_history[document, field] = recorded
                (mendable if recorded else lost).append(name)
            elif entry != recorded and (recorded or last is None):
                differing.append(name)
            if entry and counts(entry, needed) != checked:
                self._stale.add(document)
                miscounted.append(name)
        self._add("labels", "Labels can't be read", f"{REPAIR} They come back from the history.", mendable)
        self._add("lost_labels", "Labels can't be read, here or in the history", self._restore, lost)
        again = "Open each document, and restore the label from its history or label it again."
        self._add("history", "Labels are not as their history left them", again, differing)
        self._add("checks", "Labels count as checked when they aren't, or the reverse", REPAIR, miscounted)

    def _summaries(self, names: dict[int, str]) -> None:
        self._add("totals", "The kept counts are wrong", REPAIR, derived.wrong_tallies(self._database))
        try:
            progress, search = derived.wrong_summaries(self._database, self._unreadable, self._monitor)
        except Damaged as damage:  # the pages are sound, so it is the search index's own structure
            self._add("search", "The search index is damaged", REPAIR, [damage.cause])
            return
        self._stale.update(progress, search)
        self._add("progress", "Documents show the wrong progress", REPAIR, (names[key] for key in progress))
        self._add("search", "Searching would miss documents", REPAIR, (names[key] for key in search))

    def _runs(self) -> None:
        runs = list(self._project.runs)
        self._found.counts["run"] = len(runs)
        fix = "If one has stopped, resume it in the Evaluate tab or with `truthdesk run --resume --name RUN`."
        self._add("runs", "Runs are unfinished", fix, (r.name for r in runs if r.state != "complete"), problem=False)

    def _files(self, documents: list[tuple[int, str, str, str, str]]) -> None:
        missing, changed = list[str](), list[str]()
        for done, (_, name, digest, suffix, status) in enumerate(documents):
            self._monitor.report(done, len(documents), "Checking document files")
            if status != "removed" and not is_intact(path := self._project.file(digest, suffix)):
                (changed if path.exists() else missing).append(name)
        fix = "Add the original files again, with `truthdesk add` or File > Add documents… Their labels are kept."
        self._add("missing_files", "Documents' files are missing", fix, missing)
        self._add("changed_files", "Documents' files have changed or can't be read", fix, changed)
        known = {digest + suffix for _, _, digest, suffix, _ in documents}
        found = (path.name for path in (self._project.folder / "documents").glob("*"))
        strays = sorted(name for name in found if name not in known and not name.startswith("."))
        fix = (
            "Adding that is stopped leaves such files, and so does a restore. Add them to the project, "
            "or delete them unless you may go back to a later backup."
        )
        self._add("stray_files", "Files in documents/ belong to no document", fix, strays, problem=False)

    def _backups(self) -> None:
        found = backups.listed(self._project.folder)
        self._found.counts["backup"] = len(found)
        fix = f"Delete them from {files.BACKUPS_NAME}/, and make another with `truthdesk backups --now`."
        self._add("backups", "Backups can't be read", fix, (b.name for b in found if not b.record()), problem=False)
        fix = f"Restore one to go back to that work, or delete it from {files.BACKUPS_NAME}/ if it isn't wanted."
        apart = (backup.name for backup in found if backup.reason == "replaced")
        self._add("replaced", "Backups hold work that another copy of the database lacked", fix, apart, problem=False)

    def repair(self, project: Project) -> None:
        """In the project itself, by what was found in its copy."""
        database = project.database
        checks = {finding.check for finding in self._found.findings}
        with backups.alone(project.folder):
            backups.take(project.folder, "damaged" if "indexes" in checks else "before-repair", self._monitor)
        with database.transaction():
            if "indexes" in checks:
                database.execute("REINDEX")
            if checks & {"indexes", "search"}:
                derived.rebuild_search_index(database)
            for key, entry in self._from_history.items():
                project.labels.put_back(key, entry)
            stale = self._stale | self._unreadable
            for done, document in enumerate(stale):
                self._monitor.report(done, len(stale), "Repairing")
                with suppress(ValueError):  # a label that only a backup can mend
                    _recount(project, document)
            derived.rebuild_tallies(database)


def _recount(project: Project, document: int) -> None:
    labels, database = project.labels, project.database
    for name, entry in labels.get(document).entries.items():
        database.execute(
            "UPDATE labels SET checked = ? WHERE document_id = ? AND field_id IN"
            " (SELECT id FROM fields WHERE name = ? AND role != 'removed')",
            [counts(entry, labels.checks_needed), document, name],
        )
    summaries.refresh(database, document)
    summaries.index_all_rows(database, document)
    database.execute("INSERT INTO changes (document_id) VALUES (?)", [document])  # for open scores


def _parsed(role: str, body: bytes | None) -> Entry | None:
    try:
        return (TableLabel if role == "table" else Label).model_validate_json(body or b"")
    except ValueError:
        return None
