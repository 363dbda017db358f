"""Which document a row's name means."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePosixPath

from projects.adding import NewFile
from projects.formats.set_files import link_left_out, set_files
from projects.limits import MAX_FOLDER_DEPTH
from projects.project import Project
from schema.documents import DOCUMENT_SUFFIXES
from schema.errors import Refusal
from schema.text import clean


def _key(name: str) -> str:
    """A spreadsheet drops the zeros before a number."""
    name = clean(name).casefold()
    return name.lstrip("0") if name.isdecimal() else name


class Documents:
    """The project's documents first, then the files under a folder. A row never reaches outside that folder."""

    def __init__(self, project: Project | None, folder: Path) -> None:
        self._folder = folder
        self._hindrance = ""
        self._exact: dict[str, NewFile] = {}
        self._alike: dict[str, list[NewFile]] = defaultdict(list)
        if project:
            for document in project.documents:
                file = self._exact[document.name] = NewFile(project.file(document.hash, document.suffix), document.name)
                self._alike[_key(document.name)].append(file)

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        files, failed = defaultdict(list), list[tuple[Path, str]]()
        try:
            for path in set_files(self._folder, failed):
                if path.suffix.lower() in DOCUMENT_SUFFIXES:
                    files[_key(path.stem)].append(path)
            cause = link_left_out(failed)
        except Refusal as refusal:  # the project's own documents can still be matched
            cause = f" {refusal}"
        self._hindrance = f".{cause}".rstrip(".")
        return files

    def find(self, name: str) -> NewFile:
        """Refuses, with the reason, unless exactly one fits."""
        path = PurePosixPath(name.replace("\\", "/"))
        has_suffix = path.suffix.lower() in DOCUMENT_SUFFIXES
        stem = path.stem if has_suffix else path.name
        for spelling in (name, stem):
            if spelling in self._exact:
                return self._exact[spelling]
            if known := self._alike.get(_key(spelling)):
                if known[1:]:
                    raise Refusal(f"it could be {known[0].name} or {known[1].name}")
                return known[0]
        files = self._files.get(_key(stem), [])
        for length in range(1, min(len(path.parts), MAX_FOLDER_DEPTH) + 1):
            wanted = [part.casefold() for part in path.parts[-length:]]
            files = [file for file in files if _ending(file, length, has_suffix) == wanted] or files
        if files[1:]:
            raise Refusal(f"it could be {' or '.join(str(file.relative_to(self._folder)) for file in files[:2])}")
        if not files:
            raise Refusal(f"no document or file has that name{self._hindrance}")
        return NewFile(files[0])

    def has(self, name: str) -> bool:
        try:
            return bool(name.strip() and self.find(name.strip()))
        except Refusal:
            return False


def _ending(file: Path, length: int, with_suffix: bool) -> list[str]:
    return [part.casefold() for part in (file if with_suffix else file.with_suffix("")).parts[-length:]]
