import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.metrics.text.printed import printed_values
from evaluation.metrics.text.program import grade_page
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import ExtraField, Row, TableLabel, Truth
from schema.schema_file import load_schema
from tests.evaluation.metrics.text.transcribed import label

FEE = "Appraisal fee · Borrower-Paid · At Closing"
MARKDOWN = """| Loan costs | Borrower-Paid | | Seller-Paid | |
|---|---|---|---|---|
| | At Closing | Before Closing | At Closing | Before Closing |
| Appraisal fee | {} | {} | {} | |
| Credit report | {} | 29.80 | | |"""
HTML = """<table><tr><th rowspan="2">Loan costs<th colspan="2">Borrower-Paid<th colspan=2>Seller-Paid
<tr><th>At Closing<th>Before Closing<th>At<br>Closing<th>Before Closing
<tr><td>Appraisal fee</td><td>{}</td><td>{}</td><td>{}</td><td></td></tr>
<tr><td>Credit report<td>{}<td>29.80<td><td></table>"""
LATEX = r"""\begin{{tabular}}{{lllll}} & \multicolumn{{2}}{{c}}{{Borrower-Paid}}
& \multicolumn{{2}}{{c}}{{Seller-Paid}} \\
& At Closing & Before Closing & At Closing & Before Closing \\ \hline
Appraisal fee & {} & {} & {} & \\ Credit report & {} & 29.80 & & \end{{tabular}}"""
COLUMNS = (FieldDef(name="item"), FieldDef(name="price", kind="money"), FieldDef(name="amount", kind="money"))
ITEMS = Schema(tables=(TableDef(name="items", columns=COLUMNS),))


def grades(text, truth, schema=ITEMS):
    return grade_page(schema, text, printed_values(schema, truth))


def grade(text, *tests):
    fields = {
        name: label(value, test=ExtraField(number=number, kind=kind))
        for number, (name, kind, value) in enumerate(tests, 1)
    }
    return grades(text, Truth(fields=fields))[0]


@pytest.mark.parametrize("table", [MARKDOWN, HTML, LATEX], ids=["markdown", "html", "latex"])
@pytest.mark.parametrize(
    ("cells", "verdict", "evidence"),
    [
        (("405.00", "", "", ""), "correct", "Borrower-Paid · At Closing"),
        (("", "405.00", "", ""), "wrong", "Borrower-Paid · Before Closing"),
        (("", "", "405.00", ""), "wrong", "Seller-Paid · At Closing"),
        (("", "", "", "405.00"), "wrong", "Credit report"),
        (("406.00", "", "", ""), "wrong", "Another value"),
        (("-405.00", "", "", ""), "wrong", "Another value"),
        (("", "7.00", "", ""), "missing", "empty"),
    ],
)
def test_a_value_must_be_in_its_row_and_columns(table, cells, verdict, evidence):
    result = grade(table.format(*cells), (FEE, "money", "405.00"))
    assert result.verdict == verdict
    assert evidence in result.why


