"""The line that says how the open document writes dates and amounts."""

from labeler.window.kit.actions import in_own_keys
from labeler.window.kit.widgets import ClickableLine
from labeler.window.labelling.dialogs.locale_choices import locale_title
from schema.fields import Schema

_DATES = {"DMY": "31/12/2026", "MDY": "12/31/2026", "YMD": "2026/12/31"}
_AMOUNTS = {".": "1,234.50", ",": "1.234,50"}


class LocaleLine(ClickableLine):
    def show_locale(self, schema: Schema, tag: str | None) -> None:
        """The schema is in the document's locale, and `tag` is what a person has set."""
        locale = schema.locale
        parts = (
            locale_title(locale.tag) if locale.tag else "",
            _example(_DATES, locale.date_order, schema.date_order) or "date order not settled",
            _example(_AMOUNTS, locale.decimal_mark, schema.decimal_mark) or "decimal mark not settled",
            locale.currency,
        )
        source = "Locale set" if tag else "Locale from the page"
        self.say(f"{source}: {' · '.join(filter(None, parts))}", "muted")
        self.explain_on_hover(*locale.evidence, in_own_keys("Click, or press Ctrl+L, to set the locale."))


def _example(examples: dict[str, str], own: str | None, of_schema: str | None) -> str:
    if own:
        return examples[own]
    return f"{examples[of_schema]} by the schema" if of_schema else ""
