"""Printed text on its way into a label from another set, and a label's text on its way out to one."""

from collections.abc import Iterable, Sequence

from projects.adding import NewFile
from projects.pages.copy_mark import document_hash
from projects.project import Project
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Slot
from schema.locale.evidence import document_locale
from schema.normalise import BY_CONVENTION, own_rules, read
from schema.text import unmistakable
from schema.values.conventions import shown_by
from schema.values.stored import value_of
from schema.words import PageWords, Word


class SetLocales:
    """The locales that people have set for a project's documents."""

    def __init__(self, project: Project | None) -> None:
        documents = project.documents if project else ()
        self._tags = {document.hash: document.locale for document in documents if document.locale}

    def of(self, file: NewFile) -> str | None:
        """Returns the tag of the document that this file is, or else the one that the set gives it."""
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
    """Returns the schema in one document's conventions: those that its texts show, or else its locale's."""
    texts = [(field, text) for field, text in printed if field.kind in (*BY_CONVENTION, "currency")]
    if not texts:
        return schema
    locale = document_locale(pages, tag)
    shown = shown_by(schema.in_locale(locale), texts)
    order = shown.date_order or locale.date_order
    mark = shown.decimal_mark or locale.decimal_mark
    return schema.in_locale(locale.but(date_order=order, decimal_mark=mark))


def page_of(lines: Iterable[str]) -> PageWords:
    """Returns text that has no places as a page, from which to tell a locale."""
    return PageWords(1, tuple(Word(line, Box(0, 0, 1, 1), number) for number, line in enumerate(lines)))


def definition(schema: Schema, slot: Slot, label: Label) -> FieldDef:
    """Returns the definition of the field, the column or the extra field that a label is in."""
    table = schema.table(slot.name) if slot.column else None
    name = slot.column or slot.name
    known = table.column(name) if table else schema.field(name)
    return known or FieldDef(name=name, kind=label.test.kind if label.test else "text")


def plain_text(field: FieldDef, label: Label) -> str:
    """Returns a label's value, written so that no locale takes it for another, unless it reads two ways."""
    value = value_of(field, label)
    if field.kind in ("currency", "iban"):
        return value.text
    if field.kind not in BY_CONVENTION or value.ambiguous or not value.fits:
        return label.value or ""
    return unmistakable(value.text)


def printed_text(field: FieldDef, label: Label) -> str:
    """Returns a label's print if that can be read as its value, or else the value, which a person checked."""
    value = value_of(field, label).text
    own = own_rules(field)
    for rules in (own, *own.conventions):
        printed = read(rules, label.printed or "")
        if label.printed and any(each.text == value for each in (printed, *printed.readings)):
            return label.printed
    return plain_text(field, label)
