"""Rows on generated invoices, payslips and till rolls, with nothing taught unless a test says so."""

from dataclasses import replace

import pytest

from projects.suggest.items import TableModels
from schema.fields import Schema
from schema.labels import Label, Row, TableLabel
from schema.locales import locale_named
from schema.schema_file import load_schema
from tests.projects.suggest.typed_pages import page, values

INVOICE, CORD = load_schema("invoice"), load_schema("cord")
TITLE = "A generated document for a test\n\n\n\n\n\n\n\n"


def proposed(schema, *texts, locale=None, source="text", models=None, stored=None):
    pages = [page(TITLE + text, number, source) for number, text in enumerate(texts, 1)]
    tables = (models or TableModels(schema)).propose(pages, stored, locale=locale and locale_named(locale))
    return {name: values(rows) for name, rows in tables.items()}


def schema_with(**tables):
    def columns(written):
        return [{"name": each.lstrip("#"), "kind": "number" if each[0] == "#" else "text"} for each in written.split()]

    return Schema.model_validate({"table": [{"name": name, "column": columns(own)} for name, own in tables.items()]})


GERMAN = (
    """
Rechnung Nr. 2026-114                                   Datum: 04.03.2026

Pos.  Art.-Nr.  Bezeichnung              Menge  Einheit  Einzel-      Gesamt
                                                         preis           EUR
1     Erdarbeiten
1.1   40112     Aushub der Baugrube      12,50  m³         40,00      500,00
                bis 2 m Tiefe, seitlich
                gelagert
1.2   40118     Abfuhr                       1  psch      250,00      250,00
                Summe Titel 1 Erdarbeiten                             750,00

2     Maurerarbeiten
2.1   51007     Kalksandstein 24 cm        400  Stk         3,10    1.240,00
                Übertrag                                            1.990,00







Bau GmbH, Amtsgericht Ulm                            Stammkapital  25.000,00
""",
    """
Seite 2

Pos.  Art.-Nr.  Bezeichnung              Menge  Einheit  Einzel-      Gesamt
                                                         preis           EUR
                Übertrag                                            1.990,00
2.2             Anfahrt                                                60,00
2.3   51020     Sturz                        2  Stk        25,00       50,00
                Summe Titel 2 Maurerarbeiten                        1.350,00

                Summe netto                                         2.100,00
                zzgl. 19 % MwSt. auf 2.100,00                         399,00
                Rechnungsbetrag                                     2.499,00
                Anzahlung 02.02.2026                                  500,00
                Noch zu zahlen                                      1.999,00
""",
)
GERMAN_ROWS = [
    ("Aushub der Baugrube bis 2 m Tiefe, seitlich gelagert", "12.50", "40.00", "500.00"),
    ("Abfuhr", "1", "250.00", "250.00"),
    ("Kalksandstein 24 cm", "400", "3.10", "1240.00"),
    ("Anfahrt", "60.00"),
    ("Sturz", "2", "25.00", "50.00"),
]
FRENCH = """
Facture n° F-0231

Réf.    Désignation                  Qté      PU HT   Remise     TVA   Montant HT
A-17    Maintenance du serveur         3     450,00            20,00     1 350,00
        Période : janvier à mars
        Astreinte comprise
B-02    Livre blanc                    2      20,00     10 %    5,50        36,00
        Frais de dossier                                       20,00        15,00

        Taux       Base HT    Montant TVA                  Total HT      1 401,00
        20,00     1 365,00         273,00                  Total TVA       274,98
        5,50         36,00           1,98                  Total TTC     1 675,98
"""
FRENCH_ROWS = [
    ("Maintenance du serveur Période : janvier à mars Astreinte comprise", "3", "450.00", "1350.00"),
    ("Livre blanc", "2", "20.00", "36.00"),
    ("Frais de dossier", "15.00"),
]
THREE_TABLES = schema_with(
    payments="method #amount", taxBreakdown="#rate #base #amount", lineItems="description #quantity #unitPrice #total"
)


def numbers(rows):
    return [tuple(float(each) if each[0].isdigit() else each for each in row) for row in rows]


