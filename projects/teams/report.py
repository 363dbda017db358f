"""What a merge did, or would do."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from projects.covered import HIDDEN
from projects.teams.versions.disputes import DisputedCell, differences, named
from schema.labels import Entry, Label, TableLabel
from schema.wording import plural

LISTED_CONFLICTS = 50


@dataclass
class PackageCounts:
    """One package's."""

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
    schema: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        parts = {
            f"{plural(self.labels, 'label')} taken": self.labels,
            f"{self.joined:,} in agreement": self.joined,
            plural(self.added, "new document"): self.added,
            plural(self.opinions, "opinion"): self.opinions,
        }
        said = [f"{plural(self.documents, 'document')} changed", *(text for text, count in parts.items() if count)]
        head = ", ".join(said) if self.documents else "no new work"
        return [f"{self.name}: {head}.", *(f"  {note}" for note in (*self.schema, *self.notes))]


class Conflict(NamedTuple):
    document: str
    field: str
    shown: Entry | None
    other: Entry | None
    who: str
    """Made the other version."""

    def to_json(self) -> dict[str, Any]:
        return {"document": self.document, "field": self.field, "values": [_said(self.shown), _said(self.other)]}

    def line(self) -> str:
        where, shown, other, more = self.field, _said(self.shown), _said(self.other), ""
        if isinstance(self.shown, TableLabel) and isinstance(self.other, TableLabel):
            slots = differences(self.shown, self.other)
            if slots:
                where += f", {named(slots[:1], self.shown, self.other)[0]}"
                shown, other = (_said_at(slots[0], table) for table in (self.shown, self.other))
                more = f", and {len(slots) - 1:,} more" if slots[1:] else ""
        if shown == other != HIDDEN:
            other = "another place" if isinstance(self.other, Label) or where != self.field else "another order"
        return f"  {self.document}, {where}: {shown} or, from {self.who}, {other}{more}"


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
        packages, conflicts = map(asdict, self.packages), map(Conflict.to_json, self.conflicts)
        return {"dry_run": self.dry_run, "packages": list(packages), "conflicts": list(conflicts)}

    def summary(self) -> str:
        if any(each.documents or each.schema for each in self.packages):
            taken, joined = sum(each.labels for each in self.packages), sum(each.joined for each in self.packages)
            verb, packages = "Would merge" if self.dry_run else "Merged", plural(len(self.packages), "package")
            said = f"{verb} {packages}: {plural(taken, 'label')} taken, {joined:,} in agreement."
        else:
            said = "Nothing new to merge."
        return said + (f" {plural(len(self.conflicts), 'conflict')} to settle in Review." if self.conflicts else "")

    def details(self) -> str:
        lines = [line for package in self.packages for line in package.lines()]
        if self.conflicts:
            lines.append("Conflicts, which don't count as checked until they are settled:")
            lines += map(Conflict.line, self.conflicts[:LISTED_CONFLICTS])
        if (more := len(self.conflicts) - LISTED_CONFLICTS) > 0:
            lines.append(f"  and {more:,} more")
        return "\n".join(lines + self.notes)
