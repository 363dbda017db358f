"""What is installed to read each script, and what to tell a person to install."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from projects.ocr.models import rapid, tesseract
from projects.ocr.models.scripts import Script, Writing, scripts
from schema.wording import listed


class InstalledRecogniser(NamedTuple):
    """A RapidOCR model or a Tesseract pack that can read a script."""

    engine: Literal["RapidOCR", "Tesseract"]
    name: str
    version: str
    """Whatever tells it from another of the same name."""

    def __str__(self) -> str:
        return f"{self.engine} {self.name}"


@dataclass(frozen=True)
class Installed:
    """What is installed at one moment. Looking takes no time, so nobody keeps one, and what is new is noticed."""

    folder: Path
    model_states: dict[str, rapid.ModelState]
    packs: dict[str, int] | None
    """Tesseract's, with their sizes. None without the program."""

    @classmethod
    def now(cls) -> "Installed":
        folder = rapid.models_folder()
        names = [script.model for script in scripts().values() if script.model] if folder.is_dir() else []
        states = {name: rapid.model_state(rapid.model_file(name, folder)) for name in names}
        return cls(folder, states, tesseract.packs() if tesseract.program() else None)

    def model_state(self, script: Script) -> rapid.ModelState:
        return self.model_states.get(script.model, "absent")

    def choice(self, script: Script, language: str = "") -> InstalledRecogniser | None:
        """Picks RapidOCR's model, else Tesseract's pack for the language, else another pack of the script."""
        if self.model_state(script) == "sound":
            return InstalledRecogniser("RapidOCR", script.model, f"sha256:{rapid.published()[script.model].sha256}")
        for pack in (script.pack_for(language), *script.packs.values()):
            if self.packs and pack in self.packs:
                return InstalledRecogniser("Tesseract", pack, f"{self.packs[pack]} bytes")
        return None

    def choices(self, writing: Writing) -> dict[str, InstalledRecogniser]:
        """Picks a recogniser for each script that has one, for a document in that writing."""
        found = {name: self.choice(script, writing.language) for name, script in scripts().items()}
        return {name: choice for name, choice in found.items() if choice}

    def advice(self, wanted: list[Script], language: str = "") -> str:
        """Says what to do to have these scripts read, as a sentence without its capital and its full stop."""
        packs = [script.pack_for(language) for script in wanted]
        owner = "Tesseract with its" if self.packs is None else "Tesseract's"
        command = f"apt install {' '.join(map(tesseract.debian_package, packs))}"
        noun = "language packs" if len(packs) > 1 else "language pack"
        install = f"install {owner} {noun} {listed(packs)} (Debian and Ubuntu: {command})"
        modelled = [script.name.lower() for script in wanted if script.model]
        if not modelled:
            return install
        command = f"truthdesk scripts download {' '.join(modelled)}"
        models = "models" if len(modelled) > 1 else "model"
        return f"{install}, or download RapidOCR's {models} ({command})"


class Described(NamedTuple):
    """A script, as the command and the dialog list it."""

    script: str
    read_by: str | None
    model: str | None
    model_state: rapid.ModelState | None
    packs: list[str]
    """Those of Tesseract's that are installed."""
    advice: str | None


def described() -> list[Described]:
    installed = Installed.now()
    rows = []
    for script in scripts().values():
        choice = installed.choice(script)
        state = installed.model_state(script) if script.model else None
        packs = [pack for pack in script.packs.values() if pack in (installed.packs or ())]
        advice = None if choice else installed.advice([script])
        rows.append(Described(script.name, str(choice) if choice else None, script.model or None, state, packs, advice))
    return rows
