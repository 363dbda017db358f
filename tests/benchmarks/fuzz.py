"""Fuzzes the parsers with changed copies of generated samples. Run: python -m tests.benchmarks.fuzz --seconds 60

Anything but success or a Refusal is a fault. So is an input that takes seconds, a refusal that changed the project,
and a success after which the project can't be read back or scored. Each input has its own seed: a fault is printed
as TARGET:NUMBER, and `--case TARGET:NUMBER` runs that one again with its traceback.
"""

import argparse
import json
import os
import shutil
import signal
import sys
import time
import traceback
import warnings
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from evaluation.metrics.text.markup import bare
from evaluation.readers.vision.replies import parse_answers, parse_transcript
from evaluation.readers.vision.request import Sent
from evaluation.readers.vision.respelling import Respelling
from projects.formats.answers.mapping import read_mapping
from projects.formats.answers_json import answers_line
from projects.formats.tabular.truth_table import read_truth_table
from projects.project import Project
from schema.answers import Reading
from schema.errors import Refusal
from schema.fields import KINDS, FieldDef, Schema
from schema.normalise import find_spans, normalise
from schema.schema_file import built_in_names, built_in_schema, parse_schema, schema_toml
from tests.benchmarks.support import fuzz_mutations as mutate
from tests.limits.capped import cap_memory
from tests.limits.samples import ANSWERS, SCHEMA, contents, make_samples, read_back, take, without_workers
from tests.projects.formats.replies import reading_of

SLOW_SECONDS = 4
MEMORY_BYTES = 3_000_000_000
VALUES = [
    *("2026-07-08", "08/07/26 12:30", "8th of July, 2026", "July 8, 2026", "令和8年7月8日", "ngày 8 tháng 7 năm 2026"),
    *("20260708", "٨/٧/٢٠٢٦", "Total: $1,200.50", "(1.200,50 €)", "1 200,-", "Rs. 1,20,000/-", "12.5 kg", "-1.5e3"),
    *("ORD-123/4", "☒ Paid by VISA ****1234"),
]
PATTERNS = [
    r"^ORD-\d{3}(/\d+)?$",
    r"(?x) [A-Z]+ - (?:\d{1,4}){2} # order",
    r"(?i)(a|\p{L}\w*)+(?<!x)\b",
    r"(?P<n>\d)\1",
]
MARKUP = [
    "# Bill\n**Total** <b>9.00</b> &amp; &#36;1 <!-- x --> ![logo](a.png) <|ref|>text<|/ref|><|det|>[[1, 2]]<|/det|>",
    '<table><tr><td colspan="2">Tea</td></tr></table><input type="checkbox" checked> <style>a</style> :selected:',
    r"\begin{tabular}{|l|} \multicolumn{2}{c}{\textbf{Tea}} & $9^{00}$ \\ \end{tabular} \(x_1\) \[ y \] $$z$$",
]
REPLY = {"total": {"value": 9.5, "page": 1, "bbox_2d": [1, 2, 30, 40]}, "date": None, "items": [{"what": ["Thé"]}]}


class TooSlow(BaseException):
    pass


def values(random):
    field = FieldDef(name="x", kind=random.choice(KINDS), choices=("card",), aliases={"card": ("visa", "***")})
    field = field if field.kind == "choice" or random.random() < 0.1 else field.but(choices=(), aliases={})
    schema = Schema(date_order=random.choice((None, "DMY", "MDY", "YMD")), decimal_mark=random.choice((None, ".", ",")))
    text = mutate.text(random, random.choice(VALUES))
    normalise(schema, field, normalise(schema, field, text, number=random.random() < 0.2).text)
    find_spans(schema, field, text)


def patterns(random):
    field = {"name": "x", "kind": "code", "pattern": mutate.text(random, random.choice(PATTERNS)).replace("\ud800", "")}
    schema = parse_schema(f"field = [{{{', '.join(f'{key} = {json.dumps(each)}' for key, each in field.items())}}}]")
    for text in (*VALUES[-3:], "a" * 40 + "!"):
        normalise(schema, schema.fields[0], text)
        find_spans(schema, schema.fields[0], text)


def schemas(random):
    original = schema_toml(built_in_schema(random.choice(built_in_names())))
    text = random.choice((mutate.toml_text, mutate.toml_text, mutate.text))(random, original)
    schema = parse_schema(text.encode(errors="replace").decode())
    assert Schema.model_validate_json(schema.to_json()) == parse_schema(schema_toml(schema)) == schema


def answers(random):
    text = random.choice((mutate.json_text, mutate.json_text, mutate.text))(random, json.dumps(ANSWERS))
    reading = reading_of(text.encode(errors="replace").decode())
    _storable(reading)
    answers_line("a", reading).encode()


def replies(random):
    body = mutate.json_text(random, json.dumps(REPLY)) if random.random() < 0.6 else json.dumps(REPLY)
    text = f"<think>So.</think>Here:\n```json\n{body}\n```"
    text = (mutate.text(random, text) if random.random() < 0.5 else text).encode(errors="replace").decode()
    convention = random.choice(("gemini", "qwen3", "qwen2.5", "qwen2"))
    _storable(parse_answers(text, SCHEMA, Respelling(convention, [Sent((100, 200), 90)] * random.choice((1, 2)))))


