"""A token classifier's tagged words, merged into fields."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, model_validator

from projects.formats.answers.mentions import NamedMention, reading_of
from projects.formats.datasets.tagged import OUTSIDE, tag_names
from projects.formats.docile.files import parsed
from projects.formats.files import read_text
from projects.names.answered import answered_documents, document_of
from projects.names.fields import Names
from projects.names.known import Catalogue
from projects.project import Project
from projects.system.progress import Monitor
from schema.answers import Mention, Reading
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Name, Schema
from schema.geometry import Box
from schema.labels import Place

MARGIN = 0.25
"""In text heights. Each word's box grows by this, and words whose boxes then meet are neighbours."""
MOST_MARGIN = 100.0
WRAP = 3
"""An I- tag says that a field goes on, so it reaches this many margins up, across the space between two lines."""
_TAG = re.compile(r"(?:([BIESLU])-)?(.*)", re.IGNORECASE | re.DOTALL)
_BEGINS = ("B", "S", "U")


class _Record(BaseModel):
    document: Name
    words: list[str]
    boxes: list[tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]]
    tags: list[list[str] | str] | None = None
    pages: list[Annotated[int, Field(ge=1)]] | None = None
    item_tags: list[str] | None = None
    scores: list[FiniteFloat] | None = None
    turns: list[Literal[0, 90, 180, 270]] = []

    @model_validator(mode="after")
    def _fits(self) -> Self:
        for name in ("boxes", "tags", "pages", "item_tags", "scores"):
            if (listed := getattr(self, name)) is not None and len(listed) != len(self.words):
                raise ValueError(f"it has {len(self.words)} words and {len(listed)} {name}; give one for each word")
        for left, top, right, bottom in self.boxes:
            if not (-0.5 <= left <= right <= 1.5 and -0.5 <= top <= bottom <= 1.5):
                raise ValueError("a box is [left, top, right, bottom] in 0..1 of the page")
        return self


_RECORD = TypeAdapter(_Record)


class _Token(NamedTuple):
    at: int
    page: int
    shape: Box
    """On the upright page, with both axes in one unit."""


@dataclass
class _Group:
    tokens: list[_Token]
    begun: bool
    """By a B- tag, so that it is never joined to an earlier field."""


def recognises(start: str) -> bool:
    return bool(re.match(r'\s*\{\s*"document"\s*:\s*"[^"]*"\s*,\s*"words"\s*:\s*\[\s*"', start))


def read_readings(
    project: Project, path: Path, monitor: Monitor, margin: float = MARGIN
) -> tuple[dict[str, Reading], list[str]]:
    if not (math.isfinite(margin) and 0 <= margin <= MOST_MARGIN):
        raise Refusal(f"The margin is a share of the text's height, from 0 to {MOST_MARGIN:g}, such as {MARGIN}.")
    tagged = []
    seen: set[str] = set()
    lines, targets = read_text(path).split("\n"), _Targets(project.schema)
    for number, line in enumerate(lines, 1):
        monitor.report(number - 1, len(lines), "Reading words")
        if not line.strip():
            continue
        record = parsed(_RECORD, line, f"{path.name}, line {number},", "a document's tagged words")
        if record.document in seen:
            raise Refusal(f"{path.name}, line {number}: {record.document} is given twice. Keep one of the two.")
        seen.add(record.document)
        if record.tags is not None:
            tagged.append(record)
    documents = answered_documents((record.document for record in tagged), Catalogue.of(project), path).documents
    readings: dict[str, Reading] = {}
    for done, record in enumerate(tagged):
        monitor.report(done, len(tagged), "Merging words")
        document = document_of(project, documents[record.document]) if record.document in documents else None
        readings[record.document] = reading_of(_fields(record, document, targets, margin))
    if not readings:
        raise Refusal(f'{path.name} holds no tags. Add "tags", with an entry for each word, to each line.')
    untagged = len(seen) - len(readings)
    return readings, [f'Lines without "tags", so skipped: {untagged:,}.'] if untagged else []


class _Targets:
    """The table and name that a tag stands for."""

    def __init__(self, schema: Schema) -> None:
        names = tag_names(schema)
        self._keys = {f"{table}.{name}": (table, name) for table, name in names if table}
        self._keys |= {tag: key for key, tag in names.items()}
        self._names = Names(self._keys)

    def find(self, tag: str) -> tuple[str, str]:
        return self._keys[found] if (found := self._names.find(tag)) else ("", tag)


