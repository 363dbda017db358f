"""Listing the files of someone else's set, in a folder or a zip, within the limits and never outside it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from projects import limits
from projects.adding import files_under
from projects.system.paths import LINK_OUT, is_inside
from schema.documents import DOCUMENT_SUFFIXES
from schema.errors import Refusal

IMAGE_SUFFIXES = tuple(suffix for suffix in DOCUMENT_SUFFIXES if suffix not in (".pdf", ".heic", ".heif"))
"""Those of the pictures in published data sets."""

_ZIP64_END = b"PK\x06\x06"
_TAIL_BYTES = 66_000
"""A zip's end records, and the longest comment that can follow them."""


def set_files(path: Path, failed: list[tuple[Path, str]]) -> list[Path]:
    """Returns the regular files under a folder, or the file that was chosen. Links that lead out go to `failed`."""
    if not path.is_dir():
        return [path]
    folder = path.resolve()
    leaving = sorted(_links_out(folder))
    failed += [(path / link.relative_to(folder), LINK_OUT) for link in leaving]
    beyond = {Path(os.path.realpath(link)) for link in leaving}
    return [
        file
        for file in files_under(path, failed, seen=set(beyond))
        if os.path.isfile(file) and not (beyond and file.resolve() in beyond)  # noqa: PTH113 (never raises)
    ]


def answer_files(folder: Path) -> list[Path]:
    """Like `set_files`, but all or nothing: a run that lacked some files would be scored as if it had failed them."""
    failed: list[tuple[Path, str]] = []
    files = set_files(folder, failed)
    for path, reason in failed:
        if not path.is_file() or is_json(path) or path.name.isdecimal():
            raise Refusal(f"{path}: {reason}")
    return files


def is_image(file: Path) -> bool:
    return file.suffix.lower() in IMAGE_SUFFIXES


def is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def link_left_out(failed: list[tuple[Path, str]]) -> str:
    """Returns a sentence for a refusal whose real cause may be a link that was not followed, or nothing."""
    return next((f" {path.name}: {reason}" for path, reason in failed if reason == LINK_OUT), "")


def _links_out(folder: Path) -> Iterator[Path]:
    """Yields the links that lead out of a resolved folder.

    Every folder in it is asked, since a Windows junction doesn't say that it is a link.
    """
    waiting = [(folder, 0)]
    seen = {folder}
    while waiting:
        inner, depth = waiting.pop()
        limits.check_folder_depth(depth, folder.name)
        with suppress(OSError), os.scandir(inner) as entries:  # `files_under` reports a folder that can't be read
            for entry in entries:
                if entry.name.startswith(".") or not (entry.is_symlink() or entry.is_dir()):
                    continue
                path = Path(entry)
                if not is_inside(folder, path):
                    yield path
                    continue
                real = path.resolve() if path.is_dir() else None
                if real and real not in seen:
                    seen.add(real)
                    waiting.append((real, depth + 1))


def open_zip(file: IO[bytes], title: str, fix: str, *, workbook: bool = False) -> ZipFile:
    """Opens a zip that keeps the limits. Its declared sizes can be trusted, since no more is ever unpacked."""
    packed = file.seek(0, os.SEEK_END)
    file.seek(max(0, packed - _TAIL_BYTES))
    _, is_large, end = file.read().rpartition(_ZIP64_END)
    if is_large and end[52:56] == b"PK\x06\x07":  # its own count, before the time goes into listing them
        limits.check_member_count(int.from_bytes(end[28:36], "little"), title)
    archive = ZipFile(file)
    limits.check_member_count(len(archive.infolist()), title)
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(unpacked, packed, title, fix, workbook=workbook)
    return archive
