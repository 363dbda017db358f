"""A big run's verdicts in `cache/`, each under a hash of all that it follows from, so that none can be stale.

With it, scoring a run again takes a seventh of the time, on invoices with line items.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import starmap
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic_core import from_json, to_json

from evaluation.scoring.outcomes import UNREAD, DocumentScore, DocumentVerdicts
from evaluation.scoring.table_verdicts import DocumentTables, TableVerdicts, shared_item
from projects.system.hashing import code_hash
from projects.system.writing import written_aside
from schema.fields import Schema, TableDef
from schema.values.verdicts import Verdict

WORTH_CACHING = 500
"""Fewer documents than this are scored in a blink."""
_RULES = ("evaluation/scoring/*.py", "projects/pairing/*.py", "schema/**/*.py", "resources/locales/*.toml")
"""The code and word lists that give verdicts."""
_DAMAGE = (ValueError, TypeError, LookupError)
_Value = TypeVar("_Value")


class _Numbered(Generic[_Value]):
    """Numbers values as they come, so that one which many documents have is written once."""

    def __init__(self, values: Iterable[_Value] = ()) -> None:
        self.values = list(values)
        self._numbers = {value: number for number, value in enumerate(self.values)}

    def __getitem__(self, value: _Value) -> int:
        number = self._numbers.setdefault(value, len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number


class VerdictCache:
    """Holds the verdicts of one repeat of one run, by their documents' fingerprints."""

    def __init__(self, folder: Path, run_id: int, repeat: int, schema: Schema) -> None:
        self._path = folder / "verdicts" / f"{run_id}-{repeat}.json"
        self._schema = schema
        self._stamp = hashlib.sha256(code_hash(*_RULES) + schema.to_json().encode()).hexdigest()
        self._names = _Numbered[tuple[str, ...]]()
        self._verdicts = _Numbered[Verdict]()
        self._loaded = self._load()
        self._in_use: dict[str, str] = {}
        """Each document's verdicts as JSON, which takes a tenth of the memory that they would."""
        self._added = 0

    def get(self, fingerprint: str, class_name: str | None) -> DocumentVerdicts | None:
        try:
            names, verdicts, tables, unknown = from_json(self._loaded[fingerprint])
            own = self._schema.of_class(class_name).tables
            found = DocumentVerdicts(
                self._names.values[names],
                tuple(map(self._verdicts.values.__getitem__, verdicts)),
                DocumentTables(tuple(starmap(_table_of, zip(own, tables, strict=True))), tuple(unknown)),
            )
        except _DAMAGE:
            return None
        self._in_use[fingerprint] = self._loaded[fingerprint]
        return found

    def add(self, fingerprint: str, score: DocumentScore) -> None:
        """Notes a document's verdicts, unless they follow from more than its fingerprint covers."""
        verdicts = [score.verdicts.get(field.name, UNREAD) for field in score.schema.fields]
        if (
            score.inputs.has_extra_fields
            or any(each.by_context for each in verdicts)
            or any(each.by_context for each in score.tables)
        ):
            return
        self._added += fingerprint not in self._in_use
        names = self._names[(*score.spellings.values(), *score.unknown_fields)]
        tables = [each[1:] for each in score.tables]
        record = names, [self._verdicts[each] for each in verdicts], tables, score.unknown_tables
        self._in_use[fingerprint] = to_json(record).decode()

    def save(self) -> None:
        """Writes the verdicts that were asked for or added, if enough of them are new."""
        if self._added < WORTH_CACHING:
            return
        # A project that can't be written to is scored all the same.
        with suppress(OSError), written_aside(self._path, durable=False) as draft:
            draft.write_bytes(to_json([self._stamp, self._names.values, self._verdicts.values, self._in_use]))

    def _load(self) -> dict[str, str]:
        """Returns nothing if the file is gone or damaged, or was made by other rules."""
        with suppress(OSError, *_DAMAGE):
            stamp, names, verdicts, documents = from_json(self._path.read_bytes(), cache_strings=False)
            if stamp == self._stamp:
                self._names, self._verdicts = _Numbered(map(tuple, names)), _Numbered(starmap(Verdict, verdicts))
                return documents
        return {}


def _table_of(table: TableDef, members: list[Any]) -> TableVerdicts:
    listed = TableVerdicts(table, *members)
    return listed._replace(
        items=tuple(map(shared_item, map(tuple, listed.items))),
        cells_not_asked=tuple(listed.cells_not_asked),
    )
