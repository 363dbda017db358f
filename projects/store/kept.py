"""The labels that a person looked at in the audit and let stand."""

from collections.abc import Callable
from hashlib import sha256

from projects.store.database import setting_keys
from projects.store.database.connections import Database
from schema.errors import Refusal
from schema.labels import Label, Slot


class KeptLabels:
    """The labels that were let stand.

    One stays kept until its value, state or places change. A check, or renaming its field, is no change.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def has(self, document_id: int, slot: Slot, label: Label) -> bool:
        key = self._key(document_id, slot)
        return key is not None and self._database.setting(key) == _fingerprint(label)

    def lookup(self) -> Callable[[int, Slot, Label], bool]:
        """Returns `has` for a long list. It asks only in documents that have a kept label now, which is far quicker."""
        keys = self._database.column("SELECT key FROM settings WHERE key GLOB ?", [f"{setting_keys.KEPT_LABELS}*"])
        documents = {int(key.split("/")[1]) for key in keys}
        return lambda document_id, slot, label: document_id in documents and self.has(document_id, slot, label)

    def add(self, document_id: int, slot: Slot, label: Label) -> None:
        key = self._key(document_id, slot)
        if key is None:
            raise Refusal(f"Not kept: the schema no longer has {slot.name}.")
        self._database.set_setting(key, _fingerprint(label))

    def remove(self, document_id: int, slot: Slot) -> None:
        with self._database.transaction():
            self._database.execute("DELETE FROM settings WHERE key = ?", [self._key(document_id, slot)])

    def _key(self, document_id: int, slot: Slot) -> str | None:
        field_id = self._database.value("SELECT id FROM fields WHERE name = ? AND role != 'removed'", [slot.name])
        return None if field_id is None else setting_keys.kept_label(document_id, field_id, slot.row, slot.column)


def _fingerprint(label: Label) -> str:
    return sha256(label.model_dump_json(include={"state", "value", "reason", "places"}).encode()).hexdigest()
