"""A document's locale, on made-up pages. A bar ends a line."""

import random

import babel
import pytest
from babel.dates import get_day_names, get_month_names

from schema.errors import Refusal
from schema.geometry import Box
from schema.locale.amounts import printed_amounts
from schema.locale.clues import countries
from schema.locale.evidence import document_locale
from schema.locale.languages import bare_words
from schema.locales import UNKNOWN, language_data, locale_named
from schema.words import PageWords, Word

SAN_FRANCISCO = "Fern Cafe|12 Mission St|San Francisco, CA 94103"
GERMAN = "Rechnung|Datum|Summe|MwSt|Vielen Dank für Ihren Einkauf"
BERLIN = "Linde GmbH|Gartenstraße 4|10115 Berlin|Tel. +49 30 1234567"
JAPANESE = "さくらマート|領収書|ありがとうございました|合計"


def page_of(text, number=1):
    lines = enumerate(text.split("|"))
    return PageWords(number, tuple(Word(word, Box(0, 0, 1, 1), at) for at, line in lines for word in line.split()))


def locale_of(text, tag=None):
    return document_locale([page_of(text)], tag)


def conventions(text, tag=None):
    found = locale_of(text, tag)
    return found.date_order, found.decimal_mark, found.currency, found.decimals


def test_an_american_receipt_is_settled_and_says_why():
    found = locale_of(f"{SAN_FRANCISCO}|05/12/2019|Latte 4.50|Tax 0.40|Total $4.90|Thank you")
    assert (found.tag, found.date_order, found.decimal_mark, found.currency) == ("en-US", "MDY", ".", "USD")
    assert found.evidence == (
        "month first: address “CA 94103”, currency “$”",
        "decimal point: amount “4.50”",
        "USD: “$”, address “CA 94103”",
    )


def test_no_words_give_the_tag_or_nothing():
    assert document_locale([]) == document_locale([page_of("")]) == UNKNOWN
    assert document_locale([], "de_de") == locale_named("de-DE")
    with pytest.raises(Refusal, match="not a locale"):
        document_locale([], "German")


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("05/12/2019", None),
        ("05/12/2019|Due 25/12/2019", "DMY"),
        ("05/12/2019|Due 06/13/19", "MDY"),
        ("05/12/2019-05/19/2019", "MDY"),
        (f"{SAN_FRANCISCO}|05/12/2019|Due 25/12/2019", "DMY"),
        (f"{SAN_FRANCISCO}|05/12/2019|25/12/2019|12/26/2019", None),
        ("05/13/19|05/14/19|05/15/19|05/16/19|25/06/19", "MDY"),
        ("Sun 05/12/2019", "MDY"),
        ("Sunday, 05/12/19", "MDY"),
        ("05/12/2019 10:15 AM Thursday", "DMY"),
        (f"{SAN_FRANCISCO}|Thu 05/12/2019", "DMY"),
        ("Monday 05/12/2019", None),
        (f"{GERMAN}|So 05/12/2019", "MDY"),
        ("05/12/2019|Paid on May 12, 2019", "MDY"),
        ("05/12/2019|5 Dec 2019", "DMY"),
        ("05/12/19|2019-05-12T10:00", "MDY"),
        ("19/05/12|2019-05-12", "YMD"),
        ("05/12/2019|Printed 2020-01-20", None),
        ("05.12.2019", "DMY"),
        ("05.12.19|Total $5.00", "DMY"),
        (f"{SAN_FRANCISCO}|(415) 555-0199|$5.00|05.12.2019", "MDY"),
        (f"{SAN_FRANCISCO}|05.12.2019", None),
        ("25/03/14", "DMY"),
        ("25/03/14|Total $5.00", "DMY"),
        ("25/03/14|Total €5.00", "DMY"),
        (f"{JAPANESE}|25/03/14", "YMD"),
        (f"{JAPANESE}|25.03.14", "YMD"),
        (f"{JAPANESE}|25/03/2014", "DMY"),
        (f"{JAPANESE}|05/03/2014", None),
        ("Toronto, ON M5V 2T6|19/05/12", None),
        ("Toronto, ON M5V 2T6|05/12/2019", None),
        ("Kvitto|Summa|Moms|Tack för köpet|25-03-14", "YMD"),
        ("Kvitto|Summa|Moms|Tack för köpet|25/03/14", None),
        ("Kvitto|Summa|Moms|Tack för köpet|05/03/2014", "DMY"),
        ("38/03/18", None),
        ("05/12/2019|Version 2.14.10", None),
        ("05/12/2019|POS 3.15.20", None),
        ("05/12/2019|Part 10-25-3000", None),
        ("London SW1A 1AA|05/12/2019|Sort code: 11-25-10", "DMY"),
        ("London SW1A 1AA|05/12/2019|Bank|11-25-10", None),
        ("London SW1A 1AA|25/12/2019|Bank|11-25-10", "DMY"),
        ("05/12/2019|01.23.45.67.89", None),
    ],
)
def test_date_order(text, order):
    assert locale_of(text).date_order == order


