import pytest

from labeler.window.project.choices.format_options import _browse_button
from projects.formats.tabular.importing import Options as SheetOptions
from projects.formats.tools.studio_import import Options as StudioOptions


@pytest.mark.parametrize(
    ("options", "name", "button"),
    [(SheetOptions, "documents", "Folder…"), (StudioOptions, "images", "Folder…"), (StudioOptions, "config", "File…")],
)
def test_an_option_says_whether_it_is_a_folder(options, name, button):
    assert _browse_button(name, options.model_fields[name]) == button
