import io
import random

import pymupdf
import pytest
from click.testing import CliRunner
from PIL import Image

from labeler import api
from labeler.cli import main
from projects.adding import add_files
from projects.covered import CoveredProject
from projects.pages import images
from projects.pages.words import cached_words, page_words
from projects.project import Project
from projects.review import blind
from projects.safety.doctor import examine
from projects.splitting import splitting
from projects.splitting.dealing import deal
from projects.splitting.parts import parts_asked, parts_at, require_parts
from projects.splitting.splitting import join_again, split_document
from projects.system.progress import Cancelled, Monitor
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.geometry import Box, Grid
from schema.labels import ExtraField, Label, Place, Row, Slot, TableLabel, Truth, last_page
from schema.opinions import Opinion
from schema.schema_file import parse_schema
from tests.projects.teams import team

SCHEMA = parse_schema("""
class_field = "kind"
field = [{ name = "kind", kind = "choice", choices = ["bill", "note"] }, { name = "shop" }, { name = "total" }]
table = [
  { name = "items", column = [{ name = "what" }, { name = "price" }] },
  { name = "rooms", list = [{ name = "nights" }], column = [{ name = "room" }, { name = "night", within = "nights" }] },
]
""")
HALVES = [(1, 2), (3, 4)]
LOCKED = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "a"}


def at(page, printing=0):
    return Place(page=page, box=Box(0.1, 0.1, 0.2, 0.2), printing=printing)


def found(*places, **more):
    return Label(value="a", places=places, **more).checked_by("Ada")


def row(**pages):
    return Row(cells={column: found(at(page)) if page else found() for column, page in pages.items()})


def dealt(parts=HALVES, **entries):
    return [part.entries for part in deal(SCHEMA, Truth().changed(entries), parts).parts]


def table(*rows, **more):
    return TableLabel(rows=rows, **more).checked_by("Ada")


def test_a_label_goes_with_its_checks_to_the_part_with_its_box():
    label = found(at(4), test=ExtraField(number=1, cell=at(4)))
    assert dealt(extra=label) == [{}, {"extra": label.but(places=(at(2),), test=ExtraField(number=1, cell=at(2)))}]


def test_a_value_across_a_cut_loses_its_checks_and_a_repeated_one_keeps_them():
    for label in (found(at(2), at(3)), found(at(2), at(3, 1), state="inferred")):
        assert dealt(total=label) == [{"total": label.but(places=(at(2),), checks=())}, {}]
    assert [part["shop"].checked for part in dealt(shop=found(at(1), at(3, 1)))] == [True, True]
    places_unseen = Label(value="a", places=(at(1), at(3, 1))).checked_by("Ada", place=False)
    assert [part["shop"].checked for part in dealt(shop=places_unseen)] == [False, False]


def test_a_box_that_nobody_checked_does_not_carry_a_check_into_a_part():
    total = Label(value="a", places=(at(3),)).checked_by("Ada", place=False)
    items = TableLabel(rows=[Row(cells={"what": total})]).checked_by("Ada", place=False)
    _, second = dealt(total=total, items=items)
    assert not (second["total"].checks or second["items"].checks or second["items"].rows[0].checked)
    (only,) = dealt([(2, 3)], total=total, items=items)
    assert only["total"].checked
    assert only["items"].checked


def test_what_has_no_box_goes_to_the_part_that_was_being_labelled():
    absent, unreadable = (Label.absent(reason).checked_by("Ada") for reason in ("not_printed", "unreadable"))
    first, second = dealt(shop=found(at(3)), total=found(), a=absent, b=unreadable, items=table())
    assert first == {}
    assert {name for name, entry in second.items() if entry.checked} == {"shop", "a", "items"}
    assert len(second) == 5
    first, second = dealt(a=absent, items=table())
    assert (len(first), any(entry.checked for entry in first.values()), second) == (2, False, {})


def test_every_part_gets_the_class_to_check():
    assert dealt(kind=Label(value="bill").checked_by("Ada")) == [{"kind": Label(value="bill")}] * 2


