"""A work package as one file to send back: all that merging reads, and nothing else of this person's."""

from projects.formats.sets import Export
from projects.project import DATABASE_NAME, Project
from projects.teams.packages.archive import write_archive
from projects.teams.packages.splitting import copy_files

_PRIVATE = (
    "UPDATE documents SET password = NULL",
    "DELETE FROM origins",
    "DELETE FROM runs",
    "DELETE FROM setups",
    "DELETE FROM prompts",
    "DELETE FROM settings WHERE key IN ('frozen versions', 'rubric')",
    "DELETE FROM settings WHERE key LIKE 'scoreboard %' OR key LIKE 'mapping %'",
)


def write_set(export: Export) -> None:
    project, folder = export.project, export.path.parent / "package" / export.project.name
    (folder / "documents").mkdir(parents=True)
    project.database.copy_to(folder / DATABASE_NAME, export.monitor)
    with Project.open(folder) as copy:
        with copy.database.transaction():
            for statement in _PRIVATE:
                copy.database.execute(statement)
        copy.database.execute("VACUUM")  # or what was deleted would stay in the file's free pages
        documents = [each.but(password=project.documents.get(each.id).password) for each in copy.documents]
        export.report.labels = copy.database.value("SELECT count(*) FROM labels")
    export.report.documents = len(documents)
    copy_files(project, {folder: documents}, export.monitor)
    write_archive(folder, export.path, export.monitor)
