"""What a worker process needs to know to open a document."""

from dataclasses import dataclass
from pathlib import Path

from schema.documents import Page


@dataclass(frozen=True)
class Source:
    path: Path
    """The project's copy, named by its hash and the suffix of its format."""
    pages: tuple[Page, ...]
    cache: Path
    password: str | None = None

    @property
    def is_pdf(self) -> bool:
        return self.path.suffix == ".pdf"

    @property
    def page_numbers(self) -> range:
        return range(1, len(self.pages) + 1)
