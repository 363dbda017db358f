"""Reading a folder of gold JSON, with no project."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from projects.formats.answers_json import DECODER, as_decoded
from projects.formats.files import read_annotation
from projects.formats.gold.layout import IndexLine, document_name, gold_folder, gold_paths, index_of
from projects.formats.gold.truths import Gold, GoldTruth, gold_truth
from projects.formats.reports import listing
from projects.formats.set_files import link_left_out, set_files
from projects.system.parking import ParkedDict, ParkedMember
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Truth
from schema.text import storable
from schema.wording import some

_TWO_WAYS = "Can be read in two ways, so kept as written"
_NOTES: dict[str, Callable[[GoldTruth], list[str]]] = {
    "Not in the schema, so left out": lambda gold: gold.unknown,
    "Of the wrong shape, so left unlabelled": lambda gold: gold.wrong_shape,
    "Not of their field's kind, so kept as text": lambda gold: gold.misfits,
    _TWO_WAYS: lambda gold: gold.two_ways,
    "List items with no value, so left out": lambda gold: gold.empty_items,
}


@dataclass
class GoldFile:
    name: str
    """Of its document, after the folders that it lies in."""
    path: Path
    given: ParkedMember[Gold] = ParkedMember()
    class_name: str | None = None
    """What our own export says of it."""


@dataclass
class GoldSet:
    truths: ParkedDict[str, Truth] = field(default_factory=ParkedDict)
    """By the documents' names. Nobody has checked them."""
    failed: list[tuple[Path, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_gold(source: Path | Mapping[str, Any], schema: Schema) -> GoldSet:
    """Returns the labels in a gold file, a folder of them, or objects by name. A broken one goes to `failed`."""
    found = GoldSet()
    golds, no_truth = {}, Truth()
    files = (
        gold_files(gold_folder(source), found.failed)
        if isinstance(source, Path)
        else gold_objects(source, found.failed)
    )
    for file in files:
        try:
            gold = gold_truth(schema, file.given, file.name, file.class_name)
        except Refusal as refusal:
            found.failed.append((file.path, str(refusal)))
            continue
        found.truths[file.name] = gold.truth
        golds[file.name] = replace(gold, truth=no_truth)
    found.notes = list(gold_notes(golds))
    return found


def gold_files(path: Path, failed: list[tuple[Path, str]], only: Sequence[Path] = ()) -> list[GoldFile]:
    """Returns the JSON in a file, or in a folder's gold files. Refuses a folder that has none."""
    folder = path if path.is_dir() else path.parent
    paths = only or _paths(path, failed)
    index = index_of(folder)
    files = []
    for each in paths:
        written = each.relative_to(folder) if each.is_relative_to(folder) else Path(each.name)
        line = index.get(written.as_posix()) or IndexLine(file="")
        try:
            files.append(GoldFile(line.document or document_name(written), each, _gold_in(each), line.class_name))
        except Refusal as refusal:
            failed.append((each, str(refusal)))
    return files


def gold_objects(given: Mapping[str, Any], failed: list[tuple[Path, str]]) -> list[GoldFile]:
    """Returns dicts and pydantic models, by document name, as if each had come from a file of that name."""
    files = []
    for key, value in given.items():
        name = storable(str(key))
        try:
            if not isinstance(members := as_decoded(value), dict | list):
                raise Refusal("it must be a dict or a pydantic model, under its document's name")
            files.append(GoldFile(name, Path(name), members))
        except Refusal as refusal:
            failed.append((Path(name), f"It can't be used: {refusal}."))
    return files


def _paths(path: Path, failed: list[tuple[Path, str]]) -> list[Path]:
    if not path.exists():
        raise Refusal(f"{path} does not exist.")
    if paths := gold_paths(path, set_files(path, failed)) if path.is_dir() else [path]:
        return paths
    raise Refusal(f"{path} holds no gold JSON: a file NAME.json for each document.{link_left_out(failed)}")


def _gold_in(path: Path) -> Gold:
    text = read_annotation(path)
    try:
        given = DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise Refusal(f"It is not valid JSON: {error}." if text.strip() else "It is empty.") from None
    except Refusal as refusal:
        raise Refusal(f"Its JSON can't be used: {refusal}.") from None
    if not isinstance(given, dict | list):
        raise Refusal("It must hold a JSON object, with the document's values.")
    return given


def gold_notes(golds: Mapping[str, GoldTruth], *, two_ways: bool = True) -> Iterator[str]:
    """Yields a sentence for each kind of thing that wasn't taken as it came, given the gold by documents' names."""
    for words, of_gold in _NOTES.items():
        documents: dict[str, dict[str, None]] = defaultdict(dict)
        for name, gold in golds.items():
            for title in of_gold(gold):
                documents[title][name] = None
        if two_ways or words != _TWO_WAYS:
            yield from listing(words, [f"{title} ({some(list(names), 2)})" for title, names in documents.items()], 20)
