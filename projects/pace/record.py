"""Whether a person's pace is shown, and what became of the suggestions that they were offered.

The history has no trace of a suggestion that was overruled, so the counts lie in the project's cache, which no export,
package or backup takes along.
"""

import json
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from projects.project import Project
from projects.store.database import setting_keys
from projects.system.writing import written_aside
from schema.labels import person
from schema.model import now

LATEST_DOCUMENTS = 50
_OFF = "off"


class Tally(NamedTuple):
    accepted: int = 0
    decided: int = 0


class PaceRecord:
    def __init__(self, project: Project, who: str) -> None:
        self._database = project.database
        self._key = setting_keys.pace(person(who))
        self._file = project.cache / "pace" / f"{sha256(person(who).encode()).hexdigest()[:16]}.json"

    @property
    def is_on(self) -> bool:
        return bool(self._database.setting(self._key) != _OFF)

    @property
    def since(self) -> str:
        """When it was last turned on, or nothing. Work from before then is not looked at."""
        return str(self._database.setting(self._key) or "")

    def turn_on(self) -> None:
        if not self.is_on:
            self._database.set_setting(self._key, now())

    def turn_off(self) -> None:
        self._database.set_setting(self._key, _OFF)
        with suppress(OSError):
            self._file.unlink()

    def note(self, visit: str, tally: Tally) -> None:
        """Stores the counts of one visit to a document, in place of that visit's earlier ones."""
        if not self.is_on:
            return
        visits = {**self._visits(), visit: tally}
        latest = dict(list(visits.items())[-LATEST_DOCUMENTS:])
        with suppress(OSError), written_aside(self._file, durable=False) as draft:
            draft.write_text(json.dumps(latest), encoding="utf-8")

    def tally(self) -> Tally:
        visits = self._visits().values()
        return Tally(sum(each.accepted for each in visits), sum(each.decided for each in visits))

    def _visits(self) -> dict[str, Tally]:
        try:
            stored = json.loads(self._file.read_bytes())
            return {visit: Tally(int(accepted), int(decided)) for visit, (accepted, decided) in stored.items()}
        except (OSError, ValueError, TypeError, AttributeError):
            return {}
