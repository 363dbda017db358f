"""Open opinions that the project's labels are at odds with, and settling them."""

from functools import cache
from typing import NamedTuple

from projects.document_words import cached_pages
from projects.editing.correcting import is_correction
from projects.editing.editor import Editor, Step
from projects.project import Project
from projects.review.likeness import Likeness, likeness
from projects.teams.versions.disputes import Dispute
from projects.teams.versions.labels import content, extra_field
from schema.fields import Schema
from schema.labels import Check, Entry, Label, Place, Truth
from schema.locale.evidence import FIRST_PAGES
from schema.locale.localising import for_document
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
        if not self.likeness.value:
            return "value"
        return "place" if self.likeness.place is False else "details"


def disagreements(project: Project, *, settled: bool = False, document_id: int | None = None) -> list[Disagreement]:
    """Returns the disagreements that wait for a person or, with `settled`, those that were settled or mended."""
    schema = project.schema
    truth = cache(project.labels.get)
    if document_id:
        opinions = project.opinions.of(document_id)
    else:
        opinions = project.opinions.all() if settled else project.opinions.open()
    found = []
    for opinion in opinions:
        if _is_no_disagreement(schema, opinion) or not truth(opinion.document_id).has_room_for(schema, opinion.name):
            continue
        label = truth(opinion.document_id).entries.get(opinion.name)
        if waits(schema, opinion, label) == settled:
            continue
        own = opinion.against if settled else label
        other = opinion.entry
        if dispute := Dispute.of(opinion, own):
            own, other = dispute.part_of(dispute.label), dispute.part_of(dispute.offered)
        found.append(Disagreement(opinion, label, likeness(schema, opinion.name, own, other), dispute))
    return found


def _is_no_disagreement(schema: Schema, opinion: Opinion) -> bool:
    """Whether it is a blind label that has not been handed in, or that agreed."""
    if opinion.kind != "blind":
        return False
    return opinion.is_draft or likeness(schema, opinion.name, opinion.entry, opinion.against).agrees


def waits(schema: Schema, opinion: Opinion, label: Entry | None) -> bool:
    """Whether an opinion still needs a person.

    Mending a label ends a rejection of it, and a disagreement if it now says what the other person said.
    """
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
    """Returns the rejections that keep one of the document's labels from counting."""
    found = []
    for opinion in project.opinions.of(document_id):
        label = truth.entries.get(opinion.name)
        is_unchecked = label and not label.checked and truth.has_room_for(project.schema, opinion.name)
        if opinion.kind == "rejection" and is_unchecked and waits(project.schema, opinion, label):
            found.append(opinion)
    return found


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
    new, old = case.opinion.entry, case.label
    was_shown = True
    if isinstance(new, Label) and isinstance(old, Label):
        if case.likeness.value:
            new = _in_place_of_same(new, old, is_blind=case.opinion.kind == "blind")
        if new.value and old.places and not new.places:
            new = new.but(places=old.places if case.likeness.value else _fitting_places(project, case, old, new))
            was_shown = case.likeness.value
    _settle(project, editor, case, new, who, f"take {case.opinion.who}'s", place=was_shown)


def _in_place_of_same(new: Label, old: Label, *, is_blind: bool) -> Label:
    """Returns a label with the checks of an old one of the same value, unless the two accept other values."""
    if is_blind and not new.also:  # who labels blind never saw them
        new = new.but(also=old.also)
    return new.but(checks=_value_checks(old, but_for=new) + new.checks) if new.also == old.also else new


def may_keep_both(case: Disagreement) -> bool:
    return case.about == "place" and isinstance(case.label, Label)


def keep_both(project: Project, editor: Editor, case: Disagreement, who: str) -> None:
    """Adds the other person's place to the project's label as a further printing, for a value that is printed twice."""
    own, other = case.label, case.opinion.entry
    assert isinstance(own, Label) and isinstance(other, Label)
    after = max(place.printing for place in own.places) + 1
    both = own.but(
        places=(*own.places, *(place.but(printing=after + place.printing) for place in other.places)),
        checks=_value_checks(own) + _value_checks(other, but_for=own),
    )
    _settle(project, editor, case, both, who, "keep both places")


def _value_checks(label: Label, but_for: Label | None = None) -> tuple[Check, ...]:
    """Returns the label's checks as checks of its value alone, without the people who checked `but_for`."""
    known = {check.by for check in but_for.checks} if but_for else set()
    return tuple(check.but(place=False) for check in label.checks if check.value and check.by not in known)


def _fitting_places(project: Project, case: Disagreement, old: Label, new: Label) -> tuple[Place, ...]:
    """Returns the part of the project's box that holds the value, or all of it if the value mends what was read."""
    field = project.schema.field(case.opinion.name) or extra_field(case.opinion.name, old)
    source = project.source(project.documents.get(case.opinion.document_id))
    pages = cached_pages(source, sorted({place.page for place in old.places}))
    schema = for_document(project.schema, cached_pages(source, source.page_numbers[:FIRST_PAGES]), source.locale)
    for found in locate(schema, field, pages, value_of(field, new)):
        if all(_touches(place, old.places) for place in found.places):
            return found.places
    if field.base_kind in ("text", "code") and _mends(new.value or "", old):
        return old.places
    return ()


def _touches(place: Place, others: tuple[Place, ...]) -> bool:
    return any(place.page == other.page and place.box.iou(other.box) for other in others)


def _mends(value: str, old: Label) -> bool:
    """Whether the value is a part of what the old label read, or a small correction of it."""
    is_part = bool(letters(value)) and letters(value) in letters(old.printed or old.value or "")
    return is_part or is_correction(value, old)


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
    """Returns what a label or a table says, without who made or checked it."""
    if entry is None or isinstance(entry, Label):
        return content(entry)
    return [{name: content(cell) for name, cell in row.cells.items()} for row in entry.rows]
