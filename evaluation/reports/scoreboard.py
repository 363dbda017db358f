"""A scoreboard: runs in order of the values that pass, with key points written by rule and a log."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from evaluation.comparing import Standing
from evaluation.comparing.paired import difference
from evaluation.reports.casebook import Casebook
from evaluation.scoring.cases import Case
from evaluation.scoring.figures import Figure
from evaluation.scoring.intervals import Share, clustered_share
from projects.store.queries.scoreboards import LogEntry, ScoreboardLog
from projects.truth_and_answers import TruthAndAnswers
from schema.errors import Refusal
from schema.nesting.titles import title_of
from schema.wording import listed, plural

MOST_LOGGED = 50


@dataclass(frozen=True)
class ScoreboardLine:
    """One run on a scoreboard."""

    standing: Standing
    cases: Sequence[Case]
    """One for each graded value, failures first."""
    columns: Mapping[str, Sequence[Case]]
    """Each way of failing, and then what has no verdict, such as errors, by the title of its column."""
    by_document: Mapping[int, tuple[int, int]]
    """How many values of each document passed, and how many were graded."""
    failures: Counter[str]
    """By field."""

    @property
    def name(self) -> str:
        return self.standing.name

    @cached_property
    def passed(self) -> int:
        return sum(passed for passed, _ in self.by_document.values())

    @property
    def share(self) -> Share:
        return clustered_share(self.by_document.values())


class ScoreboardRow(NamedTuple):
    rank: int
    line: ScoreboardLine
    figures: list[Figure]


class Logged(NamedTuple):
    entry: LogEntry
    change: str
    new_set: bool


@dataclass
class Scoreboard:
    title: str
    grader: str
    test_set: str
    passing: str
    """The verdict of a value that passes."""
    timed: bool = False
    lines: list[ScoreboardLine] = field(default_factory=list)
    absent: dict[str, str] = field(default_factory=dict)
    """Why a run is not on it."""
    why_ungraded: str = ""
    """Why a run that gives what it grades, text or boxes, has no grades. Empty if it doesn't apply to any run."""
    notes: list[str] = field(default_factory=list)
    rows: list[ScoreboardRow] = field(default_factory=list)
    log: list[Logged] = field(default_factory=list)
    """The newest first."""
    earlier_entries: int = 0
    unsaved: bool = False

    @property
    def ranked(self) -> list[ScoreboardLine]:
        """The lines, the best first: by count, not share, so that failing on hard pages or skipping them never pays."""
        return sorted(self.lines, key=lambda each: -each.passed)

    @property
    def has_grades(self) -> bool:
        return any(line.cases for line in self.lines)

    def list_cases(self, book: Casebook) -> None:
        passed = [each.passed for each in self.ranked]
        for line in self.ranked:
            columns = {self.passing: line.cases, **line.columns}
            figures = []
            for what, cases in columns.items():
                text = f"{line.passed:,}/{len(cases):,}" if what == self.passing else f"{len(cases):,}"
                title = f"{self.title.lower()} · {'all graded values' if what == self.passing else what}"
                figure = Figure(text, what, title=title)
                figures.append(book.link(figure, line.name, self.title.lower(), cases))
            self.rows.append(ScoreboardRow(passed.index(line.passed) + 1, line, figures))

    def keep_log(self, project: TruthAndAnswers) -> None:
        log = ScoreboardLog(project.owner.database, self.title.lower(), self.grader)
        counts = {
            line.name: {self.passing: line.passed} | {what: len(each) for what, each in line.columns.items()}
            for line in self.lines
        }
        try:
            if not project.covered:  # the log follows the whole set
                log.record(self.test_set, counts)
        except Refusal:
            self.unsaved = True
        logged = _with_changes(
            entry for entry in (*log.entries(), *log.news(self.test_set, counts)) if entry.run in counts
        )
        self.log = logged[::-1][:MOST_LOGGED]
        self.earlier_entries = len(logged[MOST_LOGGED:])

    @property
    def key_points(self) -> list[str]:
        lines = [each for each in self.ranked if each.cases]
        if not lines:
            return []
        points = [self._lead(lines), *_gap(lines), *self._weak_spot(lines[0]), *_uneven_grading(lines)]
        if self.timed:
            points += _fastest_and_cheapest(lines)
        return points

    def _lead(self, lines: Sequence[ScoreboardLine]) -> str:
        best = lines[0]
        level = [each.name for each in lines if each.passed == best.passed]
        if len(level) > 1:
            return (
                f"{listed(level)} share first place, each with {plural(best.passed, 'value')} graded “{self.passing}”."
            )
        verb = "leads, with" if len(lines) > 1 else "has"
        return f"{best.name} {verb} {best.passed:,} of {plural(len(best.cases), 'value')} graded “{self.passing}”."

    def _weak_spot(self, line: ScoreboardLine) -> Iterator[str]:
        failures = line.failures
        for name, number in failures.most_common(1):
            of_all = plural(failures.total(), "failure")
            yield f"{line.name} fails most often on {title_of(name)}: {number:,} of its {of_all}."


