"""Folders that behave alike on Windows, macOS and Linux."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

_LITTER = {".ds_store", "thumbs.db", "desktop.ini"}


def is_litter(path: Path) -> bool:
    """What Finder and Explorer leave in a folder that was looked at or copied."""
    return path.name.lower() in _LITTER or path.name.startswith("._")


def is_within(path: Path, folder: Path) -> bool:
    """Asks the disk, as on macOS a resolved path keeps the letter case in which it was typed."""
    path = path.resolve()
    return folder.exists() and any(each.exists() and each.samefile(folder) for each in (path, *path.parents))


@contextmanager
def draft_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """For what is then renamed into place. On Windows, what leaves a `TemporaryDirectory` stays closed to others."""
    folder = parent / f"{prefix}{uuid4().hex[:8]}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
