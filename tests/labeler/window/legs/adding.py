"""The tour's leg through adding folders and splitting a document."""

from labeler.window.project.adding import add_paths, new_project
from projects.adding import add_files
from tests.labeler.window.person import receipt_lines, write_pdf


def adding(tour):
    person, inbox = tour.person, tour.scratch / "inbox"
    for folder in ("hotels", "taxis"):
        (inbox / folder).mkdir(parents=True)
        write_pdf(inbox / folder / "batch.pdf", *([folder, *receipt_lines(number)] for number in range(4)))
    tour.dialog("New project: sub-folders", lambda: new_project(tour.window, [inbox]))
    tour.dialog("Add documents", lambda: add_paths(tour.window, [inbox]))
    (batch,) = add_files(person.project.whole, [inbox / "taxis"]).added
    tour.window.session.refresh()
    tour.window.session.open_requested.emit(batch.id, "")

    def cut(dialog):
        dialog.pages.toggle_cut(3)
        tour.see("Split the document: cut", dialog)

    tour.dialog("Split the document", "split_document", cut)
