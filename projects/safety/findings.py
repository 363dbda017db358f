"""What checking a project found."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from schema.model import Shape
from schema.wording import plural, some


class Remedy(NamedTuple):
    """What a person can do about a finding."""

    text: str
    by_repair: bool = False
    by_restoring: bool = False


REPAIR = Remedy("Repair it: `truthdesk doctor --repair`, or Repair in Project > Check the project…", by_repair=True)
RESTORE = Remedy("Restore a backup: `truthdesk backups` and `truthdesk restore`, or File > Backups…", by_restoring=True)


class DoctorFindingJson(Shape):
    check: str
    what: str
    fix: str
    items: list[str]
    problem: bool


class OpenFindingJson(DoctorFindingJson):
    repairable: bool


class ExaminationJson(Shape):
    sound: bool
    checked: dict[str, int]
    findings: list[OpenFindingJson]
    repaired: list[DoctorFindingJson]


@dataclass(frozen=True)
class DoctorFinding:
    check: str
    what: str
    remedy: Remedy
    items: list[str]
    """The documents, labels, files or runs that it is about."""
    problem: bool = True
    """If not, it is a note: nothing is wrong or lost."""

    @property
    def repairable(self) -> bool:
        return self.remedy.by_repair

    @property
    def needs_backup(self) -> bool:
        return self.remedy.by_restoring

    def shape(self) -> DoctorFindingJson:
        return DoctorFindingJson(
            check=self.check, what=self.what, fix=self.remedy.text, items=self.items, problem=self.problem
        )

    def line(self) -> str:
        return f"{self.what} ({len(self.items):,}): {some(self.items, 10)}"


@dataclass
class Examination:
    findings: list[DoctorFinding] = field(default_factory=list)
    repaired: list[DoctorFinding] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    """How many of each thing were looked at, by its noun."""

    @property
    def is_sound(self) -> bool:
        return not any(finding.problem for finding in self.findings)

    def summary(self) -> str:
        problems = sum(finding.problem for finding in self.findings)
        repaired = f"Repaired {plural(len(self.repaired), 'problem')}. " if self.repaired else ""
        return repaired + (f"The project has {plural(problems, 'problem')}." if problems else "The project is sound.")

    def details(self) -> str:
        parts = [f"Repaired: {finding.line()}" for finding in self.repaired]
        for finding in sorted(self.findings, key=lambda finding: not finding.problem):
            parts.append(f"{'Problem' if finding.problem else 'Note'}: {finding.line()}\nFix: {finding.remedy.text}")
        if self.counts:
            parts.append(f"Checked {', '.join(plural(count, noun) for noun, count in self.counts.items())}.")
        return "\n\n".join(parts)

    def to_json(self) -> dict[str, Any]:
        return ExaminationJson(
            sound=self.is_sound,
            checked={f"{noun}s": count for noun, count in self.counts.items()},
            findings=[OpenFindingJson(**dict(each.shape()), repairable=each.repairable) for each in self.findings],
            repaired=[each.shape() for each in self.repaired],
        ).as_json()
