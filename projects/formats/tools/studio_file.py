"""Reading a Label Studio export a task at a time. With line items, one task takes 100 kB of it."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from projects.formats.files import SURROGATE, JsonDecoder, read_text
from projects.formats.tools.studio_pictures import tags_drawn_on
from projects.formats.tools.studio_tasks import ExportedDocument, StudioTask
from projects.limits import MAX_TEXT_BYTES
from projects.system.parking import ParkedDict
from schema.errors import Refusal, explain
from schema.text import storable
from schema.text_files import read_chunks

_OPENING = re.compile(r"[ \t\r\n]*\[")
_SPACE = re.compile(r"[ \t\r\n]*")
_AFTER_ITEM = re.compile(r"[ \t\r\n]*([,\]])")


class StudioTasks:
    """An export's tasks, and what must be known of all before any is read. One that is invalid goes to `failed`."""

    def __init__(self, file: Path, failed: list[tuple[Path, str]]) -> None:
        self.outlines: list[StudioTask] = []
        """Each task with its pictures, its document and its extra fields, and without its other labels."""
        self.drawn_on: dict[str, None] = {}
        self._entries: ParkedDict[str, Any] = ParkedDict()
        has_data = False
        for number, entry in enumerate(_entries(file), 1):
            where = f"Task {number}"
            if isinstance(entry, dict) and "id" in entry:
                where += f" (id {entry['id']})"
            has_data |= isinstance(entry, dict) and "data" in entry
            try:
                self._add(where, entry)
            except ValidationError as error:
                failed.append((file, f"{where}: {explain(error)}."))
        if not has_data:
            raise Refusal(
                f"{file.name} holds no tasks with data. In Label Studio, export as JSON, not JSON-MIN or COCO."
            )

    def _add(self, where: str, entry: Any) -> None:
        task = StudioTask.model_validate(entry)
        ours = task.ours and _with_extra_fields_only(task.ours)
        self.outlines.append(StudioTask.model_validate({"data": task.data, "meta": {"truthdesk": ours}}))
        self.drawn_on |= dict.fromkeys(tags_drawn_on(task))
        self._entries[where] = entry

    def __iter__(self) -> Iterator[tuple[str, StudioTask]]:
        """Yields each task, after what a message calls it."""
        return ((where, StudioTask.model_validate(entry)) for where, entry in self._entries.items())


def _with_extra_fields_only(document: ExportedDocument) -> ExportedDocument:
    return document.but(labels=tuple(each for each in document.labels if each.label.test))


def _entries(file: Path) -> Iterator[Any]:
    try:
        for entry, text in _items(file):
            if SURROGATE.search(text):  # a browser that cuts a text short can leave half an emoji
                entry = json.loads(storable(json.dumps(entry, ensure_ascii=False)))
            yield entry
    except ValueError as error:
        raise Refusal(f"{file.name} is not JSON ({error}). In Label Studio, choose Export and then JSON.") from None


def _items(file: Path) -> Iterator[tuple[Any, str]]:
    """Yields each item of the file's list with its text, or the file's one value."""
    chunks = read_chunks(file, MAX_TEXT_BYTES)
    text = next(chunks, "")
    if opening := _OPENING.match(text):
        try:
            yield from _listed(text[opening.end() :], chunks)
            return
        except ValueError:
            text = read_text(file)  # decoding it whole tells the line and column of the fault
    else:
        text += "".join(chunks)
    content = JsonDecoder().decode(text)
    yield from ((item, text) for item in (content if isinstance(content, list) else [content]))


def _listed(text: str, chunks: Iterator[str]) -> Iterator[tuple[Any, str]]:
    """Yields the items of a list whose opening bracket has been read. Raises ValueError if it is empty or broken."""
    start, mark, wanted = 0, ",", 1
    while mark == ",":
        try:
            item, mark, end = _item_at(text, start)
        except ValueError:
            more = "".join(islice(chunks, wanted))
            if not more:
                raise
            text = text[start:] + more
            start = 0
            wanted *= 2  # so that a huge item is tried only a few times
        else:
            yield item, text[start:end]
            start = end
            wanted = 1
    if not _SPACE.fullmatch(text[start:] + "".join(chunks)):
        raise ValueError("something follows the list")


def _item_at(text: str, start: int) -> tuple[Any, str, int]:
    """Returns the item, the comma or bracket that follows it, and where that ends."""
    space = _SPACE.match(text, start)
    item, end = JsonDecoder().raw_decode(text, space.end() if space else start)
    if after := _AFTER_ITEM.match(text, end):
        return item, after[1], after.end()
    raise ValueError("the list is cut short")
