"""Dealing a project's documents into work packages, each an ordinary project."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from projects.outputs import refuse_protected
from projects.privacy.contents import Disclosure, Disclosures
from projects.privacy.copies import write_clean_copy
from projects.project import Project
from projects.store import summaries
from projects.store.database import setting_keys
from projects.store.detail_log import Details
from projects.system.document_tasks import in_workers
from projects.system.paths import is_litter, is_within, portable
from projects.system.progress import Monitor
from projects.system.writing import written_aside
from projects.teams.packages.archive import SUFFIX, write_archive
from projects.teams.packages.package import PackageOrigin, SharedSchema, field_names
from schema.documents import Document
from schema.errors import Refusal
from schema.model import now
from schema.text import clean
from schema.wording import plural

MAX_PACKAGES = 500


@dataclass(frozen=True)
class SplitReport:
    out: Path
    packages: dict[str, list[Document]]
    left_out: int
    """Documents that are checked already."""
    zipped: bool = False

    def to_json(self) -> dict[str, Any]:
        shares = Counter(document.id for documents in self.packages.values() for document in documents)
        return {
            "documents": len(shares),
            "overlap": sum(count > 1 for count in shares.values()),
            "left_out": self.left_out,
            "packages": [
                {"name": name, "path": str(self.path(name)), "documents": [each.name for each in documents]}
                for name, documents in self.packages.items()
            ],
        }

    def summary(self) -> str:
        counts = self.to_json()
        twice = f", {counts['overlap']:,} of them in two," if counts["overlap"] else ""
        packages = plural(len(self.packages), "package")
        return f"Split {plural(counts['documents'], 'document')}{twice} into {packages} in {self.out}."

    def details(self) -> str:
        lines = [f"{name}: {plural(len(documents), 'document')}" for name, documents in self.packages.items()]
        if self.left_out:
            lines.append(f"Left out, as checked already: {plural(self.left_out, 'document')}.")
        what = "file" if self.zipped else "folder"
        return "\n".join([*lines, f"Give each person a {what} to open, and merge it when it comes back."])

    def path(self, name: str) -> Path:
        return self.out / (name + SUFFIX if self.zipped else name)


def parts(blind: bool = False) -> Disclosures:
    """What a package takes out of the project."""
    documents = (Disclosure.NAMES, Disclosure.FILES, Disclosure.TAGS)
    return documents if blind else (*documents, Disclosure.LABELS, Disclosure.CHECKERS, Disclosure.HISTORY)


def split(
    project: Project,
    out: str | Path,
    packages: int | Sequence[str],
    *,
    overlap: float = 0,
    seed: int = 0,
    everything: bool = False,
    blind: bool = False,
    zipped: bool = False,
    monitor: Monitor | None = None,
) -> SplitReport:
    """`packages` is a number, or the people's names. `overlap` is the share of the documents that two of them get."""
    project = project.whole
    out, names, documents = Path(out).resolve(), _folder_names(packages), list(project.documents)
    wanted = [each for each in documents if everything or each.progress.status != "checked"]
    if not wanted:
        raise Refusal(
            "Every document is checked already. To have them checked again, include the checked ones (--all)."
            if documents
            else "The project has no documents to split. Add some first."
        )
    dealt = dict(zip(names, deal(wanted, len(names), overlap, seed), strict=True))
    _refuse_to_replace(project, out)
    monitor = monitor or Monitor()
    try:
        with written_aside(out, monitor) as draft:
            copy_files(project, {draft / name: share for name, share in dealt.items()}, monitor)
            for name, share in dealt.items():
                with Project.create(draft / name, project.schema) as package:
                    _fill(package, project, share, blind)
                if zipped:
                    write_archive(draft / name, draft / (name + SUFFIX), monitor)
                    shutil.rmtree(draft / name)
            _refuse_to_replace(project, out)
    except OSError as error:
        raise Refusal(f"{out} can't be written: {error.strerror or error}.") from None
    return SplitReport(out, dealt, len(documents) - len(wanted), zipped)


