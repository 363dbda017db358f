"""Runs and their answers, stored as given."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from projects.store.asked import Asked
from projects.store.database.connections import Database
from projects.system.api_keys import refuse_keys
from projects.system.parking import Fetched
from schema.answers import Reading
from schema.errors import Refusal
from schema.limits import STORED
from schema.model import now
from schema.runs import FIRST, Request, Round, Run, Setup
from schema.values.renames import Renames
from schema.values.unasked import Unasked

_LIVE = "document_id NOT IN (SELECT id FROM documents WHERE status = 'removed')"
_FIRST = "(repeat = 1 AND sweep = 0)"
_ROUND = "run_id = ? AND repeat = ? AND sweep = ?"
_REMOVED = "document_id IN (SELECT id FROM documents WHERE status = 'removed')"
# Each count reads an index alone, since the window asks after every edit. With `main`, covered documents count too.
_COUNT = "SELECT count(*) FROM main.readings WHERE run_id = runs.id"
_UNFINISHED = (
    "SELECT count(*) FROM main.readings INDEXED BY readings_unfinished WHERE run_id = runs.id AND body IS NULL"
)
_FAILED = "SELECT count(*) FROM main.readings INDEXED BY readings_failed WHERE run_id = runs.id AND error NOT NULL"
_SELECT = f"""
SELECT id, name, setup, started, repeats, measure, concurrency, record,
       coalesce((SELECT documents FROM run_sizes WHERE run_id = runs.id), 0)
           - ({_COUNT} AND {_FIRST} AND {_REMOVED}) AS planned,
       ({_UNFINISHED} AND {_FIRST} AND {_LIVE}) AS unfinished,
       ({_FAILED} AND {_FIRST} AND {_LIVE}) AS errors,
       ({_UNFINISHED} AND NOT {_FIRST} AND {_LIVE}) AS later_unfinished,
       ({_FAILED} AND NOT {_FIRST} AND {_LIVE}) AS later_errors
