from tests.labeler.window.conftest import person  # noqa: F401
