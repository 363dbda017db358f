"""A reading from a reader that lists boxes, and may list a field many times."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from schema.answers import Answer, Mention, Reading
from schema.labels import Place


class NamedMention(NamedTuple):
    table: str
    """Empty for a field."""
    name: str
    mention: Mention


def reading_of(given: Iterable[NamedMention], text_at: Callable[[Place], str] = lambda _: "") -> Reading:
    """Gathers the mentions into a reading. `text_at` supplies the value of a box that came without text."""
    fields: dict[str, list[Mention]] = defaultdict(list)
    tables: dict[str, dict[int | None, dict[str, list[Mention]]]] = defaultdict(dict)
    for table, name, mention in given:
        by_name = tables[table].setdefault(mention.item, defaultdict(list)) if table else fields
        by_name[name].append(mention)

    def answers(by_name: dict[str, list[Mention]]) -> dict[str, Answer]:
        return {name: _answer(mentions, text_at) for name, mentions in by_name.items()}

    rows = {table: tuple(map(answers, items.values())) for table, items in tables.items()}
    return Reading(fields=answers(fields), tables=rows)


def _answer(mentions: list[Mention], text_at: Callable[[Place], str]) -> Answer:
    """Returns an answer with the value of the most confident mention, or else of the first."""
    best = max((each for each in mentions if not each.ap_only), key=lambda each: each.score or 0, default=None)
    if best is None:
        return Answer(mentions=tuple(mentions))
    value = text_at(best.place) if best.text is None else best.text
    return Answer(value=value or None, places=(best.place,), confidence=best.score, mentions=tuple(mentions))
