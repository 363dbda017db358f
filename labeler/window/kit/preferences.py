"""What the window remembers between starts. None of it is in a project."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from projects.system.paths import home

RECENT_PROJECTS = 10


class Preferences:
    def __init__(self) -> None:
        self._settings = QSettings(str(home() / "window.ini"), QSettings.Format.IniFormat)

    def text(self, key: str) -> str:
        return str(self._settings.value(key, ""))

    def state(self, key: str) -> QByteArray:
        value = self._settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def set(self, key: str, value: str | QByteArray) -> None:
        self.update({key: value})

    def update(self, values: Mapping[str, str | QByteArray]) -> None:
        """Writes the file only if something differs."""
        for key, value in values.items():
            if self._settings.value(key) != value:
                self._settings.setValue(key, value)
        self._settings.sync()

    @property
    def name(self) -> str:
        """The person whom edits and checks are credited to."""
        return self.text("name")

    @name.setter
    def name(self, name: str) -> None:
        self.set("name", name)

    @property
    def recent(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").splitlines()]

    def forget_project(self, folder: Path) -> None:
        self.set("recent", "\n".join(str(other) for other in self.recent if other != folder))

    def remember_project(self, folder: Path) -> None:
        folders = [folder, *(other for other in self.recent if other != folder)]
        self.set("recent", "\n".join(map(str, folders[:RECENT_PROJECTS])))
