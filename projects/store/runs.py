"""Runs and their answers, stored as given."""

from collections.abc import Iterable, Iterator

from projects.store.database import Database
from schema.answers import Reading
from schema.errors import Refusal
from schema.model import now
from schema.renames import Renames
from schema.runs import Run, Setup

_LIVE = "document_id NOT IN (SELECT id FROM documents WHERE status = 'removed')"
_SELECT = f"""
SELECT runs.id, name, setup, started, count(document_id), count(body), count(error)
FROM runs LEFT JOIN readings ON run_id = runs.id AND {_LIVE}
"""


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def __iter__(self) -> Iterator[Run]:
        return iter(self._select("GROUP BY runs.id ORDER BY runs.id"))

    def names(self) -> list[str]:
        return self._database.column("SELECT name FROM runs ORDER BY id")

    def named(self, name: str) -> Run | None:
        return next(iter(self._select("WHERE name = ? GROUP BY runs.id", name)), None)

    def get(self, name: str) -> Run:
        run = self.named(name)
        if run is None:
            names = ", ".join(self.names())
            raise Refusal(
                f"There is no run named {name}. " + (f"The runs are: {names}." if names else "There are none.")
            )
        return run

    def _select(self, rest: str, *parameters: str) -> list[Run]:
        rows = self._database.execute(f"{_SELECT} {rest}", parameters)
        return [
            Run(
                id=run_id,
                name=name,
                setup=Setup.model_validate_json(setup),
                started=started,
                planned=planned,
                finished=finished,
                errors=errors,
            )
            for run_id, name, setup, started, planned, finished, errors in rows
        ]

    def start(self, name: str, setup: Setup, document_ids: Iterable[int], *, replace: bool = False) -> Run:
        """Records a run and the documents that it is to read."""
        if not name.strip():
            raise Refusal("A run needs a name.")
        with self._database.transaction():
            if replace:
                self.delete(name)
            elif self.named(name):
                raise Refusal(f"A run named {name} exists. Choose another name, or replace it (--force).")
            cursor = self._database.execute(
                "INSERT INTO runs (name, setup, started) VALUES (?, ?, ?)", [name, setup.to_json(), now()]
            )
            for document_id in document_ids:
                self._database.execute(
                    "INSERT INTO readings (run_id, document_id) VALUES (?, ?)", [cursor.lastrowid, document_id]
                )
        return self.get(name)

    def store(self, run_id: int, document_id: int, reading: Reading, seconds: float | None = None) -> None:
        with self._database.transaction():
            self._database.execute(
                "UPDATE readings SET body = ?, error = ?, seconds = ? WHERE run_id = ? AND document_id = ?",
                [reading.to_json(), reading.error, seconds, run_id, document_id],
            )

    def unfinished(self, run_id: int) -> list[int]:
        return self._database.column(
            f"SELECT document_id FROM readings WHERE run_id = ? AND body IS NULL AND {_LIVE} ORDER BY 1", [run_id]
        )

    def reading(self, run_id: int, document_id: int) -> Reading | None:
        body = self._database.value(
            "SELECT body FROM readings WHERE run_id = ? AND document_id = ?", [run_id, document_id]
        )
        return Reading.model_validate_json(body) if body else None

    def readings(self, run_id: int) -> dict[int, Reading]:
        """The finished readings, by document id."""
        rows = self._database.execute(
            f"SELECT document_id, body FROM readings WHERE run_id = ? AND body IS NOT NULL AND {_LIVE} ORDER BY 1",
            [run_id],
        )
        return {document_id: Reading.model_validate_json(body) for document_id, body in rows}

    def delete(self, name: str) -> None:
        with self._database.transaction():
            self._database.execute("DELETE FROM runs WHERE name = ?", [name])

    def rename_answers(self, renames: Renames) -> None:
        """Keeps stored answers with the fields that they answer."""
        with self._database.transaction():
            for rowid, body in self._database.execute(
                "SELECT rowid, body FROM readings WHERE body NOT NULL"
            ).fetchall():
                renamed = renames.reading(Reading.model_validate_json(body))
                self._database.execute("UPDATE readings SET body = ? WHERE rowid = ?", [renamed.to_json(), rowid])
