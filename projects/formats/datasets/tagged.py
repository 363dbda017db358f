"""Words in reading order with BIO tags, for token classifiers: JSON Lines, one line a document."""

import json
from collections import Counter
from typing import Any

from projects.formats.sets import Export
from projects.formats.words import all_words_of
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Place, Truth, printings
from schema.page.layout import reading_order
from schema.wording import plural
from schema.words import PageWords, Word

OUTSIDE = "O"
ITEM = "LI"
_Token = tuple[int, Word]


def tag_names(schema: Schema) -> dict[tuple[str, str], str]:
    """Returns the tags by table and name. A column goes by its own name, unless a field or column shares it."""
    keys = [("", field.name) for field in schema.fields]
    keys += [(table.name, column.name) for table in schema.tables for column in table.columns]
    uses = Counter(name.casefold() for _, name in keys)
    names = {(table, name): f"{table}.{name}" if table and uses[name.casefold()] > 1 else name for table, name in keys}
    plain_lists = (table for table in schema.tables if table.plain and not uses[table.name.casefold()])
    return names | {(table.name, table.columns[0].name): table.name for table in plain_lists}


def write_set(export: Export) -> None:
    project = export.project
    report = export.report
    everyone = list(project.documents)
    ready = {document.id for document in everyone if _is_ready(document, project.labels.counted(document.id))}
    documents = [document for document in everyone if export.everything or document.id in ready]
    if not documents:
        raise Refusal(
            "No document is fully checked, places included, so none can be tagged. "
            "To export words without tags, include the unchecked ones (--all)."
        )
    wordless = _write_lines(export, documents, ready)
    if others := len(everyone) - len(ready):
        fate = "written without tags" if export.everything else "left out. To write their words untagged, use --all"
        report.notes.append(f"{plural(others, 'document')} not fully checked, places included: {fate}.")
    if wordless:
        report.notes.append(f"No word lies in the box of {plural(wordless, 'value')}, so nothing is tagged there.")


def _write_lines(export: Export, documents: list[Document], ready: set[int]) -> int:
    """Writes each document's words, with tags if it is `ready`. Returns how many boxes hold no word."""
    project = export.project
    report = export.report
    wordless = 0
    with export.path.open("w", encoding="utf-8", newline="\n") as file:
        for document, found in zip(documents, all_words_of(project, documents, export.monitor), strict=True):
            export.monitor.report(report.documents, len(documents), "Exporting words")
            pages = [page for _, page in sorted(found.pages.items())]
            tokens = [(page.page, page.words[index]) for page in pages for index in reading_order(page)]
            record = _record(document, pages, tokens)
            if document.id in ready:
                truth = project.labels.counted(document.id)
                tagger = _Tagger(project.schema, truth, tokens)
                record |= tagger.members()
                report.labels += len(truth.entries)
                wordless += tagger.wordless
            print(json.dumps(record), file=file)
            report.documents += 1
    return wordless


def _is_ready(document: Document, truth: Truth) -> bool:
    """Whether it is checked, places included. A printed value without one would be taught as background."""
    printed = (label for _, label in truth.walk() if label.state == "found" or label.places)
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
    """Whether a word is in a place, or the place in the word: a value may be just a part, as in Total:9.00."""
    page, word = token
    return page == place.page and (place.box.contains(*word.box.centre) or word.box.contains(*place.box.centre))


class _Tagger:
    """Tags one document's words."""

    def __init__(self, schema: Schema, truth: Truth, tokens: list[_Token]) -> None:
        self.wordless = 0
        self._tokens = tokens
        self._tags: list[list[str]] = [[] for _ in tokens]
        self._rows: dict[int, tuple[str, str]] = {}
        """The table and row of each word that is in one."""
        tables = schema.of_class(truth.class_name(schema)).tables
        self._unlabelled = [table.name for table in tables if table.name not in truth.tables]
        names = tag_names(schema)
        for slot, label in truth.walk():
            table, name = (slot.name, slot.column) if slot.column else ("", slot.name)
            for places in printings(label.places):
                for at in self._tag(places, names.get((table, name), name)):
                    if table:
                        self._rows.setdefault(at, (table, slot.row))

    def members(self) -> dict[str, Any]:
        """Returns what the tags add to the document's line."""
        members = {"tags": [tags or [OUTSIDE] for tags in self._tags], "item_tags": self._item_tags()}
        return members | {"unlabelled_tables": self._unlabelled} if self._unlabelled else members

    def _tag(self, places: list[Place], name: str) -> list[int]:
        """Tags the words of one printing, and returns their indexes."""
        own = [at for at, token in enumerate(self._tokens) if any(_is_in(token, place) for place in places)]
        if not own:
            self.wordless += 1
        for at in own:
            self._tags[at].append(f"B-{name}" if at == own[0] else f"I-{name}")
        return own

    def _item_tags(self) -> list[str]:
        """Returns a tag for each word, by which an item runs from its first tagged word to its last."""
        tags = [OUTSIDE] * len(self._tags)
        last = None
        for at in sorted(self._rows):
            if last is not None and self._rows[last] == self._rows[at]:
                tags[last + 1 : at + 1] = [f"I-{ITEM}"] * (at - last)
            else:
                tags[at] = f"B-{ITEM}"
            last = at
        return tags
