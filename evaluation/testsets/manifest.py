"""The manifest: every file's hash, and a seal over the manifest itself."""

import json
from pathlib import Path
from typing import Any

from evaluation.testsets.content import SHORT_HASH, digest
from projects.limits import check_folder_depth
from schema.model import Model

MANIFEST, PAGE, SPLITS, PICTURES = "manifest.json", "index.html", "splits.json", "pages"
FORMAT = 1


class Manifest(Model):
    format: int = FORMAT
    name: str
    hash: str
    frozen: str
    description: str = ""
    licence: str = ""
    seed: int | None = None
    group_by: str | None = None
    shares: dict[str, float] = {}
    """As they were asked for, by split."""
    pages: dict[str, list[tuple[float, float]]]
    """The sizes of each document's pages, by its hash."""
    files: dict[str, str]

    def sealed(self) -> bytes:
        return sealed(self.model_dump(mode="json"))

    @property
    def title(self) -> str:
        return f"{self.name} ({self.hash[:SHORT_HASH]})"


def sealed(body: dict[str, Any]) -> bytes:
    """Returns a manifest's bytes with its seal. It is written in no other way, so a change to any byte shows."""
    return (json.dumps(body | {"seal": digest(body)}, indent=1) + "\n").encode()


def files_in(folder: Path) -> dict[str, Path]:
    """Returns all but folders, by their names in a manifest. Links are listed and never followed."""
    found, waiting = {}, [(folder, 0)]
    while waiting:
        inner, depth = waiting.pop()
        check_folder_depth(depth, folder.name)
        for path in inner.iterdir():
            if path.is_dir() and not path.is_symlink():
                waiting.append((path, depth + 1))
            else:
                found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))
