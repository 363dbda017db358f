"""Reading one reader's answers to a truth that is in no project."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from evaluation.files.truths import GivenTruth
from projects.formats.answers.answer_lines import AnswerLines
from projects.formats.answers.json_answers import AnswersSource, JsonAnswers
from projects.formats.answers.json_files import object_in
from projects.formats.answers.storing import NO_OBJECT, OMITTED
from projects.formats.set_files import is_json
from projects.system.parking import Fetched, ParkedDict
from schema.answers import Reading
from schema.errors import Refusal

FORMATS = ("json", "jsonl")


class GivenAnswers(NamedTuple):
    readings: Mapping[str, Reading]
    """By the truth's name for a document. An answer to any other keeps its own."""
    warnings: list[str]
    notes: list[str]
    """Which members gave the time and the cost."""
    lacking: str = NO_OBJECT
    """The error of a document that has no answer."""


def given_answers(truth: GivenTruth, source: AnswersSource, format: str | None, root: str | None) -> GivenAnswers:
    """Reads answers in the schema's shape (`json`) or as lines (`jsonl`). Without a format, the paths tell."""
    if format is not None and format.lower() not in FORMATS:
        raise Refusal(f"With no project, the formats are {' and '.join(FORMATS)}. Store others with import-run.")
    if not isinstance(source, str | Path):
        return _shaped(truth, JsonAnswers(source, truth.catalogue), root)
    path = Path(source)
    if (format or _likely_format(truth, path, root)).lower() == "jsonl":
        return _lines(truth, path, root)
    is_pair = truth.is_one_file and path.is_file() and is_json(path)
    if is_pair and (problem := object_in(path, path.name).problem):
        broken = Reading(error=f"The answer can't be read. {path.name}: {problem}.")
        return GivenAnswers(dict.fromkeys(truth.truths, broken), [], [])
    return _shaped(truth, JsonAnswers(path, truth.catalogue), root, is_pair=is_pair)


def _likely_format(truth: GivenTruth, path: Path, root: str | None) -> str:
    return "json" if root or path.is_dir() or (truth.is_gold and is_json(path)) else "jsonl"


def _shaped(truth: GivenTruth, answers: JsonAnswers, root: str | None, *, is_pair: bool = False) -> GivenAnswers:
    if is_pair and len(answers.names) == 1:
        documents, warnings = dict(zip(answers.names, truth.truths, strict=True)), list[str]()
    else:
        documents, warnings = truth.named(answers.names, answers.path)
    read = answers.read(truth.schema, _classes(truth, documents), root)
    return GivenAnswers(_renamed(read.readings, documents), warnings + read.warnings, read.notes)


def _lines(truth: GivenTruth, path: Path, root: str | None) -> GivenAnswers:
    if root:
        raise Refusal("A root is for answers in the schema's shape (--format json).")
    lines = AnswerLines(path)
    documents, warnings = truth.named(lines.names, path)
    readings = ParkedDict(lines.readings(truth.schema, _classes(truth, documents)))
    return GivenAnswers(_renamed(readings, documents), warnings, [], OMITTED)


def _classes(truth: GivenTruth, documents: dict[str, str]) -> dict[str, str | None]:
    if not truth.schema.class_field:
        return dict.fromkeys(documents)
    return {name: truth.truths[document].class_name(truth.schema) for name, document in documents.items()}


def _renamed(readings: Mapping[str, Reading], documents: dict[str, str]) -> Mapping[str, Reading]:
    given_as = {documents.get(name, name): name for name in readings}
    return Fetched(given_as, lambda name: readings[given_as[name]])
