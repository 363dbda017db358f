import pymupdf

from schema.geometry import WHOLE_PAGE
from tests.labeler.window.person import make_project, receipt_lines, write_pdf


def small_receipt_on_a_large_sheet(path):
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=600, height=850)
        for number, line in enumerate(receipt_lines(1) * 3):
            page.insert_text((350, 500 + 8 * number), line, fontsize=5)
        pdf.save(path)
    return path


def test_tiny_print_on_empty_paper_opens_large_enough_to_read_with_all_of_it_in_view(person, tmp_path):
    files = [write_pdf(tmp_path / "a.pdf", receipt_lines(1)), small_receipt_on_a_large_sheet(tmp_path / "b.pdf")]
    ada = person.open(make_project(tmp_path / "project", files))
    canvas = ada.view.canvas
    ada.wait(lambda: ada.window.session.words.of_page(ada.project.documents.named("b"), 1))
    ada.press("D")
    assert canvas.rect_for(ada.word("Bakery").box).height() > 10
    assert all(canvas.in_view.contains(*word.box.centre) for word in ada.label_editor.words.words)
    ada.press("F")
    assert canvas.in_view.area > 0.999 * WHOLE_PAGE.area


def test_f_shows_all_of_a_long_roll_and_then_goes_back(person, tmp_path):
    roll = write_pdf(tmp_path / "roll.pdf", receipt_lines(1), size=(200, 900))
    ada = person.open(make_project(tmp_path / "project", [roll]))
    canvas, opened_at = ada.view.canvas, ada.view.canvas.scale
    assert canvas.in_view.bottom < 0.5
    ada.press("F")
    assert canvas.in_view.bottom > 0.999
    ada.press("F")
    assert canvas.scale == opened_at
