"""Work packages in a zip file, as we write it or as a file manager does."""

import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from projects.formats.set_files import open_zip
from projects.project import DATABASE_NAME
from projects.system.paths import portable
from projects.system.progress import Monitor
from schema.errors import Refusal

SUFFIX = ".zip"
# Only these names are ever unpacked, so none leads out of the folder.
_MEMBER = re.compile(
    r"(?:(?P<package>.*)/)?"
    r"(?P<file>project\.db(?:-wal|-journal)?|documents/[0-9a-f]{64}\.[a-z]{3,4}|cache/words/\w\w/[\w.-]+\.json)"
)
_GET_ANOTHER = "Get a new copy of it."


class ZippedPackage(NamedTuple):
    """One package in a zip file."""

    path: Path
    folder: Path
    """Where it is unpacked to."""
    members: dict[str, ZipInfo]
    """By their names within the package."""

    def unpack(self, names: Sequence[str], monitor: Monitor) -> None:
        """Unpacks those of these files that it has."""
        if present := [name for name in names if name in self.members]:
            with _opened(self.path) as archive:
                _extract(archive, self, present, monitor)


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX and path.is_file()


def write_archive(folder: Path, target: Path, monitor: Monitor) -> None:
    """Zips the folder with its name at the top, so that any program unpacks it to a project."""
    files = sorted(filter(Path.is_file, folder.rglob("*")))
    with ZipFile(target, "w", strict_timestamps=False) as archive:
        for done, file in enumerate(files):
            monitor.report(done, len(files), f"Packing {folder.name}")
            is_packed_already = file.parent.name == "documents"
            archive.write(file, file.relative_to(folder.parent), ZIP_STORED if is_packed_already else ZIP_DEFLATED)


def holds_packages(path: Path) -> bool:
    """Whether a zip file holds a package. A damaged one may, so it is not passed over."""
    try:
        with _opened(path) as archive:
            return bool(_packages(archive))
    except Refusal:
        return True


def unpack(path: Path, into: Path, monitor: Monitor, *, only_databases: bool = False) -> list[ZippedPackage]:
    """Unpacks the packages, each to a folder of its own."""
    packages = []
    with _opened(path) as archive:
        for number, (inner, members) in enumerate(_packages(archive).items()):
            folder = into / str(number) / portable(inner.rpartition("/")[2] or path.stem)
            package = ZippedPackage(path, folder, members)
            names = [name for name in members if name.startswith(DATABASE_NAME) or not only_databases]
            _extract(archive, package, names, monitor)
            packages.append(package)
    if not packages:
        raise Refusal(f"{path} is not a work package: it has no {DATABASE_NAME}.")
    return packages


def _extract(archive: ZipFile, package: ZippedPackage, names: Sequence[str], monitor: Monitor) -> None:
    for done, name in enumerate(names):
        monitor.report(done, len(names), f"Unpacking {package.path.name}")
        target = package.folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(package.members[name]) as packed, target.open("wb") as file:
            shutil.copyfileobj(packed, file)


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with path.open("rb") as file, open_zip(file, path.name, _GET_ANOTHER) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise Refusal(f"{path.name} is locked with a password. Unpack it yourself, and choose the folder.")
            yield archive
    except (BadZipFile, zlib.error, LZMAError, EOFError, NotImplementedError, ValueError) as error:
        raise Refusal(f"{path.name} is damaged or cut short ({error}). {_GET_ANOTHER}") from None
    except OSError as error:
        raise Refusal(f"{path.name} can't be unpacked: {error.strerror or error}.") from None


def _packages(archive: ZipFile) -> dict[str, dict[str, ZipInfo]]:
    """Returns each package's members, by their names within it."""
    found: dict[str, dict[str, ZipInfo]] = {}
    for member in archive.infolist():
        if named := _MEMBER.fullmatch(member.filename.replace("\\", "/")):
            found.setdefault(named["package"] or "", {})[named["file"]] = member
    return {inner: members for inner, members in sorted(found.items()) if DATABASE_NAME in members}
