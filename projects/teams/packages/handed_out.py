"""The work packages that a project was split into, and which of them have come back."""

import json
from collections.abc import Sequence

from projects.project import Project
from projects.store.database import setting_keys
from schema.model import Model


class HandedOut(Model):
    id: str
    name: str
    documents: int
    at: str

    def is_merged(self, project: Project) -> bool:
        return project.database.setting(setting_keys.merged_package(self.id)) is not None


def handed_out(project: Project) -> list[HandedOut]:
    """Returns the packages, the oldest first."""
    return [HandedOut(**each) for each in json.loads(project.database.setting(setting_keys.HANDED_OUT) or "[]")]


def record_handed_out(project: Project, packages: Sequence[HandedOut]) -> None:
    if project.read_only:  # which can be split all the same
        return
    with project.database.transaction():
        every = [each.model_dump() for each in (*handed_out(project), *packages)]
        project.database.set_setting(setting_keys.HANDED_OUT, json.dumps(every))
