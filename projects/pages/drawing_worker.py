"""The worker that draws PDFs for the window. Starting it takes as long as starting the window, so both go at once."""

from importlib import import_module

from projects.system.workers import Workers

_started: list[Workers] = []


def start_early() -> None:
    workers = Workers(1)
    _started.append(workers)
    workers.submit(_import_what_draws)


def take() -> Workers:
    """Returns the worker that was started early, or else a new one. The caller closes it."""
    return _started.pop() if _started else Workers(1)


def _import_what_draws() -> None:
    for module in ("projects.pages.render", "projects.pages.pdf"):
        import_module(module)
