"""Checking a project, and repairing what follows from the rest of it."""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from projects.pages.document_files import is_intact
from projects.project import Project
from projects.safety.findings import REPAIR, RESTORE, DoctorFinding, Examination, Remedy
from projects.store.database import backups, faults, files
from projects.store.database.faults import Damaged
from projects.store.queries import derived, inspection
from projects.store.queries.inspection import DocumentFile
from projects.system.progress import Monitor
from schema.labels import Entry, counts

_ONLY_AN_INDEX = re.compile(r"missing from index|entries in index|FTS5")


def examine(folder: str | Path, *, repair: bool = False, monitor: Monitor | None = None) -> Examination:
    """Checks a project and, if asked, repairs it in one transaction after a backup.

    Others may go on working meanwhile.
    """
    monitor = monitor or Monitor()
    folder = backups.folder_of(folder)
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
        finding = DoctorFinding("database", "The database can't be opened", _way_back(folder), [damage.cause])
        return Examination([finding])
    left = {finding.check for finding in after.findings}
    after.repaired = [finding for finding in before.findings if finding.repairable and finding.check not in left]
    return after


def _way_back(folder: Path) -> Remedy:
    if backups.listed(folder):
        return RESTORE
    return Remedy("There is no backup. Put back a copy of your own, or export what can be read, in the format native.")


