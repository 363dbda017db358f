"""What the exports for other labelling tools share: files that any tool shows as we do, and a list of them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import ExifTags

from projects.pages import images
from projects.pages.source import Source
from projects.privacy.copies import write_clean_copy
from projects.system.hashing import file_hash
from projects.system.paths import is_litter

MANIFEST = "truthdesk-export.json"
JPEG_QUALITY = 95


def write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, ensure_ascii=False, indent=1) + "\n")


def write_json_list(path: Path, items: Iterable[Any]) -> None:
    """Writes what `write_json` would, an item at a time."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        before = "[\n "
        ending = "[]\n"
        for item in items:
            file.write(before + json.dumps(item, ensure_ascii=False, indent=1).replace("\n", "\n "))
            before = ",\n "
            ending = "\n]\n"
        file.write(ending)


def write_manifest(folder: Path) -> None:
    write_json(folder / MANIFEST, _hashes(folder))


def is_export(folder: Path) -> bool:
    """Whether an export wrote every file in the folder. One that was edited since may hold somebody's labels."""
    try:
        written = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(written, dict) and _hashes(folder).items() <= written.items()


def _hashes(folder: Path) -> dict[str, str]:
    hashes = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name != MANIFEST and not is_litter(path):
            hashes[path.relative_to(folder).as_posix()] = file_hash(path)
    return hashes


def is_plain_picture(source: Source) -> bool:
    """Whether it looks the same in a tool that ignores EXIF and the resolution."""
    if source.path.suffix not in (".jpg", ".png"):
        return False
    with images.open_image(source.path) as image:
        return image.getexif().get(ExifTags.Base.Orientation, 1) == 1 and images.pixel_shape(image) == 1


def write_page(source: Source, page: int, stem: Path, dpi: int = 150) -> Path:
    """Writes the page as a viewer shows it, which is what places refer to. It runs in a worker."""
    from projects.pages.render import page_image

    source.require_file()
    target = stem.with_name(stem.name + (".jpg" if source.path.suffix in (".jpg", ".heic") else ".png"))
    if is_plain_picture(source):
        write_clean_copy(source, target)
    else:
        page_image(source, page, dpi, upright=False).save(target, quality=JPEG_QUALITY)
    return target
