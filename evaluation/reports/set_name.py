"""What a report calls the truth that it was counted against."""

from evaluation.testsets.against import VersionView
from evaluation.testsets.content import SHORT_HASH, fingerprint
from evaluation.testsets.versions import versions
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.wording import plural


def test_set_name(project: TruthAndAnswers, monitor: Monitor) -> str:
    """Returns the test set's name. A project's own labels go by the version that holds them, or else by their hash."""
    without = f", without {plural(len(project.covered), 'document')} of a blind sample" if project.covered else ""
    if isinstance(project, VersionView):
        return project.citation.title + without
    content = fingerprint(project.owner, monitor)
    counts = f"{plural(content.documents, 'document')}, {plural(content.tests, 'checked label')}"
    version = next((each for each in versions(project.owner) if each.holds(content.truth_hash)), None)
    if version:
        return f"{project.name} ({counts}, {version.hash[:SHORT_HASH]}, as frozen in {version.name}){without}"
    return f"{project.name} ({counts}, {content.truth_hash[:SHORT_HASH]}){without}"
