"""The tour's legs through checking, review and the schema editor."""

from tests.labeler.window.dialog_driver import click


def by_field(tour):
    tour.act("tab_Check by field")
    tab = tour.window.workspace.tab("Check by field")
    tour.see("Check by field")
    tab.which.setFocus()
    tour.person.press("End")
    tour.see("Check by field: All")
    tour.act("by_field_previous_field")
    tour.see("Check by field: the last field")


def review(tour):
    tour.act("tab_Review")
    tab = tour.window.workspace.tab("Review")

    def inside(title):
        if title == "Second check":
            tour.dialog("Reject a label", "reject")
        elif title == "Blind":
            if not tab.view.to_do:
                tab.view.size_box.setValue(1)
                click(tab.view, "Draw the sample")
            tour.dialog("Change the sample", lambda: click(tab.view, "Change the sample…"))
            tour.see("Review: Blind, labelling")

    tour.tabs("Review", tab.bar, inside)


def schema(tour):
    def inside(editor):
        for fold in ("Finding it on the page", "What it may be", "Scoring an answer"):
            click(editor, fold)
        tour.see("Schema: unfolded", editor)
        click(editor, "Classes")
        tour.see("Schema: classes", editor)
        click(editor, "Sums")
        tour.see("Schema: sums", editor)
        editor.draft.load(editor.draft.saved.but(fields=editor.draft.saved.fields[1:]))
        tour.dialog("Schema: losses", lambda: click(editor, "Save"))

    tour.dialog("Schema", "edit_schema", inside)
