"""The labels saved since a project was opened, held in memory in case its database is written over."""

from projects.project import Project
from schema.labels import Entry

Edits = dict[str, dict[str, tuple[str, Entry | None]]]
"""By a document's hash and a field's name: who last edited the label, and what it became."""
MOST_AT_ONCE = 500


class RecentEdits:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._last_event = project.labels.last_event
        self.edits: Edits = {}

    def catch_up(self) -> bool:
        """Takes in what was saved since the last call. False if that is too much to hold, as after an import."""
        project = self._project
        if project.database.is_replaced:  # its history is now someone else's
            return True
        earlier = self._last_event
        self._last_event = project.labels.last_event
        if self._last_event - earlier > MOST_AT_ONCE:
            for digest in project.documents.hashes(project.labels.changed_since(earlier)).values():
                self.edits.pop(digest, None)  # or an outdated label would come back
            return False
        edits = project.labels.edits_between(earlier, self._last_event)
        entries = {key: project.labels.get(key).entries for key in {edit.document_id for edit in edits}}
        for edit in edits:
            entry = entries[edit.document_id].get(edit.name)
            self.edits.setdefault(edit.document_hash, {})[edit.name] = (edit.who, entry)
        return True