def test_rows_go_on_past_sections_and_pages_without_their_sums():
    assert numbers(proposed(INVOICE, *GERMAN, locale="de-DE")["items"]) == numbers(GERMAN_ROWS)


def test_a_french_invoice_keeps_its_rates_and_discounts_out_of_the_cells():
    assert proposed(INVOICE, FRENCH, locale="fr-FR") == {"items": FRENCH_ROWS}


def test_each_table_of_a_json_schema_gets_its_own_rows_or_none():
    german = proposed(THREE_TABLES, *GERMAN, locale="de-DE")
    assert {name: numbers(rows) for name, rows in german.items()} == {
        "lineItems": numbers(GERMAN_ROWS),
        "taxBreakdown": [(19, 2100, 399)],
        "payments": [("Anzahlung 02.02.2026", 500)],
    }
    french = proposed(THREE_TABLES, FRENCH, locale="fr-FR")
    assert {name: numbers(rows) for name, rows in french.items()} == {
        "lineItems": numbers(FRENCH_ROWS),
        "taxBreakdown": [(20, 1365, 273), (5.5, 36, 1.98)],
    }


def test_tables_with_like_columns_go_by_their_headings():
    schema = schema_with(
        payments="date method #amount", expenses="date description #amount", items="description #quantity #amount"
    )
    text = """
Description                     Hours       Amount
Discovery workshop                  6      $900.00
Services subtotal                          $900.00

Reimbursable expenses
Date          Description                   Amount
2026-03-02    Train to Boston               $84.00
Expenses subtotal                           $84.00
Total                                      $984.00

Payments received
Date          Method                        Amount
2026-03-15    Wire                         $500.00
Balance due                                $484.00"""
    assert proposed(schema, text) == {
        "items": [("Discovery workshop", "6", "900")],
        "expenses": [("2026-03-02", "Train to Boston", "84")],
        "payments": [("2026-03-15", "Wire", "500")],
    }


def test_a_row_begins_at_its_number_though_its_amounts_stand_at_its_foot():
    text = """
Pos.   Beschreibung              Menge     Einzelpreis     Gesamt
1      Webdesign
       der Startseite               10           85,00     850,00
2      Hosting
       für 12 Monate                12            9,90     118,80
Wir danken für Ihren Auftrag und bitten um Überweisung."""
    rows = proposed(INVOICE, text, locale="de-DE")["items"]
    assert [row[0] for row in rows] == ["Webdesign der Startseite", "Hosting für 12 Monate"]


def test_a_typeset_page_is_never_read_askew():
    text = """
Désignation                               Qté    Unité     P.U. HT      Total HT
Lot 1 - Plomberie
Dépose de l'existant                        1    forfait    300,00        300,00
Tube cuivre 14 mm                          12    ml           8,50        102,00
Sous-total Plomberie                                                      402,00
Lot 2 - Peinture
Peinture murs 2 couches                    40    m²          22,00        880,00
Sous-total Peinture                                                       880,00
Lot 3 - Divers
Nettoyage de fin de chantier                                               90,00
                                                   Total HT             1 372,00
                                                   TVA 10 %               137,20
                                                   Total TTC            1 509,20
                                                   Acompte versé          400,00
                                                   Net à payer          1 109,20"""
    rows = proposed(INVOICE, text, locale="fr-FR")["items"]
    assert [row[-1] for row in rows] == ["300.00", "102.00", "880.00", "90.00"]


def test_the_rows_after_an_accepted_one_are_proposed_as_before():
    rates_last = """
Beschreibung       Preis   Menge     Betrag   USt %
Trennblätter        9,90      20     198,00      19
Joghurt             5,50      50     275,00       7"""
    for texts, count in ((GERMAN, 5), ([rates_last], 2)):
        pages = [page(TITLE + text, number) for number, text in enumerate(texts, 1)]
        models, german = TableModels(INVOICE), locale_named("de-DE")
        first, *rest = models.propose(pages, locale=german)["items"]
        later = models.propose(pages, {"items": TableLabel(rows=(first,))}, locale=german)["items"]
        assert values(later) == values(rest) and len(later) == count - 1


