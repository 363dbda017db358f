"""A project on disk: `project.db`, its backups, `documents/` and `cache/`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from projects.outputs import refuse_frozen
from projects.pages.source import Source
from projects.store.database import faults, files
from projects.store.database.connections import Database
from projects.store.database.files import BACKUPS_NAME, DATABASE_NAME, require_sqlite
from projects.store.documents import Documents
from projects.store.labels import Labels
from projects.store.notes.guidelines import Guidelines
from projects.store.notes.threads import Notes
from projects.store.opinions import Opinions
from projects.store.runs import Runs
from projects.store.schemas import Schemas
from projects.store.set_words import SetWords
from projects.store.setups import Prompts, Setups
from projects.store.upgrades import upgrading
from projects.system.progress import Monitor
from projects.system.writing import temporary_folder
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema


class Project:
    """An open project.

    It is safe to use from several threads, and beside other processes that have the same folder open.
    """

    covered = frozenset[int]()
    """The documents whose labels it doesn't give: see `CoveredProject`."""

    def __init__(self, folder: Path, database: Database) -> None:
        self.folder = folder.resolve()
        self.cache = self.folder / "cache"
        self.database = database
        self.documents = Documents(database)
        self.labels = Labels(database)
        self.opinions = Opinions(database)
        self.notes = Notes(database)
        self.guidelines = Guidelines(database)
        self.set_words = SetWords(database)
        self.runs = Runs(database)
        self.setups = Setups(database)
        self.prompts = Prompts(database)
        self.schemas = Schemas(
            database, self.labels, self.runs, self.notes.follow_columns, self.guidelines.follow_columns
        )

    @staticmethod
    def exists(folder: str | Path) -> bool:
        return (Path(folder) / DATABASE_NAME).is_file()

    @classmethod
    def create(cls, folder: str | Path, schema: Schema) -> Self:
        folder = Path(folder).resolve()
        if cls.exists(folder):
            raise Refusal(f"{folder} already holds a project.")
        _refuse_if_lost(folder)
        refuse_frozen(folder)
        require_sqlite()
        draft = folder / f"{DATABASE_NAME}.new"
        try:
            (folder / "documents").mkdir(parents=True, exist_ok=True)
            files.remove(draft)
        except OSError as error:
            raise Refusal(f"{folder} can't be made: {error.strerror}.") from None
        # Built aside, so that a folder never holds half a project.
        with cls(folder, Database(draft, upgrading, create=True)) as project:
            project.schemas.change(schema, "")
        for log in files.parts(folder / DATABASE_NAME)[1:]:
            log.unlink(missing_ok=True)  # one left by a deleted database would be played into this one
        draft.replace(folder / DATABASE_NAME)
        return cls.open(folder)

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        folder = Path(folder).resolve()
        if folder.name == DATABASE_NAME and folder.is_file():
            folder = folder.parent
        if not cls.exists(folder):
            _refuse_if_lost(folder)
            raise Refusal(f"{folder} is not a Truthdesk project: it has no {DATABASE_NAME}.")
        return cls(folder, Database(folder / DATABASE_NAME, upgrading))

    @property
    def whole(self) -> "Project":
        """The project with nothing covered, for work that must not miss a label."""
        return self

    @property
    def owner(self) -> "Project":
        """Itself: see `TruthAndAnswers`."""
        return self

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def read_only(self) -> bool:
        """Whether every edit is refused. It can still be looked at, scored and exported."""
        return self.database.read_only

    @property
    def schema(self) -> Schema:
        return self.schemas.current

    def file(self, digest: str, suffix: str) -> Path:
        return self.folder / "documents" / f"{digest}{suffix}"

    def source(self, document: Document) -> Source:
        file = self.file(document.hash, document.suffix)
        return Source(file, document.pages, self.cache, document.password, document.name, document.locale)

    @contextmanager
    def passing_copy(self, monitor: Monitor) -> Iterator["Project"]:
        """Yields the project on a copy of its database, for long reading of one state that keeps no edit waiting."""
        with temporary_folder() as aside:
            self.database.copy_to(aside / DATABASE_NAME, monitor)
            with Project(self.folder, Database(aside / DATABASE_NAME, upgrading)) as copy:
                yield copy

    def close(self) -> None:
        if self.database.is_moved:
            from projects.store.database.backups import keep_moved

            keep_moved(self.database)
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.close()
        # Damage can also come to light in the middle of a query's rows.
        if error and (fault := faults.explained(error, self.database.path)):
            raise fault from error


def _refuse_if_lost(folder: Path) -> None:
    """Refuses a folder that has backups but no database."""
    if any((folder / BACKUPS_NAME).glob("*.db")):
        raise faults.Damaged(folder, f"missing (there is no {DATABASE_NAME})")
