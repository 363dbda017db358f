"""The hash of a file's bytes. A document goes by `pages.copy_mark.document_hash`."""

import hashlib
from pathlib import Path


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
