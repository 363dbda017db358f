"""The metric `tables`."""

from pydantic import Field

from evaluation.scoring.loading import scorer_for
from evaluation.scoring.tables import TableScores
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.model import Model
from schema.runs import Run


class Options(Model):
    repeat: int = 1
    class_name: str | None = Field(default=None, alias="class", description="Only the documents of this class")


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> TableScores:
    schema = project.schema
    wanted = None if options.class_name is None else schema.class_named(options.class_name)
    documents = scorer_for(project, run.name, options.repeat, monitor).scores.documents
    if wanted is not None:
        documents = {key: each for key, each in documents.items() if each.inputs.class_name == wanted}
    return TableScores(schema, documents)
