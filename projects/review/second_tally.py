"""What second checks have come to: how many labels were confirmed, and what became of those that were rejected."""

from collections import Counter
from typing import NamedTuple

from projects.project import Project
from projects.review.disagreements import disagreements
from schema.labels import Entry, TableLabel, person
from schema.wording import plural


class Tally(NamedTuple):
    """A table is one label."""

    checked: int
    confirmed: int
    """Checked by two people or more."""
    to_settle: int
    corrected: int
    kept: int
    """Rejected, but as it was: the rejection was overruled or undone."""

    @property
    def rejected(self) -> int:
        return self.to_settle + self.corrected + self.kept

    def in_words(self) -> str:
        confirmed = f"A second person has confirmed {self.confirmed:,} of {plural(self.checked, 'checked label')}"
        if not self.rejected:
            return f"{confirmed}, and rejected none."
        fates = {"corrected": self.corrected, "kept after all": self.kept, "still to settle": self.to_settle}
        listed = ", ".join(f"{count:,} {fate}" for fate, count in fates.items() if count)
        return f"{confirmed}, and rejected {self.rejected:,} ({listed})."


def tally(project: Project) -> Tally:
    checked = confirmed = 0
    for contributors, documents in Counter(project.labels.people.by_document().values()).items():
        checked += documents * len(contributors.checks)
        confirmed += documents * sum(len(set(map(person, names))) > 1 for _, names in contributors.checks)
    waiting = [case for case in disagreements(project) if case.opinion.kind == "rejection"]
    settled = [case for case in disagreements(project, settled=True) if case.opinion.kind == "rejection"]
    kept = sum(_content(case.label) == _content(case.opinion.against) for case in settled)
    return Tally(checked, confirmed, len(waiting), len(settled) - kept, kept)


def _content(entry: Entry | None) -> object:
    """Returns what a label says, whoever has checked it."""
    if isinstance(entry, TableLabel):
        return [{name: _content(cell) for name, cell in row.cells.items()} for row in entry.rows]
    return entry and entry.but(checks=())
