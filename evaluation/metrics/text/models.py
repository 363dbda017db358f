"""Asking a model about a run's text: which model may, with whose approval, and what it has said before."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator, Mapping
from importlib.resources import files
from typing import Any

from pydantic import Field

from evaluation.readers.vision import client
from evaluation.readers.vision.options import vision_options
from evaluation.runs import approval
from projects.store.grades import Grades
from projects.system.progress import Monitor
from projects.truth_and_answers import TruthAndAnswers
from schema.errors import Refusal
from schema.model import Model
from schema.runs import Run, Setup
from schema.text import storable

LONGEST_TEXT = 200_000
_LONGEST_WAIT = 60.0
_MOST_FAULTS = 5
"""In a row, after which the endpoint is taken to be down."""
_PACKAGING = re.compile(
    r"(?<![a-z0-9])(?:latest|preview|instruct|it|chat|hf|gguf|awq|gptq|mlx|free|[bf][fp]?(?:8|16|32)|int[48]|[48]bit"
    r"|i?q\d(?:_[a-z0-9]{1,2})*|20\d\d-?\d\d-?\d\d|00\d|v\d:\d)(?![a-z0-9])|^(?:\w+\.)?(?:anthropic|meta|amazon)\."
)
_SIZE = re.compile(r"(?<![\d.])\d+(?:\.\d+)?b(?![a-z0-9])")


class ModelOptions(Model):
    ask: bool = Field(default=True, description="If false, nothing is sent, and only stored verdicts count.")
    approve: bool = Field(default=False, description="Approves sending to the setup's endpoint.")


def prompt(name: str) -> str:
    return (files("resources") / "prompts" / f"{name}.txt").read_text(encoding="utf-8")


def request_key(*parts: object) -> str:
    """Returns the key under which the answer to a request with these parts is stored."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def model_setups(project: TruthAndAnswers) -> dict[str, Setup]:
    return {name: setup for name, setup in project.owner.setups.all().items() if setup.reader == "vision"}


def same_model(a: str, b: str) -> bool:
    """Returns whether two names are one model's, whatever the host's prefix, punctuation, date or quantisation.

    A name with no size may mean any size.
    """
    (family, size), (other_family, other_size) = _identity(a), _identity(b)
    return family == other_family and (size == other_size or not size or not other_size)


def _identity(model: str) -> tuple[str, list[str]]:
    name = _PACKAGING.sub("", model.strip().casefold().rstrip("/").rpartition("/")[2])
    return re.sub(r"[\W_]", "", _SIZE.sub("", name)) or model.casefold(), _SIZE.findall(name)


def _models_in(settings: Any) -> Iterator[str]:
    """Yields the models that a setup's options name, also in the setups that a combined one is made of."""
    if not isinstance(settings, Mapping):
        return
    for key, value in settings.items():
        if key == "model" and isinstance(value, str):
            yield value
        yield from _models_in(value)


def json_in(reply: str, key: str) -> Any:
    """Returns the member of the reply's last object that has it. Thinking and fences may stand around that."""
    text = re.split(r"</think(?:ing)?>", reply)[-1]
    found = None
    for start in re.finditer(r'\{\s*"', text):
        try:
            found = json.JSONDecoder().raw_decode(text, start.start())[0].get(key, found)
        except (ValueError, RecursionError):
            continue
    if found is None:
        raise client.Failed(f"The reply is unparsable: it holds no JSON object with {key}.")
    return found


class GradingModel:
    """A vision setup's model, as the grader or the judge of one run."""

    def __init__(self, project: TruthAndAnswers, run: Run, name: str, options: ModelOptions) -> None:
        setups = model_setups(project)
        if name not in setups:
            offered = f"The vision setups are: {', '.join(setups)}." if setups else "Make one under Setups first."
            raise Refusal(f"There is no vision setup named {name}. {offered}")
        self.setup = setups[name]
        self._run = run
        self._options = options
        self._endpoint = vision_options(self.setup.options)
        self.title = f"{self._endpoint.model} at {self._endpoint.base_url}"
        replies = (request.reply for request in project.runs.requests(run.id, raw=False))
        # An imported run has only its name to say what made it.
        self._readers = {
            run.name,
            *_models_in(run.setup.options),
            *(each.model for each in replies if each and each.model),
        }
        self._refuse_own(self._endpoint.model)
        self._grades = Grades(project.owner.database)
        self._keeps_grades = project is project.owner or not project.owner.read_only
        self.stored = self._grades.of(run.id, self.title)
        self._faults = 0
        self._last_fault = ""

    def _refuse_own(self, model: str) -> None:
        if any(same_model(model, reader) for reader in self._readers):
            raise Refusal(
                f"The model {model} made the run {self._run.name}, and a model never grades its own reading. "
                "Choose a setup with another model."
            )

    def needs(self, key: str) -> bool:
        """Returns whether to ask: the model may be asked, and has given no verdict under this key."""
        return self._options.ask and (key not in self.stored or "error" in self.stored[key])

    def ask(
        self,
        keys: list[str],
        instructions: str,
        material: Mapping[str, Any],
        parse: Callable[[str], list[dict[str, Any]]],
        monitor: Monitor,
    ) -> None:
        """Stores what `parse` makes of the reply for each key, or else the fault."""
        self._require_approval()
        if self._faults >= _MOST_FAULTS:
            raise Refusal(f"Stopped after {_MOST_FAULTS} failures in a row. What is done is kept. {self._last_fault}")
        try:
            answers = parse(self._reply(instructions, json.dumps(material, ensure_ascii=False, indent=1), monitor))
            self._faults = 0
        except client.Failed as fault:
            answers = [{"error": str(fault)}] * len(keys)
            # A fault that one page causes must not keep the pages after it from ever being graded.
            if fault.reply and fault.reply.status not in (200, 400, 413):
                self._faults += 1
            self._last_fault = str(fault)
        new = dict(zip(keys, answers, strict=True))
        if self._keeps_grades:
            self._grades.store(self._run.id, self.title, new)
        self.stored |= new

    def _require_approval(self) -> None:
        if self._options.approve:
            approval.approve(self.setup)
        elif reach := approval.pending(self.setup):
            raise approval.NeedsApproval(
                f"You have not approved this endpoint, which would get the readings' text:\n\n{reach}\n\n"
                "If you trust it, approve it (--approve)."
            )

    def _reply(self, instructions: str, material: str, monitor: Monitor) -> str:
        if len(material) > LONGEST_TEXT:
            raise client.Failed(f"The text has more than {LONGEST_TEXT:,} characters, so it wasn't sent.")
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        retries = self.setup.retries
        while True:
            monitor.stop_if_cancelled()
            try:
                reply = client.chat(self._endpoint, messages, timeout=self.setup.timeout)
            except client.Failed as fault:
                if not retries or not fault.reply or fault.reply.retry_after is None:
                    raise
                retries -= 1
                until = time.monotonic() + min(fault.reply.retry_after, _LONGEST_WAIT)
                while time.monotonic() < until:
                    monitor.stop_if_cancelled()
                    time.sleep(0.05)
            else:
                self._refuse_own(reply.model or self._endpoint.model)  # a server may answer to any name
                return reply.raw


def short_text(value: Any) -> str:
    """Returns a model's words, short and safe to store."""
    return " ".join(storable("" if value is None else str(value)).split())[:500]
