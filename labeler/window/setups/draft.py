"""Setups as they are being edited: possibly invalid, and not in the project until they are saved."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from evaluation.readers.registry import READERS
from evaluation.runs import approval
from projects.project import Project
from projects.system.api_keys import refuse_keys
from schema.errors import Refusal
from schema.runs import Prices, Setup


class SetupProblem(NamedTuple):
    text: str
    is_empty: bool = False
    """Nothing is wrong but that a box is still to be filled in."""


_EMPTY = SetupProblem("Fill this in.", is_empty=True)
Problems = dict[str, SetupProblem]
"""By the key of the control that each belongs to."""


@dataclass(eq=False)
class SetupDraft:
    name: str
    origin: Setup
    """What it was loaded or copied from."""
    stored_as: str | None = None
    vision: "SetupDraft | None" = None
    """For `combined`: the vision setup that it follows, so that it takes over edits and a new name."""
    values: dict[str, Any] = field(init=False)
    prices: dict[str, Any] = field(init=False)

    def __post_init__(self) -> None:
        self.values = self.origin.model_dump(exclude={"options", "prices"})
        self.prices = self.origin.prices.model_dump() if self.origin.prices else {}
        self._options = {self.origin.reader: deepcopy(self.origin.options)}

    @property
    def reader(self) -> str:
        return self.values["reader"]

    @property
    def options(self) -> dict[str, Any]:
        """The current reader's options. Each reader keeps its own, so that looking at another loses nothing."""
        return self._options.setdefault(self.reader, {})

    @property
    def held_vision(self) -> Setup | None:
        try:
            return Setup.model_validate(self.options.get("vision"))
        except ValidationError:
            return None

    @property
    def changed(self) -> bool:
        try:
            return self.name != self.stored_as or self.setup() != self.origin
        except ValidationError:
            return True

    def copy(self, name: str) -> "SetupDraft":
        other = deepcopy(self)
        other.name = name
        other.stored_as = None
        other.vision = self.vision
        return other

    def setup(self) -> Setup:
        prices = Prices.model_validate(self._given_prices())
        options = dict(self.options)
        if self.vision and self.reader == "combined" and self.vision.setup() != self.held_vision:
            options["vision"] = self.vision.setup().model_dump(mode="json", exclude_defaults=True)
        if options != self.origin.options and (reader := READERS.get(self.reader)):
            options = reader.Options.model_validate(options).model_dump(mode="json", exclude_defaults=True)
        priced = self.origin.prices is not None or prices != Prices()
        return Setup.model_validate({**self.values, "options": options, "prices": prices if priced else None})

    def _given_prices(self) -> dict[str, Any]:
        return {name: given for name, given in self.prices.items() if str(given).strip()}

    def problems(self) -> Problems:
        found = _problems(Setup, self.values, "") | _problems(Prices, self._given_prices(), "prices.")
        if reader := READERS.get(self.reader):
            found |= _problems(reader.Options, self.options, "options.")
        if self.reader == "command" and not str(self.options.get("command", "")).strip():
            found["options.command"] = _EMPTY
        for name, given in self.options.items():
            try:
                refuse_keys(given, name)
            except Refusal as refusal:
                found.setdefault(f"options.{name}", SetupProblem(str(refusal)))
        if self.vision and self.reader == "combined" and self.vision.problems():
            found["options.vision"] = SetupProblem(f"Mend the setup {self.vision.name} first.")
        return found


class SetupDrafts:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.all = [SetupDraft(name, setup, name) for name, setup in project.setups.all().items()]
        self._stored = {draft.name for draft in self.all}
        self.prompts = self._stored_prompts = project.prompts.all()
        for draft in self.all:
            if held := draft.held_vision:
                draft.vision = next((each for each in self.all if each.origin == held), None)

    @property
    def changed(self) -> bool:
        same = self._stored == {draft.stored_as for draft in self.all} and self.prompts == self._stored_prompts
        return not same or any(draft.changed for draft in self.all)

    def set_prompts(self, prompts: dict[str, str], rewritten: dict[str, str]) -> None:
        """Replaces the prompts. `rewritten` holds new texts under their old ones, for the setups that use them."""
        self.prompts = prompts
        for draft in self.all:
            if (text := draft.options.get("prompt")) in rewritten:
                draft.options["prompt"] = rewritten[text]

    def free_name(self, wanted: str) -> str:
        return free_name(wanted, (*READERS, *(draft.name for draft in self.all)))

    def problems(self, draft: SetupDraft) -> Problems:
        found = draft.problems()
        if text := self._name_problem(draft):
            found["name"] = SetupProblem(text)
        vision = draft.vision if draft.reader == "combined" else None
        if vision and (vision not in self.all or vision.reader != "vision"):
            text = f"{vision.name} is no longer a vision setup. Choose another, or none."
            found["options.vision"] = SetupProblem(text)
        return found

    def _name_problem(self, draft: SetupDraft) -> str:
        name = draft.name.strip()
        if not name:
            return "A setup needs a name."
        if name in READERS and name != draft.stored_as:
            return f"{name} is a reader's name. Choose another."
        if any(other is not draft and other.name.strip() == name for other in self.all):
            return f"Another setup is named {name}."
        return ""

    def save(self) -> None:
        changed = [draft for draft in self.all if draft.changed]
        setups = self._project.setups
        with self._project.database.transaction():
            for name in self._stored - {draft.name.strip() for draft in self.all}:
                setups.delete(name)
            for draft in changed:
                setups.save(draft.name.strip(), draft.setup())
            for name in self._stored_prompts.keys() - self.prompts.keys():
                self._project.prompts.delete(name)
            for name, text in self.prompts.items() - self._stored_prompts.items():
                self._project.prompts.save(name, text)
        for draft in filter(_has_own_command, changed):
            approval.approve(draft.setup())


def free_name(wanted: str, taken: Iterable[str]) -> str:
    used = set(taken)
    numbered = (f"{wanted}-{number}" for number in count(2))
    return next(name for name in chain([wanted], numbered) if name not in used)


def _has_own_command(draft: SetupDraft) -> bool:
    """Returns whether this person typed the command. Copying or touching up an unapproved one doesn't count."""
    inherited = draft.origin.reader == "command" and draft.origin.options.get("command")
    return draft.reader == "command" and not (inherited and approval.pending(draft.origin))


def _problems(model: type[BaseModel], values: dict[str, Any], prefix: str) -> Problems:
    try:
        model.model_validate(values)
    except ValidationError as error:
        return {prefix + str(each["loc"][0] if each["loc"] else ""): _plain(each) for each in error.errors()}
    return {}


def _plain(error: Any) -> SetupProblem:
    """Puts one of pydantic's errors into plain words."""
    if error["type"] == "missing" or error["input"] == "":
        return _EMPTY
    if error["type"] == "int_parsing":
        return SetupProblem("Give a whole number.")
    if error["type"].endswith("_parsing"):
        return SetupProblem("Give a number, such as 2.5.")
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "It must")
    return SetupProblem(f"{message[:1].upper()}{message[1:].rstrip('.')}.")
