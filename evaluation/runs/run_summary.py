"""What a run did, what it took and what it left."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evaluation.runs.figures import Sweep, Timing, phase, significant
from evaluation.runs.repeats import RepeatChange, changes
from evaluation.scoring.loading import score_run
from evaluation.scoring.scores import Counts, ScoredDocumentCounts
from projects.project import Project
from projects.system.text_table import text_table
from schema.answers import Reply
from schema.model import Shape
from schema.runs import FIRST, Request, Round, Run
from schema.wording import plural, some

_SHOWN_LINES = 20


class ListedRunJson(Shape):
    name: str
    reader: str
    state: str
    started: str
    planned: int
    finished: int
    errors: int


class RepeatJson(Shape):
    repeat: int
    totals: dict[str, Any]
    documents: dict[str, int]


class RunJson(ListedRunJson):
    setup: dict[str, Any]
    settings: dict[str, Any]
    concurrency: int | None
    prompt: str | None
    packages: dict[str, str]
    models: dict[str, str]
    machine: str | None
    resumed: list[dict[str, Any]]
    unfinished: list[str]
    errors_by_cause: dict[str, list[str]]
    timing: Timing
    repeats: list[RepeatJson]
    changes: list[RepeatChange]
    sweeps: list[Sweep]
    notes: list[str]


@dataclass(frozen=True)
class Repeat:
    number: int
    counts: Counts
    documents: ScoredDocumentCounts


@dataclass(frozen=True)
class RunSummary:
    run: Run
    timing: Timing
    unfinished: list[str]
    """The names of the documents that some repeat or sweep has yet to read."""
    errors: dict[str, list[str]]
    """Documents' names by cause, the commonest first. A sweep's errors are counted in the sweep."""
    packages: dict[str, str]
    models: dict[str, str]
    """As recorded at the start. `replied` is what the endpoint called itself, and `recognisers` what else read."""
    repeats: list[Repeat]
    """Empty for a run that reads once."""
    changes: list[RepeatChange]
    sweeps: list[Sweep]
    notes: list[str]
    """What makes these figures less than they seem."""

    @property
    def prompt(self) -> str | None:
        return self.run.record.get("prompt")

    def to_json(self) -> dict[str, Any]:
        run = self.run
        repeats = [
            RepeatJson(repeat=each.number, totals=each.counts.to_json(), documents=each.documents._asdict())
            for each in self.repeats
        ]
        return RunJson(
            **listed(run),
            setup=run.setup.model_dump(mode="json"),
            settings=run.record.get("settings", {}),
            concurrency=run.concurrency,
            prompt=self.prompt,
            packages=self.packages,
            models=self.models,
            machine=run.record.get("machine"),
            resumed=run.record.get("resumed", []),
            unfinished=self.unfinished,
            errors_by_cause=self.errors,
            timing=self.timing,
            repeats=repeats,
            changes=self.changes,
            sweeps=self.sweeps,
            notes=self.notes,
        ).as_json()

    def _facts(self) -> dict[str, str]:
        run, timing = self.run, self.timing
        settings = run.record.get("settings", run.setup.options)
        facts = {
            "Run": f"{run.name}, {run.state}: {run.finished:,} of {plural(run.planned, 'document')} read",
            "Started": run.started,
            "Setup": _pairs(run.setup.model_dump(mode="json", exclude={"options", "prices"}, exclude_none=True)),
            "Settings": _pairs({name: json.dumps(value, ensure_ascii=False) for name, value in settings.items()}),
            "Prices": run.setup.prices and _pairs(run.setup.prices.model_dump(mode="json", exclude_none=True)),
            "Packages": _pairs(self.packages),
            "Models": _pairs(self.models),
            "Machine": run.record.get("machine"),
            "At once": run.concurrency,
            "Time": timing.time_text,
            "Tokens": timing.tokens_text,
            "Cost": timing.cost_text,
            "Unfinished": self.unfinished and some(self.unfinished),
        }
        return {name: str(value) for name, value in facts.items() if value}

    def text(self) -> str:
        parts = [
            text_table(list(self._facts().items()), widths=[10]),
            _part("Errors", [f"{len(names):,}  {cause}  ({some(names)})" for cause, names in self.errors.items()]),
            self.rounds_text(),
            "\n".join(self.notes),
            self.prompt and f"Prompt\n{self.prompt}",
        ]
        return "\n\n".join(filter(None, parts))

    def rounds_text(self) -> str:
        """Describes the repeats and the sweeps, if there are any."""
        changed = _part("Changed between repeats", list(map(_change_line, self.changes)))
        parts = [
            _part("Repeats", list(map(_repeat_line, self.repeats))),
            changed or ("No answer changed between repeats." if self.repeats else ""),
            _part("Sweeps", list(map(_sweep_line, self.sweeps))),
        ]
        return "\n\n".join(filter(None, parts))


def listed(run: Run) -> dict[str, Any]:
    """Returns a run's line in a list of runs."""
    return ListedRunJson(
        name=run.name,
        reader=run.setup.reader,
        state=run.state,
        started=run.started,
        planned=run.planned,
        finished=run.finished,
        errors=run.errors,
    ).as_json()


def timing(project: Project, name: str) -> Timing:
    run = project.runs.get(name)
    return Timing.of(run, project.runs.requests(run.id, raw=False))


