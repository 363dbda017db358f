"""A scoreboard: runs in order of the tests that they pass, with key points written by rule and a log."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from evaluation.comparing import Standing
from evaluation.comparing.paired import difference
from evaluation.reports.casebook import Casebook, ReportFigure
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Figure
from evaluation.scoring.intervals import Share, clustered_share
from projects.store.scoreboards import LogEntry, ScoreboardLog
from projects.truth_and_answers import TruthAndAnswers
from schema.errors import Refusal
from schema.wording import plural, some

MOST_LOGGED = 50


@dataclass(frozen=True)
class ScoreboardLine:
    """One run on a scoreboard."""

    standing: Standing
    findings: Sequence[Case]
    """One for each test, failures first."""
    beside: Mapping[str, Sequence[Case]]
    """What has no verdict, such as errors, by the title of its column."""

    @property
    def name(self) -> str:
        return self.standing.name

    @cached_property
    def passed(self) -> int:
        return sum(not each.failed for each in self.findings)

    @cached_property
    def by_document(self) -> dict[int, tuple[int, int]]:
        """Passed, and tests."""
        tests = Counter(each.document_id for each in self.findings)
        passed = Counter(each.document_id for each in self.findings if not each.failed)
        return {key: (passed[key], number) for key, number in tests.items()}

    @property
    def share(self) -> Share:
        return clustered_share(self.by_document.values())


class BoardRow(NamedTuple):
    rank: int
    line: ScoreboardLine
    figures: list[ReportFigure]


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
    """The verdict of a test that is passed."""
    failing: Sequence[str]
    timed: bool = False
    lines: list[ScoreboardLine] = field(default_factory=list)
    absent: dict[str, str] = field(default_factory=dict)
    """Why a run is not on it."""
    notes: list[str] = field(default_factory=list)
    rows: list[BoardRow] = field(default_factory=list)
    log: list[Logged] = field(default_factory=list)
    """The newest first."""
    earlier_entries: int = 0
    unsaved: bool = False

    @property
    def ranked(self) -> list[ScoreboardLine]:
        """By count and not by share, so that failing on hard pages or leaving them out never pays."""
        return sorted(self.lines, key=lambda each: -each.passed)

    def columns(self, line: ScoreboardLine) -> dict[str, Sequence[Case]]:
        failed = {verdict: [each for each in line.findings if each.verdict == verdict] for verdict in self.failing}
        return {**failed, **line.beside}

    def list_cases(self, book: Casebook) -> None:
        passed = [each.passed for each in self.ranked]
        for line in self.ranked:
            columns = {self.passing: line.findings, **self.columns(line)}
            figures = []
            for what, findings in columns.items():
                text = f"{line.passed:,}/{len(findings):,}" if what == self.passing else f"{len(findings):,}"
                title = f"{self.title.lower()} · {'all tests' if what == self.passing else what}"
                figure = Figure(text, what, Selection(), title)
                figures.append(book.show_findings(figure, line.name, self.title.lower(), findings))
            self.rows.append(BoardRow(passed.index(line.passed) + 1, line, figures))

    def keep_log(self, project: TruthAndAnswers) -> None:
        log = ScoreboardLog(project.owner.database, self.title.lower(), self.grader)
        counts = {
            line.name: {self.passing: line.passed} | {what: len(each) for what, each in self.columns(line).items()}
            for line in self.lines
        }
        try:
            if not project.covered:  # the log follows the whole set
                log.record(self.test_set, counts)
        except Refusal:
            self.unsaved = True
        last: dict[str, LogEntry] = {}
        logged = []
        for entry in [*log.entries(), *log.news(self.test_set, counts)]:
            if entry.run in counts:
                before, last[entry.run] = last.get(entry.run), entry
                logged.append(Logged(entry, _change(before, entry), bool(before and before.test_set != entry.test_set)))
        self.log, self.earlier_entries = logged[::-1][:MOST_LOGGED], len(logged[MOST_LOGGED:])

    @property
    def key_points(self) -> list[str]:
        lines = [each for each in self.ranked if each.findings]
        if not lines:
            return []
        points = [self._lead(lines), *_gap(lines), *self._weak_spot(lines[0])]
        if len({frozenset((key, n) for key, (_, n) in each.by_document.items()) for each in lines}) > 1:
            tests = ", ".join(f"{each.name} {len(each.findings):,}" for each in lines)
            points.append(f"The runs were not graded on the same tests ({tests}). The order is by the number passed.")
        if self.timed:
            points += _least(lines, "fastest", lambda each: each.timing.median, lambda each: each.time_text)
            priced = [each for each in lines if not each.standing.timing.unpriced]
            if len({each.standing.timing.currency for each in priced} - {None}) == 1:
                points += _least(priced, "cheapest", _cost, lambda each: each.cost_text)
        return points

    def _lead(self, lines: Sequence[ScoreboardLine]) -> str:
        best = lines[0]
        if len(level := [each.name for each in lines if each.passed == best.passed]) > 1:
            return f"{some(level)} share first place, each with {plural(best.passed, 'value')} graded “{self.passing}”."
        verb = "leads, with" if len(lines) > 1 else "has"
        return f"{best.name} {verb} {best.passed:,} of {plural(len(best.findings), 'value')} graded “{self.passing}”."

    def _weak_spot(self, line: ScoreboardLine) -> Iterator[str]:
        slots = [each.slot for each in line.findings if each.failed and each.slot]
        for name, number in Counter(".".join(filter(None, (s.name, s.column))) for s in slots).most_common(1):
            yield f"{line.name} fails most often on {name}: {number:,} of its {plural(len(slots), 'failure')}."


def _gap(lines: Sequence[ScoreboardLine]) -> Iterator[str]:
    if len(lines) < 2 or lines[0].passed == lines[1].passed:
        return
    first, second = lines[0].by_document, lines[1].by_document
    if not (shared := sorted(first.keys() & second.keys())):
        return
    found = difference(first[key][0] - second[key][0] for key in shared)
    by = f"{abs(found.net):,} {'more' if found.net > 0 else 'fewer'} than" if found.net else "as many as"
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
    """Only among runs for which it is known, and only if one stands out."""
    known = [(number, each.standing) for each in lines if (number := amount(each.standing)) is not None]
    known.sort(key=lambda each: each[0])
    if len(known) > 1 and text(best := known[0][1]) != text(known[1][1]):
        yield f"{best.name} is the {word} of the {len(known)} runs with a figure, at {text(best)} a page."


def _change(before: LogEntry | None, after: LogEntry) -> str:
    if before is None:
        return "First counted: " + ", ".join(f"{what} {number:,}" for what, number in after.counts.items())
    changed = ((what, before.counts.get(what, 0), number) for what, number in after.counts.items())
    return ", ".join(f"{what} {old:,} → {new:,}" for what, old, new in changed if old != new)
