"""Documents with something private in every place where files keep it, and a search for it in whatever leaves."""

import base64
import io
import re
import struct
import zipfile
import zlib
from contextlib import suppress

import pillow_heif
import pymupdf
from PIL import ExifTags, Image, ImageDraw, PngImagePlugin

from projects.adding import add_files
from projects.editing.editor import Editor
from projects.project import Project
from projects.review import second_check
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Place

PASSWORD, AUTHOR, PLACE = "born19-03-1984", "Philippa Quarrendon", "Quarrendon-on-Sea"
MISTYPED, COMMENT = "987654.32", "Careless again"
CHECKER, REVIEWER = "Anneliese Brandt", "Aurelio Bassi"
SECONDS = 1234567
"""The numerator of the latitude's seconds."""
XMP = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><dc:creator>{AUTHOR}</dc:creator></x:xmpmeta>'.encode()
ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be")
SECRETS = [text.encode(encoding) for text in (PASSWORD, "Quarrendon") for encoding in ENCODINGS]
SECRETS += [struct.pack(f"{order}II", SECONDS, 100_000) for order in "<>"]
SECOND_THOUGHTS = [text.encode(encoding) for text in (MISTYPED, COMMENT) for encoding in ENCODINGS]


def picture(text="TOTAL 12.50", size=(300, 200), mode="RGB"):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((20, 30), text, fill="navy", font_size=28)
    return image.convert(mode)


def exif(orientation=1):
    from PIL.TiffImagePlugin import IFDRational

    tags = Image.Exif()
    tags[ExifTags.Base.Artist], tags[ExifTags.Base.Orientation] = AUTHOR, orientation
    latitude = (IFDRational(52), IFDRational(7), IFDRational(SECONDS, 100_000))
    tags[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: latitude, ExifTags.GPS.GPSMapDatum: PLACE}
    return tags.tobytes()


def encoded(image, format, **settings):
    image.save(file := io.BytesIO(), format, **settings)
    return file.getvalue()


def jpeg(text="photo", orientation=1, **settings):
    return encoded(picture(text), "JPEG", exif=exif(orientation), xmp=XMP, comment=AUTHOR, **settings)


def png(text="png", orientation=1, **settings):
    info = PngImagePlugin.PngInfo()
    info.add_text("Author", AUTHOR)
    info.add_text("comment", PLACE, zip=True)
    info.add_itxt("XML:com.adobe.xmp", XMP.decode())
    return encoded(picture(text), "PNG", exif=exif(orientation), pnginfo=info, **settings)


def webp(text="webp", orientation=1):
    return encoded(picture(text), "WEBP", exif=exif(orientation), xmp=XMP)


def tiff(text="tiff", orientation=1, mode="RGB", **settings):
    pages = [picture(f"{text} {number}", mode=mode) for number in (1, 2)]
    tags = Image.Exif()
    tags.load(exif(orientation))
    if settings.get("compression"):  # Pillow writes no position through libtiff
        del tags[ExifTags.IFD.GPSInfo]
    return encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:], exif=tags, **settings)


def heic(text="heic", orientation=1):
    pillow_heif.register_heif_opener()
    return encoded(picture(text), "HEIF", exif=exif(orientation), xmp=XMP)


def pdf(text="Invoice 1001", password=None, **settings):
    with pymupdf.open() as document:
        page = document.new_page(width=300, height=300)
        page.insert_text((20, 40), text)
        page.insert_image((20, 100, 200, 220), stream=jpeg())
        page.add_text_annot((250, 20), f"Call {AUTHOR}").set_info(title=AUTHOR)
        page.add_freetext_annot((20, 240, 200, 270), "PAID").set_info(title=AUTHOR)
        page.add_file_annot((250, 60), jpeg(), f"{PLACE}.jpg")
        document.embfile_add(PLACE, jpeg())
        document.set_metadata({"author": AUTHOR, "title": PLACE})
        document.set_xml_metadata(XMP.decode())
        if password:
            settings |= {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": password}
        return document.tobytes(**settings)


def documents(folder):
    """One of every kind, and some turned."""
    files = {
        "photo.jpg": jpeg(),
        "sideways.jpg": jpeg("sideways", 6),
        "screen.png": png(),
        "web.webp": webp(),
        "fax.tiff": tiff(),
        "phone.heic": heic(),
        "letter.pdf": pdf(),
        "statement.pdf": pdf("Statement 7", PASSWORD),
    }
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def layers(content):
    """The bytes, and all that is packed, encoded or locked within them."""
    yield content
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from layers(archive.read(name))
    elif content.startswith(b"%PDF"):
        with pymupdf.open(stream=content) as document:
            assert not document.is_encrypted or document.authenticate(PASSWORD)
            for number in range(1, document.xref_length()):
                with suppress(RuntimeError):
                    source = document.xref_object(number)
                    yield source.encode(errors="replace")
                    yield from map(bytes.fromhex, re.findall(r"<((?:[0-9A-F]{2})+)>", source))
                    if document.xref_is_stream(number):
                        yield document.xref_stream_raw(number)
                        yield document.xref_stream(number) or b""
                        for inner in re.findall(rb"(?s)^(.*)~>", document.xref_stream_raw(number)):
                            with suppress(ValueError):
                                yield base64.a85decode(inner)
    elif content.startswith(b"\x89PNG"):
        for found in re.finditer(rb"zTXt[^\0]+\0\0", content):
            yield zlib.decompressobj().decompress(content[found.end() :])
    for inline in re.findall(rb";base64,([\w+/=]+)", content):
        yield from layers(base64.b64decode(inline))


def found_in(content, secrets=SECRETS):
    return {secret for layer in layers(content) for secret in secrets if secret in layer}


def leaks(output, secrets=SECRETS):
    """By the name of each file that holds any."""
    files = [each for each in (output, *output.rglob("*")) if each.is_file()]
    assert files
    return {file.name: found for file in files if (found := found_in(file.read_bytes(), secrets))}


FIELDS = (FieldDef(name="vendor"), FieldDef(name="total", kind="money"))


def project(root):
    """Each document has a checked total that was first mistyped, and a reviewer's comment on it."""
    with Project.create(root / "project", Schema(name="totals", fields=FIELDS)) as made:
        added = add_files(made, [documents(root / "files")], passwords=[PASSWORD]).added
        assert len(added) == 8
        place = Place(page=1, box=Box(0.05, 0.1, 0.6, 0.35))
        for document in added:
            mistyped = Label(value=MISTYPED, places=(place,)).checked_by(CHECKER)
            made.labels.save(document.id, {"total": mistyped, "vendor": mistyped}, CHECKER)
            seen = made.labels.get(document.id).fields["total"]
            second_check.reject(made, Editor(made), document.id, "total", seen, COMMENT, REVIEWER)
            right = Label(value="12.50", places=(place,)).checked_by(CHECKER).checked_by(REVIEWER)
            absent = {field.name: Label.absent().checked_by(CHECKER) for field in made.schema.fields}
            made.labels.save(document.id, absent | {"total": right}, CHECKER)
    return root / "project"
