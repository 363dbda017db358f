"""What the blind sample says of the labels: how often people agree, and how often the first label was wrong."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from evaluation.scoring.intervals import Share, clustered_share
from projects.project import Project
from projects.review.disagreements import waits
from projects.review.likeness import Likeness, likeness
from schema.fields import Schema
from schema.labels import Entry, Label, person
from schema.opinions import Opinion
from schema.values.compare import may_match
from schema.values.stored import value_of
from schema.wording import plural

COLUMNS = ("Values that agree", "Places that agree")
METHOD = (
    "A first label is wrong if its value has been changed since it was labelled blind. An unsettled disagreement counts"
    " as wrong until it is settled. An error that both people make is not seen. Intervals are 95%, by document."
)


class LabelPair(NamedTuple):
    """A checked label and a blind one."""

    opinion: Opinion
    likeness: Likeness
    first: Literal["right", "wrong", "unsettled"]


class AgreementCount(NamedTuple):
    hits: int
    total: int
    share: Share

    @property
    def text(self) -> str:
        return f"{self.hits:,} of {self.total:,}: {self.share.text}" if self.total else "-"

    def to_json(self) -> dict[str, Any]:
        return {"agree": self.hits, "compared": self.total, **self.share.to_json()}


class AgreementLine(NamedTuple):
    name: str
    value: AgreementCount
    place: AgreementCount

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "value": self.value.to_json(), "place": self.place.to_json()}


class ErrorRate(NamedTuple):
    labels: int
    wrong: int
    unsettled: int
    rate: Share
    """With the unsettled as wrong."""
    least: Share
    """With the unsettled as right."""

    @property
    def text(self) -> str:
        if not self.labels:
            return "none in the sample"
        text = f"{_fine(self.rate)}: {self.wrong:,} wrong and {self.unsettled:,} unsettled of {self.labels:,}"
        return text + (f"; {_fine(self.least)} if the unsettled are all upheld" if self.unsettled else "")

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"rate": self.rate.to_json(), "least": self.least.to_json()}


@dataclass(frozen=True)
class Agreement:
    documents: int
    overall: AgreementLine
    fields: list[AgreementLine]
    people: list[AgreementLine]
    errors: ErrorRate
    accepted: ErrorRate
    """Among the labels that were accepted from a suggestion."""

    @property
    def basis(self) -> str:
        few = " That is too few to say much." if self.errors.rate.small else ""
        return f"From {plural(self.documents, 'document')} labelled blind.{few}"

    def to_json(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "overall": self.overall.to_json(),
            "fields": [line.to_json() for line in self.fields],
            "people": [line.to_json() for line in self.people],
            "errors": self.errors.to_json(),
            "accepted_errors": self.accepted.to_json(),
        }

    def text(self) -> str:
        if not self.documents:
            return "No document has been labelled blind yet. Draw a sample in the window, under Review > Blind."
        lines = [self.basis, f"Label error rate: {self.errors.text}"]
        lines += [f"Accepted suggestions that were wrong: {self.accepted.text}", METHOD]
        for title, group in (("Field", [*self.fields, self.overall]), ("Person", self.people)):
            rows = [(title, *COLUMNS), *((line.name, line.value.text, line.place.text) for line in group)]
            first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
            lines += ["", *(f"{name:<{first}}  {value:<{second}}  {place}" for name, value, place in rows)]
        return "\n".join(lines)


def agreement(project: Project) -> Agreement:
    pairs, order = _pairs(project), {name: number for number, name in enumerate(project.schema.names)}
    by_field: dict[str, list[LabelPair]] = defaultdict(list)
    by_person: dict[str, list[LabelPair]] = defaultdict(list)
    spelling: dict[str, str] = {}
    earliest: dict[tuple[int, str], LabelPair] = {}
    for pair in pairs:
        opinion = pair.opinion
        assert opinion.against
        by_field[opinion.name].append(pair)
        earliest.setdefault((opinion.document_id, opinion.name), pair)
        names = [opinion.who, *(check.by for check in opinion.against.checks if check.value)]
        for name in {spelling.setdefault(person(name), name) for name in names}:
            by_person[name].append(pair)
    once = list(earliest.values())  # a label that several people labelled blind is still one label
    return Agreement(
        len({pair.opinion.document_id for pair in pairs}),
        _line("All", pairs),
        [_line(name, by_field[name]) for name in sorted(by_field, key=lambda name: order.get(name, len(order)))],
        [_line(name, by_person[name]) for name in sorted(by_person, key=person)],
        _error_rate(once),
        _error_rate([pair for pair in once if pair.opinion.against and pair.opinion.against.origin == "accepted"]),
    )


def _pairs(project: Project) -> list[LabelPair]:
    schema, truth, pairs = project.schema, cache(project.labels.get), []
    # A merge settles its blind opinions at once, and leaves the question to a conflict.
    conflicted = {(each.document_id, each.name) for each in project.opinions.open() if each.kind == "conflict"}
    for opinion in project.opinions.all("blind"):
        if opinion.against and opinion.against.checked:
            alike = likeness(schema, opinion.name, opinion.against, opinion.entry)
            label = truth(opinion.document_id).entries.get(opinion.name)
            if not likeness(schema, opinion.name, _as_settled(schema, opinion, label), label).value:
                pairs.append(LabelPair(opinion, alike, "wrong"))
            else:
                is_open = (opinion.document_id, opinion.name) in conflicted or waits(schema, opinion, label)
                unsettled = not alike.value and is_open
                pairs.append(LabelPair(opinion, alike, "unsettled" if unsettled else "right"))
    return pairs


def _as_settled(schema: Schema, opinion: Opinion, label: Entry | None) -> Entry | None:
    """The first label or, if one of its two readings has since been chosen, that. Choosing mends no error."""
    first, field = opinion.against, schema.field(opinion.name)
    if field and isinstance(first, Label) and isinstance(label, Label) and first.two_ways:
        return label if may_match(value_of(field, first), value_of(field, label)) else first
    return first


def _tally(outcomes: Iterable[tuple[LabelPair, bool | None]]) -> AgreementCount:
    by_document: dict[int, list[bool]] = defaultdict(list)
    for pair, hit in outcomes:
        if hit is not None:
            by_document[pair.opinion.document_id].append(hit)
    counts = [(sum(hits), len(hits)) for hits in by_document.values()]
    return AgreementCount(sum(hits for hits, _ in counts), sum(total for _, total in counts), clustered_share(counts))


def _line(name: str, pairs: Sequence[LabelPair]) -> AgreementLine:
    return AgreementLine(
        name,
        _tally((pair, pair.likeness.value) for pair in pairs),
        _tally((pair, pair.likeness.place) for pair in pairs),
    )


def _error_rate(pairs: Sequence[LabelPair]) -> ErrorRate:
    most = _tally((pair, pair.first != "right") for pair in pairs)
    least = _tally((pair, pair.first == "wrong") for pair in pairs)
    return ErrorRate(len(pairs), least.hits, most.hits - least.hits, most.share, least.share)


def _fine(share: Share) -> str:
    """Error rates are small, so they get a decimal. The interval is rounded outwards."""
    low, high = math.floor(share.low * 1000 + 1e-9) / 10, math.ceil(share.high * 1000 - 1e-9) / 10
    return f"{share.value:.1%} ({low:.1f}–{high:.1f}%)"
