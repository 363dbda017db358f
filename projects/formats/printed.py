"""Printed text on its way into a label from another set, and a label's text on its way out to one."""

from collections.abc import Iterable, Sequence

from projects.adding import NewFile
from projects.formats.sets import LabelledSet, labels_of
from projects.pages.copy_mark import document_hash
from projects.project import Project
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label
from schema.locale.localising import locale_of
from schema.normalise import BY_CONVENTION, own_rules, read
from schema.text import unmistakable
from schema.values.conventions import shown_by
from schema.values.stored import value_of
from schema.wording import plural, some
from schema.words import PageWords, Word


class SetLocales:
    """The locales that people have set for a project's documents."""

    def __init__(self, project: Project | None) -> None:
        self._tags = {each.hash: each.locale for each in (project.documents if project else ()) if each.locale}

    def of(self, file: NewFile) -> str | None:
        """The tag of the document that this file is, or else the one that the set gives it."""
        if not self._tags:
            return file.locale
        if file.path.stem in self._tags:  # the project's own copy, which is named by its hash
            return self._tags[file.path.stem]
        try:
            return self._tags.get(document_hash(file.path), file.locale)
        except OSError:  # adding the file reports it
            return file.locale


def as_document_writes(
    schema: Schema, printed: Iterable[tuple[FieldDef, str]], tag: str | None, pages: Sequence[PageWords] = ()
) -> Schema:
    """The schema in one document's conventions: those that its labelled texts show, or else its locale's."""
    texts = [(field, text) for field, text in printed if field.kind in BY_CONVENTION]
    if not texts:
        return schema
    locale = locale_of(pages, tag)
    shown = shown_by(schema.in_locale(locale), texts)
    order, mark = shown.date_order or locale.date_order, shown.decimal_mark or locale.decimal_mark
    return schema.in_locale(locale.but(date_order=order, decimal_mark=mark))


def page_of(lines: Iterable[str]) -> PageWords:
    """Text with no places, as a page from which to tell a locale."""
    return PageWords(1, tuple(Word(line, Box(0, 0, 1, 1), number) for number, line in enumerate(lines)))


def two_ways_note(labelled: LabelledSet) -> list[str]:
    """Says how many of a set's values nothing has settled, if any."""
    cases = [
        f"{item.file.name or item.file.path.stem} {table or name} ({label.value})"
        for item in labelled.items
        for table, _, name, label in labels_of(item.truth)
        if label.two_ways
    ]
    note = f"{plural(len(cases), 'value')} can be read in two ways, and will stay so until a person chooses"
    return [f"{note}: {some(cases, 10)}."] if cases else []


def definition(schema: Schema, table: str, name: str, label: Label) -> FieldDef:
    """Of a field, a column of `table`, or an added test."""
    known = found.column(name) if (found := schema.table(table)) else schema.field(name)
    return known or FieldDef(name=name, kind=label.test.kind if label.test else "text")


def plain_text(field: FieldDef, label: Label) -> str:
    """A label's value, written so that no locale takes it for another. One that reads two ways stays as it is."""
    value = value_of(field, label)
    if field.kind not in BY_CONVENTION or value.ambiguous or not value.fits:
        return label.value or ""
    return unmistakable(value.text)


def printed_text(field: FieldDef, label: Label) -> str:
    """A label's print if that can be read as its value, or else the value, which is what a person checked."""
    value = value_of(field, label).text
    own = own_rules(field)
    for rules in (own, *own.conventions):
        printed = read(rules, label.printed or "")
        if label.printed and any(each.text == value for each in (printed, *printed.readings)):
            return label.printed
    return plain_text(field, label)
