"""A document as the parts of one message."""

from base64 import b64encode
from io import BytesIO
from typing import Any, NamedTuple

from evaluation.limits import MAX_REQUEST_MB
from evaluation.readers.vision.boxes import sent_size
from evaluation.readers.vision.options import VisionOptions
from projects.pages.source import Source
from schema.errors import Refusal
from schema.runs import Setup

_PHOTOS = (".jpg", ".jpeg", ".heic", ".heif", ".webp")
_JPEG_QUALITY = 92


class Sent(NamedTuple):
    """A page as the model saw it."""

    size: tuple[int, int] = (1, 1)
    turn: int = 0


def document_parts(source: Source, setup: Setup, options: VisionOptions) -> tuple[list[dict[str, Any]], list[Sent]]:
    if len(source.pages) > options.page_limit:
        raise Refusal(f"It has {len(source.pages)} pages, and the setup's page limit is {options.page_limit}.")
    source.require_file()
    if setup.input == "pdf" and source.is_pdf:
        if source.password:
            raise Refusal("The PDF is locked, so the endpoint couldn't open it. Use a setup that sends images.")
        from projects.privacy.copies import clean_copy

        _check_size(source.path.stat().st_size)
        file = {"filename": "document.pdf", "file_data": _data_url("application/pdf", clean_copy(source))}
        return [{"type": "file", "file": file}], [Sent()] * len(source.pages)
    from PIL.Image import Resampling

    from projects.pages.render import page_image

    parts: list[dict[str, Any]] = []
    sent, weight = [], 0
    kind = "jpeg" if source.path.suffix in _PHOTOS else "png"
    for page in source.page_numbers:
        image = page_image(source, page, setup.dpi)
        image = image.resize(sent_size(image.size, options.longest_side, options.boxes), Resampling.LANCZOS)
        image.save(encoded := BytesIO(), kind, quality=_JPEG_QUALITY)
        _check_size(weight := weight + encoded.tell())
        if len(source.pages) > 1:
            parts.append({"type": "text", "text": f"Page {page}:"})
        picture = {"url": _data_url(f"image/{kind}", encoded.getvalue())}
        if options.detail != "auto":
            picture["detail"] = options.detail
        parts.append({"type": "image_url", "image_url": picture})
        sent.append(Sent(image.size, source.page(page).turn))
    return parts, sent


def _check_size(size: int) -> None:
    if size * 4 / 3 > MAX_REQUEST_MB * 2**20:
        raise Refusal(f"The request would be over {MAX_REQUEST_MB} MB. Send images, with a smaller longest side.")


def _data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"
