"""The documents' files that lie beside a sheet, answers or another tool's labels. None outside the folders is taken."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from projects.limits import MAX_FILE_BYTES
from projects.names.spelling import WrittenName, name_key, parts_of
from projects.pages.copy_mark import document_hash
from projects.system.paths import holds, is_inside

Index = dict[str, list[Path]]


class Beside:
    """Looks in a folder, in its subfolders and along a written path, since the folder may be someone's whole disk."""

    is_a_set = False
    """Whether every file in the folders was put there for these names."""

    def __init__(self, *folders: Path) -> None:
        self.folders = [folder.resolve() for folder in folders]
        self.hindrance = ""
        """A sentence on what kept files from being found."""
        self._listed: dict[Path, Index] = {}
        self._hashes: dict[Path, str] = {}

    def called(self, written: str) -> list[Path]:
        """Returns the files in the folders and their subfolders that have the name's stem."""
        return [file for file in self._near.get(WrittenName.of(written).key, ()) if self.holds(file)]

    def along(self, written: str) -> list[Path]:
        """Returns the deeper files to which the path, or an ending of it, leads."""
        key = WrittenName.of(written).key
        folders = parts_of(written)[:-1]
        found: list[Path] = []
        for root in self.folders:
            for start in range(len(folders) - 1):
                folder = Path(os.path.normpath(root.joinpath(*folders[start:])))
                if folder not in self._listed:
                    self._listed[folder] = self._index(visible_entries(folder) if is_inside(root, folder) else ())
                found += self._listed[folder].get(key, ())
        return [file for file in dict.fromkeys(found) if self.holds(file)]

    def further_down(self, written: str) -> list[Path]:
        """Returns the files to try when no document and no near file has the name."""
        return []

    def holds(self, path: Path) -> bool:
        """Whether the path is a file in the folders. A link that leads out of them is not followed."""
        return any(holds(root, path) for root in self.folders)

    def hash_of(self, file: Path) -> str:
        """Returns the file's hash, or a stand-in that equals no other's if it can't be read."""
        if file not in self._hashes:
            self._hashes[file] = str(file)
            with suppress(OSError):
                if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
                    self._hashes[file] = document_hash(file)
        return self._hashes[file]

    def shown(self, file: Path) -> str:
        root = next(root for root in self.folders if file.is_relative_to(root))
        return file.relative_to(root).as_posix()

    @cached_property
    def _near(self) -> Index:
        found: list[Path] = []
        for root in self.folders:
            entries = visible_entries(root)
            found += entries
            for entry in entries:
                if not WrittenName.of(entry.name).format and is_inside(root, entry):
                    found += visible_entries(entry)
        return self._index(found)

    def _index(self, files: Iterable[Path]) -> Index:
        index: Index = defaultdict(list)
        for file in files:
            spelling = WrittenName.of(file.name)
            if spelling.format:
                index[name_key(spelling.stem)].append(file)
        return index


class PlaceOnly(Beside):
    """Finds no files, for documents that are known by name alone. Only where the names lie says something."""

    def along(self, written: str) -> list[Path]:
        return []

    def called(self, written: str) -> list[Path]:
        return []


def visible_entries(folder: Path) -> list[Path]:
    """Returns what a folder holds that isn't hidden, or nothing for a file or a folder that can't be read."""
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError:
        return []
