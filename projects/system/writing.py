"""Writing a file or a folder aside and renaming it into place, so that it is either whole or as it was."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from projects.system.progress import Monitor
from projects.system.scratch import scratch_folder, sync_folder

_SYNCS_AT_ONCE = 16


@contextmanager
def written_aside(target: Path, monitor: Monitor | None = None, *, durable: bool = True) -> Iterator[Path]:
    """Yields a path for the block to make a file or a folder at, which then takes the target's place.

    If the block fails, the target stays as it was. `durable` waits for the disk, which a cache needn't.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(target.parent, ".writing-") as aside:
        draft = aside / "new"
        yield draft
        if durable:
            _sync_files(draft, monitor or Monitor())
        _swap(draft, target, aside / "old")
    if durable:
        sync_folder(target.parent)


def _sync_files(output: Path, monitor: Monitor) -> None:
    """Puts the files on disk, several at a time, since a disk then commits them together."""
    files = [path for path in (output, *output.rglob("*")) if path.is_file()]

    def sync_share(first: int) -> None:
        for path in files[first::_SYNCS_AT_ONCE]:
            monitor.stop_if_cancelled()
            with path.open("r+b") as file:
                os.fsync(file.fileno())

    with ThreadPoolExecutor(_SYNCS_AT_ONCE) as threads:
        list(threads.map(sync_share, range(min(len(files), _SYNCS_AT_ONCE))))


def _swap(draft: Path, target: Path, old: Path) -> None:
    if not (target.is_dir() and draft.is_dir()):
        draft.replace(target)
        return
    try:
        target.rename(old)
        draft.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
