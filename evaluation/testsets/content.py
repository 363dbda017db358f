"""What a test set's hash covers. It is part of the format: a change here changes the hash of every set."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from evaluation.testsets.checkers import Aliases
from projects.project import Project
from projects.store.set_words import GivenWords
from projects.system.parking import Parked
from projects.system.progress import Monitor
from schema.documents import Document
from schema.fields import Schema
from schema.labels import Label, Row, TableLabel, Truth
from schema.sums.built_in import ONLY_FOR_WARNINGS

SHORT_HASH = 12


class Member(NamedTuple):
    """One document of a test set. Its labels and words stay parked, so take them once for each use."""

    document: Document
    split: str | None
    hash: str
    """Of all that the set's hash covers of it."""
    label_count: int
    """A table is one, as in an export."""
    extra_fields: tuple[str, ...]
    parked_truth: Parked[Truth]
    parked_words: Parked[GivenWords] | None

    @classmethod
    def of(
        cls, document: Document, truth: Truth, words: GivenWords | None = None, split: str | None = None
    ) -> "Member":
        return cls(
            document,
            split,
            hash=digest(_essence(document, truth, words, split)),
            label_count=len(truth.entries),
            extra_fields=tuple(name for name, label in truth.fields.items() if label.test),
            parked_truth=Parked(truth),
            parked_words=Parked(words) if words else None,
        )

    @property
    def truth(self) -> Truth:
        return self.parked_truth.get()

    @property
    def words(self) -> GivenWords | None:
        return self.parked_words.get() if self.parked_words else None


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
        return _truth_hash(self.schema, [(each.document.hash, each.hash) for each in self.members])

    @property
    def label_count(self) -> int:
        return sum(each.label_count for each in self.members)


class Fingerprint(NamedTuple):
    """What a project's set would come to, if it were frozen now without splits."""

    truth_hash: str
    documents: int
    tests: int
    """The labels of fields and cells."""


def counted_content(project: Project, monitor: Monitor, aliases: Aliases | None = None) -> SetContent:
    """Returns the documents that have a label that counts, by name."""
    schema, members = project.schema, []
    labelled = sorted(_labelled(project).values(), key=lambda each: each.name)
    for done, document in enumerate(labelled):
        monitor.report(done, len(labelled), "Reading the labels")
        truth = frozen_part(project.labels.get(document.id), schema)
        if is_begun(document, truth, schema):
            truth = aliases.in_truth(truth) if aliases else truth
            members.append(Member.of(document, truth, project.set_words.get(document.id)))
    return SetContent(schema, members)


def fingerprint(project: Project, monitor: Monitor) -> Fingerprint:
    schema, labelled = project.schema, _labelled(project)
    hashes, tests = [], 0
    for done, (key, whole) in enumerate(project.labels.all(checked_only=True)):
        monitor.report(done, len(labelled), "Hashing the labels")
        truth = frozen_part(whole, schema)
        if (document := labelled.get(key)) and is_begun(document, truth, schema):
            hashes.append((document.hash, digest(_essence(document, truth, project.set_words.get(key), None))))
            tests += len(truth.fields) + sum(len(row.cells) for table in truth.tables.values() for row in table.rows)
    return Fingerprint(_truth_hash(schema, hashes), len(hashes), tests)


def _labelled(project: Project) -> dict[int, Document]:
    return {each.id: each for each in project.documents if each.progress.status != "unlabelled"}


def is_begun(document: Document, truth: Truth, schema: Schema) -> bool:
    """Whether these labels begin the document. A class alone doesn't, which a skipped one's status can't tell."""
    if document.progress.status == "skipped" and not document.progress.checked:
        return bool(truth.entries.keys() - {schema.class_field})
    return bool(truth.entries)


def frozen_part(truth: Truth, schema: Schema) -> Truth:
    """Returns the labels that go into a set. It has no unchecked class, and so nothing that rests on one."""
    return truth.only_checked(schema.checks_needed, partial_tables=True).in_its_class(schema)


def _truth_hash(schema: Schema, documents: list[tuple[str, str]]) -> str:
    """`documents` has each one's own hash, and that of its essence."""
    return digest({"schema": schema_essence(schema), "documents": sorted(documents)})


def _essence(document: Document, truth: Truth, words: GivenWords | None, split: str | None) -> dict[str, Any]:
    """Returns what the hash covers of one document."""
    essence: dict[str, Any] = {
        "file": document.hash,
        "type": document.type,
        "split": split,
        "words": words and words.model_dump(mode="json", exclude_defaults=True),
        "fields": _essences(truth.fields),
        "tables": {name: [_essences(row.cells) for row in table.rows] for name, table in truth.tables.items()},
    }
    # These are left out where they are empty, since older sets were hashed without them.
    if document.locale:
        essence["locale"] = document.locale
    by_row = {"unlabelled": lambda row: row.unlabelled, "starts": lambda row: sorted(row.starts)}
    for key, of_row in by_row.items():
        if found := _where_any(truth.tables, of_row):
            essence[key] = found
    return essence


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
