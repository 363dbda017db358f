"""Putting a document's parts in its place, and taking that back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from projects.pages import document_files
from projects.pages.probe import Probe
from projects.project import Project
from projects.review.disagreements import disagreements
from projects.splitting import cutting, threads
from projects.splitting.dealing import DealtPart, deal
from projects.splitting.parts import Pages, pages_text, part_name, require_parts
from projects.store.database import setting_keys
from projects.store.queries import splits
from projects.store.schemas import SCHEMA_ACTIONS
from projects.system.progress import Monitor
from projects.system.workers import TASK_FAILURES, Workers
from schema.documents import Document
from schema.errors import Refusal
from schema.labels import Entry, Truth
from schema.wording import plural, some

SPLIT = "split"
"""The history's word for a label that a part got from its original."""
WHOEVER = "whoever split it"
_CUT_SECONDS = 600


@dataclass
class SplitReport:
    original: Document
    parts: list[Document]
    dealt: list[DealtPart]
    notes: list[str]
    kept_own: list[str]
    """Sentences on the parts that were cut before, and have been labelled since."""

    def summary(self) -> str:
        return f"Split {self.original.name} into {plural(len(self.parts), 'document')}."

    def details(self) -> str:
        lines = []
        for part, dealt in zip(self.parts, self.dealt, strict=True):
            lines.append(f"{part.name}: {pages_text(dealt.pages)}, {plural(len(dealt.entries), 'label')}")
            lines += [f"  {name} needs a check: {why}." for name, why in dealt.doubts.items()]
        return "\n".join(lines + self.kept_own + self.notes)


class _Draft(NamedTuple):
    path: Path
    digest: str
    probe: Probe


def can_be_cut(document: Document) -> bool:
    return len(document.pages) > 1


def require_splittable(project: Project, document: Document) -> None:
    """Refuses a document whose split would lose somebody's open work, or show a blind sample's labels."""
    if not can_be_cut(document):
        raise Refusal(f"{document.name} has only one page.")
    if project.database.setting(setting_keys.PACKAGE):
        raise Refusal("A work package can't split a document. Ask whoever sent it to do that in the project.")
    _require_no_blind_work(project, document)
    if disagreements(project.whole, document_id=document.id):
        raise Refusal(f"{document.name} has a rejection or a disagreement. Settle that in the Review tab first.")


def _require_no_blind_work(project: Project, document: Document) -> None:
    if document.id in project.covered:
        raise Refusal(f"{document.name} is in your blind sample. Hand it in first.")
    if drafts := [each for each in project.whole.opinions.of(document.id) if each.is_draft]:
        raise Refusal(f"{drafts[0].who} is labelling {document.name} blind. Wait until that is handed in.")


def what_stays(project: Project, document: Document) -> list[str]:
    """Returns sentences on what the parts don't take over."""
    notes = []
    if runs := project.runs.answering(document.id):
        notes.append(f"The answers of {plural(len(runs), 'run')} stay with the original, and leave the scores.")
    if any(each.kind == "blind" for each in project.opinions.of(document.id)):
        notes.append("Its blind labels stay with the original, and leave the figures for agreement.")
    if project.database.setting(setting_keys.HANDED_OUT):
        notes.append("If it is out in a work package, merge that first: later work on it won't reach the parts.")
    if document.password:
        notes.append("The parts' files in the project's folder open without the password.")
    return notes


def split_document(
    project: Project, document: Document, parts: Sequence[Pages], who: str, monitor: Monitor, seen: Truth | None = None
) -> SplitReport:
    """Replaces the document by its parts, all or none. The original is removed, so it keeps its file and labels.

    With `seen`, nothing is done if its labels are no longer those.
    """
    require_parts(parts, len(document.pages))
    require_splittable(project, document)
    project = project.whole
    project.database.require_writable()
    with document_files.drafts(project.folder) as aside:
        drafts = _cut_all(project, document, parts, aside, monitor)
        monitor.stop_if_cancelled()
        with project.database.transaction():
            document = project.documents.get(document.id)
            require_splittable(project, document)
            truth = project.labels.get(document.id)
            if seen is not None and truth != seen:
                raise Refusal(f"Not split: the labels of {document.name} have just changed. Look at them again.")
            report = _replace(project, document, truth, parts, drafts, who)
    for part, pages in zip(report.parts, parts, strict=True):
        cutting.carry_words(project.source(document), pages, project.source(part))
    return report


