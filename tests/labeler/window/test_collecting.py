import gc
import weakref

import pytest
from PySide6.QtCore import Qt

from labeler.window.shell import collecting
from projects.system.collector import without_collector


class Knot:
    def __init__(self):
        self.itself = self


@pytest.fixture
def passes(qapp):
    """How many objects each of the collector's passes could have met."""
    sizes, callbacks, thresholds = [], list(gc.callbacks), gc.get_threshold()
    gc.set_threshold(700, 10, 10)  # Python's own
    collecting.collect_in_short_passes(qapp)
    gc.callbacks.append(lambda phase, info: info["generation"] and sizes.append(len(gc.get_objects())))
    yield sizes
    gc.callbacks[:] = callbacks
    gc.set_threshold(*thresholds)
    qapp.applicationStateChanged.disconnect(collecting._collect_all_if_away)


def test_no_pass_grows_with_what_is_kept(passes):
    with without_collector():
        kept = [[] for _ in range(300_000)]
    kept += [[] for _ in range(500_000)]
    assert 0 < max(passes) < 150_000


def test_what_was_set_aside_is_freed_when_the_person_is_away(passes, qapp):
    knot = Knot()
    gc.collect()
    knot = weakref.ref(knot)
    gc.collect()
    assert knot()
    qapp.applicationStateChanged.emit(Qt.ApplicationState.ApplicationInactive)
    assert knot() is None
