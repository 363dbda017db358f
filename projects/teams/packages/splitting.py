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
from projects.store.database import setting_keys
from projects.store.detail_log import Details
from projects.store.queries.packages import copy_documents
from projects.system.document_tasks import in_workers
from projects.system.paths import is_litter, is_within, portable
from projects.system.progress import Monitor
from projects.system.writing import written_aside
from projects.teams.packages.archive import SUFFIX, write_archive
from projects.teams.packages.handed_out import HandedOut, record_handed_out
from projects.teams.packages.package import PackageOrigin, SharedSchema, file_sizes
from schema.documents import Document
from schema.errors import Refusal
from schema.model import Shape, now
from schema.text import clean
from schema.wording import plural

MAX_PACKAGES = 500


class PackageJson(Shape):
    name: str
    path: str
    documents: list[str]


class SplitJson(Shape):
    documents: int
    overlap: int
    """The documents that two packages have."""
    left_out: int
    packages: list[PackageJson]


@dataclass(frozen=True)
class SplitReport:
    out: Path
    packages: dict[str, list[Document]]
    left_out: int
    """Documents that are checked already, or skipped."""
    skipped: int
    zipped: bool = False

    def to_json(self) -> dict[str, Any]:
        documents, overlap = self._counts()
        packages = [
            PackageJson(name=name, path=str(self.path(name)), documents=[document.name for document in share])
            for name, share in self.packages.items()
        ]
        return SplitJson(documents=documents, overlap=overlap, left_out=self.left_out, packages=packages).as_json()

    def _counts(self) -> tuple[int, int]:
        """Returns how many documents were dealt, and how many of them twice."""
        times_dealt = Counter(document.id for share in self.packages.values() for document in share)
        return len(times_dealt), sum(times > 1 for times in times_dealt.values())

    def summary(self) -> str:
        documents, overlap = self._counts()
        twice = f", {overlap:,} of them given to two people," if overlap else ""
        packages = plural(len(self.packages), "package")
        return f"Split {plural(documents, 'document')}{twice} into {packages} in {self.out}."

    def details(self) -> str:
        lines = [f"{name}: {plural(len(documents), 'document')}" for name, documents in self.packages.items()]
        if checked := self.left_out - self.skipped:
            lines.append(f"Left out, as checked already: {plural(checked, 'document')}.")
        if self.skipped:
            lines.append(f"Left out, as skipped: {plural(self.skipped, 'document')}.")
        what = "file" if self.zipped else "folder"
        return "\n".join([*lines, f"Give each person a {what} to open, and merge it when it comes back."])

    def path(self, name: str) -> Path:
        return self.out / (name + SUFFIX if self.zipped else name)


def parts(blind: bool = False) -> Disclosures:
    """Returns what a package takes out of the project."""
    documents = (Disclosure.NAMES, Disclosure.FILES, Disclosure.TAGS, Disclosure.GUIDELINES)
    work = (Disclosure.LABELS, Disclosure.CHECKERS, Disclosure.HISTORY, Disclosure.NOTES)
    return documents if blind else (*documents, *work)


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
    """Deals the documents into work packages in a new folder.

    `packages` is a number, or the people's names. `overlap` is the share of the documents that two of them get.
    """
    project = project.whole
    out = Path(out).resolve()
    names = _folder_names(packages)
    documents = list(project.documents)
    wanted = _documents_to_deal(documents, everything)
    dealt = dict(zip(names, deal(wanted, len(names), overlap, seed), strict=True))
    _refuse_to_replace(project, out)
    monitor = monitor or Monitor()
    made = []
    try:
        with written_aside(out, monitor) as draft:
            copy_files(project, {draft / name: share for name, share in dealt.items()}, monitor)
            for name, share in dealt.items():
                with Project.create(draft / name, project.schema) as package:
                    _fill(package, project, share, blind)
                    made.append(
                        HandedOut(id=str(package.database.project_id), name=name, documents=len(share), at=now())
                    )
                if zipped:
                    write_archive(draft / name, draft / (name + SUFFIX), monitor)
                    shutil.rmtree(draft / name)
            _refuse_to_replace(project, out)
    except OSError as error:
        raise Refusal(f"{out} can't be written: {error.strerror or error}.") from None
    record_handed_out(project, made)
    skipped = 0 if everything else sum(each.progress.status == "skipped" for each in documents)
    return SplitReport(out, dealt, len(documents) - len(wanted), skipped, zipped)


