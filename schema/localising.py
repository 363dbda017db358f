"""The schema as it reads one document."""

from collections.abc import Sequence

from schema.fields import Schema
from schema.locale_evidence import document_locale
from schema.locales import Locale
from schema.words import PageWords

FIRST_PAGES = 3
"""Only these tell a document's locale, so that it doesn't turn on which others happen to have been read."""


def for_document(schema: Schema, pages: Sequence[PageWords], tag: str | None = None) -> Schema:
    """The schema in the locale that a person set as `tag`, or else that the pages show."""
    return schema.in_locale(locale_of(pages, tag))


def locale_of(pages: Sequence[PageWords], tag: str | None = None) -> Locale:
    return document_locale([page for page in pages if page.page <= FIRST_PAGES], tag)
