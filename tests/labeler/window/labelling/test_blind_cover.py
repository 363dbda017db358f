from labeler.window.labelling.dialogs.history_dialog import HistoryDialog
from projects.project import Project
from projects.review import blind
from schema.labels import Label
from tests.labeler.window.person import make_project, receipt_lines, write_pdf


def test_the_label_tab_hides_a_document_of_the_blind_sample_and_no_key_edits_it(person, tmp_path):
    folder = make_project(
        tmp_path / "project", [write_pdf(tmp_path / f"r{n}.pdf", receipt_lines(n)) for n in (1, 2, 3)]
    )
    with Project.open(folder) as project:
        project.labels.save(2, {"shop": Label(value="Corner Bakery").checked_by("Cy")}, "Cy")
        blind.choose(project, "Ada", blind.SamplePlan(size=1))
    ada = person.open(folder)
    ada.press("D")
    assert not ada.tab.view.isVisible()
    ada.press("N", "Del", "H")
    assert ada.saved("shop", "r2").value == "Corner Bakery" and ada.saved("date", "r2") is None
    assert not ada.tab.findChildren(HistoryDialog)
    ada.press("D", "N")
    assert ada.tab.view.isVisible() and ada.saved("shop", "r3").reason == "not_printed"
