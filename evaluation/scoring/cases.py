"""A case is one thing that a figure counts, and a selection says which cases a figure counts."""

from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from dataclasses import field as attribute
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, Literal, NamedTuple, overload

from projects.answer_locales import ScoredDocument
from projects.pairing.row_pairing import RowPair
from schema.answers import Answer
from schema.fields import FieldDef, Reason, TableDef
from schema.labels import Label, Place, Slot
from schema.text import clean
from schema.values.loose import LooseRule, why_loose
from schema.values.verdicts import NO_ANSWER, Outcome

_LONGEST_QUOTED = 60

CaseOutcome = Outcome | Literal["complete", "incomplete", "removed", "left_out"]
"""A field's outcome, a whole document's, or that a metric doesn't count the case."""


@dataclass(frozen=True)
class Selection:
    """Names the cases that a figure counts, whatever becomes of their number. A member that is not set takes all.

    The result that made the figure finds them, and reads only the members that its own figures set.
    """

    what: str = "values"
    """The kind of thing that is counted, such as `values`, `documents`, `rows` or `errors`."""
    field: str | None = None
    """The row of the matrix: a field, or a table's column."""
    verdicts: tuple[str, ...] = ()
    slice: str | None = None
    """The column of the matrix: a document type, or the name of the documents in `among`."""
    among: Container[int] | None = attribute(default=None, compare=False)
    document: int | None = None
    table: str | None = None
    reason: Reason | None = None
    """Takes only the labels that are absent for this reason."""
    loose: bool = False
    """Takes only the matches that a looser rule allowed."""
    run: str = ""
    """In a comparison, whose cases they are."""
    before: str = ""
    """In a comparison, the run against which `run` fixed or broke them."""
    cutoff: float = 0
    """For a point of a curve, the confidence or the rank down to which cases count."""

    def takes(self, field: str | None, verdict: str) -> bool:
        """Returns whether a case in this row and with this verdict is selected."""
        return self.field in (None, field) and (not self.verdicts or verdict in self.verdicts)

    def takes_document(self, subject: ScoredDocument) -> bool:
        return self.slice in (None, subject.type) if self.among is None else subject.key in self.among


class Pointer(NamedTuple):
    """Boxes to draw on the page, with a few words on what they are."""

    text: str
    places: tuple[Place, ...]
    bad: bool = True
    ours: bool = False
    """We found the place among the page's words, as the reader gave none."""
    run: str = ""
    """The run whose answer `text` is, where the boxes of several can be on one page."""


@dataclass(frozen=True)
class InRow:
    """A cell with the rest of its row, by which it can be found on the page."""

    column: str
    table: TableDef = attribute(compare=False)
    pair: RowPair = attribute(compare=False)


class Case(NamedTuple):
    """One thing that a figure counts, with all that is needed to list it and to show its page."""

    document_id: int
    document: str
    slot: Slot | None
    """The label to look at, if there is one."""
    verdict: str
    """In words, for a person."""
    failed: bool
    true: str = ""
    read: str = ""
    why: str = ""
    pointers: tuple[Pointer, ...] = ()
    run: str = ""
    """Whose answer it is, where that isn't the chosen run's."""
    outcome: CaseOutcome | None = None
    """Set for a case that is left out. Set too for one of the fields' matrix, as are the members that follow."""
    label: Label | None = None
    answer: Answer = NO_ANSWER
    exact: bool = False
    remark: str = ""
    """What `why` says beyond the outcome's meaning."""
    loose: LooseRule | None = None
    """It is a match only by this rule. A table's cell has this and `answer` too."""
    in_row: InRow | None = None

    @classmethod
    def of(cls, subject: ScoredDocument, slot: Slot | None, verdict: str, failed: bool, why: str = "") -> "Case":
        """Returns a case of this document."""
        return cls(subject.key, subject.name, slot, verdict, failed, why=why)

    @classmethod
    def left_out(cls, subject: ScoredDocument, slot: Slot | None, verdict: str, why: str) -> "Case":
        """Returns a case of this document that is neither right nor wrong."""
        return cls(subject.key, subject.name, slot, verdict, False, why=why, outcome="left_out")

    def let_pass(self, field: FieldDef, rule: LooseRule, where: str = "") -> "Case":
        """Returns it as a match that only this rule allowed."""
        why = f"{where} It counts as correct only because it is {why_loose(field, rule)}."
        return self._replace(verdict="loose match", why=why.strip(), loose=rule)

    @property
    def field(self) -> str:
        """The name of the field, or `table.column`. Empty without a slot."""
        if self.slot is None:
            return ""
        return f"{self.slot.name}.{self.slot.column}" if self.slot.column else self.slot.name

    @property
    def has_both_values(self) -> bool:
        """Whether `true` and `read` are both values, and neither is empty or words for having none."""
        if self.outcome is None:
            return bool(self.true and self.read)
        return bool(self.label and self.label.value and self.read and (self.answer.value or "").strip())

    def answer_pointers(self, run: str) -> tuple[Pointer, ...]:
        """Returns the boxes of `answer` under this run's name, or none if it has no value."""
        if not self.answer.value:
            return ()
        return (Pointer(shortened(self.answer.value), self.answer.places, self.failed, run=run),)


