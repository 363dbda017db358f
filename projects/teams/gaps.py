"""Signs that a package's database lacks some of the work that was done in it."""

from projects.store.database import files
from projects.store.database.files import DATABASE_NAME
from projects.store.queries.packages import extent_after
from projects.teams.packages.package import Package
from schema.wording import plural, some


def signs_of_missing_work(package: Package) -> list[str]:
    """Returns a note for each sign that the database lacks some of the package's work.

    Merging goes ahead, since a whole copy can be merged on top.
    """
    notes = []
    path = package.folder / DATABASE_NAME
    # Closing removed the log too, so nothing tells a closed package from one that was copied without it.
    if files.is_in_wal_mode(path) and not files.has_log(path):
        notes.append(
            f"An earlier Truthdesk kept the latest edits in {DATABASE_NAME}-wal while the package was open, and this "
            f"copy has no such file. {_extent(package)} If more was done, have it closed and sent again."
        )
    if rivals := [rival.name for rival in files.rivals(package.folder)]:
        notes.append(
            f"Only {DATABASE_NAME} is merged, and {some(rivals)} beside it may hold more work. "
            f"To merge that too, give it the name {DATABASE_NAME} in a copy of the package."
        )
    return notes


def _extent(package: Package) -> str:
    """Says how much work the package holds."""
    edits, last = extent_after(package.copy.database, package.origin.last_event)
    if not edits:
        return "It holds no edit at all."
    return f"It holds {plural(edits, 'edit')}, the last made on {last[:10]} at {last[11:16]} UTC."
