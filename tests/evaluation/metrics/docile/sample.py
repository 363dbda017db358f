"""A DocILE set of three words, each of them a label."""

import pymupdf

from projects.formats.storing.importing import import_set
from projects.project import Project
from tests.projects.formats.answers.sample import saved


def field(type, box, text=None, **more):
    return {"fieldtype": type, "page": 0, "bbox": box, "text": text, **more}


LABELS = [
    field("document_id", [0.1, 0.1, 0.5, 0.2], "ABCD"),
    field("amount_due", [0.1, 0.5, 0.3, 0.6], "12"),
    field("amount_paid", [0.6, 0.5, 0.8, 0.6], "34"),
]
PREDICTIONS = [
    field("document_id", [0.1, 0.1, 0.4, 0.2], "ABC", score=0.9),
    field("document_id", [0.14, 0.14, 0.46, 0.16], "ABCD", score=0.8),
    field("amount_due", [0, 0.4, 0.4, 0.7], "l2", score=0.7),
    field("amount_paid", [0.6, 0.5, 0.8, 0.6], "34", score=0.99, use_only_for_ap=True),
]


def docile_set(root, names=("doc-a",), labels=LABELS, cells=(), ocr=True):
    corners = [(each["text"], [each["bbox"][:2], each["bbox"][2:]]) for each in (*labels, *cells)]
    words = [{"value": text, "geometry": [[0, 0], [1, 1]], "snapped_geometry": box} for text, box in corners]
    (root / "pdfs").mkdir(parents=True)
    for name in names:
        with pymupdf.open() as pdf:
            page = pdf.new_page(width=500, height=500)
            page.insert_text((20, 480), f"This is the invoice that is called {name}")
            for text, (_, (right, bottom)) in corners:
                page.insert_text((right * 500 - 50, bottom * 500 - 15), text)
            pdf.save(root / "pdfs" / f"{name}.pdf")
        saved(root, {f"annotations/{name}.json": {"field_extractions": labels, "line_item_extractions": cells}})
        if ocr:
            saved(root, {f"ocr/{name}.json": {"pages": [{"blocks": [{"lines": [{"words": words}]}]}]}})
    return saved(root, {"val.json": list(names)})


def docile_project(folder, checked_by="ann", **options):
    report = import_set(folder / "project", docile_set(folder / "set", **options), "docile", checked_by=checked_by)
    assert not report.failed
    return Project.open(folder / "project")