class CaseKey(NamedTuple):
    """Names a case of the fields' matrix, whatever becomes of its outcome. Long lists hold these, being cheap."""

    document: int
    field: str | None
    """None for the document as a whole."""


CHANGED = Case(0, "", None, "changed", False, why="It has changed since it was scored.", outcome="removed")


class CasesOnDemand(Sequence[Case]):
    """Cases that are made when they are looked at."""

    def __init__(self, size: int, at: Callable[[int], Case], document_of: Callable[[int], int]) -> None:
        """Both functions are given a case's index."""
        self._size = size
        self._at = at
        self._document_of = document_of

    def first(self, most: int) -> Iterator[tuple[int, Callable[[], Sequence[Case]]]]:
        """Yields the first so many cases unmade, some at a time: their document, and a function that makes them."""
        for index in range(min(most, len(self))):
            yield self._document_of(index), partial(self._alone, index)

    def _alone(self, index: int) -> list[Case]:
        return [self._at(index)]

    def document_at(self, index: int) -> int:
        return self._document_of(index)

    def but(self, **changes: Any) -> "CasesOnDemand":
        """Returns the same cases, each with these members changed."""
        return CasesOnDemand(len(self), lambda index: self._at(index)._replace(**changes), self.document_at)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Case]:
        return map(self._at, range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Case: ...

    @overload
    def __getitem__(self, index: slice) -> list[Case]: ...

    def __getitem__(self, index: int | slice) -> Case | list[Case]:
        chosen = range(len(self))[index]
        return [self._at(each) for each in chosen] if isinstance(chosen, range) else self._at(chosen)


class CasesInGroups(CasesOnDemand):
    """Cases that are made a group at a time, when one of the group is looked at. A group is of one document."""

    def __init__(
        self, sizes: Iterable[int], make: Callable[[int], Sequence[Case]], document_of: Callable[[int], int]
    ) -> None:
        """Both functions are given a group's index in `sizes`. If too few are made, `CHANGED` stands for the rest."""
        self._starts = list(accumulate(sizes, initial=0))
        self._make = make
        super().__init__(self._starts[-1], partial(_in_group, self._starts, lru_cache(64)(make)), document_of)

    def first(self, most: int) -> Iterator[tuple[int, Callable[[], Sequence[Case]]]]:
        start = 0
        while start < min(most, len(self)):
            group = bisect_right(self._starts, start) - 1
            end = min(most, self._starts[group + 1])
            yield self._document_of(group), partial(_first_of, self._make, group, end - start)
            start = end

    def document_at(self, index: int) -> int:
        return self._document_of(bisect_right(self._starts, index) - 1)


def _in_group(starts: list[int], make: Callable[[int], Sequence[Case]], index: int) -> Case:
    group = bisect_right(starts, index) - 1
    cases, within = make(group), index - starts[group]
    return cases[within] if within < len(cases) else CHANGED


def _first_of(make: Callable[[int], Sequence[Case]], group: int, most: int) -> Sequence[Case]:
    return make(group)[:most]


def failures_first(cases: Iterable[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: not case.failed)


def shortened(value: str) -> str:
    """Returns a value on one line, cut short enough to quote."""
    value = clean(value)
    return value if len(value) <= _LONGEST_QUOTED else value[:_LONGEST_QUOTED] + "…"
