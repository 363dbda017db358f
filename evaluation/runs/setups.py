"""Finding, changing and checking setups."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, get_args, get_origin

from pydantic import ValidationError

from evaluation.readers.reader import Reader
from evaluation.readers.registry import READERS, reader_named
from evaluation.runs import approval
from projects.project import Project
from projects.system.api_keys import refuse_keys
from schema.errors import Refusal, explain
from schema.model import Shape
from schema.runs import Setup


def setup_named(project: Project, name: str) -> Setup:
    """Returns a stored setup, or a reader with its defaults."""
    stored = project.setups.all()
    if name in stored:
        return stored[name]
    if name.lower() in READERS:
        return Setup(reader=name.lower())
    raise Refusal(
        f"There is no reader or setup named {name}. The readers are: {', '.join(READERS)}."
        + (f" The setups are: {', '.join(stored)}." if stored else "")
    )


def compose(
    project: Project, name: str | None, command: str | None, changes: Mapping[str, Any], *, approve: bool = False
) -> Setup:
    """Returns the setup that this user asks for by a name or a command, and changes to it.

    A setting may name one of the project's prompts or setups. The user approves a command or an endpoint by typing
    it; one that comes out of the project takes `approve`.
    """
    stored = project.setups.all()
    setup = Setup(reader="command", options={"command": command}) if name is None else setup_named(project, name)
    options = dict(changes.get("options") or {})
    is_typed = name not in stored
    for key, field in reader_named(setup.reader).Options.model_fields.items():
        if not isinstance(value := options.get(key), str):
            continue
        if Setup in get_args(field.annotation):
            options[key] = setup_named(project, value).model_dump()
            is_typed &= value not in stored
        elif get_origin(field.annotation) is dict:
            with suppress(ValueError):  # `checked` then names the setting
                options[key] = json.loads(value)
        elif key == "prompt":
            options[key] = project.prompts.all().get(value, value)
    setup = checked(changed(setup, {**changes, "options": options}))
    if is_typed or approve:
        approval.approve(setup)
    return setup


class SettingJson(Shape):
    default: Any
    description: str | None


class ReaderJson(Shape):
    name: str
    description: str
    missing: str | None
    inputs: list[str]
    settings: dict[str, SettingJson]


def described_readers() -> list[dict[str, Any]]:
    return [_described(reader).as_json() for reader in READERS.values()]


def _described(reader: Reader) -> ReaderJson:
    settings = {}
    for name, field in reader.Options.model_fields.items():
        default = None if field.is_required() else field.default
        settings[name] = SettingJson(default=default, description=field.description)
    return ReaderJson(
        name=reader.name,
        description=reader.description,
        missing=reader.missing(),
        inputs=list(reader.inputs),
        settings=settings,
    )


def changed(setup: Setup, changes: Mapping[str, Any]) -> Setup:
    """Returns a validated copy. Options and prices are merged, and a member given as None stays as it is."""
    given = {key: value for key, value in changes.items() if value is not None}
    try:
        return Setup.model_validate(_merged(setup.model_dump(exclude_defaults=True), given))
    except ValidationError as error:
        raise Refusal(f"The setup can't be used: {explain(error)}.") from None


def _merged(old: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    new = dict(old)
    for key, value in changes.items():
        new[key] = {**(old.get(key) or {}), **value} if isinstance(value, Mapping) else value
    return new


def checked(setup: Setup, reader: Reader | None = None) -> Setup:
    """Returns it with its options in their own types. Refuses what the reader doesn't take, and runs nothing."""
    reader = reader or reader_named(setup.reader)
    refuse_keys(setup.options)
    setup = changed(setup, {})
    if setup.input not in (None, *reader.inputs):
        raise Refusal(f"The reader {reader.name} takes only {' or '.join(reader.inputs)} as its input.")
    known = reader.Options.model_fields
    if unknown := [key for key in setup.options if key not in known]:
        offered = f"Its settings are: {', '.join(known)}." if known else "It has none."
        raise Refusal(f"The reader {reader.name} has no setting named {unknown[0]}. {offered}")
    try:
        options = reader.Options.model_validate(setup.options)
    except ValidationError as error:
        raise Refusal(f"The settings of {reader.name} can't be used: {explain(error)}.") from None
    return setup.but(options=options.model_dump(mode="json", exclude_unset=True))
