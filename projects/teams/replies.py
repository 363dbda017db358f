"""A small file that takes replies and today's guidelines back to people who are still at work in their packages."""

from hashlib import shake_256
from operator import xor
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from projects.formats.files import read_text
from projects.outputs import refuse_protected
from projects.privacy.contents import Disclosure
from projects.project import Project
from projects.store.database import setting_keys
from projects.store.notes.guidelines import GENERAL, LONGEST_GUIDELINE
from projects.store.notes.note import Note, Thread, new_uid
from projects.system.writing import written_aside
from projects.teams.packages.package import PackageOrigin
from schema.errors import Refusal
from schema.labels import Slot
from schema.model import Model, now

PARTS = (Disclosure.NOTES, Disclosure.GUIDELINES)


class _Guideline(Model):
    field_id: int | None
    """The project's, since either side may have renamed the field. None for the general ones."""
    column: str
    text: str = Field(max_length=LONGEST_GUIDELINE)


class _Notes(Model):
    notes: list[Note]


class _Seal(NamedTuple):
    """Makes a thread unreadable without its uid, a random number that only the packages which hold it know.

    One file goes to everyone, and a question often quotes a value that a blind person must not see.
    """

    salt: str
    uid: str

    @property
    def label(self) -> str:
        return shake_256(f"label/{self.salt}/{self.uid}".encode()).hexdigest(16)

    def close(self, notes: list[Note]) -> str:
        return self._masked(_Notes(notes=notes).to_json().encode()).hex()

    def open(self, sealed: str) -> list[Note]:
        return _Notes.model_validate_json(self._masked(bytes.fromhex(sealed))).notes

    def _masked(self, data: bytes) -> bytes:
        return bytes(map(xor, data, shake_256(f"mask/{self.salt}/{self.uid}".encode()).digest(len(data))))


class _Replies(Model):
    format: Literal["truthdesk-replies"]
    project: str
    at: str
    threads: dict[str, str]
    """Each one's notes, sealed, by its label. See `_Seal`."""
    salt: str
    guidelines: list[_Guideline]


def write_replies(project: Project, out: Path) -> int:
    """Writes the threads that were answered or resolved, and returns how many there are."""
    project = project.whole
    threads = [each for each in (*project.notes.open(), *project.notes.resolved()) if each.later or not each.is_open]
    ids = project.schemas.field_ids()
    salt = new_uid()
    seals = {_Seal(salt, thread.uid): thread for thread in threads}
    replies = _Replies(
        format="truthdesk-replies",
        project=project.database.project_id,
        at=now(),
        threads={seal.label: seal.close(_without_their_subject(thread)) for seal, thread in seals.items()},
        salt=salt,
        guidelines=[
            _Guideline(field_id=ids.get(about.name), column=about.column, text=text)
            for about, text in project.guidelines.all().items()
        ],
    )
    refuse_protected(out.resolve())
    if out.is_dir():
        raise Refusal(f"{out} is a folder. Give the file another name.")
    try:
        with written_aside(out.resolve()) as draft:
            draft.write_text(replies.to_json() + "\n", encoding="utf-8")
    except OSError as error:
        raise Refusal(f"{out} can't be written: {error.strerror or error}.") from None
    return len(threads)


def _without_their_subject(thread: Thread) -> list[Note]:
    """Returns the thread's notes. A package that has the thread knows what it is about, and no other needs to."""
    return [note.but(document_id=0, name="", row="", column="", place=None) for note in (thread.first, *thread.later)]


def read_replies(package: Project, path: Path) -> int:
    """Takes the guidelines and the replies to the package's own threads, and returns how many of those have news.

    Other people's threads stay out, so a blind package stays blind.
    """
    package = package.whole
    try:
        replies = _Replies.model_validate_json(read_text(path))
        seals = (_Seal(replies.salt, uid) for uid in package.notes.thread_uids())
        own = [seal.open(replies.threads[seal.label]) for seal in seals if seal.label in replies.threads]
    except ValueError:
        raise Refusal(
            f"{path.name} holds no replies. Choose the file that the reviewer saved under Questions."
        ) from None
    stored = package.database.setting(setting_keys.PACKAGE)
    origin = PackageOrigin.model_validate_json(stored) if stored else None
    if origin is None or origin.project != replies.project:
        raise Refusal(f"{path.name} is for the work packages of another project.")
    with package.database.transaction():
        with_news = {note.thread for notes in own for note in notes if package.notes.add(note)}
        if replies.at > origin.at:  # both by the project's clock
            _replace_guidelines(package, origin, replies.guidelines)
    return len(with_news)


def _replace_guidelines(package: Project, origin: PackageOrigin, guidelines: list[_Guideline]) -> None:
    links = origin.shared.links
    names = {links[key]: name for name, key in package.schemas.field_ids().items() if key in links}
    texts = dict.fromkeys(package.guidelines.all(), "")
    for each in guidelines:
        if each.field_id is None:
            texts[GENERAL] = each.text
        elif each.field_id in names:
            texts[Slot(names[each.field_id], "", each.column)] = each.text
    package.guidelines.save(texts)