@pytest.mark.parametrize(
    ("text", "mark", "decimals"),
    [
        ("1.459", None, None),
        ("Diesel 1.459|Total 58.36|Cash 60.00", ".", 2),
        ("Diesel 1,459|58,36|60,00", ",", 2),
        ("1.234,56", ",", 2),
        ("1'234.50", ".", 2),
        ("4,50|3,20|7.70|10,00", ",", 2),
        ("4,50|3,20|7.70|10.00", None, 2),
        ("4,50|3,20|12.30 Uhr|Open 9.00-18.00|8.00 - 20.00|05.12.19 14.35|19.00 %|v2.14|Tel 12.34|0.75 l", ",", 2),
        ("01.23.45.67.89|192.168.1.10|10:15.20|05.12.2019", None, None),
        ("1.10 Definitions|1.11 Term|See Section 2.15", None, None),
        (f"{BERLIN}|1.459", ",", 2),
        (f"{BERLIN}|4.50|3.20|7.70", ".", 2),
        (f"{BERLIN}|4.50", None, 2),
        (f"{BERLIN}|4.50|3.20|7.70|7.70|7,70", None, 2),
        ("60.000|15.000|75.000", ",", 0),
        ("60,000|15,000|75,000|2.00 items", ".", 0),
        ("60.000|15,000|75.000", None, 0),
        ("60.000|15.000|75.000|0.750", None, None),
        ("1.250|2.500|3.700", None, None),
        ("12.345|23.456|34.567", None, None),
        ("Rp 60.000", ",", 0),
        ("Jakarta|Total Rp. 91,000|Tunai 100,000", ".", 0),
        ("¥1,200", ".", 0),
        ("¥12.50|¥30.00", ".", 2),
        ("₩12,000", ".", 0),
        ("45.000₫", ",", 0),
        ("KWD 12.500|3.000|15.500", ".", 3),
        ("12,500 DT|3,000 DT|15,500 DT|Tél +216 71 123 456", ",", 3),
        ("12.500 JD|13.000|25.500", None, None),
        ("فاتورة ضريبية المجموع|12.500|13.000|25.500", None, None),
        ("LYD 12.500|13.000|25.500", None, None),
    ],
)
def test_decimal_mark_and_decimals(text, mark, decimals):
    found = locale_of(text)
    assert (found.decimal_mark, found.decimals) == (mark, decimals)


