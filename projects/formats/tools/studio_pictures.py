"""Which pictures a Label Studio task shows, and which of them each result is on."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import unquote

from projects.formats.tools.studio_tasks import StudioResult, StudioTask
from projects.names.fields import Names
from schema.documents import DOCUMENT_SUFFIXES
from schema.errors import Refusal

_SHOWN_SUFFIXES = (*DOCUMENT_SUFFIXES, ".bmp", ".gif")
_IN_QUERY = re.compile(r"[?&](?:d|filepath|fileuri|uri)=([^&]*)")
_IN_BUCKET = re.compile(r"(?:s3s?|gs|azure-blob|azure-spi)://")
_INDEX = "{{idx}}"
"""What a Repeater puts each item's number in place of."""

_References = tuple[str, ...]


class TaskPictures:
    """A task's pictures as the pages of one document.

    `tags` has the configuration's Image tags, each with its variable. Without them a tag is taken to show the data
    of its own name, and `drawn_on` has the names of those that regions anywhere in the export are on.
    """

    def __init__(self, task: StudioTask, tags: dict[str, str], drawn_on: Sequence[str]) -> None:
        self._shown = dict(_configured(task.data, tags)) or _by_own_name(task.data, drawn_on)
        self._starts: dict[_References, int] = {}
        self.references: list[str] = []
        for references in dict.fromkeys(self._shown.values()):
            self._starts[references] = len(self.references)
            self.references += references

    def paged(self, result: StudioResult) -> StudioResult:
        """Returns the result with an `item_index` that counts through all the pictures."""
        if len(self._starts) < 2 or not result.value.outline(1, 1):
            return result
        references = self._shown.get(result.to_name)
        if references is None:
            raise Refusal(f"A region is on {result.to_name!r}, which is no Image tag of the configuration.")
        own = result.item_index or 0
        index = self._starts[references] + own if own < len(references) else len(self.references)
        return result.model_copy(update={"item_index": index})


def tags_drawn_on(task: StudioTask) -> list[str]:
    annotations = (*task.all_annotations, *task.whole_predictions)
    results = (result for annotation in annotations for result in annotation.result or ())
    return [result.to_name for result in results if result.value.outline(1, 1)]


def _configured(data: dict[str, Any], tags: dict[str, str]) -> Iterator[tuple[str, _References]]:
    for name, variable in tags.items():
        for index in map(str, count() if _INDEX in variable else [0]):
            references = _references(_value_of(data, variable.replace(_INDEX, index)))
            if not references:
                break
            yield name.replace(_INDEX, index), references


def _value_of(data: dict[str, Any], variable: str) -> Any:
    """Returns what a variable such as `$scan` or `$pages[0].url` stands for."""
    path = variable.removeprefix("$")
    if path in data:
        return data[path]
    value: Any = data
    for step in re.findall(r"[^.\[\]]+", path):
        if isinstance(value, list):
            value = value[int(step)] if re.fullmatch("[0-9]{1,9}", step) and int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _by_own_name(data: dict[str, Any], drawn_on: Sequence[str]) -> dict[str, _References]:
    found = {key: references for key, value in data.items() if (references := _references(value))}
    keys = Names(found)
    tags = {keys.find(name): name for name in drawn_on}
    if tags and None not in tags:
        return {tags[key]: references for key, references in found.items() if key in tags}
    return _only_picture(list(found.values()), drawn_on)


def _only_picture(found: list[_References], drawn_on: Sequence[str]) -> dict[str, _References]:
    # A PDF beside a picture is where that came from: an Image tag can't show it.
    pictures = [each for each in found if not each[0].lower().endswith(".pdf")] or found
    if len(set(pictures)) > 1 and any(drawn_on):
        raise Refusal(
            "It has several pictures, and only the labelling configuration says which one a region is on. "
            "Give that (--set config=FILE)."
        )
    return {"": pictures[0]} if pictures else {}


def _references(value: Any) -> _References:
    """Returns the paths in an address or a list of them, or none unless each is a picture's."""
    references = tuple(map(_reference, value if isinstance(value, list) else [value]))
    return references if all(references) else ()


def _reference(address: Any) -> str:
    """Returns the picture's path in an address, which is only ever compared with the names of files."""
    if not isinstance(address, str) or address.startswith("data:"):
        return ""
    return next((path for path in _paths(address.strip()) if path.lower().endswith(_SHOWN_SUFFIXES)), "")


def _paths(address: str) -> Iterator[str]:
    """Yields what may be the path in an address, the likeliest first."""
    for value in map(unquote, _IN_QUERY.findall(address)):
        yield value
        with suppress(ValueError):  # a cloud storage's own address, which the server resolves
            yield urlsafe_b64decode(value + "==").decode()
    is_url = "://" in address or address.startswith("/data/")
    if not is_url or (_IN_BUCKET.match(address) and "#" in address):
        yield address
    yield unquote(re.split("[?#]", address)[0])
