"""A manifest of images' SHA-256 hashes, as lines of sha256sum or as JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath

from projects.formats.files import JsonDecoder, read_text
from projects.formats.set_files import IMAGE_SUFFIXES
from projects.outputs import refuse_protected
from projects.system.hashing import file_hash
from schema.errors import Refusal

_HASH = r"(?P<hash>[0-9a-fA-F]{64})"
_LINES = (re.compile(rf"{_HASH}\s+\*?(?P<name>.+)"), re.compile(rf"SHA256 ?\((?P<name>.+)\) ?= ?{_HASH}"))
_NAME_KEYS = ("file_name", "filename", "file", "path", "image", "name")


class HashList:
    """The hashes of a manifest. Images are matched by name, whatever their folder and ending."""

    def __init__(self, path: Path) -> None:
        self._title = path.name
        self._hashes: dict[str, set[str]] = defaultdict(set)
        text = read_text(path)
        is_json = text.lstrip().startswith(("{", "["))
        try:
            pairs = list(_in_json(JsonDecoder().decode(text)) if is_json else _in_lines(text, path))
        except ValueError as error:
            raise Refusal(f"{path.name} is not valid JSON: {error}.") from None
        for name, digest in pairs:
            file = PureWindowsPath(name)
            if file.suffix.lower() in ("", *IMAGE_SUFFIXES):
                self._hashes[file.stem.casefold()].add(digest.lower())
        if not self._hashes:
            raise Refusal(f"{path.name} lists no image with a SHA-256 hash. Give the output of sha256sum, or JSON.")

    def verify(self, image: Path) -> None:
        listed = self._hashes.get(image.stem.casefold())
        if not listed:
            raise Refusal(f"{self._title} has no hash for {image.name}.")
        digest = file_hash(image)
        if digest not in listed:
            raise Refusal(f"{image.name} has the hash {digest}, but {self._title} has {min(listed)}.")


def _in_lines(text: str, path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if found := next(filter(None, (shape.fullmatch(line) for shape in _LINES)), None):
            yield found["name"], found["hash"]
        elif line and not line.startswith("#"):
            raise Refusal(f"{path.name}, line {number}: a line is a SHA-256 hash and then a file's name.")


def _in_json(node: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(node, str) and (found := re.fullmatch(f"(?:sha256:)?{_HASH}", node)):
        yield key, found["hash"]
    elif isinstance(node, list):
        for each in node:
            yield from _in_json(each)
    elif isinstance(node, dict):
        own = next((node[name] for name in _NAME_KEYS if isinstance(node.get(name), str)), key)
        for name, each in node.items():
            yield from _in_json(each, own if name.lower() in ("sha256", "hash") else name)


def write_hash_list(path: Path, images: Iterable[Path]) -> None:
    """Writes a manifest, but never over another, which may be the only record of what the images were."""
    refuse_protected(path)
    hashes = {image.name: file_hash(image) for image in images}
    lines = "".join(f"{digest}  {name}\n" for name, digest in hashes.items())
    text = json.dumps(hashes, indent=1) + "\n" if path.suffix.lower() == ".json" else lines
    try:
        if not path.exists():
            path.write_text(text, encoding="utf-8", newline="\n")
        elif path.stat().st_size != len(text.encode()) or path.read_bytes() != text.encode():
            raise Refusal(f"{path} exists and holds something else. Choose another name for the new manifest.")
    except OSError as error:
        raise Refusal(f"{path} can't be written: {error.strerror}.") from None
