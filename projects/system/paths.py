"""Paths that behave alike on Windows, macOS and Linux.

This is the one guard on names: those in a set never lead out of it, and those that we write suit every file system.
"""

import os
import re
import unicodedata
from itertools import chain, count
from pathlib import Path, PureWindowsPath

import platformdirs

from schema.errors import Refusal

LINK_OUT = "It is a link that leads outside the folder or in a circle, so it was not followed. Put a copy in its place."
NAME_BYTES = 150
_UNPORTABLE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|^\.|^(?=(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\.|$))',
    re.IGNORECASE,
)
_LITTER = {".ds_store", "thumbs.db", "desktop.ini"}


def is_inside(folder: Path, path: Path) -> bool:
    """Whether the path, with its links followed, lies in the folder, which must be resolved."""
    try:
        # By its spelling first, since on Windows merely resolving \\host\share contacts that host.
        return Path(os.path.normpath(path)).is_relative_to(folder) and path.resolve().is_relative_to(folder)
    except (OSError, ValueError, RuntimeError):  # too long, a NUL, or links that loop
        return False


def holds(folder: Path, path: Path) -> bool:
    """Whether the path is a regular file in the folder, which must be resolved."""
    return is_inside(folder, path) and os.path.isfile(path)  # noqa: PTH113 (never raises)


def inside(folder: Path, name: str) -> Path:
    """Returns the file that a set names, which need not exist.

    A name that would lead out on any system is refused on all.
    """
    spelt, path = PureWindowsPath(name), folder / name
    if spelt.anchor or ".." in spelt.parts or not is_inside(folder, path):
        raise Refusal(f"{name[:200]!r} leads to a file outside its folder, {folder.name}. Put a copy of that file in.")
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113 (a pipe would be waited for)
        raise Refusal(f"{name[:200]!r} in {folder.name} is not a regular file. Put the file itself there.")
    return path.resolve()


def portable(name: str) -> str:
    """Returns it as a whole name, of a file or a folder, that Windows, macOS and Linux all take."""
    return re.sub(r"[. ]$", "_", _stem(name))


def free_stem(name: str, taken: set[str], mark: str) -> str:
    """Returns a stem that is portable once it has an ending, and notes it as taken.

    It has `mark` added if a file system could take it for an earlier one.
    """
    stem = _stem(name)
    while (key := unicodedata.normalize("NFD", stem.upper().casefold())) in taken:
        stem = f"{stem}-{mark}"
    taken.add(key)
    return stem


def _stem(name: str) -> str:
    return _UNPORTABLE.sub("_", name.encode(errors="replace")[:NAME_BYTES].decode(errors="ignore")) or "_"


def is_litter(path: Path) -> bool:
    """Whether it is what Finder and Explorer leave in a folder that was looked at or copied."""
    return path.name.lower() in _LITTER or path.name.startswith("._")


def is_within(path: Path, folder: Path) -> bool:
    """Whether the path is the folder or lies in it.

    It asks the disk, as on macOS a resolved path keeps the letter case in which it was typed.
    """
    path = path.resolve()
    return folder.exists() and any(each.exists() and each.samefile(folder) for each in (path, *path.parents))


def home() -> Path:
    """Returns the folder for what belongs to the person and to no project."""
    return Path(os.environ.get("TRUTHDESK_HOME") or platformdirs.user_data_dir("truthdesk", appauthor=False))


def free_path(location: Path, stem: str, suffix: str = "") -> Path:
    """Returns a path that doesn't exist yet, numbered from 2 if the plain one does."""
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    paths = (location / f"{each}{suffix}" for each in stems)
    return next(path for path in paths if not os.path.lexists(path))
