"""A file or a folder of a cloud service's saved responses, gathered by document."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from pydantic import ValidationError

from projects.formats.answers import azure, google, textract
from projects.formats.answers.responses import Node, Response, failure
from projects.formats.answers_json import DECODER
from projects.formats.files import read_annotation
from projects.formats.set_files import answer_files, is_json
from projects.limits import MAX_FILE_BYTES
from projects.names.answered import AnsweredDocuments, answered_documents
from projects.names.known import Catalogue, Known
from projects.names.spelling import parts_of
from projects.project import Project
from projects.system.parking import ParkedDict
from projects.system.progress import Monitor
from schema.answers import Reply
from schema.documents import Document
from schema.errors import Refusal, explain
from schema.text import storable
from schema.text_files import read_limited

SERVICES: dict[str, ModuleType] = {"azure": azure, "textract": textract, "google": google}

_PART_NUMBER = re.compile(r"[-_. ](?:(?:page|part|shard|p)[-_ ]?)?[0-9]+$", re.IGNORECASE)
_ENDING = re.compile(r"[-_.](?:ocr|azure|textract|google|result|response|output)$", re.IGNORECASE)
_PAGE_IMAGE = re.compile(r'("content"\s*:\s*")[A-Za-z0-9+/=]{10000,}"')
_SPACE = re.compile(r"\s*")


class _NoAnswers(Refusal):
    """A whole response with neither values nor text."""


def service_of(response: Node) -> str | None:
    return next((name for name, service in SERVICES.items() if service.recognises(response)), None)


def service_at(path: Path) -> str | None:
    """Returns the service whose response the file is, or one of the folder's first few files is."""
    with suppress(Refusal):
        for file in _files(path)[:5]:
            with suppress(Refusal):
                if service := service_of(_objects(read_annotation(file))[0]):
                    return service
    return None


def read_responses(
    project: Project, path: Path, format: str, monitor: Monitor
) -> tuple[Mapping[str, Response], AnsweredDocuments]:
    """Returns a response for each document, with an error if its files can't be read, and the documents named."""
    service = SERVICES[format]
    files = _files(path)
    if not files:
        raise Refusal(f"{path} holds no .json files. Choose the folder of saved responses.")
    groups, named = _by_document(files, path, Catalogue.of(project), service, monitor)
    responses: ParkedDict[str, Response] = ParkedDict()
    any_usable = False
    for done, (name, group) in enumerate(groups.items()):
        monitor.report(done, len(groups), f"Reading {name}")
        known = named.documents.get(name)
        response, is_usable = _response(format, name, group, known and project.documents.with_hash(known.hash))
        responses[name] = response
        any_usable |= is_usable
    if not any_usable:
        raise Refusal(f"{path.name} holds no {format} response with answers. {next(iter(responses.values())).error}")
    return responses, named


def _response(format: str, name: str, files: list[Path], document: Document | None) -> tuple[Response, bool]:
    """Returns one document's response, and whether its files hold the service's answers or its failure."""
    texts: list[str] = []
    parts: list[Node] = []
    is_usable = False
    try:
        for file in files:
            texts.append(_PAGE_IMAGE.sub(r'\1"', read_limited(file, MAX_FILE_BYTES)))
            parts += _objects(texts[-1])
        is_usable = any(SERVICES[format].recognises(part) or failure(part) for part in parts)
        response = _read(format, name, parts, document)
    except (Refusal, ValidationError) as error:
        is_usable = is_usable and not isinstance(error, _NoAnswers)
        cause = explain(error) if isinstance(error, ValidationError) else str(error).rstrip(".")
        response = Response(name, error=storable(f"{', '.join(file.name for file in files)}: {cause}."))
    response.reply = (response.reply or Reply()).but(raw="\n".join(texts))
    return response, is_usable


def _read(format: str, name: str, parts: list[Node], document: Document | None) -> Response:
    for part in parts:
        if problem := failure(part):
            raise Refusal(f"the service failed: {problem}")
        if not SERVICES[format].recognises(part):
            other = service_of(part)
            raise Refusal(f"it is in the {other} format (--format {other})" if other else f"not in the {format} format")
    response: Response = SERVICES[format].read(name, parts, document)
    if not response.candidates and not response.pages:
        raise _NoAnswers("it gives no values and no text")
    return response


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = filter(_may_be_a_response, answer_files(path))
    return sorted(found, key=lambda file: re.sub("[0-9]+", lambda digits: digits[0].zfill(12), str(file)))


def _may_be_a_response(file: Path) -> bool:
    name = file.name.lower()
    if name.endswith(".labels.json") or name == "fields.json":  # Azure's training labels lie beside its results
        return False
    return is_json(file) or name.isdecimal()  # Textract names its files in a bucket 1, 2, 3


def _objects(text: str) -> list[Node]:
    """Returns the responses in a text. Paged results may share a file, in a list or one after another."""
    found: list[Node] = []
    at = 0
    try:
        while (gap := _SPACE.match(text, at)) and gap.end() < len(text):
            value, at = DECODER.raw_decode(text, gap.end())
            found += map(Node, value if isinstance(value, list) else [value])
    except json.JSONDecodeError as error:
        raise Refusal(f"not valid JSON ({error})") from None
    if not found:
        raise Refusal("it is empty")
    return found


def _by_document(
    files: list[Path], root: Path, catalogue: Catalogue, service: ModuleType, monitor: Monitor
) -> tuple[dict[str, list[Path]], AnsweredDocuments]:
    """Groups the files under their documents' names. Those of no document go under a name that none has."""
    stated: dict[str, list[Path]] = {}
    for done, file in enumerate(files):
        monitor.report(done, len(files), "Matching responses to documents")
        stated.setdefault(_stated_path(catalogue, file, root, service), []).append(file)
    found = answered_documents(stated, catalogue, root)
    groups: dict[str, list[Path]] = {}
    documents: dict[str, Known] = {}
    for path, group in stated.items():
        name = parts_of(path)[-1]
        if document := found.documents.get(path):
            name = document.name
            documents[name] = document
        elif catalogue.has(name):
            name = f"{group[0].parent.name}/{group[0].name}"
        groups.setdefault(name, []).extend(group)
    return groups, AnsweredDocuments(documents, found.notes)


def _stated_path(catalogue: Catalogue, file: Path, root: Path, service: ModuleType) -> str:
    """Returns the path that the response's own gives its document: feb/scan.pdf for feb/scan.pdf.ocr.json."""

    def first_known(paths: list[Path]) -> Path | None:
        return next((path for path in paths if catalogue.has(path.name)), None)

    folder = file.parent.resolve()
    stem = file.stem if is_json(file) else file.name
    bare = _ENDING.sub("", stem)
    as_folder = [folder] if root.is_dir() and file.parent != root else []
    if known := first_known([folder / stem, folder / bare] if file.suffix else [*as_folder, folder / stem]):
        return str(known)
    # Only a response that says it is a part loses its number: scan-2.json may answer another document than scan.
    whole = _PART_NUMBER.sub("", bare)
    if whole != bare and _is_part(file, service):
        stem = _ENDING.sub("", whole)
    return str(first_known([folder / stem, *as_folder]) or folder / stem)


def _is_part(file: Path, service: ModuleType) -> bool:
    try:
        return any(map(service.is_part, _objects(read_limited(file, MAX_FILE_BYTES))))
    except Refusal:
        return False
