"""Where nothing may be written: in a project's own files, and in or over a frozen set."""

import os
from pathlib import Path

from projects.store.database.files import DATABASE_NAME
from schema.errors import Refusal

_SET_FILES = ("manifest.json", "truthdesk-set.json")
"""A frozen set has both. A native export has only the second."""


def is_frozen_set(folder: Path) -> bool:
    return all(os.path.isfile(folder / name) for name in _SET_FILES)  # noqa: PTH113 (never raises)


def is_kept_by_project(name: str) -> bool:
    """Whether a file or folder of this name, in a project's folder, is the project's own."""
    return name in ("documents", "cache") or name.startswith(DATABASE_NAME)


def refuse_protected(out: Path) -> None:
    """Refuses a place in a project's own files or in a frozen set. Every output that a person names passes here."""
    refuse_frozen(out)
    out = Path(os.path.realpath(out))
    for part in (out, *out.parents):
        # In lower case, since macOS and Windows ignore the difference.
        if is_kept_by_project(part.name.lower()) and (part.parent / DATABASE_NAME).is_file():
            raise Refusal(f"{out} belongs to the project {part.parent.name}. Choose a place outside it.")


def refuse_frozen(out: Path) -> None:
    """Refuses a place in or over a frozen set.

    A link in a set that leads out of it counts as inside, since writing may replace the link.
    """
    real = Path(os.path.realpath(out))
    if is_frozen_set(real):
        raise Refusal(f"{out} is a frozen test set, which is never replaced. Choose another place.")
    holder = Path(os.path.realpath(out.parent)) if os.path.islink(out) else real  # noqa: PTH114 (never raises)
    if outer := next(filter(is_frozen_set, (*real.parents, holder, *holder.parents)), None):
        raise Refusal(f"{out} is inside the test set {outer}, which would then fail to verify. Choose another place.")
