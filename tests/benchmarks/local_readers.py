"""Runs every installed local reader on the SROIE receipts, and prints the matrices of docs/benchmarks.md.

python -m tests.benchmarks.local_readers FOLDER [--readers NAME ...] [--cache FOLDER] [--count N]

Given the same folder again, it goes on where it stopped.
"""

import argparse
import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from evaluation.readers.registry import reader_named
from evaluation.runs.running import resume_run, run_reader
from evaluation.scoring import matrix
from evaluation.scoring.loading import score_run
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.runs import Setup

SROIE = Path(__file__).resolve().parents[3] / "shared" / "data" / "sroie"
LOCAL = ("text", "ocr", "ocr_prepared", "ocr-v4", "tesseract", "combined", "learned")


def import_receipts(folder, count):
    if count is None:
        import_set(folder, SROIE, "sroie", checked_by="SROIE")
        return
    with TemporaryDirectory() as scratch:
        for image in sorted((SROIE / "img").iterdir())[:count]:
            for path in SROIE.glob(f"*/{image.stem}.*"):
                shutil.copy(path, scratch)
        import_set(folder, scratch, "sroie", checked_by="SROIE")


def markdown(header, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def summary(project, run, scores):
    counts, documents = scores.counts(), scores.document_counts()
    timed = [each.seconds / each.pages for each in project.runs.requests(run.id) if not (each.cached or each.error)]
    return (
        f"`{run.name}`",
        f"{counts.correct} of {counts.printed}",
        f"{documents.complete} of {documents.judged}",
        documents.errors,
        f"{median(timed):.2f}" if timed else "not timed",
    )


def outcomes(scores):
    table = matrix.by_outcome(scores)
    return markdown(
        ["Field", *table.columns],
        [[row.title, *(cell[0].text if cell else "" for cell in row.cells)] for row in table.rows],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the project, which is made if it isn't there")
    parser.add_argument("--readers", nargs="+", choices=LOCAL, default=LOCAL)
    parser.add_argument("--cache", type=Path, help="another project's cache folder; pages found there are not timed")
    parser.add_argument("--count", type=int, help="how many receipts; all unless given")
    arguments = parser.parse_args()
    if not SROIE.is_dir():
        sys.exit(f"Skipped: {SROIE} is not here.")
    if arguments.cache and not (arguments.cache / "words").is_dir():
        parser.error(f"{arguments.cache} has no folder named words")
    import_receipts(arguments.folder, arguments.count)
    summaries, matrices = [], []
    with Project.open(arguments.folder) as project:
        if arguments.cache:
            shutil.copytree(arguments.cache / "words", project.cache / "words", dirs_exist_ok=True)
        for name in arguments.readers:
            how_to_get = reader_named(name).missing()
            print(f"Left out {name}: {how_to_get}" if how_to_get else f"Reading with {name}", file=sys.stderr)
            if how_to_get:
                continue
            run = (
                resume_run(project, name) if project.runs.named(name) else run_reader(project, Setup(reader=name), name)
            )
            scores = score_run(project, name)
            summaries.append(summary(project, run, scores))
            matrices.append(f"### `{name}`\n\n{outcomes(scores)}")
    header = ["Reader", "Values correct", "Documents complete", "Errors", "Median seconds a page"]
    print(markdown(header, summaries), *matrices, sep="\n\n")


if __name__ == "__main__":
    main()
