"""How a project wants its documents labelled. Unlike a field's `help`, it is told to no reader."""

from collections.abc import Mapping

from projects.store.database.connections import Database
from schema.errors import Refusal
from schema.labels import Slot
from schema.text import storable

LONGEST_GUIDELINE = 50_000
GENERAL = Slot("")
_NO_FIELD = 0
_SELECT = f"""
SELECT coalesce(name, ''), column_name, text FROM guidelines LEFT JOIN fields ON fields.id = field_id
WHERE field_id = {_NO_FIELD} OR role IN ('field', 'table') ORDER BY field_id, column_name
"""


class Guidelines:
    """Texts by what they are about: `GENERAL`, a field, a table, or a column as a slot with no row."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[Slot, str]:
        return {Slot(name, "", column): text for name, column, text in self._database.execute(_SELECT)}

    def save(self, texts: Mapping[Slot, str]) -> None:
        """Stores these, and leaves the others. An empty text removes one."""
        with self._database.transaction():
            for about, given in texts.items():
                key = [self._field_id(about.name), about.column]
                text = storable(given).replace("\0", "").strip()
                if len(text) > LONGEST_GUIDELINE:
                    raise Refusal(f"A guideline can have {LONGEST_GUIDELINE:,} characters. Shorten it.")
                if text:
                    self._database.execute("INSERT OR REPLACE INTO guidelines VALUES (?, ?, ?)", [*key, text])
                else:
                    self._database.execute("DELETE FROM guidelines WHERE field_id = ? AND column_name = ?", key)

    def _field_id(self, name: str) -> int:
        query = "SELECT id FROM fields WHERE name = ? AND role IN ('field', 'table')"
        field_id = self._database.value(query, [name]) if name else _NO_FIELD
        if field_id is None:
            raise Refusal(f"Not saved: the schema no longer has {name}.")
        return field_id

    def follow_columns(self, table: str, kept: Mapping[str, str]) -> None:
        """Follows a change to a table's columns. `kept` has the new name of each column that stays."""
        own = {about.column: text for about, text in self.all().items() if about.name == table and about.column}
        self.save({Slot(table, "", column): "" for column in own})
        self.save({Slot(table, "", kept[column]): text for column, text in own.items() if column in kept})
