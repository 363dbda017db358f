"""Labels that someone else has checked, for a second person to confirm or reject."""

from collections.abc import Collection
from typing import NamedTuple

from projects.editing import Editor, Step
from projects.project import Project
from schema.errors import Refusal
from schema.labels import Entry, person
from schema.opinions import Opinion


class Waiting(NamedTuple):
    """Sorts in the order of work."""

    is_seconded: bool
    document_id: int
    number: int
    name: str
    checked_by: tuple[str, ...]


def queue(project: Project, who: str, hidden: Collection[int] = (), document_id: int | None = None) -> list[Waiting]:
    """`hidden` are the documents that the person is to label blind. What they dispute doesn't come back."""
    numbers = {name: number for number, name in enumerate(project.schema.names)}
    me = person(who)
    opinions = project.opinions.of(document_id) if document_id else project.opinions.open()
    disputed = {(each.document_id, each.name) for each in opinions if each.is_open and person(each.who) == me}
    waiting = []
    for owner, name, names in project.labels.checks(document_id):
        people = set(map(person, names))
        if me not in people and owner not in hidden and (owner, name) not in disputed:
            waiting.append(Waiting(len(people) > 1, owner, numbers.get(name, len(numbers)), name, tuple(names)))
    return sorted(waiting)


def confirm(editor: Editor, document_id: int, name: str, seen: Entry, who: str) -> None:
    editor.apply_with(Step(document_id, "second check", {name: seen}, {name: seen.checked_by(who)}), who)


def reject(project: Project, editor: Editor, document_id: int, name: str, seen: Entry, comment: str, who: str) -> None:
    """Takes the label's checks off, so that it stops counting. The rejection keeps them, in case it is upheld."""
    if not comment.strip():
        raise Refusal("Say what is wrong with the label, so that it can be mended.")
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