def _with_changes(entries: Iterable[LogEntry]) -> list[Logged]:
    """Returns each entry with what has changed since the last of its run."""
    last: dict[str, LogEntry] = {}
    logged = []
    for entry in entries:
        before = last.get(entry.run)
        is_new_set = before is not None and before.test_set != entry.test_set
        logged.append(Logged(entry, _change(before, entry), is_new_set))
        last[entry.run] = entry
    return logged


def _uneven_grading(lines: Sequence[ScoreboardLine]) -> Iterator[str]:
    graded = [{key: number for key, (_, number) in line.by_document.items()} for line in lines]
    if any(each != graded[0] for each in graded):
        counts = ", ".join(f"{line.name} {len(line.cases):,}" for line in lines)
        yield f"The runs were not graded on the same values ({counts}). The order is by the number passed."


def _fastest_and_cheapest(lines: Sequence[ScoreboardLine]) -> Iterator[str]:
    yield from _least(lines, "fastest", lambda each: each.timing.median, lambda each: each.time_text)
    priced = [each for each in lines if not each.standing.timing.unpriced]
    currencies = {each.standing.timing.currency for each in priced if each.standing.timing.cost is not None}
    if len(currencies) == 1:
        yield from _least(priced, "cheapest", _cost, lambda each: each.cost_text)


def _gap(lines: Sequence[ScoreboardLine]) -> Iterator[str]:
    if len(lines) < 2 or lines[0].passed == lines[1].passed:
        return
    first, second = lines[0].by_document, lines[1].by_document
    shared = sorted(first.keys() & second.keys())
    if not shared:
        return
    found = difference(first[key][0] - second[key][0] for key in shared)
    way = "more" if found.net > 0 else "fewer"
    by = f"{abs(found.net):,} {way} than" if found.net else "as many as"
    sure = "more than chance" if found.clear else "too few documents to tell them apart"
    yield f"On the {plural(len(shared), 'document')} that both read, it passes {by} {lines[1].name}: {sure}."


def _cost(standing: Standing) -> float | None:
    return None if standing.timing.cost_per_page is None else float(standing.timing.cost_per_page)


def _least(
    lines: Sequence[ScoreboardLine],
    word: str,
    amount: Callable[[Standing], float | None],
    text: Callable[[Standing], str],
) -> Iterator[str]:
    """Yields a sentence on the run with the least amount, among those for which it is known, if one stands out."""
    known = [line.standing for line in lines if amount(line.standing) is not None]
    known.sort(key=lambda standing: amount(standing) or 0)
    if len(known) > 1 and text(known[0]) != text(known[1]):
        yield f"{known[0].name} is the {word} of the {len(known)} runs with a figure, at {text(known[0])} a page."


def _change(before: LogEntry | None, after: LogEntry) -> str:
    if before is None:
        return "First counted: " + ", ".join(f"{what} {number:,}" for what, number in after.counts.items())
    changed = ((what, before.counts.get(what, 0), number) for what, number in after.counts.items())
    return ", ".join(f"{what} {old:,} → {new:,}" for what, old, new in changed if old != new)
