"""Folders for half-written files. Each is named after its process, so that what a killed one left can be cleared."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory


def scratch_folder(parent: Path, prefix: str) -> "TemporaryDirectory[str]":
    clear_abandoned(parent, prefix)
    return TemporaryDirectory(prefix=f"{prefix}{os.getpid()}-", dir=parent, ignore_cleanup_errors=True)


def clear_abandoned(parent: Path, prefix: str = "") -> None:
    """Removes each folder named by the prefix, the id of a process that has ended, and a dash."""
    owned = re.compile(rf"{re.escape(prefix)}(\d{{1,9}})-")
    with suppress(OSError):
        for found in filter(None, map(owned.match, os.listdir(parent))):  # noqa: PTH208 (may hold 100,000 files)
            import psutil

            if not psutil.pid_exists(int(found[1])):
                shutil.rmtree(parent / found.string, ignore_errors=True)
