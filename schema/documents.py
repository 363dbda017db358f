"""A document as a project knows it."""

from typing import Literal, NamedTuple, get_args

from schema.model import Model

DocumentType = Literal["digital_pdf", "scan_pdf", "scan_image", "photo", "mixed_pdf"]
Status = Literal["unlabelled", "started", "checked", "skipped"]
WordsFrom = Literal["", "text", "ocr"]
DOCUMENT_TYPES: tuple[DocumentType, ...] = get_args(DocumentType)
STATUSES: tuple[Status, ...] = get_args(Status)
TO_DO: tuple[Status, ...] = ("unlabelled", "started")
DOCUMENT_SUFFIXES = (".pdf", ".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif")


class Page(NamedTuple):
    """A page's size as a viewer shows it: points for a PDF, pixels for an image."""

    width: float
    height: float
    turn: int = 0
    """Degrees clockwise by which a person turned it in the view. Places are not affected."""
    words_from: WordsFrom = ""
    """Where a person wants a PDF page's words from. If empty, that follows from what the page shows."""

    @property
    def aspect(self) -> float:
        return self.width / self.height


class Progress(NamedTuple):
    """A document is checked when every field of its class is, and every table that someone has begun."""

    checked: int
    total: int
    status: Status
    """One that a person has skipped is `skipped` until it is taken up again, or checked after all."""

    @property
    def is_to_do(self) -> bool:
        return self.status in TO_DO


class Document(Model):
    id: int
    name: str
    hash: str
    """SHA-256 of the original file's bytes. A clean copy of it goes by the same hash."""
    suffix: str
    """From the file's content, not its name: `.pdf`, `.jpg`, `.png`, `.tiff`, `.webp` or `.heic`."""
    type: DocumentType
    pages: tuple[Page, ...]
    tags: tuple[str, ...] = ()
    password: str | None = None
    locale: str | None = None
    """A tag such as de-DE, if a person has set one."""
    class_name: str | None = None
    """What its class label said when it was fetched."""
    progress: Progress = Progress(0, 0, "unlabelled")
