"""The documents that a file of answers, or a command's argument, names."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from projects.names.beside import Beside, PlaceOnly
from projects.names.known import Catalogue, Known
from projects.names.matching import NameMatch, match_names, namesakes_note
from projects.names.spelling import WrittenName
from projects.project import Project
from schema.documents import Document
from schema.errors import Refusal
from schema.text import storable
from schema.wording import plural, some


class AnsweredDocuments(NamedTuple):
    documents: dict[str, Known]
    """By the names as they are written. One that means no document is not among them."""
    notes: list[str]


def answered_documents(names: Iterable[str], catalogue: Catalogue, path: Path) -> AnsweredDocuments:
    """Matches the names in the answers at `path`. An unclear one is refused, since any score would be a guess."""
    return _clearly_named(match_names(names, catalogue, Beside(path if path.is_dir() else path.parent)), path)


def _clearly_named(matches: dict[str, NameMatch], path: Path) -> AnsweredDocuments:
    if unclear := [name for name, match in matches.items() if match.is_unclear]:
        more = f" So it is with {plural(len(unclear) - 1, 'more name')}." if len(unclear) > 1 else ""
        raise Refusal(
            f"{path.name} names {unclear[0]}, but {matches[unclear[0]].reason}.{more} Write the document's own name, "
            "or put the answers beside the files and write each file's path from there."
        )
    documents = {name: match.document for name, match in matches.items() if match.document}
    skipped = [f"{name} ({match.reason})" for name, match in matches.items() if match.reason]
    notes = [f"Skipped, though a document is called so: {some(skipped, 10)}."] if skipped else []
    return AnsweredDocuments(documents, notes + namesakes_note(matches))


def refuse_answering_twice(documents: dict[str, Known], title: str) -> None:
    names: dict[str, str] = {}
    for name, document in documents.items():
        first = names.setdefault(document.name, name)
        if first != name:
            raise Refusal(f"{title} answers {document.name} twice, as {first} and {name}. Keep one of the two.")


def rows_catalogue(rows: Iterable[str]) -> Catalogue:
    """Returns the documents of a truth table or of gold files, which are known by name alone."""
    return Catalogue(Known(row, paths=(row,) if WrittenName.of(row).format else ()) for row in sorted(rows))


def rows_named(names: Iterable[str], rows: Iterable[str], path: Path) -> dict[str, str]:
    """Returns the row that each name in the answers at `path` means. One that means none is left out."""
    documents = _clearly_named(match_names(names, rows_catalogue(rows), PlaceOnly(path.parent)), path).documents
    refuse_answering_twice(documents, path.name)
    return {name: document.name for name, document in documents.items()}


def document_named(project: Project, typed: str) -> Document:
    """Returns the document that a person means by its name, its hash, or the path of its file."""
    if document := project.documents.named(storable(typed)):
        return document
    path = Path(typed)
    is_file = os.path.isfile(path)  # noqa: PTH113 (never raises)
    name = str(path.parent.resolve() / path.name) if is_file else typed
    beside = Beside(path.parent) if is_file else Beside()
    match = match_names([name], Catalogue.of(project), beside)[name]
    if match.document:
        return document_of(project, match.document)
    if match.reason:
        raise Refusal(f"{typed} names no one document: {match.reason}. Give its name in the project.")
    raise Refusal(f"The project has no document named {typed}. A name is the file's stem.")


def document_of(project: Project, known: Known) -> Document:
    document = project.documents.with_hash(known.hash)
    if not document:
        raise Refusal(f"{known.name} is no longer in the project.")
    return document
