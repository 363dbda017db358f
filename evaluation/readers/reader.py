"""What every reader has in common."""

from abc import ABC, abstractmethod

from projects.pages.source import Source
from projects.progress import Monitor
from projects.project import Project
from projects.workers import Workers
from schema.answers import Reading
from schema.fields import Schema
from schema.runs import Setup


class Reader(ABC):
    """Light to import and to make. `prepare` and `read` run in a worker process."""

    name: str
    description: str
    """One line for the window."""

    def check(self, setup: Setup) -> None:  # noqa: B027
        """Refuses a setup that could read no document, before a run is recorded."""

    def begin(self, project: Project, workers: Workers, monitor: Monitor) -> None:  # noqa: B027
        """Work for a whole run, before its first document. It runs in the caller's process."""

    def prepare(self, source: Source, setup: Setup) -> bool:
        """Loads what is not to be timed. False if reading will reuse cached work, whose time says nothing."""
        return True

    @abstractmethod
    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading: ...
