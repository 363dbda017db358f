"""The File menu's actions. Each loads its dialog when it is first used, so that start-up doesn't wait for them."""

from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from labeler.window.kit.actions import Action


def has_project(window: Any) -> bool:
    return window.session is not None


def _has_document(window: Any) -> bool:
    return has_project(window) and window.current_document_id is not None


def _action(
    module: str, id: str, title: str, group: int, enabled: Callable[[Any], bool] | None = None, key: str = ""
) -> Action:
    """Runs the module's function that is named like the action."""

    def run(window: Any) -> None:
        resolve_name(f"labeler.window.project.{module}:{id}")(window)

    return Action(id, title, "File", run, (key,) if key else (), group, enabled)


_EXPORT_REPORT = _action("report_dialog", "export_report", "Export a report…", 5, has_project)

PROJECT_ACTIONS: tuple[Action, ...] = (
    _action("adding", "new_project", "New project…", 0, key="Ctrl+N"),
    _action("opening", "open_project", "Open project…", 0, key="Ctrl+O"),
    _action("teams", "open_package", "Open a work package…", 0),
    _action("adding", "add_files", "Add documents…", 2, key="Ctrl+I"),
    _action("adding", "add_folder", "Add a folder…", 2),
    _action("opening", "edit_schema", "Edit schema…", 3, has_project, "Ctrl+E"),
    _action("importing", "import_set", "Import a labelled set…", 4),
    _action("importing_runs", "import_run", "Import a run's answers…", 4, has_project),
    _action("teams", "split_project", "Split into work packages…", 4, has_project),
    _action("teams", "pack_work", "Pack this work to send back…", 4, has_project),
    _action("teams", "merge_packages", "Merge work packages…", 4, has_project),
    _action("exporting", "export_set", "Export labels…", 5, has_project),
    _action("exporting", "export_answers", "Export a run's answers…", 5, has_project),
    _action("exporting", "export_outcomes", "Export a run's outcomes…", 5, has_project),
    _action("exporting", "export_words", "Export this document's words…", 5, _has_document),
    _EXPORT_REPORT,
    replace(_EXPORT_REPORT, id="evaluate_report", menu="Evaluate", group=9),
    _action("frozen", "freeze_set", "Freeze a test set…", 6, has_project),
    _action("frozen", "verify_set", "Verify a test set…", 6),
    _action("frozen", "diff_sets", "Compare two test sets…", 6),
    _action("frozen", "score_against_set", "Score against a test set…", 6),
    _action("checking", "project_status", "Project status…", 6, has_project),
    _action("scoring_files", "score_files", "Score files…", 6),
    _action("backups_dialog", "show_backups", "Backups…", 7),
    _action("checking", "check_project", "Check the project…", 7, has_project),
    Action(
        "open_log",
        "Open the log",
        "Help",
        lambda window: resolve_name("labeler.window.shell.failures:open_log")(window),
    ),
)
