"""Runs `truthdesk` in a child process whose memory and processor time are capped, where the platform can do that."""

import os
import subprocess
import sys
from pathlib import Path

MEMORY_BYTES = 1_500_000_000
CPU_SECONDS = 20
PATIENCE = 180
"""For a process that waits rather than works, on a busy machine."""


def cap_memory(size):
    """Its workers inherit the cap. Only Linux holds a process to it."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def truthdesk(*arguments):
    settings = {"PYTHONPATH": str(Path(__file__).resolve().parents[2]), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", __name__, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, encoding="utf-8", timeout=PATIENCE)


def refusal(*arguments):
    """What the command said as it refused."""
    result = truthdesk(*arguments)
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr[-2000:]
    return " ".join((result.stdout + result.stderr).split())


if __name__ == "__main__":
    from labeler.cli import main

    cap_memory(MEMORY_BYTES)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    main()
