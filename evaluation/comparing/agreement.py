"""What the blind sample says of the labels: how often people agree, and how often the first label was wrong."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from evaluation.scoring.intervals import Share, ShareJson, clustered_share
from projects.project import Project
from projects.review.disagreements import waits
from projects.review.likeness import Likeness, likeness
from projects.system.text_table import text_table
from schema.fields import Schema
from schema.labels import Entry, Label, person
from schema.model import Shape
from schema.opinions import Opinion
from schema.values.compare import may_match
from schema.values.stored import value_of
from schema.wording import plural

COLUMNS = ("Values that agree", "Places that agree")
METHOD = (
    "A first label is wrong if its value has been changed since it was labelled blind. An unsettled disagreement counts"
    " as wrong until it is settled. An error that both people make is not seen. Intervals are 95%, by document."
)


class AgreementCountJson(Shape):
    agree: int
    compared: int
    value: float | None
    low: float
    high: float
    small: bool


class AgreementLineJson(Shape):
    name: str
    value: AgreementCountJson
    place: AgreementCountJson


class ErrorRateJson(Shape):
    labels: int
    wrong: int
    unsettled: int
    rate: ShareJson
    least: ShareJson


class AgreementJson(Shape):
    documents: int
    overall: AgreementLineJson
    fields: list[AgreementLineJson]
    people: list[AgreementLineJson]
    errors: ErrorRateJson
    accepted_errors: ErrorRateJson


class LabelPair(NamedTuple):
    """How a checked label and a blind one compare."""

    document_id: int
    name: str
    people: tuple[str, ...]
    """Who labelled blind, then who checked the first label."""
    was_accepted: bool
    """Whether the first label came from a suggestion."""
    likeness: Likeness
    first: Literal["right", "wrong", "unsettled"]


class AgreementCount(NamedTuple):
    hits: int
    total: int
    share: Share

    @property
    def text(self) -> str:
        return f"{self.hits:,} of {self.total:,}: {self.share.text}" if self.total else "-"

    def shape(self) -> AgreementCountJson:
        return AgreementCountJson(agree=self.hits, compared=self.total, **self.share._asdict())


class AgreementLine(NamedTuple):
    name: str
    value: AgreementCount
    place: AgreementCount

    def shape(self) -> AgreementLineJson:
        return AgreementLineJson(name=self.name, value=self.value.shape(), place=self.place.shape())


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
        text = f"{_with_decimal(self.rate)}: {self.wrong:,} wrong and {self.unsettled:,} unsettled of {self.labels:,}"
        return text + (f"; {_with_decimal(self.least)} if the unsettled are all upheld" if self.unsettled else "")

    def shape(self) -> ErrorRateJson:
        return ErrorRateJson(
            labels=self.labels,
            wrong=self.wrong,
            unsettled=self.unsettled,
            rate=self.rate.shape(),
            least=self.least.shape(),
        )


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
        return AgreementJson(
            documents=self.documents,
            overall=self.overall.shape(),
            fields=[line.shape() for line in self.fields],
            people=[line.shape() for line in self.people],
            errors=self.errors.shape(),
            accepted_errors=self.accepted.shape(),
        ).as_json()

    def text(self) -> str:
        if not self.documents:
            return "No document has been labelled blind yet. Draw a sample in the window, under Review > Blind."
        lines = [self.basis, f"Label error rate: {self.errors.text}"]
        lines += [f"Accepted suggestions that were wrong: {self.accepted.text}", METHOD]
        for title, group in (("Field", [*self.fields, self.overall]), ("Person", self.people)):
            rows = [(title, *COLUMNS), *((line.name, line.value.text, line.place.text) for line in group)]
            lines += ["", text_table(rows)]
        return "\n".join(lines)


def agreement(project: Project) -> Agreement:
    pairs = _pairs(project)
    earliest: dict[tuple[int, str], LabelPair] = {}
    for pair in pairs:  # a label that several people labelled blind is still one label
        earliest.setdefault((pair.document_id, pair.name), pair)
    once = list(earliest.values())
    accepted = [pair for pair in once if pair.was_accepted]
    return Agreement(
        documents=len({pair.document_id for pair in pairs}),
        overall=_line("All", pairs),
        fields=_lines_by_field(project.schema, pairs),
        people=_lines_by_person(pairs),
        errors=_error_rate(once),
        accepted=_error_rate(accepted),
    )


def _lines_by_field(schema: Schema, pairs: Sequence[LabelPair]) -> list[AgreementLine]:
    by_field: dict[str, list[LabelPair]] = defaultdict(list)
    for pair in pairs:
        by_field[pair.name].append(pair)
    order = {name: number for number, name in enumerate(schema.names)}
    return [_line(name, by_field[name]) for name in sorted(by_field, key=lambda name: order.get(name, len(order)))]


def _lines_by_person(pairs: Sequence[LabelPair]) -> list[AgreementLine]:
    """Returns a line for each person who labelled blind or checked a first label, under their first spelling."""
    by_person: dict[str, list[LabelPair]] = defaultdict(list)
    spelling: dict[str, str] = {}
    for pair in pairs:
        for name in {spelling.setdefault(person(name), name) for name in pair.people}:
            by_person[name].append(pair)
    return [_line(name, by_person[name]) for name in sorted(by_person, key=person)]


def _pairs(project: Project) -> list[LabelPair]:
    """Returns the pairs, the oldest blind label first."""
    document_ids = project.opinions.document_ids("blind")
    pairs: dict[str, LabelPair] = {}
    for document_id in set(document_ids.values()):
        pairs |= _pairs_in(project, document_id)
    return [pairs[uid] for uid in document_ids if uid in pairs]


def _pairs_in(project: Project, document_id: int) -> dict[str, LabelPair]:
    """Returns a document's pairs, by the uids of its blind opinions."""
    schema = project.schema
    truth = project.labels.get(document_id)
    opinions = project.opinions.of(document_id)
    # A merge settles its blind opinions at once, and leaves the question to a conflict.
    conflicted = {each.name for each in opinions if each.kind == "conflict" and each.is_open}
    return {
        each.uid: _pair(schema, each, truth.entries.get(each.name), in_conflict=each.name in conflicted)
        for each in opinions
        if _is_blind_check(each) and truth.has_room_for(schema, each.name)
    }


