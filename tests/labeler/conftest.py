from concurrent.futures import wait

import pytest

from labeler.window.session.session import Session


@pytest.fixture(autouse=True)
def workers_outlive_projects(monkeypatch):
    """Lets short tasks end before a project closes, which would kill workers that the next test needs."""
    close = Session.close

    def close_when_idle(session):
        words = session.words
        pools = (words.workers, words._background, session.pictures._pdf_worker, session.suggester._worker)
        for task in [task for pool in pools for task in list(pool._queued)]:
            task.cancel()
        wait([task for pool in pools for task in list(pool._running)], timeout=2)
        close(session)

    monkeypatch.setattr(Session, "close", close_when_idle)
