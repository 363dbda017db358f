"""What a worker process needs to know to open a document."""

from dataclasses import dataclass
from pathlib import Path

from projects.pages.document_files import require_intact
from schema.documents import Page
from schema.errors import Refusal


class NeedsPassword(Refusal):
    """A locked PDF came with no password, or a wrong one."""


@dataclass(frozen=True)
class Source:
    path: Path
    """The project's copy, named by its hash and the suffix of its format."""
    pages: tuple[Page, ...]
    cache: Path
    password: str | None = None
    name: str = ""
    """The document's, for messages."""
    locale: str | None = None
    """The document's, if a person has set one."""

    @property
    def is_pdf(self) -> bool:
        return self.path.suffix == ".pdf"

    @property
    def page_numbers(self) -> range:
        return range(1, len(self.pages) + 1)

    def page(self, number: int) -> Page:
        if number not in self.page_numbers:
            raise Refusal(f"There is no page {number}: the document has {len(self.pages)}.")
        return self.pages[number - 1]

    def require_file(self) -> None:
        require_intact(self.path, self.name)
