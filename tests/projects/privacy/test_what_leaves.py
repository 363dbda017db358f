"""A password, a position, an author and a corrected value are planted, and looked for in every byte that leaves."""

import json
import sys
from base64 import b64decode

import pytest
from click.testing import CliRunner

from evaluation.runs.approval import approve
from evaluation.runs.running import run_reader
from evaluation.testsets.freezing import freeze
from labeler import api
from labeler.cli import main
from projects.formats.exporting import export_set
from projects.formats.registry import EXPORTS
from projects.privacy.contents import HEADING, Disclosure
from projects.project import Project
from projects.system.api_keys import refuse_keys
from projects.teams.packages.splitting import split
from projects.teams.packages.travelling import pack
from schema.errors import Refusal
from tests.evaluation.loopback import Loopback, completion
from tests.projects.privacy.planted import (
    CHECKER,
    PASSWORD,
    REVIEWER,
    SECOND_THOUGHTS,
    SECRETS,
    found_in,
    leaks,
)

NAMES = [b"Brandt", b"Bassi"]


def test_the_search_finds_all_that_was_planted(project):
    assert len(leaks(project.folder / "documents")) == 8
    assert found_in((project.folder / "project.db").read_bytes()) >= {PASSWORD.encode()}


@pytest.mark.parametrize("format", EXPORTS)
def test_an_export_holds_nothing_private_and_no_more_than_it_lists(format, project, tmp_path):
    out, holds = tmp_path / f"out{EXPORTS[format].suffix}", EXPORTS[format].holds
    assert export_set(project, out, format).documents == 8
    assert not leaks(out)
    assert bool(leaks(out, SECOND_THOUGHTS)) == (format == "native") == (Disclosure.HISTORY in holds)
    assert bool(leaks(out, NAMES)) == (Disclosure.CHECKERS in holds)
    assert bool(leaks(out, [b"%PDF", b"\x89PNG"])) == (Disclosure.FILES in holds)


def test_a_frozen_set_holds_the_truth_and_who_checked_it(project, tmp_path):
    freeze(project, tmp_path / "v1", "v1")
    assert not leaks(tmp_path / "v1", SECRETS + SECOND_THOUGHTS)
    assert leaks(tmp_path / "v1", NAMES)["labels.jsonl"] == set(NAMES)


@pytest.mark.parametrize(("style", "called"), [("initials", ["AB", "AB 2"]), ("numbers", ["Checker 1", "Checker 2"])])
def test_checkers_are_not_named_even_in_the_history(style, called, project, tmp_path):
    freeze(project, out := tmp_path / "v1", "v1", checkers=style, history=True)
    assert not leaks(out, SECRETS + NAMES)
    assert set(leaks(out, SECOND_THOUGHTS)) == {"history.jsonl", "opinions.jsonl"}
    first = json.loads((out / "labels.jsonl").read_text("utf-8").splitlines()[0])
    assert [check["by"] for check in first["fields"]["total"]["checks"]] == called
    assert [check.by for check in project.labels.get(1).fields["total"].checks] == [CHECKER, REVIEWER]


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("blind", [False, True])
def test_a_package_keeps_only_its_history(zipped, blind, project, tmp_path):
    split(project, out := tmp_path / "out", ["ann"], everything=True, zipped=zipped, blind=blind)
    assert not leaks(out)
    assert bool(leaks(out, SECOND_THOUGHTS)) != blind


def test_a_package_goes_back_without_what_was_added_to_it_in_private(project, planted_folder, tmp_path):
    for document in project.documents:
        if document.name != "photo":
            project.documents.remove(document.id)
    split(project, tmp_path / "out", ["ann"], everything=True)
    api.add(tmp_path / "out" / "ann", planted_folder.parent / "files", passwords=[PASSWORD])
    with Project.open(tmp_path / "out" / "ann") as package:
        assert pack(package, tmp_path / "done.zip").documents == 8
    assert not leaks(tmp_path / "done.zip", [*SECRETS, str(planted_folder.parent).encode()])


@pytest.mark.parametrize("suffix", [".html", ".csv", ".md"])
def test_a_report_holds_nothing_private(suffix, project, tmp_path):
    api.run(project.folder, lambda path: {"fields": {"total": "1.00"}}, name="guess")
    api.report(project.folder, out := tmp_path / f"report{suffix}")
    assert not leaks(out, SECRETS + SECOND_THOUGHTS + NAMES)
    assert bool(leaks(out, [b";base64,"])) == (suffix == ".html")


@pytest.mark.parametrize("input", ["images", "pdf"])
def test_an_endpoint_gets_nothing_private(input, project):
    with Loopback(completion({"total": "12.50"})) as server:
        approve(setup := server.setup().but(input=input))
        run_reader(project, setup, "model")
    parts = [part for request in server.requests for part in request.parts if part["type"] != "text"]
    urls = [part["file"]["file_data"] if "file" in part else part["image_url"]["url"] for part in parts]
    assert len(urls) >= 7 and any("application/pdf" in url for url in urls) == (input == "pdf")
    assert not any(found_in(b64decode(url.partition(",")[2])) for url in urls)


@pytest.mark.parametrize(
    "words",
    [
        ("export", "out", "--format", "donut"),
        ("freeze", "out", "--name", "v1"),
        ("split", "out", "--for", "ann", "--all"),
    ],
)
def test_a_command_says_first_what_will_leave(words, project, tmp_path):
    command, out, *options = words
    result = CliRunner().invoke(main, [command, str(project.folder), str(tmp_path / out), *options])
    assert result.exit_code == 0 and result.stderr.startswith(HEADING)
    assert "unlocked copies" in result.stderr and "1 locked PDF here: statement" in result.stderr


@pytest.mark.parametrize(
    "command",
    [
        "read --password 19031984 {}",
        "read {} --password=x",
        "read --pdf-password 'a b' {}",
        "pdftotext -upw secret {} -",
        "pdftk {} input_pw rosebud",
        "PGPASSWORD=hunter read {}",
        "curl -u ann:pw -F file=@{} localhost",
        """read --config '{"password": "x"}' {}""",
        "read --token abc {}",
    ],
)
def test_a_password_in_a_command_is_refused(command, project):
    with pytest.raises(Refusal, match="key or a password"):
        api.run(project.folder, command=command)
    assert command.encode() not in (project.folder / "project.db").read_bytes() and not api.runs(project.folder)


@pytest.mark.parametrize(
    "command",
    [
        "sh -c 'read --password \"$PDF_PASSWORD\" {}'",
        "read --password-file keys.txt {}",
        "read --no-password {}",
        "read --key total --pass 2 --max-tokens 500 {}",
        "python passwords.py {}",
    ],
)
def test_a_command_that_only_speaks_of_one_is_taken(command):
    assert refuse_keys({"command": command}) is None


def test_a_reader_needs_no_password_for_a_locked_pdf(project, tmp_path):
    (script := tmp_path / "reader.py").write_text(
        "import json, sys\nlocked = b'/Encrypt' in open(sys.argv[1], 'rb').read()\n"
        "print(json.dumps({'fields': {'total': str(locked)}}))"
    )
    api.run(project.folder, command=f'"{sys.executable}" "{script}" {{}}', name="command")
    api.run(project.folder, lambda path: {"fields": {"total": str(b"/Encrypt" in path.read_bytes())}}, name="function")
    for run in ("command", "function"):
        assert [each["fields"]["total"] for each in api.answers(project.folder, run)] == ["False"] * 8
