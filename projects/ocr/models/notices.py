"""What a person is told of writing that OCR left out. Light to import."""

from collections.abc import Iterator

from projects.ocr.models.installed import Installed, InstalledRecogniser
from projects.ocr.models.scripts import UNKNOWN, Writing, scripts
from schema.wording import listed


def about(
    unread: set[str], used: dict[str, InstalledRecogniser], installed: Installed, writing: Writing
) -> Iterator[str]:
    """Sentences. `unread` names the scripts of what was left out, and `used` what read each script."""
    unreadable = [script for name, script in scripts().items() if name in unread and not installed.choice(script)]
    if unreadable:
        names, advice = listed([script.name for script in unreadable]), installed.advice(unreadable, writing.language)
        yield f"Writing in {names} is left unread. To read it, {advice}."
    if UNKNOWN in unread:
        yield "Writing in a script that Truthdesk has no recogniser for is left unread."
    if (choice := used.get(writing.script)) and choice.engine == "Tesseract":
        script = scripts()[writing.script]
        if choice.name != script.packs.get(writing.language, choice.name):
            advice = installed.advice([script], writing.language)
            yield f"{choice} is for another language, and may miss letters. To read them all, {advice}."
    if unread - {UNKNOWN} - {script.name for script in unreadable}:
        yield "Some words could not be made out, and are left unread."
