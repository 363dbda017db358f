"""Pages to test with. Positions are in points from the top left, but in `draw` from the bottom left."""

import io

import numpy as np
import pymupdf
from PIL import Image

from projects.pages.layer.words import seen_words

WIDTH, HEIGHT = 400, 500
HEADING = ["Larkfield", "Supplies", "Invoice", "LK-20417"]


def blank_page():
    return pymupdf.open().new_page(width=WIDTH, height=HEIGHT)


def invoice():
    page = blank_page()
    page.insert_text((40, 110), "Larkfield Supplies\nInvoice LK-20417")
    return page


def draw(page, operators):
    """With Helvetica as /helv."""
    page.insert_font("helv")
    document = page.parent
    stream = document.get_new_xref()
    document.update_object(stream, "<<>>")
    document.update_stream(stream, f"q {operators} Q".encode("latin-1"))
    streams = " ".join(f"{each} 0 R" for each in [*page.get_contents(), stream])
    document.xref_set_key(page.xref, "Contents", f"[{streams}]")


def reopened(page):
    return pymupdf.open(stream=page.parent.tobytes())[0]


def seen(page):
    return seen_words(reopened(page))


def texts(found):
    return [word.text for word in found.words]


def png(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def picture_of(page, clip=None):
    return page.get_pixmap(dpi=150, clip=clip).pil_image()


def photo(size=(400, 500)):
    """Blots of every size, as in foliage."""
    noise = np.random.default_rng(0)
    layers = [Image.fromarray(noise.integers(0, 256, (n, n, 3), np.uint8)) for n in (4, 12, 40, 120)]
    mixed = np.mean([layer.resize(size, Image.Resampling.BICUBIC) for layer in layers], axis=0)
    return Image.fromarray(((mixed - 128) * 2 + 140).clip(0, 255).astype(np.uint8))


def outline(page, point, text, size=11, colour=(0, 0, 0)):
    """Draws the text as shapes."""
    source = blank_page()
    source.insert_text(point, text, fontsize=size, color=colour)
    shapes = pymupdf.open("svg", source.get_svg_image(text_as_path=True).encode()).convert_to_pdf()
    page.show_pdf_page(page.rect, pymupdf.open("pdf", shapes))


def map_characters(page, font, meaning, codes=range(33, 127)):
    """Gives the font a /ToUnicode by which each code stands for `meaning(code)`."""
    document = page.parent
    (xref,) = {each[0] for each in page.get_fonts() if each[4] == font}
    digits = 4 if document.xref_get_key(xref, "Subtype")[1] == "/Type0" else 2
    pairs = "".join(f"1 beginbfchar <{code:0{digits}x}> <{meaning(code):04x}> endbfchar\n" for code in codes)
    space = f"1 begincodespacerange <{'0' * digits}> <{'f' * digits}> endcodespacerange"
    mapping = document.get_new_xref()
    document.update_object(mapping, "<<>>")
    document.update_stream(mapping, f"begincmap {space} {pairs} endcmap".encode())
    document.xref_set_key(xref, "ToUnicode", f"{mapping} 0 R")


def holds(found, x, y):
    """Whether an unread part holds the point."""
    return any(box.contains(x / WIDTH, y / HEIGHT) for box in found.unread)
