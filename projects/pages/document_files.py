"""The copies in `documents/`: putting one in place, and knowing that it is still what its name says."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path

from projects.pages.copy_mark import document_hash
from projects.system.worker_loan import clear_after_loan
from projects.system.writing import scratch_folder, sync_file, sync_folder
from schema.errors import Refusal

_DIGEST_LENGTH = 64


@contextmanager
def drafts(project_folder: Path) -> Iterator[Path]:
    """Yields a folder in which copies are written before they take their names."""
    store = project_folder / "documents"
    with ExitStack() as stack:
        try:
            store.mkdir(exist_ok=True)
            folder = stack.enter_context(scratch_folder(store, ".adding-"))
        except OSError as error:
            raise Refusal(f"Nothing can be added to {project_folder}: {error.strerror}.") from None
        yield folder


def put_in_place(draft: Path, target: Path) -> bool:
    """Replaces a copy that is missing or has changed by the draft, and returns whether it did. A sound one stays."""
    if is_intact(target):
        return False
    sync_file(draft)
    draft.replace(target)
    return True


def sync_names(project_folder: Path) -> None:
    """Puts the renames on disk, which must happen before the rows that rely on them are saved."""
    sync_folder(project_folder / "documents")


def is_intact(path: Path) -> bool:
    """Whether a file has the hash that it is named by. One that is named otherwise need only exist.

    It is hashed again only when its size or times have changed.
    """
    try:
        stat = path.stat()
        stamp = (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        return len(path.stem) != _DIGEST_LENGTH or _digest(path, stamp) == path.stem
    except OSError:
        return False


@lru_cache(maxsize=1024)
def _digest(path: Path, _stamp: tuple[int, ...]) -> str:
    return document_hash(path)


clear_after_loan(_digest.cache_clear)


def require_intact(path: Path, name: str = "") -> None:
    if not is_intact(path):
        fault = "is damaged or was changed" if path.exists() else "is missing"
        raise Refusal(
            f"The project's copy of {name or 'this document'} {fault}. Add the original file again, which keeps"
            f" its labels, or restore {path} from a backup."
        )
