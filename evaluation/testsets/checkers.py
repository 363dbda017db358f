"""What a published set calls the people who worked on it."""

from collections.abc import Iterable
from itertools import count
from typing import Literal, TypeVar, get_args

from projects.store.labels import Event
from schema.errors import Refusal
from schema.labels import Entry, Label, Row, TableLabel, Truth, person
from schema.opinions import Opinion
from schema.per_row import per_row

Style = Literal["names", "initials", "numbers"]
STYLES: tuple[Style, ...] = get_args(Style)
E = TypeVar("E", Label, TableLabel)


class Aliases:
    """Gives each person an alias of their own, so that two checks stay two. Numbers go by first appearance."""

    def __init__(self, style: str) -> None:
        if style not in STYLES:
            raise Refusal(f"Checkers are given as {', '.join(STYLES[:-1])} or {STYLES[-1]}, and not as {style}.")
        self._style = style
        self._given: dict[str, str] = {}

    def of(self, name: str) -> str:
        if self._style == "names" or not name.strip():
            return name
        if person(name) not in self._given:
            taken = set(self._given.values())
            self._given[person(name)] = next(each for each in self._candidates(name) if each not in taken)
        return self._given[person(name)]

    def _candidates(self, name: str) -> Iterable[str]:
        if self._style == "numbers":
            return (f"Checker {number}" for number in count(1))
        initials = "".join(word[0] for word in name.split()).upper()
        return (initials if number == 1 else f"{initials} {number}" for number in count(1))

    def in_truth(self, truth: Truth) -> Truth:
        return truth.changed({name: self._in_entry(entry) for name, entry in sorted(truth.entries.items())})

    def in_event(self, event: Event) -> Event:
        before, after = self._in_entry(event.before), self._in_entry(event.after)
        return event._replace(who=self.of(event.who), before=before, after=after)

    def in_opinion(self, opinion: Opinion) -> Opinion:
        return opinion.but(
            who=self.of(opinion.who),
            settled_by=opinion.settled_by and self.of(opinion.settled_by),
            entry=self._in_entry(opinion.entry),
            against=self._in_entry(opinion.against),
        )

    def _in_entry(self, entry: Entry | None) -> Entry | None:
        if entry is None or self._style == "names":
            return entry
        if isinstance(entry, Label):
            return self._in_checks(entry)
        return self._in_checks(entry.but(rows=tuple(per_row(entry.rows, self._in_row, self))))

    def _in_row(self, row: Row) -> Row:
        return row.but(cells={name: self._in_checks(cell) for name, cell in row.cells.items()})

    def _in_checks(self, part: E) -> E:
        return part.but(checks=tuple(check.but(by=self.of(check.by)) for check in part.checks))
