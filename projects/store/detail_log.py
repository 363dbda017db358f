"""A work package's log of edits to its documents' details, by which a merge tells its copies apart."""

from typing import Literal, Self
from uuid import uuid4

from pydantic import Field

from projects.store.database import setting_keys
from projects.store.database.connections import Database
from schema.documents import Document, DocumentType, WordsFrom
from schema.model import Model


class Details(Model):
    """What a person can change about a document, beside its labels."""

    type: DocumentType
    tags: frozenset[str] = frozenset()
    turns: tuple[Literal[0, 90, 180, 270], ...] = ()
    locale: str | None = None
    words_from: tuple[WordsFrom, ...] = ()

    @classmethod
    def of(cls, document: Document) -> Self:
        turns = [page.turn for page in document.pages]
        choices = [page.words_from for page in document.pages]
        return cls.model_validate(
            {
                "type": document.type,
                "tags": document.tags,
                "turns": turns,
                "locale": document.locale,
                "words_from": choices if any(choices) else (),
            }
        )


class DetailEdit(Model):
    uid: str = Field(default_factory=lambda: uuid4().hex[:24])
    before: Details


class DetailLog(Model):
    edits: tuple[DetailEdit, ...] = ()

    @classmethod
    def of(cls, database: Database, document_id: int) -> Self:
        return cls.model_validate_json(database.setting(setting_keys.detail_log(document_id)) or "{}")


def is_kept(database: Database) -> bool:
    """Whether this project keeps the log, as only a work package does."""
    return bool(database.value("SELECT 1 FROM settings WHERE key = ?", [setting_keys.PACKAGE]))


def note_edit(database: Database, document: Document) -> None:
    """Logs the document's details before an edit, in that edit's transaction."""
    edits = (*DetailLog.of(database, document.id).edits, DetailEdit(before=Details.of(document)))
    database.set_setting(setting_keys.detail_log(document.id), DetailLog(edits=edits).to_json())
