import pytest

from labeler.window.shell.main_window import MainWindow


@pytest.fixture
def window(qtbot):
    window = MainWindow()
    window.preferences.name = "ann"
    qtbot.addWidget(window)
    window.show()
    return window
