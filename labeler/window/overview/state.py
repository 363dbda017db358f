"""Reads what the Project tab shows. It holds counts and names, and never a label's value."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from evaluation.testsets.versions import Version, versions
from labeler.window.session.lately import Transfer
from projects.project import Project
from projects.review.disagreements import disagreements
from projects.store.database import backups, setting_keys
from projects.teams.packages.handed_out import HandedOut, handed_out
from projects.teams.packages.package import PackageOrigin
from schema.fields import Schema
from schema.runs import Run


class FrozenVersion(NamedTuple):
    version: Version
    folder: Path | None
    """None if it is no longer where it was written."""
    edited: int | None
    """The documents whose labels were edited since. None for a version that doesn't record when it was made."""


class ProjectState(NamedTuple):
    schema: Schema
    documents: int
    pages: int
    checked: int
    skipped: int
    partly_checked: int
    runs: list[Run]
    imported: Transfer | None
    exported: Transfer | None
    edited_since_export: int
    versions: list[FrozenVersion]
    checkers: list[tuple[str, int]]
    """Each person, and in how many documents they checked a label."""
    packages: list[tuple[HandedOut, bool]]
    """With whether it was merged."""
    package_of: str
    """The project that this one is a work package of, if any."""
    disagreements: int
    questions: int
    backups: list[backups.Backup]


def read_state(project: Project, imported: Transfer | None, exported: Transfer | None) -> ProjectState:
    whole = project.whole
    documents, checked = whole.documents.counts()
    origin = whole.database.setting(setting_keys.PACKAGE)
    return ProjectState(
        schema=whole.schema,
        documents=documents,
        pages=whole.documents.page_count(),
        checked=checked,
        skipped=whole.documents.skipped_count(),
        partly_checked=max(len(whole.labels.people.by_document()) - checked, 0),
        runs=list(whole.runs),
        imported=imported,
        exported=exported,
        edited_since_export=len(whole.labels.changed_since(exported.last_event)) if exported else 0,
        versions=[_frozen(whole, each) for each in versions(whole)],
        checkers=_checkers(project),
        packages=[(each, each.is_merged(whole)) for each in handed_out(whole)],
        package_of=PackageOrigin.model_validate_json(origin).project_name if origin else "",
        disagreements=len(disagreements(project)),
        questions=project.notes.open_counts()[0],
        backups=backups.listed(whole.folder),
    )


def _frozen(project: Project, version: Version) -> FrozenVersion:
    folder = version.folder(project)
    edited = None if version.last_event is None else len(project.labels.changed_since(version.last_event))
    return FrozenVersion(version, folder if folder.is_dir() else None, edited)


def _checkers(project: Project) -> list[tuple[str, int]]:
    documents = Counter[str]()
    for people, times in Counter(project.labels.people.by_document().values()).items():
        documents.update({name: times for _, names in people.checks for name in names})
    return documents.most_common()
