"""Open opinions that the project's labels are at odds with, and settling them."""

from functools import cache
from typing import NamedTuple

from evaluation.review.likeness import Likeness, likeness
from projects.editing import Editor, Step
from projects.project import Project
from schema.fields import Schema
from schema.labels import Entry, Label, Truth
from schema.opinions import Opinion


class Disagreement(NamedTuple):
    opinion: Opinion
    label: Entry | None
    """The project's, as it stands now."""
    likeness: Likeness

    @property
    def about(self) -> str:
        if self.opinion.kind == "rejection":
            return "rejected"
        return "value" if not self.likeness.value else "place" if self.likeness.place is False else "details"


def disagreements(project: Project, *, settled: bool = False) -> list[Disagreement]:
    """Those that wait for a person or, with `settled`, those that were settled or mended."""
    schema, truth, found = project.schema, cache(project.labels.get), []
    for opinion in project.opinions.all() if settled else project.opinions.open():
        if opinion.kind == "blind" and (
            opinion.is_draft or likeness(schema, opinion.name, opinion.entry, opinion.against).agrees
        ):
            continue
        label = truth(opinion.document_id).entries.get(opinion.name)
        if waits(schema, opinion, label) != settled:
            other = opinion.against if settled else label
            found.append(Disagreement(opinion, label, likeness(schema, opinion.name, other, opinion.entry)))
    return found


def waits(schema: Schema, opinion: Opinion, label: Entry | None) -> bool:
    """Mending a label ends a rejection of it, and a disagreement if it now says what the other person said."""
    if not opinion.is_open:
        return False
    if opinion.kind == "rejection":
        return _content(label) == _content(opinion.against)
    if opinion.kind == "conflict" and _content(label) == _content(opinion.against):
        return True  # however slight the difference, a merge left somebody's work aside
    return not likeness(schema, opinion.name, label, opinion.entry).agrees


def rejections(project: Project, document_id: int, truth: Truth) -> list[Opinion]:
    """Those that keep one of the document's labels from counting."""
    return [
        each
        for each in project.opinions.of(document_id)
        if each.kind == "rejection"
        and (label := truth.entries.get(each.name))
        and not label.checked
        and waits(project.schema, each, label)
    ]


def rejection_text(rejection: Opinion) -> str:
    return f"Rejected by {rejection.who}: “{rejection.comment}”"


def keep(project: Project, editor: Editor, case: Disagreement, who: str) -> None:
    """Upholds the project's label, with this person's check. A rejected or conflicted one gets its checks back."""
    label, opinion = case.label, case.opinion
    if label and opinion.kind != "blind" and opinion.against and _content(label) == _content(opinion.against):
        known = {check.by for check in label.checks}
        label = label.but(checks=(*(check for check in opinion.against.checks if check.by not in known), *label.checks))
    _settle(project, editor, case, label, who, "uphold")


def take(project: Project, editor: Editor, case: Disagreement, who: str) -> None:
    """Puts the other person's label in place of the project's, with this person's check."""
    new, old = case.opinion.entry, case.label
    if isinstance(new, Label) and isinstance(old, Label) and case.likeness.value:
        known = {check.by for check in new.checks}
        of_value = (check.but(place=False) for check in old.checks if check.value and check.by not in known)
        new = new.but(checks=(*of_value, *new.checks))
    _settle(project, editor, case, new, who, f"take {case.opinion.who}'s")


def _settle(project: Project, editor: Editor, case: Disagreement, label: Entry | None, who: str, action: str) -> None:
    opinion = case.opinion

    def record(who: str, forwards: bool) -> None:
        if forwards:
            project.opinions.settle(opinion.uid, who)
        else:
            project.opinions.reopen(opinion.uid)

    after = {opinion.name: label and label.checked_by(who)}
    editor.apply_with(Step(opinion.document_id, action, {opinion.name: case.label}, after, record), who)


def _content(entry: Entry | None) -> object:
    if entry is None or isinstance(entry, Label):
        return entry and (entry.state, entry.value, entry.printed, entry.reason, entry.places)
    return [{name: _content(cell) for name, cell in row.cells.items()} for row in entry.rows]