def _is_blind_check(opinion: Opinion) -> bool:
    return opinion.kind == "blind" and opinion.against is not None and opinion.against.checked


def _pair(schema: Schema, opinion: Opinion, label: Entry | None, *, in_conflict: bool) -> LabelPair:
    """Returns the blind label with the first one, which is wrong if today's `label` has another value."""
    first = opinion.against
    assert first
    alike = likeness(schema, opinion.name, first, opinion.entry)
    people = (opinion.who, *(check.by for check in first.checks if check.value))
    pair = LabelPair(opinion.document_id, opinion.name, people, first.origin == "accepted", alike, "right")
    if not likeness(schema, opinion.name, _as_settled(schema, opinion, label), label).value:
        return pair._replace(first="wrong")
    if not alike.value and (in_conflict or waits(schema, opinion, label)):
        return pair._replace(first="unsettled")
    return pair


def _as_settled(schema: Schema, opinion: Opinion, label: Entry | None) -> Entry | None:
    """Returns the first label or, if one of its two readings has since been chosen, that. Choosing mends no error."""
    first = opinion.against
    field = schema.field(opinion.name)
    if field and isinstance(first, Label) and isinstance(label, Label) and first.two_ways:
        return label if may_match(value_of(field, first), value_of(field, label)) else first
    return first


def _count(outcomes: Iterable[tuple[LabelPair, bool | None]]) -> AgreementCount:
    by_document: dict[int, list[bool]] = defaultdict(list)
    for pair, hit in outcomes:
        if hit is not None:
            by_document[pair.document_id].append(hit)
    counts = [(sum(hits), len(hits)) for hits in by_document.values()]
    return AgreementCount(sum(hits for hits, _ in counts), sum(total for _, total in counts), clustered_share(counts))


def _line(name: str, pairs: Sequence[LabelPair]) -> AgreementLine:
    return AgreementLine(
        name,
        _count((pair, pair.likeness.value) for pair in pairs),
        _count((pair, pair.likeness.place) for pair in pairs),
    )


def _error_rate(pairs: Sequence[LabelPair]) -> ErrorRate:
    most = _count((pair, pair.first != "right") for pair in pairs)
    least = _count((pair, pair.first == "wrong") for pair in pairs)
    return ErrorRate(len(pairs), least.hits, most.hits - least.hits, most.share, least.share)


def _with_decimal(share: Share) -> str:
    """Returns the share and its interval to one decimal, as error rates are small. The interval is rounded outwards."""
    low, high = math.floor(share.low * 1000 + 1e-9) / 10, math.ceil(share.high * 1000 - 1e-9) / 10
    return f"{share.value:.1%} ({low:.1f}–{high:.1f}%)"
