"""Gives a labelled project something to show in every view. The runs are generated from its labels."""

from itertools import count
from random import Random

from evaluation.testsets.freezing import freeze
from projects.editing.editor import Editor
from projects.review import blind
from projects.review.second_check import reject
from schema.answers import Answer, PageText, Reading, Reply
from schema.labels import Label
from schema.model import now
from schema.runs import Request, Setup

MODEL = Setup(reader="vision", options={"base_url": "http://127.0.0.1:1/v1", "model": "a-vision-model"})
RUNS = {"last week's prompt at 150 dpi": 0.3, "this week's prompt at 300 dpi": 0.15}
"""With the share of their answers that are wrong."""


def furnish(project, folder):
    labelled = [key for key in project.documents.ids() if project.labels.get(key).only_checked().fields]
    project.setups.save("model", MODEL)
    for name, share in RUNS.items():
        _add_run(project, name, labelled, share)
    freeze(project, folder / "v1", "v1")
    _second_opinions(project, labelled[-1])


def _add_run(project, name, document_ids, share):
    run, random = project.runs.start(name, MODEL, document_ids, repeats=2), Random(name)

    def answers(labels):
        return {
            field: Answer(
                value=f"1{label.value or ''}" if (wrong := random.random() < share) else label.value,
                places=label.places,
                confidence=random.uniform(0.2, 0.9) if wrong else random.uniform(0.6, 1),
            )
            for field, label in labels.items()
        }

    with project.database.transaction():
        for key in document_ids:
            truth = project.labels.get(key)
            for repeat in (1, 2):
                fields = answers(truth.fields)
                text = "\n".join(f"{field}: {answer.value}" for field, answer in fields.items())
                tables = {table: tuple(answers(row.cells) for row in each.rows) for table, each in truth.tables.items()}
                error = "No reply within 120 seconds." if key == document_ids[1] else None
                reading = Reading(error=error) if error else Reading(fields=fields, tables=tables)
                request = Request(
                    document_id=key, repeat=repeat, started=now(), seconds=1, pages=1, file_hash="0" * 64, error=error
                )
                pages = () if error else (PageText(text=text),)
                project.runs.store_request(run.id, request.but(reply=Reply(raw=text)), reading.but(pages=pages))


def _second_opinions(project, rejected):
    blind.choose(project, "Bo", blind.SamplePlan(size=1))
    (key,), numbers = blind.sample(project, "Bo").to_do, count()
    labels = {
        name: (label if next(numbers) else Label(value="Another value", places=label.places)).checked_by("Bo")
        for name, label in project.labels.get(key).fields.items()
    }
    blind.BlindDrafts(project, "Bo").save(key, labels, "Bo")
    blind.hand_in(project, key, "Bo")
    name, label = next(iter(project.labels.get(rejected).fields.items()))
    reject(project, Editor(project), rejected, name, label, "That is the line above.", "Bo")
