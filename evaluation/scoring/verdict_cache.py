"""A run's verdicts in `cache/`, each under a hash of all that it follows from, so that none can be stale."""

import hashlib
import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

from pydantic_core import from_json

from evaluation.scoring.outcomes import Findings
from schema.fields import Schema
from schema.values.verdicts import Verdict


class VerdictCache:
    def __init__(self, folder: Path, run_id: int, repeat: int, schema: Schema) -> None:
        self._path = folder / "verdicts" / f"{run_id}-{repeat}.json"
        self._stamp = hashlib.sha256(_rules() + schema.to_json().encode()).hexdigest()

    def load(self) -> dict[str, Findings]:
        """By the document's fingerprint. Empty if the file is gone or damaged, or was made by other rules."""
        try:
            stamp, verdicts, names, patterns, documents = from_json(self._path.read_bytes())
            if stamp != self._stamp:
                return {}
            verdicts, names = [Verdict(*each) for each in verdicts], [tuple(each) for each in names]
            patterns = [Findings(names[written], tuple(verdicts[at] for at in found)) for written, found in patterns]
            return {fingerprint: patterns[at] for fingerprint, at in documents.items()}
        except (OSError, ValueError, TypeError, LookupError):
            return {}

    def save(self, documents: Mapping[str, Findings]) -> None:
        verdicts: dict[Verdict, int] = {}
        names: dict[tuple[str, ...], int] = {}
        patterns: dict[Findings, int] = {}
        numbered = {key: patterns.setdefault(each, len(patterns)) for key, each in documents.items()}
        spelt = [
            (names.setdefault(written, len(names)), [verdicts.setdefault(each, len(verdicts)) for each in found])
            for written, found in patterns
        ]
        draft = self._path.with_suffix(f".{uuid4().hex}")
        with suppress(OSError):  # a project that can't be written to is scored all the same
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps([self._stamp, [*verdicts], [*names], spelt, numbered]), encoding="utf-8")
            draft.replace(self._path)


@cache
def _rules() -> bytes:
    """Changes with the code and the word lists that judge, and with Python's Unicode tables."""
    here = Path(__file__).parent
    sources = [here / "outcomes.py", *sorted((here.parents[1] / "schema").rglob("*.py"))]
    sources += sorted((here.parents[1] / "resources" / "locales").glob("*.toml"))
    return hashlib.sha256(b"".join(each.read_bytes() for each in sources) + sys.version.encode()).digest()
