import pymupdf
import pytest
from PIL import Image

from projects.pages.layer.words import whole_text
from tests.projects.pages.layer.pdfs import HEADING, draw, invoice, png, reopened, seen, texts

OLD = "BT /helv 11 Tf 200 200 Td (310.00) Tj ET"
NEW = "BT /helv 11 Tf 200 200 Td (264.50) Tj ET"
PATCH = "q 1 g 195 195 60 16 re f Q"
SPOT = pymupdf.Rect(195, 288, 255, 305)

HIDDEN = {
    "under a patch": f"{OLD} {PATCH}",
    "under a black bar": f"{OLD} 195 195 60 16 re f",
    "under a thick line": f"{OLD} 1 G 16 w 195 203 m 255 203 l S",
    "under two patches": f"{OLD} 1 g 195 195 20 16 re f 215 195 40 16 re f",
    "all but its feet covered": f"{OLD} 1 g 195 202.5 60 16 re f",
    "white": f"1 g {OLD}",
    "nearly white": f"0.98 g {OLD}",
    "the colour of its ground": f"0.2 0.3 0.8 rg 195 195 60 16 re f {OLD}",
    "invisible": f"3 Tr {OLD}",
    "as small as a speck": OLD.replace("11 Tf", "0.7 Tf"),
    "only a clip": f"7 Tr {OLD}",
    "clipped away": f"0 0 50 50 re W n {OLD}",
    "outside a slanted clip": f"150 100 m 300 100 l 300 230 l W n {OLD}",
}
SHOWN = {
    "white on a dark band": f"195 195 60 16 re f 1 g {NEW}",
    "over a patch": f"{PATCH} {NEW}",
    "over a patched amount": f"{OLD} {PATCH} {NEW}",
    "over a patched twin": f"{NEW} {PATCH} {NEW}",
    "over white text": f"q 1 g {OLD} Q {NEW}",
    "under white text": f"{NEW} q 3 Tr {OLD} Q",
    "partly typed anew": f"{NEW.replace('264', '310')} q 1 g 195 195 23.3 16 re f Q {NEW.replace('.50', '')}",
    "pale": f"0.85 g {NEW}",
    "red on green of one brightness": f"0 0.51 0 rg 195 195 60 16 re f 1 0 0 rg {NEW}",
    "struck through": f"{NEW} 195 204 m 255 204 l S",
    "outlined": f"1 Tr 0.3 w {NEW}",
    "a stencil": f"7 Tr {NEW} 1 0 0 rg 195 195 60 16 re f",
    "printed twice": f"{NEW} 1 0 0 1 0.3 0 cm {NEW}",
    "with a shadow": f"q 0.6 g 1 0 0 1 1.4 -1.4 cm {NEW} Q {NEW}",
    "tiny": NEW.replace("11 Tf", "2.5 Tf"),
}


@pytest.mark.parametrize("how", HIDDEN)
def test_hidden_text_is_no_word(how):
    page = invoice()
    draw(page, HIDDEN[how])
    found = seen(page)
    assert (texts(found), found.unread) == (HEADING, ())


@pytest.mark.parametrize("how", ["under a patch", "white", "invisible"])
def test_the_whole_layer_keeps_hidden_text(how):
    page = invoice()
    draw(page, HIDDEN[how])
    assert texts(whole_text(reopened(page))) == [*HEADING, "310.00"]


@pytest.mark.parametrize("how", SHOWN)
def test_text_that_shows_is_a_word(how):
    page = invoice()
    draw(page, SHOWN[how])
    found = seen(page)
    assert (texts(found), found.unread) == ([*HEADING, "264.50"], ())


def annotate(page, kind):
    if kind == "picture":
        page.insert_image(SPOT, stream=png(Image.new("RGB", (60, 17), "ivory")), keep_proportion=False)
    elif kind == "clear picture":
        page.insert_image(SPOT, stream=png(Image.new("RGBA", (60, 17), (255, 0, 0, 30))), keep_proportion=False)
    elif kind == "wash":
        page.draw_rect(SPOT, color=None, fill=(1, 1, 0), fill_opacity=0.4)
    elif kind == "highlight":
        page.add_highlight_annot(SPOT)
    else:
        square = page.add_rect_annot(SPOT)
        square.set_colors(stroke=(1, 1, 1), fill=(1, 1, 1))
        square.set_flags(pymupdf.PDF_ANNOT_IS_HIDDEN if kind == "hidden square" else 0)
        square.update()


@pytest.mark.parametrize(
    ("kind", "covers"),
    [("picture", 1), ("square", 1), ("clear picture", 0), ("wash", 0), ("highlight", 0), ("hidden square", 0)],
)
def test_only_what_is_opaque_covers(kind, covers):
    page = invoice()
    draw(page, OLD)
    annotate(page, kind)
    assert texts(seen(page)) == (HEADING if covers else [*HEADING, "310.00"])


def test_transparent_switched_off_and_cropped_text_is_not_seen():
    page = invoice()
    page.insert_text((200, 200), "transparent", fill_opacity=0)
    page.insert_text((200, 250), "off", oc=page.parent.add_ocg("off", on=False))
    page.insert_text((200, 300), "on", oc=page.parent.add_ocg("on"))
    page.insert_text((200, 480), "cropped")
    page.set_cropbox(pymupdf.Rect(0, 0, 400, 450))
    assert texts(seen(page)) == [*HEADING, "on"]


def test_a_cell_cuts_its_text_off_and_the_next_cell_is_another_word():
    page = invoice()
    draw(
        page,
        "q 0 0 231.3 500 re W n BT /helv 11 Tf 200 200 Td (Washington) Tj ET Q BT /helv 11 Tf 232 200 Td (12) Tj ET",
    )
    assert texts(seen(page)) == [*HEADING, "Washi", "12"]


def test_filled_fields_and_typed_notes_are_seen():
    page = invoice()
    draw(page, OLD)
    field = pymupdf.Widget()
    field.field_type, field.field_name, field.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, "total", "264.50"
    field.rect, field.fill_color, field.text_fontsize = SPOT, (1, 1, 1), 11
    page.add_widget(field)
    page.add_freetext_annot(pymupdf.Rect(40, 350, 200, 380), "Paid")
    assert sorted(texts(seen(page))) == sorted([*HEADING, "264.50", "Paid"])


def test_a_watermark_hides_nothing():
    page = invoice()
    page.insert_text((30, 130), "COPY", fontsize=60, fill_opacity=0.2)
    assert texts(seen(page)) == [*HEADING, "COPY"]
