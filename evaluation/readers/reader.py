"""What every reader has in common."""

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

from projects.pages.source import Source
from projects.project import Project
from projects.system.progress import Monitor
from projects.system.workers import MAX_DEFAULT_WORKERS, Workers, usable_cores
from schema.answers import Reading
from schema.fields import Schema
from schema.model import Model
from schema.runs import Input, Prices, Setup

WAITING_AT_ONCE = 4


class Reader(ABC):
    """Light to import and to make. `prepare` and `read` run in a worker process."""

    name: str
    description: str
    """One line for the window."""

    Options: type[Model] = Model
    """Its settings, as `Setup.options` holds them. Titles and descriptions of members show in the window."""
    inputs: tuple[Input, ...] = ("images",)
    """What it can be given, the usual one first."""
    in_process = False
    """It can't be sent to a worker, so it reads in a thread of the caller's, which nothing can stop."""

    def missing(self) -> str | None:
        """Says how to get it, if it isn't installed."""
        return None

    def reach(self, setup: Setup) -> str | None:
        """Returns in full the program that it runs, or the place that it sends pages to. A person must approve that."""
        return None

    def prices(self, setup: Setup) -> Prices | None:
        """Returns what its requests cost, as far as the person has said."""
        return setup.prices

    def waits(self, setup: Setup) -> bool:
        """Tells whether it mostly waits for another machine, so that more can run at once than there are cores."""
        return False

    def at_once(self, setup: Setup) -> int:
        """Returns how many documents it reads at once, unless the run says otherwise."""
        return WAITING_AT_ONCE if self.waits(setup) else min(usable_cores(), MAX_DEFAULT_WORKERS)

    def record(self, schema: Schema, setup: Setup) -> dict[str, Any]:
        """Returns the run's record: `packages` and `models`, each a version by name, and any `prompt`."""
        return {}

    def check(self, setup: Setup) -> None:  # noqa: B027
        """Refuses a setup that could read no document, before a run is recorded."""

    def begin(self, project: Project, workers: Workers, monitor: Monitor) -> None:  # noqa: B027
        """Does the work for a whole run, before its first document. It runs in the caller's process."""

    def prepare(self, source: Source, setup: Setup) -> bool:
        """Loads what is not to be timed. False if reading will reuse cached work, whose time says nothing.

        `read` follows in the same process. Keep caches under `source.cache`: repeats and sweeps get an empty one.
        """
        return True

    @abstractmethod
    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading: ...


def versions(*packages: str) -> dict[str, str]:
    """Returns the versions of those packages that are installed."""
    from importlib import metadata

    found = {}
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found
