"""Freezing a project's checked labels."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import InstanceOf

from evaluation.testsets import splits, versions
from evaluation.testsets.card import DataCard, data_card
from evaluation.testsets.checkers import Aliases
from evaluation.testsets.content import Member, SetContent, counted_content
from evaluation.testsets.left_out import LeftOut, left_out_of
from evaluation.testsets.making_way import making_way
from evaluation.testsets.manifest import MANIFEST, SPLITS, Manifest, files_in
from evaluation.testsets.page import write_page
from evaluation.testsets.shapes import FrozenJson, SetLeftOutJson
from evaluation.testsets.verifying import is_replaceable, read_frozen
from projects.copies import near_duplicates
from projects.formats.exporting import write_export
from projects.formats.native import sets
from projects.formats.registry import Format
from projects.formats.reports import ExportReport
from projects.formats.sets import Export
from projects.outputs import is_frozen_set, refuse_protected
from projects.pages.document_files import require_intact
from projects.privacy.contents import Disclosure, Disclosures
from projects.project import Project
from projects.store.labels import Event
from projects.system.hashing import file_hash
from projects.system.progress import Monitor
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Truth
from schema.model import Model, now
from schema.opinions import Opinion
from schema.text import clean
from schema.wording import plural

LONGEST_NAME = 100
SPLIT_TAG = "split:"


@dataclass(frozen=True)
class Frozen:
    version: versions.Version
    left_out: LeftOut
    notes: list[str]

    def headline(self) -> str:
        version = self.version
        what = f"{plural(version.documents, 'document')} with {plural(version.labels, 'label')}"
        return f"Froze {what} as {version.name}."

    def summary(self) -> str:
        return f"{self.headline()}\nFolder: {self.version.path}\nHash: {self.version.hash}"

    def details(self) -> str:
        return "\n".join(self.left_out.lines() + self.notes)

    def to_json(self) -> dict[str, Any]:
        lists = self.left_out._asdict()
        left_out = SetLeftOutJson(**{key: names for key, names in lists.items() if names or key != "awaiting_class"})
        return FrozenJson(**self.version.shape().as_json(), left_out=left_out, notes=self.notes).as_json()


class _Plan(Model):
    """What `write_set` is given as the export's options."""

    manifest: Manifest
    content: InstanceOf[SetContent]
    card: InstanceOf[DataCard]
    left_out: InstanceOf[LeftOut]
    aliases: InstanceOf[Aliases]
    history: bool


def freeze(
    project: Project,
    out: str | Path,
    name: str,
    *,
    split: str | Mapping[str, float] | None = None,
    seed: int | None = None,
    group_by: str | None = None,
    description: str = "",
    licence: str = "",
    checkers: str = "names",
    history: bool = False,
    force: bool = False,
    monitor: Monitor | None = None,
) -> Frozen:
    """Writes the labels that count, with their documents, as a hashed test set, and notes it in the project."""
    project = project.whole
    out, name, monitor = Path(out), clean(name), monitor or Monitor()
    _refuse_bad_request(out, name, split, seed, group_by)
    aliases = Aliases(checkers)
    shares = {} if split is None else splits.parse_shares(split)
    content = counted_content(project, monitor, aliases)
    as_it_stands = {
        "field_ids": project.schemas.field_ids(),
        "last_event": project.labels.last_event,
        "class_renames": len(project.schemas.class_renames()),
    }
    left_out = left_out_of(project, monitor)
    _require_documents(project, content, left_out, monitor)
    notes: list[str] = []
    if shares:
        seed = seed or 0
        field = None if group_by is None else splits.group_field(content.schema, group_by)
        group_by = field.name if field else None
        content, notes = _split(project, content, shares, seed, field, monitor)
    versions.refuse_second_content(project, name, content.truth_hash)
    manifest = Manifest(
        name=name,
        hash="",  # known once the documents are copied
        frozen=now(),
        description=description.strip(),
        licence=licence.strip(),
        seed=seed,
        group_by=group_by,
        shares=_as_floats(shares),
        pages=_page_sizes(content),
        files={},
    )
    card = data_card(content, monitor)
    notes += _content_notes(project, name, content, card)
    plan = _Plan(manifest=manifest, content=content, card=card, left_out=left_out, aliases=aliases, history=history)
    with making_way(project, out, force, notes):
        report = write_export(project, out, Format("Test set", __name__), force, False, monitor, plan)
    version = _written_version(out, manifest, content).but(**as_it_stands)
    notes += _remember(project, version)
    return Frozen(version, left_out, notes + report.notes)