def _cut_all(
    project: Project, document: Document, parts: Sequence[Pages], aside: Path, monitor: Monitor
) -> list[_Draft]:
    source = project.source(document)
    type = None if document.type == "mixed_pdf" else document.type
    drafts = []
    with Workers() as workers:
        tasks = workers.map(
            cutting.cut,
            parts,
            monitor,
            lambda pages: f"Writing {pages_text(pages)}",
            arguments=lambda pages: (source, pages, type, aside / str(pages[0])),
            timeout=_CUT_SECONDS,
        )
        for pages, task in tasks:
            try:
                drafts.append(_Draft(aside / str(pages[0]), *task.result()))
            except TASK_FAILURES as error:
                raise Refusal(f"{document.name} was not split. {error}") from None
    return drafts


def _replace(
    project: Project, original: Document, truth: Truth, parts: Sequence[Pages], drafts: Sequence[_Draft], who: str
) -> SplitReport:
    for draft in drafts:
        document_files.put_in_place(draft.path, project.file(draft.digest, draft.probe.suffix))
    document_files.sync_names(project.folder)
    dealt = deal(project.schema, truth, parts)
    report = SplitReport(original, [], dealt.parts, what_stays(project, original), [])
    if dealt.left_behind:
        report.notes.append(f"On pages that were left out, and only in the original: {some(dealt.left_behind)}.")
    people = _people_of(project, original.id)
    for share, draft in zip(dealt.parts, drafts, strict=True):
        part = _insert(project, original, share.pages, draft)
        splits.note_earlier_people(project.database, part.id, people)
        if own := _save_labels(project, part, share.entries, who):
            report.kept_own.append(f"{part.name} was in the project before, and keeps its own {some(own)}.")
        report.parts.append(project.documents.get(part.id))
    ids = [part.id for part in report.parts]
    splits.note_split(project.database, original.id, dict(zip(ids, parts, strict=True)))
    threads.deal_threads(project, original.id, dealt.parts, ids)
    project.documents.remove(original.id)
    return report


def _people_of(project: Project, document_id: int) -> set[str]:
    """Returns all who have worked on a document, and so must not get its pages in a blind sample."""
    names = splits.earlier_people(project.database, document_id)
    names |= {event.who for event in project.labels.history(document_id)}
    names |= {opinion.who for opinion in project.opinions.of(document_id)}
    return names | {check.by for _, label in project.labels.get(document_id).walk() for check in label.checks}


def _insert(project: Project, original: Document, pages: Pages, draft: _Draft) -> Document:
    """Records a part, with what people have set on the original and its pages."""
    own = [
        probed._replace(turn=original.pages[page - 1].turn, words_from=original.pages[page - 1].words_from)
        for page, probed in zip(pages, draft.probe.pages, strict=True)
    ]
    # The password opens nothing now. It is kept so that an export still warns that a locked document leaves.
    name = part_name(original.name, pages)
    part = project.documents.insert(name, draft.digest, draft.probe.suffix, draft.probe.type, own, original.password)
    project.documents.set_tags(part.id, (*part.tags, *original.tags))
    if original.locale and not part.locale:
        project.documents.set_locale([part.id], original.locale)
    if (given := project.set_words.get(original.id)) and len(given.pages) == len(original.pages):
        project.set_words.save(part.id, given.but(pages=tuple(given.pages[page - 1] for page in pages)))
    return part


def _save_labels(project: Project, part: Document, entries: dict[str, Entry], who: str) -> list[str]:
    """Stores a part's labels. One that was cut before keeps those that people edited in it, and returns their names."""
    by_people = (event for event in project.labels.history(part.id) if event.action not in SCHEMA_ACTIONS)
    last_actions = {event.name: event.action for event in by_people}
    edited = [name for name, action in last_actions.items() if action != SPLIT]
    names = {**project.labels.get(part.id).entries, **entries}
    changes = {name: entries.get(name) for name in names if name not in edited}
    project.labels.save(part.id, changes, who, SPLIT)
    return edited


def join_again(project: Project, part: Document) -> Document:
    """Brings back the document that a part was cut from, as it was, and removes all its parts."""
    viewed, project = project, project.whole
    database = project.database
    with database.transaction():
        original = splits.original_of(database, part.id)
        if original is None:
            raise Refusal(f"{part.name} was not split from another document in this project.")
        splits.bring_back(database, original.id)
        for part_id in splits.parts_of(database, original.id):
            _require_no_blind_work(viewed, project.documents.get(part_id))
            splits.note_earlier_people(database, original.id, _people_of(project, part_id))
            threads.gather_threads(project, part_id, original.id)
            project.documents.remove(part_id)
    return project.documents.get(original.id)
