"""Folders that behave alike on Windows, macOS and Linux."""

from pathlib import Path

_LITTER = {".ds_store", "thumbs.db", "desktop.ini"}


def is_litter(path: Path) -> bool:
    """What Finder and Explorer leave in a folder that was looked at or copied."""
    return path.name.lower() in _LITTER or path.name.startswith("._")


def is_within(path: Path, folder: Path) -> bool:
    """Asks the disk, as on macOS a resolved path keeps the letter case in which it was typed."""
    path = path.resolve()
    return folder.exists() and any(each.exists() and each.samefile(folder) for each in (path, *path.parents))
