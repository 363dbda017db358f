"""The public sets that suggestions are measured on, each as a project with its truth, and in two halves."""

import hashlib
import itertools
import json
import shutil
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from labeler import api
from projects.document_words import read_words
from projects.project import Project
from projects.system.progress import Monitor
from tests.benchmarks.support.generated_invoices import FIELDS, invoices

DATA = Path(__file__).resolve().parents[4] / "shared" / "data"
WHO = "benchmark"
_INVOICE_NAMES = {"issuer": "vendor", "invoice_number": "invoice_number", "date": "date", "date_due": "due_date"}
_INVOICE_NAMES |= {"currency": "currency", "amount_untaxed": "subtotal", "amount_tax": "tax", "amount": "total"}


def _scans(folder):
    api.init(folder, "receipt")
    api.import_set(folder, DATA / "scans" / "truth.csv", "csv", checked_by=WHO)


def _deepform(folder):
    api.init(folder, DATA / "deepform" / "schema.toml")
    api.import_set(folder, DATA / "deepform" / "truth.csv", "csv", checked_by=WHO)


def _nda(folder):
    api.init(folder, DATA / "nda" / "schema.json")
    api.add(folder, DATA / "nda" / "documents")
    api.import_set(folder, DATA / "nda" / "gold", "json", checked_by=WHO)


def _invoices(folder):
    """The truth is another parser's expected output. What that lacks stays unlabelled."""
    api.init(folder, "invoice")
    api.add(folder, *sorted((DATA / "invoices").glob("*.pdf")))
    lines = [";".join(["document", *_INVOICE_NAMES.values()])]
    for path in sorted((DATA / "invoices").glob("*.json")):
        (expected,) = json.loads(path.read_bytes())
        lines.append(";".join([path.stem, *(str(expected.get(name, "(unchecked)")) for name in _INVOICE_NAMES)]))
    (folder / "truth.csv").write_text("\n".join(lines), encoding="utf-8")
    api.import_set(folder, folder / "truth.csv", "csv", checked_by=WHO)


def _generated(folder):
    """German and French invoices with generated truth. Each is named so that just the unseen layouts are held out."""
    api.init(folder, "invoice")
    (folder / "made").mkdir()
    lines = [";".join(["document", *FIELDS, "currency"])]
    for half in ("studied", "unseen"):
        for invoice in invoices(half, range(3)):
            names = (SimpleNamespace(name=f"{invoice.name}-{number}") for number in itertools.count())
            name = next(each.name for each in names if is_held_out(each) == (half == "unseen"))
            invoice.write_pdf(folder / "made" / f"{name}.pdf")
            lines.append(";".join([name, *(value or "" for value in invoice.truth.values())]))
    api.add(folder, folder / "made")
    (folder / "truth.csv").write_text("\n".join(lines), encoding="utf-8")
    api.import_set(folder, folder / "truth.csv", "csv", checked_by=WHO)


def _data_set(name):
    return lambda folder: api.import_set(folder, DATA / name, name, checked_by=WHO)


SETS = {
    "scans": _scans,
    "invoices": _invoices,
    "generated": _generated,
    "deepform": _deepform,
    "nda": _nda,
    "sroie": _data_set("sroie"),
    "cord": _data_set("cord"),
}


def is_held_out(document):
    """Half of each set, by its name alone. Methods are developed on the other half."""
    return hashlib.sha256(document.name.encode()).digest()[0] % 2 == 1


def labelled_folder(work, name):
    """Returns the folder of a project with the whole set checked and its pages read. It is kept for the next run."""
    folder = work / name
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        if (work / "words").is_dir():  # pages that were read before
            shutil.copytree(work / "words", folder / "cache" / "words")
        SETS[name](folder)
        with Project.open(folder) as project:
            read_words(project, list(project.documents), Monitor())
        (folder / "ready").touch()
    return folder


@contextmanager
def unlabelled_copy(work, name, scratch):
    """Yields a copy of the set's project without labels, and each document with its truth."""
    source, folder = labelled_folder(work, name), scratch / name
    folder.mkdir()
    shutil.copy(source / "project.db", folder)
    shutil.copytree(source / "documents", folder / "documents")
    shutil.copytree(source / "cache" / "words", folder / "cache" / "words")
    with Project.open(folder) as project:
        truths = [(document, project.labels.get(document.id)) for document in project.documents]
        teach_only(project, truths, [])
        yield project, truths
    shutil.rmtree(folder)


def teach_only(project, truths, taught):
    """Leaves the project with the labels of just these of its documents."""
    wanted = {document.id for document, _ in taught}
    with project.database.transaction():
        for document, _ in truths:
            if document.id not in wanted and (stored := project.labels.get(document.id).entries):
                project.labels.save(document.id, dict.fromkeys(stored), WHO)
        for document, truth in taught:
            if not project.labels.get(document.id).entries:
                project.labels.save(document.id, truth.entries, WHO)
