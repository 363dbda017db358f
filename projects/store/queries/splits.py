"""Which documents were cut from which."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from projects.store import summaries
from projects.store.database import setting_keys
from projects.store.database.connections import Database


class Original(NamedTuple):
    """The document that a part was cut from."""

    id: int
    name: str
    pages: tuple[int, ...]
    """Those of its pages that the part has."""


def note_split(database: Database, original_id: int, pages_by_part: Mapping[int, Sequence[int]]) -> None:
    for part_id, pages in pages_by_part.items():
        database.set_setting(setting_keys.split_from(part_id), json.dumps([original_id, list(pages)]))
    parts = dict.fromkeys([*_ever_cut(database, original_id), *pages_by_part])
    database.set_setting(setting_keys.split_into(original_id), json.dumps(list(parts)))


def original_of(database: Database, document_id: int) -> Original | None:
    stored = database.setting(setting_keys.split_from(document_id))
    if stored is None:
        return None
    original_id, pages = json.loads(stored)
    return Original(original_id, database.value("SELECT name FROM documents WHERE id = ?", [original_id]), tuple(pages))


def parts_of(database: Database, document_id: int) -> list[int]:
    """Returns the documents in the project that were cut from this one, or from one of its parts."""
    found = []
    for part_id in _ever_cut(database, document_id):
        if database.value("SELECT status != 'removed' FROM documents WHERE id = ?", [part_id]):
            found.append(part_id)
        found += parts_of(database, part_id)
    return found


def original_of_file(database: Database, digest: str) -> Original | None:
    """Returns the document in the project that stands for the removed part with this hash."""
    original = original_of(database, database.value("SELECT id FROM documents WHERE hash = ?", [digest]))
    is_back = original and database.value("SELECT status != 'removed' FROM documents WHERE id = ?", [original.id])
    return original if is_back else None


def parts_of_file(database: Database, digest: str) -> list[int]:
    """Returns the parts that stand in the project for the removed document with this hash."""
    document_id = database.value("SELECT id FROM documents WHERE hash = ? AND status = 'removed'", [digest])
    return [] if document_id is None else parts_of(database, document_id)


def earlier_people(database: Database, document_id: int) -> set[str]:
    return set(json.loads(database.setting(setting_keys.earlier_people(document_id)) or "[]"))


def note_earlier_people(database: Database, document_id: int, names: Iterable[str]) -> None:
    every = sorted(earlier_people(database, document_id).union(names))
    database.set_setting(setting_keys.earlier_people(document_id), json.dumps(every))


def bring_back(database: Database, document_id: int) -> None:
    with database.transaction():
        database.execute("UPDATE documents SET status = 'unlabelled' WHERE id = ?", [document_id])
        summaries.follow_edit(database, document_id)


def _ever_cut(database: Database, document_id: int) -> list[int]:
    return json.loads(database.setting(setting_keys.split_into(document_id)) or "[]")
