"""The metric `causes`."""

from evaluation.metrics.causes.diagnosis import Pages
from evaluation.metrics.causes.groups import Causes, explain, has_failure
from evaluation.scoring.loading import score_run
from projects.document_words import known_words, read_words
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.model import Model
from schema.runs import Run


class Options(Model):
    read_pages: bool = True
    """Read the pages of failures whose words are not in the cache."""


def measure(project: TruthAndAnswers, run: Run, options: Options, monitor: Monitor) -> Causes:
    scores = score_run(project, run.name)
    documents = list(scores.documents.values())
    if options.read_pages:
        failed = [each.subject.key for each in documents if has_failure(each)]
        read_words(project, [each for each in project.documents.many(failed) if each.pages], monitor)
    return explain(scores.schema, documents, lambda key: words_of(project, key), run.name, monitor=monitor)


def words_of(project: TruthAndAnswers, key: int) -> Pages | None:
    documents = project.documents.many([key])
    return known_words(project, documents[0]) if documents and documents[0].pages else None