class _Doctor:
    """Examines a copy of a project, and remembers what a repair of the project itself must do."""

    def __init__(self, copy: Project, monitor: Monitor) -> None:
        self._project = copy
        self._database = copy.database
        self._monitor = monitor
        self._found = Examination()
        self._restore = _way_back(copy.folder)
        self._unreadable_documents: set[int] = set()
        self._stale_documents: set[int] = set()
        self._from_history: dict[tuple[int, int], Entry] = {}

    def examine(self) -> Examination:
        if self._check_pages():
            try:
                documents = self._check_contents()
            except sqlite3.DatabaseError as error:
                if fault := faults.explained(error, self._database.path):
                    raise fault from error
                self._problem("database", "The database lacks a part, or holds nonsense", self._restore, [str(error)])
                return self._found
            self._check_files(documents)
            self._check_stray_files(documents)
        self._check_backups()
        return self._found

    def _problem(self, check: str, what: str, remedy: Remedy, items: Iterable[str]) -> None:
        """Reports a problem, if there are any items."""
        if found := list(items):
            self._found.findings.append(DoctorFinding(check, what, remedy, found))

    def _note(self, check: str, what: str, advice: str, items: list[str]) -> None:
        """Reports something harmless, if there are any items."""
        if items:
            self._found.findings.append(DoctorFinding(check, what, Remedy(advice), items, problem=False))

    def _check_pages(self) -> bool:
        """Returns whether SQLite finds the file sound."""
        flaws = backups.flaws(self._database.connection, self._monitor)
        if all(map(_ONLY_AN_INDEX.search, flaws)):
            either = self._restore._replace(text=f"{REPAIR.text}\n{self._restore.text}", by_repair=True)
            self._problem("indexes", "The database's indexes are damaged", either, flaws)
        else:
            self._problem("database", "The database is damaged", self._restore, flaws)
        return not flaws

    def _check_contents(self) -> list[DocumentFile]:
        """Checks the database's rows, and returns its documents."""
        documents = inspection.document_files(self._database)
        self._found.counts["document"] = sum(not each.is_removed for each in documents)
        broken = inspection.broken_references(self._database)
        self._problem("references", "Rows refer to something that is gone", self._restore, broken)
        if self._check_records():
            self._check_labels()
            self._check_summaries({each.id: each.name for each in documents})
            self._check_runs()
        return documents

    def _check_records(self) -> bool:
        """Returns whether the schemas and the runs' setups can be read, which the other checks rest on."""
        broken = dict.fromkeys(inspection.unreadable_records(self._database, self._monitor))
        rows = [f"{table} row {row}" for table, row in broken]
        self._problem("records", "Stored records can't be read", self._restore, rows)
        return not any(table in ("schemas", "runs") for table, _ in broken)

    def _check_labels(self) -> None:
        needed = self._project.labels.checks_needed
        mendable, lost, differing, miscounted = [], [], [], []
        self._found.counts["label"] = inspection.label_count(self._database)
        for label in inspection.labels(self._database, self._monitor):
            if label.is_stored and label.entry is None:
                self._unreadable_documents.add(label.document_id)
                if label.recorded:
                    self._from_history[label.document_id, label.field_id] = label.recorded
                    mendable.append(label.title)
                else:
                    lost.append(label.title)
            elif label.differs_from_history:
                differing.append(label.title)
            if label.entry and counts(label.entry, needed) != label.counts_as_checked:
                self._stale_documents.add(label.document_id)
                miscounted.append(label.title)
        from_history = REPAIR._replace(text=f"{REPAIR.text} They come back from the history.")
        self._problem("labels", "Labels can't be read", from_history, mendable)
        self._problem("lost_labels", "Labels can't be read, here or in the history", self._restore, lost)
        again = Remedy("Open each document, and restore the label from its history or label it again.")
        self._problem("history", "Labels are not as their history left them", again, differing)
        self._problem("checks", "Labels count as checked when they aren't, or the reverse", REPAIR, miscounted)

    def _check_summaries(self, names: dict[int, str]) -> None:
        self._problem("totals", "The kept counts are wrong", REPAIR, derived.wrong_tallies(self._database))
        try:
            progress, search = derived.wrong_summaries(self._database, self._unreadable_documents, self._monitor)
        except Damaged as damage:  # the pages are sound, so it is the search index's own structure
            self._problem("search", "The search index is damaged", REPAIR, [damage.cause])
            return
        self._stale_documents.update(progress, search)
        self._problem("progress", "Documents show the wrong progress", REPAIR, (names[key] for key in progress))
        self._problem("search", "Searching would miss documents", REPAIR, (names[key] for key in search))

    def _check_runs(self) -> None:
        runs = list(self._project.runs)
        self._found.counts["run"] = len(runs)
        advice = "If one has stopped, resume it in the Evaluate tab or with `truthdesk run --resume --name RUN`."
        self._note("runs", "Runs are unfinished", advice, [run.name for run in runs if run.state != "complete"])

    def _check_files(self, documents: list[DocumentFile]) -> None:
        missing, changed = [], []
        for done, document in enumerate(documents):
            self._monitor.report(done, len(documents), "Checking document files")
            path = self._project.file(document.hash, document.suffix)
            if document.is_removed or is_intact(path):
                continue
            if path.exists():
                changed.append(document.name)
            else:
                missing.append(document.name)
        remedy = Remedy(
            "Add the original files again, with `truthdesk add` or File > Add documents… Their labels are kept."
        )
        self._problem("missing_files", "Documents' files are missing", remedy, missing)
        self._problem("changed_files", "Documents' files have changed or can't be read", remedy, changed)

    def _check_stray_files(self, documents: list[DocumentFile]) -> None:
        known = {document.hash + document.suffix for document in documents}
        found = (path.name for path in (self._project.folder / "documents").glob("*"))
        strays = sorted(name for name in found if name not in known and not name.startswith("."))
        advice = (
            "Adding that is stopped leaves such files, and so does a restore. Add them to the project, "
            "or delete them unless you may go back to a later backup."
        )
        self._note("stray_files", "Files in documents/ belong to no document", advice, strays)

    def _check_backups(self) -> None:
        found = backups.listed(self._project.folder)
        self._found.counts["backup"] = len(found)
        advice = f"Delete them from {files.BACKUPS_NAME}/, and make another with `truthdesk backups --now`."
        self._note("backups", "Backups can't be read", advice, [each.name for each in found if not each.record()])
        advice = f"Restore one to go back to that work, or delete it from {files.BACKUPS_NAME}/ if it isn't wanted."
        apart = [each.name for each in found if each.reason == "replaced"]
        self._note("replaced", "Backups hold work that another copy of the database lacked", advice, apart)

    def repair(self, project: Project) -> None:
        """Repairs the project itself, by what was found in its copy."""
        database = project.database
        checks = {finding.check for finding in self._found.findings}
        with backups.alone(project.folder):
            backups.take(project.folder, "damaged" if "indexes" in checks else "before-repair", self._monitor)
        with database.transaction():
            if "indexes" in checks:
                derived.rebuild_indexes(database)
            if checks & {"indexes", "search"}:
                derived.rebuild_search_index(database)
            for key, entry in self._from_history.items():
                project.labels.put_back(key, entry)
            stale = self._stale_documents | self._unreadable_documents
            for done, document_id in enumerate(stale):
                self._monitor.report(done, len(stale), "Repairing")
                with suppress(ValueError):  # a label that only a backup can mend
                    derived.rebuild_document(database, project.labels, document_id)
            derived.rebuild_tallies(database)
