"""Freezing with `--force` into a folder that holds a set. Another version is moved aside, and never destroyed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evaluation.testsets import versions
from evaluation.testsets.manifest import Manifest
from evaluation.testsets.verifying import replaceable_manifest
from projects.outputs import is_frozen_set, refuse_frozen
from projects.project import Project
from projects.system.paths import free_path, portable
from schema.errors import Refusal


@contextmanager
def making_way(project: Project, out: Path, force: bool, notes: list[str]) -> Iterator[None]:
    """Frees `out` for the block. If the block fails, the set that was there comes back."""
    out = out.resolve()
    if not is_frozen_set(out):
        yield
        return
    refuse_frozen(out.parent)
    if (old := replaceable_manifest(out)) is None:
        raise Refusal(f"{out} holds files that freezing did not write, so it is never replaced. Choose a new folder.")
    if not force:
        raise Refusal(f"{out} exists, and holds {old.title}. Choose another name, or move that aside (--force).")
    aside = free_path(out.parent, portable(f"{out.name}-{old.name}"))
    try:
        out.rename(aside)
    except OSError as error:
        raise Refusal(f"{out} holds {old.title}, which can't be moved aside: {error.strerror}.") from None
    try:
        yield
    except BaseException:
        aside.rename(out)
        raise
    new = replaceable_manifest(out)
    if new and (old.name, old.hash) == (new.name, new.hash):
        shutil.rmtree(aside, ignore_errors=True)
        return
    notes.append(f"The folder held {old.title}, which is now in {aside}.")
    _note_move(project, old, out, aside)


def _note_move(project: Project, moved: Manifest, out: Path, aside: Path) -> None:
    """Notes the set's new folder, if it is a version of the project."""
    known = versions.named(project, moved.name)
    if known and known.hash == moved.hash and known.folder(project) == out:
        with suppress(Refusal):  # the project may be read-only
            versions.remember(project, known.but(path=str(aside)))
