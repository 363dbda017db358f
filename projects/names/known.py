"""The documents that a name can mean, by everything that they are called."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from projects.names.spelling import WrittenName, name_key, parts_of
from projects.project import Project

_NUMBERED = re.compile(r"(.+)-([2-9]|[1-9][0-9]{1,8})")
_FEW_TWINS = 100
"""Up to this number, a name may be a numbered one though the one before it is not there, as in a frozen set."""


class Known(NamedTuple):
    """A document of a project or a frozen set, or a row of a truth table."""

    name: str
    hash: str = ""
    suffix: str = ""
    paths: tuple[str, ...] = ()
    """Where its file came from, if that is known."""
    aliases: tuple[str, ...] = ()
    """What Truthdesk has called its copy."""
    is_removed: bool = False


class Called(NamedTuple):
    """One name that a document's file has had, or may have had."""

    document: Known
    spelling: WrittenName
    path: str = ""


class Catalogue:
    """Finds documents by what they are called. It takes them in the order in which they got their names."""

    def __init__(self, documents: Iterable[Known]) -> None:
        self.by_hash: dict[str, Known] = {}
        self.numbered: set[str] = set()
        """The names, such as scan-2, that were or may have been made up for a second file called scan."""
        self.folders: set[tuple[str, ...]] = set()
        """Those that documents came from, and their endings."""
        self._exact: dict[str, Known] = {}
        self._alike: dict[str, list[Known]] = defaultdict(list)
        self._aliases: dict[str, Known] = {}
        self._files: dict[str, list[Called]] = defaultdict(list)
        for document in documents:
            self._add(document)

    @classmethod
    def of(cls, project: Project | None) -> "Catalogue":
        """Returns a project's, with its removed documents, so that a name of one doesn't land on its namesake."""
        rows = project.documents.with_origins() if project else ()
        return cls(Known(name, digest, suffix, paths, (), removed) for name, digest, suffix, paths, removed in rows)

    def _add(self, document: Known) -> None:
        for each in self._file_names(document):
            self._files[each.spelling.key].append(each)
            folders = each.spelling.folders
            if folders not in self.folders:
                self.folders.update(folders[at:] for at in range(len(folders)))
        if document.hash:
            self.by_hash[document.hash] = document
        self._exact[document.name] = document
        self._alike[name_key(document.name)].append(document)
        self._aliases |= {name_key(alias): document for alias in document.aliases}

    def _file_names(self, document: Known) -> list[Called]:
        """Returns what a document's file was or may have been called, and notes whether its name is a numbered one."""
        called = [Called(document, WrittenName.of(path), path) for path in document.paths]
        stems = {each.spelling.key for each in called}
        own = name_key(document.name)
        plain = self._without_number(document.name)
        if plain and own not in stems:
            self.numbered.add(document.name)
        if document.name in document.paths or own in stems or plain in stems:
            return called
        guessed = filter(None, (document.name, plain))  # nothing says what its file was called
        return called + [Called(document, WrittenName((), stem, document.suffix)) for stem in guessed]

    def _without_number(self, name: str) -> str:
        """Returns the key of the earlier name that this one may have been numbered after, or nothing."""
        match = _NUMBERED.fullmatch(name)
        if not match or name_key(match[1]) not in self._alike:
            return ""
        plain = name_key(match[1])
        number = int(match[2])
        return plain if number <= _FEW_TWINS or name_key(f"{match[1]}-{number - 1}") in self._alike else ""

    def named(self, name: str) -> Known | None:
        """Returns the only document that has this name here."""
        alike = self._alike.get(name_key(name), ())
        return self._exact.get(name) or (alike[0] if len(alike) == 1 else None)

    def with_copy(self, written: str) -> Known | None:
        """Returns the document whose copy Truthdesk calls this, or whose hash it is."""
        if document := self.by_hash.get(WrittenName.of(written).stem.lower()):
            return document
        if written in self._exact:
            return None
        return self._aliases.get(name_key("/".join(parts_of(written)[-3:])))

    def with_file_called(self, stem: str) -> list[Called]:
        return self._files.get(name_key(stem), [])

    def has(self, written: str) -> bool:
        """Whether any document is called this, in whichever folder and format."""
        stem = WrittenName.of(written).stem
        return bool(self.named(written) or self.named(stem) or self.with_copy(written) or self.with_file_called(stem))
