"""The only way for a document's file to leave a project: unlocked, and without its metadata. For workers only."""

import struct
from pathlib import Path

from PIL import ExifTags, Image

from projects.pages import images
from projects.pages.copy_mark import marked
from projects.pages.source import Source
from projects.privacy.boxes import clean_heic
from projects.privacy.pictures import clean_jpeg, clean_png, clean_webp
from projects.privacy.tiff import clean_tiff
from schema.errors import Refusal

_WITH_EXIF = {".jpg": clean_jpeg, ".png": clean_png, ".webp": clean_webp}
_RESOLUTION = (ExifTags.Base.XResolution, ExifTags.Base.YResolution, ExifTags.Base.ResolutionUnit)
_CANNOT = "Its metadata can't be taken out, as the file is not built in the usual way. Save it anew, and add that."


def clean_copy(source: Source) -> bytes:
    """Returns the file without metadata, marked as a copy, or its own bytes if it holds nothing but its pages."""
    source.require_file()
    content = source.path.read_bytes()
    if source.is_pdf:
        from projects.privacy.pdf import clean_pdf

        clean = clean_pdf(source.path, source.password) or content
    else:
        clean = _clean_picture(source.path, content)
    return content if clean == content else marked(clean, source.path.suffix, source.path.stem)


def write_clean_copy(source: Source, target: Path) -> Path:
    target.write_bytes(clean_copy(source))
    if source.path.suffix in (".tiff", ".heic") and not _shows_the_same(source, target):
        raise Refusal(_CANNOT)
    return target


def _clean_picture(path: Path, content: bytes) -> bytes:
    try:
        if cleaner := _WITH_EXIF.get(path.suffix):
            return content if cleaner(content) == content else cleaner(content, _exif_for_showing(path))
        return clean_tiff(content) if path.suffix == ".tiff" else clean_heic(content)
    except (ValueError, LookupError, struct.error):
        raise Refusal(_CANNOT) from None


def _exif_for_showing(path: Path) -> bytes:
    """Returns EXIF with only the orientation, and a resolution that stretches the page."""
    kept = Image.Exif()
    with images.open_image(path) as image:
        own = image.getexif()
        if own.get(ExifTags.Base.Orientation) in range(2, 9):
            kept[ExifTags.Base.Orientation] = int(own[ExifTags.Base.Orientation])
        if images.pixel_shape(image) != 1:
            kept.update({tag: own[tag] for tag in _RESOLUTION if tag in own})
    return kept.tobytes() if kept else b""


def _shows_the_same(source: Source, copy: Path) -> bool:
    """Whether the copy has the same pixels.

    These formats have makers' variants, and their parts lie wherever a table says.
    """
    try:
        with images.open_image(source.path) as original, images.open_image(copy) as clean:
            pages = zip(images.page_frames(original), images.page_frames(clean), strict=True)
            return all(images.decode(original)[0].tobytes() == images.decode(clean)[0].tobytes() for _ in pages)
    except Refusal:
        return False
