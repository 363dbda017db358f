"""The command line. A command's module is imported when it is used, so that the window starts without the rest."""

from collections import UserDict
from importlib import import_module
from typing import Any

import click

from labeler.cli.terminal import use_utf8
from projects.system.collector import IN_COMMANDS, searching_seldom

_COMMANDS = {
    "open": "opening.open_project",
    "demo": "opening.demo",
    "init": "documents.init",
    "schema": "documents.show_schema",
    "add": "documents.add",
    "split-document": "documents.split_document",
    "import": "exchange.import_labels",
    "export": "exchange.export_labels",
    "split": "teams.split",
    "pack": "teams.pack",
    "merge": "teams.merge",
    "status": "documents.status",
    "words": "documents.words",
    "suggest": "suggest.suggest",
    "readers": "setups.readers",
    "scripts": "scripts.scripts",
    "setup": "setups.setup",
    "run": "runs.run",
    "runs": "runs.list_runs",
    "requests": "runs.requests",
    "answers": "runs.answers",
    "import-run": "runs.import_answers",
    "mapping": "runs.show_mapping",
    "score": "scoring.score",
    "compare": "scoring.compare",
    "outcomes": "scoring.outcomes",
    "report": "report.report",
    "freeze": "frozen.freeze",
    "verify": "frozen.verify",
    "diff": "frozen.diff",
    "versions": "frozen.list_versions",
    "audit": "audit.audit",
    "agreement": "agreement.agreement",
    "doctor": "safety.doctor",
    "backups": "safety.list_backups",
    "restore": "safety.restore",
}


class _ImportedOnUse(UserDict[str, Any]):
    def __getitem__(self, name: str) -> click.Command:
        module, function = self.data[name].split(".")
        return getattr(import_module(f"labeler.cli.{module}"), function)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except (Exception, KeyboardInterrupt) as error:
            from projects.system.progress import Cancelled
            from schema.errors import Refusal

            if isinstance(error, Cancelled | KeyboardInterrupt):
                click.echo("Stopped. What was finished is kept.", err=True)
                ctx.exit(1)
            if isinstance(error, Refusal | OSError):
                raise click.ClickException(str(error)) from None
            raise click.ClickException(_logged(error, ctx.invoked_subcommand or "open")) from error


def _logged(error: BaseException, command: str) -> str:
    from projects.safety import log

    path = log.log_failure(error, f"truthdesk {command}")  # not its arguments, which may hold a password
    details = f"The details are in {path}" if path else log.details(error)
    return f"Something went wrong: {log.headline(error)}\nWhat was finished is kept. {details}"


@click.group(
    cls=_Commands,
    commands=_ImportedOnUse(_COMMANDS),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="truthdesk", prog_name="truthdesk")
@click.pass_context
def main(context: click.Context) -> None:
    """Label receipts, invoices and forms, and measure document readers against the checked truth.

    With no command, opens the window.
    """
    use_utf8()
    if context.invoked_subcommand is None:
        context.invoke(main.commands["open"])
    elif not _COMMANDS[context.invoked_subcommand].startswith("opening."):
        context.with_resource(searching_seldom(IN_COMMANDS))
