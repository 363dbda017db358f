"""Headless Chromium, driven through its DevTools pipe."""

import json
import os
import select
import subprocess

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
    "--window-size=1366,768",
)
PATIENCE = 120


class Browser:
    def __init__(self, program, profile):
        flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # Chromium reads commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *flags]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._unread, self._session, self._sent, self.events = b"", {}, 0, []

    def open(self, path):
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        arrival = self.call("Page.navigate", url=path.as_uri())
        assert "errorText" not in arrival, arrival
        loaded = {"frameId": arrival["frameId"], "loaderId": arrival["loaderId"], "name": "load"}
        while not any(loaded.items() <= each.get("params", {}).items() for each in self.events):
            self.events.append(self._receive())
        self.settle()

    def call(self, method, **params):
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (message := self._receive()).get("id") != self._sent:
            self.events.append(message)
        return message["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], PATIENCE)[0], "Chromium doesn't answer."
            more = self._process.stdout.read(1 << 20)
            assert more, "Chromium has ended."
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.textContent)")

    def click(self, selector):
        x, y = self.value(f"""{{
            const it = document.querySelector({json.dumps(selector)});
            it.scrollIntoView({{block: "center"}});
            const box = it.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2];
        }}""")
        for type in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=type, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def settle(self):
        """Lets the events that an input has queued, such as hashchange, run."""
        self.value("new Promise(done => setTimeout(() => requestAnimationFrame(() => setTimeout(done)), 100))")

    def close(self):
        self._process.terminate()
        self._process.communicate(timeout=PATIENCE)
