"""What a test set's hash covers. It is part of the format: a change here changes the hash of every set."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from projects.project import Project
from projects.store.set_words import GivenWords
from projects.system.progress import Monitor
from schema.documents import Document
from schema.fields import Schema
from schema.labels import Label, Row, TableLabel, Truth
from schema.sums.built_in import ONLY_FOR_WARNINGS

SHORT_HASH = 12


class Member(NamedTuple):
    """One document of a test set."""

    document: Document
    truth: Truth
    words: GivenWords | None = None
    split: str | None = None

    def essence(self) -> dict[str, Any]:
        """Returns what the hash covers of this document."""
        tables = self.truth.tables
        essence: dict[str, Any] = {
            "file": self.document.hash,
            "type": self.document.type,
            "split": self.split,
            "words": self.words and self.words.model_dump(mode="json", exclude_defaults=True),
            "fields": _essences(self.truth.fields),
            "tables": {name: [_essences(row.cells) for row in table.rows] for name, table in tables.items()},
        }
        # These are left out where they are empty, since older sets were hashed without them.
        if self.document.locale:
            essence["locale"] = self.document.locale
        by_row = {"unlabelled": lambda row: row.unlabelled, "starts": lambda row: sorted(row.starts)}
        for key, of_row in by_row.items():
            if found := _where_any(tables, of_row):
                essence[key] = found
        return essence


@dataclass(frozen=True)
class SetContent:
    schema: Schema
    members: Sequence[Member]
    copies: Mapping[str, str] = field(default_factory=dict)
    """In a written set, the SHA-256 of each file that is a clean copy, by its document's hash."""

    @cached_property
    def hash(self) -> str:
        """The hash that is cited. It covers the copies' bytes too, as anyone can mark a file as a copy."""
        return digest({"truth": self.truth_hash, "copies": dict(self.copies)}) if self.copies else self.truth_hash

    @cached_property
    def truth_hash(self) -> str:
        """The hash of the schema and labels, which is the same for the original files and for any copies of them."""
        documents = sorted((each.document.hash, digest(each.essence())) for each in self.members)
        return digest({"schema": schema_essence(self.schema), "documents": documents})

    def labels(self) -> Iterator[Label]:
        """Yields the label of every field and cell."""
        for member in self.members:
            for _, label in member.truth.walk():
                yield label

    @property
    def label_count(self) -> int:
        """How many labels it has. A table is one, as in an export."""
        return sum(len(each.truth.entries) for each in self.members)


def counted_content(project: Project, monitor: Monitor) -> SetContent:
    """Returns the documents that have a label that counts, by name."""
    schema = project.schema
    members = []
    truths = dict(project.labels.all(checked_only=True))
    for document in sorted(project.documents.many(list(truths)), key=lambda each: each.name):
        monitor.stop_if_cancelled()
        # A set has no unchecked class, and so nothing that rests on one.
        truth = truths[document.id].only_checked(schema.checks_needed, partial_tables=True).in_its_class(schema)
        if truth.entries and document.progress.status != "unlabelled":
            members.append(Member(document, truth, project.set_words.get(document.id)))
    return SetContent(schema, members)


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def schema_essence(schema: Schema) -> dict[str, Any]:
    """Returns what the hash covers of a schema. Defaults are left out, so a setting that is added changes no hash."""
    apart: dict[str, Any] = {"name": True, "checks_needed": True, "sums": {"__all__": ONLY_FOR_WARNINGS}}
    return schema.model_dump(mode="json", exclude_defaults=True, exclude=apart)


def said(label: Label) -> list[Any]:
    """Returns what a label says of its value, without its places, checks and origin."""
    parts: list[Any] = [label.state, label.value, label.printed, label.reason, label.test and label.test.kind]
    # Any other text shows by itself that it reads two ways, and older sets hold it without the mark.
    if label.looks_settled:
        parts.append("two_ways")
    elif label.was_amount:
        parts.append("was_amount")
    if label.also:
        parts.append(sorted(label.also))
    return parts


def checked_places(label: Label) -> list[list[Any]]:
    """Returns the places if they are checked. Others are a guess, which another machine may make differently."""
    places = label.places if label.place_checked else ()
    return sorted([each.printing, each.page, [*map(float, each.box)], each.text or ""] for each in places)


def _where_any(tables: Mapping[str, TableLabel], of_row: Callable[[Row], Any]) -> dict[str, list[Any]]:
    """Returns something of every row, for the tables in which any row has it."""
    found = {name: list(map(of_row, table.rows)) for name, table in tables.items()}
    return {name: rows for name, rows in found.items() if any(rows)}


def _essences(labels: Mapping[str, Label]) -> dict[str, list[Any]]:
    return {name: [*said(label), checked_places(label)] for name, label in labels.items()}
