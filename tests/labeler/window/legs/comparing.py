"""The tour's stops inside Compare."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.labeler.window.person import LEFT


def inside_compare(tour, view):
    for fold in (view.two_runs, view.this_document, view.review_curve):
        if fold.isVisible():
            QTest.mouseClick(fold.heading, LEFT)
            tour.see(f"Compare: {fold.heading.text()}")
    QTest.keyClick(view.plot, Qt.Key.Key_Right)
    tour.see("Compare: a point of the curve")
