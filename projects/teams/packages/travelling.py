"""A work package as one file: opening one that arrived, and packing it to go back."""

from pathlib import Path

from projects.formats.exporting import write_export
from projects.formats.registry import Format
from projects.formats.reports import ExportReport
from projects.project import Project
from projects.store.database import setting_keys
from projects.system.hashing import file_hash
from projects.system.paths import free_path
from projects.system.progress import Monitor
from projects.system.writing import scratch_folder
from projects.teams.packages import archive
from schema.errors import Refusal

_NOTE = ".unpacked-from"
"""A file in the folder, with the hash of the file that it came from."""
_ONE_FILE = Format("Work package", "projects.teams.packages.package_file", archive.SUFFIX)


def is_package(project: Project) -> bool:
    return project.database.setting(setting_keys.PACKAGE) is not None


def pack(project: Project, out: str | Path, *, force: bool = False, monitor: Monitor | None = None) -> ExportReport:
    """Writes a work package as one file, to send back."""
    if not is_package(project):
        raise Refusal(f"{project.name} is no work package. Split it, or export its labels.")
    if Path(out).suffix.lower() != archive.SUFFIX:
        raise Refusal(f"End the file's name in {archive.SUFFIX}.")
    return write_export(project, Path(out), _ONE_FILE, force, True, monitor or Monitor())


def unpack_beside(path: Path, monitor: Monitor | None = None) -> Path:
    """Unpacks a package beside its file, and returns the folder to work in.

    A file that was opened before leads to the work that was done since.
    """
    source = file_hash(path)
    try:
        for folder in sorted(path.parent.iterdir()):
            if _source_of(folder) == source:
                return folder
        with scratch_folder(path.parent, ".unpacking-") as aside:
            draft, *others = (each.folder for each in archive.unpack(path, aside, monitor or Monitor()))
            if others:
                raise Refusal(f"{path.name} holds several packages. Unpack it yourself, and open your own.")
            (draft / "documents").mkdir(exist_ok=True)
            (draft / _NOTE).write_text(source, encoding="ascii")
            return draft.rename(free_path(path.parent, draft.name))
    except OSError as error:
        raise Refusal(f"{path.name} can't be unpacked: {error.strerror}. Move it to a folder of yours.") from None


def _source_of(folder: Path) -> str | None:
    """Returns the hash of the file that the folder was unpacked from, if it was."""
    try:
        return (folder / _NOTE).read_text(encoding="ascii").strip()
    except (OSError, ValueError):
        return None
