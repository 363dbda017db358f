from concurrent.futures import wait

import pytest
from PySide6.QtWidgets import QApplication


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_teardown():
    """Lets a window's running tasks end, or closing it would kill workers that the next test needs."""
    for window in QApplication.topLevelWidgets() if QApplication.instance() else ():
        if session := getattr(window, "workspace", None) and window.session:
            pools = (session.words.workers, session.pictures._pdf_worker, session.suggester._worker)
            for task in [task for pool in pools for task in list(pool._queued)]:
                task.cancel()
            wait([task for pool in pools for task in list(pool._running)], timeout=2)
    return (yield)
