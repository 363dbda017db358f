"""The invented shops, and what is special about each of the demo's receipts."""

from dataclasses import dataclass
from typing import Literal

Layout = Literal["web_order", "email", "statement", "till", "slip"]
DocumentType = Literal["digital_pdf", "scan_pdf", "mixed_pdf", "scan_image", "photo"]
Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Shop:
    name: str
    address: tuple[str, str]
    layout: Layout
    goods: dict[str, int]
    """Prices in cents."""
    taxes: tuple[tuple[str, str], ...]
    """Each tax line's caption and percentage."""
    currency: str = "USD"
    symbol: str = "$"
    prints_currency: bool = False
    language: Literal["en", "fr"] = "en"
    date_format: str = "{m:02}/{d:02}/{y}"
    order_prefix: str | None = None
    """Shops with none print a till's transaction number instead, and don't ship."""
    colour: Colour = (0, 0, 0)
    logo: tuple[tuple[float, float], ...] = ()
    """An outline, in points."""


@dataclass(frozen=True)
class DemoDocument:
    name: str
    shop: Shop
    type: DocumentType
    items: int
    tags: tuple[str, ...] = ()
    angle: float = 0
    """Degrees clockwise by which the paper lies askew."""
    cut_after: str | None = None
    """The field below which a photo ends."""
    smudged: str | None = None
    labelled: bool = True
    """False for those that the demo leaves to be labelled."""


def _goods(price_list: str) -> dict[str, int]:
    entries = (entry.strip().rpartition(" ") for entry in price_list.split(";"))
    return {name: int(cents) for name, _, cents in entries}


OUTFITTER = Shop(
    "Fernhollow Outfitters",
    ("418 Tamarack Way", "Bend, OR 97701"),
    "web_order",
    _goods(
        "Ridgeline 28 L daypack 8900; Merino hiking socks 1850; Titanium camp mug 2495; Rechargeable headlamp 4200;"
        "Two-person trail tent 32900; Folding trekking poles 7450; Insulated bottle 2999; Waterproof map case 1275"
    ),
    (("Sales tax", "7.25"),),
    prints_currency=True,
    date_format="{month} {d}, {y}",
    order_prefix="FH-",
    colour=(0.11, 0.36, 0.29),
    logo=((0, 34), (16, 0), (26, 20), (32, 11), (44, 34)),
)
BOOKSHOP = Shop(
    "Quillmoor Books",
    ("7 Lantern Yard", "York YO1 7LF"),
    "email",
    _goods(
        "Clothbound reading journal 1499; Brass page markers 650; Fountain pen, fine nib 3200; Linen book sleeve 1825;"
        "Blue-black ink, 50 ml 895; Oak book stand 4450; Clip-on reading light 1299"
    ),
    (("VAT", "20"),),
    currency="GBP",
    symbol="£",
    date_format="{d} {mon} {y}",
    order_prefix="QB",
    colour=(0.48, 0.13, 0.22),
)
SUPPLIER = Shop(
    "Brackwater Office Supply",
    ("2250 Cannery Road", "Victoria, BC V8T 4K2"),
    "statement",
    _goods(
        "Copy paper, case of 10 reams 6490; Gel pens, black, dozen 1425; Desk stapler 1899; Staples, box 349;"
        "Hanging folders 2175; Whiteboard markers 1150; Sticky notes 899; Laser toner, black 11900; Packing tape 525;"
        "Padded envelopes 1640; Ring binder 675; Label roll 1395; Monitor riser 4450; Paper clips 229; Scissors 985;"
        "Desk lamp 5200; Index cards 410; Wall planner 1560; Shredder oil 1120; Cable ties 595; Clipboard 475;"
        "Archive boxes with lids, double-walled, letter and legal size, pack of twelve 3875; Highlighters 760"
    ),
    (("GST", "5"), ("PST", "7")),
    currency="CAD",
    prints_currency=True,
    date_format="{y}-{m:02}-{d:02}",
    order_prefix="BW-",
    colour=(0.13, 0.2, 0.4),
)
GROCER = Shop(
    "Pennywhistle Market",
    ("96 Orchard Street", "Dayton, OH 45402"),
    "till",
    _goods(
        "WHOLE MILK 389; SOURDOUGH LOAF 549; EGGS LARGE 429; CHEDDAR BLOCK 675; GROUND COFFEE 1199; OLIVE OIL 1349;"
        "PAPER TOWELS 799; DISH SOAP 329; PENNE RIGATE 189; ORANGE JUICE 459"
    ),
    (("TAX", "6.5"),),
)
HARDWARE = Shop(
    "Tolliver & Daughters",
    ("1503 Foundry Avenue", "Duluth, MN 55802"),
    "till",
    _goods(
        "WOOD SCREWS 749; CLAW HAMMER 1899; MASKING TAPE 425; PAINT ROLLER 960; WOOD GLUE 579; SANDPAPER 315;"
        "WORK GLOVES 1250; TAPE MEASURE 1475"
    ),
    (("STATE TAX", "6.875"), ("CITY TAX", "1.5")),
)
CAFE = Shop(
    "Little Heron Cafe",
    ("31 Wharf Lane", "Portland, ME 04101"),
    "slip",
    _goods("Flat white 475; Cardamom bun 425; Tomato soup 850; Grilled cheese 1095; Iced tea 375; Lemon tart 625"),
    (("Tax", "8"),),
    date_format="{mon} {d}, {y}",
)
EPICERIE = Shop(
    "Épicerie Bellerive",
    ("12, rue des Tanneurs", "21000 Dijon"),
    "web_order",
    _goods(
        "Moutarde à l'ancienne 480; Pain d'épices 725; Miel de châtaignier 1190; Thé vert à la menthe 860;"
        "Confiture de mûres 595; Crème de marrons 640; Coffret dégustation 4250"
    ),
    (("TVA", "5.5"),),
    currency="EUR",
    symbol="€",
    language="fr",
    date_format="{d} {month} {y}",
    order_prefix="EB-",
    colour=(0.62, 0.3, 0.1),
    logo=((2, 14), (12, 14), (22, 0), (32, 14), (42, 14), (35, 36), (9, 36)),
)

