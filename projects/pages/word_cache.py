"""Pages' words as JSON files. One that is missing or damaged is just computed again."""

import json
import uuid
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from projects.pages.source import Source
from schema.geometry import Box
from schema.words import PageWords, Word

TEXT_VERSION = "text.5"
"""Part of the keys: raise it whenever the same text layer would give other words."""


def entry(source: Source, page: int, kind: str) -> Path:
    name = source.path.stem
    return source.cache / "words" / name[:2] / f"{name}-{page}-{kind}.json"


def load(path: Path) -> PageWords | None:
    try:
        stored = json.loads(path.read_bytes())
        words = tuple(Word(text, Box(*box), line, confidence) for text, box, line, confidence in stored["words"])
        unread = tuple(Box(*box) for box in stored["unread"])
        return PageWords(**stored | {"words": words, "unread": unread})
    except (OSError, ValueError, KeyError, TypeError):
        return None


def store(path: Path, found: PageWords) -> None:
    stored = {field.name: getattr(found, field.name) for field in fields(found)}
    aside = path.with_suffix(f".{uuid.uuid4().hex[:8]}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        aside.write_text(json.dumps(stored, separators=(",", ":")), encoding="utf-8")
        aside.replace(path)
    except OSError:  # a full disk or a read-only project costs time, not words
        with suppress(OSError):
            aside.unlink()
