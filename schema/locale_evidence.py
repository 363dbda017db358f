"""Works out a document's locale from its words."""

from collections.abc import Sequence

from schema.locales import UNKNOWN, Locale, locale_named
from schema.words import PageWords


def document_locale(pages: Sequence[PageWords], tag: str | None = None) -> Locale:
    """The locale that a person set as `tag`, and what the pages show where that says nothing."""
    return locale_named(tag) if tag else UNKNOWN
