"""What an import or an export did, in words for the window and the command line alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from schema.runs import Run
from schema.wording import plural, some


def listing(what: str, names: Sequence[str], most: int = 10) -> list[str]:
    """Returns a note that says what holds for these names, or no note if there are none."""
    return [f"{what}: {some(names, most)}."] if names else []


@dataclass
class ImportReport:
    added: int = 0
    """Documents that are new to the project."""
    labels: int = 0
    checked: int = 0
    unchanged: int = 0
    kept: list[tuple[str, str]] = field(default_factory=list)
    """Document and field where the project's own label differs from the set's, and stayed."""
    failed: list[tuple[Path, str]] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    named_by: str = "row"
    runs: "RunReports | None" = None
    """Of the answers that came with the set."""

    def summary(self) -> str:
        labels = f"{plural(self.labels, 'label')} ({self.checked:,} checked)"
        parts = [f"Imported {plural(self.added, 'document')} and {labels}."]
        if self.runs:
            parts.append(f"Stored {plural(len(self.runs.reports), 'run')}, which the Evaluate tab shows.")
        if self.unchanged:
            parts.append(f"The project already had {plural(self.unchanged, 'label')}.")
        if self.kept:
            parts.append(f"Kept {plural(len(self.kept), 'label')} of the project where the set differs.")
        if self.unmatched:
            parts.append(f"{plural(len(self.unmatched), self.named_by)} matched no document.")
        if self.failed:
            parts.append(f"{plural(len(self.failed), 'file')} could not be imported.")
        return " ".join(parts)

    def details(self) -> str:
        lines = [f"{path}: {reason}" for path, reason in self.failed]
        lines += [f"Not imported: {row}" for row in self.unmatched]
        if self.kept:
            kept = some([f"{document} {name}" for document, name in self.kept], 20)
            lines.append(f"Kept the project's own label for {kept}. To take the set's, overwrite (--force).")
        runs = ["", self.runs.summary(), self.runs.details()] if self.runs else []
        return "\n".join(lines + self.notes + runs).strip()


@dataclass
class ExportReport:
    path: Path
    documents: int = 0
    labels: int = 0
    unchecked: int = 0
    """Labels that were left out because nobody has checked them."""
    misfits: list[str] = field(default_factory=list)
    """The values that were written though they don't fit their field."""
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        left_out = f" Left out {plural(self.unchecked, 'unchecked label')}." if self.unchecked else ""
        written = f"{plural(self.documents, 'document')} with {plural(self.labels, 'label')}"
        return f"Exported {written} to {self.path}.{left_out}"

    def details(self) -> str:
        return "\n".join(self.notes)


@dataclass
class RunReport:
    run: Run
    unknown_documents: list[str]
    unknown_fields: list[str]
    omitted: list[str]
    """Documents with checked labels and no answers, stored as errors."""
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        stored = f"{plural(self.run.finished, 'document')}, {plural(self.run.errors, 'error')}"
        summary = f"Stored the run {self.run.name}: {stored}."
        if self.unknown_documents:
            summary += f" Skipped {plural(len(self.unknown_documents), 'unknown document')}."
        return summary

    def details(self) -> str:
        lines = listing("Not in the project, so skipped", self.unknown_documents)
        lines += listing("Not in the schema, so stored but not scored", self.unknown_fields)
        lines += listing(
            "Checked but not answered, so counted as errors unless the run is partial (--partial)", self.omitted
        )
        return "\n".join(lines + self.notes)


@dataclass
class RunReports:
    """Of the runs that one import stored."""

    reports: list[RunReport]

    def summary(self) -> str:
        return "\n".join(report.summary() for report in self.reports)

    def details(self) -> str:
        """Returns what holds for every run once, and the rest after each run's name."""
        lines = {report.run.name: report.details().splitlines() for report in self.reports}
        shared = [line for line in next(iter(lines.values())) if all(line in own for own in lines.values())]
        others = [f"{name}: {line}" for name, own in lines.items() for line in own if line not in shared]
        return "\n".join(shared + others)
