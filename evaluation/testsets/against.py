"""Scoring against a frozen version."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evaluation.scoring.loading import NO_LINE
from evaluation.scoring.outcomes import DocumentScorer
from evaluation.scoring.scores import Scores
from evaluation.testsets import versions
from evaluation.testsets.content import Member
from evaluation.testsets.verifying import FrozenSet
from projects.answer_locales import Habit, ScoredDocument
from projects.covered import left_out_line
from projects.formats.answers_json import read_answers
from projects.names.answered import answered_documents, refuse_answering_twice
from projects.names.known import Catalogue, Known
from projects.pages.source import Source
from projects.project import Project
from projects.store.asked import Additions
from projects.system.progress import Monitor
from projects.system.writing import temporary_folder
from projects.teams.versions.columns import renamed_in_project
from schema.answers import Reading
from schema.documents import Document
from schema.errors import Refusal
from schema.model import now
from schema.runs import Round
from schema.text import clean
from schema.values.renames import Renames
from schema.wording import plural, some

NOT_READ = "The run has no answers for this document of the test set."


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

    def on_text(self, text: str) -> str:
        return "\n".join([f"Test set: {self.title}", "", text, *(f"Warning: {clean(each)}" for each in self.warnings)])

    def on_json(self, result: Mapping[str, Any]) -> dict[str, Any]:
        cited = {"name": self.name, "hash": self.hash, "split": self.split, "documents": self.documents}
        return {"test_set": cited, **result, "warnings": [*result.get("warnings", ()), *self.warnings]}


class VersionView(Project):
    """A passing project with a version's truth and another project's runs, so every metric and report works on it.

    A document that both have keeps its id.
    """

    citation: Citation
    origin: Project

    def source(self, document: Document) -> Source:
        own = super().source(document)
        return replace(own, cache=self.origin.cache, path=own.path if own.path.exists() else self._shared(document))

    def _shared(self, document: Document) -> Path:
        return self.origin.file(document.hash, document.suffix)


@contextmanager
def truth_of(
    project: Project,
    against: str | Path | None,
    split: str | None = None,
    runs: Sequence[str] = (),
    monitor: Monitor | None = None,
) -> Iterator[Project]:
    """The project to measure: itself, or with `against` a view of that version. With no `runs`, all are in it."""
    if against is None:
        if split is not None:
            raise Refusal("A split belongs to a frozen version. Name one (--against).")
        yield project
        return
    names = [project.runs.get(name).name for name in dict.fromkeys(runs)] or project.runs.names()
    with version_view(project, versions.find_set(project, against, monitor), split, names, monitor) as view:
        yield view


def citation_of(project: Project) -> Citation | None:
    return project.citation if isinstance(project, VersionView) else None


def cited_json(project: Project, result: dict[str, Any]) -> dict[str, Any]:
    return project.citation.on_json(result) if isinstance(project, VersionView) else result


def cited_text(project: Project, text: str) -> str:
    return project.citation.on_text(text) if isinstance(project, VersionView) else text


@contextmanager
def version_view(
    project: Project, frozen: FrozenSet, split: str | None, runs: Sequence[str], monitor: Monitor | None = None
) -> Iterator[VersionView]:
    split = frozen.split_named(split)
    with (
        temporary_folder() as scratch,
        VersionView.create(scratch / project.name, frozen.content.schema) as view,
    ):
        view.citation, view.origin = Citation.of(frozen, split), project
        view.covered = _covered_of(project, frozen, split)
        view.database.execute("PRAGMA synchronous = OFF")
        with view.database.transaction():
            ids = _add_documents(view, frozen, frozen.members(split), monitor or Monitor())
            for table in ("setups", "prompts"):
                _copy(project, view, table, "true")
            _copy(project, view, "settings", _LOGS)
            for name in runs:
                _add_run(view, name, ids)
            _restore_names(view, frozen)
        try:
            yield view
        finally:
            _keep_what_was_learnt(view)


def _covered_of(project: Project, frozen: FrozenSet, split: str | None) -> frozenset[int]:
    hashes = {each.document.hash for each in frozen.covered if split in (None, each.split)}
    return frozenset(key for key, digest in project.documents.hashes(project.covered).items() if digest in hashes)


_LOGS = "key LIKE 'scoreboard %'"


def _add_documents(view: VersionView, frozen: FrozenSet, members: Sequence[Member], monitor: Monitor) -> set[int]:
    known = dict(view.origin.database.execute("SELECT hash, id FROM documents"))
    passwords = dict(view.origin.database.execute("SELECT hash, password FROM documents WHERE password NOT NULL"))
    spare, ids = max(known.values(), default=0), set()
    for done, member in enumerate(members):
        monitor.report(done, len(members), f"Opening {frozen.manifest.name}")
        document = member.document
        key = known.get(document.hash) or (spare := spare + 1)
        view.database.execute(
            "INSERT INTO documents (id, name, hash, suffix, type, page_count, pages, password, locale, added)"
            " VALUES (:key, :name, :hash, :suffix, :type, json_array_length(:pages), :pages, :password, :locale, '')",
            dict(document) | {"key": key, "pages": json.dumps(document.pages)},
        )
        if document.tags:
            view.documents.set_tags(key, document.tags)
        if member.words:
            view.set_words.save(key, member.words)
        view.labels.save(key, member.truth.entries, "")
        if not view.origin.file(document.hash, document.suffix).is_file():
            shutil.copyfile(frozen.files[document.hash], view.file(document.hash, document.suffix))
        elif document.hash in passwords:  # the project's own file is the locked original
            view.documents.set_password(key, passwords[document.hash])
        ids.add(key)
    view.database.execute("DROP TRIGGER history_keeps_rows")
    view.database.execute("DELETE FROM history")
    _date_tests(view)
    return ids


def _date_tests(view: VersionView) -> None:
    """Gives each added test the time at which the project got it, since a run before that was not asked for it."""
    tests = "SELECT document_id, field_id, name FROM labels JOIN fields ON fields.id = field_id WHERE role = 'test'"
    first = "SELECT min(at) FROM history JOIN fields ON fields.id = field_id WHERE document_id = ? AND name = ?"
    for document_id, field_id, name in view.database.execute(tests).fetchall():
        at = view.origin.database.value(first, [document_id, name]) or now()
        view.database.execute(
            "INSERT INTO history (document_id, field_id, who, at, action) VALUES (?, ?, '', ?, '')",
            [document_id, field_id, at],
        )


def _add_run(view: VersionView, name: str, ids: set[int]) -> None:
    project, run = view.origin, view.origin.runs.get(name)
    _copy(project, view, "runs", f"id = {run.id}")
    _copy(project, view, "grades", f"run_id = {run.id}")
    of_set = f"run_id = {run.id} AND document_id IN ({','.join(map(str, ids))})"
    _copy(project, view, "readings", f"{of_set} AND body NOT NULL")
    _copy(project, view, "requests", of_set)
    view.runs.plan(run, sorted(ids))
    if lacking := [each.name for each in view.documents.many(view.runs.unfinished(run.id))]:
        view.citation.warnings.append(
            f"{name} has no answers for {plural(len(lacking), 'document')} of the test set, "
            f"and each counts as an error: {some(lacking)}."
        )
    for repeat in map(Round, range(1, run.repeats + 1)):
        for key in view.runs.unfinished(run.id, repeat):
            view.runs.store(run.id, key, Reading(error=NOT_READ), repeat)


def _copy(source: Project, target: Project, table: str, where: str) -> None:
    for row in source.database.execute(f"SELECT * FROM {table} WHERE {where}").fetchall():
        target.database.execute(f"INSERT OR REPLACE INTO {table} VALUES ({','.join('?' * len(row))})", row)


def _restore_names(view: VersionView, frozen: FrozenSet) -> None:
    """Renaming a field or column renames its stored answers and when it was added, and the version has the old name."""
    back = _back_to(frozen, view.origin)
    if back:
        view.runs.rename_answers(back)
    taken = set(back.names.values())
    Additions(view.database).record(
        each._replace(name=back.name(each.name), column=back.column(each.name, each.column))
        for each in Additions(view.origin.database).all()
        if each.name in back.names or each.name not in taken
    )


def _back_to(frozen: FrozenSet, project: Project) -> Renames:
    """From the project's names to those that it froze the set with. None, if the set came from elsewhere."""
    version = next((each for each in versions.versions(project) if each.hash == frozen.manifest.hash), None)
    if version is None:
        return Renames()
    today = {key: name for name, key in versions.field_ids(project).items()}
    since = version.frozen if version.last_event is None else version.last_event
    names, columns = {}, {}
    for name, key in version.field_ids.items():
        if today.get(key, name) != name:
            names[today[key]] = name
        if key in today and (table := frozen.content.schema.table(name)):
            renamed = renamed_in_project(project, key, since)
            columns[today[key]] = {new: old for old, new in renamed.items() if table.column(old)}
    return Renames(names, columns)


