"""Every command, in the order of a project's life. Each chapter is one file in expected/."""

import os
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import click
import openpyxl

from labeler import api
from labeler.cli import main
from tests.pinned.sample import write_inputs
from tests.pinned.transcript import Transcript

EXPECTED = Path(__file__).parent / "expected"
ALL_BUT_GATE = r'(?s)^.*(?="gate")'
NOT_PINNED = {
    "open": "opens the window",
    "demo": "draws and reads scans, which is slow; tests/labeler/test_demo.py holds its figures",
    "scripts": "lists the models and language packs that this machine has",
    "scripts download": "needs a server of models",
}


def command_names():
    for name in main.commands:
        yield name
        if isinstance(command := main.commands[name], click.Group):
            yield from (f"{name} {inner}" for inner in command.commands)


def helps(t):
    t.run("--help")
    t.run("--version")
    for name in command_names():
        t.run(f"{name} --help")


def documents(t):
    t.run("init p --schema receipt")
    t.run("init p --schema receipt", exits=1)
    t.run("schema p", brief=True)
    t.run("schema p --format toml", brief=True)
    t.run("schema p --class hotel", exits=1)
    t.run("import p set --format native --dry-run")
    t.run("import p set --format native")
    t.run("import p fixes.csv --format csv --dry-run")
    t.run("add p set/documents/r1.pdf")
    t.run("add empty set/documents/r5.pdf --tag late --locale de-DE")
    t.both("status p")
    t.both("words p r5")
    t.run("words p nowhere", exits=1)
    t.run("suggest p")
    t.run("suggest p nowhere", exits=1)
    t.run("scripts folder")
    t.run("split-document p r1 --every 1", exits=1)
    t.run("split-document p r1 --undo", exits=1)


def runs(t):
    t.run("readers", mask=r"\n +Not installed.*")  # without what this machine lacks
    t.run("readers --json", mask=r'"missing": (null|"(\\.|[^"\\])*"),\s*|\n *')
    t.run("setup save p layer --reader text --timeout 300 --price-page 0.01 --currency EUR")
    t.both("setup list p")
    t.run("setup show p layer")
    t.run("run p --reader layer --name text --concurrency 1")
    t.run("setup delete p layer")
    t.run("import-run p old.jsonl --name old")
    t.run("import-run p new.jsonl --name new")
    t.run("import-run p new.jsonl --name new", exits=1)
    t.run("mapping p old.jsonl --format azure")
    t.both("runs p")
    t.both("runs p old")
    t.both("runs p text")
    t.run("requests p text")
    t.run("requests p old --json", brief=True)
    t.run("answers p old")
    t.run("answers p text", brief=True)
    t.run("answers p text --format csv")


def scores(t):
    t.both("score p old")
    t.run("score p text")
    t.run("score p new --min-correct 90% --max-invented 0")
    t.run("score p old --min-correct 95% --min-complete 3 --max-wrong 1 --max-errors 0 --max-invented 0", exits=1)
    t.run("score p new --max fields.total.wrong=0 --min-complete 100% --json", exits=1, mask=ALL_BUT_GATE)
    t.run("score p nothing", exits=1)
    for by in ("tag", "reason", "type", "pages"):
        t.run(f"score p old --by {by}")
    t.run("score p old --by tag --json")
    api.export_set("p", "truth.csv", "csv")
    files = "score --schema receipt --truth truth.csv --answers old.jsonl"
    t.run(files)
    t.run(f"{files} --json", brief=True)
    t.run(f"{files} --metric causes")
    t.run(f"{files} --by type")
    t.run(f"{files} --metric boxes", exits=2)
    t.run("compare --schema receipt --truth truth.csv old.jsonl new.jsonl --no-regression")
    t.run("outcomes p old")


def metrics(t):
    for metric in ("causes", "tables", "confidence", "boxes", "text", "values-read", "docile"):
        t.both(f"score p old --metric {metric}")
        t.run(f"score p text --metric {metric}")
    t.both("score p old --metric boxes --set page_images=true")
    t.run("score p old --metric unknown", exits=1)


def comparisons(t):
    t.both("compare p old new")
    t.run("compare p text old new", mask=r" (?= )")  # times set the widths
    t.run("compare p old new --max-broken 5")
    t.run("compare p new old --no-regression", exits=1)
    t.run("compare p old new --max-broken 0 --json", exits=1, brief=True)
    t.both("audit p")
    t.run("audit p --all --limit 3")


def exports(t):
    formats = next(option for option in main.commands["export"].params if option.name == "format").type.choices
    for name in formats:
        out = {"csv": "out.csv", "xlsx": "out.xlsx", "tagged": "out.jsonl"}.get(name, f"out-{name}")
        t.run(f"export p {out} --format {name}")
        if name == "csv":
            t.file(out)
        elif name == "xlsx":
            sheets = openpyxl.load_workbook(out)
            t.note(f"# {out}", "\n".join(f"{sheet.title}: {row}" for sheet in sheets for row in sheet.values))
        else:
            t.files(out)
    t.run("export p out-all --format native --all")
    t.files("out-all")
    t.run("export p out.csv --format csv", exits=1)
    t.run("import back out.xlsx --format xlsx --dry-run")
    for name in ("docile", "azure"):
        t.run(f"import back out-{name} --format {name} --dry-run")
    t.run("import back out-label-studio/tasks.json --format label-studio --dry-run")


def reports(t):
    for out in ("report.csv", "report.md"):
        t.run(f"report p old new -o {out}")
        t.file(out)
    t.run("report p old new -o report.html")
    t.page("report.html")


def frozen(t):
    t.run("freeze p v1 --name v1 --split train=0.5,test=0.5 --seed 3 --license CC0-1.0")
    t.files("v1")
    t.both("verify v1")
    t.run("import p fixes.csv --format csv --checked-by Ann --overwrite")
    t.run("freeze p v2 --name v2 --checkers numbers --json")
    t.both("diff v1 v2")
    t.both("versions p")
    t.run("score p old --against v1 --split test")
    t.run("score p old --against v1 --json", brief=True)
    t.run("score --against v2 --answers new.jsonl")
    t.run("compare p old new --against v1")
    Path("v2/documents/r1.pdf").unlink()
    t.both("verify v2", exits=1)


def teams(t):
    t.run("split p halves --packages 2 --all --zip --json")
    t.run("split p work --for Ben Cy --overlap 0.5 --seed 1 --all")
    ben = next(path for path in sorted(Path("work").iterdir()) if path.is_dir()).as_posix()
    t.run(f"import {ben} bens.csv --format csv --checked-by Ben --overwrite")
    t.run(f"pack {ben} ben.zip")
    t.files("ben.zip")
    t.both("merge p ben.zip --dry-run")
    t.run("merge p ben.zip")
    t.both("agreement p")
    t.run("status p")


def safety(t):
    t.both("doctor p")
    t.run("backups empty --now")
    t.both("backups empty")
    t.run("restore empty latest")
    t.run("restore empty nothing", exits=1)
    min(Path("p").rglob("*.pdf")).unlink()
    t.both("doctor p", exits=1)


CHAPTERS = (helps, documents, runs, scores, metrics, comparisons, exports, reports, frozen, teams, safety)


def take_tour(folder):
    """Returns the transcript of every chapter, run in an empty folder."""
    transcript = Transcript()
    settings = {"TRUTHDESK_HOME": str(folder.resolve() / "home"), "COLUMNS": "100"}
    with chdir(folder), patch.dict(os.environ, settings):
        write_inputs()
        for chapter in CHAPTERS:
            transcript.chapter = chapter.__name__
            chapter(transcript)
    return transcript
