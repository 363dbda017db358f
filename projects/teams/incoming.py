"""A package's document, and each of its labels, beside what the project has of them."""

from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from functools import cached_property

from projects.project import Project
from projects.store.labels import FOLLOW_SCHEMA, UPGRADE, Event, HistoryRow
from projects.store.queries.packages import event_uids
from projects.teams.packages.package import Package, Work, derived_uid
from projects.teams.reconciling import MERGE
from projects.teams.report import PackageCounts
from projects.teams.versions.labels import LabelVersion
from projects.teams.versions.lineage import TableVersion
from projects.teams.versions.translation import Translation
from schema.labels import Check, Entry
from schema.model import now
from schema.opinions import Opinion

UPKEEP = (FOLLOW_SCHEMA, UPGRADE)
"""The history's actions that are nobody's work."""


class IncomingDocument:
    """One document of a package, and what the project had of it before the merge. Make it inside the transaction."""

    def __init__(
        self,
        project: Project,
        document_id: int,
        package: Package,
        work: Work,
        translation: Translation,
        counts: PackageCounts,
    ) -> None:
        self.project = project
        self.id = document_id
        self.package = package
        self.work = work
        self.translation = translation
        self.counts = counts
        self.own_entries = project.labels.get(document_id).entries
        self.known_uids = event_uids(project.database, work.document.hash)
        """Of the history rows that the project has already."""

    def translated(self, opinion: Opinion) -> Opinion:
        """Returns one of the package's opinions in the project's ids, names and kinds."""
        return opinion.but(
            document_id=self.id,
            name=self.translation.names[opinion.name],
            entry=self.translation.brought(opinion.name, opinion.entry),
            against=self.translation.brought(opinion.name, opinion.against),
        )


@dataclass
class IncomingLabel:
    """A field or table of which the package has history that the project lacked. All is in the project's terms."""

    document: IncomingDocument
    their_name: str
    own_history: list[HistoryRow]
    their_history: list[HistoryRow]

    @property
    def name(self) -> str:
        return self.document.translation.names[self.their_name]

    @property
    def own_entry(self) -> Entry | None:
        return self.document.own_entries.get(self.name)

    @cached_property
    def their_entry(self) -> Entry | None:
        return self.document.translation.brought(self.their_name, self.document.work.entries.get(self.their_name))

    @cached_property
    def their_uids(self) -> set[str]:
        return {row.uid for row in self.their_history}

    @cached_property
    def uids_made_there(self) -> set[str]:
        """The uids of the rows that were made in the package, and not given to it."""
        return self.their_uids & self.document.package.own_events.keys()

    @cached_property
    def base(self) -> Entry | None:
        """The label after the last row of the history that both have."""
        return self.entry_after_last(self.document.known_uids)

    def entry_after_last(self, uids: Container[str]) -> Entry | None:
        """Returns the label after the last of these rows in the package's history."""
        return next((row.event.after for row in reversed(self.their_history) if row.uid in uids), None)

    @property
    def was_worked_on_there(self) -> bool:
        return _has_work(self.their_history, self.document.known_uids)

    @property
    def was_worked_on_here(self) -> bool:
        return _has_work(self.own_history, self.their_uids)

    def still_open(self, uids: Collection[str]) -> list[Opinion]:
        """Returns those of these conflicts that are open in the project."""
        if not uids:
            return []
        opinions = self.document.project.opinions.of(self.document.id)
        return [each for each in opinions if each.is_open and each.uid in uids]

    def handed_conflicts(self) -> list[Opinion]:
        """Returns the conflicts over this label that the package was given, and left open."""
        own = (each for each in self.document.work.opinions if each.name == self.their_name)
        return [self.document.translated(each) for each in own if each.kind == "conflict" and each.is_open]

    def raise_conflict(
        self, uid: str, author: LabelVersion | TableVersion, entry: Entry | None, shown: Entry | None
    ) -> None:
        """Opens a conflict between the label that is shown and the author's."""
        opinion = Opinion(
            uid=uid,
            document_id=self.document.id,
            name=self.name,
            kind="conflict",
            who=author.who,
            at=author.at,
            entry=entry,
            against=shown,
        )
        opinions = self.document.project.opinions
        if not opinions.add(opinion):
            opinions.reopen(uid)  # a third version had taken its place for a while

    def settle_conflict(self, uid: str) -> None:
        self.document.project.opinions.settle(uid, MERGE)

    def keep_as_blind(self, theirs: LabelVersion, other: Entry | None, other_authors: list[str]) -> None:
        """Records the package's label as a blind opinion of another that was made without seeing it.

        The opinion is settled from the start: where the two differ, the conflict is what goes to review.
        """
        if self._was_added_again():
            return  # the first label may have been seen
        if theirs.entry and theirs.entry.checked and other and theirs.who not in other_authors:
            opinion = Opinion(
                uid=derived_uid("blind", theirs.uid),
                document_id=self.document.id,
                name=self.name,
                kind="blind",
                who=theirs.who,
                at=theirs.at,
                entry=theirs.entry,
                against=other,
                comment=f"From the package {self.document.package.name}",
                settled_by=MERGE,
                settled_at=now(),
            )
            self.document.project.opinions.add(opinion)

    def _was_added_again(self) -> bool:
        """Whether the package removed the field that it was given, and made another of that name."""
        package = self.document.package
        given = package.origin.shared.names
        return any(name == self.their_name and key not in package.names for key, name in given.items())


def _has_work(history: Sequence[HistoryRow], shared: Container[str]) -> bool:
    """Whether a side has done more to a label, beyond the rows that both have, than make it follow the schema."""
    return any(row.uid not in shared and row.event.action not in UPKEEP for row in history)


def last_event(history: Sequence[HistoryRow], *, ignoring: Container[str]) -> Event:
    """Returns the last event whose action is not one of these, or else the very last."""
    return next((row.event for row in reversed(history) if row.event.action not in ignoring), history[-1].event)


def version_of(history: Sequence[HistoryRow], entry: Entry | None) -> LabelVersion:
    """Returns the label as the side with this history left it."""
    making = _event_that_made(history, entry)
    withdrawn = _withdrawn_checks(history, entry)
    return LabelVersion(uid=history[-1].uid, who=making.who, at=making.at, entry=entry, withdrawn=withdrawn)


def _event_that_made(history: Sequence[HistoryRow], entry: Entry | None) -> Event:
    for _, event in reversed(history):
        if event.action not in (MERGE, *UPKEEP) and event.after == entry:
            return event
    return last_event(history, ignoring=UPKEEP)


def _withdrawn_checks(history: Sequence[HistoryRow], entry: Entry | None) -> tuple[Check, ...]:
    """Returns the checks that the label has had since the last merge, and no longer has."""
    earlier: list[Check] = []
    for _, event in history:
        if event.action == MERGE:
            earlier = []
        elif event.before:
            earlier += event.before.checks
    standing = entry.checks if entry else ()
    return tuple(check for check in dict.fromkeys(earlier) if check not in standing)
