"""Holding a frozen set to its manifest, and opening it."""

import json
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from evaluation.testsets.content import SHORT_HASH, Member, SetContent
from evaluation.testsets.manifest import FORMAT, MANIFEST, PAGE, SPLITS, Manifest, files_in, sealed
from evaluation.testsets.shapes import VerificationJson
from projects.formats.files import read_text
from projects.formats.native import sets
from projects.formats.sets import Item
from projects.limits import check_text_size
from projects.names.fields import Names
from projects.pages.copy_mark import document_hash
from projects.system.hashing import file_hash
from projects.system.paths import inside, is_litter
from projects.system.progress import Monitor
from schema.documents import Document, Page
from schema.errors import Refusal
from schema.labels import Truth
from schema.text import clean
from schema.values.carrying import canonical
from schema.wording import plural, some


class FrozenSet(NamedTuple):
    folder: Path
    manifest: Manifest
    content: SetContent
    files: dict[str, Path]
    """Each document's, by its hash."""
    covered: tuple[Member, ...] = ()
    """Those that `content` lacks, because the person is to label them blind."""

    def split_named(self, typed: str | None) -> str | None:
        if typed is None:
            return None
        if found := Names(self.manifest.shares).find(typed):
            return found
        offered = f"Its splits are: {', '.join(self.manifest.shares)}." if self.manifest.shares else "It has none."
        raise Refusal(f"The test set {self.manifest.name} has no split named {typed}. {offered}")

    def members(self, split: str | None) -> list[Member]:
        """Returns a split's members, or all."""
        return [each for each in self.content.members if split in (None, each.split)]

    def as_meant(self, member: Member) -> Truth:
        """Returns a member's labels with their values as meant: an older set may hold a date as printed."""
        truth = member.truth
        return truth.changed({name: canonical(self.content.schema, name, each) for name, each in truth.entries.items()})


@dataclass
class Verification:
    folder: Path
    manifest: Manifest | None = None
    changed: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    frozen: FrozenSet | None = None
    """Set if all that was frozen is as it was."""

    @property
    def intact(self) -> bool:
        return self.frozen is not None and not self.added

    def faults(self) -> list[str]:
        kinds = {"changed": self.changed, "missing": self.missing, "added": self.added}
        return [f"{kind}: {clean(name)}" for kind, names in kinds.items() for name in names]

    def summary(self) -> str:
        if self.intact and (manifest := self.manifest):
            files = plural(len(manifest.files) + 1, "file")
            return f"The test set {clean(manifest.name)} is as it was frozen: {files}, hash {manifest.hash}."
        if faults := self.faults():
            return f"{self.folder} is not as it was frozen: {plural(len(faults), 'file')} changed, missing or added."
        return f"{self.folder} is not the test set that was expected."

    def details(self) -> str:
        return "\n".join(self.faults() + self.notes)

    def to_json(self) -> dict[str, Any]:
        return VerificationJson(
            intact=self.intact,
            name=self.manifest.name if self.manifest else None,
            hash=self.manifest.hash if self.manifest else None,
            changed=self.changed,
            missing=self.missing,
            added=self.added,
            notes=self.notes,
        ).as_json()


def verify(path: str | Path, expected: str | None = None, monitor: Monitor | None = None) -> Verification:
    """Holds a set's files and content to its manifest. `expected` is the hash as it was published, or its start."""
    monitor = monitor or Monitor()
    expected = None if expected is None else _typed_hash(expected)
    folder = _set_folder(path)
    result = Verification(folder)
    try:
        present = files_in(folder)
        if manifest := _read_manifest(present.pop(MANIFEST, None), result):
            _compare_files(manifest, present, result, monitor)
            if not (result.changed or result.missing):
                _compare_content(manifest, expected, result, monitor)
    except OSError as error:
        raise Refusal(f"{error.filename or folder} can't be read: {error.strerror}.") from None
    return result


def _typed_hash(typed: str) -> str:
    digits = typed.strip().lower()
    if not re.fullmatch(f"[0-9a-f]{{{SHORT_HASH},64}}", digits):
        raise Refusal(
            f"A test set's hash is written with 0-9 and a-f. Give at least its first {SHORT_HASH} characters."
        )
    return digits


def _set_folder(path: str | Path) -> Path:
    """Returns the folder of a frozen set, given that or its manifest or page. Refuses anything else."""
    folder = Path(path).resolve()
    if folder.name in (MANIFEST, PAGE) and folder.is_file():
        folder = folder.parent

    def has_any(*names: str) -> bool:
        return any((folder / name).exists() for name in names)

    if not (has_any(sets.MANIFEST, sets.LABELS, sets.SCHEMA) and has_any(MANIFEST, PAGE)):
        raise Refusal(f"{path} is not a frozen test set. Choose a folder that freeze wrote.")
    return folder


def open_set(path: str | Path, expected: str | None = None, monitor: Monitor | None = None) -> FrozenSet:
    """Opens a set, and refuses one that doesn't verify."""
    result = verify(path, expected, monitor)
    result.added = [name for name in result.added if not is_litter(Path(name))]
    if result.frozen is None or result.added:
        faults = f"({some(result.faults())})." if result.faults() else ""
        raise Refusal(" ".join(filter(None, [result.summary(), faults, *result.notes, "Use an intact copy."])))
    return result.frozen


