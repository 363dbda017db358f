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
from projects.formats.files import read_text
from projects.formats.native import sets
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
        """With their labels as they are meant. An older set may hold a date as printed, which its schema read."""
        chosen = (each for each in self.content.members if split in (None, each.split))
        return [each._replace(truth=self._as_meant(each.truth)) for each in chosen]

    def _as_meant(self, truth: Truth) -> Truth:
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
        about = {key: getattr(self.manifest, key, None) for key in ("name", "hash")}
        lists = {key: getattr(self, key) for key in ("changed", "missing", "added", "notes")}
        return {"intact": self.intact, **about, **lists}


def verify(path: str | Path, expected: str | None = None, monitor: Monitor | None = None) -> Verification:
    """`expected` is the hash as it was published, or its start."""
    folder, monitor = Path(path).resolve(), monitor or Monitor()
    if folder.name in (MANIFEST, PAGE) and folder.is_file():
        folder = folder.parent
    if expected is not None and not re.fullmatch(f"[0-9a-f]{{{SHORT_HASH},64}}", expected := expected.strip().lower()):
        raise Refusal(
            f"A test set's hash is written with 0-9 and a-f. Give at least its first {SHORT_HASH} characters."
        )
    signs = (folder / name for name in (sets.MANIFEST, sets.LABELS, sets.SCHEMA))
    if not (any(map(Path.exists, signs)) and any((folder / name).exists() for name in (MANIFEST, PAGE))):
        raise Refusal(f"{path} is not a frozen test set. Choose a folder that freeze wrote.")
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


def open_set(path: str | Path, expected: str | None = None, monitor: Monitor | None = None) -> FrozenSet:
    """Refuses a set that doesn't verify."""
    result = verify(path, expected, monitor)
    result.added = [name for name in result.added if not is_litter(Path(name))]
    if result.frozen is None or result.added:
        faults = f"({some(result.faults())})." if result.faults() else ""
        raise Refusal(" ".join(filter(None, [result.summary(), faults, *result.notes, "Use an intact copy."])))
    return result.frozen


def is_replaceable(folder: Path) -> bool:
    return replaceable_manifest(folder) is not None


def replaceable_manifest(folder: Path) -> Manifest | None:
    """None unless freezing wrote everything in the folder."""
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
    """Only files found in the folder are opened, so no name in a manifest leads out of it."""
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
        result.changed += [] if result.added else [MANIFEST]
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
    """Takes the manifest's word for the files' hashes."""
    labelled, splits = sets.read_set(folder, monitor), _read_splits(folder, manifest)
    members, files, copies = [], dict[str, Path](), {}
    for number, item in enumerate(labelled.items, 1):
        path, name, type, digest = item.file.path, item.file.name, item.file.type, item.file.hash
        listed = manifest.files.get(path.relative_to(folder).as_posix())
        is_known = digest in manifest.pages and digest not in files
        if not (
            name and type and digest and listed and is_known and (digest == listed or digest == document_hash(path))
        ):
            raise Refusal(f"{sets.LABELS} and {MANIFEST} disagree about the document {name}.")
        if listed != digest:
            copies[digest] = listed
        turns, choices = dict(enumerate(item.turns)), dict(enumerate(item.words_from))
        sizes = enumerate(manifest.pages[digest])
        document = Document(
            id=number,
            name=name,
            hash=digest,
            suffix=path.suffix,
            type=type,
            pages=tuple(Page(*size, turns.get(at, 0), choices.get(at, "")) for at, size in sizes),
            tags=tuple(item.file.tags),
            password=next(iter(item.file.passwords), None),
            locale=item.file.locale,
        )
        members.append(Member(document, item.truth, item.given_words, splits.get(name)))
        files[digest] = path
    return FrozenSet(folder, manifest, SetContent(labelled.schema, members, copies), files)


def _read_splits(folder: Path, manifest: Manifest) -> dict[str, str]:
    if SPLITS not in manifest.files:
        return {}
    try:
        splits = TypeAdapter(dict[str, list[str]]).validate_json(read_text(inside(folder, SPLITS)))
    except ValueError:
        raise Refusal(f"{SPLITS} is damaged.") from None
    return {name: split for split, names in splits.items() for name in names}
