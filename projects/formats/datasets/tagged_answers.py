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
_ENDS = ("E", "L", "S", "U")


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
            listed = getattr(self, name)
            if listed is not None and len(listed) != len(self.words):
                raise ValueError(f"it has {len(self.words)} words and {len(listed)} {name}; give one for each word")
        for left, top, right, bottom in self.boxes:
            if not (-0.5 <= left <= right <= 1.5 and -0.5 <= top <= bottom <= 1.5):
                raise ValueError("a box is [left, top, right, bottom] in 0..1 of the page")
        return self


_RECORD = TypeAdapter(_Record)


class _Token(NamedTuple):
    at: int
    page: int
    box: Box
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
    """Returns the readings by document name, and notes for the report."""
    if not (math.isfinite(margin) and 0 <= margin <= MOST_MARGIN):
        raise Refusal(f"The margin is a share of the text's height, from 0 to {MOST_MARGIN:g}, such as {MARGIN}.")
    records = _records(path, monitor)
    tagged = [record for record in records if record.tags is not None]
    if not tagged:
        raise Refusal(f'{path.name} holds no tags. Add "tags", with an entry for each word, to each line.')
    documents = answered_documents((record.document for record in tagged), Catalogue.of(project), path).documents
    targets = _Targets(project.schema)
    readings: dict[str, Reading] = {}
    for done, record in enumerate(tagged):
        monitor.report(done, len(tagged), "Merging words")
        document = document_of(project, documents[record.document]) if record.document in documents else None
        readings[record.document] = reading_of(_fields(record, document, targets, margin))
    untagged = len(records) - len(tagged)
    return readings, [f'Lines without "tags", so skipped: {untagged:,}.'] if untagged else []


def _records(path: Path, monitor: Monitor) -> list[_Record]:
    records: dict[str, _Record] = {}
    lines = read_text(path).split("\n")
    for number, line in enumerate(lines, 1):
        monitor.report(number - 1, len(lines), "Reading words")
        if not line.strip():
            continue
        record = parsed(_RECORD, line, f"{path.name}, line {number},", "a document's tagged words")
        if record.document in records:
            raise Refusal(f"{path.name}, line {number}: {record.document} is given twice. Keep one of the two.")
        records[record.document] = record
    return list(records.values())


class _Targets:
    """Finds the table and name that a tag stands for."""

    def __init__(self, schema: Schema) -> None:
        names = tag_names(schema)
        self._keys = {f"{table}.{name}": (table, name) for table, name in names if table}
        self._keys |= {tag: key for key, tag in names.items()}
        self._names = Names(self._keys)

    def find(self, tag: str) -> tuple[str, str]:
        found = self._names.find(tag)
        return self._keys[found] if found else ("", tag)


def _parts(tag: str) -> tuple[str, str]:
    """Returns a tag's prefix in capitals, and its name, which is empty for a word outside every field."""
    found = _TAG.match(tag.strip())
    assert found
    return (found[1] or "").upper(), "" if found[0].upper() == OUTSIDE else found[2]


class _Items:
    """Numbers the line items as the words go by. Where no item tags say otherwise, each line of print is one."""

    def __init__(self) -> None:
        self.number = 0
        self._has_ended = True
        self._previous: _Token | None = None

    def advance(self, token: _Token, item_tag: str, *, is_cell: bool) -> None:
        prefix, inside = _parts(item_tag)
        if inside:
            begins = self._has_ended
            self._has_ended = prefix in _ENDS
        else:
            begins = is_cell and not (self._previous and _on_one_line(self._previous, token))
        if begins or prefix in _BEGINS:
            self.number += 1
        if inside or is_cell:
            self._previous = token


def _fields(record: _Record, document: Document | None, targets: _Targets, margin: float) -> list[NamedMention]:
    """Returns a mention for each group of words that are one value, in the order of their first words."""
    groups = _grouped(record, document, targets, margin)
    found = [(key, group) for key, own in groups.items() for group in own]
    found.sort(key=lambda each: each[1].tokens[0])
    return [
        NamedMention(table, name, _mention(record, sorted(group.tokens), position, item))
        for position, ((table, name, item), group) in enumerate(found)
    ]


def _grouped(
    record: _Record, document: Document | None, targets: _Targets, margin: float
) -> dict[tuple[str, str, int | None], list[_Group]]:
    """Returns the groups of words by table, name and item."""
    groups: dict[tuple[str, str, int | None], list[_Group]] = defaultdict(list)
    items = _Items()
    for at, given in enumerate(record.tags or ()):
        token = _token(record, document, at)
        tags = [(prefix, *targets.find(name)) for prefix, name in map(_parts, _listed(given)) if name]
        item_tag = record.item_tags[at] if record.item_tags else OUTSIDE
        items.advance(token, item_tag, is_cell=any(table for _, table, _ in tags))
        for prefix, table, name in tags:
            _add(groups[table, name, items.number if table else None], token, prefix, margin)
    return groups


def _listed(tags: list[str] | str) -> list[str]:
    return [tags] if isinstance(tags, str) else tags


def _token(record: _Record, document: Document | None, at: int) -> _Token:
    page = record.pages[at] if record.pages else 1
    if document and page > len(document.pages):
        raise Refusal(f"{document.name} has no page {page}. Pages are numbered from 1.")
    width, height = document.pages[page - 1][:2] if document else (1.0, 1.0)
    turn = record.turns[page - 1] if page <= len(record.turns) else 0
    if turn % 180:
        width, height = height, width
    box = Box(*record.boxes[at]).turned(turn)
    return _Token(at, page, Box(box.left * width, box.top * height, box.right * width, box.bottom * height))


def _on_one_line(a: _Token, b: _Token) -> bool:
    return a.page == b.page and a.box.top <= b.box.bottom and b.box.centre[1] <= a.box.bottom + b.box.height / 4


def _are_neighbours(a: _Token, b: _Token, margin: float, upwards: float) -> bool:
    across, down = -a.box.shared_width(b.box), -a.box.shared_height(b.box)
    return a.page == b.page and max(across, down / upwards) <= margin * (a.box.height + b.box.height)


def _add(groups: list[_Group], token: _Token, prefix: str, margin: float) -> None:
    """Puts a word in a group. B- starts one, I- follows the word before it on its line, or the margin decides."""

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
        text += " " if _on_one_line(before, token) else "\n"
        text += record.words[token.at]
    place = Place(page=tokens[0].page, box=Box.union(Box(*record.boxes[token.at]) for token in tokens))
    score = fmean(record.scores[token.at] for token in tokens) if record.scores else None
    return Mention(place=place, position=position, text=text, score=score, item=item)
