"""The labels saved since a project was opened, held in memory in case its database is written over."""

from projects.project import Project
from schema.labels import Entry

Edits = dict[str, dict[str, tuple[str, Entry | None]]]
"""By a document's hash and a field's name: who last edited the label, and what it became."""
MOST_AT_ONCE = 500
_SINCE = """
SELECT document_id, hash, fields.name, who FROM history NOT INDEXED
JOIN documents ON documents.id = document_id JOIN fields ON fields.id = field_id
WHERE history.id > ? AND history.id <= ? AND role != 'removed' ORDER BY history.id
"""
_CHANGED = "SELECT hash FROM documents WHERE id IN (SELECT document_id FROM history NOT INDEXED WHERE id > ?)"


class RecentEdits:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._mark = project.labels.last_event
        self.edits: Edits = {}

    def catch_up(self) -> bool:
        """Takes in what was saved since the last call. False if that is too much to hold, as after an import."""
        project = self._project
        if project.database.is_replaced:  # its history is now someone else's
            return True
        mark, self._mark = self._mark, project.labels.last_event
        if self._mark - mark > MOST_AT_ONCE:
            for digest in project.database.column(_CHANGED, [mark]):
                self.edits.pop(digest, None)  # or an outdated label would come back
            return False
        rows = project.database.execute(_SINCE, [mark, self._mark]).fetchall()
        entries = {key: project.labels.get(key).entries for key in {row[0] for row in rows}}
        for document_id, digest, name, who in rows:
            self.edits.setdefault(digest, {})[name] = (who, entries[document_id].get(name))
        return True
