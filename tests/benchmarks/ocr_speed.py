"""Truthdesk's OCR beside RapidOCR as it comes and Tesseract, on the same pages. See docs/benchmarks.md.

python -m tests.benchmarks.ocr_speed [--count N] [--pages sroie|cord|funsd|tables|huge]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.support.usage import byte_compile, watched

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
TRUTHDESK = [sys.executable, "-c", "from labeler.cli import main; main()"]
STOCK = """
import sys
from pathlib import Path
from rapidocr import RapidOCR
engine = RapidOCR()
for image in Path(sys.argv[1]).iterdir():
    Path(sys.argv[2], image.stem).write_text(" ".join(engine(image).txts or ()), encoding="utf-8")
"""


def spread(paths, count):
    paths = sorted(paths)
    count = min(count, len(paths))
    return [paths[at * len(paths) // count] for at in range(count)]


def sroie(count, folder):
    for path in spread((DATA / "sroie" / "img").iterdir(), count):
        rows = (DATA / "sroie" / "box" / f"{path.stem}.csv").read_text(encoding="utf-8", errors="replace").splitlines()
        yield Path(shutil.copy(path, folder)), " ".join(row.split(",", 8)[8] for row in rows if row.count(",") >= 8)


def cord(count, folder):
    for path in spread((DATA / "cord" / "image").iterdir(), count):
        lines = json.loads((DATA / "cord" / "json" / f"{path.stem}.json").read_bytes())["valid_line"]
        yield Path(shutil.copy(path, folder)), " ".join(word["text"] for line in lines for word in line["words"])


def funsd(count, folder):
    for path in spread((DATA / "funsd" / "testing_data" / "images").iterdir(), count):
        form = json.loads((path.parents[1] / "annotations" / f"{path.stem}.json").read_bytes())["form"]
        yield Path(shutil.copy(path, folder)), " ".join(word["text"] for part in form for word in part["words"])


def tables(count, folder):
    import pymupdf

    for path in spread((DATA / "tables").glob("*.pdf"), count):
        with pymupdf.open(path) as document:
            densest = max(document, key=lambda page: len(page.get_text().split()))
            densest.get_pixmap(dpi=150).save(folder / f"{path.stem}.png")
            yield folder / f"{path.stem}.png", densest.get_text()


def huge(count, folder):
    """Generated, for the memory figure: a scan with fine print all over, and a till roll."""
    from PIL import Image, ImageDraw, ImageFont

    for name, size, height in (("scan", (9000, 9000), 48), ("roll", (600, 40000), 28)):
        image = Image.new("RGB", size, "white")
        draw, font, lines = ImageDraw.Draw(image), ImageFont.load_default(height), []
        for top in range(100, size[1] - 100, 10 * height):
            for left in range(40, size[0] - 400, 2000):
                lines.append(f"Item {len(lines)} costs {top / 100:.2f}")
                draw.text((left, top), lines[-1], "black", font)
        image.save(folder / f"{name}.jpg")
        yield folder / f"{name}.jpg", " ".join(lines)


def ours(images, scratch):
    """The commands as a person types them. The first use's work of preparing the model is counted too."""
    project = scratch / "project"
    os.environ["TRUTHDESK_HOME"] = str(scratch / "home")
    call(*TRUTHDESK, "init", project, "--schema", "receipt")
    call(*TRUTHDESK, "add", project, images)
    call(*TRUTHDESK, "run", project, "--reader", "ocr", "--all", "--timeout", "600")
    return lambda: kept_words(project)


def kept_words(folder):
    from projects.pages.words import cached_words
    from projects.project import Project

    with Project.open(folder) as project:
        pages = {document.name: cached_words(project.source(document), 1) for document in project.documents}
    return {name: " ".join(word.text for word in page.words) for name, page in pages.items()}


def stock(images, scratch):
    call(sys.executable, "-c", STOCK, images, scratch)
    return lambda: texts_in(scratch)


def tesseract(images, scratch):
    """One single-threaded process a core, which is its quickest way."""
    from projects.system.workers import usable_cores

    def read(image):
        call("tesseract", image, scratch / image.stem, "--psm", "4", env=os.environ | {"OMP_THREAD_LIMIT": "1"})

    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(read, images.iterdir()))
    return lambda: texts_in(scratch)


def texts_in(folder):
    return {path.stem: path.read_text(encoding="utf-8") for path in folder.iterdir()}


def call(*command, env=None):
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr[-500:])


def words(text):
    return Counter(text.upper().split())


def main():
    sets = {make.__name__: make for make in (sroie, cord, funsd, tables, huge)}
    engines = {"stock": stock, "truthdesk": ours, "tesseract": tesseract}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=40, help="pages, spread evenly over the set")
    parser.add_argument("--pages", choices=sets, default="sroie")
    parser.add_argument("--engines", choices=engines, nargs="+", default=list(engines))
    options = parser.parse_args()
    byte_compile()
    with tempfile.TemporaryDirectory() as name:
        (images := Path(name, "images")).mkdir()
        truth = {path.stem: words(text) for path, text in sets[options.pages](options.count, images)}
        print(f"{len(truth)} pages of {options.pages}\n")
        print("| Engine | Pages a second | Times stock | CPU seconds a page | Words right | Precision | Peak MB |")
        print("|---|---|---|---|---|---|---|")
        stock_seconds = None
        for engine in (engine for engine in engines if engine in options.engines):
            if engine == "tesseract" and not shutil.which("tesseract"):
                print("| tesseract | not installed |")
                continue
            (scratch := Path(name, engine)).mkdir()
            texts, seconds, cpu, peak = watched(engines[engine], images, scratch)
            found = {page: words(text) for page, text in texts().items()}
            right = sum((truth[page] & found[page]).total() for page in truth)
            true, read = (max(1, sum(page.total() for page in pages.values())) for pages in (truth, found))
            stock_seconds = seconds if engine == "stock" else stock_seconds
            ratio = f"{stock_seconds / seconds:.1f}" if stock_seconds else "-"
            print(
                f"| {engine} | {len(truth) / seconds:.2f} | {ratio} | {cpu / len(truth):.2f} "
                f"| {right / true:.1%} | {right / read:.1%} | {peak:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