def transcripts(random):
    text = mutate.text(random, "=== Page 1 ===\n```text\nTea 9.00\n```\n## == page 2 ==\nThanks")
    _storable(parse_transcript(text.encode(errors="replace").decode(), 2))


def markup(random):
    bare(mutate.text(random, random.choice(MARKUP)))


def _storable(reading):
    Reading.model_validate_json(reading.to_json())


def truth(folder, random):
    format = random.choice(("csv", "csv", "xlsx"))
    original = folder / f"set-{format}" / f"truth.{format}"
    (path := folder / original.name).write_bytes(mutate.content(random, path.name, original.read_bytes()))
    read_truth_table(path, SCHEMA)


def mappings(folder, random):
    original = b'InvoiceTotal = "total"\nItems.Amount = "items.price"\n"Their name" = ""\n'
    (path := folder / "mapping.toml").write_bytes(mutate.content(random, path.name, original))
    read_mapping(path, SCHEMA)


def imports(folder, name, sample, random):
    shutil.rmtree(case := folder / "case", ignore_errors=True)
    given = shutil.copytree(folder / name, case / "given")
    _change_a_file(random, given)
    if sample.kind == "set" and sample.format not in ("csv", "xlsx") and random.random() < 0.5:
        project = Project.create(case / "project", Schema())
    else:
        project = Project.open(shutil.copytree(folder / "project", case / "project"))
    with project:
        before = contents(project)
        try:
            report = take(sample, given, project)
        except Refusal:
            assert contents(project) == before, "a refusal changed the project"
            raise
        report.summary(), report.details()
    try:
        read_back(case / "project", sample)
    except Refusal as refusal:
        raise AssertionError(f"what was stored is refused: {refusal}") from refusal


def _change_a_file(random, folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.suffix not in (".html", ".webp"))
    weights = [0.1 if path.suffix in (".png", ".pdf", ".jpg") or "README" in path.name else 1 for path in files]
    path, choice = random.choices(files, weights)[0], random.random()
    if choice < 0.02:
        path.unlink()
    elif choice < 0.04:  # with its namesakes, so that an image and its labels still belong together
        stem = random.choice([" ", "\u200b", "²", "(1)", "é" * 100, *["\udcff"] * (sys.platform == "linux")])
        for each in (each for each in files if each.stem == path.stem):
            each.rename(each.with_stem(stem))
    elif path.name == "project.db" and choice > 0.1:
        mutate.database(random, path)
    else:
        data = path.read_bytes()
        path.write_bytes(mutate.raw(random, data) if path.suffix == ".db" else mutate.content(random, path.name, data))


def targets(folder):
    without_workers(setattr)
    found = {each.__name__: each for each in (values, patterns, schemas, answers, replies, transcripts, markup)}
    found |= {each.__name__: partial(each, folder) for each in (truth, mappings)}
    return found | {name: partial(imports, folder, name, sample) for name, sample in make_samples(folder).items()}


@contextmanager
def time_limit():
    """In CPU time, where the platform has such a timer."""

    def stop(*_):
        raise TooSlow

    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def fuzz(name, target, seed, seconds):
    """Prints each distinct fault, and gives the counts."""
    counts, seen, end = Counter(), set(), time.process_time() + seconds
    while time.process_time() < end:
        number, start = counts.total(), time.process_time()
        try:
            with time_limit():
                target(Random(f"{seed} {name} {number}"))
            counts["taken"] += 1
        except Refusal:
            counts["refused"] += 1
        except (Exception, TooSlow) as error:
            counts["faults"] += 1
            ours = [
                frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename
            ]
            where = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in ours[:-4:-1])
            if (type(error), where) not in seen:
                seen.add((type(error), where))
                end += time.process_time() - start
                print(f"  {name}:{number} {type(error).__name__} at {where}: {str(error)[:200]!a}", flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60, help="CPU seconds, shared evenly among the targets")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", metavar="TARGET", help="the targets whose names begin so")
    parser.add_argument("--case", nargs="+", metavar="TARGET:NUMBER")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["TRUTHDESK_HOME"] = str(Path(scratch) / "home")
        every = targets(Path(scratch).resolve())
        cap_memory(MEMORY_BYTES)
        for case in options.case or ():
            name, number = case.split(":")
            try:
                with time_limit():
                    every[name](Random(f"{options.seed} {name} {number}"))
                print(f"{case} was taken.")
            except Refusal as refusal:
                print(f"{case} was refused: {str(refusal)[:300]!a}")
            except (Exception, TooSlow):
                traceback.print_exc()
        chosen = [] if options.case else [name for name in every if name.startswith(tuple(options.only or [""]))]
        total = Counter()
        for name in chosen:
            total += (counts := fuzz(name, every[name], options.seed, options.seconds / len(chosen)))
            print(f"{name:20} {counts['taken']:7,} taken {counts['refused']:7,} refused {counts['faults']:5,} faults")
    if chosen:
        print(f"{total.total():,} inputs, {total['faults']:,} faults.")
    return int(bool(total["faults"]))


if __name__ == "__main__":
    sys.exit(main())
