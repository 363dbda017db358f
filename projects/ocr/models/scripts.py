"""The scripts that the bundled model can't read, and which of them a locale is written in."""

from functools import cache, lru_cache
from typing import NamedTuple

from schema.errors import Refusal
from schema.locales import language_data

BUNDLED = ("Latin", "Chinese", "Japanese")
UNKNOWN = "unknown"
"""Any script for which no recogniser is known."""


class Script(NamedTuple):
    name: str
    packs: dict[str, str]
    """Tesseract's pack for each language, the commonest first."""
    code: str = ""
    model: str = ""
    """RapidOCR's recogniser, if it has one."""
    right_to_left: bool = False
    twins: str = ""
    letters: str = ""
    share: float = 1.0
    """These three are explained in `resources/locales/scripts.toml`."""

    def letters_in(self, text: str) -> int:
        import regex

        return len(regex.findall(self.letters or rf"\p{{{self.name}}}", text))

    def pack_for(self, language: str) -> str:
        return self.packs.get(language) or next(iter(self.packs.values()))


class Writing(NamedTuple):
    """What a locale says of a document's letters. It is empty where the bundled model reads them."""

    script: str = ""
    language: str = ""


ANY_WRITING = Writing()


@cache
def scripts() -> dict[str, Script]:
    return {name: Script(name, **facts) for name, facts in language_data("scripts").items()}


def script_named(name: str) -> Script:
    """Returns the script of that name, in any letter case."""
    if script := scripts().get(name.title()):
        return script
    raise Refusal(f"There is no script {name!r} to install. Choose from {', '.join(scripts())}.")


@lru_cache(maxsize=1024)
def writing_of(tag: str | None) -> Writing:
    if not tag:
        return ANY_WRITING
    language, code = language_and_script(tag)
    for script in scripts().values():
        if script.code == code or (not script.code and language in script.packs):
            return Writing(script.name, language)
    return ANY_WRITING


def language_and_script(tag: str) -> tuple[str, str]:
    """Returns a tag's language and its script's ISO 15924 code, the likeliest unless the tag names one."""
    from babel.core import get_global, parse_locale

    language, country, code, *_ = parse_locale(tag.replace("-", "_"))
    likely = get_global("likely_subtags")
    fullest = likely.get(f"{language}_{country}") or likely.get(language) or "und"
    return language, code or parse_locale(fullest)[2] or "Latn"
