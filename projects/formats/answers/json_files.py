"""Finding each document's object in a pipeline's output: a folder with a file for each, or one file."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from projects.formats.answers.answer_lines import json_lines
from projects.formats.answers.objects.envelope import name_member
from projects.formats.answers.objects.roots import opened
from projects.formats.answers_json import json_text
from projects.formats.files import read_annotation, read_text
from projects.formats.gold.layout import is_marked, is_schema_name
from projects.formats.set_files import answer_files, is_json
from projects.names.known import Catalogue
from projects.system.parking import ParkedDict
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.text import storable

_ENDING = re.compile(
    r"[-_.](gold|pred|predicted|predictions?|answers?|results?|output|out|response|extracted|extraction)$",
    re.IGNORECASE,
)


class GivenObject(NamedTuple):
    """What a pipeline wrote for one document."""

    title: str
    """Where it was found, for a message."""
    value: Any = None
    raw: str = ""
    problem: str = ""
    """Why it can't be read."""


def given_objects(path: Path, catalogue: Catalogue, monitor: Monitor) -> ParkedDict[str, GivenObject]:
    """Returns the objects by the names that their files, or they themselves, give their documents."""
    if not path.exists():
        raise Refusal(f"{path} does not exist.")
    found = _of_folder(path, catalogue, monitor) if path.is_dir() else _of_file(path, catalogue)
    objects: ParkedDict[str, GivenObject] = ParkedDict()
    for name, given in found:
        if first := objects.get(name):
            raise Refusal(f"{path.name} answers {name} twice, in {first.title} and {given.title}. Keep one of the two.")
        objects[name] = given
    if not objects:
        raise Refusal(f"{path} holds no answers. They are .json files, each named after its document.")
    return objects


def systems_in(path: Path, catalogue: Catalogue) -> list[Path]:
    """Returns the folders side by side in this one, if they answer the same documents and it answers none itself."""
    answered: dict[str, set[str]] = {}
    for file, name in _named_files(path, catalogue) if path.is_dir() else ():
        last = name.rpartition("/")[2]
        if catalogue.has(last) and "/" not in name:
            return []
        if len(catalogue.with_file_called(last)) < 2 and catalogue.has(last):  # jan/scan and feb/scan may be two
            answered.setdefault(file.relative_to(path).parts[0], set()).add(last)
    is_repeated = sum(map(len, answered.values())) > len(set().union(*answered.values()))
    return [path / folder for folder in sorted(answered)] if is_repeated else []


def _of_folder(folder: Path, catalogue: Catalogue, monitor: Monitor) -> Iterator[tuple[str, GivenObject]]:
    files = _named_files(folder, catalogue)
    for done, (file, name) in enumerate(files):
        monitor.report(done, len(files), f"Reading {storable(folder.name)}")
        yield name, object_in(file, storable(file.relative_to(folder).as_posix()))


def object_in(file: Path, title: str) -> GivenObject:
    """Returns the one object in a file, or why it has none."""
    try:
        return _one_object(title, read_annotation(file))
    except Refusal as refusal:
        return GivenObject(title, problem=str(refusal).replace(f"{file.name} is ", "it is ", 1).rstrip("."))


def _named_files(folder: Path, catalogue: Catalogue) -> list[tuple[Path, str]]:
    """Returns the JSON files with their documents' names. A gold file that lies beside an answer is passed over."""
    files = sorted(filter(is_json, answer_files(folder)))
    named = [(file, _document_name(file.relative_to(folder), catalogue)) for file in files]
    named = [(file, name) for file, name in named if not is_schema_name(file) or catalogue.has(file.stem)]
    answered = {name for file, name in named if not is_marked(file)}
    return [(file, name) for file, name in named if not (is_marked(file) and name in answered)]


def _document_name(file: Path, catalogue: Catalogue) -> str:
    """Returns feb/scan for feb/scan.json, feb/scan.pred.json or feb/scan/result.json, whichever is a document."""
    whole = file.parent / file.stem
    bare = file.parent / _ENDING.sub("", file.stem)
    known = (path for path in (whole, bare, file.parent) if path.name and catalogue.has(path.name))
    return storable(next(known, whole).as_posix())


def _one_object(title: str, text: str) -> GivenObject:
    try:
        return GivenObject(title, opened(text), text)
    except Refusal as refusal:
        return GivenObject(title, raw=text, problem=f"not valid JSON ({refusal})" if text.strip() else "it is empty")


def _of_file(file: Path, catalogue: Catalogue) -> Iterable[tuple[str, GivenObject]]:
    """Returns one document's object, or those of a file that names several by its keys or in each object."""
    title = storable(file.name)
    name = _document_name(Path(file.name), catalogue)
    if catalogue.has(name) and is_json(file):
        return [(name, _one_object(title, read_annotation(file)))]
    text = read_text(file)
    lines = () if text.lstrip().startswith("`") else json_lines(text, title)
    are_named = [_names_a_document(line.record, catalogue) for line in lines]
    if not any(are_named):
        whole = _one_object(title, text)
        if not (whole.problem and are_named):
            return _parted(name, whole, catalogue)
    return (_named_object(f"{title}, line {line.number}", line.record) for line in json_lines(text, title))


def _parted(name: str, whole: GivenObject, catalogue: Catalogue) -> list[tuple[str, GivenObject]]:
    if not _is_by_document(whole.value, catalogue):
        return [(name, whole)]
    return [(key, GivenObject(f"{whole.title}, {key}", each, json_text(each))) for key, each in whole.value.items()]


def _is_by_document(given: Any, catalogue: Catalogue) -> bool:
    is_of_objects = isinstance(given, dict) and all(isinstance(each, dict | list | None) for each in given.values())
    return is_of_objects and any(map(catalogue.has, given))


def _names_a_document(record: Any, catalogue: Catalogue) -> bool:
    key = name_member(record)
    return key is not None and catalogue.has(record[key])


def _named_object(title: str, record: Any) -> tuple[str, GivenObject]:
    key = name_member(record)
    if key is None:
        raise Refusal(f'{title}: among several objects, each needs a "document" that names its document.')
    return record[key].strip(), GivenObject(title, record, json_text(record))
