"""A schema whose names are on no page, so that only teaching can find its fields."""

import json

import pymupdf
import pytest

from evaluation.runs.running import run_reader
from projects.adding import add_files
from projects.pages.words import page_words
from projects.project import Project
from projects.suggest.learning import service
from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.learner import Learner
from projects.suggest.learning.offering import offered
from projects.suggest.ranking.confidence import by_record, tempered
from projects.suggest.ranking.example import Foresight
from projects.suggest.ranking.features import GUESSED_WEIGHTS
from projects.suggest.ranking.starting_weights import fitted
from projects.system.progress import Monitor
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Place
from schema.runs import Setup
from schema.words import PageWords, Word
from tests.values import same

SCHEMA = Schema(
    decimal_mark=".",
    fields=[FieldDef(name="who"), FieldDef(name="owed", kind="money"), FieldDef(name="ref", kind="code")],
)
NAMES = ("Aino Virtanen", "Eero Laine", "Helmi Koski", "Otso Niemi", "Saara Lehto", "Veikko Salo")


def bill(number):
    return [
        "Satama Oy",
        f"Asiakas: {NAMES[number]}",
        f"Ennakko {number + 1}1.00",
        f"Maksettava {number + 1}7.25",
        f"Korko {number + 1}.90",
    ]


@pytest.fixture
def project(tmp_path):
    files = [tmp_path / f"{number}.pdf" for number in range(len(NAMES))]
    for number, file in enumerate(files):
        lines = bill(number) if number < 5 else ["Harbour Books", "Delivery note for three boxes", "Signed by Ana"]
        with pymupdf.open() as pdf:
            pdf.new_page().insert_text((72, 72), "\n".join(lines))
            pdf.save(file)
    with Project.create(tmp_path / "project", SCHEMA) as project:
        add_files(project, files)
        for document in project.documents:
            page_words(project.source(document), 1)
        yield project


def key(project, number):
    return project.documents.named(str(number)).id


def check(project, number, **values):
    labels = {"who": Label(value=NAMES[number]), "owed": Label(value=f"{number + 1}7.25"), "ref": Label.absent()}
    labels |= {name: Label(value=value) for name, value in values.items()}
    project.labels.save(key(project, number), {name: each.checked_by("Ana") for name, each in labels.items()}, "Ana")


def best(project, number, source=""):
    while service.catch_up(project.folder).waiting:
        pass
    return {
        name: ranked[0] for name, ranked in service.suggest(project.folder, key(project, number), source).fields.items()
    }


def test_checked_values_without_boxes_teach_values_places_and_absence(project):
    check(project, 0)
    check(project, 1)
    found = best(project, 3)
    assert {name: each.label.value for name, each in found.items()} == {"who": NAMES[3], "owed": "47.25", "ref": None}
    owed = found["owed"]
    assert owed.label.places and owed.label.source == "learned"
    assert not (owed.label.checked or owed.from_memory or owed.doubtful)


def test_runners_up_are_distinct_and_include_absence(project):
    check(project, 0)
    values = [each.label.value for each in service.suggest(project.folder, key(project, 2)).fields["owed"]]
    assert values[0] == "37.25"
    assert sorted(values[1:], key=str) == ["3.90", "31.00", None]


def test_only_other_documents_checked_labels_teach(project):
    untaught = best(project, 0)
    assert untaught["owed"].label.source == "rules"
    project.labels.save(key(project, 1), {"owed": Label(value="27.25")}, "Ana")
    check(project, 0)
    assert best(project, 0)["owed"] == untaught["owed"]


@pytest.mark.parametrize("undo", ["uncheck", "remove"])
def test_what_is_no_longer_checked_is_forgotten(project, undo):
    untaught = best(project, 2)
    check(project, 0)
    assert best(project, 2) != untaught
    if undo == "remove":
        project.documents.remove(key(project, 0))
    else:
        project.labels.save(key(project, 0), dict.fromkeys(SCHEMA.names), "Ana")
    assert best(project, 2) == untaught


def test_a_mended_label_replaces_its_example(project):
    check(project, 0, owed="11.00")
    assert best(project, 2)["owed"].label.value == "31.00"
    check(project, 0)
    assert best(project, 2)["owed"].label.value == "37.25"


def test_text_that_is_not_printed_is_recalled_and_says_so_but_amounts_and_codes_never_are(project):
    for number in range(3):
        check(project, number, who="Northern branch", owed="999.00", ref="ZX-4471")
    fields = service.suggest(project.folder, key(project, 4)).fields
    assert (fields["who"][0].label.value, fields["who"][0].from_memory) == ("Northern branch", True)
    assert not {"999.00", "ZX-4471"} & {each.label.value for name in ("owed", "ref") for each in fields[name]}