def test_the_same_figure_in_another_row_doesnt_stand_in_for_a_lost_one():
    text = MARKDOWN.format("", "", "", "405.00").replace("| Appraisal fee |  |  |  | |\n", "")
    assert grade(text, (FEE, "money", "405.00")).verdict == "wrong"


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        ("Rent     10.00\nFood     20.00", "correct"),
        ("Rent               10.00\nFood     20.00", "wrong"),
        ("Food     10.00\nRent     20.00", "wrong"),
    ],
)
def test_columns_aligned_by_spaces(rows, verdict):
    assert grade(f"Cost     March     April\n{rows}", ("Rent · March", "money", "10.00")).verdict == verdict


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("**From:** Ada Byron To: Bo Lind", "correct"),
        ("From:\nADA BYRON", "correct"),
        ("| From | To |\n|--|--|\n| Ada Byron | Bo Lind |", "correct"),
        ("| From | Ada Byron | To | Bo Lind |", "correct"),
        ("From: Bo Lind To: Ada Byron", "wrong"),
        ("From: Bo Lind\nTo: Ada Byron", "wrong"),
        ("| From | To |\n|--|--|\n| Bo Lind | Ada Byron |", "wrong"),
        ("To: Ada Byron", "wrong"),
        ("From:\nTo: Ada Byron", "wrong"),
        ("Ada Byrom", "wrong"),
        ("From: To: Bo Lind", "missing"),
    ],
)
def test_captions(text, verdict):
    assert grade(text, ("From", "text", "Ada Byron"), ("To", "text", "Bo Lind")).verdict == verdict


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("TOTAL $9.00", "correct"),
        ("Total\n9.00", "correct"),
        ("Total before rounding 9.02\nRounded 9.00", "correct"),
        ("Subtotal 9.00\nTotal 9.60", "wrong"),
        ("Total 9.08\nCash 9.00", "wrong"),
        ("Total 19.00", "wrong"),
        ("Thank you", "missing"),
    ],
)
def test_a_schemas_field(text, verdict):
    assert grades(text, Truth(fields={"total": label("9.00")}), load_schema("receipt"))[0].verdict == verdict


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Escrow? ☒ Yes ☐ No", "correct"),
        ("Escrow? Yes [x] No [ ]", "correct"),
        ("Escrow? No ☐ Yes ☒", "correct"),
        ("Escrow?\n- [ ] No\n- [x] Yes", "correct"),
        ("Escrow? <input type='checkbox' checked> Yes", "correct"),
        ("| | Yes | No |\n|--|--|--|\n| Escrow? | X | |", "correct"),
        ("| | Yes | No |\n|--|--|--|\n| Escrow? | ☐ | ☒ |", "wrong"),
        ("Escrow? ☒ No ☐ Yes", "wrong"),
        ("Insured? ☒ Yes ☐ No\nEscrow? ☐ Yes ☒ No\nOwned? ☒ Yes ☐ No", "wrong"),
        ("Escrow? Yes No", "missing"),
    ],
)
def test_checkboxes(text, verdict):
    assert grade(text, ("Escrow? · Yes", "checkbox", "yes")).verdict == verdict


def test_answers_that_share_a_caption_are_no_rivals():
    tests = (("Copy to (2)", "text", "Bo Lind"), ("Copy to", "text", "Ada Byron"))
    assert grade("Copy to: Ada Byron\nBo Lind", *tests).verdict == "correct"


def items():
    rows = (("Green tea", "2.00", "4.00"), ("Scone", "3.50", "3.50"), ("Jam jar", "1.25", "5.00"))
    cells = (
        {column.name: label(text, at / 4, top / 10) for at, (column, text) in enumerate(zip(COLUMNS, row, strict=True))}
        for top, row in enumerate(rows)
    )
    return Truth(tables={"items": TableLabel(rows=tuple(Row(cells=each) for each in cells))})


@pytest.mark.parametrize("as_table", [True, False])
@pytest.mark.parametrize(
    ("rows", "verdicts"),
    [
        ("Green tea,2.00,4.00;Scone,3.50,3.50;Jam jar,1.25,5.00", "ccc ccc ccc"),
        ("Green tea,2.00,4.00;Jam jar,1.25,5.00", "ccc mmm ccc"),
        ("Green tea,2.00,5.00;Scone,3.50,3.50;Jam jar,1.25,4.00", "ccw ccc ccw"),
        ("Green tea,4.00,2.00;Scone,3.50,3.50;Jam jar,1.25,5.00", "cww ccc ccc"),
        ("Green tee,2.00,4.00;Scone,3.50,;Jam jar,1.25,5.00", "wcc ccm ccc"),
    ],
)
def test_a_line_items_cells_belong_to_one_row(rows, verdicts, as_table):
    lines = [row.split(",") for row in ["Item,Price,Amount", *rows.split(";")]]
    text = "\n".join(f"|{'|'.join(line)}|" if as_table else " ".join(line) for line in lines)
    assert "".join(each.verdict[0] for each in grades(text, items())) == verdicts.replace(" ", "")


PIECES = (
    "<table> </table> <tr> <td> <td\trowspan=9> </td> | |--| \n \t $ \\( { ☒ : Scone 3.50 Appraisal\tfee At\tClosing"
)


@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=40))
def test_broken_markup_still_gets_verdicts_with_evidence(pieces):
    fields = {FEE: label("3.50", test=ExtraField(number=1, kind="money"))}
    fields["Scone"] = label("yes", test=ExtraField(number=2, kind="checkbox"))
    results = grades(" ".join(pieces), items().but(fields=fields))
    assert len(results) == 11
    assert all(each.why for each in results)
