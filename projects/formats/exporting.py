"""Writing an export aside, so that the output is either whole or as it was."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from projects.formats.misfits import misfit_notes
from projects.formats.registry import EXPORTS, Format, format_named
from projects.formats.reports import ExportReport, listing
from projects.formats.sets import Export
from projects.outputs import refuse_protected
from projects.project import Project
from projects.system.paths import is_litter
from projects.system.progress import Monitor
from projects.system.writing import written_aside
from schema.errors import Refusal
from schema.model import Model


def export_set(
    project: Project,
    out: str | Path,
    format: str,
    *,
    force: bool = False,
    everything: bool = False,
    options: Mapping[str, Any] | None = None,
    monitor: Monitor | None = None,
) -> ExportReport:
    """Writes the checked labels; with `everything`, also the unchecked ones, where the format can tell them apart."""
    chosen = format_named(EXPORTS, format)
    return write_export(
        project.whole, Path(out), chosen, force, everything, monitor or Monitor(), chosen.options(options)
    )


def write_export(
    project: Project,
    out: Path,
    format: Format,
    force: bool,
    everything: bool,
    monitor: Monitor,
    options: Model | None = None,
) -> ExportReport:
    """Has the format write its output aside, and puts that in place of `out`."""
    report = ExportReport(out)
    target = out.resolve()
    try:
        _refuse_to_replace(target, format, force)
        with written_aside(target, monitor) as draft, ExitStack() as further:

            def beside(file: Path) -> Path:
                _refuse_to_replace(file.resolve(), format, force)
                return further.enter_context(written_aside(file.resolve(), monitor))

            if format.is_folder:
                draft.mkdir()
            format.load().write_set(Export(project, draft, everything, report, monitor, options, beside))
            _refuse_to_replace(target, format, force)
    except OSError as error:
        raise Refusal(f"{out} can't be written: {error.strerror or error}.") from None
    report.notes[:0] = misfit_notes(report.misfits)
    outlines = [table.name for table in project.schema.tables if table.lists and not format.nests]
    report.notes += listing("Lists inside rows become further rows, which may not show their item, in", outlines)
    if format.cannot_carry:
        report.notes.append(format.left_out)
    return report


def _refuse_to_replace(out: Path, format: Format, force: bool) -> None:
    refuse_protected(out)
    if not out.exists():
        return
    if format.is_folder:
        if not out.is_dir():
            raise Refusal(f"{out} exists and is not a folder. Choose another name.")
        if all(map(is_litter, out.iterdir())):
            return
        if not format.load().is_export(out):
            raise Refusal(
                f"{out} holds files that are not an earlier export, so it is never replaced. Choose a new folder."
            )
    elif not out.is_file():
        raise Refusal(f"{out} exists and is not a file. Choose another name.")
    if not force:
        raise Refusal(f"{out} exists. Choose another name, or replace it (--force).")
