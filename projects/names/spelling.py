"""A document's name or path, as somebody wrote it on any system."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from projects.limits import MAX_FOLDER_DEPTH
from schema.documents import DOCUMENT_SUFFIXES
from schema.text import clean, storable

_SAME_FORMAT = {".jpeg": ".jpg", ".tif": ".tiff", ".heif": ".heic"}
_ANCHOR = re.compile(r"[/\\]|[a-z][a-z0-9+.-]*:[/\\]", re.IGNORECASE)


def name_key(name: str) -> str:
    """Returns what two spellings of a name share. A spreadsheet drops the zeros before a number."""
    name = clean(storable(name)).casefold()
    return (name.lstrip("0") or "0") if name.isdecimal() else name


def parts_of(reference: str) -> list[str]:
    """Splits at either slash. No file that can be found lies deeper than the limit, so more parts say nothing."""
    return [part for part in re.split(r"[/\\]", reference) if part][-2 * MAX_FOLDER_DEPTH :]


def last_part(reference: str) -> str:
    """Returns the file's name in a path that was written on any system."""
    parts = parts_of(reference)
    return parts[-1] if parts else ""


class WrittenName(NamedTuple):
    folders: tuple[str, ...]
    """Their keys, outermost first."""
    stem: str
    format: str
    """The usual suffix of the format that the name ends in, or nothing."""
    is_absolute: bool = False

    @classmethod
    def of(cls, written: str | Path) -> "WrittenName":
        *outer, last = parts_of(str(written)) or [""]
        folders: list[str] = []
        for folder in outer:
            if folder == "..":
                del folders[-1:]
            elif folder != ".":
                folders.append(name_key(folder))
        stem, dot, ending = last.rpartition(".")
        suffix = dot + ending.lower()
        if not stem or suffix not in DOCUMENT_SUFFIXES:
            stem, suffix = last, ""
        return cls(tuple(folders), stem, _SAME_FORMAT.get(suffix, suffix), bool(_ANCHOR.match(str(written))))

    @property
    def key(self) -> str:
        return name_key(self.stem)

    def may_be(self, other: "WrittenName") -> bool:
        """Whether the two say nothing different about their folders and format."""
        if self.format and other.format and self.format != other.format:
            return False
        return shared_ending(self.folders, other.folders) == min(len(self.folders), len(other.folders))


def shared_ending(first: Sequence[str], second: Sequence[str]) -> int:
    """Returns how many of their innermost folders two paths have in common."""
    shared = 0
    for one, other in zip(reversed(first), reversed(second), strict=False):
        if one != other:
            break
        shared += 1
    return shared
