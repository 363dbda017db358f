"""Which documents pass a filter. But for `everything`, no query's work follows the size of the project."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from projects.store.classes import CLASS
from projects.store.database.connections import Database
from projects.store.database.covering import covered_in
from projects.store.summaries import ROW_BITS
from schema.documents import STATUSES, DocumentType, Status

BLOCK = 1024
"""The ids that share a row of `tallies`. It is part of the format."""
_TRIGRAM = 3
HAS_OPEN_THREAD = """EXISTS (
    SELECT 1 FROM notes
    WHERE notes.document_id = documents.id AND notes.kind != 'skip'
      AND notes.resolved_at IS NULL AND notes.text != '')"""
_NAMES_AND_TAGS = """
SELECT id, name FROM documents WHERE id IN (SELECT value FROM json_each(:ids))
UNION ALL SELECT document_id, tag FROM tags WHERE document_id IN (SELECT value FROM json_each(:ids))
"""


@dataclass(frozen=True)
class Filter:
    text: str = ""
    """Looked for in names, tags and labelled values. One or two letters are looked for in names alone."""
    statuses: tuple[Status, ...] = ()
    type: DocumentType | None = None
    tag: str | None = None
    class_name: str | None = None
    """Empty for the documents that have no class."""
    with_checked_labels: bool = False
    lacking_first_checks: bool = False
    """With a field that nobody has checked."""
    with_open_threads: bool = False
    """With a note or a question that is not resolved."""


EVERY_DOCUMENT = Filter()


class DocumentFinder:
    def __init__(self, database: Database, wanted: Filter) -> None:
        self._database = database
        self.wanted = wanted
        text = wanted.text.strip().replace("\0", " ")
        self._is_indexed = len(text) >= _TRIGRAM
        by_labels = wanted.with_checked_labels or wanted.lacking_first_checks or wanted.class_name is not None
        self.is_tallied = not (text or by_labels or wanted.with_open_threads)
        """Whether `tallies` are exact, and not merely upper bounds."""
        self._parameters: dict[str, Any] = asdict(wanted) | {
            "text": _quoted(text) if self._is_indexed else text,
            "statuses": json.dumps(wanted.statuses or STATUSES),
        }
        self._status_and_type = _status_and_type(wanted)
        self._condition = _condition(wanted, in_names=bool(text) and not self._is_indexed)

    def tallies(self) -> dict[int, int]:
        """Counts the documents of each block that have the wanted status, type and tag.

        Blocks with none are left out.
        """
        query = (
            f"SELECT block, sum(documents) FROM tallies WHERE tag = coalesce(:tag, '') AND {self._status_and_type}"
            " GROUP BY block HAVING sum(documents) ORDER BY block"
        )
        return dict(self._database.execute(query, self._parameters))

    def everything(self) -> list[int]:
        return self.scan(0, 2**30)[0]

    def scan(self, start: int, stop: int, limit: int = -1) -> tuple[list[int], int]:
        """Returns those with `start <= id < stop` that pass, and where it stopped.

        That is sooner than `stop` if it has looked at `limit` candidates.
        """
        shift = 0
        if self._is_indexed:
            key, shift = "search.rowid", ROW_BITS
            source = f"search CROSS JOIN documents ON id = search.rowid >> {ROW_BITS} WHERE search MATCH :text"
        elif self.wanted.tag:
            key, source = "document_id", "tags CROSS JOIN documents ON id = document_id WHERE tag = :tag"
        elif self.is_tallied and (self.wanted.type or self.wanted.statuses):
            index = "documents_by_type" if self.wanted.type else "documents_by_status"
            key, source = "id", f"documents INDEXED BY {index} WHERE {self._status_and_type}"
        else:
            key, source = "id", "documents NOT INDEXED WHERE true"
        query = f"""
            SELECT json_group_array(id) FILTER (WHERE passes), count(*), max(id)
            FROM (SELECT id, {self._condition} AS passes FROM {source} AND {key} >= :start AND {key} < :stop
                  ORDER BY {key} LIMIT :limit)
        """
        bounds = {"start": start << shift, "stop": stop << shift, "limit": limit}
        found, looked_at, last = self._database.execute(query, self._parameters | bounds).fetchone()
        ids = set(json.loads(found))
        stopped_at = last + 1 if looked_at == limit else stop
        return sorted(ids - self._found_by_hidden_values(ids)), stopped_at

    def _found_by_hidden_values(self, ids: set[int]) -> set[int]:
        """Returns the covered documents that match only by a value, which the index can't tell from a name or tag."""
        covered = ids & covered_in(self._database)
        if not (self._is_indexed and covered):
            return set()
        text = self.wanted.text.strip().casefold()
        shown = self._database.execute(_NAMES_AND_TAGS, {"ids": json.dumps([*covered])})
        return covered - {key for key, each in shown if text in each.casefold()}

    def among(self, ids: Sequence[int]) -> list[int]:
        """Returns those of `ids` that pass, in the order given."""
        if not ids:
            return []
        if self._is_indexed:
            found = set(self.scan(min(ids), max(ids) + 1)[0])
        else:
            query = (
                "SELECT id FROM documents NOT INDEXED"
                f" WHERE id IN (SELECT value FROM json_each(:ids)) AND {self._condition}"
            )
            found = {key for (key,) in self._database.execute(query, self._parameters | {"ids": json.dumps([*ids])})}
        return [key for key in dict.fromkeys(ids) if key in found]


def _quoted(text: str) -> str:
    """Returns the text as one phrase for the search index."""
    return '"' + text.replace('"', '""') + '"'


def _status_and_type(wanted: Filter) -> str:
    """Returns the part of the filter's SQL that also fits the table `tallies`."""
    if not (wanted.statuses or wanted.type):
        return "status != 'removed'"
    status = "status IN (SELECT value FROM json_each(:statuses))"
    return f"{status} AND type = :type" if wanted.type else status


def _condition(wanted: Filter, *, in_names: bool) -> str:
    """Returns the filter as SQL. Its text is left to the search index, unless it is looked for `in_names`."""
    clauses = [_status_and_type(wanted)]
    if wanted.tag:
        clauses.append("EXISTS (SELECT 1 FROM tags WHERE document_id = id AND tag = :tag)")
    if wanted.class_name is not None:
        clauses.append(f"coalesce({CLASS}, '') = :class_name")
    if wanted.with_checked_labels:
        clauses.append("checked > 0")
    if wanted.lacking_first_checks:
        clauses.append("checked_once < total")
    if wanted.with_open_threads:
        clauses.append(HAS_OPEN_THREAD)
    if in_names:
        clauses.append("instr(lower(name), lower(:text))")
    return " AND ".join(clauses)
