"""A model's opinion of each reading, by the project's rubric. It is advisory, and no other figure uses it."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import Field

from evaluation.metrics.text.models import GradingModel, ModelOptions, json_in, prompt, request_key, short_text
from evaluation.metrics.text.printed import WHOLE, ReadDocuments
from evaluation.readers.vision.client import Failed
from evaluation.scoring.cases import Case
from projects.store.grades import Grades
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.documents import Document
from schema.errors import Refusal
from schema.model import Shape
from schema.runs import Run
from schema.wording import plural

CAVEAT = "Advisory: a model's opinion of the text alone. It is not accuracy, and no other figure uses it."
LOWEST, HIGHEST = 1, 5


class Options(ModelOptions):
    judge: str = Field(default="", description="The name of the vision setup whose model judges.")
    rubric: str | None = Field(default=None, description="A new rubric, which is saved in the project.")


class JudgeOpinionJson(Shape):
    """Either an error, or a score and its reason."""

    error: str | None = None
    score: int | None = None
    why: str = ""


class JudgedJson(Shape):
    advisory: bool
    note: str
    judge: str
    rubric: str
    mean: float | None
    judged: int
    errors: int
    unjudged: int
    per_document: dict[str, JudgeOpinionJson]


class JudgeOpinion(NamedTuple):
    document: Document
    score: int | None = None
    why: str = ""
    error: str | None = None

    @property
    def case(self) -> Case:
        without_score = "error" if self.error else "unjudged"
        verdict = f"advisory {self.score}/{HIGHEST}" if self.score else without_score
        failed = self.score != HIGHEST
        return Case(self.document.id, self.document.name, None, verdict, failed, why=self.error or self.why)

    def shape(self) -> JudgeOpinionJson:
        return JudgeOpinionJson(error=self.error) if self.error else JudgeOpinionJson(score=self.score, why=self.why)


@dataclass(frozen=True)
class Judged:
    judge: str
    rubric: str
    opinions: list[JudgeOpinion]

    @property
    def scores(self) -> list[int]:
        return [each.score for each in self.opinions if each.score]

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def errors(self) -> int:
        return sum(each.error is not None for each in self.opinions)

    @property
    def unjudged(self) -> int:
        return len(self.opinions) - len(self.scores) - self.errors

    @property
    def cases(self) -> list[Case]:
        return [each.case for each in sorted(self.opinions, key=lambda each: each.score or HIGHEST - 0.5)]

    def to_json(self) -> dict[str, Any]:
        return JudgedJson(
            advisory=True,
            note=CAVEAT,
            judge=self.judge,
            rubric=self.rubric,
            mean=self.mean,
            judged=len(self.scores),
            errors=self.errors,
            unjudged=self.unjudged,
            per_document={each.document.name: each.shape() for each in self.opinions},
        ).as_json()

    def text(self) -> str:
        mean = "none" if self.mean is None else f"{self.mean:.2f} of {HIGHEST}"
        lines = [
            f"Judge's score (advisory): {mean}, over {plural(len(self.scores), 'reading')}",
            f"Judge: {self.judge}",
        ]
        if self.unjudged:
            lines.append(f"Not judged yet: {plural(self.unjudged, 'reading')}")
        errors = Counter(each.error for each in self.opinions if each.error)
        lines += [f"Error, {plural(number, 'reading')}: {why}" for why, number in errors.most_common()]
        return "\n".join([*lines, CAVEAT])


def rubric_of(project: TruthAndAnswers) -> str:
    return Grades(project.owner.database).rubric or prompt("rubric").strip()


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> Judged:
    if not options.judge:
        raise Refusal("Name the vision setup whose model is to judge (--set judge=NAME).")
    model = GradingModel(project, run, options.judge, options)
    documents = ReadDocuments(project, run)
    if options.rubric is not None:
        Grades(project.owner.database).save_rubric(options.rubric)
    rubric = rubric_of(project)
    opinions = []
    instructions = prompt("judge").replace("{{rubric}}", rubric)
    for read in documents.each(monitor, "Judging readings"):
        if read.error is not None:
            opinions.append(JudgeOpinion(read.document, error=f"The reader failed: {read.error}"))
            continue
        text = read.text(WHOLE)
        key = request_key(instructions, text)
        if model.needs(key):
            model.ask([key], instructions, {"text": text}, _opinion, monitor)
        stored = model.stored.get(key, {"why": "It hasn't been judged by this rubric."})
        error = f"The judge failed: {stored['error']}" if "error" in stored else None
        opinions.append(JudgeOpinion(read.document, stored.get("score"), stored.get("why", ""), error))
    return Judged(model.title, rubric, opinions)


def _opinion(reply: str) -> list[dict[str, Any]]:
    score = short_text(json_in(reply, "score")).removesuffix(".0")
    if score not in map(str, range(LOWEST, HIGHEST + 1)):
        raise Failed(f"The score {score[:20]} is no whole number from {LOWEST} to {HIGHEST}.")
    try:
        why = short_text(json_in(reply, "why"))
    except Failed:
        why = ""
    return [{"score": int(score), "why": why}]
