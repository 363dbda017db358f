"""Reading a folder of gold JSON, with no project."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from projects.formats.answers_json import DECODER
from projects.formats.files import read_annotation
from projects.formats.gold.truths import GoldTruth, Omitted, gold_truth
from projects.formats.set_files import is_json, link_left_out, set_files
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Truth
from schema.text import storable
from schema.wording import some

GOLD_SUFFIX = ".gold.json"


class GoldFile(NamedTuple):
    name: str
    """Of its document, after the folders that it lies in."""
    path: Path
    given: dict[str, Any]


@dataclass
class GoldSet:
    truths: dict[str, Truth] = field(default_factory=dict)
    """By the documents' names. Nobody has checked them."""
    failed: list[tuple[Path, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_gold(path: Path, schema: Schema, omitted: Omitted = "absent") -> GoldSet:
    """Returns the labels in a gold file, or in a folder of them. A broken file goes to `failed`."""
    found = GoldSet()
    golds = {}
    for file in gold_files(path, found.failed):
        try:
            golds[file.name] = gold_truth(schema, file.given, Path(file.name).name, omitted=omitted)
        except Refusal as refusal:
            found.failed.append((file.path, f"{refusal}."))
    found.truths = {name: gold.truth for name, gold in golds.items()}
    found.notes = list(gold_notes(golds))
    return found


def gold_files(path: Path, failed: list[tuple[Path, str]]) -> list[GoldFile]:
    """Returns the objects in a file, or in a folder's gold files. Refuses a folder that has none."""
    if not path.exists():
        raise Refusal(f"{path} doesn't exist.")
    paths = gold_paths(set_files(path, failed)) if path.is_dir() else [path]
    if not paths:
        raise Refusal(f"{path} holds no gold JSON: a file NAME.json for each document.{link_left_out(failed)}")
    files = []
    for each in paths:
        name = _document_name(each.relative_to(path) if path.is_dir() else Path(each.name))
        try:
            files.append(GoldFile(name, each, gold_object(each)))
        except Refusal as refusal:
            failed.append((each, str(refusal)))
    return files


def gold_paths(files: list[Path]) -> list[Path]:
    """Returns the JSON files that are gold. `NAME.json` is none where `NAME.gold.json` lies beside it."""
    marked = {_document_name(file).casefold() for file in files if _is_marked(file)}
    return [
        file
        for file in files
        if is_json(file)
        and not is_schema_name(file)
        and (_is_marked(file) or _document_name(file).casefold() not in marked)
    ]


def is_schema_name(file: Path) -> bool:
    return file.name.lower() == "schema.json" or file.name.lower().endswith(".schema.json")


def gold_object(path: Path) -> dict[str, Any]:
    try:
        given = DECODER.decode(read_annotation(path))
    except json.JSONDecodeError as error:
        raise Refusal(f"It is not valid JSON: {error}.") from None
    if not isinstance(given, dict):
        raise Refusal("It must hold one JSON object, with the document's values.")
    return given


def _is_marked(file: Path) -> bool:
    return file.name.lower().endswith(GOLD_SUFFIX)


def _document_name(file: Path) -> str:
    return storable(file.as_posix()[: -len(GOLD_SUFFIX if _is_marked(file) else file.suffix) or None])


def gold_notes(golds: Mapping[str, GoldTruth]) -> Iterator[str]:
    """Yields a sentence for each kind of thing that wasn't taken as it came, given the gold by documents' names."""
    kinds = {
        "Not in the schema, so left out": {name: gold.unknown for name, gold in golds.items()},
        "Of the wrong shape, so left unlabelled": {name: gold.wrong_shape for name, gold in golds.items()},
        "Not of their field's kind, so kept as text": {name: gold.misfits for name, gold in golds.items()},
        "Can be read in two ways, so kept as written": {name: gold.two_ways for name, gold in golds.items()},
    }
    for words, by_document in kinds.items():
        documents: dict[str, dict[str, None]] = {}
        for name, titles in by_document.items():
            for title in titles:
                documents.setdefault(title, {})[name] = None
        if listed := [f"{title} in {some(list(names), 2)}" for title, names in documents.items()]:
            yield f"{words}: {'; '.join(listed[:20])}{f'; and {len(listed) - 20} more' if listed[20:] else ''}."
