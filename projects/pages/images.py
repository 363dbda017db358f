"""Image files, decoded as a viewer shows them. Pillow only, and safe in threads."""

import io
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from projects.limits import check_pixels
from projects.system.worker_loan import clear_after_loan
from schema.errors import Refusal

SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "TIFF": ".tiff", "WEBP": ".webp", "HEIF": ".heic"}
CACHE_BYTES = 48_000_000
JPEG_START, JPEG_END = b"\xff\xd8", b"\xff\xd9"
_LONGEST_PIXEL = 4.5
"""No fax or scanner has pixels that are longer than this beside their width, so such a resolution is a slip."""
_FAX_PIXEL = 1.5
"""Most viewers ignore the resolution of a PNG or JPEG, so slips in it abound, and only a fax's is believed."""
_SIDEWAYS = (5, 6, 7, 8)
_WHITE_IS_ZERO = 0

Image.MAX_IMAGE_PIXELS = None  # our own limit applies, with a message for people

_decoded: OrderedDict[tuple[Path, int, int], Image.Image] = OrderedDict()
clear_after_loan(_decoded.clear)
_cache_lock = threading.Lock()
_page_locks = [threading.Lock() for _ in range(32)]  # tiles of one page wait for a single decode


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Opens an image. Whatever goes wrong while it is in use becomes a refusal."""
    try:
        with path.open("rb") as file:
            formats = ["JPEG", "PNG", "TIFF", "WEBP"]
            if file.read(8)[4:] == b"ftyp":
                _register_heif()
                formats = ["HEIF"]
            with Image.open(_with_end_marker(file), formats=formats) as image:
                yield image
    except UnidentifiedImageError:
        raise Refusal("The file is damaged, or is not a PDF, JPEG, PNG, TIFF, WebP or HEIC.") from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, RuntimeError) as error:
        raise Refusal(f"The image is damaged or cut short ({str(error).strip()}). Get a new copy of it.") from None


def _register_heif() -> None:
    """pi-heif gets no more releases, so a person may put pillow-heif in its place for a newer decoder."""
    heif = import_module("pi_heif" if find_spec("pi_heif") else "pillow_heif")
    heif.register_heif_opener()


def _with_end_marker(file: IO[bytes]) -> IO[bytes]:
    """Adds a JPEG's last marker, which some cameras leave out. `require_whole` tells that from a cut file."""
    return io.BytesIO(file.read() + JPEG_END) if _lacks_end_marker(file) else file


def _lacks_end_marker(file: IO[bytes]) -> bool:
    file.seek(0)
    is_jpeg = file.read(2) == JPEG_START
    if is_jpeg:
        file.seek(-2, io.SEEK_END)
    end = file.read(2)
    file.seek(0)
    return is_jpeg and end != JPEG_END


def require_whole(path: Path) -> None:
    """Raises `OSError` for a JPEG that ends before its picture does: only then do bytes added to it show.

    A progressive one that is cut exactly between two of its passes is a whole picture, if a coarser one.
    """
    with path.open("rb") as file:
        if not _lacks_end_marker(file):
            return
        content = file.read().removesuffix(b"\xff")
    noise = bytes(range(64, 128))
    restarts = (bytes([0xFF, marker]) + noise for marker in range(0xD0, 0xD8))  # for a cut between two intervals
    endings = (JPEG_END, b"".join([noise, *restarts, JPEG_END]))
    first, second = (Image.open(io.BytesIO(content + ending)).tobytes() for ending in endings)
    if first != second:
        raise OSError("the picture's end is missing")


def page_frames(image: Image.Image) -> Iterator[int]:
    """Moves the image to each page in turn. Only TIFF has pages: other formats' frames are previews or animation."""
    yield image.tell()
    if image.format == "TIFF":
        for frame in range(1, getattr(image, "n_frames", 1)):
            image.seek(frame)
            is_preview = image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1
            if not is_preview:
                yield frame