@pytest.mark.parametrize(
    ("text", "country", "currency"),
    [
        ("Springfield, Illinois 62701", "US", "USD"),
        ("PORTLAND, OR 97201-1234", "US", "USD"),
        ("Las Vegas, NV", "US", "USD"),
        ("San Francisco, CA", "US", "USD"),
        ("FREMONT, CA|$4.00", "US", "USD"),
        ("(415) 555-0199|$4.00", "US", "USD"),
        ("(604) 555-0199|$4.00", "CA", "CAD"),
        ("Ottawa ON K1A 0B1|$4.00", "CA", "CAD"),
        ("Leeds LS1 4AP", "GB", "GBP"),
        ("£4.00|£5.00", "GB", "GBP"),
        ("Perth WA 6000|$4.00", "AU", "AUD"),
        ("1012 AB Amsterdam", "NL", "EUR"),
        ("Singapore 238801|$4.00", "SG", "SGD"),
        ("Tel +41 44 123 45 67", "CH", "CHF"),
        ("www.shop.co.nz|GST|$4.00", "NZ", "NZD"),
        ("UID ATU12345678", "AT", "EUR"),
        ("IBAN DE89 3704 0044 0532 0130 00 BIC ABCD", "DE", "EUR"),
        ("GB82WEST12345698765432", "GB", "GBP"),
        ("Kedai Maju Sdn. Bhd.|Jalan Besar|Total RM 9.00", "MY", "MYR"),
        ("GSTIN|CGST|Rs. 450", "IN", "INR"),
        ("Storgata 1|0155 Oslo|Norway|kr 45,00", "NO", "NOK"),
        ("Factura|Fecha|Importe|Gracias por su compra|4,50 €", "ES", "EUR"),
        (f"{JAPANESE}|¥1,200", "JP", "JPY"),
        (f"{BERLIN}|{GERMAN}|100,00 USD|119,00 USD", "DE", "USD"),
        (f"{GERMAN}|CHF 12.50|CHF 20.00|CHF 32.50|EUR 30.10|www.laden.ch", "CH", "CHF"),
        (f"{SAN_FRANCISCO}|BLUE PEN 1.50|CUP 2.00|RM 12|10 FT|TRY OUR APP", "US", "USD"),
        (f"{SAN_FRANCISCO}|$1.50|$2.00|$3.50|€.00|(415) 555-0199", "US", "USD"),
    ],
)
def test_country_and_currency(text, country, currency):
    found = locale_of(text)
    assert (found.country, found.currency) == (country, currency)


@pytest.mark.parametrize(
    "text",
    [
        "Thank you|Total $4.90|Cash $5.00",
        "TERMINAL ID 83412|$4.00",
        "Order CA 12345|$4.00",
        "Toronto, CA|$4.00",
        "Fremantle, WA|$4.00",
        "1-800-555-0199|$4.00",
        "1 Colombia|$4.00|Brazil|$3.00|Turkey|Canada Dry",
        "www.shop.co|$4.00",
        "DE89 3704 0044 0532 0130 01",
        "BLUE PEN 1.50|RED PEN 1.50|GEL PEN 2.00",
        "Chicken 宫保鸡丁 $9.00|Thank you for your order|Please come again|Subtotal|Total",
        "Thank you for your order|Total $4.00|Gracias por su compra|Please keep this receipt",
        "CHF 12.50|EUR 11.80|USD 13.00",
        f"{SAN_FRANCISCO}|Bill to|{BERLIN}",
    ],
)
def test_thin_or_conflicting_evidence_settles_neither_order_nor_currency(text):
    found = locale_of(f"{text}|05/12/2019")
    assert (found.date_order, found.currency) == (None, None)


def test_euro_prices_on_an_american_form_settle_only_the_currency():
    assert conventions(f"{SAN_FRANCISCO}|05/12/2019|€1.459|€2.459") == (None, None, "EUR", 2)


def test_a_foreign_address_gives_way_only_to_the_language_of_the_page():
    both = f"{BERLIN}|DE123456789|www.linde.de|{SAN_FRANCISCO}|05/12/2019"
    assert locale_of(f"{both}|Invoice|Amount due").date_order is None
    assert locale_of(f"{both}|{GERMAN}").date_order == "DMY"


def test_a_mention_of_another_dollar_unsettles_the_currency():
    assert locale_of("Ottawa ON K1A 0B1|$4.00|$5.00|USD accepted").currency is None


def test_a_code_that_is_not_listed_keeps_the_country_from_deciding():
    assert locale_of(f"{BERLIN}|KZT 400.00|KZT 500.00|KZT 900.00").currency is None


@pytest.mark.parametrize(
    ("text", "language", "order", "mark"),
    [
        (GERMAN, "de", "DMY", None),
        ("Facture|Montant TTC|Merci de votre visite", "fr", None, None),
        ("SCONTRINO|TOTALE|CONTANTI|RESTO|GRAZIE", "it", "DMY", None),
        ("DZIEKUJEMY|GOTOWKA|SPRZEDAZ|RAZEM", "pl", "DMY", ","),
        ("Кассовый чек|Итого|Спасибо за покупку", "ru", "DMY", ","),
        ("Фіскальний чек|Готівка|Дякуємо", "uk", "DMY", ","),
        ("חשבונית מס קבלה", "he", "DMY", "."),
        ("ใบเสร็จรับเงิน ขอบคุณ", "th", "DMY", "."),
        ("कुल राशि धन्यवाद रसीद दिनांक भुगतान", "hi", "DMY", "."),
        ("영수증 합계 감사합니다", "ko", "YMD", "."),
        ("門診費用收據|金額合計|日期", "zh", None, "."),
        ("Total|ノ|一|ع|آ|了|ア|戸|ぐ|帝|千", "", None, None),
    ],
)
def test_a_language_settles_what_its_countries_share(text, language, order, mark):
    found = locale_of(text)
    assert (found.tag.partition("-")[0], found.date_order, found.decimal_mark) == (language, order, mark)


