"""The list of what an output will hold, which dialogs and commands show before they write it."""

from enum import Enum

from projects.project import Project
from schema.wording import plural, some

HEADING = "What will leave the project:"


class Disclosure(Enum):
    NAMES = "The documents' names"
    FILES = "The documents, with all that their pages hold, but without metadata such as a GPS position or an author"
    CROPS = "Pictures of the pages where a reader failed"
    WORDS = "Every word on the pages"
    CHECKED = "The checked labels"
    LABELS = "The labels, checked or not"
    TAGS = "The documents' tags"
    CHECKERS = "The names of the people who checked, and when they did"
    INITIALS = "The checkers' initials, and when they checked"
    NUMBERS = "The checkers as numbers, and when they checked"
    HISTORY = "The history, with every mistyped and corrected value, and review comments"
    NOTES = "People's notes, questions and reasons for skipping, with their names"
    GUIDELINES = "The guidelines"
    ANSWERS = "The readers' answers"
    SCORES = "The runs' names and scores"


Disclosures = tuple[Disclosure, ...]


def with_unchecked(parts: Disclosures) -> Disclosures:
    """Returns what an export of all labels holds. One that has the history then has notes and guidelines too."""
    labels = tuple(Disclosure.LABELS if part is Disclosure.CHECKED else part for part in parts)
    return (*labels, Disclosure.NOTES, Disclosure.GUIDELINES) if Disclosure.HISTORY in parts else labels


def leaving(project: Project, parts: Disclosures) -> str:
    lines = [HEADING]
    for part in parts:
        lines.append(f"• {part.value}")
        if part is Disclosure.FILES and (locked := project.documents.locked()):
            names = f"{plural(len(locked), 'locked PDF')} here: {some(locked, 3)}"
            lines.append(f"• Locked PDFs as unlocked copies, which anyone can open, and no password ({names})")
    return "\n".join(lines)