FROM runs
"""
_ANSWER = f"SELECT 1 FROM readings WHERE {_FIRST} AND body NOT NULL AND error IS NULL"
_SCHEMA = "(SELECT max(id) FROM schemas)"
_TRANSCRIPT = {"pages", "reply"}


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def __iter__(self) -> Iterator[Run]:
        return iter(self._select("ORDER BY id"))

    def names(self) -> list[str]:
        return self._database.column("SELECT name FROM runs ORDER BY id")

    def setups(self) -> dict[str, Setup]:
        """Returns each run's setup by its name, without the counting that a whole `Run` takes."""
        rows = self._database.execute("SELECT name, setup FROM runs ORDER BY id")
        return {name: Setup.model_validate_json(setup, context=STORED) for name, setup in rows}

    def named(self, name: str) -> Run | None:
        return next(iter(self._select("WHERE name = ?", name)), None)

    def get(self, name: str) -> Run:
        run = self.named(name)
        if run is None:
            raise no_such_run(name, self.names())
        return run

    def _select(self, rest: str, *parameters: str) -> list[Run]:
        rows = self._database.execute(f"{_SELECT} {rest}", parameters)
        columns = [each[0] for each in rows.description]
        return [_run(dict(zip(columns, row, strict=True))) for row in rows]

    def start(
        self,
        name: str,
        setup: Setup,
        document_ids: Iterable[int],
        *,
        replace: bool = False,
        repeats: int = 1,
        measure: Sequence[int] = (),
        concurrency: int | None = None,
        record: dict[str, Any] | None = None,
    ) -> Run:
        """Records a run and the documents that it is to read."""
        if not name.strip():
            raise Refusal("A run needs a name.")
        refuse_keys(setup.options)
        with self._database.transaction():
            if replace:
                self.delete(name)
            elif self.named(name):
                raise Refusal(f"A run named {name} exists. Choose another name, or replace it (--force).")
            self._database.execute(
                "INSERT INTO runs (name, setup, started, repeats, measure, concurrency, record)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                [name, setup.to_json(), now(), repeats, json.dumps([*measure]), concurrency, json.dumps(record or {})],
            )
            self.plan(self.get(name), document_ids)
        return self.get(name)

    def plan(self, run: Run, document_ids: Iterable[int]) -> None:
        """Adds documents to every round of the run. What is still to be read is read by today's schema."""
        rounds = run.rounds
        with self._database.transaction():
            for document_id in document_ids:
                for each in rounds:
                    self._database.execute(
                        "INSERT OR IGNORE INTO readings (run_id, repeat, sweep, document_id) VALUES (?, ?, ?, ?)",
                        [run.id, *each, document_id],
                    )
            self._database.execute(
                f"UPDATE readings SET schema_id = {_SCHEMA} WHERE run_id = ? AND body IS NULL", [run.id]
            )

    def set_record(self, run_id: int, record: dict[str, Any]) -> None:
        with self._database.transaction():
            self._database.execute("UPDATE runs SET record = ? WHERE id = ?", [json.dumps(record), run_id])

    def store(self, run_id: int, document_id: int, reading: Reading, round: Round = FIRST) -> None:
        with self._database.transaction():
            self._database.execute(
                "UPDATE readings SET body = ?, transcript = ?, error = ?,"
                f" schema_id = CASE WHEN body IS NULL THEN schema_id ELSE {_SCHEMA} END"  # read again after an error
                f" WHERE {_ROUND} AND document_id = ?",
                [_body(reading), _transcript(reading), reading.error, run_id, *round, document_id],
            )

    def store_request(self, run_id: int, request: Request, reading: Reading | None) -> None:
        """Stores a request with the reading that it settled, which is None if another try is to follow."""
        with self._database.transaction():
            if not self._database.value("SELECT 1 FROM runs WHERE id = ?", [run_id]):
                raise Refusal("The run was deleted while it was reading.")
            self._database.execute(
                "INSERT INTO requests (run_id, document_id, body) VALUES (?, ?, ?)",
                [run_id, request.document_id, request.to_json()],
            )
            if reading is not None:
                self.store(run_id, request.document_id, reading, request.round)

    def requests(self, run_id: int, document_id: int | None = None, *, raw: bool = True) -> list[Request]:
        """Returns the requests in the order in which they finished. Without `raw`, the replies' texts are left out."""
        body = "body" if raw else "json_remove(body, '$.reply.raw', '$.reply.stderr')"
        of_document = "" if document_id is None else "AND document_id = :document"
        query = f"SELECT {body} FROM requests WHERE run_id = :run {of_document} ORDER BY id"
        rows = self._database.execute(query, {"run": run_id, "document": document_id})
        return [Request.model_validate_json(text) for (text,) in rows]

    def unfinished(self, run_id: int, round: Round = FIRST) -> list[int]:
        return self._database.column(
            f"SELECT document_id FROM readings WHERE {_ROUND} AND body IS NULL AND {_LIVE} ORDER BY 1", [run_id, *round]
        )

    def errors(self, run_id: int, round: Round = FIRST) -> dict[int, str]:
        """Returns the errors' messages, by document id."""
        query = f"SELECT document_id, error FROM readings WHERE {_ROUND} AND error NOT NULL AND {_LIVE} ORDER BY 1"
        return dict(self._database.execute(query, [run_id, *round]).fetchall())

    def reading(self, run_id: int, document_id: int, repeat: int = 1) -> Reading | None:
        row = self._database.execute(
            f"SELECT body, transcript FROM readings WHERE {_ROUND} AND document_id = ? AND body NOT NULL",
            [run_id, *Round(repeat), document_id],
        ).fetchone()
        return reading_of(*row) if row else None

    def readings(self, run_id: int, repeat: int = 1, most: int = -1) -> Mapping[int, Reading]:
        """Returns the finished readings, by document id: all, or at `most` the first so many."""
        rows = self._database.execute(
            "SELECT document_id, body, transcript FROM readings"
            f" WHERE {_ROUND} AND body NOT NULL AND {_LIVE} ORDER BY 1 LIMIT ?",
            [run_id, *Round(repeat), most],
        )
        stored = {document_id: (body, transcript) for document_id, body, transcript in rows}
        return Fetched(stored, lambda key: reading_of(*stored[key]))  # 100,000 parsed readings take gigabytes

    def answering(self, document_id: int) -> list[int]:
        """Returns the ids of the runs that have answers for the document."""
        query = f"SELECT id FROM runs WHERE EXISTS ({_ANSWER} AND run_id = runs.id AND document_id = ?) ORDER BY id"
        return self._database.column(query, [document_id])

    def checked_and_answered(self, run_ids: Sequence[int], most: int) -> list[int]:
        """Returns the newest documents that have a check, and answers in one of these runs."""
        query = (
            "SELECT id FROM documents WHERE (checked OR checked_once) AND status != 'removed' AND EXISTS ("
            f"{_ANSWER} AND run_id IN (SELECT value FROM json_each(?)) AND document_id = documents.id"
            ") ORDER BY id DESC LIMIT ?"
        )
        return self._database.column(query, [json.dumps(run_ids), most]) if run_ids else []

    def unasked(self, run_id: int, repeat: int = 1) -> Callable[[int, Reading | None], Unasked]:
        """Returns a function that tells what a document's reading was not asked."""
        return Asked(self._database, run_id, repeat).of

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
                self._database.execute(
                    "UPDATE readings SET body = ?, transcript = coalesce(transcript, ?) WHERE rowid = ?",
                    [_body(renamed), _transcript(renamed), rowid],
                )


def no_such_run(name: str, names: Sequence[str]) -> Refusal:
    offered = f"The runs are: {', '.join(names)}." if names else "There are none."
    return Refusal(f"There is no run named {name}. {offered}")


def _run(row: dict[str, Any]) -> Run:
    row["finished"] = row["planned"] - row.pop("unfinished")
    for column in ("setup", "measure", "record"):
        row[column] = json.loads(row[column])
    return Run.model_validate(row, context=STORED)


def _body(reading: Reading) -> str:
    return reading.model_dump_json(exclude_defaults=True, exclude=_TRANSCRIPT)


def _transcript(reading: Reading) -> str | None:
    if not (reading.pages or reading.reply):
        return None
    return reading.model_dump_json(exclude_defaults=True, include=_TRANSCRIPT)


def reading_of(body: str, transcript: str | None) -> Reading:
    reading = Reading.model_validate_json(body)
    if transcript is None:
        return reading
    rest = Reading.model_validate_json(transcript)
    return reading.but(pages=rest.pages, reply=rest.reply)
