"""Counts DocuBench's answers in which we find no failure just where its publisher does. See docs/benchmarks.md.

python -m tests.benchmarks.docubench [--tasks 13] [--data FOLDER]
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evaluation.files.truths import truth_of_files
from evaluation.files.view import ANSWERS, scored_view
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.field_cases import case, select
from evaluation.scoring.loading import score_run
from evaluation.scoring.outcomes import FAILURES
from evaluation.scoring.scores import Scores

DATA = Path(__file__).resolve().parents[3] / "shared" / "data" / "docubench"


class Judged(NamedTuple):
    task: str
    system: str
    published: float
    failures: list[Case]

    @property
    def agrees(self) -> bool:
        return (self.published == 1) == (not self.failures)


def scored(schema_path: Path, gold_path: Path, answers_path: Path, root: str | None = None) -> Scores:
    return score_run(scored_view(truth_of_files(schema_path, gold_path), answers_path, "json", root), ANSWERS)


def failures(scores: Scores) -> list[Case]:
    """Returns the fields and cells that are not right, those that are undecided or in an error included."""
    found = [case(scores, key) for key in select(scores, Selection(verdicts=(*FAILURES, "error", "undecided")))]
    if tables := scores.tables():
        found += [*tables.errors, *tables.select(Selection(verdicts=("wrong", "missing", "extra", "undecided")))]
    return found


def judged(data: Path, tasks: int | None = None) -> Iterator[Judged]:
    with (data / "published.csv").open(encoding="utf-8") as file:
        published = {row.pop("doc_id"): row for row in csv.DictReader(file)}
    for task in sorted(published)[:tasks]:
        file_name = f"{task}.json"
        for system, score in published[task].items():
            answers = data / "results" / system / file_name
            scores = scored(data / "schemas" / file_name, data / "labels" / file_name, answers, "data")
            yield Judged(task, system, float(score), failures(scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--tasks", type=int, help="only the first so many, by name")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        print(f"Skipped: DocuBench is not in {arguments.data}.")
        return
    answers = list(judged(arguments.data, arguments.tasks))
    for each in answers:
        if not each.agrees:
            print(f"{each.task} {each.system}: published {each.published:.4f}, {len(each.failures)} failures here")
            for failure in each.failures[:5]:
                print(f"    {failure.field} is {failure.verdict}: true {failure.true!r}, read {failure.read!r}")
    perfect = sum(each.published == 1 for each in answers)
    print(f"{sum(each.agrees for each in answers)} of {len(answers)} agree. The publisher gives 1.0 to {perfect}.")


if __name__ == "__main__":
    main()
