"""What a test set's hash covers. It is part of the format: a change here changes the hash of every set."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from projects.project import Project
from projects.store.set_words import GivenWords
from projects.system.progress import Monitor
from schema.documents import Document
from schema.fields import Schema
from schema.labels import Label, Truth
from schema.sums.built_in import ONLY_FOR_WARNINGS

SHORT_HASH = 12


class Member(NamedTuple):
    """One document of a test set."""

    document: Document
    truth: Truth
    words: GivenWords | None = None
    split: str | None = None

    def labels(self) -> Iterator[Label]:
        """Of its fields, its added tests and its tables' cells."""
        yield from self.truth.fields.values()
        for table in self.truth.tables.values():
            for row in table.rows:
                yield from row.cells.values()

    def essence(self) -> dict[str, Any]:
        locale = {"locale": self.document.locale} if self.document.locale else {}
        unlabelled = {
            name: [row.unlabelled for row in table.rows]
            for name, table in self.truth.tables.items()
            if table.unlabelled
        }
        return {
            **locale,
            **({"unlabelled": unlabelled} if unlabelled else {}),
            "file": self.document.hash,
            "type": self.document.type,
            "split": self.split,
            "words": self.words and self.words.model_dump(mode="json", exclude_defaults=True),
            "fields": {name: _essence(label) for name, label in self.truth.fields.items()},
            "tables": {
                name: [{column: _essence(cell) for column, cell in row.cells.items()} for row in table.rows]
                for name, table in self.truth.tables.items()
            },
        }


@dataclass(frozen=True)
class SetContent:
    schema: Schema
    members: Sequence[Member]
    copies: Mapping[str, str] = field(default_factory=dict)
    """In a written set, the SHA-256 of each file that is a clean copy, by its document's hash."""

    @cached_property
    def hash(self) -> str:
        """It covers the copies' bytes too, since anyone can mark a file as the copy of any document."""
        return digest({"truth": self.truth_hash, "copies": dict(self.copies)}) if self.copies else self.truth_hash

    @cached_property
    def truth_hash(self) -> str:
        """The same for the originals and for any copies of them."""
        documents = sorted((each.document.hash, digest(each.essence())) for each in self.members)
        return digest({"schema": schema_essence(self.schema), "documents": documents})

    @property
    def label_count(self) -> int:
        """A table is one label, as in an export."""
        return sum(len(each.truth.entries) for each in self.members)


def counted_content(project: Project, monitor: Monitor) -> SetContent:
    """The documents that have a label that counts, by name."""
    schema, members = project.schema, []
    truths = dict(project.labels.all(checked_only=True))
    for document in sorted(project.documents.many(list(truths)), key=lambda each: each.name):
        monitor.stop_if_cancelled()
        if (truth := truths[document.id].only_checked(schema.checks_needed, partial_tables=True)).entries:
            members.append(Member(document, truth, project.set_words.get(document.id)))
    return SetContent(schema, members)


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def schema_essence(schema: Schema) -> dict[str, Any]:
    """Defaults are left out, so that a setting which a later Truthdesk adds changes no hash."""
    apart: dict[str, Any] = {"name": True, "checks_needed": True, "sums": {"__all__": ONLY_FOR_WARNINGS}}
    return schema.model_dump(mode="json", exclude_defaults=True, exclude=apart)


def said(label: Label) -> list[Any]:
    # Any other text shows by itself that it reads two ways, and older sets hold it without the mark.
    marks = ["two_ways"] if label.looks_settled else ["was_amount"] if label.was_amount else []
    return [label.state, label.value, label.printed, label.reason, label.test and label.test.kind, *marks]


def checked_places(label: Label) -> list[list[Any]]:
    """A place that nobody checked is a guess, which another machine may make differently."""
    places = label.places if label.place_checked else ()
    return sorted([each.printing, each.page, [*map(float, each.box)], each.text or ""] for each in places)


def _essence(label: Label) -> list[Any]:
    return [*said(label), checked_places(label)]
