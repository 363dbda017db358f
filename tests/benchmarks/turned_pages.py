"""Reads the same SROIE receipts upright, turned and skewed, and compares the values correct. See docs/benchmarks.md.

python -m tests.benchmarks.turned_pages [--count N] [--skip N] [--reader NAME]
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from evaluation.runs.running import run_reader
from evaluation.scoring.loading import score_run
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.runs import Setup

SROIE = Path(__file__).resolve().parents[3] / "shared" / "data" / "sroie"
ANGLES = {"upright": 0, "turned by 90": 90, "turned by 180": 180, "turned by 270": 270, "skewed by 10": 10}
MOST_POINTS_LOST = 2


def turned_set(images, degrees, folder):
    """Skews alternate in direction. All are saved alike, so that only the angle differs."""
    for part in ("img", "key", "box"):
        (folder / part).mkdir(parents=True)
    for number, path in enumerate(images):
        angle = -degrees if degrees % 90 and number % 2 else degrees
        with Image.open(path) as image:
            turned = image.convert("RGB").rotate(-angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        turned.save(folder / "img" / path.name, quality=100, subsampling=0)
        # Places aren't scored here. The box files only spare the import its own OCR.
        for part in ("key", "box"):
            for text in (SROIE / part).glob(f"{path.stem}.*"):
                shutil.copy(text, folder / part)
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, help="how many receipts; all unless given")
    parser.add_argument("--skip", type=int, default=0, help="how many to pass over first")
    parser.add_argument("--reader", default="ocr_prepared")
    arguments = parser.parse_args()
    if not SROIE.is_dir():
        sys.exit(f"Skipped: {SROIE} is not here.")
    distinct = {path.read_bytes(): path for path in sorted((SROIE / "img").iterdir())}
    images = list(distinct.values())[arguments.skip :][: arguments.count]
    print("| Pages | Values correct | Points from upright |\n|---|---|---|")
    shares = {}
    for title, degrees in ANGLES.items():
        with TemporaryDirectory() as scratch:
            folder = Path(scratch) / "project"
            import_set(folder, turned_set(images, degrees, Path(scratch) / "set"), "sroie", checked_by="SROIE")
            with Project.open(folder) as project:
                run_reader(project, Setup(reader=arguments.reader), "run")
                counts = score_run(project, "run").counts()
        shares[title] = 100 * counts.correct / (values := counts.printed + counts.error)
        print(f"| {title} | {counts.correct} of {values} | {shares[title] - shares['upright']:+.1f} |", flush=True)
    if shares["upright"] - min(shares.values()) > MOST_POINTS_LOST:
        sys.exit(f"More than {MOST_POINTS_LOST} points were lost.")


if __name__ == "__main__":
    main()