def test_rows_and_grids_are_dealt_by_page_and_a_part_without_rows_claims_nothing():
    grids = tuple(Grid(page=page, xs=(0, 1), ys=(0, 1)) for page in (1, 3))
    rows = row(what=1), row(what=0), row(what=2, price=0), row(what=3)
    first, second, third = dealt([(1, 2), (3,), (4,)], items=table(*rows, grids=grids))
    assert (first["items"].rows, first["items"].checked, third) == (rows[:3], True, {})
    assert second["items"].checked
    assert (second["items"].grids, second["items"].rows[0].places) == (grids[:1], (at(1),))


@pytest.mark.parametrize("middle", [row(what=2, price=3), row(what=0)])
def test_a_row_in_doubt_leaves_open_whether_these_are_all(middle):
    first, second = (part["items"] for part in dealt(items=table(row(what=1), middle, row(what=4))))
    assert not (first.checks or second.checks or first.rows[1].checked)
    assert first.rows[0].checked
    assert second.rows[-1].checked


def test_a_row_cut_from_its_parent_needs_a_check():
    _, second = dealt(rooms=table(row(room=2), row(night=2), row(night=3), row(room=3), row(night=4)))
    assert [each.checked for each in second["rooms"].rows] == [False, True, True]
    assert not second["rooms"].checks


def test_no_label_is_lost_in_silence_and_none_gains_a_check():
    chance = random.Random(1)
    for _ in range(200):
        pages = lambda: chance.choices(range(7), k=2)  # noqa: E731
        rows = [row(**dict(zip(("what", "price"), pages(), strict=True))) for _ in range(4)]
        total = Label(value="a", places=tuple(at(page, chance.randrange(2)) for page in pages() if page))
        parts = parts_at(6, chance.sample(range(2, 7), 2), chance.sample(range(1, 7), chance.randrange(2)))
        result = deal(SCHEMA, Truth(fields={"total": total}, tables={"items": table(*rows)}), parts)
        truths = [Truth().changed(part.entries) for part in result.parts]
        slots = {slot for truth in truths for slot, _ in truth.walk()}
        assert (sum(bool(slot.row) for slot in slots) == 8) != ("items" in result.left_behind)
        assert any(slot.name == "total" for slot in slots) != ("total" in result.left_behind)
        assert not any(truth.fields["total"].checked for truth in truths if truth.fields)
        assert all(last_page(entry) <= len(part.pages) for part in result.parts for entry in part.entries.values())


@pytest.mark.parametrize("written", ["", "1-2,2-3", "3,1", "0-1", "1-9", "3-1", "a", "1-4", "1,,2"])
def test_bad_ranges_are_refused(written):
    with pytest.raises(Refusal):
        require_parts(parts_asked(4, written, None), 4)


def entangled_pdf(path, **saving):
    """Four pages that share one list of pictures, link to each other, and have notes, fields and bookmarks."""
    with pymupdf.open() as pdf:
        pictures = {}
        for number in range(1, 5):
            page = pdf.new_page(width=300, height=400)
            page.insert_text((30, 40), f"Secret{number}")
            Image.new("RGB", (10 + number, 10), "red").save(picture := io.BytesIO(), "PNG")
            xref = page.insert_image((30, 60, 40, 70), stream=picture.getvalue())
            contents = page.get_contents()[-1]
            pdf.update_stream(contents, pdf.xref_stream(contents).replace(b"fzImg0", b"Im%d" % number))
            pictures[f"Im{number}"] = xref
            page.add_text_annot((200, 200), f"Secret{number}")
            widget = pymupdf.Widget()
            widget.field_type, widget.field_name = pymupdf.PDF_WIDGET_TYPE_TEXT, f"field{number}"
            widget.field_value, widget.rect = f"Secret{number}", pymupdf.Rect(30, 300, 200, 320)
            page.add_widget(widget)
        shared = pdf.xref_get_key(pdf[0].xref, "Resources")[1]
        listed = "".join(f"/{name} {xref} 0 R" for name, xref in pictures.items())
        pdf.xref_set_key(int(shared.split()[0]), "XObject", f"<<{listed}>>")
        for page in pdf:
            pdf.xref_set_key(page.xref, "Resources", shared)
            link = {"kind": pymupdf.LINK_GOTO, "from": pymupdf.Rect(0, 0, 9, 9), "page": (page.number + 2) % 4}
            page.insert_link(link)
        pdf[3].set_rotation(90)
        pdf.set_toc([[1, f"Secret{number}", number] for number in range(1, 5)])
        pdf.set_metadata({"title": "Secret1 Secret4"})
        pdf.embfile_add("all.txt", b"Secret1 Secret4")
        pdf.save(path, **saving)
    return path


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project", SCHEMA) as made:
        add_files(made, [entangled_pdf(tmp_path / "batch.pdf")], tags=["march"], locale="de-DE")
        made.labels.save(1, {"shop": found(at(1)), "total": found(at(4))}, "Ada")
        yield made