PLANS = (
    DemoDocument("fernhollow-order", OUTFITTER, "digital_pdf", 5),
    DemoDocument("pennywhistle-photo", GROCER, "photo", 6, angle=3),
    DemoDocument("quillmoor-email", BOOKSHOP, "digital_pdf", 3),
    DemoDocument("fernhollow-to-label", OUTFITTER, "digital_pdf", 3, labelled=False),
    DemoDocument("tolliver-two-taxes", HARDWARE, "scan_image", 5, angle=-0.8),
    DemoDocument("bellerive-french", EPICERIE, "digital_pdf", 4),
    DemoDocument("fernhollow-skewed", OUTFITTER, "scan_pdf", 4, ("skewed",), angle=2.6),
    DemoDocument("little-heron-cut-off", CAFE, "photo", 5, ("cut-off",), angle=-2, cut_after="subtotal"),
    DemoDocument("brackwater-two-pages", SUPPLIER, "digital_pdf", 22, ("two-pages",)),
    DemoDocument("pennywhistle-to-label", GROCER, "photo", 4, angle=-4, labelled=False),
    DemoDocument("quillmoor-upside-down", BOOKSHOP, "scan_pdf", 4, ("upside-down",), angle=180.7),
    DemoDocument("brackwater-half-scanned", SUPPLIER, "mixed_pdf", 19, ("two-pages",), angle=-1.1),
    DemoDocument("pennywhistle-smudged", GROCER, "scan_image", 7, ("smudged",), angle=0.6, smudged="date"),
    DemoDocument("little-heron-photo", CAFE, "photo", 3, angle=5),
    DemoDocument("quillmoor-to-label", BOOKSHOP, "scan_pdf", 2, angle=-0.9, labelled=False),
    DemoDocument("little-heron-skewed", CAFE, "scan_image", 4, ("skewed",), angle=-4.5),
    DemoDocument("tolliver-photo", HARDWARE, "photo", 4, angle=-6),
    DemoDocument("brackwater-scan", SUPPLIER, "scan_pdf", 6, angle=0.5),
    DemoDocument("brackwater-totals-scanned", SUPPLIER, "mixed_pdf", 17, ("two-pages", "skewed"), angle=1.9),
    DemoDocument("tolliver-to-label", HARDWARE, "scan_image", 3, angle=1.2, labelled=False),
)


def tags_of(plan: DemoDocument) -> tuple[str, ...]:
    shop = plan.shop
    implied = {
        "till": shop.order_prefix is None,
        "french": shop.language == "fr",
        "two-taxes": len(shop.taxes) > 1,
        "to-label": not plan.labelled,
    }
    return (*plan.tags, *(tag for tag, applies in implied.items() if applies))