def test_a_begun_table_keeps_its_lines_from_the_others():
    twins = schema_with(items="description #amount", extras="description #amount")
    text = "Tea        3.00\nBun        2.00\nTotal      5.00"
    assert proposed(twins, text) == {"items": [("Tea", "3"), ("Bun", "2")]}
    tea = Row(cells={"description": Label(value="Tea"), "amount": Label(value="3")})
    stored = {"items": None, "extras": TableLabel(rows=(tea,))}
    assert proposed(twins, text, stored=stored) == {"extras": [("Bun", "2")]}


@pytest.mark.parametrize(
    "text",
    [
        "Earnings\nSalary      3,000.00\nBonus         200.00\nTotal       3,200.00\n"
        "Deductions\nPension       150.00\nUnion          20.00\nTotal         170.00",
        "Earnings      Amount     Deductions    Amount\nSalary      3,000.00     Pension       150.00\n"
        "Bonus         200.00     Union          20.00\nTotal       3,200.00     Total         170.00",
        "Description     Earnings    Deductions\nSalary          3,000.00\nPension                         150.00\n"
        "Bonus             200.00\nUnion                            20.00\nTotal           3,200.00        170.00",
    ],
    ids=["one under another", "side by side", "in two columns"],
)
def test_headings_tell_earnings_from_deductions(text):
    tables = proposed(schema_with(deductions="description #amount", earnings="description #amount"), text)
    assert numbers(tables["earnings"]) == [("Salary", 3000), ("Bonus", 200)]
    assert numbers(tables["deductions"]) == [("Pension", 150), ("Union", 20)]


def test_one_checked_document_teaches_which_heading_is_whose():
    def bill(work, parts):
        lines = [
            "Työt",
            *(f"{name:14}{of}" for name, of in work),
            "",
            "Varaosat",
            *(f"{name:14}{of}" for name, of in parts),
        ]
        return "\n".join(lines)

    def label(rows):
        return TableLabel(rows=tuple(Row(cells={"name": Label(value=a), "amount": Label(value=b)}) for a, b in rows))

    schema = schema_with(parts="name #amount", labour="name #amount")
    models, work, parts = TableModels(schema), [("Huolto", "80.00"), ("Pesu", "15.00")], [("Suodatin", "12.50")]
    models.teach(1, [page(TITLE + bill(work, parts))], {"labour": label(work), "parts": label(parts)})
    work, parts = [("Korjaus", "95.25")], [("Hihna", "31.75"), ("Lamppu", "14.95")]
    assert proposed(schema, bill(work, parts), models=models) == {"labour": work, "parts": parts}


def test_sections_without_counts_go_on_but_charges_after_the_subtotal_do_not():
    text = """
Design            300.00
Review            100.00
Subtotal          400.00
Hosting            50.00
Domain             10.00
Subtotal           60.00
Eco levy            2.00
Courier             8.00
Total             470.00"""
    assert [row[0] for row in proposed(INVOICE, text)["items"]] == ["Design", "Review", "Hosting", "Domain"]


def test_a_row_that_happens_to_be_the_sum_of_those_above_is_a_row():
    text = "Tea        3.00\nCoffee     3.00\nCake       6.00\nTotal     12.00"
    assert [row[0] for row in proposed(INVOICE, text)["items"]] == ["Tea", "Coffee", "Cake"]


def test_a_lone_amount_is_the_lines_total_whatever_its_title():
    text = "Description       Qty     Price\nFried rice          2     14.00\nTotal                     14.00"
    rows = TableModels(INVOICE).propose([page(text)])["items"]
    assert {name: cell.value for name, cell in rows[0].cells.items()} == {
        "description": "Fried rice",
        "quantity": "2",
        "line_total": "14.00",
    }


TWO = [("Nasi Goreng", 2, 10000, 20000), ("Es Teh", 3, 4000, 12000)]
COUNTED = [("Nasi Goreng", 2, 20000), ("Es Teh", 3, 12000)]