def test_reopening_needs_no_words_and_survives_a_damaged_cache(project):
    check(project, 0)
    check(project, 1)
    best(project, 3)
    service._trainers.clear()
    for document in project.documents.many([key(project, 0), key(project, 1)]):
        for file in (project.cache / "words").rglob(f"{document.hash}*"):
            file.unlink()
    assert service.suggest(project.folder, key(project, 3)).fields["owed"][0].label.value == "47.25"
    service._trainers.clear()
    (project.cache / "learning" / "lessons.db").write_bytes(b"not a database" * 100)
    assert best(project, 3)["owed"].label.value == "47.25"


def test_a_field_added_to_the_schema_is_suggested_too(project):
    check(project, 0)
    best(project, 2)
    project.schemas.change(SCHEMA.but(fields=(*SCHEMA.fields, FieldDef(name="Korko", kind="money"))), "Ana")
    found = best(project, 2)
    assert (found["Korko"].label.value, found["Korko"].label.source) == ("3.90", "rules")
    assert found["owed"].label.value == "37.25"


def test_a_stored_run_can_be_the_source(project):
    run = project.runs.start("theirs", Setup(reader="imported"), [key(project, 2)])
    project.runs.store(run.id, key(project, 2), Reading(fields={"owed": Answer(value="EUR 31")}))
    found = best(project, 2, "theirs")
    assert (found["owed"].label.value, found["owed"].label.source) == ("31.00", "theirs")
    assert found["owed"].label.places
    assert found["who"].label.state == "absent" and found["who"].doubtful


def test_an_unseen_layout_would_teach_most(project):
    check(project, 0)
    check(project, 1)
    ids = project.documents.ids()
    order = service.teaching_order(project.folder, ids)
    assert sorted(order) == ids
    assert (order[0], order[-2:]) == (key(project, 5), [key(project, 0), key(project, 1)])


def test_the_reader_is_never_taught_the_document_that_it_reads(project):
    for number in range(4):
        check(project, number)
    check(project, 4, who="Known to this label alone")
    run = run_reader(project, Setup(reader="learned"), "learned")
    readings = project.runs.readings(run.id)
    assert [readings[key(project, n)].fields["owed"].value for n in range(5)] == [f"{n + 1}7.25" for n in range(5)]
    assert readings[key(project, 4)].fields["who"].value == NAMES[4]


def page(shop, source):
    lines = [shop, "Kiitos ostoksesta", "Yhteensa 12.00"]
    words = [
        Word(text, Box(0.1 + 0.17 * at, 0.1 + 0.05 * row, 0.26 + 0.17 * at, 0.13 + 0.05 * row), row, 0.9)
        for row, line in enumerate(lines)
        for at, text in enumerate(line.split())
    ]
    return DocumentText([PageWords(1, tuple(words), source=source)])


@pytest.mark.parametrize(
    ("printed", "source", "expected"),
    [
        ("Sataman Leipono Asema 12", "ocr", "Sataman Leipomo Asema 12"),
        ("Sataman Leipono Asema 12", "text", "Sataman Leipono Asema 12"),
        ("Sataman Leipomo Asema 14", "ocr", "Sataman Leipomo Asema 14"),
    ],
)
def test_memory_mends_a_slip_of_ocr_but_not_a_text_layer_or_another_number(printed, source, expected):
    learner, shop = Learner(Schema(fields=[FieldDef(name="who")])), "Sataman Leipomo Asema 12"
    for number in range(2):
        learner.teach(number, page(shop, source), {"who": Label(value=shop)})
    first = learner.suggest(9, page(printed, source))["who"][0]
    assert (first.label.value, first.label.printed, first.from_memory) == (expected, printed, expected != printed)


def totals_on(*rows):
    """The suggestions for rows of a caption, an amount, and how sure OCR was of it."""
    words = []
    for row, (caption, amount, confidence) in enumerate(rows):
        top = 0.1 + row / 20
        words.append(Word(caption, Box(0.1, top, 0.3, top + 0.03), 2 * row))
        words.append(Word(amount, Box(0.6, top, 0.8, top + 0.03), 2 * row + 1, confidence))
    schema = Schema(decimal_mark=".", fields=[FieldDef(name="total", kind="money", required=True)])
    return Learner(schema).suggest(1, DocumentText([PageWords(1, tuple(words), source="ocr")]))["total"]


