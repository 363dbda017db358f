"""The tour's leg through notes, skipping, guidelines and Review's questions."""

from projects.store.notes.guidelines import GENERAL
from schema.labels import Slot


def _write_notes(project):
    """Notes quote the labels, as people's do."""
    for key in project.documents.ids():
        for name, label in list(project.labels.get(key).fields.items())[:1]:
            thread = project.notes.start(key, "question", f"Is {label.value} right?", "Bo", Slot(name))
            project.notes.reply(thread, f"Yes, {label.value} is what is printed.", "Cy")
    project.guidelines.save({GENERAL: "Label what is printed, typos too."})


def notes(tour):
    session = tour.window.session
    session.write(lambda project: _write_notes(project.whole))
    tour.see("Label: a note")
    tour.dialog("Note", "note")
    tour.dialog("Note on the document", "note_on_document")
    tour.dialog("Guidelines", "guidelines")
    editor = tour.person.label_editor
    editor.clear()  # a finished document can't be skipped
    tour.dialog("Skip", "skip", lambda dialog: dialog.skip.click())
    tour.act("tab_Review")
    tour.see("Review: Start, with questions")
    view = tour.window.workspace.tab("Review").show_view("Questions")
    for number in [*range(min(len(view.lines.items) - 1, 5)), len(view.lines.items) - 1]:
        view.list.setCurrentIndex(view.lines.index(number, 0))
        tour.see(f"Review: question {number + 1}")
