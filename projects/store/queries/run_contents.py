"""What kinds of thing a run's answers hold, judged by its first readings so that a big run costs no more."""

from typing import NamedTuple

from projects.store.database.connections import Database

_LOOKED_AT = 200


class RunContents(NamedTuple):
    confidences: bool = False
    boxes: bool = False
    text: bool = False
    mentions: bool = False
    """Predictions in DocILE's form."""


def run_contents(database: Database, run_id: int) -> RunContents:
    # Members with their default value are not stored, and a quote within a value is escaped.
    query = """
    SELECT max(instr(body, '"confidence":')),
           max(instr(body, '"places":[') OR instr(transcript, '"boxes":[')),
           max(instr(transcript, '"pages":[')),
           max(instr(body, '"mentions":['))
    FROM (SELECT body, transcript FROM main.readings WHERE run_id = ? AND body NOT NULL AND error IS NULL LIMIT ?)
    """
    return RunContents(*map(bool, database.execute(query, [run_id, _LOOKED_AT]).fetchone()))