@pytest.mark.parametrize(
    ("text", "tag", "expected"),
    [
        (f"{SAN_FRANCISCO}|05/12/2019|1.459", "de-DE", ("DMY", ",", "EUR", 2)),
        ("12.500|13.000|25.500", "en-US", ("MDY", ".", "USD", 2)),
        ("05/12/2019|05/13/2019|$4.00", "en-CA", ("MDY", ".", "CAD", 2)),
        (f"{SAN_FRANCISCO}|05/12/2019", "en-CA", (None, ".", "CAD", 2)),
        ("4,50 €|5,00 €", "de", ("DMY", ",", "EUR", 2)),
        ("12/25/2019", "en-GB", ("MDY", ".", "GBP", 2)),
        ("12/25/2019|25/12/2019", "en-GB", ("DMY", ".", "GBP", 2)),
        ("11-25-10", "en-GB", ("DMY", ".", "GBP", 2)),
        ("CHF 4.50|CHF 5.00", "de-DE", ("DMY", ".", "CHF", 2)),
        ("4.50|5,00|9,50", "de-DE", ("DMY", ",", "EUR", 2)),
        ("4.50", "de-DE", ("DMY", ",", "EUR", 2)),
        ("25/03/14", "ja-JP", ("YMD", ".", "JPY", 0)),
        ("25/03/14", "en-US", ("DMY", ".", "USD", 2)),
        ("05.12.2019|1 200,00", "kk-KZ", ("DMY", ",", "KZT", 2)),
    ],
)
def test_a_tag_comes_first_unless_the_print_denies_it(text, tag, expected):
    assert conventions(text, tag) == expected
    assert locale_of(text, tag).tag == tag


def test_only_the_first_pages_are_read():
    pages = [page_of("12/25/2019" if number == 250 else "Terms", number) for number in range(1, 500)]
    assert document_locale(pages).date_order is None
    assert document_locale([*pages, page_of("25/12/2019", 500)]).date_order is None
    assert document_locale([*pages[:2], page_of("25/12/2019", 3)]).date_order == "DMY"


def test_noise_never_raises():
    pieces = [*"0123456789.,/-:+$€¥ ||²½٣\ud800İß", "CA ", "DE", "12", "2019", "Rp", "ก", "円", "www.", "A, ", "KWD"]
    chance = random.Random(11)
    for _ in range(300):
        found = locale_of("".join(chance.choices(pieces, k=150)), chance.choice([None, "de", "en-CA", "ar-KW"]))
        assert found.decimals in (None, 0, 2, 3)


@pytest.mark.parametrize("code", countries())
def test_the_table_of_countries_agrees_with_babel(code):
    row, named = countries()[code], locale_named(str(babel.Locale.parse(f"und_{code}")))
    assert row.get("order") == named.date_order
    assert row.get("mark") in (None, named.decimal_mark)
    assert row.get("currency") in (None, named.currency)
    assert ("currency" in row) != (code in language_data("country_marks")["other_currencies"])


def test_the_data_names_only_listed_countries_and_babels_calendar():
    marks, languages = language_data("country_marks"), language_data("languages")
    for each in (*marks["shapes"], *languages.values()):
        assert set(each["countries"]) <= countries().keys()
    assert {*marks["vat_numbers"], *language_data("countries")["cities"]} <= countries().keys()
    for code, language in languages.items():
        if "calendar" in language:
            names = [*get_day_names("wide", locale=code).values(), *get_month_names("wide", locale=code).values()]
            assert set(bare_words(language["calendar"])) <= set(bare_words(" ".join(names)))


def test_cents_that_stand_apart_are_cents():
    assert printed_amounts("3,172 .80\n6,000\n24,000\n12,000").cents == ["3,172.80"]
