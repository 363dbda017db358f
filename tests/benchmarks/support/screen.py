"""A virtual X screen that is driven and watched from outside, so that any program is timed in the same way.

Keys go in through XTEST. The time of a picture is when it reached the screen's frame buffer.
"""

import ctypes
import ctypes.util
import os
import struct
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

WIDTH, HEIGHT = 1366, 768
PAGE = np.s_[150:690:4, 420:820]
"""Lies on the page in Truthdesk's window and in labelme's. The rows are closer together than any box is high."""
WHOLE = np.s_[::4, ::2]


class Screen:
    def __init__(self):
        # In memory, or the server would write its screen to the disk as it draws.
        self._folder = tempfile.TemporaryDirectory(dir="/dev/shm")
        options = ["-displayfd", "1", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", self._folder.name]
        self._server = subprocess.Popen(["Xvfb", *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        display = f":{int(self._server.stdout.readline())}"
        self.environment = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        dump = np.memmap(Path(self._folder.name, "Xvfb_screen0"), np.uint8, "r")
        header, colours = (struct.unpack_from(">I", dump, at)[0] for at in (0, 76))
        self._pixels = np.ndarray((HEIGHT, WIDTH), np.uint32, dump, header + 12 * colours)
        self._x11, self._xtest = (ctypes.CDLL(ctypes.util.find_library(name)) for name in ("X11", "Xtst"))
        self._x11.XOpenDisplay.restype = ctypes.c_void_p
        self._connection = ctypes.c_void_p(self._x11.XOpenDisplay(display.encode()))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._x11.XCloseDisplay(self._connection)
        self._server.terminate()
        self._server.wait()
        self._folder.cleanup()

    @contextmanager
    def running(self, command, **environment):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(command, env=self.environment | environment, **quiet)
        try:
            yield process
        finally:
            with suppress(psutil.Error):
                for each in [*process.children(recursive=True), process]:
                    with suppress(psutil.Error):
                        each.kill()
            process.wait()

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, check=True, capture_output=True, timeout=120).stdout

    def take_over(self, title):
        """Gives a window the whole screen and the keyboard, as a window manager would."""
        window = int(self.xdotool("search", "--sync", "--onlyvisible", "--name", title).split()[0])
        self.xdotool("windowmove", window, 0, 0, "windowsize", window, WIDTH, HEIGHT, "windowfocus", "--sync", window)
        self.xdotool("mousemove", WIDTH - 1, HEIGHT - 1)

    def press(self, keys):
        """Such as `d` or `Control_L+Return`."""
        symbols = (self._x11.XStringToKeysym(name.encode()) for name in keys.split("+"))
        codes = [self._x11.XKeysymToKeycode(self._connection, symbol) & 0xFF for symbol in symbols]
        for down, order in ((True, codes), (False, reversed(codes))):
            for code in order:
                self._xtest.XTestFakeKeyEvent(self._connection, code, down, 0)
        self._x11.XFlush(self._connection)

    def film(self, start, seconds, area=PAGE, until=None):
        """Each new picture in the area with its seconds since `start`. `until` may end the film early."""
        first = self.look(area)
        frames = [(time.perf_counter() - start, first)]
        while (now := time.perf_counter() - start) < seconds and not (until and until(now, frames)):
            if not np.array_equal(self._pixels[area], frames[-1][1]):
                picture = self.look(area)
                frames.append((time.perf_counter() - start, picture))
            time.sleep(0.0005)
        return frames

    def look(self, area=PAGE):
        return self._pixels[area].copy()

    def save(self, path):
        Image.frombuffer("RGB", (WIDTH, HEIGHT), self._pixels.tobytes(), "raw", "BGRX", 0, 1).save(path)


def unlike(picture, other):
    """The share of pixels that differ."""
    return np.mean(picture != other)
