"""Open opinions that the project's labels are at odds with, and settling them."""

from functools import cache
from typing import NamedTuple

from projects.editing.correcting import is_correction
from projects.editing.editor import Editor, Step
from projects.pages.words import cached_words
from projects.project import Project
from projects.review.likeness import Likeness, likeness
from projects.teams.versions.disputes import Dispute
from schema.fields import FieldDef, Schema
from schema.labels import Check, Entry, Label, Place, Truth
from schema.locale.localising import FIRST_PAGES, for_document
from schema.opinions import Opinion
from schema.page.locate import locate
from schema.text import letters
from schema.values.readings import refuse_unchosen
from schema.values.stored import value_of


class Disagreement(NamedTuple):
    opinion: Opinion
    label: Entry | None
    """The project's, as it stands now."""
    likeness: Likeness
    dispute: Dispute | None = None
    """For a merge's conflict over some cells or rows of a table."""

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
            own, other = opinion.against if settled else label, opinion.entry
            if dispute := Dispute.of(opinion, own):
                own, other = dispute.part_of(dispute.label), dispute.part_of(dispute.offered)
            found.append(Disagreement(opinion, label, likeness(schema, opinion.name, own, other), dispute))
    return found


def waits(schema: Schema, opinion: Opinion, label: Entry | None) -> bool:
    """Mending a label ends a rejection of it, and a disagreement if it now says what the other person said."""
    if not opinion.is_open:
        return False
    if opinion.kind == "rejection":
        return _content(label) == _content(opinion.against)
    if dispute := Dispute.of(opinion, label):
        return bool(dispute.slots)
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
    if case.dispute:
        _settle_cells(project, editor, case, case.dispute, who, theirs=False)
        return
    if label and opinion.kind != "blind" and opinion.against and _content(label) == _content(opinion.against):
        known = {check.by for check in label.checks}
        label = label.but(checks=(*(check for check in opinion.against.checks if check.by not in known), *label.checks))
    _settle(project, editor, case, label, who, "uphold")


def take(project: Project, editor: Editor, case: Disagreement, who: str) -> None:
    """Puts the other person's label in place of the project's, with this person's check. A box that fits stays."""
    if case.dispute:
        _settle_cells(project, editor, case, case.dispute, who, theirs=True)
        return
    new, old, was_shown = case.opinion.entry, case.label, True
    if isinstance(new, Label) and isinstance(old, Label):
        if case.likeness.value:
            new = new.but(checks=_value_checks(old, but_for=new) + new.checks)
        if new.value and old.places and not new.places:
            new = new.but(places=old.places if case.likeness.value else _fitting_places(project, case, old, new))
            was_shown = case.likeness.value
    _settle(project, editor, case, new, who, f"take {case.opinion.who}'s", place=was_shown)


def may_keep_both(case: Disagreement) -> bool:
    return case.about == "place" and isinstance(case.label, Label)


def keep_both(project: Project, editor: Editor, case: Disagreement, who: str) -> None:
    """The value is printed twice: the other person's place becomes a further printing of the project's label."""
    own, other = case.label, case.opinion.entry
    assert isinstance(own, Label) and isinstance(other, Label)
    after = max(place.printing for place in own.places) + 1
    both = own.but(
        places=(*own.places, *(place.but(printing=after + place.printing) for place in other.places)),
        checks=_value_checks(own) + _value_checks(other, but_for=own),
    )
    _settle(project, editor, case, both, who, "keep both places")


def _value_checks(label: Label, but_for: Label | None = None) -> tuple[Check, ...]:
    known = {check.by for check in but_for.checks} if but_for else set()
    return tuple(check.but(place=False) for check in label.checks if check.value and check.by not in known)


def _fitting_places(project: Project, case: Disagreement, old: Label, new: Label) -> tuple[Place, ...]:
    """The part of the project's box that holds the value, or all of it if the value mends what was read there."""
    schema, name, value = project.schema, case.opinion.name, new.value or ""
    field = schema.field(name) or FieldDef(name=name, kind=old.test.kind if old.test else "text")
    source = project.source(project.documents.get(case.opinion.document_id))
    pages = [page for number in sorted({each.page for each in old.places}) if (page := cached_words(source, number))]
    first_pages = [page for number in source.page_numbers[:FIRST_PAGES] if (page := cached_words(source, number))]
    for found in locate(for_document(schema, first_pages, source.locale), field, pages, value_of(field, new)):
        if all(any(at.page == own.page and at.box.iou(own.box) for own in old.places) for at in found.places):
            return found.places
    is_part = bool(letters(value)) and letters(value) in letters(old.printed or old.value or "")
    return old.places if field.kind in ("text", "code") and (is_part or is_correction(value, old)) else ()


def _settle(
    project: Project, editor: Editor, case: Disagreement, label: Entry | None, who: str, action: str, place: bool = True
) -> None:
    refuse_unchosen(project.schema, case.opinion.name, label)
    _save(project, editor, case, label and label.checked_by(who, place=place), who, action)


def _settle_cells(
    project: Project, editor: Editor, case: Disagreement, dispute: Dispute, who: str, *, theirs: bool
) -> None:
    label = dispute.settled(who, theirs=theirs)
    refuse_unchosen(project.schema, case.opinion.name, dispute.part_of(label))
    _save(project, editor, case, label, who, f"take {case.opinion.who}'s" if theirs else "uphold")


def _save(project: Project, editor: Editor, case: Disagreement, label: Entry | None, who: str, action: str) -> None:
    opinion = case.opinion

    def record(who: str, forwards: bool) -> None:
        if forwards:
            project.opinions.settle(opinion.uid, who)
        else:
            project.opinions.reopen(opinion.uid)

    editor.apply_with(Step(opinion.document_id, action, {opinion.name: case.label}, {opinion.name: label}, record), who)


def _content(entry: Entry | None) -> object:
    if entry is None or isinstance(entry, Label):
        return entry and (entry.state, entry.value, entry.two_ways, entry.printed, entry.reason, entry.places)
    return [{name: _content(cell) for name, cell in row.cells.items()} for row in entry.rows]
