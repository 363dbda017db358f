import json

import pytest
from PIL import Image

from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.errors import Refusal


def entry(category, text, top, group=1, sub_group=0, left=10):
    """Words that end in a colon are captions."""
    words = []
    for at, word in enumerate(text.split()):
        x1, x2, y1, y2 = left + 20 * at, left + 20 * at + 18, top, top + 10
        quad = {"y3": y2, "x1": x1, "y1": y1, "x2": x2, "y2": y1, "x3": x2, "x4": x1, "y4": y2}
        words.append({"text": word, "is_key": int(word.endswith(":")), "row_id": top, "quad": quad})
    return {"category": category, "group_id": group, "sub_group_id": sub_group, "words": words}


def write(image, labels, entries, shade=255):
    for path in (image, labels):
        path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (100, 200), shade).save(image)
    labels.write_text(json.dumps({"meta": {"image_size": {"width": 100, "height": 200}}, "valid_line": entries}))


def imported(tmp_path, entries):
    write(tmp_path / "set/image/a.png", tmp_path / "set/json/a.json", entries)
    report = import_set(tmp_path / "project", tmp_path / "set", "cord")
    with Project.open(tmp_path / "project") as project:
        return project.labels.get(next(iter(project.documents)).id), report


def cells(truth, table="items"):
    return [{name: cell.value for name, cell in row.cells.items()} for row in truth.tables[table].rows]


def test_captions_are_left_out_and_boxes_are_clamped(tmp_path):
    truth, _ = imported(tmp_path, [entry("total.total_price", "TOTAL: 60.000", 195, left=70)])
    total = truth.fields["total"]
    assert (total.value, total.printed, total.checked) == ("60000.00", "60.000", False)
    assert total.places[0].box == (0.9, 0.975, 1, 1)
    assert (truth.fields["tax"].reason, truth.tables["items"].rows) == ("not_printed", ())


@pytest.mark.parametrize(("subtotal", "add_on"), [("sub_total", "menu.sub."), ("subtotal", "menu.sub_")])
def test_groups_become_rows_in_printed_order_with_add_ons_under_their_item(tmp_path, subtotal, add_on):
    entries = [
        entry("menu.nm", "Bun", 70, group=1),
        entry(f"{add_on}nm", "Jelly", 50, group=2, sub_group=1),
        entry(f"{add_on}nm", "Ice", 30, group=2),
        entry("menu.nm", "Green", 10, group=2),
        entry("menu.nm", "tea", 20, group=2),
        entry("menu.cnt", "2x", 10, group=2, left=60),
        entry(f"{subtotal}.subtotal_price", "9,000", 90, group=3),
    ]
    truth, _ = imported(tmp_path, entries)
    assert [list(row.values()) for row in cells(truth)] == [["Green tea", "2"], ["Ice"], ["Jelly"], ["Bun"]]
    assert truth.fields["subtotal"].value == "9000.00"


def test_repeated_rare_and_unknown_categories_survive(tmp_path):
    entries = [
        *(entry("sub_total.tax_price", text, top) for text, top in (("500", 10), ("500", 20), ("70", 30))),
        *(entry("menu.price", text, top, group=2) for text, top in (("1", 40), ("2", 50))),
        entry("void_menu.nm", "Soup", 60, group=3),
        entry("store.name", "Warung", 70, group=4),
        entry("sub_total.discount_price", "Discount:", 80),
    ]
    truth, report = imported(tmp_path, entries)
    assert [place.printing for place in truth.fields["tax"].places] == [0, 1]
    assert (truth.fields["tax_2"].value, truth.fields["store.name"].value) == ("70.00", "Warung")
    assert cells(truth) == [{"line_total": "1.00"}, {"line_total": "2.00"}]
    assert cells(truth, "voided_items") == [{"description": "Soup"}]
    assert "discount" not in truth.fields
    assert any("a discount" in note for note in report.notes)


def test_splits_may_number_alike_and_a_bad_file_is_named(tmp_path):
    for shade, split in enumerate(("train", "test"), 1):
        folder = tmp_path / "set" / split
        write(folder / "0.png", folder / "0.json", [entry("total.total_price", str(shade), 10)], shade)
    (tmp_path / "set/broken.json").write_text("{")
    report = import_set(tmp_path / "project", tmp_path / "set", "cord")
    assert [path.name for path, _ in report.failed] == ["broken.json"]
    with Project.open(tmp_path / "project") as project:
        for document in project.documents:
            with Image.open(project.source(document).path) as image:
                assert project.labels.get(document.id).fields["total"].value == f"{image.getpixel((0, 0))}.00"
    assert import_set(tmp_path / "project", tmp_path / "set", "cord").labels == 0


def test_another_folder_is_refused_before_a_project_is_made(tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "set/a.json").write_text("{}")
    with pytest.raises(Refusal, match="not a CORD set"):
        import_set(tmp_path / "project", tmp_path / "set", "cord")
    assert not (tmp_path / "project").exists()
