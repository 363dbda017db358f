"""What a worker does when it is lent and when it is given back, so that each borrower finds it as if new."""

import gc
import importlib
import os
import site
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
ONE_THREAD = dict.fromkeys(THREAD_SETTINGS, "1")
PACKAGES_FOLDER = Path(__file__).resolve().parents[2]
_OWN_PACKAGES = ("labeler", "evaluation", "projects", "schema", "resources")

_path_at_start = list(sys.path)
_clearers: list[Callable[[], object]] = []


class Loan(NamedTuple):
    """The borrower's surroundings. `folder` is None if its working directory can't be entered again."""

    environment: dict[str, str]
    folder: Path | None
    path: list[str]

    @classmethod
    def here(cls) -> "Loan":
        folder = None
        with suppress(OSError):
            folder = Path.cwd() if os.access(Path.cwd(), os.X_OK) else None
        return cls(dict(os.environ) | ONE_THREAD, folder, list(sys.path))


def clear_after_loan(clear: Callable[[], object]) -> None:
    """Has `clear` called whenever this worker is given back. Every cache of files or projects needs it."""
    _clearers.append(clear)


def begin_loan(loan: Loan) -> None:
    """Takes on the borrower's environment, working directory and import path."""
    os.environ.clear()
    os.environ.update(loan.environment)
    if loan.folder:
        os.chdir(loan.folder)
    sys.path[:] = _path_at_start + [entry for entry in loan.path if entry not in _path_at_start]
    importlib.invalidate_caches()


def end_loan() -> int | None:
    """Forgets the borrower's work. Returns the bytes of memory still held, or None if this worker must not be kept."""
    import psutil

    for clear in _clearers:
        clear()
    gc.collect()  # closes the files that the caches held
    gc.freeze()  # what is left is modules, which the next collection need not search again
    os.chdir(Path(sys.executable).anchor)  # Windows deletes no folder that a process is in
    if _has_left_a_process() or _has_foreign_code():
        return None
    return int(psutil.Process().memory_info().rss)


def _has_left_a_process() -> bool:
    """Whether something that a task started still runs. It ends only with the worker."""
    import psutil

    if sys.platform != "win32":
        for pid in psutil.pids():  # the group also holds children whose own parent has gone
            with suppress(OSError):
                if pid not in (0, os.getpid()) and os.getpgid(pid) == os.getpid():
                    return True
    return bool(psutil.Process().children())


def _has_foreign_code() -> bool:
    """Whether a module was imported that is neither ours nor installed, which a person may edit before the next run."""
    own = [PACKAGES_FOLDER / package for package in _OWN_PACKAGES]
    installed = [sys.prefix, sys.base_prefix, site.getusersitepackages(), Path(os.__file__).parent]
    folders = tuple(f"{folder}{os.sep}" for folder in (*own, *installed))
    files = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    return any(file and not file.startswith(folders) for file in files)
