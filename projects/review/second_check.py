"""Labels that someone else has checked, for a second person to confirm or reject."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from projects.editing.editor import Editor, Step
from projects.project import Project
from projects.store.people import Contributors
from schema.errors import Refusal
from schema.labels import Entry, person
from schema.opinions import Opinion
from schema.values.readings import refuse_unchosen


class PendingCheck(NamedTuple):
    """A label that waits for a second check. These sort in the order of work."""

    is_seconded: bool
    document_id: int
    number: int
    name: str
    checked_by: tuple[str, ...]


class Queue:
    """The labels that wait for one person's second check, without those that they dispute.

    It is counted by the document, and makes only the items that are asked for.
    """

    def __init__(self, project: Project, who: str, document_id: int | None = None) -> None:
        people = project.labels.people
        self._contributors = people.among([document_id]) if document_id else people.by_document()
        self._me = person(who)
        self._names = project.labels.names()
        self._numbers = {name: number for number, name in enumerate(project.schema.names)}
        self._disputed: defaultdict[int, set[str]] = defaultdict(set)
        opinions = project.opinions.of(document_id) if document_id else project.opinions.open()
        for each in opinions:
            if each.is_open and person(each.who) == self._me:
                self._disputed[each.document_id].add(each.name)
        self._alike: dict[int, list[PendingCheck]] = {}
        self._ids = sorted(self._contributors)

    def __len__(self) -> int:
        return sum(map(len, map(self._of, self._ids)))

    def __iter__(self) -> Iterator[PendingCheck]:
        """Yields the labels that one person has checked, and then those that several have."""
        for is_seconded in (False, True):
            for key in self._ids:
                for each in self._of(key):
                    if each.is_seconded == is_seconded:
                        yield PendingCheck(is_seconded, key, *each[2:])

    def _of(self, document_id: int) -> list[PendingCheck]:
        """Returns a document's waiting labels. They lack its id, so that documents with the same people share them."""
        contributors = self._contributors[document_id]
        waiting = self._alike.get(id(contributors))
        if waiting is None:
            waiting = self._alike[id(contributors)] = sorted(self._checked_by_others(contributors))
        if disputed := self._disputed.get(document_id):
            return [each for each in waiting if each.name not in disputed]
        return waiting

    def _checked_by_others(self, contributors: Contributors) -> Iterator[PendingCheck]:
        for field_id, checkers in contributors.checks:
            name = self._names[field_id]
            people = set(map(person, checkers))
            if self._me not in people:
                yield PendingCheck(len(people) > 1, 0, self._numbers.get(name, len(self._numbers)), name, checkers)


def queue(project: Project, who: str, document_id: int | None = None) -> list[PendingCheck]:
    return [*Queue(project, who, document_id)]


def confirm(project: Project, editor: Editor, document_id: int, name: str, seen: Entry, who: str) -> None:
    refuse_unchosen(project.schema, name, seen)
    editor.apply_with(Step(document_id, "second check", {name: seen}, {name: seen.checked_by(who)}), who)


def reject(project: Project, editor: Editor, document_id: int, name: str, seen: Entry, comment: str, who: str) -> None:
    """Takes the label's checks off, so that it stops counting. The rejection keeps them, in case it is upheld."""
    if not comment.strip():
        raise Refusal("Say what is wrong with the label, so that it can be corrected.")
    opinion = Opinion(
        document_id=document_id, name=name, kind="rejection", who=who, against=seen, comment=comment.strip()
    )

    def record(who: str, forwards: bool) -> None:
        if forwards:
            project.opinions.add(opinion)
            project.opinions.reopen(opinion.uid)
        else:
            project.opinions.settle(opinion.uid, who)

    editor.apply_with(Step(document_id, "reject", {name: seen}, {name: seen.but(checks=())}, record), who)


def require(project: Project, second_check: bool, who: str) -> None:
    project.schemas.change(project.schema.but(checks_needed=2 if second_check else 1), who)
