"""Thresholds that a run must meet. Each judges the figure that it names, or is refused."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from evaluation.comparing.cells import unasked_titles
from evaluation.comparing.gates.checks import Gate, GateCheck, undecided, unfinished
from evaluation.comparing.gates.limits import JsonFigure, Limit, figure_at, figure_check
from evaluation.comparing.gates.ratios import Gating, Ratio, Scored, gating
from evaluation.scoring.scores import Scores
from schema.errors import Refusal
from schema.runs import Run
from schema.wording import plural, some

NAMED = ("min_correct", "min_complete", "max_invented", "max_wrong", "max_errors")
_SEE_ERRORS = ("min_correct", "min_complete", "max_errors")
_Held = list[tuple[Limit, JsonFigure]]


class Thresholds:
    """The limits for a run: those in `NAMED`, and `min` and `max`, which map figures of the JSON result to numbers."""

    def __init__(self, given: Mapping[str, Any] | None = None) -> None:
        self.named: dict[str, Limit] = {}
        self.figures: list[tuple[str, Limit]] = []
        for key, value in (given or {}).items():
            if key in ("min", "max") and isinstance(value, Mapping):
                self.figures += [(str(path), Limit.parse(f"{key} {path}", each)) for path, each in value.items()]
            elif key not in NAMED:
                raise Refusal(
                    f"There is no threshold {key}. There are {', '.join(NAMED)}, and the mappings min and max."
                )
            elif value is not None:
                self.named[key] = _named_limit(key.replace("_", "-"), value)

    def __bool__(self) -> bool:
        return bool(self.named or self.figures)

    def require_fit(self, metric: str | None) -> None:
        """Refuses a named threshold that the metric has no figure for."""
        for key, limit in self.named.items():
            if key not in gating(metric).thresholds:
                raise Refusal(
                    f"The metric {metric} has no figure for {limit.name}. Name one of its own with --min FIGURE=N or "
                    f"--max FIGURE=N, or hold the run to {limit.name} without --metric."
                )

    def gate(
        self, scores: Scores, result: Mapping[str, Any], run: Run | None = None, metric: str | None = None
    ) -> Gate:
        self.require_fit(metric)
        rules = gating(metric)
        scored = Scored(scores, result)
        ratios = rules.ratios(scored)
        figures = [(limit, figure_at(result, path)) for path, limit in self.figures]
        checks = list(unfinished(run)) if run else []
        checks += _in_doubt(rules, scored)
        checks += self._not_asked(rules, scores)
        checks += self._failed_documents(rules, ratios["max_errors"][0], figures)
        for key, limit in self.named.items():
            checks += [_ratio_check(limit, each) for each in _held_ratios(limit, ratios[key], figures)]
        for limit, figure in figures:
            checks.append(figure_check(limit, figure, _judges_scale() if figure.steps == [rules.on_scale] else None))
        return Gate(checks)

    def _failed_documents(self, rules: Gating, errors: Ratio, figures: _Held) -> Iterator[GateCheck]:
        """Yields a failed check if every document failed, or if some did and no threshold sees that."""
        if errors.hits == errors.total:
            yield GateCheck("scored", False, "nothing was scored: no document has a checked label and an answer.")
        elif errors.hits and self._overlooks_errors(rules, figures):
            cause = f"{errors.hits:,} of {plural(errors.total, 'document')} failed, which these thresholds don't see."
            yield GateCheck("errors", False, f"{cause} Say how many may fail with --max-errors.")

    def _not_asked(self, rules: Gating, scores: Scores) -> Iterator[GateCheck]:
        """Yields a failed check if the run was not asked for something, unless all thresholds are on other fields."""
        titles = _unasked(rules, scores)
        asked = {field.name for field in scores.schema.fields} - titles
        is_apart = self.named.keys() <= {"max_errors"} and all(_field_of(path) in asked for path, _ in self.figures)
        if titles and not is_apart:
            yield GateCheck(
                "coverage", False, f"the run was not asked for {some(sorted(titles))}. Run the reader again."
            )

    def _overlooks_errors(self, rules: Gating, figures: _Held) -> bool:
        """Returns whether failing on a document could help a run to meet a threshold, and none limits the failures."""
        limits_errors = any(not limit.is_least and each.steps[-1] == "errors" for limit, each in figures)
        if limits_errors or any(key in self.named for key in _SEE_ERRORS):
            return False
        return bool(self.named) or not all(_falls_with_errors(rules, *each) for each in figures)


def _unasked(rules: Gating, scores: Scores) -> set[str]:
    """Returns the checked fields, tables and columns that the metric rests on, and the run was not asked for."""
    titles: set[str] = set()
    if rules.by_verdicts or rules.needs_asking:
        titles.update(*map(unasked_titles, scores.documents.values()))
    if rules.only_tables:
        titles.difference_update(*(document.unasked for document in scores.documents.values()))
    return titles


def _field_of(path: str) -> str:
    """Returns the field that a path such as fields.total.correct is about, if it is about one."""
    return path.split(".")[1] if path.startswith("fields.") else ""


def _falls_with_errors(rules: Gating, limit: Limit, figure: JsonFigure) -> bool:
    of_documents = figure.steps[-3:-1] == ["shares", "complete"]
    return limit.is_least and (figure.is_count or rules.counts_errors or of_documents)


def _in_doubt(rules: Gating, scored: Scored) -> Iterator[GateCheck]:
    if rules.by_verdicts:
        yield from undecided(scored.counts.undecided, scored.tables.undecided, "the run")
    number = scored.result[rules.pending] if rules.pending else 0
    if number:
        yield GateCheck("graded", False, f"the model has yet to grade {number:,}. Score again without --set ask=false.")


def _judges_scale() -> tuple[int, int]:
    from evaluation.metrics.text.judge import HIGHEST, LOWEST

    return LOWEST, HIGHEST


def _named_limit(name: str, given: object) -> Limit:
    limit = Limit.parse(name, given)
    if not limit.is_whole:
        limit.require_share()
    elif limit.is_least and limit.number == 1:
        raise Refusal(f"{name} 1 could mean one or all. For all, write 100%.")
    return limit


def _held_ratios(limit: Limit, ratios: list[Ratio], figures: _Held) -> list[Ratio]:
    """Returns the ratios that the limit applies to.

    A least count can't stand for both the values and the cells, so the cells then need a minimum of their own.
    """
    if len(ratios) == 1 or not (limit.is_least and limit.is_whole):
        return ratios
    if not any(other.is_least and figure.steps[0] == "tables" for other, figure in figures):
        raise Refusal(
            f"{limit.name} {limit.written} is a count of values, and the set has checked tables too. Give a share, "
            "which holds both, or add a minimum for the cells, as in --min tables.cells.match=N."
        )
    return ratios[:1]


def _ratio_check(limit: Limit, ratio: Ratio) -> GateCheck:
    hits, total, words = ratio
    if not total and (limit.is_least or (limit.number and not limit.is_whole)):
        return GateCheck(limit.name, False, f"0 of 0 {words}: there are none to judge.")
    part = Fraction(hits, total or 1)
    if limit.is_whole:
        wanted = f"a count of {limit.bound} {limit.number}"
    else:
        wanted = f"{limit.bound} {float(limit.number * 100):g}%"
    passed = limit.allows(hits if limit.is_whole else part)
    return GateCheck(
        limit.name, passed, f"{hits:,} of {total:,} {words} ({float(part * 100):.6g}%); it takes {wanted}."
    )