def _refuse_bad_request(out: Path, name: str, split: object, seed: int | None, group_by: str | None) -> None:
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refusal(f"Give the version a name of at most {LONGEST_NAME} characters, such as v1.")
    if split is None and (seed is not None or group_by is not None):
        raise Refusal("A seed and a field to group by belong to splits. Ask for those too (--split).")
    if not is_frozen_set(out):
        refuse_protected(out)


def _require_documents(project: Project, content: SetContent, left_out: LeftOut, monitor: Monitor) -> None:
    """Refuses unless there is something to freeze, and every file is intact."""
    if not content.members:
        raise Refusal(" ".join(["There is nothing to freeze. Check some labels first.", *left_out.lines()]))
    for done, member in enumerate(content.members):
        monitor.report(done, len(content.members), "Checking the documents' files")
        require_intact(project.source(member.document).path, member.document.name)


def _as_floats(shares: splits.Shares) -> dict[str, float]:
    return {name: float(share) for name, share in shares.items()}


def _page_sizes(content: SetContent) -> dict[str, list[tuple[float, float]]]:
    return {each.document.hash: [page[:2] for page in each.document.pages] for each in content.members}


def _content_notes(project: Project, name: str, content: SetContent, card: DataCard) -> list[str]:
    notes = []
    alike = [each for each in versions.versions(project) if each.holds(content.truth_hash)]
    if twins := [each.name for each in alike if each.name != name]:
        notes.append(f"It has the same content as {', '.join(twins)}.")
    if card.boxless:
        notes.append(f"With no box, so of no use for scoring boxes: {plural(card.boxless, 'printed value')}.")
    return notes


def _written_version(out: Path, manifest: Manifest, content: SetContent) -> versions.Version:
    sizes = Counter(each.split for each in content.members)
    return versions.Version(
        name=manifest.name,
        hash=json.loads((out / MANIFEST).read_bytes())["hash"],
        truth_hash=content.truth_hash,
        path=str(out.resolve()),
        frozen=manifest.frozen,
        documents=len(content.members),
        labels=content.label_count,
        splits={key: sizes[key] for key in manifest.shares},
    )


def _remember(project: Project, version: versions.Version) -> list[str]:
    """Notes the version in the project, and returns what the person should know about that."""
    notes = []
    earlier = versions.named(project, version.name)
    if earlier and earlier.hash != version.hash:
        notes.append(f"It takes the place of {earlier.title}, which has the same content in other copies of its files.")
    try:
        versions.remember(project, version)
    except Refusal as refusal:
        notes.append(f"The set is whole, but the project doesn't remember it, so use it by its folder. {refusal}")
    return notes


def parts(checkers: str = "names", history: bool = False) -> Disclosures:
    """Returns what a set that is frozen with these settings takes out of the project."""
    people = {"initials": Disclosure.INITIALS, "numbers": Disclosure.NUMBERS}.get(checkers, Disclosure.CHECKERS)
    always = (Disclosure.NAMES, Disclosure.FILES, Disclosure.CHECKED, Disclosure.TAGS, people)
    return (*always, Disclosure.HISTORY) if history else always


def _split(
    project: Project, content: SetContent, shares: splits.Shares, seed: int, field: FieldDef | None, monitor: Monitor
) -> tuple[SetContent, list[str]]:
    """Returns the content with each document in a split, and notes on how that went."""
    groups, notes = _groups(project, content, field, monitor)
    chosen = splits.assign(groups, shares, seed)
    content = SetContent(content.schema, [_in_split(each, chosen[each.document.hash]) for each in content.members])
    return content, [f"Splits, with seed {seed}: {splits.sizes_reached(content, _as_floats(shares))}.", *notes]


