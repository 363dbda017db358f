"""Checking a project for damage."""

from functools import partial

from labeler.window.kit.forms import ReportDialog
from labeler.window.session.host import Host
from labeler.window.session.lately import note_examination
from projects.safety.doctor import examine
from projects.safety.findings import Examination


def check_project(window: Host, *, repair: bool = False) -> None:
    if session := window.session:
        title = "Repairing the project" if repair else "Checking the project"
        folder = session.project.folder
        session.start(title, lambda monitor: examine(folder, repair=repair, monitor=monitor), partial(_show, window))


def _show(window: Host, examination: Examination) -> None:
    if session := window.session:
        note_examination(session.project, sum(finding.problem for finding in examination.findings))
        session.said.emit(examination.summary())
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
