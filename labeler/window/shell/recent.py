"""The projects that were opened lately, with what each held when it was last closed."""

import json
from pathlib import Path
from typing import NamedTuple

from labeler.window.kit.preferences import Preferences
from projects.project import Project
from schema.model import now

_SEEN = "recent_state"


class RecentProject(NamedTuple):
    folder: Path
    at: str = ""
    documents: int = 0
    checked: int = 0


def recent_projects(preferences: Preferences) -> list[RecentProject]:
    """Opens none of them, since one may be on a slow drive or need an upgrade."""
    seen = _seen(preferences)
    folders = [each for each in preferences.recent if (each / "documents").is_dir() or Project.exists(each)]
    return [RecentProject(folder, *seen.get(str(folder), ())) for folder in folders]


def note_project(preferences: Preferences, folder: Path, documents: int, checked: int) -> None:
    listed = set(map(str, preferences.recent))
    seen = {name: state for name, state in _seen(preferences).items() if name in listed}
    preferences.set(_SEEN, json.dumps(seen | {str(folder): [now(), documents, checked]}))


def _seen(preferences: Preferences) -> dict[str, list]:
    return json.loads(preferences.text(_SEEN) or "{}")