def deal(documents: Sequence[Document], count: int, overlap: float, seed: int) -> list[list[Document]]:
    """At random, in shares that differ by one document at most, with every pair of packages overlapping in turn."""
    if not 0 <= overlap <= 1:
        raise Refusal("The overlap is a share from 0 to 1, such as 0.1 or 10%.")
    if overlap and count == 1:
        raise Refusal("An overlap needs at least two packages.")
    shuffled = sorted(documents, key=lambda each: hashlib.sha256(f"{seed} {each.hash}".encode()).digest())
    twice = max(round(overlap * len(shuffled)), overlap > 0)
    shares: list[list[Document]] = [[] for _ in range(count)]
    shared: Counter[frozenset[int]] = Counter()
    for number, document in enumerate(shuffled):
        takers = [min(range(count), key=lambda each: len(shares[each]))]
        if number < twice:
            others = [(len(shares[each]), shared[frozenset((*takers, each))], each) for each in range(count)]
            takers.append(min(other for other in others if other[-1] not in takers)[-1])
            shared[frozenset(takers)] += 1
        for taker in takers:
            shares[taker].append(document)
    if not all(shares):
        raise Refusal(f"With {plural(len(documents), 'document')} to split, a package would be empty. Make fewer.")
    return [sorted(share, key=lambda each: each.id) for share in shares]


def _folder_names(packages: int | Sequence[str]) -> list[str]:
    if not 1 <= (packages if isinstance(packages, int) else len(packages)) <= MAX_PACKAGES:
        raise Refusal(f"Make from 1 to {MAX_PACKAGES} packages.")
    if isinstance(packages, int):
        return [f"package-{number:0{len(str(packages))}}" for number in range(1, packages + 1)]
    names = [clean(name) and portable(clean(name)[:60].strip()) for name in packages]
    if not all(names):
        raise Refusal("A name is empty. Give each package a person's name.")
    name, times = Counter(name.casefold() for name in names).most_common(1)[0]
    if times > 1:
        raise Refusal(f"Two packages would be named {name}. Give each a name of its own.")
    return names


def _refuse_to_replace(project: Project, out: Path) -> None:
    if is_within(out, project.folder):
        raise Refusal("Choose a place outside the project's folder.")
    refuse_protected(out)
    if out.exists() and not (out.is_dir() and all(map(is_litter, out.iterdir()))):
        raise Refusal(f"{out} exists, and may hold someone's work, so it is never replaced. Choose a new folder.")


def copy_files(project: Project, shares: Mapping[Path, Sequence[Document]], monitor: Monitor) -> None:
    """Puts clean copies of the documents, and their cached words, into each package's folder."""
    copies = []
    for folder, documents in shares.items():
        (folder / "documents").mkdir(parents=True, exist_ok=True)
        for document in documents:
            monitor.stop_if_cancelled()
            source = project.source(document)
            copies.append((document.name, (source, folder / "documents" / source.path.name)))
            for words in (project.cache / "words" / document.hash[:2]).glob(f"{document.hash}-*.json"):
                (target := folder / words.relative_to(project.folder)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(words, target)
    in_workers(write_clean_copy, copies, monitor)


def _fill(package: Project, project: Project, documents: list[Document], blind: bool) -> None:
    """Rows are copied as they are: fields keep their ids and history rows their uids, which is what merging goes by."""
    source, target = project.database, package.database
    ids = json.dumps([document.id for document in documents])

    def copy(table: str, condition: str, *parameters: str, without: str = "") -> None:
        names = source.column("SELECT name FROM pragma_table_info(?)", [table])
        columns = ", ".join("NULL" if name == without else name for name in names)
        for row in source.execute(f"SELECT {columns} FROM {table} WHERE {condition}", parameters):
            target.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    theirs = "IN (SELECT value FROM json_each(?))"
    with source.transaction(), target.transaction():  # the first keeps edits from landing between two tables
        target.execute("DELETE FROM fields")
        target.execute("DELETE FROM schemas")
        copy("fields", "true")
        copy("schemas", "id = (SELECT max(id) FROM schemas)")
        copy("documents", f"id {theirs}", ids, without="password")
        for table in ("tags", "set_words") if blind else ("tags", "set_words", "labels", "table_rows"):
            copy(table, f"document_id {theirs}", ids)
        if not blind:
            copy("history", f"document_id {theirs}", ids)
            copy("history_rows", f"document_id {theirs}", ids)
            copy("opinions", f"document_id {theirs} AND NOT (kind = 'blind' AND against IS NULL)", ids)
        package.labels.recount()  # one check is all that a person can give there
        summaries.refresh(target)
        summaries.index_rows(target, target.column("SELECT id FROM table_rows"))
        if suggestions := "off" if blind else source.setting(setting_keys.SUGGESTIONS):
            target.set_setting(setting_keys.SUGGESTIONS, suggestions)
        names = field_names(project)
        origin = PackageOrigin(
            project=source.project_id,
            project_name=project.name,
            at=now(),
            schema_saved=target.value("SELECT at FROM schemas"),
            shared=SharedSchema(body=project.schema, names=names, links={each: each for each in names}),
            details={document.hash: Details.of(document) for document in package.documents},
            last_event=package.labels.last_event,
        )
        target.set_setting(setting_keys.PACKAGE, origin.to_json())
