"""The documents whose labels the person must not see yet."""

from evaluation.review import blind
from labeler.window.preferences import Preferences
from projects.project import Project
from schema.wording import plural


def held_back(project: Project) -> set[int]:
    """Those of their blind sample that they haven't handed in."""
    who = Preferences().name
    return set(blind.sample(project, who).to_do) if blind.plan_of(project, who).size else set()


def held_back_note(documents: set[int]) -> str:
    return f" {plural(len(documents), 'document')} of your blind sample left out." if documents else ""
