"""Words in reading order with BIO tags, for token classifiers: JSON Lines, one line a document."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from projects.formats.sets import Export
from projects.formats.words import words_of
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Label, Place, Truth
from schema.page.layout import reading_order
from schema.wording import plural
from schema.words import PageWords, Word

OUTSIDE, ITEM = "O", "LI"
_Token = tuple[int, Word]


def tag_names(schema: Schema) -> dict[tuple[str, str], str]:
    """By table and name. A column goes by its own name, unless a field or another column has it too."""
    keys = [("", field.name) for field in schema.fields]
    keys += [(table.name, column.name) for table in schema.tables for column in table.columns]
    uses = Counter(name.casefold() for _, name in keys)
    return {(table, name): f"{table}.{name}" if table and uses[name.casefold()] > 1 else name for table, name in keys}


def write_set(export: Export) -> None:
    project, report, schema = export.project, export.report, export.project.schema
    everyone = list(project.documents)
    ready = {document.id for document in everyone if _is_ready(document, project.labels.counted(document.id))}
    documents = [document for document in everyone if export.everything or document.id in ready]
    if not documents:
        raise Refusal(
            "No document is fully checked, places included, so none can be tagged. "
            "To export words without tags, include the unchecked ones (--all)."
        )
    wordless = 0
    words = words_of(project, ((each, range(1, len(each.pages) + 1)) for each in documents), export.monitor)
    with export.path.open("w", encoding="utf-8", newline="\n") as file:
        for document, found in zip(documents, words, strict=True):
            export.monitor.report(report.documents, len(documents), "Exporting words")
            pages = [page for _, page in sorted(found.pages.items())]
            tokens = [(page.page, page.words[index]) for page in pages for index in reading_order(page)]
            record = _record(document, pages, tokens)
            if document.id in ready:
                tagger = _Tagger(schema, truth := project.labels.counted(document.id), tokens)
                record |= {"tags": [tags or [OUTSIDE] for tags in tagger.tags], "item_tags": tagger.item_tags()}
                if unlabelled := [table.name for table in schema.tables if table.name not in truth.tables]:
                    record["unlabelled_tables"] = unlabelled
                report.labels += len(truth.entries)
                wordless += tagger.wordless
            print(json.dumps(record), file=file)
            report.documents += 1
    if others := len(everyone) - len(ready):
        fate = "written without tags" if export.everything else "left out. To write their words untagged, use --all"
        report.notes.append(f"{plural(others, 'document')} not fully checked, places included: {fate}.")
    if wordless:
        report.notes.append(f"No word lies in the box of {plural(wordless, 'value')}, so nothing is tagged there.")


def _labels(truth: Truth) -> Iterator[tuple[str, int, str, Label]]:
    """Each with its table, its row's number in the document (0 for a field) and its name."""
    yield from (("", 0, name, label) for name, label in truth.fields.items())
    rows = ((name, row) for name, table in truth.tables.items() for row in table.rows)
    for number, (table, row) in enumerate(rows, 1):
        yield from ((table, number, name, label) for name, label in row.cells.items())


def _is_ready(document: Document, truth: Truth) -> bool:
    """A printed value without a checked place would be taught as background."""
    printed = (label for *_, label in _labels(truth) if label.state == "found" or label.places)
    return document.progress.status == "checked" and all(label.place_checked for label in printed)


def _record(document: Document, pages: list[PageWords], tokens: list[_Token]) -> dict[str, Any]:
    return {
        "document": document.name,
        "words": [word.text for _, word in tokens],
        "pages": [page for page, _ in tokens],
        "boxes": [word.box for _, word in tokens],
        "turns": [page.turn for page in pages],
    }


def _is_in(token: _Token, place: Place) -> bool:
    """A value may be just a part of a word, as in Total:9.00."""
    page, word = token
    return page == place.page and (place.box.contains(*word.box.centre) or word.box.contains(*place.box.centre))


class _Tagger:
    def __init__(self, schema: Schema, truth: Truth, tokens: list[_Token]) -> None:
        self.tags: list[list[str]] = [[] for _ in tokens]
        self.wordless = 0
        self._rows: dict[int, int] = {}
        names = tag_names(schema)
        for table, row, name, label in _labels(truth):
            for printing in dict.fromkeys(place.printing for place in label.places):
                places = [place for place in label.places if place.printing == printing]
                own = [at for at, token in enumerate(tokens) if any(_is_in(token, place) for place in places)]
                self.wordless += not own
                for at in own:
                    self.tags[at].append(f"{'B' if at == own[0] else 'I'}-{names.get((table, name), name)}")
                    if row:
                        self._rows.setdefault(at, row)

    def item_tags(self) -> list[str]:
        """An item runs from its first tagged word to its last."""
        tags, last = [OUTSIDE] * len(self.tags), None
        for at in sorted(self._rows):
            if last is not None and self._rows[last] == self._rows[at]:
                tags[last + 1 : at + 1] = [f"I-{ITEM}"] * (at - last)
            else:
                tags[at] = f"B-{ITEM}"
            last = at
        return tags
