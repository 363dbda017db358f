"""Merging one document's labels, history and opinions."""

from collections.abc import Iterable

from projects.project import Project
from projects.store.database import setting_keys
from projects.store.detail_log import Details
from projects.store.labels import Event, HistoryRow
from projects.teams.fields import FieldOutcome, merge_field
from projects.teams.incoming import IncomingDocument, IncomingLabel
from projects.teams.packages.copies import Age
from projects.teams.packages.package import field_ids
from projects.teams.reconciling import MERGE
from projects.teams.tables import TableOutcome, merge_table
from schema.labels import Entry
from schema.model import Model, now


class MergeRecord(Model):
    """What the project remembers of the merges into one document.

    The next package meets the earlier ones' own versions and not their blend, which is why order doesn't matter.
    """

    outcomes: dict[int, FieldOutcome] = {}
    """By the field's id."""
    tables: dict[int, TableOutcome] = {}
    details: dict[str, Details] = {}
    """As each package, by its id, last had them before it began to log their edits."""
    edits: tuple[str, ...] = ()
    """The uids of the logged edits that were merged."""

    @classmethod
    def of(cls, project: Project, document_id: int) -> "MergeRecord":
        return cls.model_validate_json(project.database.setting(setting_keys.merged_document(document_id)) or "{}")

    def save(self, project: Project, document_id: int) -> None:
        project.database.set_setting(setting_keys.merged_document(document_id), self.to_json())


def merge_labels(document: IncomingDocument, record: MergeRecord, age: Age) -> MergeRecord:
    """Brings the package's opinions, history and labels into the project, and returns the new record."""
    _bring_opinions(document, age)
    changed = _with_new_history(document)
    if not changed:
        return record
    own_histories = _by_name(document.project.labels.history_with_uids(document.id))  # before any row is brought
    fields, tables = dict(record.outcomes), dict(record.tables)
    merged = []
    for their_name, history in changed.items():
        name = document.translation.names[their_name]
        their_history = _bring_history(document, their_name, history)
        label = IncomingLabel(document, their_name, own_histories.get(name, []), their_history)
        field_id = field_ids(document.project)[name]  # an extra field gets its id with its history
        if table := document.translation.schema.table(name):
            tables[field_id], entry = merge_table(label, table, tables.get(field_id))
            fields.pop(field_id, None)  # from when a table was merged whole
        else:
            fields[field_id] = merge_field(label, fields.get(field_id))
            entry = fields[field_id].entry
        merged.append((label, entry))
    _store(document, merged)
    return record.but(outcomes=fields, tables=tables)


def _bring_opinions(document: IncomingDocument, age: Age) -> None:
    opinions = document.project.opinions
    # An older copy must not settle again what has been opened since.
    left_alone = {each.uid for each in opinions.of(document.id)} if age == "older" else set()
    for opinion in document.work.opinions:
        is_wanted = opinion.name in document.translation.names and opinion.uid not in left_alone
        if is_wanted and opinions.add(document.translated(opinion)):
            document.counts.opinions += 1


def _with_new_history(document: IncomingDocument) -> dict[str, list[HistoryRow]]:
    """Returns the history of each label that ends in a row which the project lacks, by the package's names."""
    return {
        their_name: history
        for their_name, history in _by_name(document.work.history).items()
        if their_name in document.translation.names and history[-1].uid not in document.known_uids
    }


def _by_name(history: Iterable[HistoryRow]) -> dict[str, list[HistoryRow]]:
    grouped: dict[str, list[HistoryRow]] = {}
    for row in history:
        grouped.setdefault(row.event.name, []).append(row)
    return grouped


def _bring_history(document: IncomingDocument, their_name: str, history: list[HistoryRow]) -> list[HistoryRow]:
    """Adds the rows that the project lacks, and returns the label's whole history in the project's terms."""
    translated = document.translation.history(their_name, history)
    for row in translated:
        if row.uid not in document.known_uids:
            document.project.labels.append_history(document.id, row.event, row.uid)
            document.counts.history += 1
    return translated


def _store(document: IncomingDocument, merged: list[tuple[IncomingLabel, Entry | None]]) -> None:
    """Saves the merged labels, so that the history of each ends with the label as it stands."""
    labels = document.project.labels
    changes = {}
    for label, entry in merged:
        last_brought = label.their_history[-1].event.after
        if entry != label.own_entry:
            changes[label.name] = entry
        elif entry or last_brought:
            labels.append_history(document.id, Event(label.name, MERGE, now(), MERGE, entry or last_brought, entry))
    if changes:
        labels.save(document.id, changes, MERGE, MERGE)
