"""The commands that open the window."""

import gc
from pathlib import Path

import click

from labeler.cli.terminal import PATH, progress


@click.command("open")
@click.argument("folder", metavar="[PROJECT]", type=PATH, required=False)
def open_project(folder: Path | None) -> None:
    """Open the window. A work package's zip file is first unpacked beside itself."""
    if folder is not None and folder.suffix.lower() == ".zip" and folder.is_file():
        from projects.teams.packages.travelling import unpack_beside

        with progress() as monitor:
            folder = unpack_beside(folder.absolute(), monitor)
    gc.disable()  # until the window stands: importing makes no garbage worth looking for
    click.get_current_context().call_on_close(gc.enable)
    if folder is not None:
        from projects import early_workers
        from projects.project import Project
        from projects.store.database.faults import Damaged

        try:
            with Project.open(folder) as project:  # a wrong folder is refused here, where it was typed
                early_workers.start_for(project)
        except Damaged as damage:
            click.echo(damage, err=True)  # and the window offers the backups
    from labeler.window.shell.app import launch

    click.get_current_context().exit(launch(folder))


@click.command()
@click.argument("folder", metavar="[PROJECT]", type=PATH, required=False)
@click.option("--no-window", is_flag=True, help="Only make the project and its runs.")
def demo(folder: Path | None, no_window: bool) -> None:
    """Make the demo project and open it."""
    from labeler.demo.making import finish_demo, make_demo
    from projects.system.paths import home

    with make_demo(folder or home() / "demo") as project:
        if no_window:
            with progress() as monitor:
                finish_demo(project, monitor)
            click.echo(f"The demo is in {project.folder}")
            return
    from labeler.window.shell.app import launch

    click.get_current_context().exit(launch(project.folder, demo=True))