def _parts(tag: str) -> tuple[str, str]:
    """Its prefix in capitals, and its name, which is empty for a word outside every field."""
    found = _TAG.match(tag.strip())
    assert found
    return (found[1] or "").upper(), "" if found[0].upper() == OUTSIDE else found[2]


def _fields(record: _Record, document: Document | None, targets: _Targets, margin: float) -> list[NamedMention]:
    groups: dict[tuple[str, str, int | None], list[_Group]] = defaultdict(list)
    item, ended = 0, True
    previous: _Token | None = None
    for at, given in enumerate(record.tags or ()):
        token = _token(record, document, at)
        tags = [(prefix, *targets.find(name)) for prefix, name in map(_parts, _listed(given)) if name]
        mark, inside = _parts(record.item_tags[at]) if record.item_tags else ("", "")
        # Where no item tags say otherwise, each line of print is an item.
        is_new_line = not (inside or (previous and _on_one_line(previous, token)))
        if mark in _BEGINS or (inside and ended) or (is_new_line and any(table for _, table, _ in tags)):
            item += 1
        if inside:
            ended = mark in ("E", "L", "S", "U")
        if inside or any(table for _, table, _ in tags):
            previous = token
        for prefix, table, name in tags:
            _add(groups[table, name, item if table else None], token, prefix, margin)
    found = sorted(((key, group) for key, own in groups.items() for group in own), key=lambda each: each[1].tokens[0])
    return [
        NamedMention(table, name, _mention(record, sorted(group.tokens), position, row))
        for position, ((table, name, row), group) in enumerate(found)
    ]


def _listed(tags: list[str] | str) -> list[str]:
    return [tags] if isinstance(tags, str) else tags


def _token(record: _Record, document: Document | None, at: int) -> _Token:
    page = record.pages[at] if record.pages else 1
    if document and page > len(document.pages):
        raise Refusal(f"{document.name} has no page {page}. Pages are numbered from 1.")
    width, height = document.pages[page - 1][:2] if document else (1.0, 1.0)
    turn = record.turns[page - 1] if page <= len(record.turns) else 0
    width, height = (height, width) if turn % 180 else (width, height)
    box = Box(*record.boxes[at]).turned(turn)
    return _Token(at, page, Box(box.left * width, box.top * height, box.right * width, box.bottom * height))


def _on_one_line(a: _Token, b: _Token) -> bool:
    return (
        a.page == b.page and a.shape.top <= b.shape.bottom and b.shape.centre[1] <= a.shape.bottom + b.shape.height / 4
    )


def _are_neighbours(a: _Token, b: _Token, margin: float, upwards: float) -> bool:
    across = max(a.shape.left - b.shape.right, b.shape.left - a.shape.right)
    down = max(a.shape.top - b.shape.bottom, b.shape.top - a.shape.bottom)
    return a.page == b.page and max(across, down / upwards) <= margin * (a.shape.height + b.shape.height)


def _add(groups: list[_Group], token: _Token, prefix: str, margin: float) -> None:
    """B- starts a field. I- goes on with the word just before it on its line. Otherwise the margin decides."""

    def joins(other: _Token) -> bool:
        follows = bool(prefix) and other.at == token.at - 1 and _on_one_line(other, token)
        return follows or _are_neighbours(other, token, margin, WRAP if prefix else 1)

    near = [] if prefix in _BEGINS else [group for group in groups if any(map(joins, reversed(group.tokens)))]
    if not near:
        groups.append(_Group([token], prefix in _BEGINS))
        return
    target = next((group for group in reversed(near) if group.begun), near[0])
    for group in near:
        if group is not target and not group.begun:
            target.tokens += group.tokens
            groups.remove(group)
    target.tokens.append(token)


def _mention(record: _Record, tokens: list[_Token], position: int, item: int | None) -> Mention:
    text = record.words[tokens[0].at]
    for before, token in pairwise(tokens):
        text += (" " if _on_one_line(before, token) else "\n") + record.words[token.at]
    place = Place(page=tokens[0].page, box=Box.union(Box(*record.boxes[token.at]) for token in tokens))
    score = fmean(record.scores[token.at] for token in tokens) if record.scores else None
    return Mention(place=place, position=position, text=text, score=score, item=item)
