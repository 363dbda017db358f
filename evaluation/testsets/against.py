"""Scoring against a frozen version."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from evaluation.scoring.in_memory import DocumentsInMemory, InMemory, LabelsInMemory, RunsInMemory
from evaluation.testsets import versions
from evaluation.testsets.carried_runs import RunCarrier
from evaluation.testsets.content import Member
from evaluation.testsets.shapes import CitationJson
from evaluation.testsets.verifying import FrozenSet
from projects.covered import left_out_line
from projects.pages.source import Source
from projects.project import Project
from projects.store.queries.for_test_sets import StoredFile, stored_files
from projects.system.parking import Fetched
from projects.system.progress import Monitor
from projects.system.writing import temporary_folder
from projects.truth_and_answers import TruthAndAnswers
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Truth
from schema.text import clean
from schema.wording import plural, some


@dataclass
class Citation:
    """Names the truth that a score was counted against."""

    name: str
    hash: str
    split: str | None
    documents: int
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, frozen: FrozenSet, split: str | None) -> "Citation":
        covered = [each for each in frozen.covered if split in (None, each.split)]
        warnings = [left_out_line(covered)] if covered else []
        return cls(clean(frozen.manifest.name), frozen.manifest.hash, split, len(frozen.members(split)), warnings)

    @property
    def title(self) -> str:
        split = f", split {self.split}" if self.split else ""
        return f"{self.name}{split} ({plural(self.documents, 'document')}, hash {self.hash})"

    def to_json(self) -> dict[str, Any]:
        return CitationJson(name=self.name, hash=self.hash, split=self.split, documents=self.documents).as_json()


@dataclass(kw_only=True)
class VersionView(InMemory):
    """A version's truth with a project's runs. A document that both have keeps its id."""

    citation: Citation


@contextmanager
def truth_of(
    project: Project,
    against: str | Path | None,
    split: str | None = None,
    runs: Sequence[str] = (),
    monitor: Monitor | None = None,
) -> Iterator[TruthAndAnswers]:
    """Gives what to measure: the project, or with `against` a view of that version. With no `runs`, all are in it."""
    if against is None:
        if split is not None:
            raise Refusal("A split belongs to a frozen version. Name one (--against).")
        yield project
        return
    names = [project.runs.get(name).name for name in dict.fromkeys(runs)] or project.runs.names()
    with version_view(project, versions.find_set(project, against, monitor), split, names, monitor) as view:
        yield view


def citation_of(project: TruthAndAnswers) -> Citation | None:
    return project.citation if isinstance(project, VersionView) else None


def source_warnings(project: TruthAndAnswers) -> list[str]:
    """Returns what there is to say of a test set or of files. A project has none."""
    cited = project.citation.warnings if isinstance(project, VersionView) else ()
    return [*cited, *project.warnings] if isinstance(project, InMemory) else []


def cited_json(project: TruthAndAnswers, result: dict[str, Any]) -> dict[str, Any]:
    """Returns the result with its test set, if there is one, and with the source's warnings."""
    if not isinstance(project, InMemory):
        return result
    cited = {"test_set": project.citation.to_json()} if isinstance(project, VersionView) else {}
    return {**cited, **result, "warnings": [*result.get("warnings", ()), *source_warnings(project)]}


def cited_text(project: TruthAndAnswers, text: str) -> str:
    cited = [f"Test set: {project.citation.title}", ""] if isinstance(project, VersionView) else []
    return "\n".join([*cited, text, *(f"Warning: {clean(each)}" for each in source_warnings(project))])


@contextmanager
def version_view(
    project: Project, frozen: FrozenSet, split: str | None, runs: Sequence[str], monitor: Monitor | None = None
) -> Iterator[VersionView]:
    """Gives the version's truth with these runs of the project. Its pages can be opened until the block ends."""
    split, schema, monitor = frozen.split_named(split), frozen.content.schema, monitor or Monitor()
    files = stored_files(project.database)
    members = _under_project_ids(frozen.members(split), files)
    with temporary_folder() as aside:
        sources = {}
        for done, (key, member) in enumerate(members.items()):
            monitor.report(done, len(members), f"Opening {frozen.manifest.name}")
            sources[key] = _source(project, frozen, member.document, files, aside)
        truths = Fetched(members, lambda key: _as_stored(frozen.as_meant(members[key]), schema))
        words = {key: member.parked_words for key, member in members.items() if member.parked_words}
        view = VersionView(
            name=project.name,
            schema=schema,
            documents=DocumentsInMemory(member.document for member in members.values()),
            labels=LabelsInMemory(truths),
            runs=RunsInMemory(project),
            set_words=Fetched(words, lambda key: words[key].get()),
            sources=sources,
            covered=_covered_of(project, frozen, split),
            project=project,
            citation=Citation.of(frozen, split),
        )
        carrier = RunCarrier(project, frozen, members)
        for name in runs:
            _add_run(view, carrier, name)
        yield view


def _under_project_ids(members: Sequence[Member], files: Mapping[str, StoredFile]) -> dict[int, Member]:
    """Returns the members in the order of the project's ids. One that the project lacks gets an unused id."""
    unused = count(max((each.document_id for each in files.values()), default=0) + 1)
    by_id = {}
    for member in members:
        digest = member.document.hash
        key = files[digest].document_id if digest in files else next(unused)
        by_id[key] = member._replace(document=member.document.but(id=key))
    return dict(sorted(by_id.items()))


def _source(
    project: Project, frozen: FrozenSet, document: Document, files: Mapping[str, StoredFile], aside: Path
) -> Source:
    """Returns the project's own file if it has one, or else a copy of the set's, as words are cached by its name."""
    source = project.source(document)
    if source.path.is_file():
        stored = files.get(document.hash)
        # The project's file is the locked original, and the set's a clean copy.
        return replace(source, password=stored.password) if stored and stored.password is not None else source
    copy = aside / source.path.relative_to(project.folder)
    copy.parent.mkdir(exist_ok=True)
    shutil.copyfile(frozen.files[document.hash], copy)
    return replace(source, path=copy)


def _as_stored(truth: Truth, schema: Schema) -> Truth:
    """Returns the truth as a project would count it, with its labels in the schema's order."""
    entries = truth.entries
    in_order = {name: entries[name] for name in (*schema.names, *entries) if name in entries}
    return Truth().changed(in_order).as_counted(schema.checks_needed)


def _covered_of(project: Project, frozen: FrozenSet, split: str | None) -> frozenset[int]:
    hashes = {each.document.hash for each in frozen.covered if split in (None, each.split)}
    return frozenset(key for key, digest in project.documents.hashes(project.covered).items() if digest in hashes)


def _add_run(view: VersionView, carrier: RunCarrier, name: str) -> None:
    run = view.owner.runs.get(name)
    repeats = [carrier.repeat(run, number) for number in range(1, run.repeats + 1)]
    view.runs.add(carrier.counted(run, repeats), [each.answers for each in repeats])
    if lacking := [each.name for each in view.documents.many(repeats[0].unread)]:
        documents = f"{plural(len(lacking), 'document')} of the test set"
        view.citation.warnings.append(
            f"{name} has no answers for {documents}, and each counts as an error: {some(lacking)}."
        )
