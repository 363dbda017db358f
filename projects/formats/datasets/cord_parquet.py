"""CORD as Hugging Face serves it: a Parquet file with an encoded image and a JSON text in each row."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from pydantic import Field

from projects import limits
from projects.formats.datasets.hash_list import HashList
from projects.formats.sets import LabelledSet
from projects.pages import images
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.model import Model

IMAGE = "image"
TRUTH = "ground_truth"
BATCH_ROWS = 8
CHUNK_BYTES = 1 << 20


class Options(Model):
    rows: str = Field("", title="Rows", description="Of a Parquet file, counted from 0, such as 0-44. Empty means all.")
    prefix: str = Field(
        "",
        pattern=r"^[\w-]{0,50}$",
        title="Name prefix",
        description="Put before each row's number in its document's name, such as train-.",
    )
    jpeg_quality: int | None = Field(
        None, ge=1, le=100, title="JPEG quality", description="Saves a Parquet file's images again as JPEG, 1 to 100."
    )
    manifest: Path | None = Field(
        None, title="Verify against", description="A file of SHA-256 hashes. An image that differs is not imported."
    )
    write_manifest: Path | None = Field(
        None, title="Write hashes to", description="Type a new file's path. It gets JSON if it ends in .json."
    )


class ParquetRows:
    """The chosen rows, each as an image on disk and its label file's text."""

    def __init__(self, path: Path, options: Options, labelled: LabelledSet, monitor: Monitor) -> None:
        self._path = path
        self._options = options
        self._labelled = labelled
        self._monitor = monitor
        self._listed = HashList(options.manifest.expanduser()) if options.manifest else None
        self.tag = ""
        """Says in the project where each document came from."""

    def __iter__(self) -> Iterator[tuple[Path, str]]:
        import pyarrow
        import pyarrow.parquet

        folder = self._labelled.scratch_folder()
        try:
            with self._path.open("rb") as file:
                table = pyarrow.parquet.ParquetFile(file, buffer_size=CHUNK_BYTES, pre_buffer=False)
                if lacking := [name for name in (IMAGE, TRUTH) if name not in table.schema_arrow.names]:
                    raise Refusal(f"{self._path.name} is not a CORD Parquet file: it has no column {lacking[0]}.")
                wanted = self._wanted(table.metadata.num_rows)
                limits.check_member_count(wanted.stop, self._path.name)
                self._check_unpacked(_declared_bytes(table.metadata))
                self._record(self._digest(file), wanted, table.metadata.num_rows)
                yield from self._unpack(table, wanted, folder)
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise Refusal(f"{self._path.name} can't be read as a Parquet file: {error} Get a new copy.") from None

    def _unpack(self, table: Any, wanted: range, folder: Path) -> Iterator[tuple[Path, str]]:
        unpacked = 0
        for number, row in _rows(table, wanted):
            self._monitor.report(number - wanted.start, len(wanted), "Reading the set")
            unpacked += _bytes_in(row)  # counted anew, since a value that many rows share is declared once
            self._check_unpacked(unpacked)
            stem = folder / f"{self._options.prefix}{number:04d}"
            try:
                if not isinstance(row[TRUTH], str):
                    raise Refusal(f"Its {TRUTH} is not text.")
                image = self._image(row[IMAGE], stem)
            except Refusal as refusal:
                self._labelled.failed.append((Path(stem.name), str(refusal)))
            else:
                yield image, row[TRUTH]

    def _check_unpacked(self, size: int) -> None:
        limits.check_unpacked(size, self._path.stat().st_size, self._path.name, "Save it without compression.")

    def _wanted(self, count: int) -> range:
        if not count:
            raise Refusal(f"{self._path.name} has no rows.")
        typed = "".join(self._options.rows.split()) or "0-"
        found = re.fullmatch(r"(?P<first>\d{1,12})(?:(?P<dash>[-–])(?P<last>\d{0,12}))?", typed)
        if not found:
            raise Refusal(f"The rows {typed!r} are no range. Give the first and the last, such as 0-44.")
        first = last = int(found["first"])
        if found["dash"]:
            last = int(found["last"] or count - 1)
        if not first <= last < count:
            raise Refusal(
                f"{self._path.name} has the rows 0-{count - 1}, so {typed} can't be taken. Choose among them."
            )
        return range(first, last + 1)

    def _digest(self, file: IO[bytes]) -> str:
        digest = hashlib.sha256()
        size = self._path.stat().st_size
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            digest.update(chunk)
            self._monitor.report(file.tell() // CHUNK_BYTES, size // CHUNK_BYTES + 1, "Hashing the file")
        return digest.hexdigest()

    def _record(self, digest: str, wanted: range, count: int) -> None:
        """Sets the tag, and notes where the documents come from."""
        rows = f"{wanted[0]}-{wanted[-1]}"
        self.tag = f"rows {rows} of sha256:{digest}"
        note = f"Rows {rows} of the {count:,} in {self._path.name}, whose SHA-256 is {digest}."
        if quality := self._options.jpeg_quality:
            self.tag += f" as JPEG {quality}"
            note += f" Images are saved as JPEG at quality {quality}."
        self._labelled.notes.append(f"{note} Each document has a tag that says so.")

    def _image(self, cell: object, stem: Path) -> Path:
        content = cell.get("bytes") if isinstance(cell, dict) else cell
        if not isinstance(content, bytes):
            raise Refusal("The row holds no image.")
        limits.check_file_size(len(content))
        stem.write_bytes(content)
        quality = self._options.jpeg_quality
        with images.open_image(stem) as image:
            target = stem.with_suffix(".jpg" if quality else images.SUFFIXES[image.format or ""])
            if quality:
                images.decode(image)[0].convert("RGB").save(target, quality=quality)
        if quality:
            stem.unlink()
        else:
            stem.replace(target)
        if self._listed:
            self._listed.verify(target)
        return target


def _declared_bytes(metadata: Any) -> int:
    groups = (metadata.row_group(at) for at in range(metadata.num_row_groups))
    return sum(group.column(at).total_uncompressed_size for group in groups for at in range(group.num_columns))


def _bytes_in(cell: object) -> int:
    if isinstance(cell, dict):
        return sum(map(_bytes_in, cell.values()))
    return len(cell) if isinstance(cell, bytes | str) else 0


def _rows(table: Any, wanted: range) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields the wanted rows with their numbers. Groups of rows outside the range are never read."""
    end = 0
    for group in range(table.num_row_groups):
        number = end
        end += table.metadata.row_group(group).num_rows
        if end <= wanted.start:
            continue
        for batch in table.iter_batches(BATCH_ROWS, row_groups=[group], columns=[IMAGE, TRUTH], use_threads=False):
            for row in batch.to_pylist():
                if number >= wanted.start:
                    yield number, row
                number += 1
                if number == wanted.stop:
                    return
