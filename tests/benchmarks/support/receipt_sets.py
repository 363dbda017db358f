"""SROIE's receipts, repeated to any number, as a Truthdesk project and as a labelme folder with the same boxes."""

import hashlib
import json
import os
import shutil
from pathlib import Path

from labeler import api
from projects.pages.words import page_words
from projects.project import Project
from projects.store import summaries
from projects.system.workers import Workers

SROIE = Path(__file__).resolve().parents[4] / "shared" / "data" / "sroie"
DISTINCT_FILES = 1100
"""These are files of their own. Later ones, which no measure opens, are links under made-up names."""


def originals(folder):
    """The set itself, imported as checked, with its words read."""
    if not (folder / "ready").exists():
        api.import_set(folder, SROIE, "sroie", checked_by="ICDAR 2019 SROIE organisers")
        with Project.open(folder) as project, Workers() as workers:
            for task in [workers.submit(page_words, project.source(each), 1) for each in project.documents]:
                task.result()
        (folder / "ready").touch()
    return folder


def repeated(work, count, *, read=True, labelled=True):
    """The folders of the project and of labelme's images. They are kept in `work` for the next run."""
    folder = work / f"{count}{'' if read else '-unread'}{'' if labelled else '-unlabelled'}"
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "images").mkdir(parents=True)
        with Project.open(originals(work / "sroie")) as source, Project.create(folder / "project", source.schema) as to:
            _repeat(source, to, folder / "images", count, read, labelled)
        (folder / "ready").touch()
    return folder / "project", folder / "images"


def _repeat(source, project, images, count, read, labelled):
    documents = list(source.documents)
    query = "SELECT name, checked, body FROM labels JOIN fields ON id = field_id WHERE document_id = ?"
    field_ids = dict(project.database.execute("SELECT name, id FROM fields"))
    shapes = {each.id: _labelme_file(each, source.labels.get(each.id)) for each in documents}
    with project.database.transaction():
        for number in range(count):
            document, name = documents[number % len(documents)], f"{number:06}"
            path = _copy(source.source(document).path, project, number)
            os.link(path, images / f"{name}{path.suffix}")
            key = project.documents.insert(name, path.stem, path.suffix, document.type, document.pages).id
            if read:
                _link_words(source, document.hash, project, path.stem)
            if labelled:
                for field, checked, body in source.database.execute(query, [document.id]):
                    row = [key, field_ids[field], checked, body]
                    project.database.execute("INSERT INTO labels VALUES (?, ?, ?, ?)", row)
                summaries.refresh(project.database, key)
                content = shapes[document.id] | {"imagePath": f"{name}{path.suffix}"}
                (images / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")


def _copy(original, project, number):
    tail = str(number).encode()  # a JPEG ends before it
    if number < DISTINCT_FILES:
        content = original.read_bytes() + tail
        path = project.file(hashlib.sha256(content).hexdigest(), original.suffix)
        path.write_bytes(content)
    else:
        path = project.file(hashlib.sha1(tail).hexdigest(), original.suffix)
        os.link(original, path)
    return path


def _link_words(source, digest, project, new_digest):
    folder = project.cache / "words" / new_digest[:2]
    folder.mkdir(parents=True, exist_ok=True)
    for entry in (source.cache / "words" / digest[:2]).glob(f"{digest}-*"):
        os.link(entry, folder / entry.name.replace(digest, new_digest))


def _labelme_file(document, truth):
    width, height = document.pages[0][:2]
    shapes = [
        {
            "label": name,
            "points": [[box.left * width, box.top * height], [box.right * width, box.bottom * height]],
            "shape_type": "rectangle",
            "group_id": None,
            "flags": {},
        }
        for name, label in truth.entries.items()
        for box in (place.box for place in label.places)
    ]
    size = {"imageWidth": round(width), "imageHeight": round(height)}
    return {"version": "7.9.1", "flags": {}, "shapes": shapes, "imageData": None, **size}
