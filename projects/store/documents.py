"""The documents of a project, and finding them."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from projects.store import classes, detail_log, summaries
from projects.store.database.connections import Database
from projects.store.finding import EVERY_DOCUMENT, DocumentFinder, Filter
from projects.store.listing import DocumentListing
from schema.documents import Document, DocumentType, Page, Progress, WordsFrom
from schema.errors import Refusal
from schema.locales import locale_named
from schema.model import now
from schema.text import storable

__all__ = ["EVERY_DOCUMENT", "Documents", "Filter", "ProjectCounts"]

_SELECT = f"""
SELECT id, name, hash, suffix, type, pages, password, locale, checked, total, status, {classes.CLASS},
       (SELECT json_group_array(tag) FROM tags WHERE document_id = id)
FROM documents WHERE status != 'removed'
"""
# From each tag to the next through the index, however many documents have it.
_TAGS = """
WITH RECURSIVE found (tag) AS (
    SELECT min(tag) FROM tags
    UNION ALL SELECT (SELECT min(tag) FROM tags WHERE tag > found.tag) FROM found WHERE tag NOT NULL
)
SELECT tag FROM found WHERE tag NOT NULL LIMIT ?
"""


class ProjectCounts(NamedTuple):
    documents: int
    checked: int


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def __iter__(self) -> Iterator[Document]:
        """Yields the documents in the order in which they were added."""
        return map(_document, list(self._database.in_blocks(f"{_SELECT} AND id BETWEEN :first AND :last ORDER BY id")))

    def get(self, document_id: int) -> Document:
        document = self._one("id", document_id)
        if document is None:
            raise Refusal("That document is no longer in the project.")
        return document

    def many(self, ids: Sequence[int]) -> list[Document]:
        """Returns the documents in the order of `ids`, without those that were removed."""
        rows = self._database.execute(f"{_SELECT} AND id IN (SELECT value FROM json_each(?))", [json.dumps(list(ids))])
        found = {row[0]: _document(row) for row in rows}
        return [found[document_id] for document_id in ids if document_id in found]

    def named(self, name: str) -> Document | None:
        return self._one("name", name)

    def with_hash(self, digest: str) -> Document | None:
        return self._one("hash", digest)

    def _one(self, column: str, value: str | int) -> Document | None:
        row = self._database.execute(f"{_SELECT} AND {column} = ?", [value]).fetchone()
        return _document(row) if row else None

    def ids(self, wanted: Filter = EVERY_DOCUMENT) -> list[int]:
        """Returns all the documents that pass the filter, in the order in which they were added. See also `listing`."""
        return DocumentFinder(self._database, wanted).everything()

    def listing(self, wanted: Filter = EVERY_DOCUMENT, first: Sequence[int] = ()) -> DocumentListing:
        """Returns the same as `ids`, but fetched as it is looked at. Those of `first` that pass the filter lead it."""
        return DocumentListing(DocumentFinder(self._database, wanted), first)

    def counts(self) -> ProjectCounts:
        by_status = dict(self._database.execute("SELECT status, documents FROM totals WHERE status != 'removed'"))
        return ProjectCounts(sum(by_status.values()), by_status.get("checked", 0))

    def skipped_count(self) -> int:
        """Counts the skipped documents. They are among `counts().documents`, but are no work to do."""
        return self._database.value("SELECT coalesce(sum(documents), 0) FROM totals WHERE status = 'skipped'")

    def has_pdfs(self) -> bool:
        """Whether any document is a PDF. It goes by their types, which have an index."""
        return bool(
            self._database.value("SELECT 1 FROM documents WHERE type IN ('digital_pdf', 'scan_pdf', 'mixed_pdf')")
        )

    def locked(self) -> list[str]:
        """Returns the names of the documents that open only with a password."""
        return self._database.column("SELECT name FROM documents WHERE password NOT NULL AND status != 'removed'")

    def page_count(self) -> int:
        return self._database.value("SELECT coalesce(sum(pages), 0) FROM totals WHERE status != 'removed'")

    def tags(self, limit: int = -1) -> list[str]:
        return self._database.column(_TAGS, [limit])

    def hashes(self, ids: Iterable[int]) -> dict[int, str]:
        query = "SELECT id, hash FROM documents WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._database.execute(query, [json.dumps([*ids])]))

    def hashes_with_a_check(self) -> dict[int, str]:
        """Returns the hash of each document in which somebody has checked a label, by id."""
        return dict(self._database.execute("SELECT id, hash FROM documents WHERE checked_once AND status != 'removed'"))

    def removed_hashes(self) -> list[str]:
        return self._database.column("SELECT hash FROM documents WHERE status = 'removed'")

    def with_origins(self) -> Iterator[tuple[str, str, str, tuple[str, ...], bool]]:
        """Yields every document's name, hash, suffix and origins, and whether it was removed, oldest first."""
        query = """
            SELECT name, hash, suffix, (SELECT json_group_array(path) FROM origins WHERE document_id = id), status
            FROM documents ORDER BY id"""
        for name, digest, suffix, paths, status in self._database.execute(query).fetchall():
            yield name, digest, suffix, tuple(json.loads(paths)), status == "removed"

    def by_tag(self) -> dict[str, list[int]]:
        """Returns the ids of the documents with each tag. Removed ones are among them, as in `by_page_count`."""
        return self._grouped("SELECT tag, json_group_array(document_id) FROM tags GROUP BY tag")

    def by_page_count(self) -> dict[int, list[int]]:
        return self._grouped("SELECT page_count, json_group_array(id) FROM documents GROUP BY page_count")

    def _grouped(self, query: str) -> dict[Any, list[int]]:
        return {group: json.loads(ids) for group, ids in self._database.execute(query)}

    def insert(
        self,
        name: str,
        digest: str,
        suffix: str,
        type: DocumentType,
        pages: Sequence[Page],
        password: str | None = None,
    ) -> Document:
        """Records a file that is already in `documents/`. One that was removed comes back with its labels."""
        with self._database.transaction():
            document_id = self._database.value("SELECT id FROM documents WHERE hash = ?", [digest])
            if document_id is None:
                document_id = self._database.execute(
                    "INSERT INTO documents (name, hash, suffix, type, page_count, pages, password, added)"
                    " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    [self._unique(name), digest, suffix, type, len(pages), json.dumps(pages), password, now()],
                ).lastrowid
            else:
                self._database.execute("UPDATE documents SET status = 'unlabelled' WHERE id = ?", [document_id])
            summaries.follow_edit(self._database, document_id)
        return self.get(document_id)

    def _unique(self, name: str) -> str:
        """Returns the name, with a number added if another document has it."""

        def free(number: int) -> bool:
            return not self._database.value("SELECT 1 FROM documents WHERE name = ?", [numbered(number)])

        def numbered(number: int) -> str:
            return name if number == 1 else f"{name}-{number}"

        # By halving, since thousands of files may all be called scan.pdf.
        limit = next(2**power for power in count() if free(2**power))
        return numbered(bisect_left(range(limit), True, lo=limit // 2 + 1, key=free))

    def set_type(self, document_id: int, type: DocumentType) -> None:
        with self._database.transaction():
            self._note_edit([document_id])
            self._database.execute("UPDATE documents SET type = ? WHERE id = ?", [type, document_id])

    def set_password(self, document_id: int, password: str | None) -> None:
        with self._database.transaction():
            self._database.execute("UPDATE documents SET password = ? WHERE id = ?", [password, document_id])

    def set_locale(self, ids: Iterable[int], tag: str | None) -> None:
        """Sets how these documents write things. With None, that follows from their pages again."""
        canonical = None if tag is None else locale_named(tag).tag
        ids = list(ids)
        with self._database.transaction():
            self._note_edit(ids)
            self._database.execute(
                "UPDATE documents SET locale = ? WHERE id IN (SELECT value FROM json_each(?))",
                [canonical, json.dumps(ids)],
            )

    def add_origin(self, document_id: int, path: Path) -> None:
        """Notes a path from which the document was added."""
        with self._database.transaction():
            origin = storable((path.parent.resolve() / path.name).as_posix())
            self._database.execute("INSERT OR IGNORE INTO origins VALUES (?, ?)", [document_id, origin])

    def set_tags(self, document_id: int, tags: Iterable[str]) -> None:
        with self._database.transaction():
            self._note_edit([document_id])
            self._database.execute("DELETE FROM tags WHERE document_id = ?", [document_id])
            for tag in {tag.strip() for tag in tags} - {""}:
                self._database.execute("INSERT INTO tags VALUES (?, ?)", [document_id, tag])
            summaries.follow_edit(self._database, document_id)

    def set_turn(self, document_id: int, page: int, degrees: int) -> None:
        with self._database.transaction():
            pages = list(self.get(document_id).pages)
            pages[page - 1] = pages[page - 1]._replace(turn=degrees % 360)
            self._set_pages(document_id, pages)

    def set_words_from(self, ids: Iterable[int], choice: WordsFrom, page: int | None = None) -> int:
        """Sets where the words of one page, or of all, come from. Returns how many of the documents are PDFs.

        Pictures have only OCR, and stay as they are.
        """
        with self._database.transaction():
            pdfs = [document for document in self.many([*ids]) if document.suffix == ".pdf"]
            for document in pdfs:
                pages = [
                    each._replace(words_from=choice) if page in (None, number) else each
                    for number, each in enumerate(document.pages, 1)
                ]
                self._set_pages(document.id, pages)
        return len(pdfs)

    def _set_pages(self, document_id: int, pages: Sequence[Page]) -> None:
        self._note_edit([document_id])
        self._database.execute("UPDATE documents SET pages = ? WHERE id = ?", [json.dumps(pages), document_id])

    def _note_edit(self, ids: Sequence[int]) -> None:
        if detail_log.is_kept(self._database):
            for document in self.many(ids):
                detail_log.note_edit(self._database, document)

    def remove(self, document_id: int) -> None:
        """Takes it out of every list, score and export. Its labels stay, and return if the file is added again."""
        with self._database.transaction():
            self._database.execute("UPDATE documents SET status = 'removed' WHERE id = ?", [document_id])


def _document(row: Sequence[Any]) -> Document:
    document_id, name, digest, suffix, type, pages, password, locale, checked, total, status, class_name, tags = row
    return Document.model_construct(
        id=document_id,
        name=name,
        hash=digest,
        suffix=suffix,
        type=type,
        pages=tuple(Page(*page) for page in json.loads(pages)),
        tags=tuple(json.loads(tags)),
        password=password,
        locale=locale,
        class_name=class_name,
        progress=Progress(checked, total, status),
    )