def summarise(project: Project, name: str) -> RunSummary:
    run = project.runs.get(name)
    requests = project.runs.requests(run.id, raw=False)
    waiting = {each: project.runs.unfinished(run.id, each) for each in run.rounds}
    unfinished = project.documents.many(sorted({each for ids in waiting.values() for each in ids}))
    return RunSummary(
        run=run,
        timing=Timing.of(run, requests),
        unfinished=[document.name for document in unfinished],
        errors=_errors(project, run),
        packages=run.record.get("packages", {}),
        models=run.record.get("models", {}) | _models_used(requests),
        repeats=_scored_repeats(project, run),
        changes=list(changes(project, run)),
        sweeps=[Sweep.of(level, requests, len(waiting[Round(sweep=level)])) for level in run.measure],
        notes=[*_notes(run), *_unread(project, requests)],
    )


def _models_used(requests: list[Request]) -> dict[str, str]:
    replied = {each.reply.model for each in requests if each.reply and each.reply.model}
    recognisers = {name for each in requests for name in each.recognisers}
    used = {"replied": replied, "recognisers": recognisers}
    return {key: ", ".join(sorted(names)) for key, names in used.items() if names}


def _scored_repeats(project: Project, run: Run) -> list[Repeat]:
    if run.repeats == 1:
        return []
    repeats = []
    for number in range(1, run.repeats + 1):
        scores = score_run(project, run.name, number)
        repeats.append(Repeat(number, scores.counts(), scores.document_counts()))
    return repeats


def export_requests(project: Project, name: str) -> str:
    """Returns JSON Lines: one object for each request, retries included, in the order in which they finished."""
    run = project.runs.get(name)
    requests = project.runs.requests(run.id)
    names = {each.id: each.name for each in project.documents.many(sorted({each.document_id for each in requests}))}
    lines = []
    for request in requests:
        record = {"run": run.name, "document": names.get(request.document_id), "phase": phase(run, request)}
        record |= request.model_dump(mode="json", exclude={"document_id", "reply", "cost"})
        cost = None if request.cost is None else float(request.cost)
        lines.append(json.dumps({**record, "cost": cost, **(request.reply or Reply()).model_dump(mode="json")}) + "\n")
    return "".join(lines)


def _errors(project: Project, run: Run) -> dict[str, list[str]]:
    causes: dict[str, dict[str, None]] = {}
    for repeat in range(1, run.repeats + 1):
        errors = project.runs.errors(run.id, Round(repeat))
        for document in project.documents.many(list(errors)):
            cause = re.split(r"[.:]\s|\n", errors[document.id], maxsplit=1)[0].rstrip(".")
            causes.setdefault(cause, {})[document.name] = None
    return {cause: list(names) for cause, names in sorted(causes.items(), key=lambda item: -len(item[1]))}


def _notes(run: Run) -> Iterator[str]:
    if run.measure and run.errors and run.state != "complete":
        yield (
            f"The warm-up failed for {plural(run.errors, 'document')}, which stops the sweeps. "
            "Run the failed documents again (--failed), then resume (--resume)."
        )
    if run.measure and run.planned < run.measure[-1]:
        yield f"With {plural(run.planned, 'document')}, no sweep can have {run.measure[-1]} requests under way at once."
    for later in run.record.get("resumed", []):
        differing = [key for key, value in later.items() if key != "at" and value != run.record.get(key)]
        if differing:
            yield f"When it was resumed at {later['at']}, these differed from its start: {', '.join(differing)}."


def _unread(project: Project, requests: list[Request]) -> Iterator[str]:
    """Yields each notice once, with the documents whose last reading gave it."""
    latest = {each.document_id: each.notices for each in requests if each.round == FIRST}
    names: dict[str, list[str]] = {}
    for document in project.documents.many(sorted(key for key, notices in latest.items() if notices)):
        for notice in latest[document.id]:
            names.setdefault(notice, []).append(document.name)
    for notice, documents in names.items():
        yield f"In {some(documents)}: {notice}"


def _pairs(named: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in named.items())


def _part(title: str, lines: list[str]) -> str:
    more = [f"and {len(lines) - _SHOWN_LINES:,} more (--json lists all)"] if len(lines) > _SHOWN_LINES else []
    return "\n  ".join([title, *lines[:_SHOWN_LINES], *more]) if lines else ""


def _repeat_line(repeat: Repeat) -> str:
    counts, documents = repeat.counts, repeat.documents
    return (
        f"{repeat.number}: {counts.correct:,} of {counts.printed:,} correct, {counts.wrong:,} wrong, "
        f"{counts.missing:,} missing, {counts.invented:,} invented; "
        f"{documents.complete:,} of {documents.judged:,} documents complete, {plural(documents.errors, 'error')}"
    ) + (f", {documents.unread:,} unread" if documents.unread else "")


def _change_line(change: RepeatChange) -> str:
    values = (
        json.dumps(value, ensure_ascii=False) if answered else "(no reading)"
        for value, answered in zip(change.values, change.answered, strict=True)
    )
    return f"{change.document}, {change.field}: {', '.join(values)}"


def _sweep_line(sweep: Sweep) -> str:
    if not sweep.requests:
        return f"{sweep.concurrency} at once: not run"
    figures = (
        f"{significant(sweep.median)} s a request (median), {significant(sweep.p95)} s (95th percentile), "
        f"{significant(sweep.pages_per_second)} pages a second"
    )
    return (
        f"{sweep.concurrency} at once: {'not timed' if sweep.median is None else figures}; "
        f"{plural(sweep.requests, 'request')}, {plural(sweep.errors, 'error')}"
    ) + (f", {sweep.unfinished:,} unfinished" if sweep.unfinished else "")
