import weakref

import pytest
from PySide6.QtWidgets import QWidget

from labeler.window.kit.jobs import LatestJob


def start_in_a_widget_that_only_the_job_holds(discard):
    widget = QWidget()
    latest = LatestJob(widget)
    latest.start("Nothing", lambda _: None).ended.connect(lambda: widget.setToolTip("Ended"))
    if discard:
        latest.discard()
    return weakref.ref(widget)


@pytest.mark.parametrize("discard", [False, True])
def test_a_job_may_be_the_last_to_hold_its_widget(qtbot, discard):
    widgets = [start_in_a_widget_that_only_the_job_holds(discard) for _ in range(10)]
    qtbot.waitUntil(lambda: all(widget() is None for widget in widgets))
