"""The worker that draws PDFs for the window. Starting it takes as long as starting the window, so both go at once."""

from importlib import import_module

from projects.system.workers import Workers

_started: list[Workers] = []


def start_early() -> None:
    _started.append(workers := Workers(1))
    workers.submit(_import_what_draws)


def take() -> Workers:
    """The caller closes it."""
    return _started.pop() if _started else Workers(1)


def _import_what_draws() -> None:
    for module in ("projects.pages.render", "projects.pages.pdf"):
        import_module(module)
