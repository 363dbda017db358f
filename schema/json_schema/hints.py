"""Other tools' hints on how to score a value."""

from typing import Any

from schema.json_schema.notes import SchemaNotes


def followed_hints(keywords: dict[str, Any], kind: str, path: str, notes: SchemaNotes) -> dict[str, Any]:
    """Returns the settings that mean just what a member's hints do, and notes the other hints."""
    for key, value in keywords.items():
        if key == "evaluation_config" or key.startswith("x-aws-stickler-"):
            notes.add(f"The hint {value} is not followed", path)
    return {}
