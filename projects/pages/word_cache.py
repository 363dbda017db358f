"""Pages' words as JSON files. One that is missing or damaged is just computed again."""

import json
import os
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from projects.pages.source import Source
from projects.system.writing import written_aside
from schema.geometry import Box
from schema.words import PageWords, Word

TEXT_VERSION = "text.5"
"""Part of the keys: raise it whenever the same text layer would give other words."""
Entries = tuple[tuple[str, int], ...]


def entry(source: Source, page: int, kind: str) -> Path:
    """Returns the file for a page's words of one kind."""
    name = source.path.stem
    return source.cache / "words" / name[:2] / f"{name}-{page}-{kind}.json"


def entries(source: Source) -> Entries:
    """Returns the name and size of each file that has some of a document's words."""
    name, found = source.path.stem, []
    with suppress(OSError), os.scandir(source.cache / "words" / name[:2]) as files:
        found = [(file.name, file.stat().st_size) for file in files if file.name.startswith(name)]
    return tuple(sorted(found))


def load(path: Path) -> PageWords | None:
    try:
        stored = json.loads(path.read_bytes())
        words = tuple(Word(text, Box(*box), line, confidence) for text, box, line, confidence in stored["words"])
        unread = tuple(Box(*box) for box in stored["unread"])
        return PageWords(**stored | {"words": words, "unread": unread})
    except (OSError, ValueError, KeyError, TypeError):
        return None


def store(path: Path, found: PageWords) -> None:
    store_json(path, {field.name: getattr(found, field.name) for field in fields(found)})


def store_json(path: Path, content: object) -> None:
    """Writes a file of the cache if it can. A full disk or a read-only project costs time, not words."""
    with suppress(OSError), written_aside(path, durable=False) as draft:
        draft.write_text(json.dumps(content, separators=(",", ":")), encoding="utf-8")