def split(project, parts=HALVES, monitor=None, **more):
    return split_document(project, project.documents.get(1), parts, "Bob", monitor or Monitor(), **more)


def names(project):
    return [document.name for document in project.documents]


def secrets_in(path):
    with pymupdf.open(path) as pdf:
        numbers = range(1, pdf.xref_length())
        text = "".join(pdf.xref_object(xref) for xref in numbers).encode()
        text += b"".join(pdf.xref_stream(xref) for xref in numbers if pdf.xref_is_stream(xref))
        widths = {int(width) - 10 for xref in numbers if (width := pdf.xref_get_key(xref, "Width")[1]) != "null"}
    spellings = {number: f"Secret{number}".encode() for number in range(1, 5)}
    return widths | {
        number for number, word in spellings.items() if word in text or word.hex().encode() in text.lower()
    }


def test_a_part_holds_nothing_of_the_other_pages(project):
    assert secrets_in(project.source(project.documents.get(1)).path) == {1, 2, 3, 4}
    parts = split(project, [(1,), (2, 4)]).parts
    assert [secrets_in(project.source(part).path) for part in parts] == [{1}, {2, 4}]
    with pymupdf.open(project.source(parts[1]).path) as pdf:
        assert [widget.field_value for page in pdf for widget in page.widgets()] == ["Secret2", "Secret4"]


def test_parts_take_over_labels_settings_and_words(project):
    project.documents.set_turn(1, 4, 180)
    project.documents.set_words_from([1], "text", 3)
    original = project.documents.get(1)
    words = page_words(project.source(original), 3)
    second = split(project).parts[1]
    assert names(project) == ["batch-p1-2", "batch-p3-4"]
    assert (second.pages, second.tags, second.locale) == (original.pages[2:], ("march",), "de-DE")
    assert project.labels.get(second.id).fields["total"].places == (at(2),)
    assert project.labels.get(second.id).fields["total"].checked
    carried = cached_words(project.source(second), 1)
    assert (carried.page, carried.words) == (1, words.words)
    assert not examine(project.folder).findings


def test_undoing_brings_back_the_original_and_splitting_again_the_parts_work(project):
    before = project.labels.get(1)
    first, second = split(project).parts
    project.labels.save(first.id, {"total": found(at(2))}, "Bob")
    inner = split_document(project, second, [(1,), (2,)], "Bob", Monitor()).parts
    assert (join_again(project, first).id, names(project), project.labels.get(1)) == (1, ["batch"], before)
    project.labels.save(1, {"shop": None}, "Ada")
    assert [part.hash for part in split(project).parts] == [first.hash, second.hash]
    assert list(project.labels.get(first.id).entries) == ["total"]
    assert not project.documents.many([part.id for part in inner])


def test_notes_follow_their_pages_there_and_back_and_a_skip_stays(project):
    project.notes.start(1, "question", "Whose?", "Ada", Slot("shop"), at(4))
    project.notes.start(1, "note", "With tax", "Ada", Slot("total"))
    project.notes.skip(1, "Two bills in one", "Ada")
    first, second = split(project).parts
    assert [thread.first.place for thread in project.notes.of(second.id)] == [at(2), None]
    assert (project.notes.of(first.id), first.progress.status) == ([], "started")
    join_again(project, first)
    assert [thread.first.place for thread in project.notes.of(1)] == [at(4), None, None]


def test_adding_the_file_again_does_not_double_its_pages(project, tmp_path):
    split(project)
    report = add_files(project, [tmp_path / "batch.pdf"])
    assert (report.added, report.failed, len(report.split)) == ([], [], 1)


