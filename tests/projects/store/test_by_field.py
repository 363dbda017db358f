from itertools import product

from projects.project import Project
from projects.store.queries.by_field import FieldOrColumn, first_labels, spots
from schema.documents import Page
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel
from tests.projects.store.sample import SCHEMA


def test_the_lists_agree_with_the_labels(tmp_path):
    plain = Label(value="1")
    boxed = plain.but(places=(Place(page=1, box=Box(0, 0, 1, 1)),))
    labels = [plain, boxed, Label.absent(), boxed.checked_by("ann", place=False).checked_by("bob", value=False)]
    for label, value, place in product(labels[:3], (True, False), (True, False)):
        labels.append(label.checked_by("ann", value=value, place=place))
    with Project.create(tmp_path / "project", SCHEMA) as project:
        for id, label in enumerate([*labels, plain], 1):
            project.documents.insert(str(id), str(id), ".png", "photo", [Page(1, 1)])
            rows = (Row(id="other", cells={"what": plain}), Row(id="r", cells={"price": label}))
            project.labels.save(id, {"total": label, "items": TableLabel(rows=rows)}, "ann")
        project.documents.remove(id)
        unlabelled = project.documents.insert("new", "new", ".png", "photo", [Page(1, 1)]).id
        settled = [id for id, label in enumerate(labels, 1) if label.settled]
        still_open = [id for id, label in enumerate(labels, 1) if not label.settled]
        database, total, price = project.database, FieldOrColumn("total"), FieldOrColumn("items", "price")
        assert spots(database, total, "open", 0, 99) == [(id, "") for id in (*still_open, unlabelled)]
        assert spots(database, total, "checked", 0, 99) == [(id, "") for id in settled]
        assert spots(database, price, "open", 0, 99) == [(id, "r") for id in still_open]
        assert spots(database, price, "checked", 0, 99) == [(id, "r") for id in settled]
        assert spots(database, total, "all", 2, 4) == [(3, ""), (4, "")]
        for target in (price, total):
            assert [label.value for label in first_labels(database, target, 3)] == ["1"] * 3
