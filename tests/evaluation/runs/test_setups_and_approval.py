import json

import pytest
from click.testing import CliRunner

from evaluation.runs.approval import NeedsApproval, approve, pending
from evaluation.runs.running import resume_run
from labeler.cli import main
from schema.errors import Refusal
from schema.runs import Setup


@pytest.fixture
def cli(project):
    def call(command, *rest, status=0):
        result = CliRunner().invoke(main, [*command.split(), str(project.folder), *rest], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return call


def test_a_command_from_someone_elses_project_waits_for_approval(project, cli, program, tmp_path, monkeypatch):
    command = program("answer(total='1.50')")
    cli("setup save", "ocr", "--command", command)
    cli("run", "--reader", "ocr", "--name", "theirs", "--concurrency", "1")
    monkeypatch.setenv("TRUTHDESK_HOME", str(tmp_path / "another person"))
    assert command in cli("run", "--reader", "ocr", status=1).stderr
    cli("setup save", "copy", "--reader", "ocr", "--retries", "1")
    cli("run", "--reader", "copy", status=1)
    with pytest.raises(NeedsApproval):
        resume_run(project, "theirs")
    assert (project.runs.names(), len(list(tmp_path.glob("calls/*")))) == (["theirs"], 3)
    cli("run", "--name", "theirs", "--resume", "--approve")
    assert pending(project.setups.all()["ocr"]) is None


def test_approval_is_for_exactly_what_was_shown():
    approve(Setup(reader="command", options={"command": "reader {}"}))
    assert pending(Setup(reader="command", options={"command": "reader {} \x1b[2K"})).endswith(r"reader {} \x1b[2K")


@pytest.mark.parametrize(
    "options",
    [
        {"api_key": "anything"},
        {"headers": {"Authorization": "anything"}},
        {"base_url": "https://ana:made-up@example.invalid/v1"},
        {"vision": {"options": {"base_url": "https://example.invalid/v1?api-key=made-up"}}},
        {"command": "reader --api-key made-up-0123456789 {}"},
        {"model": "sk-" + "made-up" * 4},
    ],
)
def test_a_key_is_refused_and_not_repeated(project, options):
    setup = Setup(reader="command", options=options)
    for store in (project.setups.save, lambda name, setup: project.runs.start(name, setup, [1])):
        with pytest.raises(Refusal, match="key") as refusal:
            store("mine", setup)
        assert "made-up" not in str(refusal.value)
    assert not project.setups.all()
    assert not project.runs.names()


def test_what_only_mentions_a_key_is_kept(project):
    options = {
        "key_variable": "OPENAI_API_KEY",
        "token_limit_name": "max_tokens",
        "command": "/opt/task-receipts-and-invoices/read --key total --token-file secrets/token1.txt {}",
        "prompt": "Give the bearer of the cheque. Password: null if there is none.",
    }
    project.setups.save("mine", Setup(reader="command", options=options))
    assert project.setups.all()["mine"].options == options


def test_setups_and_runs_from_the_command_line(cli):
    cli("setup save", "mine", "--reader", "TEXT", "--price-page", "0.01", "--timeout", "30")
    cli("setup save", "mine", "--reader", "text", status=1)
    assert json.loads(cli("setup show", "mine").stdout)["timeout"] == 30
    assert "No answer changed" in cli("run", "--reader", "mine", "--repeats", "2", "--concurrency", "1").stdout
    summary = json.loads(cli("runs", "mine", "--json").stdout)
    assert (summary["timing"]["cost_per_page"], summary["timing"]["cost"]) == (0.01, 0.12)
    assert "pymupdf" in summary["packages"]
    assert len(cli("requests", "mine").stdout.splitlines()) == 6
    assert json.loads(cli("score", "mine", "--repeat", "2", "--json").stdout)["totals"]["correct"] == 3
    assert "no repeat 3" in cli("score", "mine", "--repeat", "3", status=1).stderr
    cli("setup delete", "mine")
    assert json.loads(cli("setup list", "--json").stdout) == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "colour=red"], "no setting named colour"),
        (["--input", "images"], "takes only pdf"),
        (["--dpi", "5"], "dpi"),
        (["--price-in", "cheap"], "input_tokens"),
        (["--measure", "0,4"], "1 to 32"),
    ],
)
def test_bad_settings_are_refused_before_a_run_is_made(project, cli, arguments, message):
    assert message in cli("run", "--reader", "text", *arguments, status=1).stderr
    assert not project.runs.names()
