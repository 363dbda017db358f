"""The File and Project menus' actions. Each loads its dialog when first used, so that start-up doesn't wait."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from labeler.window.kit.actions import Action


def has_project(window: Any) -> bool:
    return window.session is not None


def _has_document(window: Any) -> bool:
    return has_project(window) and window.current_document_id is not None


def _action(
    function: str,
    title: str,
    menu: str,
    group: int,
    enabled: Callable[[Any], bool] | None = None,
    key: str = "",
    icon: str = "",
    id: str = "",
) -> Action:
    """Runs `module:function`, whose name is also the action's id."""

    def run(window: Any) -> None:
        resolve_name(f"labeler.window.project.{function}")(window)

    return Action(id or function.partition(":")[2], title, menu, run, (key,) if key else (), group, enabled, icon)


PROJECT_ACTIONS: tuple[Action, ...] = (
    _action("adding:new_project", "New project…", "File", 0, key="Ctrl+N"),
    _action("opening:open_project", "Open project…", "File", 0, key="Ctrl+O", icon="folder-open"),
    _action("adding:add_files", "Add documents…", "File", 2, key="Ctrl+I", icon="file-plus"),
    _action("adding:add_folder", "Add a folder…", "File", 2),
    _action("opening:edit_schema", "Edit schema…", "File", 2, has_project, "Ctrl+E"),
    _action("importing:import_set", "Import labels…", "File/Import", 4),
    _action("importing_runs:import_run", "Import a run's answers…", "File/Import", 4, has_project),
    _action("importing:evaluate_json", "Evaluate my JSON…", "File/Import", 4),
    _action("exporting:export_set", "Export labels…", "File/Export", 4, has_project, "Ctrl+Shift+E"),
    _action("report_dialog:export_report", "Export a report…", "File/Export", 4, has_project),
    _action("exporting:export_answers", "Export a run's answers…", "File/Export", 4, has_project),
    _action("exporting:export_outcomes", "Export a run's outcomes…", "File/Export", 4, has_project),
    _action("exporting:export_words", "Export this document's words…", "File/Export", 4, _has_document),
    _action("backups_dialog:show_backups", "Backups…", "File", 4, icon="database-backup"),
    _action("report_dialog:export_report", "Export a report…", "Evaluate", 9, has_project, id="evaluate_report"),
    _action("frozen:freeze_set", "Freeze a test set…", "Project", 0, has_project, icon="snowflake"),
    _action("frozen:verify_set", "Verify a test set…", "Project", 0),
    _action("frozen:diff_sets", "Compare two test sets…", "Project", 0),
    _action("frozen:score_against_set", "Score against a test set…", "Project", 0),
    _action("scoring_files:score_files", "Score files…", "Project", 0),
    _action("teams:split_project", "Split into work packages…", "Project", 1, has_project, icon="users"),
    _action("teams:open_package", "Open a work package…", "Project", 1),
    _action("teams:pack_work", "Pack this work to send back…", "Project", 1, has_project),
    _action("teams:merge_packages", "Merge work packages…", "Project", 1, has_project),
    _action("checking:check_project", "Check the project…", "Project", 2, has_project),
)
