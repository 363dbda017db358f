"""The command line. Each command imports what it needs when it runs, so that the window starts without the rest."""

from typing import Any

import click

from labeler.cli import agreement, audit, documents, exchange, frozen, opening, report, runs, scoring, setups, teams
from labeler.cli.terminal import use_utf8


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except (Exception, KeyboardInterrupt) as error:
            from projects.progress import Cancelled
            from schema.errors import Refusal

            if isinstance(error, Cancelled | KeyboardInterrupt):
                click.echo("Stopped. What was finished is kept.", err=True)
                ctx.exit(1)
            if isinstance(error, Refusal | OSError):
                raise click.ClickException(str(error)) from None
            raise


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="truthdesk", prog_name="truthdesk")
@click.pass_context
def main(context: click.Context) -> None:
    """Label receipts, invoices and forms, and measure document readers against the checked truth.

    With no command, opens the window.
    """
    use_utf8()
    if context.invoked_subcommand is None:
        context.invoke(opening.open_project)


for _command in (
    opening.open_project,
    opening.demo,
    documents.init,
    documents.add,
    exchange.import_labels,
    exchange.export_labels,
    teams.split,
    teams.merge,
    documents.status,
    documents.words,
    setups.readers,
    setups.setup,
    runs.run,
    runs.list_runs,
    runs.requests,
    runs.answers,
    runs.import_answers,
    runs.show_mapping,
    scoring.score,
    scoring.compare,
    report.report,
    frozen.freeze,
    frozen.verify,
    frozen.diff,
    frozen.list_versions,
    audit.audit,
    agreement.agreement,
):
    main.add_command(_command)