def _documents_to_deal(documents: list[Document], everything: bool) -> list[Document]:
    if not documents:
        raise Refusal("The project has no documents to split. Add some first.")
    wanted = [each for each in documents if everything or each.progress.is_to_do]
    if not wanted:
        done = (
            "checked already" if all(each.progress.status == "checked" for each in documents) else "checked or skipped"
        )
        raise Refusal(f"Every document is {done}. To have them checked again, include the checked ones (--all).")
    return wanted


def deal(documents: Sequence[Document], count: int, overlap: float, seed: int) -> list[list[Document]]:
    """Deals at random into shares that differ by one document at most, with every pair overlapping in turn."""
    twice = _dealt_twice(len(documents), count, overlap)
    shuffled = sorted(documents, key=lambda each: hashlib.sha256(f"{seed} {each.hash}".encode()).digest())
    shares: list[list[Document]] = [[] for _ in range(count)]
    in_common: Counter[frozenset[int]] = Counter()
    for number, document in enumerate(shuffled):
        first = min(range(count), key=lambda each: len(shares[each]))
        shares[first].append(document)
        if number < twice:
            second = _second_share(shares, first, in_common)
            shares[second].append(document)
            in_common[frozenset((first, second))] += 1
    if not all(shares):
        raise Refusal(f"With {plural(len(documents), 'document')} to split, a package would be empty. Make fewer.")
    return [sorted(share, key=lambda each: each.id) for share in shares]


def _dealt_twice(documents: int, packages: int, overlap: float) -> int:
    """Returns how many documents go into two packages: at least one, if any overlap is asked for."""
    if not 0 <= overlap <= 1:
        raise Refusal("The overlap is a share from 0 to 1, such as 0.1 or 10%.")
    if not overlap:
        return 0
    if packages == 1:
        raise Refusal("An overlap needs at least two packages.")
    return max(round(overlap * documents), 1)


def _second_share(shares: list[list[Document]], first: int, in_common: Counter[frozenset[int]]) -> int:
    """Picks the smallest of the other shares, and of equal ones that with the least in common with the first."""
    others = (each for each in range(len(shares)) if each != first)
    return min(others, key=lambda each: (len(shares[each]), in_common[frozenset((first, each))]))


def _folder_names(packages: int | Sequence[str]) -> list[str]:
    count = packages if isinstance(packages, int) else len(packages)
    if not 1 <= count <= MAX_PACKAGES:
        raise Refusal(f"Make from 1 to {MAX_PACKAGES} packages.")
    if isinstance(packages, int):
        digits = len(str(count))
        return [f"package-{number:0{digits}}" for number in range(1, count + 1)]
    if not all(map(clean, packages)):
        raise Refusal("A name is empty. Give each package a person's name.")
    names = [portable(clean(name)[:60].strip()) for name in packages]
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
    cached = _cached_words(project)
    copies = []
    for folder, documents in shares.items():
        (folder / "documents").mkdir(parents=True, exist_ok=True)
        for document in documents:
            monitor.stop_if_cancelled()
            source = project.source(document)
            copies.append((document.name, (source, folder / "documents" / source.path.name)))
            for words in cached.get(document.hash, ()):
                target = folder / words.relative_to(project.folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(words, target)
    in_workers(write_clean_copy, copies, monitor)


def _cached_words(project: Project) -> dict[str, list[Path]]:
    """Returns the files of cached words, by their document's hash."""
    found: dict[str, list[Path]] = {}
    for path in (project.cache / "words").glob("*/*-*.json"):
        found.setdefault(path.name.partition("-")[0], []).append(path)
    return found


def _fill(package: Project, project: Project, documents: list[Document], blind: bool) -> None:
    """Copies the documents' rows into a new package, and notes where it came from."""
    source, target = project.database, package.database
    with source.transaction():  # which keeps edits from landing between two tables
        copy_documents(source, target, [document.id for document in documents], with_labels=not blind)
        suggestions = "off" if blind else source.setting(setting_keys.SUGGESTIONS)
        if suggestions:
            target.set_setting(setting_keys.SUGGESTIONS, suggestions)
        names = project.labels.current_names()
        origin = PackageOrigin(
            project=source.project_id,
            project_name=project.name,
            at=now(),
            schema_saved=package.schemas.records()[0].at,
            shared=SharedSchema(body=project.schema, names=names, links={each: each for each in names}),
            details={document.hash: Details.of(document) for document in package.documents},
            last_event=package.labels.last_event,
        )
        target.set_setting(setting_keys.PACKAGE, origin.to_json())
        target.set_setting(setting_keys.FILE_SIZES, json.dumps(file_sizes(package.folder)))