def is_replaceable(folder: Path) -> bool:
    return replaceable_manifest(folder) is not None


def replaceable_manifest(folder: Path) -> Manifest | None:
    """Returns the folder's manifest, or None unless freezing wrote everything in the folder."""
    present = files_in(folder)
    manifest = _read_manifest(present.pop(MANIFEST, None), Verification(folder))
    is_own = manifest and all(name in manifest.files or is_litter(path) for name, path in present.items())
    return manifest if is_own else None


def _read_manifest(path: Path | None, result: Verification) -> Manifest | None:
    if path is None:
        result.missing.append(MANIFEST)
        result.notes.append("Without it, the other files can't be checked.")
        return None
    try:
        check_text_size(path.lstat().st_size, MANIFEST)
        data = path.read_bytes() if _is_plain(path) else b""
        body = {key: value for key, value in json.loads(data).items() if key != "seal"}
        is_sealed = data == sealed(body)
        if is_sealed and body["format"] > FORMAT:
            raise Refusal(f"{result.folder} was frozen by a newer Truthdesk. Upgrade to use it.")
        result.manifest = Manifest.model_validate(body)
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
        is_sealed = False
        result.notes.append(f"{MANIFEST} can't be read, so the other files can't be checked.")
    if not is_sealed:
        result.changed.append(MANIFEST)
    return result.manifest


def _compare_files(manifest: Manifest, present: dict[str, Path], result: Verification, monitor: Monitor) -> None:
    """Notes the files that differ. Only those found in the folder are opened, so no name in a manifest leads out."""
    # Some file systems store accents in another form than they were written in.
    respelt = {unicodedata.normalize("NFC", name): name for name in present if name not in manifest.files}
    for done, (name, wanted) in enumerate(manifest.files.items()):
        monitor.report(done, len(manifest.files), "Verifying")
        path = present.pop(name, None) or present.pop(respelt.get(unicodedata.normalize("NFC", name), ""), None)
        if path is None:
            result.missing.append(name)
        elif not _is_plain(path) or file_hash(path) != wanted:
            result.changed.append(name)
    result.added = list(present)


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _compare_content(manifest: Manifest, expected: str | None, result: Verification, monitor: Monitor) -> None:
    try:
        frozen = read_frozen(result.folder, manifest, monitor)
    except Refusal as refusal:
        # An added file that the format reads, such as a list of opinions, may be the cause.
        if not result.added:
            result.changed.append(MANIFEST)
        result.notes.append(str(refusal))
        return
    if frozen.content.hash != manifest.hash:
        result.changed.append(MANIFEST)
        result.notes.append(f"The content's hash is {frozen.content.hash}, and not the one that {MANIFEST} gives.")
    elif expected and not manifest.hash.startswith(expected):
        result.notes.append(f"It holds {clean(manifest.name)}, whose hash is {manifest.hash} and not {expected}.")
    else:
        result.frozen = frozen


def read_frozen(folder: Path, manifest: Manifest, monitor: Monitor) -> FrozenSet:
    """Reads a set without verifying it: it takes the manifest's word for the files' hashes."""
    labelled = sets.read_set(folder, monitor)
    splits = _read_splits(folder, manifest)
    members = []
    files: dict[str, Path] = {}
    copies = {}
    for number, item in enumerate(labelled.items, 1):
        monitor.report(number - 1, len(labelled.items), "Hashing the labels")
        document = _document(number, item, manifest)
        path = item.file.path
        listed = manifest.files.get(path.relative_to(folder).as_posix())
        if not (document and listed) or document.hash in files or not _is_file_of(document, path, listed):
            raise Refusal(f"{sets.LABELS} and {MANIFEST} disagree about the document {item.file.name}.")
        if listed != document.hash:
            copies[document.hash] = listed
        members.append(Member.of(document, item.truth, item.given_words, splits.get(document.name)))
        files[document.hash] = path
    return FrozenSet(folder, manifest, SetContent(labelled.schema, members, copies), files)


def _document(number: int, item: Item, manifest: Manifest) -> Document | None:
    """Returns the item's document, or None if the item or the manifest lacks something of it."""
    file = item.file
    if not (file.name and file.type and file.hash and file.hash in manifest.pages):
        return None
    turns, choices = dict(enumerate(item.turns)), dict(enumerate(item.words_from))
    sizes = enumerate(manifest.pages[file.hash])
    return Document(
        id=number,
        name=file.name,
        hash=file.hash,
        suffix=file.path.suffix,
        type=file.type,
        pages=tuple(Page(*size, turns.get(at, 0), choices.get(at, "")) for at, size in sizes),
        tags=tuple(file.tags),
        password=next(iter(file.passwords), None),
        locale=file.locale,
    )


def _is_file_of(document: Document, path: Path, listed_hash: str) -> bool:
    """Whether the file is the document's original, or is marked as a clean copy of it."""
    return document.hash == listed_hash or document.hash == document_hash(path)


def _read_splits(folder: Path, manifest: Manifest) -> dict[str, str]:
    if SPLITS not in manifest.files:
        return {}
    try:
        splits = TypeAdapter(dict[str, list[str]]).validate_json(read_text(inside(folder, SPLITS)))
    except ValueError:
        raise Refusal(f"{SPLITS} is damaged.") from None
    return {name: split for split, names in splits.items() for name in names}
