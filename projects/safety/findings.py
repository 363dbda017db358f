"""What checking a project found."""

from dataclasses import asdict, dataclass, field
from typing import Any

from schema.wording import plural, some

REPAIR = "Repair it: `truthdesk doctor --repair`, or Repair in File > Check the project…"
RESTORE = "Restore a backup: `truthdesk backups` and `truthdesk restore`, or File > Backups…"


@dataclass(frozen=True)
class Diagnosis:
    check: str
    what: str
    fix: str
    items: list[str]
    """The documents, labels, files or runs that it is about."""
    problem: bool = True
    """If not, it is a note: nothing is wrong or lost."""

    @property
    def repairable(self) -> bool:
        return self.fix.startswith(REPAIR)

    @property
    def needs_backup(self) -> bool:
        return RESTORE in self.fix

    def line(self) -> str:
        return f"{self.what} ({len(self.items):,}): {some(self.items, 10)}"


@dataclass
class Examination:
    findings: list[Diagnosis] = field(default_factory=list)
    repaired: list[Diagnosis] = field(default_factory=list)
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
            parts.append(f"{'Problem' if finding.problem else 'Note'}: {finding.line()}\nFix: {finding.fix}")
        if self.counts:
            parts.append(f"Checked {', '.join(plural(count, noun) for noun, count in self.counts.items())}.")
        return "\n\n".join(parts)

    def to_json(self) -> dict[str, Any]:
        return {
            "sound": self.is_sound,
            "checked": {f"{noun}s": count for noun, count in self.counts.items()},
            "findings": [{**asdict(finding), "repairable": finding.repairable} for finding in self.findings],
            "repaired": [asdict(finding) for finding in self.repaired],
        }
