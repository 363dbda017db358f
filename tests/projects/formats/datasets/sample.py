"""Small projects with generated pages, whose words are given so that nothing waits for OCR."""

import pymupdf
from PIL import Image

from projects.adding import add_files
from projects.project import Project
from projects.store.set_words import GivenWords
from schema.fields import FieldDef, Schema, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel
from schema.words import Word

COLUMNS = (FieldDef(name="what"), FieldDef(name="price", kind="money"))
SCHEMA = Schema(
    name="shop",
    field=(FieldDef(name="total", kind="money"), FieldDef(name="date", kind="date"), FieldDef(name="Café name")),
    table=(TableDef(name="items", column=COLUMNS), TableDef(name="returns", column=COLUMNS)),
)
INK = Box(0.1, 0.1, 0.5, 0.2)


def label(value, printed=None, top=0.1, page=1):
    return Label(value=value, printed=printed, places=(Place(page=page, box=Box(0.1, top, 0.5, top + 0.1)),))


def labels(page=1):
    row = Row(cells={"what": label("Thé", top=0.5), "price": label("2.00", "2", top=0.7)})
    return {
        "total": label("1200.00", "1,200", page=page),
        "date": Label(state="inferred", value="2026-07-08"),
        "Café name": Label.absent("cut_off"),
        "items": TableLabel(rows=(row,)),
    }


def picture(path, shade=255, orientation=1):
    """A viewer shows it 100 by 200, and black at INK."""
    image = Image.new("L", (100, 200), shade)
    image.paste(0, (10, 20, 50, 40))
    exif = Image.Exif()
    exif[0x0112] = orientation
    (image.rotate(90, expand=True) if orientation == 6 else image).save(path, exif=exif)
    return path


def pdf(path, pages=2, password=None):
    with pymupdf.open() as document:
        for number in range(pages):
            page = document.new_page(width=200, height=200 * (number + 1))
            page.draw_rect((20, page.rect.height * 0.1, 100, page.rect.height * 0.2), fill=0)
            page.insert_text((10, page.rect.height * 0.9), f"This is page {number} of the {path.stem} invoice")
        lock = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": password} if password else {}
        document.save(path, **lock)
    return path


def save(project, name, entries, tags=(), place=True):
    document = project.documents.named(name)
    project.labels.save(document.id, {key: each.checked_by("ann", place=place) for key, each in entries.items()}, "ann")
    project.documents.set_tags(document.id, tags)


def shop(folder):
    """A turned photo for training, a scan for validation and a locked PDF of two pages for testing."""
    files = [picture(folder / "test_1.v2 [é].jpg", orientation=6), picture(folder / "scan.tiff", 250)]
    project = Project.create(folder / "project", SCHEMA)
    assert not add_files(project, [*files, pdf(folder / "locked.pdf", password="pw")], passwords=["pw"]).failed
    words = tuple(Word("word", Box(0.1, top, 0.5, top + 0.1), at) for at, top in enumerate((0.1, 0.5, 0.7)))
    for document in list(project.documents)[:2]:
        project.set_words.save(document.id, GivenWords(pages=(words,)))
    save(project, "test_1.v2 [é]", labels())
    save(project, "scan", labels(), ["Validation", "march"])
    save(project, "locked", labels(page=2), ["test", "train"])
    return project


def darkness(image, box):
    part = image.convert("L").crop([round(edge * side) for edge, side in zip(box, image.size * 2, strict=True)])
    return 1 - part.resize((1, 1), Image.Resampling.BOX).getpixel((0, 0)) / 255
