"""The benchmark's part on stored runs: DocuBench's documents, each of its own class, with six systems' real answers."""

import shutil
from collections import Counter

from labeler import api
from projects.document_words import read_words
from projects.pairing.row_pairing import pair_rows
from projects.project import Project
from projects.store.database import setting_keys
from projects.suggest.learning import service
from projects.suggest.learning.offering import as_reading, offered
from projects.system.progress import Monitor
from schema.values.verdicts import NO_ANSWER, score_answer
from tests.benchmarks.support.labelled_sets import DATA, WHO

NAME = "docubench"
STUDIED = 9
"""The first so many documents by name. The constants were set on them, but for the least doubt of a new column."""
BANDS = ((0.95, "from 95%"), (0.8, "80% to 95%"), (0, "doubtful"))


def _make(work):
    folder, data = work / NAME, DATA / NAME
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        if (work / "words").is_dir():
            shutil.copytree(work / "words", folder / "cache" / "words")
        files = sorted((data / "documents").iterdir())
        api.init(folder, [data / "schemas" / f"{file.stem}.json" for file in files])
        api.add(folder, *files)
        api.import_set(folder, data / "labels", "json", checked_by=WHO)
        for system in sorted((data / "results").iterdir()):
            api.import_run(folder, system, system.name, format="json", root="data")
        with Project.open(folder) as project:
            read_words(project, list(project.documents), Monitor())
        (folder / "ready").touch()
    return folder


def _values(schema, truth, reading):
    """Yields each field's and cell's kind, whether it is right, and its name. An extra cell is a wrong one."""
    for field in schema.fields:
        if field.name != schema.class_field and (label := truth.fields.get(field.name)):
            answer = reading.fields.get(field.name, NO_ANSWER)
            yield "fields", score_answer(schema, field, label, answer).outcome.startswith("correct"), field.name, None
    for table in schema.tables:
        for pair in pair_rows(schema, table, truth.rows(table.name), reading.tables.get(table.name, ())):
            for column, cell in pair.cells.items():
                yield "cells", cell.verdict == "match", table.name, (pair.read_number, column)


def _suggestion(suggestions, name, cell):
    if cell is None:
        return suggestions.first(name)
    number, column = cell
    if number and name in suggestions.weighed:
        return next(
            iter(suggestions.weighed[name].cells[suggestions.tables[name][number - 1].id].get(column, ())), None
        )
    return None


def count_suggestions(project, document, truth, suggestions, each=False):
    schema, counts = truth.own_schema(project.schema), Counter()
    for kind, right, name, cell in _values(schema, truth, as_reading(schema, suggestions)):
        first = _suggestion(suggestions, name, cell)
        right = right and (first is not None or cell is not None)
        counts[kind, "right", right] += 1
        if first:
            counts[kind, next(band for least, band in BANDS if first.confidence >= least), right] += 1
            if first.label.value:
                counts[kind, "placed", bool(first.label.places)] += 1
        if each and not right:
            print(f"  {document.name} {name} {cell or ''}: {first and (first.label.value, first.confidence)}")
    return counts


def show(title, counts):
    print(title)
    for kind in ("fields", "cells"):
        parts = []
        for what in ("right", "placed", *(band for _, band in BANDS)):
            if whole := counts[kind, what, True] + counts[kind, what, False]:
                parts.append(f"{what}: {counts[kind, what, True] / whole:.1%} of {whole}")
        print(f"  {kind} {'; '.join(parts)}")


def _keep_labels(project, truths, of):
    """Leaves only the classes of all documents but these."""
    with project.database.transaction():
        for document, truth in truths:
            entries = {name: entry for name, entry in truth.entries.items() if name != project.schema.class_field}
            project.labels.save(document.id, entries if document in of else dict.fromkeys(entries), WHO)


def replay_readers(work, scratch, options):
    with Project.open(shutil.copytree(_make(work), scratch / NAME)) as project:
        documents = sorted(project.documents, key=lambda document: document.name)
        truths = {document.id: project.labels.get(document.id) for document in documents}
        asked = documents[STUDIED:] if options.held_out else documents[:STUDIED]
        for run in project.runs:
            counts = Counter()
            for document in asked:
                truth, reading = truths[document.id], project.runs.reading(run.id, document.id)
                values = _values(truth.own_schema(project.schema), truth, reading)
                counts.update((kind, "right", right) for kind, right, *_ in values)
            show(f"{NAME}, {run.name} as it answered", counts)
        pairs = [(document, truths[document.id]) for document in documents]
        others = documents if options.held_out else asked
        for title, source, checked in (
            ("no runs", service.LEARNED, []),
            ("all runs, nothing checked", service.ALL, []),
            ("all runs, the other documents checked", service.ALL, others),
        ):
            project.database.set_setting(setting_keys.SUGGESTIONS, source)
            counts = Counter()
            for group in [[document] for document in asked] if checked else [asked]:
                _keep_labels(project, pairs, [document for document in checked if document not in group])
                for document, suggestions in offered(project, group, Monitor()):
                    counts += count_suggestions(project, document, truths[document.id], suggestions, options.each)
            show(f"{NAME}, {title}", counts)