def _groups(
    project: Project, content: SetContent, field: FieldDef | None, monitor: Monitor
) -> tuple[list[list[str]], list[str]]:
    """Returns the groups of documents, by hash, that stay on one side, and notes on them."""
    own = [each.document.hash for each in content.members]
    ties = _near_duplicates(project, monitor)
    copies = sum(len(group) > 1 for group in splits.joined(own, ties))
    kept = f"Kept together: {plural(copies, 'group')} of near-duplicates"
    notes = []
    if field:
        alike = splits.sharing_a_value(content, field)
        ties += alike
        kept += f", and the documents of each of {plural(len(alike), 'value')} of {field.name}"
        if without := len(own) - sum(map(len, alike)):
            notes.append(f"With no checked value of {field.name}, so not grouped by it: {plural(without, 'document')}.")
    groups = splits.joined(own, ties)
    return groups, [f"{kept}. The largest group has {plural(max(map(len, groups)), 'document')}.", *notes]


def _near_duplicates(project: Project, monitor: Monitor) -> list[set[str]]:
    hashes = {document.id: document.hash for document in project.documents}
    return [{hashes[key] for key in group if key in hashes} for group in near_duplicates(project, monitor)]


def _in_split(member: Member, split: str) -> Member:
    """Puts the member in the split, with a tag that takes the split along into a project that imports the set."""
    tags = (*(tag for tag in member.document.tags if not tag.startswith(SPLIT_TAG)), SPLIT_TAG + split)
    return Member.of(member.document.but(tags=tags), member.truth, member.words, split)


class _OfMembers(Export):
    """An export of just the set's documents and labels, with the checkers under their aliases."""

    def documents(self, *, partial_tables: bool = False) -> Iterator[tuple[Document, Truth]]:
        members = self.options.content.members
        for done, member in enumerate(members):
            self.monitor.report(done, len(members), "Copying documents")
            yield member.document, member.truth

    def history(self, document: Document) -> list[Event]:
        events = super().history(document) if self.options.history else ()
        return [self.options.aliases.in_event(each) for each in events]

    def opinions(self, document: Document) -> list[Opinion]:
        opinions = super().opinions(document) if self.options.history else ()
        return [self.options.aliases.in_opinion(each) for each in opinions]


is_export = is_replaceable


def write_set(export: Export) -> None:
    """Writes the set as a native export with its splits, page and manifest. `write_export` calls this."""
    folder, monitor = export.path, export.monitor
    plan: _Plan = export.options
    manifest, content = plan.manifest, plan.content
    inner = ExportReport(folder)
    sets.write_set(_OfMembers(export.project, folder, False, inner, monitor, plan))
    if manifest.shares:
        names = {key: [each.document.name for each in content.members if each.split == key] for key in manifest.shares}
        (folder / SPLITS).write_bytes(json.dumps(names, ensure_ascii=False, indent=1).encode() + b"\n")
    manifest = manifest.but(files=_hashes(folder, {}, monitor))
    written = read_frozen(folder, manifest, monitor)
    if written.content.truth_hash != content.truth_hash:
        raise Refusal("The schema changed while the set was being written. Freeze it again.")
    manifest = manifest.but(hash=written.content.hash)
    files = {key: path.relative_to(folder).as_posix() for key, path in written.files.items()}
    export.report.notes += inner.notes
    export.report.notes += write_page(
        export.project, folder, manifest, content, plan.card, plan.left_out, files, monitor
    )
    (folder / MANIFEST).write_bytes(manifest.but(files=_hashes(folder, manifest.files, monitor)).sealed())


def _hashes(folder: Path, known: Mapping[str, str], monitor: Monitor) -> dict[str, str]:
    files, hashes = files_in(folder), {}
    for done, (name, path) in enumerate(files.items()):
        monitor.report(done, len(files), "Hashing")
        hashes[name] = known.get(name) or file_hash(path)
    return hashes
