"""A work package as one file to send back: all that merging reads, and nothing else of this person's."""

from projects.formats.sets import Export
from projects.project import DATABASE_NAME, Project
from projects.store.queries.packages import remove_private
from projects.teams.packages.archive import write_archive
from projects.teams.packages.splitting import copy_files


def write_set(export: Export) -> None:
    project = export.project
    folder = export.path.parent / "package" / project.name
    (folder / "documents").mkdir(parents=True)
    project.database.copy_to(folder / DATABASE_NAME, export.monitor)
    with Project.open(folder) as copy:
        remove_private(copy.database)
        documents = [each.but(password=project.documents.get(each.id).password) for each in copy.documents]
        export.report.labels = copy.labels.count()
    export.report.documents = len(documents)
    copy_files(project, {folder: documents}, export.monitor)
    write_archive(folder, export.path, export.monitor)
