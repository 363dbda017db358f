"""The keys of a Mac. Actions and texts name those of a PC, and Qt itself only binds Ctrl to Cmd."""

import re

_INSTEAD = {f"Ctrl+{key}": f"Meta+{key}" for key in ("Tab", "Shift+Tab", "Space", "H", "M")}
"""macOS keeps these for itself. Qt's Meta is the Control key."""
_RATHER = {
    "Del": "Backspace",
    "Shift+Del": "Shift+Backspace",
    "F5": "Ctrl+R",
    "F6": "Meta+Tab",
    "Shift+F6": "Meta+Shift+Tab",
}
"""A MacBook has these only with Fn. They still work."""
_NAMES = {
    "Ctrl": "Cmd",
    "Meta": "Control",
    "Alt": "Option",
    "Backspace": "Delete",
    "Del": "Fn+Delete",
    "PgUp": "Fn+Up",
    "PgDown": "Fn+Down",
    "Home": "Fn+Left",
    "End": "Fn+Right",
} | {f"F{number}": f"Fn+F{number}" for number in range(1, 13)}

# A message may quote a value such as "F5" or "Del Monte", so a lone name counts only where keys are listed or told.
_KEY_IN_TEXT = re.compile(
    r"\b(?:(?:Ctrl|Alt|Shift)\+)+\w*|(?:(?<=  )|(?<=\. )|(?<=[Pp]ress )|(?<=\b[A-Z] or ))(?:F\d+\b|Del(?=:))"
)


def bound(keys: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the keys to bind on a Mac. The one to tell the person of comes first."""
    return tuple(dict.fromkeys(each for key in keys for each in (_best(key), _INSTEAD.get(key, key))))


def name(key: str) -> str:
    return "+".join(_NAMES.get(part, part) for part in key.split("+"))


def reworded(text: str) -> str:
    return _KEY_IN_TEXT.sub(lambda key: name(_best(key[0])), text)


def _best(key: str) -> str:
    return _INSTEAD.get(key) or _RATHER.get(key, key)
