"""Puts a project's state into the words of the Project tab's cards."""

from pathlib import Path
from typing import NamedTuple

from labeler.window.look.theme import Tone
from labeler.window.overview.state import FrozenVersion, ProjectState
from labeler.window.session.lately import Examined, ago
from projects.store.database.backups import REASONS
from schema.nesting.titles import title_of
from schema.runs import Run
from schema.wording import plural, some

_SHOWN = 4


class Fact(NamedTuple):
    what: str
    state: str = ""
    tone: Tone | None = None
    tip: str = ""
    frozen: FrozenVersion | None = None
    """The test set that it is about."""


class Summary(NamedTuple):
    headline: str
    note: str
    facts: list[Fact]


def documents(state: ProjectState) -> Summary:
    schema = state.schema
    names = {
        "Fields": [title_of(field.name) for field in schema.fields],
        "Tables": [title_of(table.name) for table in schema.tables],
        "Classes": [title_of(name) for name in schema.classes],
    }
    facts = [
        Fact(f"{what} ({len(found):,})", some(found, 2), tip=some(found, 40)) for what, found in names.items() if found
    ]
    if not schema.names:
        facts.append(Fact("Fields", "None yet: edit the schema to add some", "open"))
    if not state.documents:
        return Summary("No documents yet", "Add PDFs, scans or photos, or drop them on the window.", facts)
    left = state.documents - state.checked - state.skipped
    progress = [
        Fact("Checked", f"{state.checked:,}", "good"),
        Fact("Still to do", f"{left:,}", "open" if left else None),
    ]
    if state.skipped:
        progress.append(Fact("Skipped", f"{state.skipped:,}", "muted"))
    return Summary(plural(state.documents, "document"), plural(state.pages, "page"), progress + facts)


def imports(state: ProjectState) -> Summary:
    facts = _first([_run(run) for run in reversed(state.runs)], "runs")
    if last := state.imported:
        facts.insert(0, Fact("Labels last imported", f"{last.format}, {ago(last.at)}", tip=last.path))
    if not state.runs:
        return Summary("No runs yet", "Bring in labels that you have, or a system's answers to score.", facts)
    return Summary(plural(len(state.runs), "run"), "A run is one system's answers. The Evaluate tab scores it.", facts)


def _run(run: Run) -> Fact:
    if run.state != "complete":
        return Fact(run.name, f"⚠ {run.finished:,} of {run.planned:,} read", "warning")
    if run.errors:
        return Fact(run.name, f"{plural(run.finished, 'document')}, {plural(run.errors, 'error')}", "bad")
    return Fact(run.name, plural(run.finished, "document"))


def exports(state: ProjectState) -> Summary:
    facts = []
    if state.partly_checked:
        facts.append(Fact(f"Also {plural(state.partly_checked, 'unfinished document')}", "Only the checked labels"))
    if last := state.exported:
        facts += [
            Fact("Last export", f"{plural(last.documents, 'document')}, {ago(last.at)}"),
            Fact(last.format, Path(last.path).name, tip=last.path),
            Fact("Since then", *_edited(state.edited_since_export)),
        ]
    else:
        facts.append(Fact("Last export", "None from this computer", "muted"))
    note = "With their line items, as CSV, Excel, JSON or another tool's format."
    if state.schema.checks_needed > 1:
        note = f"A label goes out once {state.schema.checks_needed} people have checked it."
    if not state.checked:
        return Summary("No document is fully checked", "Finish one in the Label tab, and it is ready to export.", facts)
    return Summary(f"{plural(state.checked, 'checked document')} to export", note, facts)


def _edited(documents: int) -> tuple[str, Tone]:
    return (f"{plural(documents, 'document')} edited", "open") if documents else ("No label edited", "good")


def test_sets(state: ProjectState) -> Summary:
    note = "Frozen copies of the checked labels keep scores comparable."
    headline = plural(len(state.versions), "frozen version") if state.versions else "None frozen yet"
    return Summary(headline, note, [_version(each) for each in reversed(state.versions)])


def _version(frozen: FrozenVersion) -> Fact:
    version = frozen.version
    what = f"{version.name} · {plural(version.documents, 'document')}"
    tip = f"{version.title}, frozen {ago(version.frozen)} in {frozen.folder or version.path}"
    if frozen.folder is None:
        return Fact(what, "⚠ Its folder is gone", "warning", tip)
    if frozen.edited is None:
        return Fact(what, f"Frozen {ago(version.frozen)}", None, tip, frozen)
    edited, tone = _edited(frozen.edited)
    return Fact(what, f"{edited} since", tone, tip, frozen)


def team(state: ProjectState) -> Summary:
    people = [Fact(name, f"Has checks in {plural(documents, 'document')}") for name, documents in state.checkers]
    facts = _first(people, "people")
    if state.packages:
        out = [package for package, is_merged in state.packages if not is_merged]
        lines = [f"{each.name} ({plural(each.documents, 'document')}, split {ago(each.at)})" for each in out]
        counts = f"{len(out):,} out, {len(state.packages) - len(out):,} merged"
        facts.append(Fact("Work packages", counts, "open" if out else "good", some(lines, 20)))
        if out:
            facts.append(Fact("Still out", some([each.name for each in out], 3), tip=some(lines, 20)))
    waiting = state.disagreements
    facts.append(Fact("Open disagreements", f"{waiting:,}" if waiting else "None", "open" if waiting else "muted"))
    if state.questions:
        facts.append(Fact("Open questions", f"{state.questions:,}", "open"))
    if state.package_of:
        note = "When you have finished, pack it and send it back."
        return Summary(f"A work package of {state.package_of}", note, facts)
    headline = {0: "Nobody has checked yet", 1: "1 person"}.get(len(people), f"{len(people):,} people")
    return Summary(headline, "Share out documents as work packages, and merge them back.", facts)


def safety(state: ProjectState, examined: Examined | None) -> Summary:
    if examined is None:
        health = Fact("Health", "Not checked yet", "muted")
    elif examined.problems:
        health = Fact("Health", f"{plural(examined.problems, 'problem')}, found {ago(examined.at)}", "bad")
    else:
        health = Fact("Health", f"Sound, checked {ago(examined.at)}", "good")
    note = "Every edit is saved at once. Backups are made as you work."
    if not state.backups:
        return Summary("No backup yet", note, [health])
    latest, megabytes = state.backups[0], sum(each.size for each in state.backups) / 1e6
    kept = Fact("Backups kept", f"{len(state.backups):,} ({megabytes:,.1f} MB)")
    return Summary(
        f"Backed up {ago(latest.at)}",
        note,
        [Fact("Reason for the latest", REASONS.get(latest.reason, "")), kept, health],
    )


def _first(facts: list[Fact], what: str) -> list[Fact]:
    if len(facts) <= _SHOWN:
        return facts.copy()
    shown, rest = facts[: _SHOWN - 1], facts[_SHOWN - 1 :]
    return [*shown, Fact(f"and {len(rest):,} more {what}", tip=some([each.what for each in rest], 40))]
