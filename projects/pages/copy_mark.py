"""The mark by which a clean copy is known as its original. It is part of every format that holds documents."""

import hashlib
import os
import re
from pathlib import Path

from projects.system.hashing import file_hash

_MARK = re.compile(rb"%Truthdesk copy of ([0-9a-f]{64}), check ([0-9a-f]{64})\n")
_TAIL_BYTES = 256
_JPEG_END = b"\xff\xd9"


def marked(content: bytes, suffix: str, original: str) -> bytes:
    """Puts the mark near the end, where readers of that format pass over it."""
    head = content
    tail = b""
    if suffix == ".pdf":
        end = content.rindex(b"startxref")
        head, tail = content[:end], content[end:]
    elif suffix == ".jpg":
        tail = _JPEG_END  # again, since some programs take a file that ends otherwise for a cut one
    elif suffix == ".heic":
        box_size = 8 + len(_line(original, original))
        head += box_size.to_bytes(4) + b"free"
    return head + _line(original, _check(head, original, tail)) + tail


def document_hash(path: Path) -> str:
    """Returns the file's SHA-256 or, for a clean copy that has not changed since it was made, its original's."""
    with path.open("rb") as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        end = file.read()
        if found := _MARK.search(end):
            original, check = found[1].decode(), found[2].decode()
            file.seek(0)
            head = file.read(start + found.start())
            if check == _check(head, original, end[found.end() :]):
                return original
    return file_hash(path)


def _line(original: str, check: str) -> bytes:
    return f"%Truthdesk copy of {original}, check {check}\n".encode()


def _check(head: bytes, original: str, tail: bytes) -> str:
    digest = hashlib.sha256(head)
    digest.update(original.encode() + tail)
    return digest.hexdigest()