def _keep_what_was_learnt(view: VersionView) -> None:
    """A model's grades cost money, and a scoreboard's log goes on from report to report."""
    project, grades = view.origin, f"run_id IN ({','.join(str(run.id) for run in view.origin.runs)})"
    for table, where in (("grades", grades), ("settings", _LOGS)):
        query = f"SELECT * FROM {table} WHERE {where}"
        if set(view.database.execute(query)) - set(project.database.execute(query)):
            with suppress(Refusal), project.database.transaction():  # the project may be read-only
                _copy(view, project, table, where)


def score_answers(frozen: FrozenSet, path: str | Path, split: str | None = None) -> tuple[Scores, Citation]:
    """With no project. A line names its document as the set does, or by its file's name or hash."""
    split, given = frozen.split_named(split), read_answers(path)
    named = answered_documents(given, _catalogue(frozen), Path(path))
    refuse_answering_twice(named.documents, Path(path).name)
    readings = {document.hash: given[name] for name, document in named.documents.items()}
    marker, citation, members = DocumentScorer(frozen.content.schema), Citation.of(frozen, split), frozen.members(split)
    habit = Habit(frozen.content.schema, readings.values)
    documents = (
        marker.score(
            ScoredDocument(each.name, each.name, each.type, each.locale, habit=habit),
            truth,
            readings.get(each.hash) or Reading(error=NO_LINE),
        )
        for each, truth, *_ in members
    )
    scores = Scores(frozen.content.schema, documents)
    scores.unknown_documents = [name for name in given if name not in named.documents]
    citation.warnings += named.notes
    if lacking := [each.document.name for each in members if each.document.hash not in readings]:
        said = f"There are no answers for {plural(len(lacking), 'document')} of the test set"
        citation.warnings.append(f"{said}, and each counts as an error: {some(lacking)}.")
    return scores, citation


def _catalogue(frozen: FrozenSet) -> Catalogue:
    known = []
    for member in frozen.content.members:
        document, file = member.document, frozen.files[member.document.hash]
        aliases = ["/".join(file.parts[-2:]), "/".join(file.parts[-3:])]
        if file.stem != document.name:
            aliases += [file.stem, file.name]
        known.append(Known(document.name, document.hash, document.suffix, aliases=tuple(aliases)))
    return Catalogue(known)
