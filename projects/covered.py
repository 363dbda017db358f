"""A project as it is shown to someone who must not see some documents' labels."""

from collections.abc import Collection, Iterable

from projects.project import Project
from projects.store.database.covering import CoveredDatabase
from schema.wording import plural

HIDDEN = "(hidden)"
"""Stands for a covered document's value in the report of work that had to see it."""


class CoveredProject(Project):
    """A project in which some documents are listed, but seem to have no labels, history, opinions or answers."""

    database: CoveredDatabase

    def __init__(self, whole: Project, covered: Iterable[int] = ()) -> None:
        super().__init__(whole.folder, CoveredDatabase(whole.database))
        self._whole = whole
        self.schemas = whole.schemas  # what a change would cost is counted over every label
        self.labels.people = whole.labels.people.without(lambda: self.covered)
        self.labels.share_rows_of(whole.labels)
        self.cover(covered)

    @property
    def whole(self) -> Project:
        return self._whole

    def cover(self, document_ids: Iterable[int]) -> None:
        """Covers these documents, in place of those that were covered."""
        self.database.cover(document_ids)
        self.covered = self.database.covered


def left_out_line(covered: Collection[object]) -> str:
    return f"Left out until handed in: {plural(len(covered), 'document')} of a blind sample."
