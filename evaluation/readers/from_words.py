"""A whole reading from pages' words: fields by the rules, table rows, and the text. For workers only."""

from collections.abc import Sequence

from projects.pages.prepared import Prepared
from projects.suggest.items import TableModels
from projects.suggest.rules import read_fields
from schema.answers import Answer, PageText, Reading, TextBox
from schema.fields import Schema
from schema.locale.localising import for_document
from schema.normalise import normalise
from schema.page import layout
from schema.values.stored import label_of, row_answers
from schema.words import PageWords


def read_words(schema: Schema, pages: Sequence[PageWords], tag: str | None = None) -> Reading:
    """Reads fields and rows from the pages' words. `tag` is the locale that a person set for the document."""
    schema = for_document(schema, pages, tag)
    reading = read_fields(schema, pages)
    # The sums that the rules found tell the rows of items from the totals under them.
    found = {}
    for field in schema.fields:
        if (answer := reading.fields[field.name]).value:
            found[field.name] = label_of(normalise(schema, field, answer.value, number=answer.number))
    proposed = TableModels(schema).propose(pages, fields=found, locale=schema.locale)
    tables = {
        table.name: tuple(row_answers(table, row.cells) for row in proposed.get(table.name, ()))
        for table in schema.tables
    }
    return reading.but(tables=tables, pages=tuple(map(page_text, pages)))


def page_text(page: PageWords) -> PageText:
    """Returns a line of text for each row, and a box for each word, both in reading order."""
    rows = [layout.as_read(page, row.indices) for row in layout.rows(page)]
    boxes = tuple(TextBox(text=page.words[index].text, box=page.words[index].box) for row in rows for index in row)
    return PageText(page=page.page, text="\n".join(layout.text_of(page, row) for row in rows), boxes=boxes)


def on_original(reading: Reading, prepared: Sequence[Prepared]) -> Reading:
    """Moves every box of a reading of straightened pages to where it lies on the original page."""
    by_page = {each.words.page: each for each in prepared}

    def moved(answers: dict[str, Answer]) -> dict[str, Answer]:
        return {
            name: answer.but(places=tuple(by_page[place.page].back(place) for place in answer.places))
            for name, answer in answers.items()
        }

    return reading.but(
        fields=moved(reading.fields),
        tables={name: tuple(map(moved, rows)) for name, rows in reading.tables.items()},
        pages=tuple(
            page.but(boxes=tuple(word.but(box=by_page[page.page].box_back(word.box)) for word in page.boxes))
            for page in reading.pages
        ),
    )
