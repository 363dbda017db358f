"""What a grader says of one printed value."""

from typing import Literal, NamedTuple

Verdict = Literal["correct", "wrong", "missing", "error", "ungraded"]
VERDICTS: tuple[Verdict, ...] = ("correct", "wrong", "missing")


class Grade(NamedTuple):
    verdict: Verdict
    read: str = ""
    """What the text has for it."""
    why: str = ""
    again: "Grade | None" = None
    """A model's second grading of the same text."""
    anywhere: bool = False
    """It was found at no caption, so it may be another value that happens to be equal."""

    @property
    def regraded(self) -> bool:
        return self.verdict in VERDICTS and self.again is not None and self.again.verdict in VERDICTS

    @property
    def changed(self) -> bool:
        return self.regraded and self.again is not None and self.again.verdict != self.verdict