@pytest.mark.parametrize(
    ("items", "rows"),
    [
        (
            "Nasi Goreng            20,000\n          2 x 10,000\nEs Teh                 12,000\n           3 x 4,000",
            TWO,
        ),
        (
            "Nasi Goreng            10,000\n  x2                   20,000\n"
            "Es Teh                  4,000\n  x3                   12,000",
            TWO,
        ),
        ("Nasi Goreng\n2PCS @ 10,000          20,000\nEs Teh\n3PCS @ 4,000           12,000", TWO),
        ("Nasi Goreng\n2.00 x Rp 10,000    Rp 20,000\nEs Teh\n3.00 x Rp 4,000     Rp 12,000", TWO),
        ("Nasi Goreng   10,000   20,000\nEs Teh    3    4,000    12,00", TWO),
        ("2 x Nasi Goreng        20,000\n3 x Es Teh             12,000", COUNTED),
        ("2Nasi Goreng           20,O00\n3 Es Teh               12 000", COUNTED),
        ("Nasi Goreng x 2        20,000\nEs Teh x 3             12,000", COUNTED),
        ("Nasi Goreng 2          20,000\nEs Teh 3               12,000", COUNTED),
        ("2.00 Nasi Goreng        20000\n3.00 Es Teh             12000", COUNTED),
        ("2 Nasi Goreng  20,000\n3 Es Teh       12,000", COUNTED),
        ("Nasi Goreng\n  2                    20,000\nEs Teh\n  3                    12,000", COUNTED),
        (
            "2 Nasi Goreng          20,000\n    Pedas\n  - Tanpa Telur\n3 Es Teh               12,000\n  1 Gula Aren",
            [COUNTED[0], ("Pedas",), ("- Tanpa Telur",), COUNTED[1], ("Gula Aren", 1)],
        ),
        (
            "2 Nasi Goreng Ikan     20,000\n  Asin\n3 Es Teh               12,000\n1 Tas                       0",
            [("Nasi Goreng Ikan Asin", 2, 20000), COUNTED[1], ("Tas", 1, 0)],
        ),
        (
            "2 Nasi Goreng          22,000\n  Disc                  2,000\n"
            "3 Es Teh               14,000\n  Disc                  2,000",
            [("Nasi Goreng", 2, 22000, 2000), ("Es Teh", 3, 14000, 2000)],
        ),
    ],
)
def test_the_ways_in_which_tills_print_a_sale(items, rows):
    text = f"{items}\nSubtotal               32,000\nPajak 10%               3,200\nTOTAL                  35,200"
    assert numbers(proposed(CORD, text, locale="id-ID", source="ocr")["items"]) == rows


def test_a_count_that_ocr_missed_is_inferred_and_has_no_place():
    sheet = page("2 Nasi Goreng     20,000\n  Es Teh           4,000\nTotal             24,000", source="ocr")
    count = TableModels(CORD).propose([sheet], locale=locale_named("id-ID"))["items"][1].cells["quantity"]
    assert (count.state, count.value, count.places, count.checked) == ("inferred", "1", (), False)


@pytest.mark.parametrize("drift", [-1.0, 1.0])
def test_amounts_that_drift_by_most_of_a_line_stay_with_their_names(drift):
    sheet = page(
        TITLE + "Nasi Goreng       20,000\nEs Teh Manis       4,000\nSate Ayam         15,000\nTotal             39,000"
    )
    step = drift * sheet.words[0].box.height
    words = (
        word._replace(
            box=word.box._replace(top=word.box.top + step, bottom=word.box.bottom + step), line=-1 - word.line
        )
        if "," in word.text
        else word
        for word in sheet.words
    )
    curled = replace(sheet, words=tuple(words), source="ocr")
    rows = TableModels(CORD).propose([curled], locale=locale_named("id-ID"))["items"]
    assert numbers(values(rows)) == [("Nasi Goreng", 20000), ("Es Teh Manis", 4000), ("Sate Ayam", 15000)]


def test_a_tax_code_that_ocr_ran_into_the_amount_is_cut_off():
    till = """
Toothbrush             1,951
Toothpaste             3,25 1
Lens fluid             7,951
Summe                 13,15
Karte                 13,15"""
    rows = proposed(load_schema("receipt"), till, locale="de-DE", source="ocr")["items"]
    assert rows == [("Toothbrush", "1.95"), ("Toothpaste", "3.25"), ("Lens fluid", "7.95")]
