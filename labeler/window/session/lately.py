"""When a project was last imported into, exported and checked on this computer, and how long ago something was."""

import json
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from labeler.window.kit.preferences import Preferences
from projects.project import Project
from schema.model import now
from schema.wording import plural

Kind = Literal["import", "export"]


class Transfer(NamedTuple):
    at: str
    format: str
    path: str
    documents: int
    last_event: int
    """The end of the project's history then."""


class Examined(NamedTuple):
    at: str
    problems: int


def note_transfer(project: Project, kind: Kind, format: str, path: object, documents: int) -> None:
    """Keeps it among the preferences: its path is this computer's, and a read-only project can be exported."""
    transfer = Transfer(now(), format, str(path), documents, project.whole.labels.last_event)
    Preferences().set(_key(project, kind), json.dumps(transfer))


def last_transfer(project: Project, kind: Kind) -> Transfer | None:
    text = Preferences().text(_key(project, kind))
    return Transfer(*json.loads(text)) if text else None


def note_examination(project: Project, problems: int) -> None:
    Preferences().set(_key(project, "examination"), json.dumps(Examined(now(), problems)))


def last_examination(project: Project) -> Examined | None:
    text = Preferences().text(_key(project, "examination"))
    return Examined(*json.loads(text)) if text else None


def _key(project: Project, kind: str) -> str:
    return f"last_{kind}/{project.database.project_id}"


def ago(when: str | datetime) -> str:
    """Returns "just now", "3 hours ago" or, after a week, "on" and the date."""
    then = (datetime.fromisoformat(when) if isinstance(when, str) else when).astimezone()
    minutes = int((datetime.now(UTC) - then).total_seconds() // 60)
    if minutes >= 7 * 24 * 60:
        return f"on {then:%Y-%m-%d}"
    for unit, length in (("day", 24 * 60), ("hour", 60), ("minute", 1)):
        if minutes >= length:
            return f"{plural(minutes // length, unit)} ago"
    return "just now"
