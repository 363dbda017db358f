"""The JSON that only `labeler.api` returns. What a command also prints is declared beside the code that makes it."""

from schema.model import Shape


class AddedJson(Shape):
    added: list[str]
    duplicates: dict[str, str]
    """The name of the document that each path is a copy of."""
    failed: dict[str, str]
    """The reason, by path."""


class ImportedJson(Shape):
    documents: int
    labels: int
    kept: int
    """People's labels that differ from the set's, and stayed."""
    unmatched: list[str]
    failed: dict[str, str]


class ExportedJson(Shape):
    documents: int
    labels: int
    unchecked: int
    """Labels that were left out."""


class ImportedRunJson(Shape):
    unknown_documents: list[str]
    unknown_fields: list[str]
    omitted: list[str]
