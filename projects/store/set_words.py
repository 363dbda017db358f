"""The words that came with an imported set. Its metric is defined on them, so they are truth and not cache."""

from projects.store.database.connections import Database
from schema.model import Model
from schema.words import Word


class GivenWords(Model):
    """The words that came with one document."""

    pages: tuple[tuple[Word, ...], ...]
    snapped: bool = True
    """Whether the set drew every word's box tight round its ink."""


class SetWords:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, document_id: int) -> GivenWords | None:
        body = self._database.value("SELECT body FROM set_words WHERE document_id = ?", [document_id])
        return GivenWords.model_validate_json(body) if body else None

    def save(self, document_id: int, words: GivenWords) -> None:
        with self._database.transaction():
            self._database.execute("INSERT OR REPLACE INTO set_words VALUES (?, ?)", [document_id, words.to_json()])
