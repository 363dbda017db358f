"""The file to import for each row of a sheet."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from projects.adding import NewFile
from projects.formats.set_files import link_left_out, set_files
from projects.names.beside import Beside, Index
from projects.names.known import Catalogue
from projects.names.matching import NameMatch, match_names, namesakes_note
from projects.names.spelling import WrittenName
from projects.project import Project
from schema.errors import Refusal


class BesideAndBelow(Beside):
    """Also looks at any depth, for a route that adds the documents which the project lacks."""

    def further_down(self, written: str) -> list[Path]:
        return self._everything.get(WrittenName.of(written).key, [])

    @cached_property
    def _everything(self) -> Index:
        failed: list[tuple[Path, str]] = []
        try:
            files = [file for root in self.folders for file in set_files(root, failed)]
        except Refusal as refusal:  # the project's own documents can still be matched
            self.hindrance = str(refusal)
            return {}
        self.hindrance = link_left_out(failed).strip()
        return self._index(files)


class RowFiles:
    """The project's documents, and the files under some folders. A row never reaches outside those."""

    def __init__(self, project: Project | None, *folders: Path) -> None:
        self._project = project
        self._catalogue = Catalogue.of(project)
        self._beside = BesideAndBelow(*folders)
        self._matches: dict[str, NameMatch] = {}
        self._first_files: dict[str, Path] = {}

    def match(self, names: Iterable[str]) -> list[str]:
        """Settles the names of one table together, for `find`. Returns notes for the report."""
        self._matches = match_names(names, self._catalogue, self._beside)
        return namesakes_note(self._matches)

    def find(self, name: str) -> NewFile:
        """Returns the file of a name that `match` was given. Refuses, with the reason, unless exactly one fits."""
        match = self._matches[name]
        document = match.document
        file = match.file
        # Two files with the same bytes are two rows by right, and the import joins them.
        is_a_copy = document and file and self._first_files.setdefault(document.hash, file) != file
        if self._project and document and not is_a_copy:
            return NewFile(self._project.file(document.hash, document.suffix), document.name)
        if file:
            return NewFile(file)
        raise Refusal(match.reason or f"no document or file has that name. {self._beside.hindrance}".rstrip(". "))

    def has(self, name: str) -> bool:
        name = name.strip()
        return bool(name) and bool(self._catalogue.has(name) or self._beside.further_down(name))
