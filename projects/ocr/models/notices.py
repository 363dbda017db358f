"""What a person is told of writing that OCR left out."""

from collections.abc import Iterator

from projects.ocr.models.installed import Installed, InstalledRecogniser
from projects.ocr.models.scripts import UNKNOWN, Writing, scripts
from schema.wording import listed


def about(
    unread: set[str], used: dict[str, InstalledRecogniser], installed: Installed, writing: Writing
) -> Iterator[str]:
    """Yields the sentences. `unread` names the scripts of what was left out, and `used` what read each script."""
    unreadable = [script for name, script in scripts().items() if name in unread and not installed.choice(script)]
    names = [script.name for script in unreadable]
    if unreadable:
        advice = installed.advice(unreadable, writing.language)
        yield f"Writing in {listed(names)} is left unread. To read it, {advice}."
    if UNKNOWN in unread:
        yield "Writing in a script that Truthdesk has no recogniser for is left unread."
    choice = used.get(writing.script)
    if choice and _is_for_another_language(choice, writing):
        advice = installed.advice([scripts()[writing.script]], writing.language)
        yield f"{choice} is for another language, and may miss letters. To read them all, {advice}."
    if unread - {UNKNOWN, *names}:
        yield "Some words could not be made out, and are left unread."


def _is_for_another_language(choice: InstalledRecogniser, writing: Writing) -> bool:
    own_pack = scripts()[writing.script].packs.get(writing.language)
    return choice.engine == "Tesseract" and own_pack not in (None, choice.name)
