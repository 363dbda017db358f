"""A big run's verdicts in `cache/`, each under a hash of all that it follows from, so that none can be stale.

With it, scoring a run again takes a third of the time.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from pydantic_core import from_json

from evaluation.scoring.outcomes import UNREAD, DocumentScore, FieldVerdicts
from projects.system.hashing import code_hash
from projects.system.writing import written_aside
from schema.fields import Schema
from schema.values.verdicts import Verdict

WORTH_CACHING = 500
"""Fewer documents than this are scored in a blink."""
_RULES = ("evaluation/scoring/*.py", "projects/pairing/*.py", "schema/**/*.py", "resources/locales/*.toml")
"""The code and word lists that give verdicts."""


class VerdictCache:
    """Holds the verdicts of one repeat of one run, by their documents' fingerprints."""

    def __init__(self, folder: Path, run_id: int, repeat: int, schema: Schema) -> None:
        self._path = folder / "verdicts" / f"{run_id}-{repeat}.json"
        self._stamp = hashlib.sha256(code_hash(*_RULES) + schema.to_json().encode()).hexdigest()
        self._loaded = self._load()
        self._in_use: dict[str, FieldVerdicts] = {}
        self._added = 0

    def get(self, fingerprint: str) -> FieldVerdicts | None:
        if found := self._loaded.get(fingerprint):
            self._in_use[fingerprint] = found
        return found

    def add(self, fingerprint: str, score: DocumentScore) -> None:
        """Notes a document's verdicts, unless they follow from more than its fingerprint covers."""
        verdicts = tuple(score.verdicts.get(field.name, UNREAD) for field in score.schema.fields)
        if score.inputs.has_extra_fields or any(verdict.by_context for verdict in verdicts):
            return
        self._added += fingerprint not in self._in_use
        self._in_use[fingerprint] = FieldVerdicts((*score.spellings.values(), *score.unknown_fields), verdicts)

    def save(self) -> None:
        """Writes the verdicts that were asked for or added, if enough of them are new."""
        if self._added < WORTH_CACHING:
            return
        # Many documents fare alike, so each verdict, list of names and pattern is written once and then numbered.
        verdicts: dict[Verdict, int] = {}
        names: dict[tuple[str, ...], int] = {}
        patterns: dict[FieldVerdicts, int] = {}
        documents = {key: patterns.setdefault(each, len(patterns)) for key, each in self._in_use.items()}
        numbered = [
            (names.setdefault(written, len(names)), [verdicts.setdefault(each, len(verdicts)) for each in found])
            for written, found in patterns
        ]
        # A project that can't be written to is scored all the same.
        with suppress(OSError), written_aside(self._path, durable=False) as draft:
            draft.write_text(json.dumps([self._stamp, [*verdicts], [*names], numbered, documents]), encoding="utf-8")

    def _load(self) -> dict[str, FieldVerdicts]:
        """Returns nothing if the file is gone or damaged, or was made by other rules."""
        try:
            stamp, verdicts, names, numbered, documents = from_json(self._path.read_bytes())
            if stamp != self._stamp:
                return {}
            verdicts = [Verdict(*each) for each in verdicts]
            names = [tuple(each) for each in names]
            patterns = [FieldVerdicts(names[at], tuple(verdicts[each] for each in found)) for at, found in numbered]
            return {fingerprint: patterns[at] for fingerprint, at in documents.items()}
        except (OSError, ValueError, TypeError, LookupError):
            return {}
