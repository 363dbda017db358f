"""The models of all of a schema's tables. Each line of a page goes to one table at most."""

from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from types import MappingProxyType

from projects.suggest.items.body import find_body
from projects.suggest.items.claims import headings_over, one_under_another, stake_claims
from projects.suggest.items.layout import TableLayout
from projects.suggest.items.lines.reading import token_lines
from projects.suggest.items.lines.tokens import TokenLine
from projects.suggest.items.model import ItemModel
from projects.suggest.items.topics import topic_of
from schema.fields import Schema
from schema.labels import Label, Row, TableLabel
from schema.locale.evidence import document_locale
from schema.locales import Locale
from schema.nesting.numbering import holds_values
from schema.normalise import AMOUNTS
from schema.values.stored import value_of
from schema.words import PageWords

StoredTables = Mapping[str, TableLabel | None]
"""The tables that a document has room for, each with what is stored of it."""
_NO_FIELDS: Mapping[str, Label] = MappingProxyType({})


class TableModels:
    """Proposes rows for every table but plain lists, where each line of prose would pass for a row."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._models = {
            table.name: ItemModel(schema.of_class(next(iter(table.classes), None)), table)
            for table in schema.tables
            if not holds_values(table, "")
        }
        self._last: tuple[object, list[TokenLine]] | None = None

    def teach(
        self, key: Hashable, pages: Sequence[PageWords], tables: StoredTables, locale: Locale | None = None
    ) -> None:
        """Learns from a document's checked tables, in place of its earlier ones."""
        self.forget(key)
        layouts = self._layouts(pages, tables, locale)
        if not layouts:
            return
        headings = {name: headings_over(layout.lines, layout.given) for name, layout in layouts.items()}
        unaided = {name: self._models[name].layout(layout.schema, layout.lines) for name, layout in layouts.items()}
        stake_claims(list(unaided.values()), headings)
        for name, layout in layouts.items():
            if (label := tables[name]) is not None:
                others = (other for other in layouts.values() if other is not layout)
                unaided[name].claims.taken = {line for other in others for line in other.given_lines}
                self._models[name].teach(key, unaided[name], label.rows, layout.given, headings[name])

    def forget(self, key: Hashable) -> None:
        for model in self._models.values():
            model.forget(key)

    def propose(
        self,
        pages: Sequence[PageWords],
        tables: StoredTables | None = None,
        fields: Mapping[str, Label] = _NO_FIELDS,
        locale: Locale | None = None,
    ) -> dict[str, tuple[Row, ...]]:
        """Returns the rows besides those stored, for the unchecked tables that it has a view on. Empty says: no more.

        The table with the best evidence takes its lines first.
        """
        tables = dict.fromkeys(self._models) if tables is None else tables
        given = self._unchecked(tables)
        layouts = self._layouts(pages, tables, locale) if given else {}
        if not layouts:
            return {}
        stake_claims(list(layouts.values()), {name: self._models[name].headings for name in layouts})
        for layout in layouts.values():
            layout.known_sums = _labelled_amounts(layout.schema, fields)
        return self._proposed([layouts[name] for name in given], given)

    def _unchecked(self, tables: StoredTables) -> dict[str, Sequence[Row]]:
        """Returns the stored rows of the tables that are not yet checked."""
        own = ((name, stored or TableLabel()) for name, stored in tables.items() if name in self._models)
        return {name: stored.rows for name, stored in own if not stored.checked}

    def _proposed(self, waiting: list[TableLayout], given: Mapping[str, Sequence[Row]]) -> dict[str, tuple[Row, ...]]:
        if len(waiting) > 1:
            waiting.sort(key=lambda layout: -find_body(layout).evidence)
        proposed = {}
        for at, layout in enumerate(waiting):
            name = layout.table.name
            rows, lines = self._models[name].propose(layout, given[name])
            for later in waiting[at + 1 :]:
                later.claims.taken |= lines - later.given_lines
            if rows is not None:
                proposed[name] = rows
        return proposed

    def _layouts(
        self, pages: Sequence[PageWords], tables: StoredTables, locale: Locale | None
    ) -> dict[str, TableLayout]:
        """Returns each table's layout with its stored rows, or nothing if the pages have no words."""
        models = {name: model for name, model in self._models.items() if name in tables}
        if not models:
            return {}
        locale = locale or document_locale(pages)
        lines = self._lines(pages, locale, list(models))
        rows = {name: stored.rows for name, stored in tables.items() if stored}
        return {
            name: model.layout(model.schema.in_locale(locale), lines, rows.get(name, ()))
            for name, model in models.items()
            if lines
        }

    def _lines(self, pages: Sequence[PageWords], locale: Locale, names: list[str]) -> list[TokenLine]:
        """Returns the pages' lines. The last are kept, since a document is asked about again after each check."""
        asked = list(pages), locale, names
        if self._last is None or self._last[0] != asked:
            lines = token_lines(self._schema.in_locale(locale), pages)
            self._last = asked, one_under_another(lines, {name: topic_of(self._models[name].table) for name in names})
        return self._last[1]


def _labelled_amounts(schema: Schema, fields: Mapping[str, Label]) -> set[Decimal]:
    numbers = set()
    for field in schema.fields:
        label = fields.get(field.name)
        if field.kind in AMOUNTS and label and label.value:
            numbers.add(value_of(field, label).number)
    return {number for number in numbers if number is not None}
