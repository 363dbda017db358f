"""What a report calls the truth that it was counted against."""

from evaluation.frozen.against import VersionView
from evaluation.frozen.content import SHORT_HASH, counted_content
from evaluation.frozen.versions import versions
from projects.progress import Monitor
from projects.project import Project
from schema.wording import plural


def test_set_name(project: Project) -> str:
    """A project's own labels go by the hash that freezing them would give, and by a version's name if one has it."""
    without = f", without {plural(len(project.covered), 'document')} of a blind sample" if project.covered else ""
    if isinstance(project, VersionView):
        return project.citation.title + without
    content = counted_content(project, Monitor())
    labels = sum(1 for member in content.members for _ in member.labels())
    counts = f"{plural(len(content.members), 'document')}, {plural(labels, 'checked label')}"
    same = next((f", as frozen in {each.name}" for each in versions(project) if each.hash == content.hash), "")
    return f"{project.name} ({counts}, {content.hash[:SHORT_HASH]}{same}){without}"
