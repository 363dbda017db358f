import pytest

from projects.pages.words import page_words
from projects.structure.forms.naming import describe
from projects.structure.forms.reading import read_spot
from schema.labels import Place
from schema.values.kinds import likely_kind
from tests.projects.structure.closing import at, source_of, write_form


def spot_of(source, *texts):
    boxes = [word.box for word in page_words(source, 1).words if word.text in texts]
    return describe(source, 1, (Place(page=1, box=boxes[0].union(boxes)),))


@pytest.fixture
def form(tmp_path):
    return source_of(write_form(tmp_path / "form.pdf"), tmp_path)


@pytest.mark.parametrize(("ruled", "rotation"), [(True, 0), (False, 0), (True, 90)])
def test_a_cell_is_named_by_its_row_and_its_columns(tmp_path, ruled, rotation):
    source = source_of(write_form(tmp_path / "form.pdf", ruled=ruled, rotation=rotation), tmp_path)
    spot = spot_of(source, "$405.00")
    assert (spot.names[0], spot.kind) == ("Appraisal fee · Borrower-Paid · At Closing", "money")
    assert spot_of(source, "$12.00").names[0] == "Credit report · Seller-Paid · Before Closing"
    if ruled:
        assert spot.cell.box.iou(at(225, 314, 305, 330).box.turned(rotation)) > 0.9
    else:
        assert spot.cell is None


def test_a_value_is_named_by_the_label_beside_it_or_over_it(form):
    beside, under = spot_of(form, "Ines", "Okafor"), spot_of(form, "14", "April", "2026")
    assert beside.names[0] == "Borrower"
    assert beside.cell.box.right == pytest.approx(260 / 612, abs=0.005)
    assert (under.names[0], under.kind) == ("Closing date", "date")
    assert under.cell.box.iou(at(50, 110, 250, 142).box) > 0.9


@pytest.mark.parametrize(
    ("click", "text", "name"),
    [
        ((115, 171), "yes", "Escrow? · Yes"),
        ((175, 171), "no", "Escrow? · No"),
        ((450, 87), "", "Co-borrower"),
        ((430, 322), "", "Appraisal fee · Seller-Paid · At Closing"),
    ],
)
def test_a_click_on_no_word_finds_a_checkbox_or_a_blank(form, click, text, name):
    content = read_spot(form, at(*click))
    assert (content.text, content.unread) == (text, False)
    assert describe(form, 1, content.places).names[0] == name


def test_a_fillable_pdfs_field_is_the_cell(shared_data, tmp_path):
    spot = spot_of(source_of(shared_data / "awkward/libreoffice-form.pdf", tmp_path), "Alice")
    assert spot.names[0] == "First Name"
    assert spot.cell.box.width == pytest.approx(84.4 / 595, abs=0.002)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("$1,200", "money"),
        ("9,50", "money"),
        ("225", "number"),
        ("00412", "code"),
        ("☒", "checkbox"),
        ("Flat 2", "text"),
    ],
)
def test_the_likely_kind(text, kind):
    assert likely_kind(text) == kind
