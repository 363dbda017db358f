import pytest

from tests.labeler.window.person import Person


@pytest.fixture
def person(qtbot):
    """Someone called Ada in front of the window, with no project open."""
    ada = Person(qtbot)
    yield ada
    ada.window.close()
