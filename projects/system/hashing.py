"""The hash of a file's bytes, or of our own code. A document goes by `pages.copy_mark.document_hash`."""

import hashlib
import sys
from functools import cache
from pathlib import Path


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_hash(*patterns: str) -> bytes:
    """Returns a hash of our files that match, and of Python's version for its Unicode tables.

    Unlike a version number, nobody has to remember to raise it.
    """
    root = Path(__file__).parents[2]
    sources = sorted(path for pattern in patterns for path in root.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources) + sys.version.encode()).digest()