def decode(image: Image.Image, shrink: int = 1) -> tuple[Image.Image, tuple[int, int]]:
    """Returns the current frame in mode L or RGB, and its full size. A JPEG comes up to `shrink` times smaller."""
    check_pixels(*image.size)
    width, height = image.size
    image.draft(None, (max(1, width // shrink), max(1, height // shrink)))
    drafted = image.size != (width, height)
    if drafted and image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS:
        width, height = height, width
    ImageOps.exif_transpose(image, in_place=True)  # a copy of a large scan is 140 MB
    shown = _flattened(image)
    return shown, (width, height) if drafted else shown.size


def _flattened(image: Image.Image) -> Image.Image:
    """Converts an image to mode L or RGB, on white paper."""
    if image.mode.startswith(("I", "F")):
        deep = image.convert("F")
        brightest = deep.getextrema()[1]
        assert isinstance(brightest, float)
        if _has_white_as_zero(image):
            black = 2 ** max(8, int(brightest).bit_length()) - 1 if brightest > 1 else 1
            return deep.point(lambda value: value * (-255 / black) + 255).convert("L")
        # Scanners store 10 or 12 bits in 16, so the brightest pixel is the only sure white.
        return deep.point(lambda value: value * (255 / (brightest or 1))).convert("L")
    if image.has_transparency_data:
        clear = image.convert("RGBA")
        paper = Image.new("RGB", image.size, "white")
        paper.paste(clear, mask=clear)
        return paper
    if image.mode in ("L", "RGB"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _has_white_as_zero(image: Image.Image) -> bool:
    """Whether a TIFF stores white as 0, which Pillow heeds only up to 8 bits."""
    is_tiff = isinstance(image, TiffImagePlugin.TiffImageFile)
    return is_tiff and image.getexif().get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO


def pixel_shape(image: Image.Image) -> float:
    """Returns the height of the current frame's pixels over their width, as shown. Ask before `decode`.

    A fax has twice as many dots across as down, and keeps them when it is saved as PNG or JPEG.
    """
    if image.format == "TIFF":
        tags = image.getexif()
        resolution = [tags.get(tag) or 0 for tag in (ExifTags.Base.XResolution, ExifTags.Base.YResolution)]
        least = 1.01
    else:
        resolution = image.info.get("dpi", (0, 0))
        least = _FAX_PIXEL
    across, down = map(float, resolution)
    if not (across > 0 and down > 0 and least < max(across / down, down / across) <= _LONGEST_PIXEL):
        return 1.0
    return down / across if image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS else across / down


def true_size(size: tuple[int, int], shape: float) -> tuple[int, int]:
    """Returns the size in square pixels that loses no detail."""
    width, height = size
    return (width, round(height * shape)) if shape >= 1 else (round(width / shape), height)


def load_page(path: Path, page: int, shrink: int = 1) -> Image.Image:
    with open_image(path) as image:
        for number, _ in enumerate(page_frames(image), 1):
            if number == page:
                shape = pixel_shape(image)
                shown, size = decode(image, shrink)
                shown.info = {}  # or Pillow would write the file's comment into every picture made from it
                return shown if shape == 1 else shown.resize(true_size(size, shape), Image.Resampling.BICUBIC)
    raise Refusal(f"The file has no page {page}.")


def shared_page(path: Path, page: int, width: int, shrink: int) -> Image.Image:
    """Returns a page of full width `width`, about `shrink` (a power of two) times smaller.

    It comes from a cache, so callers must not change it.
    """
    with _page_locks[hash((path, page)) % len(_page_locks)]:
        with _cache_lock:
            levels = [key for key in _decoded if key[:2] == (path, page) and key[2] <= shrink]
            image = _decoded[max(levels)] if levels else None
        if image is None:
            image = load_page(path, page, shrink)
            if image.width == width:
                _remember((path, page, 1), image)
        factor = round(shrink * image.width / width)
        if factor > 1:
            # Not `reduce`, which pads a last partial block and so shifts the page against its boxes.
            image = image.resize((max(1, image.width // factor), max(1, image.height // factor)), Image.Resampling.BOX)
        _remember((path, page, shrink), image)
        return image


def _remember(key: tuple[Path, int, int], image: Image.Image) -> None:
    with _cache_lock:
        _decoded[key] = image
        _decoded.move_to_end(key)
        while len(_decoded) > 2 and sum(map(_bytes_held, _decoded.values())) > CACHE_BYTES:
            _decoded.popitem(last=False)


def _bytes_held(image: Image.Image) -> int:
    return image.width * image.height * (1 if image.mode == "L" else 4)
