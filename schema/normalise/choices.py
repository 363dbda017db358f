"""Which of a field's choices or aliases a text names."""

from functools import cache, cached_property, lru_cache

import regex

from schema.locales import language_data
from schema.normalise.text_keys import text_key
from schema.text import cased_letters, clean, code_key, find_phrase

Aliases = tuple[tuple[str, tuple[str, ...]], ...]

_MASKED_DIGITS = regex.compile(
    r"(?i)(?:\b\d{4} ?\d{0,2})?(?:(?:(?:[*•●·∙#.]|(?<![a-wyz])x){2,}+[ -]?){1,5}\d{2,4}|(?:[*•…]|\bx) ?\d{4})(?!\d)"
)
_LONGEST_DECORATED = 300


class ChoiceSpellings:
    """Every way to write a field's choices and aliases."""

    def __init__(self, choices: tuple[str, ...], aliases: Aliases) -> None:
        by_key = {code_key(choice): choice for choice in choices}
        pairs = [(choice, choice) for choice in choices]
        for name, spellings in aliases:
            meant = name if name in choices else by_key.get(code_key(name), name)
            pairs += [(spelling, meant) for spelling in (name, *spellings)]
        self._choices = frozenset(choices)
        self._spellings = [(clean(spelling), name) for spelling, name in pairs]

    def whole(self, text: str) -> str | None:
        """Returns the name that all of the text stands for, apart from a card's last digits."""
        if text in self._choices:  # two choices may differ only in case, as m and M do
            return text
        if name := self._exact.get(code_key(text)):
            return name
        for bare in _undecorated(text):
            if len(names := self._loose.get(text_key(bare), [])) == 1:
                return names[0]
        return None

    def inside(self, text: str) -> list[str]:
        """Returns the names that stand anywhere in the text, as whole words."""
        if name := self.whole(text):
            return [name]
        return list(dict.fromkeys(name for _, _, name in self.spans(text)))

    def has_case_of(self, name: str, text: str) -> bool:
        """Returns whether the text has one of the name's spellings in just its letter case."""
        letters = cased_letters(text)
        return any(cased_letters(spelling) in letters for spelling, each in self._spellings if each == name)

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Returns where names stand in a line.

        One inside a longer one doesn't count: `Visa Debit` is not also `Visa`.
        """
        found = {(*span, name) for spelling, name in self._spellings for span in find_phrase(text, spelling)}
        kept: list[tuple[int, int, str]] = []
        for start, end, name in sorted(found, key=lambda span: (span[0], -span[1], span[2])):
            if not kept or end > kept[-1][1] or (start, end) == kept[-1][:2]:
                kept.append((start, end, name))
        return kept

    @cached_property
    def apart_by_spelling(self) -> frozenset[str]:
        """The names that only punctuation or letter case tells apart, such as coop and co-op."""
        groups: dict[str, set[str]] = {}
        for _, name in self._spellings:
            groups.setdefault(text_key(name), set()).add(name)
        return frozenset(name for group in groups.values() if len(group) > 1 for name in group)

    @cached_property
    def _exact(self) -> dict[str, str]:
        """A name is itself, even if it is also listed as another's alias."""
        own = {code_key(name): name for _, name in self._spellings}
        return {code_key(spelling): name for spelling, name in self._spellings} | own

    @cached_property
    def _loose(self) -> dict[str, list[str]]:
        aliased: dict[str, dict[str, None]] = {}
        own: dict[str, dict[str, None]] = {}
        for spelling, name in self._spellings:
            aliased.setdefault(text_key(spelling), {})[name] = None
            own.setdefault(text_key(name), {})[name] = None
        return {key: list(names) for key, names in (aliased | own).items()}


@lru_cache(maxsize=256)
def names_of(choices: tuple[str, ...], aliases: Aliases) -> ChoiceSpellings:
    return ChoiceSpellings(choices, aliases)


def _undecorated(text: str) -> list[str]:
    """Returns the text, then what is left of it without a card's digits.

    Those may be `****1234`, `ending in 1234`, or `1234` after Visa.
    """
    if len(text) > _LONGEST_DECORATED:
        return [text]
    texts = [text, _MASKED_DIGITS.sub(" ", text)]
    if ending := _last_four_after("card_endings").search(text):
        texts += [text[: ending.end("words")], text[: ending.start()]]
    if card := _last_four_after("card_names").search(text):
        texts.append(text[: card.end("words")])
    return texts


@cache
def _last_four_after(listed: str) -> regex.Pattern[str]:
    return regex.compile(r"(?i)\b(?P<words>\L<listed>)\W{1,8}\d{4}\W*$", listed=language_data("values")[listed])
