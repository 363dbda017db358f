"""Telling the gold, the schema, the documents and the answers apart in what was dropped on the window."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from projects.adding import files_under
from projects.formats.files import JsonDecoder
from projects.formats.gold.layout import (
    ANSWER_FOLDERS,
    GOLD_FOLDERS,
    SCHEMAS_FOLDER,
    gold_folder,
    gold_paths,
    is_marked,
    is_schema_name,
    schemas_near,
    subfolders,
)
from projects.formats.set_files import is_json
from projects.names.beside import visible_entries
from schema.documents import DOCUMENT_SUFFIXES
from schema.errors import Refusal
from schema.limits import MAX_SCHEMA_BYTES
from schema.text import letters
from schema.text_files import read_limited


class DroppedSet(NamedTuple):
    paths: Sequence[Path]
    gold: Path
    only: tuple[Path, ...]
    """The gold files, if they were dropped without their folder."""
    schemas: list[Path]
    answers: list[Path]
    """A folder for each run."""

    @property
    def documents_folder(self) -> Path | None:
        """The one folder in the drop that holds documents, if there is just one."""
        dropped = {path.parent if _is_document(path) else path for path in self.paths}
        folders = dropped | {inner for path in self.paths for inner in visible_entries(path)}
        holding = [folder for folder in folders if any(map(_is_document, visible_entries(folder)))]
        return holding[0] if len(holding) == 1 else None

    def documents(self) -> list[Path]:
        """Returns every document in the drop, with gold or without."""
        return [file for path in self.paths for file in files_under(path, []) if _is_document(file)]


def dropped_set(paths: Sequence[Path]) -> DroppedSet | None:
    """Returns the drop's parts. JSON files are gold only with a schema, or where their names or folder say so."""
    schemas = list(filter(_is_schema, paths))
    rest = [path for path in paths if path not in schemas and letters(path.name) not in ANSWER_FOLDERS]
    loose = tuple(filter(is_json, rest))
    folders = sorted(filter(_gold_near, rest), key=lambda path: not _is_named_gold(gold_folder(path)))
    if loose:
        gold = loose[0].parent
    elif folders:
        outer = folders.pop(0)
        gold = gold_folder(outer)
        schemas = schemas or schemas_near(gold, outer)
    else:
        return None
    drop = DroppedSet(paths, gold, loose, schemas, [*chain(*map(_answer_folders, paths)), *folders])
    return drop if _is_plainly_gold(drop) else None


def _is_plainly_gold(drop: DroppedSet) -> bool:
    return bool(drop.schemas) or _is_named_gold(drop.gold) or any(map(is_marked, drop.only or _gold_near(drop.gold)))


def _is_named_gold(folder: Path) -> bool:
    return letters(folder.name) in GOLD_FOLDERS


def _gold_near(folder: Path) -> list[Path]:
    """Returns the gold in a folder and its subfolders. A drop may be someone's whole disk, so it looks no deeper."""
    entries = visible_entries(folder)
    return gold_paths(folder, [*entries, *(file for inner in entries for file in visible_entries(inner))])


def _answer_folders(path: Path) -> list[Path]:
    """Returns each folder of JSON files that is named for answers, or lies right in one that is."""
    named = [path] if letters(path.name) in ANSWER_FOLDERS else subfolders(path, ANSWER_FOLDERS)
    folders = (folder for each in named for folder in (each, *visible_entries(each)))
    return [folder for folder in folders if any(map(is_json, visible_entries(folder)))]


def _is_document(file: Path) -> bool:
    return file.suffix.lower() in DOCUMENT_SUFFIXES


def _is_schema(path: Path) -> bool:
    if path.is_dir():
        return letters(path.name) == SCHEMAS_FOLDER
    if not is_json(path) or is_marked(path):
        return False
    try:
        given = JsonDecoder().decode(read_limited(path, MAX_SCHEMA_BYTES))
    except (Refusal, json.JSONDecodeError):
        given = None
    keys = given.keys() if isinstance(given, dict) else set()
    return is_schema_name(path) or "$defs" in keys or ("properties" in keys and bool(keys & {"type", "$schema"}))
