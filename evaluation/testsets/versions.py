"""The versions that a project has frozen."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from evaluation.testsets.content import SHORT_HASH
from evaluation.testsets.shapes import VersionJson
from evaluation.testsets.verifying import FrozenSet, open_set
from projects.project import Project
from projects.store.database import setting_keys
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.model import Model
from schema.text import clean


class Version(Model):
    name: str
    hash: str
    truth_hash: str | None = None
    """Its hash without the bytes of its clean copies. An older version has no such copies."""
    path: str
    relative: str | None = None
    """From the project's folder, for when the two have moved together."""
    frozen: str
    documents: int
    labels: int
    splits: dict[str, int] = {}
    field_ids: dict[str, int] = {}
    """By their names in the version. A field that is renamed keeps its id."""
    last_event: int | None = None
    """The end of the project's history then. Without it, only the clock tells which renames came later."""
    class_renames: int = 0
    """How often the project had renamed classes by then."""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.hash[:SHORT_HASH]})"

    def holds(self, truth_hash: str) -> bool:
        return truth_hash == (self.truth_hash or self.hash)

    def folder(self, project: Project) -> Path:
        beside = project.folder / self.relative if self.relative else None
        return beside.resolve() if beside and beside.is_dir() and not Path(self.path).is_dir() else Path(self.path)

    def listed(self, project: Project) -> dict[str, Any]:
        """Returns its JSON, with the folder in which it is now."""
        return self.but(path=str(self.folder(project))).shape().as_json()

    def shape(self) -> VersionJson:
        return VersionJson(**self.model_dump(include=set(VersionJson.model_fields)))


def versions(project: Project) -> list[Version]:
    """Returns the project's versions, the oldest first."""
    return [Version(**each) for each in json.loads(project.database.setting(setting_keys.FROZEN_VERSIONS) or "[]")]


def named(project: Project, name: str) -> Version | None:
    return next((each for each in versions(project) if each.name.casefold() == clean(name).casefold()), None)


def refuse_second_content(project: Project, name: str, truth_hash: str) -> None:
    if (known := named(project, name)) and not known.holds(truth_hash):
        raise Refusal(
            f"{known.name} already names other content ({known.hash[:SHORT_HASH]}), and scores may cite it. "
            "Choose a new name."
        )


def remember(project: Project, version: Version) -> None:
    try:
        version = version.but(relative=Path(os.path.relpath(version.path, project.folder)).as_posix())
    except ValueError:  # it is on another drive
        version = version.but(relative=None)
    with project.database.transaction():
        refuse_second_content(project, version.name, version.truth_hash or version.hash)
        known = {each.name.casefold(): each for each in (*versions(project), version)}
        project.database.set_setting(
            setting_keys.FROZEN_VERSIONS, json.dumps([each.model_dump() for each in known.values()])
        )


def find_set(project: Project | None, which: str | Path, monitor: Monitor | None = None) -> FrozenSet:
    """Verifies and opens a version of the project by its name, or else any frozen set by its folder."""
    if project and (version := named(project, str(which))):
        folder = version.folder(project)
        if not folder.is_dir():
            raise Refusal(
                f"The test set {version.name} is no longer in {folder}. Give its folder in place of its name."
            )
        return _as_shown(open_set(folder, version.hash, monitor), project)
    if project and not os.path.lexists(which):
        names = ", ".join(each.name for each in versions(project)) or "none"
        raise Refusal(f"{which} is neither a folder nor a version of this project. Its versions are: {names}.")
    return _as_shown(open_set(which, None, monitor), project)


def _as_shown(frozen: FrozenSet, project: Project | None) -> FrozenSet:
    """Returns the set without the documents that the project covers, since it has its own copy of their labels."""
    covered = set(project.documents.hashes(project.covered).values()) if project else set()
    left_out = tuple(each for each in frozen.content.members if each.document.hash in covered)
    if not left_out:
        return frozen
    members = [each for each in frozen.content.members if each.document.hash not in covered]
    return frozen._replace(content=replace(frozen.content, members=members), covered=left_out)
