"""Makes a project of many generated receipts with checked labels, places and a run, in seconds.

    python -m tests.benchmarks.support.big_project FOLDER --documents 10000

Every document is a blank page, so it measures the store, scoring and lists, and not reading.
"""

import argparse
import hashlib
import io
import json
import random
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from projects.pages import ocr_cache, ocr_words
from projects.pages.words import cached_words
from projects.project import Project
from projects.store import summaries
from schema.answers import Reading
from schema.geometry import Box
from schema.model import now
from schema.runs import Setup
from schema.schema_file import load_schema
from schema.words import PageWords, Word

RUN, SECOND_RUN = "generated", "second"
SCHEMA = load_schema("receipt").but(date_order="DMY")
_PAGE = (600, 900)
_TYPES = ("photo", "scan_image")


class Receipt(NamedTuple):
    true: dict[str, str | None]
    printed: dict[str, str | None]
    answers: dict[str, str | None]


def receipts(count, seed=0):
    """Of the answers, 85% are right (half as printed, half as stored) and the rest wrong, missing or invented."""
    chance = random.Random(seed)
    for _ in range(count):
        day = date(2020, 1, 1) + timedelta(chance.randrange(2000))
        subtotal, shipping = chance.randrange(100, 200_000), chance.choice((None, None, chance.randrange(1, 2000)))
        cents = {"subtotal": subtotal, "shipping": shipping, "tax": subtotal // 12}
        cents["total"] = sum(filter(None, cents.values()))
        name = "".join(chance.choices("aeioubcdfglmnprst", k=9)).title()
        true = {
            "vendor": f"{name} {chance.choice(('Stores', 'Trading Ltd.', '& Sons'))}",
            "order_number": f"A-{chance.randrange(10**7):07}" if chance.random() < 0.8 else None,
            "date": day.isoformat(),
            "currency": chance.choice(("USD", "EUR", "GBP")),
            **{field: each and f"{each / 100:.2f}" for field, each in cents.items()},
            "payment_method": chance.choice(("Visa", "Cash", "Debit")),
        }
        printed = true | {field: true[field] and f"${true[field]}" for field in cents}
        printed |= {"vendor": true["vendor"].upper(), "date": f"{day:%d/%m/%Y}"}
        yield Receipt(true, printed, {field: _answer(chance, true[field], printed[field]) for field in true})


def _answer(chance, true, printed):
    luck = chance.random()
    if luck < 0.85:
        return chance.choice((true, printed))
    if true is None:
        return "7.50"
    return None if luck < 0.9 else printed[:-1] + ("2" if printed[-1] == "1" else "1")


def make_project(folder, documents=10_000, *, seed=0, run=RUN, half_done=False):
    """Returns it open. Documents are named R000001 and so on, with ids from 1.

    With `half_done`, the later half has no labels or answers, the documents have tags, and the labels a history.
    There is also a second run, which has slipped on other values.
    """
    labelled = documents // 2 if half_done else documents
    project = Project.create(folder, SCHEMA)
    database, at = project.database, now()
    field_ids = dict(database.execute("SELECT name, id FROM fields"))
    digests = [_write_page(project, page) for page in pages(documents, seed)]
    with database.transaction():
        for key, digest in enumerate(digests, 1):
            database.execute(
                "INSERT INTO documents (id, name, hash, suffix, type, page_count, pages, added)"
                " VALUES (?, ?, ?, '.png', ?, 1, ?, ?)",
                [key, f"R{key:06}", digest, _TYPES[key % len(_TYPES)], json.dumps([_PAGE]), at],
            )
            for tag in _tags(key) if half_done else ():
                database.execute("INSERT INTO tags VALUES (?, ?)", [key, tag])
        run_id = project.runs.start(run, Setup(reader="imported"), range(1, labelled + 1)).id
        for key, receipt in enumerate(receipts(labelled, seed), 1):
            for line, (field, value) in enumerate(receipt.true.items()):
                found = {"value": value, "printed": receipt.printed[field], "places": _places(line)}
                label = found if value else {"state": "absent", "reason": "not_printed"}
                label |= {"origin": "generated", "checks": [{"by": "generator", "at": at, "place": bool(value)}]}
                row = [key, field_ids[field], json.dumps(label, separators=(",", ":"))]
                database.execute("INSERT INTO labels VALUES (?, ?, 1, ?)", row)
            project.runs.store(run_id, key, _reading(receipt.answers))
        if half_done:
            _add_second_run(project, labelled, seed)
            database.execute(
                "INSERT INTO history (document_id, field_id, who, at, action, after)"
                " SELECT document_id, field_id, 'generator', ?, 'generate', body FROM labels",
                [at],
            )
        summaries.refresh(database)
    return project


def _places(line):
    top = 0.05 + line / 10
    return [{"page": 1, "box": [0.412345, round(top, 6), 0.812345, round(top + 0.021234, 6)]}]


def _reading(answers):
    fields = {
        field: {"value": answer, "places": _places(line), "confidence": 0.9} if answer else {}
        for line, (field, answer) in enumerate(answers.items())
    }
    return Reading.model_validate({"fields": fields})


def _add_second_run(project, labelled, seed):
    chance = random.Random(SECOND_RUN)
    run_id = project.runs.start(SECOND_RUN, Setup(reader="imported"), range(1, labelled + 1)).id
    for key, receipt in enumerate(receipts(labelled, seed), 1):
        answers = {field: _answer(chance, true, receipt.printed[field]) for field, true in receipt.true.items()}
        project.runs.store(run_id, key, _reading(answers))


def store_words(project, seed=0):
    """Caches what is printed on each labelled page as its words, unless that is done, so that nothing needs OCR."""
    documents = project.documents.many(range(1, project.runs.get(RUN).planned + 1))
    if cached_words(project.source(documents[-1]), 1):
        return
    for document, receipt in zip(documents, receipts(len(documents), seed), strict=True):
        lines = enumerate(receipt.printed.values())
        words = tuple(Word(text, Box(*_places(line)[0]["box"]), line) for line, text in lines if text)
        source = project.source(document)
        ocr_cache.store(
            source, ocr_cache.whole_page(source, ocr_words.DEFAULT_DPI), PageWords(1, words, 2 / 3, 0, "ocr")
        )


def _tags(key):
    return [f"batch-{key % 10}", *["faded"] * (key % 997 == 0)]


def pages(count, seed):
    """The same blank picture, each time with other bytes after its end."""
    page = io.BytesIO()
    Image.new("1", _PAGE, 1).save(page, "PNG")
    return (page.getvalue() + f"{seed} {number}".encode() for number in range(count))


def _write_page(project, page):
    project.file(digest := hashlib.sha256(page).hexdigest(), ".png").write_bytes(page)
    return digest


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--half-done", action="store_true", help="leave the later half unlabelled, and add tags")
    arguments = parser.parse_args()
    make_project(arguments.folder, arguments.documents, half_done=arguments.half_done).close()
