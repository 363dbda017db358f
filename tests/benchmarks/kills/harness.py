"""Killing a child in the middle of its work, and judging what it leaves."""

import json
import os
import random
import shutil
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import NamedTuple

import psutil

from projects.project import Project
from schema.errors import Refusal
from tests.benchmarks.kills.soundness import leftovers, unsound
from tests.benchmarks.kills.works import WORKS, Unwatched, at_full_priority

ROOT = Path(__file__).resolve().parents[3]
CHILD = ("-m", "tests.benchmarks.kills.child")
PATIENCE = 120
"""In seconds, for a child that hangs or a worker that stays."""
MOST_STEPS_ON = 30
"""How far past its moment a child may get before it waits."""


class Kill(NamedTuple):
    moment: tuple
    mid_work: bool
    faults: list

    @property
    def in_transaction(self):
        return self.mid_work and self.moment[0] == "writing"


class Life(NamedTuple):
    shown: list
    steps: dict | None
    """By kind. None if the child never ended its work."""
    faults: list


class Bench:
    """One kind of work. It is first done undisturbed, which gives its steps and the result to come to."""

    def __init__(self, name, folder, child=CHILD):
        self._name, self._work, self._child = name, WORKS[name](), child
        self._folder = folder.resolve()
        self._start, self._project = self._folder / "start", self._folder / "project"
        self._work.prepare(self._start)
        self._whole = self._live(None)
        assert self._whole.steps and not self._whole.faults, self._whole.faults
        with Project.open(self._project) as project:
            self._result = self._work.result(project)

    def kill(self, seed, kind=None):
        chance, steps = random.Random(f"{self._name} {seed}"), self._whole.steps
        # The kind comes first, or the few steps on files would drown among the statements.
        kinds = sorted(steps)
        kind = kind or chance.choices(kinds, [3 if each == "writing" else 1 for each in kinds])[0]
        moment = (kind, chance.randint(1, steps[kind]), chance.randint(0, MOST_STEPS_ON))
        life = self._live(moment)
        try:
            faults = life.faults + list(self._judge(life.shown))
        except Refusal as refusal:
            faults = [*life.faults, f"Refused: {refusal}"]
        return Kill(moment, life.steps is None, faults)

    def _judge(self, shown):
        with Project.open(self._project) as project:
            yield from unsound(project)
            yield from self._work.lost(project, shown, self._whole.shown, self._result)
        with at_full_priority():
            self._work.again(self._project, Unwatched(), shown)
        with Project.open(self._project) as project:
            yield from (f"Done again: {fault}" for fault in unsound(project))
            result = self._work.result(project)
        if differing := [part for part in result | self._result if result.get(part) != self._result.get(part)]:
            yield f"Done again, it differs from undisturbed work in {', '.join(differing)}."
        if left := leftovers(self._project):
            yield f"Done again, it leaves {', '.join(left)}."

    def _live(self, moment):
        shutil.rmtree(self._project, ignore_errors=True)
        shutil.copytree(self._start, self._project)
        (temporary := self._folder / "temporary").mkdir(exist_ok=True)
        settings = {"TMPDIR": temporary, "TRUTHDESK_HOME": self._folder / "child's home", "PYTHONPATH": ROOT}
        shutil.rmtree(settings["TRUTHDESK_HOME"], ignore_errors=True)
        command = [sys.executable, *self._child, self._name, str(self._project), json.dumps(moment)]
        environment = os.environ | {name: str(path) for name, path in settings.items()}
        shown, steps, workers, was_killed = [], None, [], False
        with Popen(command, cwd=ROOT, env=environment, stdin=PIPE, stdout=PIPE, text=True) as child:
            (watchdog := threading.Timer(PATIENCE, child.kill)).start()
            try:
                # A line that the kill cut short was never shown.
                for kind, value in (json.loads(line) for line in child.stdout if line.endswith("\n")):
                    if kind == "shown":
                        shown.append(value)
                    elif kind == "worker":
                        with suppress(psutil.Error):
                            workers.append(psutil.Process(value))
                    else:
                        child.kill()
                        steps, was_killed = value, True
            finally:
                watchdog.cancel()
                child.kill()
        faults = [] if was_killed else ["The child crashed or hung."]
        return Life(shown, steps, faults + [f"Process {pid} outlived it." for pid in survivors(workers)])


def survivors(processes):
    """The ids of those that don't end by themselves, and have to be killed."""

    def lives(process):
        with suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + PATIENCE
    while (processes := list(filter(lives, processes))) and time.monotonic() < deadline:
        time.sleep(0.02)
    for process in processes:
        process.kill()
    return [process.pid for process in processes]