def test_it_is_all_or_nothing(project, monkeypatch):
    monitor = Monitor(lambda done, *_: done and monitor.cancel())
    with pytest.raises(Cancelled):
        split(project, monitor=monitor)
    with pytest.raises(Refusal, match="have just changed"):
        split(project, seen=Truth())
    assert len(list((project.folder / "documents").iterdir())) == 1
    monkeypatch.setattr(splitting.splits, "note_split", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        split(project)
    assert (names(project), project.labels.count()) == (["batch"], 2)


def test_open_review_work_and_blind_samples_are_refused(project):
    with pytest.raises(Refusal, match="blind sample"):
        split(CoveredProject(project, [1]))
    project.opinions.add(Opinion(document_id=1, name="shop", kind="rejection", who="Bob", against=found(at(1))))
    with pytest.raises(Refusal, match="Settle"):
        split(project)


def test_nobody_labels_blind_what_they_worked_on_before_a_split_or_in_a_part(project):
    def drawn(who):
        blind.choose(project, who, blind.SamplePlan(9))
        return sorted(blind.sample(project, who).to_do)

    project.labels.save(1, {"shop": found(at(2))}, "Cy")
    first, second = split(project).parts
    assert (drawn("Cy"), drawn("Di")) == ([], [first.id, second.id])
    with pytest.raises(Refusal, match="blind sample"):
        join_again(CoveredProject(project, [second.id]), first)
    project.labels.save(first.id, {"shop": found(at(1))}, "Di")
    join_again(project, first)
    assert (drawn("Di"), drawn("Ed")) == ([], [1])


def test_a_merge_says_how_to_get_the_work_of_a_package_that_was_out(project):
    (whole,) = team.hand_out(project, "ann")
    whole.labels.save(1, {"total": found(at(3))}, "ann")
    first, second = split(project).parts
    (halves,) = team.hand_out(project, "bob", out="later")
    assert "Undo the split, merge again" in team.bring(project, whole).packages[0].notes[0]
    team.rename(project, "total", "sum")
    as_code = (*project.schema.fields[:2], FieldDef(name="sum", kind="code"))
    project.schemas.change(project.schema.but(fields=as_code), "x")
    join_again(project, first)
    assert "Split at the same pages again" in team.bring(project, halves).packages[0].notes[0]
    team.bring(project, whole)
    assert not split(project).kept_own
    assert project.labels.get(second.id).fields["sum"].places == (at(1),)


def test_a_locked_pdf_and_pages_that_look_alike(tmp_path):
    locked = entangled_pdf(tmp_path / "locked.pdf", **LOCKED)
    page = Image.new("1", (200, 300), 1)
    page.paste(0, (10, 10, 50, 50))
    page.save(tmp_path / "fax.tiff", save_all=True, append_images=[page, Image.new("RGB", (90, 80), "red")])
    with Project.create(tmp_path / "project", SCHEMA) as project:
        add_files(project, [locked, tmp_path / "fax.tiff"], passwords=["a"])
        assert secrets_in(project.source(split(project).parts[0]).path) == {1, 2}
        assert project.documents.locked() == ["locked-p1-2", "locked-p3-4"]
        fax = project.documents.get(2)
        parts = split_document(project, fax, [(1,), (2, 3)], "Bob", Monitor()).parts
        for number, page in enumerate((2, 3), 1):
            copy = images.load_page(project.source(parts[1]).path, number)
            assert copy.tobytes() == images.load_page(project.source(fax).path, page).tobytes()


def test_the_command_and_the_function(project):
    def run(*arguments):
        return CliRunner().invoke(main, ["split-document", str(project.folder), *arguments])

    assert run("batch").exit_code == 2
    assert "There is no page 5" in run("batch", "--pages", "1,5").output
    assert "only in the original: shop" in run("batch", "--pages", "2,3-").output
    assert (run("batch-p2", "--undo").exit_code, names(project)) == (0, ["batch"])
    assert api.split_document(project.folder, "batch", every=3) == {"batch-p1-3": [1, 2, 3], "batch-p4": [4]}
