import pytest

from projects.project import Project
from projects.review.audit.evidence.clues import Clue, Rival, audited_labels
from projects.review.audit.evidence.sums import Sums, sum_clues
from projects.review.audit.proposals import backed_rivals
from projects.review.audit.ranking import audit_project
from schema.fields import SumDef
from schema.labels import Label, Slot
from schema.normalise import normalise
from schema.schema_file import built_in_schema
from tests.labeler.window.person import make_project, write_pdf
from tests.schema.receipts import labelled, pages_of

RECEIPT = built_in_schema("receipt")
ONE_WAY = RECEIPT.but(sums=(SumDef(total="total", parts=("subtotal", "shipping", "tax")), RECEIPT.sums[1]))


def clues_of(schema, truth, clues, pages):
    labels = audited_labels(schema, 1, truth)
    return sum_clues(schema, Sums.of(schema, truth, labels, pages()), labels, clues, pages)


def backed(schema, truth, name, *rivals, page=""):
    """Those of a field's rivals that a sum speaks for."""
    values = [normalise(schema, schema.field(name), rival) for rival in rivals]
    clues = {Slot(name): [Clue(0.1, "", Rival(value.text, value)) for value in values]}
    found = clues_of(schema, truth, clues, lambda: pages_of(page))
    return {clue.rival.value for _, clue in found if clue.rival and clue.weight > 0}


@pytest.mark.parametrize("schema", [RECEIPT, ONE_WAY])
def test_the_tax_is_never_proposed_as_the_total(schema):
    assert not backed(schema, labelled("- 1.90 11.90"), "total", "1.90")
    assert not backed(schema, labelled("- 1.90 11.90", "4.90 5.00"), "total", "1.90")


def test_an_unprinted_subtotal_determines_nothing():
    truth = labelled("- 1.90 16.90").changed({"shipping": Label(value="5.00")})
    assert not backed(ONE_WAY, truth, "total", "6.90")


def test_a_value_that_another_field_has_is_not_proposed():
    assert not backed(RECEIPT, labelled("10.00 0.80 10.30", "4.00 6.00"), "total", "10.00")


def test_ways_that_back_different_rivals_determine_neither():
    assert not backed(RECEIPT, labelled("- 0.80 10.30", "4.00 6.00"), "total", "10.00", "10.80")


def test_a_value_that_a_way_determines_is_proposed():
    assert backed(RECEIPT, labelled("10.00 0.80 10.30"), "total", "10.80", "20.00") == {"10.80"}
    assert backed(RECEIPT, labelled("10.00 0.30 10.80"), "tax", "0.80") == {"0.80"}
    assert backed(RECEIPT, labelled("- 1.90 17.90", "4.90 7.00"), "total", "11.90") == {"11.90"}
    assert backed(RECEIPT, labelled("10.00 0.80 12.90"), "total", "12.80", page="Tip 2.00") == {"12.80"}


def test_the_audit_finds_a_tip_on_the_page(tmp_path):
    lines = ["Corner Bakery on the High Street", "Subtotal 10.00", "Tax 0.80", "Tip 2.00", "Total 12.80"]
    with Project.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "d.pdf", lines)], RECEIPT)) as project:
        project.labels.save(1, labelled("10.00 0.80 12.80").entries, "Ada")
        assert not audit_project(project).suspects()


@pytest.mark.parametrize(("read", "is_ruled_out"), [("0.80", True), ("10.00", True), ("20.00", True), ("12.80", False)])
def test_a_total_that_adds_up_gives_way_only_to_another_that_does(read, is_ruled_out):
    truth, pages = labelled("10.00 0.80 10.80"), pages_of("Tip 2.00")
    against = Clue(3.0, "", Rival(read, normalise(RECEIPT, RECEIPT.field("total"), read)))
    key = Slot("total")
    found = clues_of(RECEIPT, truth, {key: [against]}, lambda: pages)
    rivals = backed_rivals([against, *(clue for slot, clue in found if slot == key)])
    assert [each.rival.value for each in rivals] == ([] if is_ruled_out else [read])


def test_a_label_that_is_suspect_already_clears_the_rest_of_its_sum():
    truth = labelled("10.00 0.80 1080.00")
    clues = {Slot("total"): [Clue(5.0)]}
    found = clues_of(RECEIPT, truth, clues, list)
    assert [slot.name for slot, clue in found if clue.weight >= 1] == ["total"]
