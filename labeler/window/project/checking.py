"""Checking a project for damage, and showing its status."""

from functools import partial

from labeler.window.kit.forms import ReportDialog
from labeler.window.session.host import Host
from projects.overview import status_lines
from projects.safety.doctor import examine
from projects.safety.findings import Examination


def check_project(window: Host, *, repair: bool = False) -> None:
    if session := window.session:
        title = "Repairing the project" if repair else "Checking the project"
        folder = session.project.folder
        session.start(title, lambda monitor: examine(folder, repair=repair, monitor=monitor), partial(_show, window))


def _show(window: Host, examination: Examination) -> None:
    dialog = ReportDialog(window, "Check the project", examination.summary(), examination.details())

    def offer(caption: str, run: "partial[None]") -> None:
        def chosen() -> None:
            dialog.reject()
            run()

        dialog.add_button(caption, chosen)

    if any(finding.repairable for finding in examination.findings):
        offer("Repair", partial(check_project, window, repair=True))
    if any(finding.needs_backup for finding in examination.findings):
        offer("Backups…", partial(window.trigger, "show_backups"))
    dialog.show()


def project_status(window: Host) -> None:
    if window.session:
        project = window.session.project.whole
        counts, *runs = status_lines(project)
        lines = [f"Folder: {project.folder}", f"Schema: {project.schema.name}", "", *(runs or ["No runs yet."])]
        ReportDialog(window, "Project status", counts, "\n".join(lines)).show()
