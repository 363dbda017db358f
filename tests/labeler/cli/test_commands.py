import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pymupdf
import pytest
from click.testing import CliRunner

from labeler import api
from labeler.cli import main
from projects.formats.registry import EXPORTS, IMPORTS
from projects.project import Project
from schema.labels import Label

ROOT = Path(__file__).resolve().parents[3]


def truthdesk(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture
def bill(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 72), "Thank you for shopping here\nTotal 9.00")
        pdf.save("bill.pdf")
    return "bill.pdf"


def check_total():
    with Project.open("p") as project:
        project.labels.save(1, {"total": Label(value="9.00").checked_by("Ann")}, "Ann")


def test_suggest_prints_an_answers_file_for_the_unchecked_documents_and_stores_nothing(bill):
    truthdesk("init", "p", "--schema", "receipt")
    truthdesk("add", "p", bill)
    Path("suggested.jsonl").write_text(truthdesk("suggest", "p").stdout)
    (line,) = map(json.loads, Path("suggested.jsonl").read_text().splitlines())
    total = line["fields"]["total"]
    assert (line["document"], total["value"], total["page"], len(total["box"])) == ("bill", "9.00", 1, 4)
    assert 0 < total["confidence"] <= 1
    assert api.labels("p") == {}
    check_total()
    assert truthdesk("suggest", "p").stdout == ""
    assert api.suggest("p", "bill.pdf")[0]["fields"]["total"]["value"] == "9.00"
    truthdesk("import-run", "p", "suggested.jsonl", "--name", "first")
    assert api.score("p", "first")["totals"]["correct"] == 1


def test_from_init_to_score(bill):
    truthdesk("init", "p", "--schema", "receipt")
    assert "gone.pdf" in truthdesk("add", "p", bill, "gone.pdf", "--type", "digital_pdf", status=1).stderr
    check_total()
    assert "9.00" in [word["text"] for word in json.loads(truthdesk("words", "p", "bill").stdout)["pages"][0]["words"]]

    Path("reader.py").write_text("""print('{"fields": {"total": 9.00}}')""")
    command = shlex.join([sys.executable, "reader.py"]) + " {}"
    truthdesk("run", "p", "--command", command)
    assert "--force" in truthdesk("run", "p", "--command", command, status=1).stderr
    truthdesk("run", "p", "--command", command, "--resume")
    truthdesk("run", "p", "--reader", "text", "--name", "command", "--resume", status=1)
    answers = truthdesk("answers", "p", "command").stdout
    assert answers == '{"document": "bill", "fields": {"total": 9.00}}\n'

    Path("answers.jsonl").write_text(answers)
    truthdesk("import-run", "p", "answers.jsonl", "--name", "copy")
    truthdesk("export", "p", "truth.csv", "--format", "csv")
    truthdesk("export", "p", "truth.csv", "--format", "csv", status=1)
    files = ("--schema", "receipt", "--truth", "truth.csv", "--answers", "answers.jsonl")
    for form in (("p", "copy"), files):
        assert json.loads(truthdesk("score", *form, "--json").stdout)["totals"]["exact"] == 1
    assert "1/1" in truthdesk("score", "p", "copy").stdout
    runs = [{"name": name, "state": "complete"} for name in ("command", "copy")]
    status = {"documents": 1, "pages": 1, "checked_documents": 0, "runs": runs}
    assert json.loads(truthdesk("status", "p", "--json").stdout) == status


def test_the_same_from_python(bill):
    api.init("p", "receipt")
    assert api.add("p", bill)["added"] == ["bill"]
    check_total()
    assert api.export_set("p", "set", "native")["labels"] == 1
    assert api.import_set("q", "set", "native")["failed"] == {}
    assert api.labels("q") == {"bill": {"total": "9.00"}}
    Path("answers.jsonl").write_text('{"document": "bill", "fields": {"total": 9.10}}')
    api.import_run("q", "answers.jsonl", "mine")
    assert api.answers("q", "mine") == [{"document": "bill", "fields": {"total": "9.10"}}]
    assert api.score("q", "mine")["totals"]["wrong"] == 1
    assert api.score("q", api.run("q", "text"))["totals"]["correct"] == 1


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("status nowhere", 1),
        ("open nowhere", 1),
        ("init p --schema nothing", 1),
        ("import p . --format sroie", 1),
        ("import p . --format nothing", 2),
        ("run p", 2),
        ("score p", 2),
        ("score p run --truth truth.csv", 2),
    ],
)
def test_refusals_and_wrong_usage_go_to_standard_error(bill, line, status):
    result = truthdesk(*line.split(), status=status)
    assert "Error: " in result.stderr and not result.stdout
    assert not Path("p").exists()


@pytest.mark.parametrize("name", main.commands)
def test_every_command_and_option_is_documented(name):
    sections = (ROOT / "docs" / "commands.md").read_text("utf-8").split("\n### ")
    (section,) = [each for each in sections if re.match(rf"`truthdesk {name}[ `]", each)]
    for option in main.commands[name].params:
        if isinstance(option, click.Option) and not option.hidden:
            assert option.opts[0] in section
    assert "Usage" in truthdesk(name, "--help").stdout


def test_every_format_and_public_function_is_documented():
    formats, commands = ((ROOT / "docs" / name).read_text("utf-8") for name in ("formats.md", "commands.md"))
    first_column = " ".join(line.split("|")[1] for line in formats.splitlines() if line.startswith("|"))
    assert [name for name in IMPORTS | EXPORTS if f"`{name}`" not in first_column] == []
    assert [name for name in api.__all__ if f"{name}`" not in commands] == []


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("labeler.cli", "pydantic PySide6 rich"), ("labeler.api", "PySide6 pymupdf cv2 numpy")],
)
def test_importing_stays_light(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert not set(unwanted.split()) & set(loaded.split())
