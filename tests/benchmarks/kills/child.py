"""The process that is killed. It counts the steps of its work, so that a moment doesn't depend on the machine's load.

At the chosen step it says so and works on, while its parent kills it. A few steps later it waits for the kill.
"""

import json
import os
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

from tests.benchmarks.kills.works import WORKS, at_full_priority

_INSTRUCTIONS = 500
"""Of SQLite's, between two steps inside one statement."""
_FILE_EVENTS = {"open", "os.rename", "os.mkdir", "os.remove", "os.rmdir", "shutil.copyfile"}


class Witness:
    def __init__(self, folder, moment):
        self._folder, self._moment = str(folder), moment
        self._steps, self._left, self._working = Counter(), None, False
        self._lock = threading.RLock()

    def say(self, kind, value=None):
        with self._lock:
            print(json.dumps([kind, value]), flush=True)

    def start(self):
        self._working = True

    def show(self, value):
        """What a person has just been told is done."""
        self.say("shown", value)
        self.step("shown")

    def end(self):
        self._working = False
        self.say("ended", self._steps)

    def step(self, kind):
        if not self._working:
            return
        with self._lock:
            self._steps[kind] += 1
            if self._left is not None:
                self._left -= 1
            elif self._moment and self._moment[:2] == [kind, self._steps[kind]]:
                self._left = self._moment[2]
                self.say("now")
            waits = self._left is not None and self._left <= 0
        if waits:
            sys.stdin.read()
            os._exit(1)  # the parent has gone

    def watch(self):
        connect, witness = sqlite3.connect, self

        def watched(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.set_trace_callback(lambda _: self.step("writing" if connection.in_transaction else "reading"))
            connection.set_progress_handler(lambda: self.step("inside a statement"), _INSTRUCTIONS)
            return connection

        class Reported(subprocess.Popen):
            def __init__(self, *arguments, **options):
                super().__init__(*arguments, **options)
                witness.say("worker", self.pid)

        def audit(event, arguments):
            if event in _FILE_EVENTS and str(arguments[0]).startswith(self._folder):
                self.step("file")

        sqlite3.connect, subprocess.Popen = watched, Reported
        sys.addaudithook(audit)


def main():
    name, folder, moment = sys.argv[1:]
    witness = Witness(folder, json.loads(moment))
    witness.watch()
    with at_full_priority():
        WORKS[name]().do(Path(folder), witness)
    witness.end()
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
