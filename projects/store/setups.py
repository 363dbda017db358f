"""The setups and prompts that a project keeps, by name."""

from projects.store.database.connections import Database
from projects.system.api_keys import refuse_keys
from schema.errors import Refusal
from schema.limits import STORED
from schema.runs import Setup


class _Named:
    _noun: str

    def __init__(self, database: Database) -> None:
        self._database = database

    def _bodies(self) -> dict[str, str]:
        return dict(self._database.execute(f"SELECT name, body FROM {self._noun}s ORDER BY name").fetchall())

    def _put(self, name: str, body: str) -> None:
        if not name.strip():
            raise Refusal(f"A {self._noun} needs a name.")
        with self._database.transaction():
            self._database.execute(f"INSERT OR REPLACE INTO {self._noun}s VALUES (?, ?)", [name.strip(), body])

    def delete(self, name: str) -> None:
        with self._database.transaction():
            self._database.execute(f"DELETE FROM {self._noun}s WHERE name = ?", [name])


class Setups(_Named):
    _noun = "setup"

    def all(self) -> dict[str, Setup]:
        return {name: Setup.model_validate_json(body, context=STORED) for name, body in self._bodies().items()}

    def save(self, name: str, setup: Setup) -> None:
        """Stores a setup, in place of one of the same name. Runs keep the copy that they began with."""
        refuse_keys(setup.options)
        self._put(name, setup.to_json())


class Prompts(_Named):
    _noun = "prompt"

    def all(self) -> dict[str, str]:
        return self._bodies()

    def save(self, name: str, text: str) -> None:
        if not text.strip():
            raise Refusal("A prompt needs some text.")
        refuse_keys(text, "The prompt")
        self._put(name, text)
