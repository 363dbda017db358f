"""Where the gold, the schemas, the documents and the answers lie in the folders that people have."""

import re
from collections.abc import Container, Sequence
from pathlib import Path

from projects.formats.files import read_text
from projects.formats.set_files import is_json
from projects.names.beside import visible_entries
from projects.system.paths import is_inside
from schema.errors import Refusal
from schema.model import Model
from schema.text import letters, storable

GOLD_SUFFIX = ".gold.json"
SCHEMA_FILE = "schema.json"
SCHEMAS_FOLDER = "schemas"
INDEX_FILE = "truthdesk-gold.jsonl"

GOLD_FOLDERS = ("gold", "labels", "truth", "groundtruth", "expected")
_DOCUMENT_FOLDERS = ("documents", "docs", "pdfs", "images")
ANSWER_FOLDERS = ("results", "answers", "predictions", "outputs", "runs")
_SCHEMA_NAME = re.compile(r"(^|[._-])schema\.json$", re.IGNORECASE)


class IndexLine(Model):
    """What an export says of one of its files: a schema's class, or a gold file's document and class."""

    file: str
    document: str | None = None
    class_name: str | None = None


def gold_folder(path: Path) -> Path:
    """Returns the one subfolder that is named for gold, such as `labels`, or else the path itself."""
    named = [folder for folder in subfolders(path, GOLD_FOLDERS) if any(map(is_json, visible_entries(folder)))]
    return named[0] if len(named) == 1 else path


def gold_paths(folder: Path, files: Sequence[Path]) -> list[Path]:
    """Returns those of a folder's files that are gold. `NAME.json` is none beside `NAME.gold.json`."""
    marked = {document_name(file).casefold() for file in files if is_marked(file)}

    def is_gold(file: Path) -> bool:
        if any(letters(part) in (SCHEMAS_FOLDER, *ANSWER_FOLDERS) for part in file.relative_to(folder).parts[:-1]):
            return False
        return is_marked(file) or not (is_schema_name(file) or document_name(file).casefold() in marked)

    return [file for file in files if is_json(file) and is_gold(file)]


def document_name(file: Path) -> str:
    return storable(file.as_posix()[: -len(GOLD_SUFFIX if is_marked(file) else file.suffix) or None])


def document_folders(folder: Path) -> list[Path]:
    """Returns the gold's folder, and those next to it that are named for documents."""
    return list(dict.fromkeys([folder, *subfolders(folder.resolve().parent, _DOCUMENT_FOLDERS)]))


def schemas_near(folder: Path, outer: Path) -> list[Path]:
    """Returns the schema in the gold's folder, or else those in its subfolders, or else the one in an outer folder."""
    below = [file for inner in visible_entries(folder) if _lies_in(folder, inner) for file in _schemas_in(inner)]
    return _schemas_in(folder) or below or _schemas_in(outer)


def index_of(folder: Path) -> dict[str, IndexLine]:
    """Returns what an export wrote into this folder, by file. It is empty for any other folder."""
    if not (folder / INDEX_FILE).is_file():
        return {}
    try:
        lines = map(IndexLine.model_validate_json, filter(str.strip, read_text(folder / INDEX_FILE).split("\n")))
        return {line.file: line for line in lines}
    except ValueError:
        raise Refusal(f"{folder / INDEX_FILE} is damaged. Export again, or delete it.") from None


def subfolders(folder: Path, names: Container[str]) -> list[Path]:
    """Returns the folders in it that have one of these names, whatever their case and punctuation."""
    named = (entry for entry in visible_entries(folder) if letters(entry.name) in names)
    return [entry for entry in named if entry.is_dir() and _lies_in(folder, entry)]


def _schemas_in(folder: Path) -> list[Path]:
    """Returns a folder's `schema.json`, or else its files such as `hotel.schema.json`, or else its `schemas`."""
    files = [file for file in visible_entries(folder) if is_schema_name(file) and _lies_in(folder, file)]
    plain = [file for file in files if file.name.lower() == SCHEMA_FILE]
    return plain or files or subfolders(folder, (SCHEMAS_FOLDER,))


def is_schema_name(file: Path) -> bool:
    return _SCHEMA_NAME.search(file.name) is not None


def is_marked(file: Path) -> bool:
    return file.name.lower().endswith(GOLD_SUFFIX)


def _lies_in(folder: Path, entry: Path) -> bool:
    """Whether it is no link that leads out of the folder."""
    return is_inside(folder.resolve(), folder.resolve() / entry.name)
