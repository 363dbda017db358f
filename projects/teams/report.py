"""What a merge did, or would do."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

from pydantic import Field

from projects.covered import HIDDEN
from projects.teams.versions.disputes import DisputedCell, differences, named
from schema.fields import TableDef
from schema.labels import Entry, Label, TableLabel
from schema.model import Shape
from schema.opinions import Opinion
from schema.wording import plural

LISTED_CONFLICTS = 50


class PackageCountsJson(Shape):
    name: str
    documents: int
    added: int
    labels: int
    joined: int
    history: int
    opinions: int
    comments: int
    schema_notes: list[str] = Field(alias="schema")
    notes: list[str]


class ConflictJson(Shape):
    document: str
    field: str
    values: list[str]
    """The one that is shown, and the other."""


class MergeJson(Shape):
    dry_run: bool
    packages: list[PackageCountsJson]
    conflicts: list[ConflictJson]


@dataclass
class PackageCounts:
    """What merging one package did."""

    name: str
    documents: int = 0
    """Those in which anything changed."""
    added: int = 0
    labels: int = 0
    """Made, changed, checked or removed on the package's side alone."""
    joined: int = 0
    """The same on both sides."""
    history: int = 0
    opinions: int = 0
    comments: int = 0
    """People's notes, questions, replies and skips that are new, or newly resolved or erased."""
    schema: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        parts = {
            f"{plural(self.labels, 'label')} taken": self.labels,
            f"{self.joined:,} in agreement": self.joined,
            plural(self.added, "new document"): self.added,
            plural(self.opinions, "opinion"): self.opinions,
            f"{plural(self.comments, 'note')} for Review > Questions": self.comments,
        }
        said = [f"{plural(self.documents, 'document')} changed", *(text for text, count in parts.items() if count)]
        head = ", ".join(said) if self.documents else "no new work"
        return [f"{self.name}: {head}.", *(f"  {note}" for note in (*self.schema, *self.notes))]


class Conflict(NamedTuple):
    """A conflict in words. It keeps no label, as thousands of tables may be in dispute."""

    document: str
    field: str
    values: tuple[str, str]
    """The one that is shown, and the other."""
    who: str
    """Who made the other version."""
    difference: str

    @classmethod
    def of(cls, document: str, conflict: Opinion, table: TableDef | None) -> Self:
        values = _said(conflict.against), _said(conflict.entry)
        return cls(document, conflict.name, values, conflict.who, _difference(conflict, table))

    def hidden(self) -> Self:
        """Returns it without its values, for a document in the person's blind sample."""
        difference = f"{self.field}: {_choice(HIDDEN, self.who, HIDDEN, HIDDEN)}"
        return self._replace(values=(HIDDEN, HIDDEN), difference=difference)

    def shape(self) -> ConflictJson:
        return ConflictJson(document=self.document, field=self.field, values=list(self.values))

    def line(self) -> str:
        return f"  {self.document}, {self.difference}"


def _difference(conflict: Opinion, table: TableDef | None) -> str:
    """Says where the two sides first differ, and how."""
    shown, other = conflict.against, conflict.entry
    if isinstance(shown, TableLabel) and isinstance(other, TableLabel) and (slots := differences(shown, other)):
        first, *more = slots
        where = f"{conflict.name}, {named([first], table, shown, other)[0]}"
        choice = _choice(_said_at(first, shown), conflict.who, _said_at(first, other), "another place")
        return f"{where}: {choice}, and {len(more):,} more" if more else f"{where}: {choice}"
    otherwise = "another place" if isinstance(other, Label) else "another order"
    return f"{conflict.name}: {_choice(_said(shown), conflict.who, _said(other), otherwise)}"


def _choice(shown: str, who: str, other: str, otherwise: str) -> str:
    """Puts the two values into words. `otherwise` stands for the second if they read alike."""
    return f"{shown} or, from {who}, {otherwise if shown == other else other}"


def _said_at(slot: DisputedCell, table: TableLabel) -> str:
    row = next((each for each in table.rows if each.id == slot.row), None)
    if row is None:
        return "no such row"
    return " ".join(_said(cell) for column, cell in row.cells.items() if slot.covers(column)) or "empty"


def _said(entry: Entry | None) -> str:
    if entry is None:
        return "no label"
    if not isinstance(entry, Label):
        return plural(len(entry.rows), "row")
    if entry.value is None:
        return f"absent ({(entry.reason or '').replace('_', ' ')})"
    return f"{entry.value} (inferred)" if entry.state == "inferred" else entry.value


@dataclass
class MergeReport:
    packages: list[PackageCounts]
    conflicts: list[Conflict]
    """All that are open in the project afterwards."""
    dry_run: bool
    notes: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return MergeJson(
            dry_run=self.dry_run,
            packages=[PackageCountsJson(**asdict(package)) for package in self.packages],
            conflicts=[conflict.shape() for conflict in self.conflicts],
        ).as_json()

    def summary(self) -> str:
        if any(each.documents or each.schema for each in self.packages):
            taken = plural(sum(each.labels for each in self.packages), "label")
            joined = sum(each.joined for each in self.packages)
            verb = "Would merge" if self.dry_run else "Merged"
            said = f"{verb} {plural(len(self.packages), 'package')}: {taken} taken, {joined:,} in agreement."
        else:
            said = "Nothing new to merge."
        if self.conflicts:
            said += f" {plural(len(self.conflicts), 'conflict')} to settle in Review."
        return said

    def details(self) -> str:
        lines = [line for package in self.packages for line in package.lines()]
        if self.conflicts:
            lines.append("Conflicts, which don't count as checked until they are settled:")
            lines += map(Conflict.line, self.conflicts[:LISTED_CONFLICTS])
        if len(self.conflicts) > LISTED_CONFLICTS:
            lines.append(f"  and {len(self.conflicts) - LISTED_CONFLICTS:,} more")
        return "\n".join(lines + self.notes)