def test_an_amount_that_ocr_doubted_is_doubtful_unless_it_is_clear_elsewhere():
    assert not totals_on(("Tea", "3.10", 1), ("Total", "28.40", 1))[0].doubtful
    assert totals_on(("Tea", "3.10", 1), ("Total", "28.40", 0.6))[0].doubtful
    assert not totals_on(("Tea", "28.40", 1), ("Total", "28.40", 0.6))[0].doubtful


def test_an_amount_with_a_smudged_mark_of_thousands_is_on_offer():
    assert "25000.00" in [each.label.value for each in totals_on(("Total", "25:000", 1))]


def test_a_covered_document_teaches_nothing_until_it_is_handed_in(project):
    def on_offer(covered):
        while service.catch_up(project.folder, covered).waiting:
            pass
        return [
            each.label.value for each in service.suggest(project.folder, key(project, 3), "", covered).fields["who"]
        ]

    for number in (0, 1):
        check(project, number, who="Quokka Oy")
    assert "Quokka Oy" in on_offer(())
    assert "Quokka Oy" not in on_offer({key(project, 0), key(project, 1)})
    assert "Quokka Oy" in on_offer(())


def azure_labels(path):
    labels = {}
    for each in json.loads(path.read_bytes())["labels"]:
        corners = [number for word in each["value"] for box in word["boundingBoxes"] for number in box]
        place = Place(page=each["value"][0]["page"], box=Box.around(zip(corners[::2], corners[1::2], strict=True)))
        text = " ".join(word["text"] for word in each["value"])
        labels[each["label"]] = Label(value=text, places=(place,)).checked_by("Ana")
    return labels


def test_two_of_azures_forms_teach_the_other_three_with_their_checkboxes(shared_data, tmp_path):
    data = shared_data / "azure-labels"
    fields = [
        FieldDef(name=each["fieldKey"], kind="checkbox" if each["fieldType"] == "selectionMark" else "text")
        for each in json.loads((data / "fields.json").read_bytes())["fields"]
    ]
    with Project.create(tmp_path / "azure", Schema(fields=fields)) as project:
        add_files(project, sorted(data.glob("*.pdf")))
        truths = {each.id: azure_labels(data / f"{each.name}.pdf.labels.json") for each in project.documents}
        for document_id in list(truths)[:2]:
            project.labels.save(document_id, truths[document_id], "Ana")
        for document, found in offered(project, list(project.documents)[2:], Monitor()):
            for name, label in truths[document.id].items():
                assert same(project.schema, project.schema.field(name), label.value, found.first(name).label.value)


def test_the_starting_weights_name_no_feature_that_is_gone():
    named = {name for title, table in fitted().items() if title != "confidence" for name in table}
    assert named and named <= set(GUESSED_WEIGHTS)


def test_a_fields_record_moves_its_confidence_and_few_checks_give_no_certainty():
    def after(right, wrong):
        record = [Foresight(expected=0.97, right=each) for each in [True] * right + [False] * wrong]
        signs = {"few taught": (1 + len(record)) ** -0.5, "few taught, and no captions stated": 0, "absent": 0}
        return tempered(by_record(0.97, record), signs)

    assert after(3, 2) < 0.9 < after(0, 0) < 0.95 < after(5, 0) < 0.98 < after(100, 0) < 1
    assert after(50, 50) < 0.6


def test_a_caption_that_was_overruled_on_a_like_document_is_never_sure_again(project):
    for number in range(4):
        check(project, number)
        best(project, 4)
    assert best(project, 4)["owed"].confidence > 0.9
    check(project, 3, owed="41.00")
    assert best(project, 4)["owed"].confidence <= 0.9


def test_the_end_of_a_range_is_learnt_whatever_its_caption():
    def stay(caption, day):
        lines = [
            "Pension Aurora",
            f"2024-05-{day + 9} 2024-05-{day - 1}",
            f"{caption} 2024-05-{day} - 2024-05-{day + 3}",
        ]
        words = [
            Word(text, Box(0.1 + 0.12 * at, 0.1 + 0.05 * row, 0.21 + 0.12 * at, 0.13 + 0.05 * row), row)
            for row, line in enumerate(lines)
            for at, text in enumerate(line.split())
        ]
        return DocumentText([PageWords(1, tuple(words), source="text")])

    learner = Learner(Schema(fields=[FieldDef(name="leaves", kind="date")]))
    learner.teach(1, stay("Majoitus", 11), {"leaves": Label(value="2024-05-14")})
    assert learner.suggest(2, stay("Oleskelun kesto", 16))["leaves"][0].label.value == "2024-05-19"
