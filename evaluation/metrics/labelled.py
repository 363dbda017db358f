"""Going through a project's labelled documents one at a time."""

from collections.abc import Iterator

from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.documents import Document
from schema.labels import Truth
from schema.runs import Run


def labelled_documents(
    project: TruthAndAnswers, run: Run, monitor: Monitor, doing: str
) -> Iterator[tuple[Document, Truth]]:
    """Yields each document that has a label, with its counted truth. Progress counts up to the run's documents."""
    for done, (key, truth) in enumerate(project.labels.all_counted()):
        if done % 20 == 0:
            monitor.report(min(done, run.planned), run.planned, doing)
        for document in project.documents.many([key]):
            yield document, truth
